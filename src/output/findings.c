#include "output/findings.h"

#include <math.h>

#include "base/units.h"
#include "output/text.h"
#include "record/cell.h"
#include "record/groups.h"

/* Any more than these are only counted: subjects of one message, cases of one risk, and locations of one case. */
enum { MOST_SUBJECTS = 6, MOST_CASES = 6, MOST_LOCATIONS = 6 };

json_t *finding_risk_to_json(const Finding *finding)
{
    const Rating *risk = &finding->risk;
    return json_pack("{ss ss ss ss so ss so}", "id", finding->id, "severity", severity_names[finding->severity],
                     "effort", risk->effort, "loses", risk->loses, "recorded",
                     g_str_equal(risk->effort, "unknown") ? json_null() : json_boolean(risk->needs_only_recording),
                     "part", risk->part, "years_late", json_figure(risk->years_late));
}

json_t *finding_to_json(const Finding *finding)
{
    if (!finding->file)
        return json_pack("{so ss so so so}", "id", json_text(finding->id), "severity",
                         severity_names[finding->severity], "subject", json_text(finding->subject), "message",
                         json_text(finding->message), "fix", json_text(finding->fix));
    json_t *object = finding_risk_to_json(finding);
    json_object_update_new(
        object, json_pack("{so so so so so so so so so}", "subject", json_text(finding->subject), "file",
                          json_text(finding->file), "line", finding->line ? json_integer(finding->line) : json_null(),
                          "message", json_text(finding->message), "fix", json_text(finding->fix), "change",
                          json_text(finding->edit.lines), "detail", json_text(finding->detail), "locks_out",
                          json_text(finding->edit.locks_out), "undo", json_text(finding->edit.undo)));
    return object;
}

json_t *failure_to_json(const Failure *failure)
{
    if (!failure->id)
        return json_null();
    return json_pack("{so so so so}", "id", json_text(failure->id), "message", json_text(failure->message), "fix",
                     json_text(failure->fix), "by", json_text(failed_by_names[failure->by]));
}

static const Finding *at(const GPtrArray *findings, guint index)
{
    return findings->pdata[index];
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* Where a subject's last part starts, as "apple" does in "ML-DSA-87/X25519, hostapd, apple (modelled)". */
static gsize last_part(const char *subject)
{
    const char *comma = g_strrstr(subject, ", ");
    return comma ? (gsize)(comma + 2 - subject) : 0;
}

/* Joins the subjects, without repeating the start or the bracketed end that neighbours share. */
static const char *join_subjects(const GPtrArray *findings)
{
    const char *first = at(findings, 0)->subject, *bracket = g_strrstr(first, " (");
    const char *ending = bracket ? bracket : "";
    g_autoptr(GString) joined = g_string_new(NULL);
    for (guint i = 0; i < MIN(findings->len, MOST_SUBJECTS); i++) {
        const char *subject = at(findings, i)->subject, *before = i > 0 ? at(findings, i - 1)->subject : NULL;
        gsize start = last_part(subject);
        gboolean goes_on = before && last_part(before) == start && strncmp(before, subject, start) == 0;
        if (*ending && g_str_has_suffix(joined->str, ending) && g_str_has_suffix(subject, ending))
            g_string_truncate(joined, joined->len - strlen(ending));
        g_string_append_printf(joined, "%s%s", !before ? "" : goes_on ? " | " : "; ", subject + (goes_on ? start : 0));
    }
    if (findings->len > MOST_SUBJECTS)
        g_string_append_printf(joined, " and %u more", findings->len - MOST_SUBJECTS);
    return g_intern_string(joined->str);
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

static const char *describe_risk(const Rating *risk)
{
    if (g_str_equal(risk->effort, "unknown"))
        return "effort unknown";
    g_autoptr(GString) text = g_string_new(risk->loses);
    g_string_replace(text, "network-identity device-identity", "identities", 0);
    g_string_replace(text, " ", " and ", 0);
    g_string_replace(text, "-", " ", 0);
    g_string_append(text, risk->needs_only_recording ? "; recorded traffic is enough" : "; needs an active attacker");
    double years = fabs(risk->years_late);
    if (!isnan(years))
        g_string_append_printf(text, "; %g year%s %s", years, years == 1 ? "" : "s",
                               risk->years_late > 0 ? "late" : "to spare");
    return intern_printf("%s%s%s", describe_effort(risk->effort), *risk->loses ? "; loses " : "", text->str);
}

/* Not wrapped, so that it can be copied. */
static void print_line(GString *out, const char *first, const char *line)
{
    g_autofree char *harmless = text_harmless(line);
    g_string_append_printf(out, "%s%s\n", first, harmless);
}

/* A case is the findings that differ only in their location. `said` has the notes that were printed for this risk.
 * Returns how many locations it printed. */
static guint print_case(const GPtrArray *findings, GHashTable *said, GString *out)
{
    const Finding *first = at(findings, 0);
    guint count = MIN(findings->len, MOST_LOCATIONS);
    for (guint i = 0; i < count; i++)
        print_line(out, "    at ", at(findings, i)->subject);
    if (*or_empty(first->detail))
        text_wrap(out, "       ", 7, first->detail);
    g_auto(GStrv) lines = g_strsplit(or_empty(first->edit.lines), "\n", -1);
    for (char **line = lines; *line; line++)
        print_line(out, "       | ", *line);
    if (*or_empty(first->edit.locks_out) && g_hash_table_add(said, (gpointer)first->edit.locks_out))
        text_wrap(out, "       Locks out: ", 9, first->edit.locks_out);
    if (*or_empty(first->edit.undo) && g_hash_table_add(said, (gpointer)first->edit.undo))
        text_wrap(out, "       To go back: ", 9, first->edit.undo);
    return count;
}

static void print_locations(const GPtrArray *findings, GString *out)
{
    g_autoptr(Groups) cases = groups_new();
    for (guint i = 0; i < findings->len; i++)
        groups_add(cases,
                   g_strjoin("\n", or_empty(at(findings, i)->detail), or_empty(at(findings, i)->edit.lines), NULL),
                   findings->pdata[i]);
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    guint left = findings->len;
    for (guint i = 0; i < MIN(cases->all->len, MOST_CASES); i++)
        left -= print_case(cases->all->pdata[i], said, out);
    if (left > 0)
        g_string_append_printf(out, "    and %s more; --csv lists them all\n", units_grouped(left));
}

/* The message without its detail. */
static const char *general_message(const Finding *finding)
{
    return finding->detail ? finding->message + strlen(finding->detail) + 1 : finding->message;
}

void findings_print(const GArray *findings, GString *out)
{
    g_autoptr(Groups) groups = groups_new();
    for (guint i = 0; i < findings->len; i++) {
        Finding *one = &g_array_index(findings, Finding, i);
        groups_add(groups, g_strdup_printf("%s\n%u\n%s\n%s", one->id, one->severity, general_message(one), one->fix),
                   one);
    }
    for (guint i = 0; i < groups->all->len; i++) {
        const GPtrArray *alike = groups->all->pdata[i];
        const Finding *first = at(alike, 0);
        g_string_append(out, out->len ? "\n" : "");
        text_wrap(out, "", 4,
                  intern_printf("[%s] %s: %s", severity_names[first->severity], first->id,
                                first->file ? describe_risk(&first->risk) : join_subjects(alike)));
        text_wrap(out, "    ", 4, general_message(first));
        text_wrap(out, "    Fix: ", 9, first->fix);
        if (first->file)
            print_locations(alike, out);
    }
}
