#include "config/ssh/syntax.h"

#include "base/names.h"

#define LISTS "kexalgorithms hostkeyalgorithms pubkeyacceptedalgorithms pubkeyacceptedkeytypes"
#define KEYWORDS LISTS " hostkey hostcertificate pubkeyauthentication gssapikeyexchange ignoreunknown"
#define IN_MATCH "pubkeyacceptedalgorithms pubkeyacceptedkeytypes pubkeyauthentication"
#define WINDOWS_FOLDER "__PROGRAMDATA__/ssh/"

/* Each list is worked out for every release. */
enum { MOST_NAMES = 20000 };

/* To which connections a block applies. A section has the name of the last that holds for it or a block around it. */
typedef enum { TO_ALL, TO_ALL_LAST, TO_SOME } Scope;
static const char *const scope_names[] = {"", "final", "some"};

typedef struct {
    ConfigFiles *files;
    Includes includes;
    Setting *root;
    guint names;
} Parser;

gboolean ssh_is_server(const Setting *root)
{
    return g_str_equal(root->where.format, "sshd_config");
}

gboolean ssh_is_for_windows(const Setting *root)
{
    return tree_find(root, "windows") != NULL;
}

static char *folder_of(const Setting *root)
{
    g_autofree char *path = g_canonicalize_filename(root->where.file, NULL);
    return g_path_get_dirname(path);
}

gboolean ssh_is_part(const Setting *root)
{
    g_autofree char *folder = folder_of(root);
    return g_str_has_suffix(folder, ".d");
}

/* Returns the folder that stands for "/" in a copy such as backup/etc/ssh, and otherwise the one that stands for
 * /etc/ssh or ~/.ssh. */
static const char *top_of(const Setting *root)
{
    g_autofree char *folder = folder_of(root);
    if (ssh_is_part(root))
        *strrchr(folder, '/') = '\0';
    if (g_str_has_suffix(folder, "/etc/ssh"))
        folder[strlen(folder) - strlen("/etc/ssh")] = '\0';
    return g_intern_string(folder);
}

gboolean ssh_is_outside_copy(const Setting *root, const char *path)
{
    g_autofree char *file = g_canonicalize_filename(root->where.file, NULL);
    g_autofree char *own = g_build_filename(g_get_home_dir(), ".ssh/", NULL);
    g_autofree char *top = g_build_filename(config_real_path(top_of(root)), "/", NULL);
    g_autofree char *real = g_build_filename(config_real_path(path), "/", NULL);
    return !g_str_has_prefix(file, "/etc/") && !g_str_has_prefix(file, own) && !g_str_has_prefix(real, top);
}

const char *ssh_locate(const ConfigFiles *files, const Setting *root, const char *path)
{
    g_autofree char *folder = folder_of(root), *name = g_path_get_basename(root->where.file);
    gboolean is_users = !ssh_is_server(root) && (g_str_equal(name, "config") || strstr(folder, "/.ssh"));
    const char *home = is_users ? "~/.ssh/" : "/etc/ssh/";
    home = g_str_has_prefix(path, WINDOWS_FOLDER) ? WINDOWS_FOLDER : home;
    path += g_str_has_prefix(path, home) ? strlen(home) : 0;
    if (*path == '~' || (!ssh_is_server(root) && (strchr(path, '%') || strstr(path, "${"))))
        return NULL;
    if (*path != '/' && g_str_has_prefix(folder, "/etc/ssh/"))
        return intern_printf("/etc/ssh/%s", path);
    g_autofree char *copied = g_strconcat(top_of(root), path, NULL), *copied_folder = g_path_get_dirname(copied);
    if (*path == '/' && g_file_test(strpbrk(path, "*?[") ? copied_folder : copied, G_FILE_TEST_EXISTS))
        path = copied;
    return config_locate(files, root->where, *path != '/' && ssh_is_part(root) ? intern_printf("../%s", path) : path);
}

static Scope scope_of(const Setting *block)
{
    Scope scope = TO_ALL;
    while (scope < TO_SOME && !g_str_equal(block->name, scope_names[scope]))
        scope++;
    return scope;
}

/* `outer` is the block in which the file was included. The command of "Match exec" may hold a secret. */
static Setting *open_block(Setting *outer, Location where, gboolean is_host, char **words)
{
    g_autofree char *condition = g_strjoinv(" ", words);
    Scope scope = TO_SOME;
    if (is_host ? g_strv_contains((const char *const *)words, "*") && !strchr(condition, '!')
                : g_ascii_strcasecmp(condition, "all") == 0)
        scope = TO_ALL;
    else if (!is_host && (g_ascii_strcasecmp(condition, "final all") == 0 || names_list_has("final", condition)))
        scope = TO_ALL_LAST;
    char *command = is_host ? NULL : strcasestr(condition, "exec");
    if (command)
        command[strlen("exec")] = '\0';
    where.name = intern_printf("%s %s", is_host ? "Host" : "Match", condition);
    return tree_add_section(outer, scope_names[MAX(scope, scope_of(outer))], NULL, where);
}

static gboolean parse_text(Parser *parser, Setting *outer, Location where, char *text, GError **error);

static void check_inside_copy(Parser *parser, Location where, const char *path)
{
    if (!ssh_is_outside_copy(parser->root, path))
        return;
    parser->root->unresolved = TRUE;
    config_note(parser->files, FACT_UNKNOWN_SETTING, where,
                intern_printf("%s was read from this machine, outside the audited folder. Where the configuration is "
                              "in use, it may differ.",
                              config_real_path(path)));
}

/* The program passes over a file that is missing. A missing folder may only be missing from a copy. */
static gboolean include(Parser *parser, Setting *block, Location where, const char *written, GError **error)
{
    const char *path = ssh_locate(parser->files, parser->root, written);
    g_autofree char *folder = path ? g_path_get_dirname(path) : NULL, *name = g_path_get_basename(written);
    gboolean is_pattern = strpbrk(name, "*?[") != NULL;
    g_autoptr(GPtrArray) paths =
        path && is_pattern ? config_list_included(parser->files, &parser->includes, folder, name) : NULL;
    if (!path || (is_pattern && !paths)) {
        parser->root->unresolved = TRUE;
        config_note(parser->files, FACT_UNKNOWN_SETTING, where,
                    path ? intern_printf("The included folder %s cannot be listed, and its files may decide.", folder)
                         : "The included file's name depends on the user, the host or a variable.");
        return TRUE;
    }
    if (paths && paths->len == 0)
        check_inside_copy(parser, where, folder);
    for (guint i = 0; i < (paths ? paths->len : 1); i++) {
        Location start = where;
        start.file = paths ? g_intern_string(paths->pdata[i]) : path;
        g_autofree char *text = config_include(parser->files, &parser->includes, where, start.file);
        parser->root->unresolved |= !text;
        if (text)
            check_inside_copy(parser, where, start.file);
        if (text && !parse_text(parser, block, start, text, error))
            return FALSE;
        parser->includes.depth -= text != NULL;
    }
    return TRUE;
}

static void refuse(const Parser *parser, Location where, const char *why)
{
    config_note(parser->files, FACT_FAULT, where,
                intern_printf("%s refuses this line: %s.", ssh_is_server(parser->root) ? "sshd" : "ssh", why));
}

/* Which other keywords exist depends on the build, so only a near miss of a list's counts, and a character such as a
 * no-break space, which would hide any keyword. */
static void check_spelling(const Parser *parser, Location where, const char *keyword)
{
    static const char *const lists[] = {"KexAlgorithms", "HostKeyAlgorithms", "PubkeyAcceptedAlgorithms"};
    if (config_matches(parser->files, "[^!-~]", 0, keyword))
        refuse(parser, where, "its keyword has a character that is invisible, or not ASCII");
    for (gsize i = 0; i < G_N_ELEMENTS(lists) && !tree_find(parser->root, "ignoreunknown"); i++)
        if (strlen(keyword) < 2 * strlen(lists[i]) && names_count_edits(keyword, lists[i]) <= 2)
            refuse(parser, where, intern_printf("it has no such keyword, but has %s", lists[i]));
}

static gboolean add_setting(Parser *parser, Setting *block, Location where, const char *keyword, char **words,
                            GError **error)
{
    if (words[1] || !*words[0])
        refuse(parser, where, "it takes one value, with no spaces in it");
    else if (ssh_is_server(parser->root) && scope_of(block) != TO_ALL && !names_list_has(IN_MATCH, keyword))
        refuse(parser, where, "this keyword is not allowed in a Match block");
    else if (g_str_equal(keyword, "ignoreunknown"))
        tree_add(parser->root, keyword, words[0], where, FIRST_COUNTS);
    else
        tree_add(block, g_str_equal(keyword, "pubkeyacceptedkeytypes") ? "pubkeyacceptedalgorithms" : keyword, words[0],
                 where, FIRST_COUNTS)
            ->literal = g_str_equal(keyword, "pubkeyacceptedkeytypes");
    for (const char *at = words[0]; at; at = strchr(at + 1, ','))
        parser->names++;
    return parser->names <= MOST_NAMES ||
           error_input(error, "%s:%u: the lists pass the limit of 20,000 names", where.file, where.line);
}

/* A block ends at the next one, or with its file. */
static gboolean parse_text(Parser *parser, Setting *outer, Location where, char *text, GError **error)
{
    Setting *block = outer;
    for (where.line = 1; text; where.line++) {
        char *line = g_strdelimit(g_strstrip(strsep(&text, "\n")), "\t", ' '), *rest = line + strcspn(line, " =");
        g_autofree char *keyword = g_ascii_strdown(line, rest - line);
        rest += strspn(rest, " ");
        rest += *rest == '=';
        where.name = block->where.name;
        g_auto(GStrv) words = NULL;
        if (!*keyword || *keyword == '#')
            continue;
        if (config_matches(parser->files, "\\A(\\{[{%]|<%)", 0, keyword)) {
            parser->root->unresolved = TRUE;
            config_note(parser->files, FACT_UNKNOWN_SETTING, where,
                        "This line is a template's, and is filled in later.");
        } else if (!names_list_has("host match include " KEYWORDS, keyword)) {
            check_spelling(parser, where, keyword);
        } else if (!g_shell_parse_argv(rest, NULL, &words, NULL)) {
            refuse(parser, where, "its value is missing, or has an open quote");
        } else if (names_list_has("host match", keyword)) {
            if (*keyword == 'h' && ssh_is_server(parser->root))
                refuse(parser, where, "only the client has Host blocks");
            block = open_block(outer, where, *keyword == 'h', words);
        } else if (g_str_equal(keyword, "include")) {
            for (char **word = words; *word; word++)
                if (!include(parser, block, where, *word, error))
                    return FALSE;
        } else if (!add_setting(parser, block, where, keyword, words, error)) {
            return FALSE;
        }
    }
    return TRUE;
}

gboolean ssh_parse(ConfigFiles *files, Setting *root, char *text, GError **error)
{
    root->where.part = "ssh";
    if (strstr(text, "__PROGRAMDATA__"))
        tree_add(root, "windows", "", root->where, FIRST_COUNTS);
    Parser parser = {files, {{config_real_path(root->where.file)}, 1}, root};
    return parse_text(&parser, root, root->where, text, error);
}

static void collect(const Setting *block, const char *keyword, GPtrArray *found)
{
    for (Setting *child = tree_first(block); child; child = child->next) {
        if (g_str_equal(child->name, keyword))
            g_ptr_array_add(found, child);
        collect(child, keyword, found);
    }
}

GPtrArray *ssh_find_all(const Setting *root, const char *keyword)
{
    GPtrArray *found = g_ptr_array_new();
    collect(root, keyword, found);
    return found;
}

/* Whether the program looks at the setting only after all others: the client's "Match final" is a second pass, and
 * sshd's Match blocks override the lines outside them. */
static gboolean comes_last(const Setting *root, const Setting *setting)
{
    return ssh_is_server(root) ? setting->parent == root && names_list_has(IN_MATCH, setting->name)
                               : scope_of(setting->parent) == TO_ALL_LAST;
}

gboolean ssh_is_replaceable_policy(const Setting *root, const Setting *setting)
{
    return setting->where.file != root->where.file && strstr(setting->where.file, "/crypto-policies/") &&
           (ssh_is_server(root) ? setting->parent == root : comes_last(root, setting));
}

/* The first value wins. Conditions are not compared with each other, so each block may be the first that matches. */
GPtrArray *ssh_find_effective(const Setting *root, const char *keyword)
{
    g_autoptr(GPtrArray) all = ssh_find_all(root, keyword);
    GPtrArray *found = g_ptr_array_new();
    Setting *last = NULL;
    for (guint i = 0; i < all->len; i++) {
        Setting *setting = all->pdata[i];
        if (comes_last(root, setting)) {
            last = last ? last : setting;
        } else if (tree_find(setting->parent, keyword) == setting) {
            g_ptr_array_add(found, setting);
            if (scope_of(setting->parent) == TO_ALL)
                return found;
        }
    }
    g_ptr_array_add(found, last);
    return found;
}
