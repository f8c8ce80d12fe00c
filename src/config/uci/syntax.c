#include "config/uci/syntax.h"

#include "base/names.h"

enum { MOST_LIST_BYTES = 1 << 16 };

typedef struct {
    Setting *root;
    Setting *package;
    Setting *section;
    GHashTable *sections; /* by PACKAGE.NAME */
} Parser;

/* A quoted value may span lines, which are counted in `number`. A comment is cut off. */
static char *next_statement(char **text, guint *number)
{
    char *start = *text, *at = start;
    for (char quote = 0; *at && (quote || !strchr("\n#", *at)); at++) {
        if (*at == '\\' && quote != '\'' && at[1])
            at++;
        else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? 0 : *at;
        *number += *at == '\n';
    }
    char *end = strchr(at, '\n');
    *text = end ? end + 1 : NULL;
    *at = '\0';
    return g_strstrip(start);
}

static void open_package(Parser *parser, const char *name, Site place)
{
    parser->package = tree_section(parser->root, name);
    if (!parser->package)
        parser->package = tree_add_section(parser->root, name, NULL, place);
    parser->section = NULL;
}

/* A second section of the same name continues the first. Without a type, it must exist. */
static void open_section(Parser *parser, const char *type, const char *name, Site place)
{
    g_autofree char *key = name ? g_strjoin(".", parser->package->name, name, NULL) : NULL;
    parser->section = key ? g_hash_table_lookup(parser->sections, key) : NULL;
    if (parser->section || !type)
        return;
    parser->section = tree_add_section(parser->package, type, name, place);
    if (key)
        g_hash_table_insert(parser->sections, g_steal_pointer(&key), parser->section);
}

static gboolean set(Parser *parser, const char *name, const char *value, gboolean appends, Site place, GError **error)
{
    Setting *list = appends ? tree_find(parser->section, name) : NULL;
    if (!list) {
        tree_add(parser->section, name, value, place, LAST_COUNTS);
        return TRUE;
    }
    /* Lists of addresses can be long, and are not judged. */
    if (!names_list_has("hostapd_bss_options domain_match domain_suffix_match altsubject_match", name))
        return TRUE;
    g_autofree char *before = list->value;
    list->value = g_strjoin("\n", before, value, NULL);
    return strlen(list->value) <= MOST_LIST_BYTES ||
           error_input(error, "%s:%u: this list passes the limit of 64 KiB", place.file, place.line);
}

static gboolean refuse(Site place, GError **error)
{
    return error_input(error,
                       "%s:%u: uci expects config TYPE, option NAME VALUE or list NAME VALUE here, with closed quotes",
                       place.file, place.line);
}

/* PACKAGE.SECTION=TYPE or PACKAGE.SECTION.OPTION='VALUE' 'VALUE'. Old releases print a value without quotes. */
static gboolean parse_shown(Parser *parser, char *line, Site place, GError **error)
{
    g_auto(GStrv) path = g_strsplit(strsep(&line, "="), ".", 3), values = NULL;
    if (g_strv_length(path) < 2 || (*line == '\'' && !g_shell_parse_argv(line, NULL, &values, NULL)))
        return refuse(place, error);
    g_autofree char *value = values ? g_strjoinv("\n", values) : g_strdup(line);
    open_package(parser, path[0], place);
    open_section(parser, path[2] ? NULL : value, path[1], place);
    if (!parser->section)
        return error_input(error, "%s:%u: this option's section is missing. Give the whole output of uci show.",
                           place.file, place.line);
    return !path[2] || set(parser, path[2], value, FALSE, place, error);
}

static gboolean parse_statement(Parser *parser, char *line, Site place, GError **error)
{
    if (line[strcspn(line, " \t=")] == '=')
        return parse_shown(parser, line, place, error);
    g_auto(GStrv) words = NULL;
    int count = 0;
    if (!g_shell_parse_argv(line, &count, &words, NULL) || count < 2 || count > 3)
        return refuse(place, error);
    if (g_str_equal(words[0], "package"))
        open_package(parser, words[1], place);
    else if (g_str_equal(words[0], "config"))
        open_section(parser, words[1], words[2] && *words[2] ? words[2] : NULL, place);
    else if (parser->section && names_list_has("option list", words[0]))
        return set(parser, words[1], words[2] ? words[2] : "", g_str_equal(words[0], "list"), place, error);
    else
        return refuse(place, error);
    return TRUE;
}

Setting *uci_parse(Site place, char *text, GError **error)
{
    g_autoptr(Setting) root = tree_add_section(NULL, "", NULL, place);
    g_autoptr(GHashTable) sections = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Parser parser = {root, .sections = sections};
    open_package(&parser, "", place);
    for (guint number = 1; text; number++) {
        Site start = place_at(place, number);
        char *line = next_statement(&text, &number);
        if (*line && !parse_statement(&parser, line, start, error))
            return NULL;
    }
    return g_steal_pointer(&root);
}
