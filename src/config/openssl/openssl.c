/* An OpenSSL configuration, by config(5) and SSL_CONF_cmd(3). OpenSSL's own reader gives no lines, and would fill in
 * variables from this process's environment. */
#include "config/openssl/openssl.h"

#include "base/names.h"
#include "config/formats.h"
#include "config/lines.h"
#include "config/releases.h"

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

/* OpenSSL's own limit. */
enum { MOST_VALUE_BYTES = 65536 };

typedef struct {
    ConfigFiles *files;
    Includes includes;
    Setting *root;
    Setting *section;
    gsize expanded_bytes;
} Parser;

static Setting *open_section(Parser *parser, const char *name, Location where)
{
    Setting *known = tree_section(parser->root, name);
    return known ? known : tree_add_section(parser->root, name, NULL, where);
}

/* $name, ${name} or $(name), perhaps as section::name. `at` is left on its last character. */
static const Setting *take_variable(const Parser *parser, const char **at)
{
    gboolean braced = (*at)[1] == '{' || (*at)[1] == '(';
    const char *start = *at + 1 + braced, *end = start + strspn(start, NAME_CHARACTERS);
    const Setting *section = parser->section;
    if (g_str_has_prefix(end, "::")) {
        g_autofree char *section_name = g_strndup(start, end - start);
        if (g_str_equal(section_name, "ENV"))
            return NULL;
        section = tree_section(parser->root, section_name);
        start = end + 2;
        end = start + strspn(start, NAME_CHARACTERS);
    }
    g_autofree char *name = g_strndup(start, end - start);
    *at = braced && *end ? end : end - 1;
    return tree_find(tree_find(section, name) ? section : tree_section(parser->root, "default"), name);
}

/* Returns the value without quotes and with its variables expanded; NULL where one cannot be resolved. */
static char *read_value(Parser *parser, const char *at)
{
    g_autoptr(GString) value = g_string_new(NULL);
    for (char quote = 0; *at && (quote || *at != '#'); at++) {
        if (*at == '\\' && at[1]) {
            g_string_append_c(value, *++at);
        } else if (quote ? *at == quote : *at == '"' || *at == '\'') {
            quote = quote ? 0 : *at;
        } else if (*at != '$' || quote) {
            g_string_append_c(value, *at);
        } else {
            const Setting *variable = take_variable(parser, &at);
            if (!variable || !variable->value || value->len > MOST_VALUE_BYTES ||
                parser->expanded_bytes > CONFIG_MOST_FILE_BYTES)
                return NULL;
            parser->expanded_bytes += strlen(variable->value);
            g_string_append(value, variable->value);
        }
    }
    return g_strdup(g_strstrip(value->str));
}

static gboolean parse(Parser *parser, Location where, char *text, GError **error);

static gboolean include(Parser *parser, Location where, const char *path, GError **error)
{
    g_autoptr(GPtrArray) paths = config_list_included(parser->files, &parser->includes, path, NULL);
    for (guint i = 0; i < (paths ? paths->len : 1); i++) {
        const char *file = paths ? g_intern_string(paths->pdata[i]) : path;
        if (paths && !g_str_has_suffix(file, ".cnf") && !g_str_has_suffix(file, ".conf"))
            continue;
        g_autofree char *text = config_include(parser->files, &parser->includes, where, file);
        if (text && !parse(parser, (Location){where.format, file}, text, error))
            return FALSE;
        parser->includes.depth -= text != NULL;
    }
    return TRUE;
}

static gboolean parse(Parser *parser, Location where, char *text, GError **error)
{
    for (guint number = 0; text;) {
        where.line = number + 1;
        char *line = g_strstrip(lines_next_joined(&text, &number));
        if (*line == '\0' || *line == '#' || g_str_has_prefix(line, ".pragma"))
            continue;
        gboolean includes = g_str_has_prefix(line, ".include");
        char *rest = strchr(line, *line == '[' ? ']' : '=');
        if (includes)
            rest = line + strlen(".include") + strspn(line + strlen(".include"), " \t=") - 1;
        if (!rest)
            return error_input(error, "%s:%u: OpenSSL expects NAME = VALUE or [SECTION] here", where.file, where.line);
        *rest = '\0';
        g_autofree char *value = read_value(parser, rest + 1);
        if (*line == '[')
            parser->section = open_section(parser, g_strstrip(line + 1), where);
        else if (!includes)
            tree_add(parser->section, g_strchomp(line), value, where, LAST_COUNTS);
        else if (!value)
            config_note(parser->files, FACT_UNKNOWN_SETTING, where, "The included file's name needs a variable.");
        else if (!include(parser, where, config_locate(parser->files, where, value), error))
            return FALSE;
    }
    return TRUE;
}

gboolean openssl_parse(ConfigFiles *files, Setting *root, char *text, GError **error)
{
    Parser parser = {files, {{config_real_path(root->where.file)}, 1}, root};
    parser.section = open_section(&parser, "default", location_at(root->where, 1));
    return parse(&parser, root->where, text, error);
}

static const Setting *named_section(const Setting *root, const Setting *section, const char *name)
{
    return tree_text(section, name) ? tree_section(root, tree_text(section, name)) : NULL;
}

/* A command's letter case does not count, nor does anything up to a dot. The last one holds, but DTLS's versions are
 * not TLS's. */
static Choice choose(const Setting *tls, Location where, const char *commands, const char *fallback)
{
    Choice choice = {where, g_intern_string(fallback), TRUE};
    for (const Setting *setting = tree_first(tls); setting; setting = setting->next) {
        const char *dot = strchr(setting->name, '.');
        gboolean is_dtls = setting->value && g_str_has_prefix(setting->value, "DTLS");
        if (!is_dtls && names_list_has_any(commands, dot ? dot + 1 : setting->name))
            choice = (Choice){setting->where, g_intern_string(setting->value ? setting->value : "")};
    }
    return choice;
}

/* A version that OpenSSL does not know sets no limit. 0 where the text cannot be resolved. */
static TlsVersions read_limit(const Choice *choice, TlsVersions none, Location *bad_command)
{
    static const char *const names[] = {"TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"};
    for (guint i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(choice->text, names[i]))
            return 1U << i;
    if (*choice->text && !g_str_equal(choice->text, "None") && !g_str_equal(choice->text, "SSLv3"))
        *bad_command = choice->where;
    return *choice->text ? none : 0;
}

static TlsVersions read_turned_off(const char *protocol)
{
    TlsVersions off = 0;
    g_auto(GStrv) words = g_strsplit(protocol, ",", -1);
    for (char **word = words; *word; word++) {
        const char *name = g_strstrip(*word) + strspn(*word, "+-");
        TlsVersions versions = g_ascii_strcasecmp(name, "ALL") == 0        ? VERSION_ANY
                               : g_ascii_strncasecmp(name, "TLSv", 4) == 0 ? endpoint_version(name + 4)
                                                                           : 0;
        off = **word == '-' ? off | versions : off & ~versions;
    }
    return off;
}

/* Before 3.3 any value of "activate" turns a provider on; from then on these do not. */
static gboolean is_activated(const Setting *provider)
{
    return tree_text(provider, "activate") && !names_list_has("0 no false off", tree_text(provider, "activate"));
}

static void read_providers(const Setting *root, const Setting *list, OpensslDefaults *defaults)
{
    for (const Setting *entry = tree_first(list); entry; entry = entry->next) {
        const Setting *provider = named_section(root, list, entry->name);
        if (!is_activated(provider))
            continue;
        const char *name = tree_text(provider, "identity") ? tree_text(provider, "identity") : entry->name;
        g_autofree char *module = g_path_get_basename(tree_text_or(provider, "module", name));
        if (!names_list_has("default fips legacy base null pkcs11 tpm2", name))
            defaults->providers |= strstr(module, "pqtoll") ? PROVIDER_PQTOLL
                                   : strstr(module, "oqs")  ? PROVIDER_OQS
                                                            : PROVIDER_OTHER;
    }
}

static Location find_unknown_command(const Setting *tls, const char *commands)
{
    for (const Setting *setting = tree_first(tls); setting; setting = setting->next) {
        const char *dot = strchr(setting->name, '.');
        if (!names_list_has(commands, dot ? dot + 1 : setting->name))
            return setting->where;
    }
    return (Location){0};
}

void openssl_describe(ConfigFacts *facts, Setting *root)
{
    const Setting *start = tree_section(root, "default");
    const Setting *modules = named_section(root, start, "openssl_conf");
    const Setting *tls = named_section(root, named_section(root, modules, "ssl_conf"), "system_default");
    Location where = tls ? tls->where : tree_location(start, "openssl_conf");
    where.format = tls ? where.format : "openssl-bare";
    OpensslDefaults defaults = {
        .endpoint = {.most = choose(tls, where, "MaxProtocol", "None"),
                     .least = choose(tls, where, "MinProtocol", "None"),
                     .groups = choose(tls, where, "Groups Curves", "DEFAULT"),
                     .ciphers = choose(tls, where, "CipherString", "DEFAULT"),
                     .signatures = choose(tls, where, "SignatureAlgorithms", NULL)},
        .file = root->where.file,
        .protocol = choose(tls, where, "Protocol", ""),
        .no_suites =
            g_strcmp0(tree_text(tls, "Ciphersuites"), "") == 0 ? tree_location(tls, "Ciphersuites") : (Location){0},
        .is_strict = g_ascii_strtoll(tree_text_or(start, "config_diagnostics", "0"), NULL, 10) != 0,
        .bad_command = find_unknown_command(tls, releases_value(facts, "openssl", "commands")),
    };
    TlsVersions least = read_limit(&defaults.endpoint.least, VERSION_1_0, &defaults.bad_command);
    TlsVersions most = read_limit(&defaults.endpoint.most, VERSION_1_3, &defaults.bad_command);
    defaults.endpoint.versions = endpoint_range(least, most);
    defaults.versions_known = least && most;
    defaults.turned_off = read_turned_off(defaults.protocol.text);
    read_providers(root, named_section(root, modules, "providers"), &defaults);
    facts_add_details(facts, FACT_OPENSSL_DEFAULTS, where, &defaults, sizeof defaults);
}
