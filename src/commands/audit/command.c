#include "commands/audit/command.h"

#include "base/files.h"
#include "base/names.h"
#include "commands/audit/risks_table.h"
#include "output/page.h"

static json_t *describe_horizon(const Horizon *horizon)
{
    if (horizon->quantum_year == 0)
        return json_null();
    return json_pack("{so so so so}", "this_year", json_figure(horizon->this_year), "quantum_year",
                     json_figure(horizon->quantum_year), "secrecy_years", json_figure(horizon->secrecy_years),
                     "migration_years", json_figure(horizon->migration_years));
}

static gboolean check_outputs(const AuditSettings *settings, GError **error)
{
    if (settings->cbom && (settings->output.json || settings->output.csv))
        return error_input(error, "--cbom prints JSON of its own. Leave out --json and --csv.");
    return TRUE;
}

static gboolean name_releases(const AuditSettings *settings, Audit *audit, GError **error)
{
    for (guint i = 0; i < settings->servers->len; i++)
        if (!audit_name_server(audit, g_array_index(settings->servers, Value, i).text, error))
            return FALSE;
    return !settings->openssl || audit_name_openssl(audit, settings->openssl, error);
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

static int print(const AuditSettings *settings, const Audit *audit, json_t *fields, Destination *page, GError **error)
{
    g_autoptr(Document) document = output_new(&settings->output);
    json_object_update(document->fields, fields);
    if (page && !page_write_audit(document, page, error))
        return ERROR_FAULT;
    if (page)
        output_note(&settings->output, "The report is in %s", settings->output.html);
    if (settings->cbom) {
        g_autoptr(json_t) cbom = audit_cbom(audit);
        g_autofree char *text = document_format_json(cbom);
        return output_write(text, error) ? 0 : ERROR_FAULT;
    }
    document->csv_key = "findings";
    risks_print(fields, document_text(document));
    return output_document(&settings->output, document, error);
}

int command_audit(RunContext *context, const AuditSettings *settings, GError **error)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    Horizon horizon = settings->horizon;
    horizon.this_year = g_date_time_get_year(now);
    if (!check_outputs(settings, error))
        return ERROR_INPUT;
    g_autoptr(Destination) page = NULL;
    if (!output_claim_page(&settings->output, &page, error))
        return ERROR_INPUT;
    g_autoptr(Audit) audit = audit_new(context->catalog, TRUE, error);
    if (!audit)
        return ERROR_FAULT;
    if (!name_releases(settings, audit, error))
        return ERROR_INPUT;
    audit_paths(audit, settings->paths);
    g_autoptr(json_t) fields = audit_finish(audit, &horizon);
    json_object_set_new(fields, "horizon", describe_horizon(&horizon));

    const char *format = NULL, *cause = NULL;
    gsize read = count_files(fields, "format", &format), failed = count_files(fields, "error", &cause);
    read += count_files(fields, "unassessed", &format);
    if (read > 0 && print(settings, audit, fields, page, error) != 0)
        return ERROR_FAULT;
    if (failed > 0)
        (void)error_input(error, "%s%s", cause, failed > 1 ? intern_printf(" (and %zu more)", failed - 1) : "");
    else if (read == 0)
        (void)error_input(error, "%s holds no configuration, certificate or capture", settings->paths[0]);
    if (failed > 0 || read == 0)
        return ERROR_INPUT;
    const json_t *worst = json_object_get(json_array_get(json_object_get(fields, "findings"), 0), "severity");
    gboolean is_high = worst && names_list_has("high critical", json_string_value(worst));
    return is_high && settings->output.strict ? EXIT_STRICT : 0;
}
