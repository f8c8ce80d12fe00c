/* OpenWrt's configuration in its three forms: a file of /etc/config, and the output of `uci export` or `uci show`. The
 * root has a section for each package, and that one for each `config`, named by its type. A list is one setting, with a
 * line for each item. */
#include "config/formats.h"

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

static void open_package(Parser *parser, const char *name, Location where)
{
    parser->package = tree_section(parser->root, name);
    if (!parser->package)
        parser->package = tree_add_section(parser->root, name, NULL, where);
    parser->section = NULL;
}

/* A second section of the same name continues the first. Without a type, it must exist. */
static void open_section(Parser *parser, const char *type, const char *name, Location where)
{
    g_autofree char *key = name ? g_strjoin(".", parser->package->name, name, NULL) : NULL;
    parser->section = key ? g_hash_table_lookup(parser->sections, key) : NULL;
    if (parser->section || !type)
        return;
    parser->section = tree_add_section(parser->package, type, name, where);
    if (key)
        g_hash_table_insert(parser->sections, g_steal_pointer(&key), parser->section);
}

static gboolean set(Parser *parser, const char *name, const char *value, gboolean appends, Location where,
                    GError **error)
{
    Setting *list = appends ? tree_find(parser->section, name) : NULL;
    if (!list) {
        tree_add(parser->section, name, value, where, LAST_COUNTS);
        return TRUE;
    }
    /* Lists of addresses can be long, and are not described. */
    if (!names_list_has("hostapd_bss_options domain_match domain_suffix_match altsubject_match", name))
        return TRUE;
    g_autofree char *before = list->value;
    list->value = g_strjoin("\n", before, value, NULL);
    return strlen(list->value) <= MOST_LIST_BYTES ||
           error_input(error, "%s:%u: this list passes the limit of 64 KiB", where.file, where.line);
}

static gboolean refuse(Location where, GError **error)
{
    return error_input(error,
                       "%s:%u: uci expects config TYPE, option NAME VALUE or list NAME VALUE here, with closed quotes",
                       where.file, where.line);
}

/* PACKAGE.SECTION=TYPE or PACKAGE.SECTION.OPTION='VALUE' 'VALUE'. Old releases print a value without quotes. */
static gboolean parse_shown(Parser *parser, char *line, Location where, GError **error)
{
    g_auto(GStrv) path = g_strsplit(strsep(&line, "="), ".", 3), values = NULL;
    if (g_strv_length(path) < 2 || (*line == '\'' && !g_shell_parse_argv(line, NULL, &values, NULL)))
        return refuse(where, error);
    g_autofree char *value = values ? g_strjoinv("\n", values) : g_strdup(line);
    open_package(parser, path[0], where);
    open_section(parser, path[2] ? NULL : value, path[1], where);
    if (!parser->section)
        return error_input(error, "%s:%u: this option's section is missing. Give the whole output of uci show.",
                           where.file, where.line);
    return !path[2] || set(parser, path[2], value, FALSE, where, error);
}

static gboolean parse_statement(Parser *parser, char *line, Location where, GError **error)
{
    if (line[strcspn(line, " \t=")] == '=')
        return parse_shown(parser, line, where, error);
    g_auto(GStrv) words = NULL;
    int count = 0;
    if (!g_shell_parse_argv(line, &count, &words, NULL) || count < 2 || count > 3)
        return refuse(where, error);
    if (g_str_equal(words[0], "package"))
        open_package(parser, words[1], where);
    else if (g_str_equal(words[0], "config"))
        open_section(parser, words[1], words[2] && *words[2] ? words[2] : NULL, where);
    else if (parser->section && names_list_has("option list", words[0]))
        return set(parser, words[1], words[2] ? words[2] : "", g_str_equal(words[0], "list"), where, error);
    else
        return refuse(where, error);
    return TRUE;
}

gboolean uci_parse(ConfigFiles *files G_GNUC_UNUSED, Setting *root, char *text, GError **error)
{
    g_autoptr(GHashTable) sections = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Parser parser = {root, .sections = sections};
    open_package(&parser, "", root->where);
    for (guint number = 1; text; number++) {
        Location start = location_at(root->where, number);
        char *line = next_statement(&text, &number);
        if (*line && !parse_statement(&parser, line, start, error))
            return FALSE;
    }
    return TRUE;
}
