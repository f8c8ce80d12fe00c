#include "commands/audit/releases.h"

#include <glob.h>

#include "base/names.h"
#include "record/cell.h"

enum { PARTS = 3, PART_BITS = 10, PART_MASK = (1 << PART_BITS) - 1 };

static const struct {
    const char *name;
    const char *title;
    const char *known;   /* the ends of each branch, and both sides of each change that a reader asks about */
    const char *folders; /* of its configuration, below /etc */
    const char *files;   /* that give its version after `mark` */
    const char *mark;
} programs[PROGRAM_COUNT] = {
    {"freeradius", "FreeRADIUS", "3.0.21 3.0.26 3.0.27 3.0.28 3.2.0 3.2.1 3.2.3 3.2.4 3.2.5 3.2.7 3.2.10",
     "freeradius raddb", "/usr/{sbin,bin}/{freeradius,radiusd}", "FreeRADIUS Version "},
    {"hostapd", "hostapd", "2.9 2.10 2.11", "hostapd hostapd.conf", "/usr/{sbin,bin}/hostapd", "hostapd v"},
    {"wpa_supplicant", "wpa_supplicant", "2.9 2.10 2.11", "wpa_supplicant wpa_supplicant.conf NetworkManager netplan",
     "{/usr/sbin,/usr/bin,/sbin}/wpa_supplicant", "wpa_supplicant v"},
    {"radsecproxy", "radsecproxy", "1.9.0 1.9.2 1.10.0 1.11.0 1.11.3",
     "radsecproxy.conf radsecproxy.conf.d radsecproxy", "/usr/{sbin,bin}/radsecproxy", "radsecproxy revision "},
    {"openssl", "OpenSSL", "1.1.1 3.0.0 3.1.0 3.2.0 3.3.0 3.4.0 3.5.0 3.6.0", "ssl pki crypto-policies",
     "/usr/{lib,lib64,lib/*-linux-gnu*}/libcrypto.so.{1.1,3}", "OpenSSL "},
};

/* Arrays of guint, with PART_BITS for each part of a version. */
struct Releases {
    GArray *named[PROGRAM_COUNT];
    GArray *known[PROGRAM_COUNT];
    GArray *installed[PROGRAM_COUNT]; /* NULL until it is asked for */
};

/* Gives how many parts the version at the start of the text has. */
static guint parse(const char *text, guint *release, const char **end)
{
    guint parts = 0;
    *release = 0;
    for (*end = text; parts < PARTS && g_ascii_isdigit(*text); text++) {
        guint64 number = g_ascii_strtoull(text, (char **)&text, 10);
        *release |= (guint)MIN(number, PART_MASK) << (PARTS - ++parts) * PART_BITS;
        *end = text;
        if (*text != '.')
            break;
    }
    return parts;
}

static GArray *parse_list(const char *list)
{
    GArray *releases = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint release = 0; parse(list + (*list == ' '), &release, &list);)
        g_array_append_val(releases, release);
    return releases;
}

Releases *releases_new(void)
{
    Releases *releases = g_new0(Releases, 1);
    for (Program program = 0; program < PROGRAM_COUNT; program++) {
        releases->named[program] = parse_list("");
        releases->known[program] = parse_list(programs[program].known);
    }
    return releases;
}

void releases_free(Releases *releases)
{
    for (Program program = 0; program < PROGRAM_COUNT; program++) {
        g_array_unref(releases->named[program]);
        g_array_unref(releases->known[program]);
        g_clear_pointer(&releases->installed[program], g_array_unref);
    }
    g_free(releases);
}

/* "3.2" stands for each known 3.2.x. A distribution's suffix, as in 3.2.1+dfsg-4 or 1.1.1w, does not count. */
static gboolean name_release(Releases *releases, Program program, const char *version, GError **error)
{
    const GArray *known = releases->known[program];
    GArray *named = releases->named[program];
    guint release = 0, before = named->len;
    const char *end = NULL;
    guint parts = parse(version, &release, &end), shift = (PARTS - parts) * PART_BITS;
    gboolean has_major = FALSE;
    for (guint i = 0; i < known->len; i++) {
        guint other = g_array_index(known, guint, i);
        has_major |= other >> 2 * PART_BITS == release >> 2 * PART_BITS;
        if (other >> shift == release >> shift)
            g_array_append_val(named, other);
    }
    if (*version && (!has_major || (*end && parts < 2) || *end == '.'))
        return error_input(error,
                           "pqtoll does not know how %s \"%s\" reads its files. It knows these and their like: %s",
                           programs[program].title, version, programs[program].known);
    if (named->len == before)
        g_array_append_val(named, release);
    return TRUE;
}

gboolean audit_name_server(Audit *audit, const char *name, GError **error)
{
    const char *dash = strrchr(name, '-');
    for (const char *at = name; (at = strchr(at, '-')); at++)
        if (g_ascii_isdigit(at[1]) && at < dash)
            dash = at;
    g_autofree char *typed = dash ? g_strndup(name, dash - name) : g_strdup(name);
    const char *const *row = names_choose_row(typed, programs, PROGRAM_OPENSSL, sizeof *programs, "server", error);
    for (Program program = 0; row && program < PROGRAM_OPENSSL; program++)
        if (*row == programs[program].name)
            return name_release(audit->releases, program, dash ? dash + 1 : "", error);
    return FALSE;
}

gboolean audit_name_openssl(Audit *audit, const char *version, GError **error)
{
    return name_release(audit->releases, PROGRAM_OPENSSL, version, error);
}

/* A library is read. A program is asked with -v, and kept from OpenSSL's configuration, which may be under audit. */
static GBytes *read_banner(Program program, const char *path)
{
    if (program == PROGRAM_OPENSSL) {
        g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
        return file ? g_mapped_file_get_bytes(file) : NULL;
    }
    const char *words[] = {path, "-v", NULL}, *environment[] = {"OPENSSL_CONF=/dev/null", NULL};
    g_autofree char *out = NULL, *err = NULL;
    if (!g_spawn_sync("/", (char **)words, (char **)environment, G_SPAWN_DEFAULT, NULL, NULL, &out, &err, NULL, NULL))
        return NULL;
    char *both = g_strconcat(out, err, NULL);
    return g_bytes_new_take(both, strlen(both));
}

/* NULL where the file does not tell. */
static const char *read_version(Program program, const char *path, guint *release)
{
    g_autoptr(GBytes) banner = read_banner(program, path);
    const char *mark = programs[program].mark, *at = banner ? g_bytes_get_data(banner, NULL) : NULL;
    const char *last = at ? at + g_bytes_get_size(banner) : NULL;
    while (at && (at = memmem(at, last - at, mark, strlen(mark)))) {
        at += strlen(mark);
        g_autofree char *version = g_strndup(at, MIN(last - at, 16));
        const char *end = NULL;
        if (parse(version, release, &end) >= 2)
            return intern_printf("%.*s", (int)(end - version), version);
    }
    return NULL;
}

static const GArray *find_installed(Audit *audit, Program program)
{
    GArray **installed = &audit->releases->installed[program];
    if (*installed)
        return *installed;
    *installed = parse_list("");
    glob_t found = {0};
    if (glob(programs[program].files, GLOB_BRACE, NULL, &found) != 0)
        return *installed;
    for (gsize i = 0; i < found.gl_pathc; i++) {
        guint release = 0;
        const char *text = read_version(program, found.gl_pathv[i], &release);
        if (!text)
            continue;
        g_array_append_val(*installed, release);
        audit_assume(audit, intern_printf("The files in /etc are read by the installed %s %s. %s names another.",
                                          programs[program].title, text,
                                          program == PROGRAM_OPENSSL ? "--openssl" : "--server"));
    }
    globfree(&found);
    return *installed;
}

/* A folder in /etc whose program is not installed serves a container or another machine. */
static gboolean is_this_machines(Audit *audit, Site place)
{
    g_autofree char *path = g_canonicalize_filename(place.file, NULL);
    if (!audit->opens_files || !g_str_has_prefix(path, "/etc/"))
        return FALSE;
    char *rest = path + strlen("/etc/");
    const char *folder = strsep(&rest, "/");
    for (Program owner = 0; owner < PROGRAM_COUNT; owner++)
        if (names_list_has(programs[owner].folders, folder))
            return find_installed(audit, owner)->len > 0;
    return FALSE;
}

/* NULL where nothing tells. */
static const GArray *find_releases(Audit *audit, Site place, Program program)
{
    if (audit->releases->named[program]->len > 0)
        return audit->releases->named[program];
    return is_this_machines(audit, place) && find_installed(audit, program)->len > 0 ? find_installed(audit, program)
                                                                                     : NULL;
}

Answer releases_have(Audit *audit, Site place, Program program, const char *since)
{
    const GArray *releases = find_releases(audit, place, program);
    releases = releases ? releases : audit->releases->known[program];
    g_autoptr(GArray) firsts = parse_list(since);
    Answer answer = 0;
    for (guint i = 0; i < releases->len; i++) {
        guint release = g_array_index(releases, guint, i);
        gboolean has = FALSE;
        for (guint j = 0; j < firsts->len; j++) {
            guint first = g_array_index(firsts, guint, j);
            has |= release >= first && (j == firsts->len - 1 || release >> PART_BITS == first >> PART_BITS);
        }
        answer |= has ? ANSWER_YES : ANSWER_NO;
    }
    return answer;
}

const char *releases_say_before(Audit *audit, Site place, Program program, const char *since)
{
    g_autoptr(GString) firsts = g_string_new(since);
    g_string_replace(firsts, " ", " or ", 0);
    gboolean is_open = releases_have(audit, place, program, since) == ANSWER_DEPENDS;
    return intern_printf("This holds for %s before %s%s.", programs[program].title, firsts->str,
                         !is_open                     ? ""
                         : program == PROGRAM_OPENSSL ? "; --openssl names the version in use"
                                                      : "; --server names the version in use");
}
