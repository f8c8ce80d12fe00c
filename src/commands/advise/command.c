#include "commands/advise/advice.h"
#include "protocols/protocols.h"
#include "store/store.h"

static gboolean check_folder(const AdviseSettings *settings, const char *folder, GError **error)
{
    g_autoptr(GDir) entries = folder ? g_dir_open(folder, 0, NULL) : NULL;
    if (entries && g_dir_read_name(entries) && !settings->output.force)
        return error_input(error, "%s is not empty. Choose another folder, or add --force to overwrite its files.",
                           folder);
    return TRUE;
}

/* The cells that are printed are those that can authenticate, in their order. */
static int print(const AdviseSettings *settings, const Advice *advice, const Results *all, GError **error)
{
    g_autoptr(Document) document = output_new(&settings->output);
    Results *shown = document->results;
    g_ptr_array_set_free_func(shown->summaries, NULL); /* they are borrowed */
    for (guint i = 0; i < advice->ranked; i++)
        g_ptr_array_add(shown->summaries, (gpointer)g_array_index(advice->candidates, Candidate, i).summary);
    g_array_append_vals(shown->findings, advice->findings->data, advice->findings->len);
    json_array_extend(shown->runs, all->runs);
    json_object_update_new(document->fields, advice_to_json(advice));
    document->csv_key = "suites";
    ranking_add(document, settings->top);
    return output_document(&settings->output, document, error);
}

int command_advise(RunContext *context, const AdviseSettings *settings, GError **error)
{
    g_autoptr(GPtrArray) databases = g_ptr_array_new_with_free_func((GDestroyNotify)database_close);
    g_autoptr(Results) results = results_new();
    const char *folder = settings->folder;
    if (!check_folder(settings, folder, error) ||
        !collection_read(settings->paths, protocols_cell_types(), databases, results, error))
        return ERROR_INPUT;
    g_autoptr(Advice) advice = advice_new(settings, context, results, error);
    if (!advice)
        return ERROR_INPUT;
    int status = print(settings, advice, results, error);
    if (*error || !folder)
        return status;
    if (!advice_write(advice, context, folder, error))
        return ERROR_FAULT;
    output_note(&settings->output,
                "Wrote the settings to %s. They need OpenSSL 3.5, and lock out every client without the first choice. "
                "Try them beside your own; the README says how.",
                folder);
    return status;
}
