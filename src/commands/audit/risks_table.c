#include "commands/audit/risks_table.h"

#include "base/units.h"
#include "output/text.h"
#include "record/cell.h"
#include "record/finding.h"
#include "record/groups.h"

/* For each risk; and for each of its cases. */
enum { MOST_CASES = 6, MOST_PLACES = 6 };
enum { MOST_ASSUMPTIONS = 20 };

static const char *field(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

static const char *describe_effort(const char *effort)
{
    static const char *const words[][2] = {{"none", "no quantum computer is needed"},
                                           {"once", "one quantum attack opens everything"},
                                           {"per-user", "one quantum attack for each user"},
                                           {"per-session", "one quantum attack for each session"},
                                           {"infeasible", "out of a quantum computer's reach"}};
    for (gsize i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_str_equal(effort, words[i][0]))
            return words[i][1];
    return "effort unknown";
}

static const char *describe_risk(const json_t *finding)
{
    const json_t *recorded = json_object_get(finding, "recorded"), *late = json_object_get(finding, "years_late");
    if (!json_is_boolean(recorded))
        return "effort unknown";
    g_autoptr(GString) text = g_string_new(field(finding, "loses"));
    g_string_replace(text, "network-identity device-identity", "identities", 0);
    g_string_replace(text, " ", " and ", 0);
    g_string_replace(text, "-", " ", 0);
    g_string_append(text, json_is_true(recorded) ? "; recorded traffic is enough" : "; needs an active attacker");
    double years = json_number_value(late);
    if (json_is_number(late))
        g_string_append_printf(text, "; %g year%s %s", ABS(years), ABS(years) == 1 ? "" : "s",
                               years > 0 ? "late" : "to spare");
    return intern_printf("%s; loses %s", describe_effort(field(finding, "effort")), text->str);
}

/* Not wrapped, so that it can be copied. */
static void print_line(GString *out, const char *first, const char *line)
{
    g_autofree char *harmless = text_harmless(line);
    g_string_append_printf(out, "%s%s\n", first, harmless);
}

/* An object of arrays of findings, in the order of their first members. */
static json_t *gather(const json_t *findings, const char *name, const char *other_name)
{
    json_t *groups = json_object();
    for (gsize i = 0; i < json_array_size(findings); i++) {
        json_t *finding = json_array_get(findings, i);
        g_autofree char *key = g_strjoin("\n", field(finding, name), field(finding, other_name), NULL);
        if (!json_object_get(groups, key))
            json_object_set_new(groups, key, json_array());
        json_array_append(json_object_get(groups, key), finding);
    }
    return groups;
}

/* Findings that differ only in their place. `said` has the notes that this risk has printed. Gives how many places it
 * printed. */
static gsize print_case(const json_t *findings, GHashTable *said, GString *out)
{
    static const struct {
        const char *field;
        const char *label;
    } notes[] = {{"locks_out", "       Locks out: "}, {"undo", "       To go back: "}};
    const json_t *first = json_array_get(findings, 0);
    gsize count = MIN(json_array_size(findings), MOST_PLACES);
    for (gsize i = 0; i < count; i++)
        print_line(out, "    at ", field(json_array_get(findings, i), "subject"));
    if (*field(first, "detail"))
        text_wrap(out, "       ", 7, field(first, "detail"));
    g_auto(GStrv) lines = g_strsplit(field(first, "change"), "\n", -1);
    for (char **line = lines; *line; line++)
        print_line(out, "       | ", *line);
    for (gsize i = 0; i < G_N_ELEMENTS(notes); i++) {
        const char *note = field(first, notes[i].field);
        if (*note && g_hash_table_add(said, (gpointer)note))
            text_wrap(out, notes[i].label, 9, note);
    }
    return count;
}

static void print_risk(const json_t *findings, GString *out)
{
    const json_t *first = json_array_get(findings, 0);
    const char *message = field(first, "message"), *detail = field(first, "detail");
    text_wrap(out, "", 4,
              intern_printf("[%s] %s: %s", field(first, "severity"), field(first, "id"), describe_risk(first)));
    text_wrap(out, "    ", 4, *detail && g_str_has_prefix(message, detail) ? message + strlen(detail) + 1 : message);
    text_wrap(out, "    Fix: ", 9, field(first, "fix"));
    g_autoptr(json_t) cases = gather(findings, "detail", "change");
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    gsize left = json_array_size(findings);
    void *at = json_object_iter(cases);
    for (guint i = 0; at && i < MOST_CASES; i++, at = json_object_iter_next(cases, at))
        left -= print_case(json_object_iter_value(at), said, out);
    if (left > 0)
        g_string_append_printf(out, "    and %s more; --csv lists them all\n", units_grouped((gint64)left));
    g_string_append_c(out, '\n');
}

static const char *name_urgency(const json_t *finding)
{
    const char *effort = field(finding, "effort");
    if (g_str_equal(field(finding, "severity"), severity_names[SEVERITY_INFO]))
        return NULL;
    if (g_str_equal(effort, "none"))
        return "Broken today, without a quantum computer";
    if (g_str_equal(effort, "unknown"))
        return "Not known, which is not the same as safe";
    return json_is_true(json_object_get(finding, "recorded"))
               ? "A quantum computer opens traffic that is recorded today"
               : "Open to attack once a quantum computer exists";
}

/* The answer to "am I at risk?", in words that need no manual. */
static void print_urgencies(json_t *risks, GString *out)
{
    g_autoptr(Groups) urgencies = groups_new();
    for (void *risk = json_object_iter(risks); risk; risk = json_object_iter_next(risks, risk)) {
        json_t *first = json_array_get(json_object_iter_value(risk), 0);
        if (name_urgency(first))
            groups_add(urgencies, g_strdup(name_urgency(first)), first);
    }
    for (guint i = 0; i < urgencies->all->len; i++) {
        const GPtrArray *alike = urgencies->all->pdata[i];
        g_autoptr(GString) line = g_string_new(name_urgency(alike->pdata[0]));
        for (guint j = 0; j < alike->len; j++)
            g_string_append_printf(line, "%s %s", j > 0 ? "," : ":", field(alike->pdata[j], "id"));
        text_wrap(out, "", 4, g_string_append_c(line, '.')->str);
    }
}

static void print_totals(const json_t *audit, GString *out)
{
    const json_t *files = json_object_get(audit, "files"), *findings = json_object_get(audit, "findings");
    gint64 read = 0, failed = 0, unassessed = 0;
    for (gsize i = 0; i < json_array_size(files); i++) {
        read += *field(json_array_get(files, i), "format") != '\0';
        failed += *field(json_array_get(files, i), "error") != '\0';
        unassessed += *field(json_array_get(files, i), "unassessed") != '\0';
    }
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "Files: %s audited, %s%s unreadable, %s passed over. Findings:", units_grouped(read),
                    unassessed ? intern_printf("%s not assessed, ", units_grouped(unassessed)) : "",
                    units_grouped(failed), units_grouped((gint64)json_array_size(files) - read - failed - unassessed));
    const char *separator = " ";
    for (int severity = SEVERITY_CRITICAL; severity >= SEVERITY_INFO; severity--) {
        gint64 count = 0;
        for (gsize i = 0; i < json_array_size(findings); i++)
            count += g_str_equal(field(json_array_get(findings, i), "severity"), severity_names[severity]);
        if (count > 0)
            g_string_append_printf(line, "%s%s %s", separator, units_grouped(count), severity_names[severity]);
        separator = count > 0 ? ", " : separator;
    }
    text_wrap(out, "", 4,
              g_string_append(line, json_array_size(findings) ? "."
                                    : json_array_size(json_object_get(audit, "assumptions"))
                                        ? " none, if what is assumed holds."
                                        : " none.")
                  ->str);
}

void risks_print(const json_t *audit, GString *out)
{
    g_autoptr(json_t) risks = gather(json_object_get(audit, "findings"), "id", "severity");
    for (void *risk = json_object_iter(risks); risk; risk = json_object_iter_next(risks, risk))
        print_risk(json_object_iter_value(risk), out);
    const json_t *assumptions = json_object_get(audit, "assumptions");
    for (gsize i = 0; i < MIN(json_array_size(assumptions), MOST_ASSUMPTIONS); i++)
        text_wrap(out, "Assumed: ", 4, json_string_value(json_array_get(assumptions, i)));
    if (json_array_size(assumptions) > MOST_ASSUMPTIONS)
        g_string_append_printf(out, "Assumed: %s more; --json lists them all\n",
                               units_grouped((gint64)json_array_size(assumptions) - MOST_ASSUMPTIONS));
    print_urgencies(risks, out);
    print_totals(audit, out);
}
