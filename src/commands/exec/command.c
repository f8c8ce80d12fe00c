#include "commands/exec/command.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/files.h"

/* The file must outlast this process, so it goes into the user's cache, named by its content. */
static char *write_configuration(const RunContext *context, GError **error)
{
    g_autofree char *text = library_configuration(context->catalog->algorithms, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    g_autofree char *name = g_strdup_printf("openssl-%.16s.cnf", digest);
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "pqtoll", NULL);
    if (files_make_folder(folder, 0700, error) && files_write(folder, name, text, 0644, error))
        return g_build_filename(folder, name, NULL);
    g_prefix_error(error, "exec needs a folder for its OpenSSL configuration, which XDG_CACHE_HOME names: ");
    return NULL;
}

/* An unpacked FreeRADIUS does not find its dictionaries by itself. A later -D of the user's overrides this one. */
static GStrv make_arguments(const RunContext *context, char **words)
{
    const Daemon *daemon = daemons_find(context->daemons, words[0]);
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_strv_builder_add(arguments, words[0]);
    if (daemon && daemon->data_folder)
        g_strv_builder_add_many(arguments, daemon->data_option, daemon->data_folder, NULL);
    g_strv_builder_addv(arguments, (const char **)words + 1);
    return g_strv_builder_end(arguments);
}

int command_exec(RunContext *context, char **words, GError **error)
{
    const char *own = g_getenv("OPENSSL_CONF");
    g_autofree char *configuration = own && *own ? g_strdup(own) : write_configuration(context, error);
    if (!configuration)
        return ERROR_FAULT;
    g_auto(GStrv) environment =
        g_environ_setenv(daemons_environment(context->daemons), "OPENSSL_CONF", configuration, TRUE);
    g_auto(GStrv) arguments = make_arguments(context, words);
    /* execvpe searches this process's PATH. */
    g_setenv("PATH", g_environ_getenv(environment, "PATH"), TRUE);
    signal(SIGXFSZ, SIG_DFL);
    execvpe(arguments[0], arguments, environment);
    (void)error_input(error, "cannot run %s: %s", arguments[0], g_strerror(errno));
    return ERROR_INPUT;
}
