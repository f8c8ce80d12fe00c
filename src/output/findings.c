#include "output/findings.h"

#include "output/text.h"
#include "record/cell.h"

/* More cells than this with one message are counted, not named. */
enum { MOST_SUBJECTS = 6 };

json_t *finding_to_json(const Finding *finding)
{
    return json_pack("{so ss so so so}", "id", json_text(finding->id), "severity", severity_names[finding->severity],
                     "subject", json_text(finding->subject), "message", json_text(finding->message), "fix",
                     json_text(finding->fix));
}

static gboolean say_the_same(const Finding *a, const Finding *b)
{
    return a->id == b->id && a->severity == b->severity && a->message == b->message && a->fix == b->fix;
}

/* Where a subject's last part starts, as "apple" does in "ML-DSA-87/X25519, hostapd, apple (modelled)". */
static gsize last_part(const char *subject)
{
    const char *comma = g_strrstr(subject, ", ");
    return comma ? (gsize)(comma + 2 - subject) : 0;
}

/* Says once what the subjects start and end with. */
static char *join_subjects(const GPtrArray *subjects)
{
    const char *first = subjects->pdata[0], *bracket = g_strrstr(first, " (");
    const char *ending = bracket ? bracket : "";
    GString *joined = g_string_new(NULL);
    for (guint i = 0; i < MIN(subjects->len, MOST_SUBJECTS); i++) {
        const char *subject = subjects->pdata[i], *before = i > 0 ? subjects->pdata[i - 1] : NULL;
        gsize start = last_part(subject);
        gboolean goes_on = before && last_part(before) == start && strncmp(before, subject, start) == 0;
        if (*ending && g_str_has_suffix(joined->str, ending) && g_str_has_suffix(subject, ending))
            g_string_truncate(joined, joined->len - strlen(ending));
        g_string_append_printf(joined, "%s%s", !before ? "" : goes_on ? " | " : "; ", subject + (goes_on ? start : 0));
    }
    if (subjects->len > MOST_SUBJECTS)
        g_string_append_printf(joined, " and %u more", subjects->len - MOST_SUBJECTS);
    return g_string_free(joined, FALSE);
}

void findings_print(const GArray *findings, GString *out)
{
    const Finding *all = (const Finding *)findings->data;
    g_autofree gboolean *printed = g_new0(gboolean, findings->len);
    for (guint i = 0; i < findings->len; i++) {
        if (printed[i])
            continue;
        g_string_append(out, out->len ? "\n" : "");
        g_autoptr(GPtrArray) subjects = g_ptr_array_new();
        for (guint j = i; j < findings->len; j++) {
            if (!say_the_same(&all[i], &all[j]))
                continue;
            printed[j] = TRUE;
            g_ptr_array_add(subjects, (gpointer)all[j].subject);
        }
        g_autofree char *subject = join_subjects(subjects);
        text_wrap(out, "", 4, intern_printf("[%s] %s: %s", severity_names[all[i].severity], all[i].id, subject));
        text_wrap(out, "    ", 4, all[i].message);
        text_wrap(out, "    Fix: ", 9, all[i].fix);
    }
}
