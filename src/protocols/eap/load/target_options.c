#include "protocols/eap/load/target_options.h"

#include "crypto/tls.h"
#include "protocols/eap/scenarios.h"
#include "protocols/eap/wifi/wifi.h"
#include "protocols/eap/wire/radius.h"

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
    g_autoptr(Library) library = library_new(context->catalog, context->catalog->algorithms, error);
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

gboolean target_options_give_job(RunContext *context, const TargetSettings *settings, Job *job, GError **error)
{
    job->settings = g_memdup2(settings, sizeof *settings);
    if (!job->cell.target && !job->cell.via)
        return TRUE;
    g_autoptr(Target) target = target_new(context, settings, context->catalog->algorithms, NULL, NULL, error);
    Method method = method_find(job->cell.own[AXIS_METHOD].text);
    g_autoptr(SSL_CTX) tls_context = target ? target_new_context(target, method, TRUE, error) : NULL;
    return tls_context != NULL;
}
