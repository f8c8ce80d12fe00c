#include "protocols/eap/load/own_server.h"

#include "base/embedded.h"
#include "base/files.h"
#include "protocols/eap/model/network.h"
#include "protocols/eap/testbed/settings.h"
#include "protocols/eap/wire/radius.h"

static char *make_folder(OwnServer *own_server, const RunContext *context, GError **error)
{
    own_server->scratch = context->keep_folder ? NULL : scratch_new(error);
    if (!context->keep_folder)
        return own_server->scratch ? g_strdup(own_server->scratch->path) : NULL;
    for (guint number = 1;; number++) {
        g_autofree char *folder = g_strdup_printf("%s/load_%u", context->keep_folder, number);
        if (!g_file_test(folder, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&folder);
    }
}

static gboolean add_radsec(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "radiusd.conf", NULL);
    g_autoptr(GBytes) before = files_read(path, CHAIN_MOST_FILE_BYTES, error);
    g_autofree char *text =
        before ? g_strconcat(g_bytes_get_data(before, NULL), "\n", embedded_text("data/templates/radsec.conf"), NULL)
               : NULL;
    return text && files_write(folder, "radiusd.conf", text, 0600, error);
}

static TargetSettings point_at(const char *folder, const Pki *pki, TargetSettings settings)
{
    const PkiFiles *client = &pki_file_names[SIDE_CLIENT];
    return (TargetSettings){settings.is_radsec ? "127.0.0.1:2083" : "127.0.0.1:1812",
                            settings.is_radsec,
                            .user = PKI_USER_NAME,
                            .server_name = pki->server_name,
                            .eap = {intern_printf("%s/%s", folder, client->chain),
                                    intern_printf("%s/%s", folder, client->key),
                                    intern_printf("%s/%s", folder, pki_file_names[SIDE_SERVER].ca)},
                            .fragment = settings.fragment,
                            .timeout_ns = settings.timeout_ns,
                            .retry_ns = settings.retry_ns};
}

OwnServer *own_server_start(RunContext *context, const Cell *cell, const TargetSettings *settings,
                            const Processors *processors, GError **error)
{
    g_autoptr(OwnServer) own_server = g_new0(OwnServer, 1);
    const Pki *pki = run_context_pki(context, cell, error);
    Parties parties;
    if (!pki || !network_find_parties(context, cell, &parties, error))
        return NULL;
    const char *folder = own_server->folder = make_folder(own_server, context, error);
    g_autoptr(GHashTable) values =
        folder ? settings_write(context, cell, pki, &parties, SETTINGS_MEASURING, folder, error) : NULL;
    if (!values || (settings->is_radsec && !add_radsec(folder, error)))
        return NULL;
    own_server->cores = (guint)CPU_COUNT(&processors->others);
    own_server->testbed = wifi_testbed_start(context, cell, 0, folder, processors, error);
    if (!own_server->testbed)
        return NULL;
    own_server->child = own_server->testbed->server.child;
    g_autoptr(GPtrArray) algorithms = run_context_algorithms(context, cell, pki);
    TargetSettings own = point_at(folder, pki, *settings);
    own_server->target =
        target_new(context, &own, algorithms, own.is_radsec ? NULL : g_hash_table_lookup(values, "secret"),
                   g_hash_table_lookup(values, "password"), error);
    if (!own_server->target)
        return NULL;
    parties_set(&own_server->target->parties, ROLE_SERVER, &parties.roles[ROLE_SERVER]);
    return g_steal_pointer(&own_server);
}

void own_server_free(OwnServer *own_server)
{
    g_clear_pointer(&own_server->target, target_free);
    g_clear_pointer(&own_server->testbed, wifi_testbed_free);
    g_free(own_server->folder);
    g_clear_pointer(&own_server->scratch, scratch_free);
    g_free(own_server);
}

gboolean own_server_check(OwnServer *own_server, GError **error)
{
    static const char *const marks[SERVER_LIMIT_COUNT] = {"max_requests", "max_sessions", "packets in the queue"};
    if (!child_check(own_server->child, error))
        return FALSE;
    GString *log = own_server->child->output;
    for (ServerLimit limit = 0; limit < SERVER_LIMIT_COUNT; limit++)
        own_server->complaints |= (guint)(strstr(log->str, marks[limit]) != NULL) << limit;
    const char *last_line = strrchr(log->str, '\n');
    g_string_erase(log, 0, last_line ? last_line - log->str : 0);
    return TRUE;
}

/* proc(5): a socket's line has its own address second, in hexadecimal, and its drops last. */
guint own_server_count_drops(const OwnServer *own_server)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/net/udp", own_server->child->pid), *table = NULL;
    g_autofree char *pattern = g_strdup_printf("^ *\\d+: \\w+:%04X .* (\\d+) *$", RADIUS_PORT);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_file_get_contents(path, &table, NULL, NULL) || !g_regex_match(regex, table, 0, &match))
        return 0;
    g_autofree char *drops = g_match_info_fetch(match, 1);
    return (guint)g_ascii_strtoull(drops, NULL, 10);
}
