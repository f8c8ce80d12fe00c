#include "protocols/eap/load/target_options.h"

#include <math.h>

#include "base/clock.h"
#include "base/units.h"
#include "protocols/eap/load/capacity.h"
#include "protocols/eap/scenarios.h"
#include "protocols/eap/wifi/wifi.h"

#define DEFAULT_STEP_NS (6 * NS_PER_S)

/* Where --pki names a folder, a file that is not given on its own comes from there, if it is there. */
static const char *find_file(const Options *options, const char *option, const char *name)
{
    const char *given = options_text(options, option), *folder = options_text(options, "pki");
    const char *path = folder ? intern_printf("%s/%s", folder, name) : NULL;
    return given ? given : path && g_file_test(path, G_FILE_TEST_EXISTS) ? path : NULL;
}

static gboolean name_server_by_folder(const Options *options, const RunContext *context, TargetSettings *settings,
                                      GError **error)
{
    const char *folder = options_text(options, "pki");
    const char *path = find_file(options, "server-chain", pki_file_names[SIDE_SERVER].chain);
    if (folder && !g_file_test(folder, G_FILE_TEST_IS_DIR))
        return error_input(error, "--pki: %s is not a folder", folder);
    if (settings->server_name || !path)
        return TRUE;
    g_autoptr(Library) library = library_new(context->catalog->algorithms, error);
    g_autoptr(GPtrArray) chain = library ? chain_read(library, path, error) : NULL;
    g_autofree char *name = chain ? chain_server_name(chain->pdata[0]) : NULL;
    settings->server_name = g_intern_string(name);
    return chain != NULL;
}

gboolean target_options_read(const Options *options, const RunContext *context, TargetSettings *settings,
                             GError **error)
{
    const PkiFiles *client = &pki_file_names[SIDE_CLIENT];
    const char *own_chain = options_text(options, "client-chain"), *root = options_text(options, "ca");
    *settings = (TargetSettings){
        .eap = {find_file(options, "client-chain", client->chain),
                own_chain ? options_text(options, "client-key") : find_file(options, "client-key", client->key),
                root ? root : find_file(options, "server-ca", pki_file_names[SIDE_SERVER].ca)},
    };
    OPTIONS_BIND(options, BIND("secret-file", settings->secret_file), BIND("password-file", settings->password_file),
                 BIND("user", settings->user), BIND("identity", settings->identity),
                 BIND("server-name", settings->server_name), BIND("radsec-chain", settings->radsec.chain),
                 BIND("radsec-key", settings->radsec.key), BIND("radsec-ca", settings->radsec.ca),
                 BIND("radsec-name", settings->radsec_name), BIND("timeout", settings->timeout_ns),
                 BIND("retry", settings->retry_ns));
    settings->timeout_ns = settings->timeout_ns ? settings->timeout_ns : TIMERS_NEVER_NS;
    if (!settings->user && options_text(options, "pki"))
        settings->user = PKI_USER_NAME;
    const char *names[] = {settings->user, settings->identity};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i] && strlen(names[i]) > RADIUS_MOST_VALUE_BYTES - strlen("anonymous"))
            return error_input(error, "--user and --identity take at most 244 bytes");
    return !(options_given(options, "target").text || options_given(options, "via").text) ||
           name_server_by_folder(options, context, settings, error);
}

static gboolean bound(const Options *options, Job *job, GError **error)
{
    Cell *cell = &job->cell;
    double most = options_is_given(options, "runs") ? job->runs : option_find(options->table, "runs")->most;
    if (isnan(cell->own[AXIS_P99].number) && isnan(cell->duration_ns))
        return TRUE;
    if (!isnan(cell->own[AXIS_P99].number)) {
        cell->duration_ns = isnan(cell->duration_ns) ? DEFAULT_STEP_NS : cell->duration_ns;
        job->runs = (guint)fmin(most, CAPACITY_MOST_RUNS);
        return (isnan(cell->arrivals) && job->runs >= 100) ||
               error_input(error, "--find-capacity chooses the arrivals itself, and needs --runs of 100 or more");
    }
    double offered = fmax(round(cell->arrivals * cell->duration_ns / NS_PER_S), 1);
    job->runs = (guint)(isnan(cell->arrivals) ? most : fmin(offered, most));
    return offered <= most || options_is_given(options, "runs") ||
           error_input(error, "--arrivals for that --duration make over %s attempts", units_grouped((gint64)most));
}

/* Options that would be ignored are refused, lest the user think that they held. */
static gboolean check_options(const Options *options, gboolean has_target, GError **error)
{
    static const char *const own[] = {"sig",    "suites",   "ca-sig", "intermediates", "send-root",
                                      "server", "baseline", "keep",   "server-key",    NULL};
    static const char *const far[] = {"secret-file",  "password-file", "user",      "identity",    "ca", "server-name",
                                      "radsec-chain", "radsec-key",    "radsec-ca", "radsec-name", NULL};
    for (const char *const *name = has_target ? own : far; *name; name++)
        if (options_given(options, *name).source > SOURCE_GLOBAL)
            return error_input(error, "%s: %s is for %s", options_given(options, *name).origin, *name,
                               has_target ? "pqtoll's own server, not for a target" : "a target: add --target");
    return options_switch(options, "find-capacity") || options_given(options, "p99").source <= SOURCE_GLOBAL ||
           error_input(error, "%s: p99 needs --find-capacity", options_given(options, "p99").origin);
}

gboolean target_options_complete_job(const Options *options, RunContext *context, Job *job, GError **error)
{
    const Cell *cell = &job->cell;
    TargetSettings settings;
    if (!check_options(options, cell->target != NULL, error) || !bound(options, job, error) ||
        !target_options_read(options, context, &settings, error))
        return FALSE;
    settings.address = cell->target;
    settings.is_radsec = g_str_equal(cell->own[AXIS_TRANSPORT].text, "radsec");
    settings.fragment = wifi_fragment(cell);
    if (cell->target) {
        g_autoptr(Target) target = target_new(context, &settings, context->catalog->algorithms, NULL, NULL, error);
        SSL_CTX *tls_context =
            target ? target_new_context(target, method_find(cell->own[AXIS_METHOD].text), TRUE, error) : NULL;
        if (!tls_context)
            return FALSE;
        SSL_CTX_free(tls_context);
    }
    job->settings = g_memdup2(&settings, sizeof settings);
    return TRUE;
}
