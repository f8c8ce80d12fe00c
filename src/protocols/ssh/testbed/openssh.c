#include "protocols/ssh/testbed/openssh.h"

#include <stdio.h>
#include <sys/mount.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/json_path.h"
#include "base/names.h"
#include "net/namespace.h"

/* An RSA key may take this long on a small, busy machine. */
#define LONGEST_RUN_NS (600 * NS_PER_S)

static const char *const program_names[OPENSSH_PROGRAM_COUNT] = {"ssh", "ssh-keygen", "sshd", "sshd-session",
                                                                 "sshd-auth"};

/* Returns the first match of a glob pattern below `folder`, interned, or NULL. Any ".." stays in it, since
 * /sbin may be a link. */
static const char *find_below(const char *folder, const char *pattern)
{
    g_auto(GStrv) paths = files_find(folder, pattern);
    return g_intern_string(*paths);
}

/* `folder` has sshd, and may belong to a source tree, a prefix or unpacked packages. */
static gboolean find_programs(OpenSsh *openssh, const char *folder, GError **error)
{
    static const char *const places[] = {"/", "/../bin/", "/../libexec/", "/../lib*/*ssh/"};
    for (OpenSshProgram program = 0; program < OPENSSH_PROGRAM_COUNT; program++) {
        for (gsize i = 0; !openssh->paths[program] && i < G_N_ELEMENTS(places); i++)
            openssh->paths[program] = find_below(folder, intern_printf("%s%s", places[i], program_names[program]));
        if (!openssh->paths[program])
            return error_input(
                error, "the OpenSSH in %s lacks %s. pqtoll needs the client and the server of OpenSSH 10 or later.",
                folder, program_names[program]);
    }
    if (!files_are_same(intern_printf("%s/..", folder), "/usr"))
        openssh->libraries = find_below(folder, "/../lib/*-linux-gnu*");
    openssh->loader = openssh->libraries ? find_below(openssh->libraries, "/ld-linux*") : NULL;
    return TRUE;
}

/* Adds the words that start a program. Another release's libc works only with its own loader. */
static void add_command(const OpenSsh *openssh, OpenSshProgram program, GStrvBuilder *words)
{
    if (openssh->loader)
        g_strv_builder_add_many(words, openssh->loader, "--library-path", openssh->libraries, NULL);
    g_strv_builder_add(words, openssh->paths[program]);
}

/* sshd starts these by a path alone, which leaves no room for the loader. */
static gboolean write_launcher(const OpenSsh *openssh, OpenSshProgram program, const char *folder, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    add_command(openssh, program, builder);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autoptr(GString) script = g_string_new("#!/bin/sh\nexec");
    for (char **word = words; *word; word++)
        list_append(script, " ", intern_take(g_shell_quote(*word)));
    return files_write(folder, program_names[program], g_string_append(script, " \"$@\"\n")->str, 0700, error);
}

gboolean openssh_prepare_folder(const OpenSsh *openssh, const char *folder, GError **error)
{
    const char *user = intern_printf("user:x:%d:%d::/etc:/bin/sh\n", OPENSSH_USER_ID, OPENSSH_USER_ID);
    return files_write(folder, "passwd", user, 0644, error) &&
           (!openssh->loader || (write_launcher(openssh, OPENSSH_SESSION, folder, error) &&
                                 write_launcher(openssh, OPENSSH_AUTH, folder, error)));
}

gboolean openssh_enter_folder(const char *folder, GError **error)
{
    /* mount_namespaces(7): no mount under a slave reaches the rest of the machine. */
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) != 0 ||
        mount(folder, "/etc", NULL, MS_BIND, NULL) != 0 || chdir("/etc") != 0)
        return error_fault(error, "cannot give OpenSSH an /etc of its own: %s. Allow mounts in user namespaces.",
                           g_strerror(errno));
    /* Where nscd runs, libc would ask it for the machine's users. */
    mount("none", "/var/run/nscd", "tmpfs", 0, NULL);
    return TRUE;
}

static void add_path_option(const OpenSsh *openssh, OpenSshProgram program, const char *keyword, GStrvBuilder *words)
{
    g_autoptr(GString) path = g_string_new(openssh->paths[program]);
    if (openssh->loader)
        g_string_printf(path, "/etc/%s", program_names[program]);
    g_string_replace(path, "\\", "\\\\", 0);
    g_string_replace(path, "\"", "\\\"", 0);
    g_strv_builder_add(words, intern_printf("-o%s=\"%s\"", keyword, path->str));
}

Child *openssh_start(const OpenSsh *openssh, OpenSshProgram program, ChildSettings settings, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    add_command(openssh, program, builder);
    if (program == OPENSSH_SERVER) {
        add_path_option(openssh, OPENSSH_SESSION, "SshdSessionPath", builder);
        add_path_option(openssh, OPENSSH_AUTH, "SshdAuthPath", builder);
    }
    g_strv_builder_addv(builder, (const char **)settings.arguments);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    gboolean needs_path = openssh->libraries && !openssh->loader;
    const char *environment[] = {"OPENSSL_CONF=/dev/null",
                                 needs_path ? intern_printf("LD_LIBRARY_PATH=%s", openssh->libraries) : NULL, NULL};
    settings.name = program_names[program];
    settings.arguments = (const char *const *)arguments;
    settings.environment = environment;
    return child_start(&settings, error);
}

void openssh_become_user(gpointer folder)
{
    g_autoptr(GError) error = NULL;
    if (namespace_enter_user(OPENSSH_USER_ID, 0, &error) && (!folder || openssh_enter_folder(folder, &error)))
        return;
    dprintf(STDERR_FILENO, "%s\n", error->message);
    _exit(1);
}

const char *openssh_run(const OpenSsh *openssh, OpenSshProgram program, const char *folder,
                        const char *const *arguments, GError **error)
{
    ChildSettings settings = {.arguments = arguments, .prepare = openssh_become_user, .data = (gpointer)folder};
    g_autoptr(Child) child = openssh_start(openssh, program, settings, error);
    if (!child)
        return NULL;
    child_await(child, (const char *const[]){NULL}, LONGEST_RUN_NS);
    g_autoptr(GError) ending = NULL;
    if (!interrupt_check(error))
        return NULL;
    if (child_check(child, &ending) || child->status != 0)
        return error_fault_null(error, "%s", ending ? ending->message : intern_printf("%s did not end", child->name));
    return g_intern_string(child->output->str);
}

static const char *query(const OpenSsh *openssh, const char *option, GError **error)
{
    const char *answer =
        openssh_run(openssh, OPENSSH_CLIENT, openssh->scratch->path, (const char *const[]){option, NULL}, error);
    return answer ? intern_take(g_strstrip(g_strdelimit(g_strdup(answer), "\n", ' '))) : NULL;
}

/* "ssh -V" prints, for example, "OpenSSH_10.0p2 Debian-7, OpenSSL 3.5.1 1 Jul 2025". */
static gboolean ask(OpenSsh *openssh, json_t *provenance, GError **error)
{
    const char *build = query(openssh, "-V", error);
    if (!build || !(openssh->names[ALGORITHM_KEM] = query(openssh, "-Qkex", error)) ||
        !(openssh->names[ALGORITHM_SIGNATURE] = query(openssh, "-Qsig", error)))
        return FALSE;
    if (!(build = strstr(build, "OpenSSH_")))
        return error_input(error, "%s is not OpenSSH's client. Check --daemons.", openssh->paths[OPENSSH_CLIENT]);
    const char *version = build + strlen("OpenSSH_");
    openssh->version = intern_take(g_strndup(version, strcspn(version, " ,")));
    json_set_at(provenance, "daemons.openssh",
                json_pack("{so so}", "version", json_text(openssh->version), "build", json_text(build)));
    return TRUE;
}

static void openssh_free(gpointer data)
{
    g_clear_pointer(&((OpenSsh *)data)->scratch, scratch_free);
    g_free(data);
}

const OpenSsh *openssh_get(RunContext *context, GError **error)
{
    OpenSsh *openssh = g_datalist_get_data(&context->cache, "openssh");
    const Daemon *sshd = openssh ? NULL : daemons_get(context->daemons, "sshd", error);
    if (!sshd)
        return openssh;
    g_autofree char *folder = g_path_get_dirname(sshd->path);
    openssh = g_new0(OpenSsh, 1);
    if (!find_programs(openssh, folder, error) || !(openssh->scratch = scratch_new(error)) ||
        !openssh_prepare_folder(openssh, openssh->scratch->path, error) || !ask(openssh, context->provenance, error)) {
        openssh_free(openssh);
        return NULL;
    }
    g_datalist_set_data_full(&context->cache, "openssh", openssh, openssh_free);
    return openssh;
}

gboolean openssh_supports(const OpenSsh *openssh, const SshAlgorithm *algorithm)
{
    return names_list_has(openssh->names[algorithm->kind], algorithm->ssh_name);
}
