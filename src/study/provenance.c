#include "study/provenance.h"

#include <sys/utsname.h>

#include "base/names.h"

json_t *provenance_now(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *text = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
    return json_string(text);
}

/* An x86 processor has a model name; a Raspberry Pi has only the board's. */
static json_t *processor_name(void)
{
    g_autofree char *text = NULL;
    g_autoptr(GRegex) pattern =
        g_regex_new("^(?:model name|Model)\\s*: (.+)$", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_file_get_contents("/proc/cpuinfo", &text, NULL, NULL) || !g_regex_match(pattern, text, 0, &match))
        return json_null();
    g_autofree char *name = g_match_info_fetch(match, 1);
    return json_text(name);
}

static gboolean names_a_person(const char *word)
{
    g_autofree char *flag = g_strndup(word, strcspn(word, "="));
    return g_str_has_prefix(flag, "--") && (names_equal(flag, "identity") || names_equal(flag, "user"));
}

/* Databases and pages are passed on, so they do not hold the account that logged in. */
static json_t *command_line(char **words)
{
    g_autoptr(GString) line = g_string_new("pqtoll");
    for (char **word = words; word && *word; word++) {
        if (names_a_person(*word)) {
            g_string_append_printf(line, " %.*s HIDDEN", (int)strcspn(*word, "="), *word);
            word += !strchr(*word, '=') && word[1];
            continue;
        }
        gboolean is_plain = **word && !(*word)[strspn(*word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+,-./:=_%")];
        g_autofree char *quoted = is_plain ? g_strdup(*word) : g_shell_quote(*word);
        g_string_append_printf(line, " %s", quoted);
    }
    return json_text(line->str);
}

void provenance_record(RunContext *context, char **words, guint32 seed)
{
    struct utsname system = {0};
    uname(&system);
    g_autofree char *distribution = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    json_t *providers = json_array();
    for (guint i = 1; i < context->catalog->providers->len; i++) {
        const Provider *provider = context->catalog->providers->pdata[i];
        json_array_append_new(providers, json_pack("{so so so}", "name", json_text(provider->name), "version",
                                                   json_text(provider->version), "path", json_text(provider->path)));
    }
    json_object_update_new(context->provenance,
                           json_pack("{so sI so ss so so si so so so ss so}", "command", command_line(words), "seed",
                                     (json_int_t)seed, "started", provenance_now(), "pqtoll", PQTOLL_VERSION, "host",
                                     json_text(system.nodename), "cpu", processor_name(), "cores",
                                     g_get_num_processors(), "architecture", json_text(system.machine), "kernel",
                                     json_text(system.release), "system", json_text(distribution), "openssl",
                                     OpenSSL_version(OPENSSL_VERSION_STRING), "providers", providers));
    g_autofree char *uuid = g_uuid_string_random();
    json_object_set_new(context->provenance, "uuid", json_string(uuid));
}
