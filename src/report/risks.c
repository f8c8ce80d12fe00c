#include "report/risks.h"

#include "base/units.h"
#include "record/finding.h"
#include "report/text.h"

enum { MOST_PLACES = 12 };

static const char *field(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

const char *risks_describe(const json_t *finding)
{
    const json_t *recorded = json_object_get(finding, "recorded"), *late = json_object_get(finding, "years_late");
    if (!json_is_boolean(recorded))
        return "effort unknown";
    g_autoptr(GString) text = g_string_new(field(finding, "loses"));
    g_string_replace(text, " ", " and ", 0);
    g_string_replace(text, "-", " ", 0);
    g_string_append(text, json_is_true(recorded) ? "; recorded traffic is enough" : "; needs an active attacker");
    double years = json_number_value(late);
    if (json_is_number(late))
        g_string_append_printf(text, "; %g years %s", ABS(years), years > 0 ? "late" : "to spare");
    return intern_printf("effort %s; loses %s", field(finding, "effort"), text->str);
}

/* Not wrapped, so that it can be copied. */
static void print_line(GString *out, const char *first, const char *line)
{
    g_autofree char *harmless = text_harmless(line);
    g_string_append_printf(out, "%s%s\n", first, harmless);
}

static void print_group(const json_t *group, GString *out)
{
    const json_t *first = json_array_get(group, 0);
    text_wrap(out, "", 4,
              intern_printf("[%s] %s: %s", field(first, "severity"), field(first, "id"), risks_describe(first)));
    for (gsize i = 0; i < MIN(json_array_size(group), MOST_PLACES); i++)
        print_line(out, "    ", field(json_array_get(group, i), "subject"));
    if (json_array_size(group) > MOST_PLACES)
        g_string_append_printf(out, "    and %s more; --csv lists them all\n",
                               units_grouped((gint64)json_array_size(group) - MOST_PLACES));
    text_wrap(out, "    ", 4, field(first, "message"));
    text_wrap(out, "    Fix: ", 9, field(first, "fix"));
    g_auto(GStrv) lines = g_strsplit(field(first, "change"), "\n", -1);
    for (char **line = lines; *line; line++)
        print_line(out, "         | ", *line);
    g_string_append_c(out, '\n');
}

static void print_totals(const json_t *audit, GString *out)
{
    const json_t *files = json_object_get(audit, "files"), *findings = json_object_get(audit, "findings");
    gint64 read = 0, failed = 0;
    for (gsize i = 0; i < json_array_size(files); i++) {
        read += *field(json_array_get(files, i), "format") != '\0';
        failed += *field(json_array_get(files, i), "error") != '\0';
    }
    g_string_append_printf(out, "Files: %s audited, %s unreadable, %s passed over. Findings:", units_grouped(read),
                           units_grouped(failed), units_grouped((gint64)json_array_size(files) - read - failed));
    const char *separator = " ";
    for (int severity = SEVERITY_CRITICAL; severity >= SEVERITY_INFO; severity--) {
        gint64 count = 0;
        for (gsize i = 0; i < json_array_size(findings); i++)
            count += g_str_equal(field(json_array_get(findings, i), "severity"), severity_names[severity]);
        if (count > 0)
            g_string_append_printf(out, "%s%s %s", separator, units_grouped(count), severity_names[severity]);
        separator = count > 0 ? ", " : separator;
    }
    g_string_append(out, json_array_size(findings) ? ".\n" : " none.\n");
}

void risks_print(const json_t *audit, GString *out)
{
    const json_t *findings = json_object_get(audit, "findings");
    json_t *groups = json_object();
    for (gsize i = 0; i < json_array_size(findings); i++) {
        json_t *finding = json_array_get(findings, i);
        g_autofree char *key =
            g_strjoin("\n", field(finding, "id"), field(finding, "message"), field(finding, "change"), NULL);
        if (!json_object_get(groups, key))
            json_object_set_new(groups, key, json_array());
        json_array_append(json_object_get(groups, key), finding);
    }
    for (void *group = json_object_iter(groups); group; group = json_object_iter_next(groups, group))
        print_group(json_object_iter_value(group), out);
    json_decref(groups);
    print_totals(audit, out);
}
