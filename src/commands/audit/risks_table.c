#include "commands/audit/risks_table.h"

#include "base/units.h"

enum { MOST_ASSUMPTIONS = 20 };

static const char *name_urgency(const Rating *risk)
{
    if (g_str_equal(risk->effort, "none"))
        return "Broken today, without a quantum computer";
    if (g_str_equal(risk->effort, "unknown"))
        return "Not known, which is not the same as safe";
    return risk->needs_only_recording ? "A quantum computer opens traffic that is recorded today"
                                      : "Open to attack once a quantum computer exists";
}

/* The answer to "am I at risk?", in words that need no manual. Findings with one id are neighbours. */
static void print_urgencies(const GArray *findings, GString *out)
{
    Finding *all = (Finding *)findings->data;
    g_autoptr(Groups) urgencies = groups_new();
    for (guint i = 0; i < findings->len; i++)
        if (all[i].severity > SEVERITY_INFO && (i == 0 || all[i].id != all[i - 1].id))
            groups_add(urgencies, g_strdup(name_urgency(&all[i].risk)), &all[i]);
    for (guint i = 0; i < urgencies->all->len; i++) {
        const GPtrArray *alike = urgencies->all->pdata[i];
        g_autoptr(GString) line = g_string_new(name_urgency(&((const Finding *)alike->pdata[0])->risk));
        for (guint j = 0; j < alike->len; j++)
            g_string_append_printf(line, "%s %s", j > 0 ? "," : ":", ((const Finding *)alike->pdata[j])->id);
        text_wrap(out, "", 4, g_string_append_c(line, '.')->str);
    }
}

gint64 risks_count_files(const Document *document, const char *field, const char **first)
{
    const json_t *files = json_at(document->fields, "files");
    gint64 count = 0;
    for (gsize i = 0; i < json_array_size(files); i++) {
        const char *text = json_text_at(json_array_get(files, i), field);
        if (text && count++ == 0 && first)
            *first = text;
    }
    return count;
}

static void print_totals(const Document *document, gboolean has_assumptions, GString *out)
{
    const GArray *findings = document->results->findings;
    gint64 read = risks_count_files(document, "format", NULL), failed = risks_count_files(document, "error", NULL);
    gint64 unassessed = risks_count_files(document, "unassessed", NULL);
    gint64 others = (gint64)json_array_size(json_at(document->fields, "files")) - read - failed - unassessed;
    g_autoptr(GString) counts = g_string_new(NULL);
    for (int severity = SEVERITY_CRITICAL; severity >= SEVERITY_INFO; severity--) {
        gint64 count = 0;
        for (guint i = 0; i < findings->len; i++)
            count += (int)g_array_index(findings, Finding, i).severity == severity;
        if (count > 0)
            g_string_append_printf(counts, "%s%s %s", counts->len ? ", " : "", units_grouped(count),
                                   severity_names[severity]);
    }
    if (findings->len == 0)
        g_string_assign(counts, has_assumptions ? "none, if what is assumed holds" : "none");
    text_wrap(out, "", 4,
              intern_printf("Files: %s audited, %s%s unreadable, %s passed over. Findings: %s.", units_grouped(read),
                            unassessed ? intern_printf("%s not assessed, ", units_grouped(unassessed)) : "",
                            units_grouped(failed), units_grouped(others), counts->str));
}

void risks_add(Document *document)
{
    document_add_findings(document);
    GString *out = g_string_append(document_text(document), document->results->findings->len > 0 ? "\n" : "");
    const json_t *assumptions = json_at(document->fields, "assumptions");
    for (gsize i = 0; i < MIN(json_array_size(assumptions), MOST_ASSUMPTIONS); i++)
        text_wrap(out, "Assumed: ", 4, json_string_value(json_array_get(assumptions, i)));
    if (json_array_size(assumptions) > MOST_ASSUMPTIONS)
        g_string_append_printf(out, "Assumed: %s more; --json lists them all\n",
                               units_grouped((gint64)json_array_size(assumptions) - MOST_ASSUMPTIONS));
    print_urgencies(document->results->findings, out);
    print_totals(document, json_array_size(assumptions) > 0, out);
}
