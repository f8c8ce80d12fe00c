#include "testbed/daemons.h"

#include <glob.h>

#include "base/clock.h"
#include "base/files.h"
#include "crypto/library.h"
#include "net/child.h"

const char *const daemon_names[DAEMON_COUNT] = {"freeradius", "hostapd", "wpa_supplicant", "radsecproxy"};

/* Under a root, which may be a prefix, unpacked packages, or hostap's source tree. */
static const char *const program_folders[] = {
    ".", "sbin", "usr/sbin", "bin", "usr/bin", "usr/local/sbin", "hostapd", "wpa_supplicant", NULL};
static const char *const library_folders[] = {"lib", "lib/*-linux-gnu*", "usr/lib/*-linux-gnu*", NULL};
static const char *const module_folders[] = {"lib", "lib/freeradius", "usr/lib/freeradius", "usr/lib64/freeradius",
                                             NULL};
static const char *const dictionary_folders[] = {"share/freeradius", "usr/share/freeradius", NULL};

static gboolean is_system(const char *root)
{
    return g_str_equal(root, "/");
}

static char *find_file(const char *root, const char *const *folders, const char *name, GFileTest test)
{
    for (; *folders; folders++) {
        g_autofree char *path = g_build_filename(root, *folders, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_test(path, test))
            return g_canonicalize_filename(path, NULL);
    }
    return NULL;
}

static char *find_folder(const char *root, const char *const *folders, const char *name)
{
    g_autofree char *path = find_file(root, folders, name, G_FILE_TEST_EXISTS);
    return path ? g_path_get_dirname(path) : NULL;
}

static void append_folders(GString *list, const char *root, const char *const *patterns)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    for (const char *at = root; *at; at++)
        g_string_append_printf(plain, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    for (; *patterns && !is_system(root); patterns++) {
        g_autofree char *pattern = g_strdup_printf("%s/%s/", plain->str, *patterns);
        glob_t found = {0};
        glob(pattern, GLOB_ONLYDIR, NULL, &found);
        for (gsize i = 0; i < found.gl_pathc; i++)
            g_string_append_printf(list, "%s%s", list->len ? ":" : "", found.gl_pathv[i]);
        globfree(&found);
    }
}

static GStrv prepend_variable(GStrv environment, const char *name, GString *list)
{
    const char *before = g_environ_getenv(environment, name);
    if (before && *before)
        g_string_append_printf(list, "%s%s", list->len ? ":" : "", before);
    return list->len ? g_environ_setenv(environment, name, list->str, TRUE) : environment;
}

static GStrv make_environment(const char *const *roots)
{
    g_autofree char *openssl = library_folder();
    g_autoptr(GString) libraries = g_string_new(openssl), programs = g_string_new(NULL);
    g_autofree char *radius_modules = NULL;
    for (const char *const *root = roots; *root; root++) {
        append_folders(libraries, *root, library_folders);
        append_folders(libraries, *root, module_folders + 1);
        append_folders(programs, *root, program_folders);
        radius_modules = radius_modules ? radius_modules : find_folder(*root, module_folders, "rlm_eap.so");
    }
    GStrv environment =
        prepend_variable(prepend_variable(g_get_environ(), "LD_LIBRARY_PATH", libraries), "PATH", programs);
    if (radius_modules)
        environment = g_environ_setenv(environment, "FR_LIBRARY_PATH", radius_modules, TRUE);
    return g_environ_setenv(environment, "OPENSSL_CONF", "/dev/null", TRUE);
}

GStrv daemons_environment(const Daemons *daemons)
{
    g_autofree char *openssl = library_private_prefix();
    g_autoptr(GString) programs = g_string_new(NULL);
    if (openssl)
        append_folders(programs, openssl, (const char *const[]){"bin", NULL});
    GStrv environment = prepend_variable(make_environment((const char *const *)daemons->roots), "PATH", programs);
    /* The system's daemons are in folders that an ordinary user's PATH lacks. */
    g_autoptr(GString) path = g_string_new(g_environ_getenv(environment, "PATH"));
    g_string_append_printf(path, "%s/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin", path->len ? ":" : "");
    return g_environ_setenv(environment, "PATH", path->str, TRUE);
}

/* A build has a link to the checkout's daemons beside its program. NULL for an installed pqtoll. */
static char *checkouts_folder(void)
{
    g_autofree char *link = files_beside_program("daemons");
    return g_file_read_link(link, NULL);
}

static const char *fetch_command(void)
{
    g_autofree char *checkouts = checkouts_folder();
    return checkouts ? "make daemons" : "\"pqtoll doctor --fetch-daemons\"";
}

char *daemons_unpacked_folder(void)
{
    const char *named = g_getenv("PQTOLL_DAEMONS");
    char *folder = named && *named ? g_canonicalize_filename(named, NULL) : checkouts_folder();
    return folder ? folder : g_build_filename(g_get_user_data_dir(), "pqtoll", "daemons", NULL);
}

gboolean daemons_fetch(const char *folder, GError **error)
{
    g_autofree char *script = files_beside_program("scripts/daemons.sh");
    g_autoptr(GError) cause = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char *[]){script, (char *)folder, NULL}, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                      NULL, NULL, &status, &cause))
        return error_fault(error, "cannot fetch the daemons: %s. Build or install pqtoll again.", cause->message);
    return g_spawn_check_wait_status(status, NULL) ||
           error_fault(error, "no daemons were unpacked into %s, for the reason above", folder);
}

/* Gives the root's index. A daemon never sees the libraries of an earlier root, which belong to another build. */
static gsize locate(Daemons *daemons, DaemonId id)
{
    Daemon *daemon = &daemons->found[id];
    gsize index = 0;
    for (; daemons->roots[index]; index++) {
        const char *root = daemons->roots[index];
        daemon->path = find_file(root, program_folders, daemon_names[id], G_FILE_TEST_IS_EXECUTABLE);
        if (!daemon->path && id == DAEMON_FREERADIUS)
            daemon->path = find_file(root, program_folders, "radiusd", G_FILE_TEST_IS_EXECUTABLE);
        if (daemon->path)
            break;
    }
    for (gsize i = index; id == DAEMON_FREERADIUS && daemons->roots[i] && !daemon->dictionaries; i++)
        daemon->dictionaries = find_folder(daemons->roots[i], dictionary_folders, "dictionary");
    daemon->environment = make_environment((const char *const *)daemons->roots + index);
    return index;
}

Daemons *daemons_new(const char *own_folder, GError **error)
{
    g_autoptr(Daemons) daemons = g_new0(Daemons, 1);
    g_autofree char *own = own_folder ? g_canonicalize_filename(own_folder, NULL) : NULL;
    g_autofree char *unpacked = daemons_unpacked_folder();
    const char *roots[] = {own, unpacked, "/", NULL};
    daemons->roots = g_strdupv((GStrv)roots + !own);
    gboolean has_own = FALSE;
    for (DaemonId id = 0; id < DAEMON_COUNT; id++)
        has_own |= locate(daemons, id) == 0;
    if (own && !has_own) {
        (void)error_input(error,
                          "%s holds no freeradius, radiusd, hostapd or wpa_supplicant, nor do its sbin and usr/sbin",
                          own_folder);
        return NULL;
    }
    return g_steal_pointer(&daemons);
}

void daemons_free(Daemons *daemons)
{
    for (Daemon *daemon = daemons->found; daemon < daemons->found + DAEMON_COUNT; daemon++) {
        g_free(daemon->path);
        g_free(daemon->dictionaries);
        g_strfreev(daemon->environment);
    }
    g_strfreev(daemons->roots);
    g_free(daemons);
}

static gboolean ask_version(Daemon *daemon, const char *name, GError **error)
{
    ChildSettings settings = {name, (const char *const[]){daemon->path, "-v", NULL},
                              (const char *const *)daemon->environment};
    g_autoptr(Child) child = child_start(&settings, error);
    if (!child)
        return FALSE;
    child_await(child, (const char *const[]){"Copyright", NULL}, 10 * NS_PER_S);
    g_autoptr(GRegex) pattern = g_regex_new(
        "(?:Version |hostapd v|wpa_supplicant v|radsecproxy revision )(\\d+(?:\\.\\d+)+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, child->output->str, 0, &match)) {
        g_autofree char *complaint = child_complaint(child);
        return error_fault(error, "%s does not run: %s. Run \"pqtoll doctor --fetch-daemons\", or check --daemons.",
                           daemon->path, complaint);
    }
    g_autofree char *version = g_match_info_fetch(match, 1);
    daemon->version = g_intern_string(version);
    return TRUE;
}

const Daemon *daemons_get(Daemons *daemons, DaemonId id, GError **error)
{
    Daemon *daemon = &daemons->found[id];
    if (!daemon->path) {
        (void)error_fault(error, "%s was not found. Run %s to unpack it, or name its folder with --daemons.",
                          daemon_names[id], fetch_command());
        return NULL;
    }
    /* ld.so(8): both separate the folders of LD_LIBRARY_PATH, and nothing escapes them. */
    g_autofree char *openssl = library_folder();
    if (strpbrk(openssl, ":;")) {
        (void)error_fault(error, "%s cannot load OpenSSL from %s. Move pqtoll to a path without : and ;.",
                          daemon_names[id], openssl);
        return NULL;
    }
    return daemon->version || ask_version(daemon, daemon_names[id], error) ? daemon : NULL;
}
