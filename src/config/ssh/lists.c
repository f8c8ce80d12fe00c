#include "config/ssh/lists.h"

#include "base/names.h"

static const char *known_fact(Purpose purpose)
{
    return purpose == PURPOSE_KEY_EXCHANGE ? "kex" : "keys";
}

GPtrArray *ssh_names(const Implementation *release, const char *fact)
{
    GPtrArray *names = g_ptr_array_new();
    g_auto(GStrv) words = g_strsplit(software_text(release, fact), " ", -1);
    for (char **word = words; *word; word++)
        g_ptr_array_add(names, (gpointer)g_intern_string(*word));
    return names;
}

static gboolean matches(const char *pattern, const char *name)
{
    return strpbrk(pattern, "*?") ? g_pattern_match_simple(pattern, name) : g_str_equal(pattern, name);
}

/* Appends those of `known` that match, and that `list` lacks. Returns whether any matches. */
static gboolean add_matching(GPtrArray *list, const GPtrArray *known, const char *pattern)
{
    gboolean any = FALSE;
    for (guint i = 0; i < known->len; i++) {
        gboolean is_match = matches(pattern, known->pdata[i]);
        any |= is_match;
        if (is_match && !g_ptr_array_find(list, known->pdata[i], NULL))
            g_ptr_array_add(list, known->pdata[i]);
    }
    return any;
}

/* The families of RFC 4462 and RFC 8732 that the GSS-API patch has. A mechanism's hash may follow. */
static gboolean is_gssapi(const char *name)
{
    return g_regex_match_simple(
        "\\Agss-((gex|group1|group14)-sha1|(group14|nistp256|curve25519)-sha256|group16-sha512)-", name, G_REGEX_RAW,
        0);
}

/* Names to remove are not checked, nor are those after an empty one. Only keys can be added by wildcard. */
const char *ssh_find_refused(const Implementation *release, Purpose purpose, const char *value)
{
    if (*value == '-')
        return NULL;
    g_autoptr(GPtrArray) known = ssh_names(release, known_fact(purpose)), found = g_ptr_array_new();
    g_auto(GStrv) words = g_strsplit(value + (*value == '+' || *value == '^'), ",", -1);
    for (char **word = words; *word && **word; word++) {
        gboolean is_valid =
            purpose == PURPOSE_KEY_EXCHANGE
                ? !strpbrk(*word, "*?") && (add_matching(found, known, *word) || is_gssapi(*word))
                : add_matching(found, known, *word) || names_list_has(software_text(release, "short_keys"), *word);
        if (!is_valid)
            return g_intern_string(*word);
    }
    return words[0] ? NULL : "";
}

/* A match of a pattern that starts with ! overrules all others. */
static gboolean is_removed(char **patterns, const char *name)
{
    gboolean is_named = FALSE;
    for (; *patterns; patterns++) {
        if (**patterns == '!' && matches(*patterns + 1, name))
            return FALSE;
        is_named |= matches(*patterns, name);
    }
    return is_named;
}

GPtrArray *ssh_assemble(const Implementation *release, Purpose purpose, const char *defaults, const char *value)
{
    if (!value)
        return ssh_names(release, defaults);
    g_autoptr(GPtrArray) known = ssh_names(release, known_fact(purpose)), usual = ssh_names(release, defaults);
    g_auto(GStrv) patterns = g_strsplit(value + (strchr("+-^", *value) != NULL), ",", -1);
    GPtrArray *list = g_ptr_array_new();
    for (guint i = 0; i < usual->len; i++)
        if (*value == '+' || (*value == '-' && !is_removed(patterns, usual->pdata[i])))
            g_ptr_array_add(list, usual->pdata[i]);
    for (char **pattern = patterns; *value != '-' && *pattern && (**pattern || *value != '+'); pattern++)
        add_matching(list, known, *pattern);
    if (*value == '^')
        add_matching(list, usual, "*");
    return list;
}

/* The fact "post_quantum" has words PREFIX=CATEGORY. */
guint ssh_level(const Implementation *release, const char *name)
{
    g_auto(GStrv) words = g_strsplit_set(software_text(release, "post_quantum"), " =", -1);
    for (char **word = words; *word; word += 2)
        if (g_str_has_prefix(name, word[0]))
            return (guint)g_ascii_strtoull(word[1], NULL, 10);
    return 0;
}
