#include "config/releases.h"

#include <glob.h>

#include "base/names.h"
#include "software/software.h"

typedef struct {
    Implementation software;
    const char *version_flag; /* makes it print its version; "" for a library, whose file is read instead */
    const char *named;        /* these list versions, separated by spaces */
    const char *known;
    const char *installed; /* NULL until it is asked for */
} Program;

struct Releases {
    Software *software;
    Program *programs; /* ends with zeros */
};

/* Returns the first three parts of the version at the start of `text`, or "". */
static const char *leading_version(const char *text)
{
    const char *end = text + strspn(text, G_CSET_DIGITS);
    for (guint parts = 1; parts < 3 && end > text && *end == '.' && g_ascii_isdigit(end[1]); parts++)
        end += 1 + strspn(end + 1, G_CSET_DIGITS);
    return intern_printf("%.*s", (int)(end - text), text);
}

Releases *releases_new(void)
{
    Releases releases = {software_load()};
    g_autoptr(GArray) all = software_list_first_versions(releases.software, "config");
    releases.programs = g_new0(Program, all->len + 1);
    for (guint i = 0; i < all->len; i++) {
        const Implementation *software = &g_array_index(all, Implementation, i);
        releases.programs[i] =
            (Program){*software, software_text(software, "version_flag"), "", software_text(software, "release")};
    }
    return g_memdup2(&releases, sizeof releases);
}

void releases_free(Releases *releases)
{
    g_free(releases->programs);
    software_free(releases->software);
    g_free(releases);
}

static Program *find_program(const Releases *releases, const char *name)
{
    for (Program *program = releases->programs; program->known; program++)
        if (g_str_equal(program->software.name, name))
            return program;
    g_error("data/implementations.csv has no config %s", name);
}

/* "3.2" stands for each known 3.2.x. A distribution's suffix, as in 3.2.1+dfsg-4 or 1.1.1w, does not count. */
static gboolean name_release(Program *program, const char *version, GError **error)
{
    const char *release = leading_version(version), *rest = version + strlen(release), *before = program->named;
    g_auto(GStrv) known = g_strsplit(program->known, " ", -1);
    gboolean has_major = FALSE;
    for (char **other = known; *other; other++) {
        has_major |= g_ascii_strtoull(*other, NULL, 10) == g_ascii_strtoull(release, NULL, 10);
        if (!*release || g_str_has_prefix(*other, intern_printf("%s.", release)))
            program->named = intern_printf("%s %s", program->named, *other);
    }
    if (*version && (!has_major || (*rest && !strchr(release, '.')) || *rest == '.'))
        return error_input(error,
                           "pqtoll does not know how %s \"%s\" reads its files. It knows these and their like: %s",
                           program->software.title, version, program->known);
    if (program->named == before)
        program->named = intern_printf("%s %s", before, release);
    return TRUE;
}

gboolean releases_name_program(Releases *releases, const char *name, GError **error)
{
    const char *dash = strrchr(name, '-');
    for (const char *at = name; (at = strchr(at, '-')); at++)
        if (g_ascii_isdigit(at[1]) && at < dash)
            dash = at;
    g_autofree char *typed = dash ? g_strndup(name, dash - name) : g_strdup(name);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Program *program = releases->programs; program->known; program++)
        if (*program->version_flag)
            g_ptr_array_add(names, (gpointer)program->software.name);
    g_ptr_array_add(names, NULL);
    const char *chosen = names_choose(typed, (const char *const *)names->pdata, "server", error);
    return chosen && name_release(find_program(releases, chosen), dash ? dash + 1 : "", error);
}

gboolean releases_name_library(Releases *releases, const char *name, const char *version, GError **error)
{
    return name_release(find_program(releases, name), version, error);
}

/* A library is read. A program is run, without OpenSSL's configuration, which may be one of the files. */
static GBytes *read_banner(const Program *program, const char *path)
{
    if (!*program->version_flag) {
        g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
        return file ? g_mapped_file_get_bytes(file) : NULL;
    }
    const char *words[] = {path, program->version_flag, NULL}, *environment[] = {"OPENSSL_CONF=/dev/null", NULL};
    g_autofree char *out = NULL, *err = NULL;
    if (!g_spawn_sync("/", (char **)words, (char **)environment, G_SPAWN_DEFAULT, NULL, NULL, &out, &err, NULL, NULL))
        return NULL;
    char *both = g_strconcat(out, err, NULL);
    return g_bytes_new_take(both, strlen(both));
}

/* Returns NULL where the file does not tell. */
static const char *read_version(const Program *program, const char *path)
{
    g_autoptr(GBytes) banner = read_banner(program, path);
    const char *mark = software_text(&program->software, "banner"),
               *at = banner ? g_bytes_get_data(banner, NULL) : NULL;
    const char *last = at ? at + g_bytes_get_size(banner) : NULL;
    while (at && (at = memmem(at, last - at, mark, strlen(mark)))) {
        at += strlen(mark);
        at += at < last && *at == ' ';
        g_autofree char *version = g_strndup(at, MIN(last - at, 16));
        if (strchr(leading_version(version), '.'))
            return leading_version(version);
    }
    return NULL;
}

static const char *find_installed(ConfigFacts *facts, Program *program)
{
    if (program->installed)
        return program->installed;
    program->installed = "";
    glob_t found = {0};
    if (glob(software_text(&program->software, "binaries"), GLOB_BRACE, NULL, &found) != 0)
        return program->installed;
    for (gsize i = 0; i < found.gl_pathc; i++) {
        const char *text = read_version(program, found.gl_pathv[i]);
        if (!text)
            continue;
        program->installed = intern_printf("%s %s", program->installed, text);
        facts_assume(facts, "The files in /etc are read by the installed %s %s. %s names another.",
                     program->software.title, text, software_text(&program->software, "named_by"));
    }
    globfree(&found);
    return program->installed;
}

/* A folder in /etc whose program is not installed serves a container or another machine. */
static gboolean is_this_machines(ConfigFacts *facts, Location where)
{
    g_autofree char *path = g_canonicalize_filename(where.file, NULL);
    if (!facts->files->may_open || !g_str_has_prefix(path, "/etc/"))
        return FALSE;
    char *rest = path + strlen("/etc/");
    const char *folder = strsep(&rest, "/");
    for (Program *owner = facts->releases->programs; owner->known; owner++)
        if (names_list_has(software_text(&owner->software, "etc_folders"), folder))
            return *find_installed(facts, owner) != '\0';
    return FALSE;
}

GArray *releases_list(ConfigFacts *facts, Location where, const char *name)
{
    Program *program = find_program(facts->releases, name);
    const char *list = program->named;
    if (!*list)
        list = is_this_machines(facts, where) && *find_installed(facts, program) ? program->installed : program->known;
    GArray *releases = array_new(Implementation);
    g_autofree char *versions = g_strchug(g_strdup(list));
    for (char *rest = versions; rest;) {
        Implementation release = program->software;
        release.since = release.version = g_intern_string(strsep(&rest, " "));
        g_array_append_val(releases, release);
    }
    return releases;
}

Support releases_have(ConfigFacts *facts, Location where, Feature feature)
{
    g_autoptr(GArray) releases = releases_list(facts, where, feature.program);
    Support support = 0;
    for (guint i = 0; i < releases->len; i++)
        support |=
            *software_text(&g_array_index(releases, Implementation, i), feature.name) ? SUPPORT_ALL : SUPPORT_NONE;
    return support;
}

const char *releases_since(const ConfigFacts *facts, Feature feature)
{
    return software_since(&find_program(facts->releases, feature.program)->software, feature.name);
}

const char *releases_value(const ConfigFacts *facts, const char *program, const char *fact)
{
    Implementation latest = find_program(facts->releases, program)->software;
    latest.since = "9999";
    return software_text(&latest, fact);
}

const char *releases_say_without(ConfigFacts *facts, Location where, Feature feature)
{
    const Implementation *software = &find_program(facts->releases, feature.program)->software;
    gboolean is_open = releases_have(facts, where, feature) == SUPPORT_SOME;
    return intern_printf("This holds for %s before %s%s.", software->title, software_since(software, feature.name),
                         is_open ? intern_printf("; %s names the version in use", software_text(software, "named_by"))
                                 : "");
}
