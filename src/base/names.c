#include "base/names.h"

enum { LONGEST_NAME = 96, MOST_NAMES_LISTED = 8 };

/* Copies `name` in lower case and without separators, cut to LONGEST_NAME. Returns the length. */
static gsize fold(const char *name, char folded[static LONGEST_NAME + 1])
{
    gsize length = 0;
    for (; *name && length < LONGEST_NAME; name++)
        if (!strchr("-_ ", *name))
            folded[length++] = g_ascii_tolower(*name);
    folded[length] = '\0';
    return length;
}

gboolean names_equal(const char *a, const char *b)
{
    char folded_a[LONGEST_NAME + 1], folded_b[LONGEST_NAME + 1];
    fold(a, folded_a);
    fold(b, folded_b);
    return g_str_equal(folded_a, folded_b);
}

gboolean names_list_has(const char *list, const char *word)
{
    gsize length = strlen(word);
    for (; *list; list += strspn(list, " ")) {
        gsize listed_length = strcspn(list, " ");
        if (listed_length == length && g_ascii_strncasecmp(list, word, length) == 0)
            return TRUE;
        list += listed_length;
    }
    return FALSE;
}

gboolean names_list_has_any(const char *list, const char *wanted)
{
    g_auto(GStrv) words = g_strsplit(wanted, " ", -1);
    for (char **word = words; list && *word; word++)
        if (names_list_has(list, *word))
            return TRUE;
    return FALSE;
}

gboolean names_are_plain(const char *name)
{
    return *name && name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._+-")] == '\0';
}

gsize names_count_edits(const char *typed, const char *known)
{
    char a[LONGEST_NAME + 1], b[LONGEST_NAME + 1];
    gsize a_length = fold(typed, a), b_length = fold(known, b);
    gsize row[LONGEST_NAME + 1];
    for (gsize j = 0; j <= b_length; j++)
        row[j] = j;
    for (gsize i = 0; i < a_length; i++) {
        gsize diagonal = row[0]++;
        for (gsize j = 0; j < b_length; j++) {
            gsize replaced = diagonal + (a[i] != b[j]);
            diagonal = row[j + 1];
            row[j + 1] = MIN(replaced, MIN(row[j], row[j + 1]) + 1);
        }
    }
    return row[b_length];
}

/* An abbreviation counts as one edit. A longer common prefix breaks ties. */
static gsize distance(const char *typed, const char *known)
{
    char a[LONGEST_NAME + 1], b[LONGEST_NAME + 1];
    gsize a_length = fold(typed, a), b_length = fold(known, b), shared = 0, edits = names_count_edits(typed, known);
    while (shared < MIN(a_length, b_length) && a[shared] == b[shared])
        shared++;
    return ((shared == a_length && shared >= 3 ? MIN(edits, 1) : edits) + 1) * (LONGEST_NAME + 1) - shared;
}

const char *names_nearest(const char *typed, const char *const *known)
{
    const char *nearest = *known;
    for (; *known; known++)
        if (distance(typed, *known) < distance(typed, nearest))
            nearest = *known;
    return nearest;
}

gboolean names_are_near(const char *typed, const char *known)
{
    char a[LONGEST_NAME + 1], b[LONGEST_NAME + 1];
    gsize a_length = fold(typed, a), b_length = fold(known, b);
    return (a_length > 0 && g_str_has_prefix(b, a)) || 3 * names_count_edits(typed, known) <= b_length + 2;
}

const char *names_suggest(const char *typed, const char *const *known)
{
    const char *nearest = names_nearest(typed, known);
    return nearest && names_are_near(typed, nearest) ? intern_printf(" Did you mean %s?", nearest) : "";
}

const char *names_choose(const char *typed, const char *const *known, const char *what, GError **error)
{
    for (const char *const *name = known; *name; name++)
        if (names_equal(typed, *name))
            return *name;
    g_autofree char *all = g_strjoinv(", ", (char **)known);
    gboolean few = g_strv_length((char **)known) <= MOST_NAMES_LISTED;
    return error_input_null(error, "unknown %s \"%s\".%s%s", what, typed, names_suggest(typed, known),
                            few ? intern_printf(" Known: %s.", all) : "");
}

gconstpointer names_choose_row(const char *typed, gconstpointer rows, gsize count, gsize row_size, const char *what,
                               GError **error)
{
    g_autofree const char **known = g_new0(const char *, count + 1);
    for (gsize i = 0; i < count; i++)
        known[i] = G_STRUCT_MEMBER(const char *, rows, i *row_size);
    const char *chosen = names_choose(typed, known, what, error);
    for (gsize i = 0; i < count; i++)
        if (known[i] == chosen)
            return G_STRUCT_MEMBER_P(rows, i * row_size);
    return NULL;
}
