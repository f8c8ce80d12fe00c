/* Whether a client's check of its server's name keeps strangers out. */
#include "commands/audit/rules.h"

#include <libpsl.h>

#define REGEX_OPERATORS "*+?()[]{}|^$"

/* By the Public Suffix List, under which any single label is public too. */
static gboolean is_public_suffix(const char *domain)
{
    g_autofree char *lower = g_utf8_strdown(domain + strspn(domain, "."), -1);
    if (g_str_has_suffix(lower, "."))
        lower[strlen(lower) - 1] = '\0';
    return !*lower || psl_is_public_suffix(psl_builtin(), lower);
}

/* The whole labels after the last wildcard. */
static const char *wildcard_suffix(const char *name)
{
    const char *dot = strchr(strrchr(name, '*'), '.');
    return dot ? dot : "";
}

/* Only an escaped dot after the last operator starts a label: ".*.example.org" also admits "badexample.org". */
static gboolean regex_is_open(char *regex)
{
    char *tail = regex;
    guint depth = 0;
    for (char *at = regex; *at; at++) {
        if (*at == '|' && depth == 0) {
            *at = '\0';
            if (strchr(regex, '*') && regex_is_open(regex))
                return TRUE;
            regex = tail = at + 1;
        } else if (*at == '\\' && at[1]) {
            at++;
            tail = g_ascii_isalnum(*at) ? at + 1 : tail;
        } else if (strchr(REGEX_OPERATORS, *at) && !(*at == '$' && (!at[1] || at[1] == '|'))) {
            depth += *at == '(';
            depth -= depth && *at == ')';
            tail = at + 1;
        }
    }
    if (tail <= regex + (*regex == '^'))
        return FALSE;
    const char *label = strstr(tail, "\\.");
    g_autoptr(GString) suffix = g_string_new(label ? label : "");
    g_string_replace(suffix, "\\", "", 0);
    g_string_replace(suffix, "$", "", 0);
    return is_public_suffix(suffix->str);
}

static gboolean is_open(NameMatch match, const char *name)
{
    if (match == MATCH_SUFFIX)
        return is_public_suffix(name);
    if (match == MATCH_EXACT || !strchr(name, '*'))
        return FALSE;
    /* "*.example.org" is no regular expression, and can only be meant as a wildcard. */
    if (match == MATCH_WILDCARD || *name == '*')
        return is_public_suffix(wildcard_suffix(name));
    g_autofree char *regex = g_strdup(name);
    return regex_is_open(regex);
}

const char *server_names_find_flaw(NameMatch match, const char *names)
{
    if (match == MATCH_SUBSTRING)
        return "The subject need only contain the text, as that of a stranger's domain can.";
    g_auto(GStrv) list = g_strsplit(names, ";", -1);
    for (char **name = list; *name; name++)
        if (*g_strstrip(*name) && is_open(match, *name))
            return intern_printf("\"%.100s\" admits names in other people's domains.", *name);
    return NULL;
}
