#include "base/files.h"
#include "base/names.h"
#include "commands/audit/audit.h"
#include "commands/audit/risks_table.h"
#include "commands/output.h"
#include "output/document.h"
#include "output/page.h"

static gboolean read_horizon(const Options *options, Horizon *horizon, GError **error)
{
    static const char *const names[] = {"secrecy-years", "migration-years", "quantum-year"};
    Value values[G_N_ELEMENTS(names)];
    gboolean asked = FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        if (!options_value(options, NULL, names[i], &values[i], error))
            return FALSE;
        asked |= options_given(options, names[i]).source != SOURCE_DEFAULT;
    }
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    *horizon = (Horizon){g_date_time_get_year(now), values[0].number, values[1].number, asked ? values[2].number : 0};
    return TRUE;
}

static json_t *describe_horizon(const Horizon *horizon)
{
    if (horizon->quantum_year == 0)
        return json_null();
    return json_pack("{so so so so}", "this_year", json_figure(horizon->this_year), "quantum_year",
                     json_figure(horizon->quantum_year), "secrecy_years", json_figure(horizon->secrecy_years),
                     "migration_years", json_figure(horizon->migration_years));
}

static gboolean check_outputs(const Options *options, GError **error)
{
    if (options_switch(options, "cbom") && (options_switch(options, "json") || options_switch(options, "csv")))
        return error_input(error, "--cbom prints JSON of its own. Leave out --json and --csv.");
    return TRUE;
}

static gboolean name_releases(const Options *options, Audit *audit, GError **error)
{
    g_autoptr(GArray) servers = options_values(options, NULL, "server", error);
    for (guint i = 0; servers && i < servers->len; i++)
        if (!audit_name_server(audit, g_array_index(servers, Value, i).text, error))
            return FALSE;
    const char *openssl = options_given(options, "openssl").text;
    return servers && (!openssl || audit_name_openssl(audit, openssl, error));
}

/* Gives how many files have this field, and the first one's. */
static gsize count_files(const json_t *fields, const char *name, const char **first)
{
    const json_t *files = json_object_get(fields, "files");
    gsize count = 0;
    for (gsize i = 0; i < json_array_size(files); i++) {
        const char *text = json_string_value(json_object_get(json_array_get(files, i), name));
        if (text && count++ == 0)
            *first = text;
    }
    return count;
}

static int print(const Options *options, const Audit *audit, json_t *fields, Destination *page, GError **error)
{
    if (page && !page_write_audit(fields, page, error))
        return ERROR_FAULT;
    if (page)
        output_note(options, "The report is in %s", options_path(options, "html"));
    if (options_switch(options, "cbom")) {
        g_autoptr(json_t) cbom = audit_cbom(audit);
        g_autofree char *text = document_to_text(cbom);
        return output_write(text, error) ? 0 : ERROR_FAULT;
    }
    g_autoptr(Results) results = results_new();
    g_autoptr(GString) text = g_string_new(NULL);
    risks_print(fields, text);
    return output_results(options, results, (Extra){fields, "findings", text->str}, error);
}

int command_audit(Options *options, GError **error)
{
    Horizon horizon;
    g_autoptr(RunContext) context = options_open_context(options, error);
    if (!context || !read_horizon(options, &horizon, error) || !check_outputs(options, error))
        return ERROR_INPUT;
    g_autoptr(Destination) page = NULL;
    if (!output_claim_page(options, &page, error))
        return ERROR_INPUT;
    g_autoptr(Audit) audit = audit_new(context->catalog, TRUE, error);
    if (!audit)
        return ERROR_FAULT;
    if (!name_releases(options, audit, error))
        return ERROR_INPUT;
    audit_paths(audit, (const char *const *)options->arguments);
    g_autoptr(json_t) fields = audit_finish(audit, &horizon);
    json_object_set_new(fields, "horizon", describe_horizon(&horizon));

    const char *format = NULL, *cause = NULL;
    gsize read = count_files(fields, "format", &format), failed = count_files(fields, "error", &cause);
    read += count_files(fields, "unassessed", &format);
    if (read > 0 && print(options, audit, fields, page, error) != 0)
        return ERROR_FAULT;
    if (failed > 0)
        (void)error_input(error, "%s%s", cause, failed > 1 ? intern_printf(" (and %zu more)", failed - 1) : "");
    else if (read == 0)
        (void)error_input(error, "%s holds no configuration, certificate or capture", options->arguments[0]);
    if (failed > 0 || read == 0)
        return ERROR_INPUT;
    const json_t *worst = json_object_get(json_array_get(json_object_get(fields, "findings"), 0), "severity");
    gboolean is_high = worst && names_list_has("high critical", json_string_value(worst));
    return is_high && options_switch(options, "strict") ? EXIT_STRICT : 0;
}
