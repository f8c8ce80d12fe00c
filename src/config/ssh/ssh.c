/* What sshd or ssh would offer, on each release of OpenSSH that may read the file. */
#include "base/names.h"
#include "config/releases.h"
#include "config/ssh/lists.h"
#include "config/ssh/syntax.h"

/* What a list amounts to on one release. */
typedef enum { LIST_EMPTY, LIST_SAFE, LIST_MIXED, LIST_CLASSICAL, LIST_KINDS } ListKind;

typedef struct {
    Implementation software;
    gboolean stops;       /* this release refuses the file */
    GPtrArray *host_keys; /* sshd's types of key; NULL where they are not known */
    GPtrArray *names;     /* the list that is being described; NULL where it stops */
    gboolean is_meant;    /* the statement that is being made holds for it */
} Release;

typedef struct {
    ConfigFacts *facts;
    const Setting *root;
    gboolean is_server;
    gboolean is_open; /* nothing tells the release, so these are all that pqtoll knows */
    Release *releases;
    Release *end;
} Program;

typedef struct {
    const char *keyword;
    Purpose purpose;
    const char *defaults[2]; /* facts of data/implementations.csv: the client's and the server's */
    const char *advised;     /* likewise */
    const char *upgrade;     /* the row of data/changes/ where some release has nothing to advise */
} Keyword;

static const Keyword keywords[] = {
    {"kexalgorithms", PURPOSE_KEY_EXCHANGE, {"client_kex", "server_kex"}, "advised_kex", "upgrade-for-key-exchange"},
    {"hostkeyalgorithms",
     PURPOSE_SERVER_SIGNATURE,
     {"default_keys", "default_keys"},
     "advised_keys",
     "upgrade-for-keys"},
    {"pubkeyacceptedalgorithms",
     PURPOSE_CLIENT_SIGNATURE,
     {"default_keys", "default_keys"},
     "advised_keys",
     "upgrade-for-keys"},
};

/* Returns a sentence that names the affected releases; NULL where all are. */
static const char *say_releases(const Program *program)
{
    g_autoptr(GString) text = g_string_new(NULL);
    gboolean are_all = TRUE;
    for (const Release *release = program->releases; release < program->end; release++) {
        gboolean continues = program->is_open && release > program->releases && release[-1].is_meant;
        are_all &= release->is_meant;
        if (release->is_meant && !continues)
            list_append(text, ", ", release->software.version);
        else if (release->is_meant && (release + 1 == program->end || !release[1].is_meant))
            g_string_append_printf(text, " to %s", release->software.version);
    }
    return are_all ? NULL
                   : intern_printf("This holds for OpenSSH %s%s.", text->str,
                                   program->is_open ? "; --server names the version in use" : "");
}

/* If an affected release is not known to be the one that reads the file, the fault is only possible. */
static void add_fault(const Program *program, Location where, const char *why)
{
    const char *only = say_releases(program);
    facts_add(program->facts, only && program->is_open ? FACT_UNKNOWN_SETTING : FACT_FAULT, where,
              only ? intern_printf("%s %s", why, only) : why);
}

/* The program checks every line, also one that never takes effect. */
static void check_names(const Program *program, const Keyword *keyword, const Setting *setting)
{
    const char *why = NULL;
    for (Release *release = program->releases; release < program->end; release++) {
        const char *name = ssh_find_refused(&release->software, keyword->purpose, setting->value);
        gboolean lacks_keyword = keyword->purpose == PURPOSE_CLIENT_SIGNATURE && !setting->literal &&
                                 !software_flag(&release->software, "accepted_algorithms");
        release->is_meant = name || lacks_keyword;
        release->stops |= release->is_meant;
        if (release->is_meant)
            why = name ? intern_printf("it has no algorithm \"%s\"", name) : "it has only PubkeyAcceptedKeyTypes";
    }
    if (!why && keyword->purpose == PURPOSE_KEY_EXCHANGE && *setting->value != '-' && strstr(setting->value, "gss-"))
        facts_add(program->facts, FACT_UNKNOWN_SETTING, setting->where,
                  "Only a build with GSS-API key exchange, such as Debian 12's, starts with a gss- name, and it "
                  "ignores the name.");
    if (why)
        add_fault(program, setting->where,
                  intern_printf("%s does not start: %s.", program->is_server ? "sshd" : "ssh", why));
}

/* sshd offers only what one of its keys can sign with. */
static void keep_usable(const Program *program, Release *release)
{
    g_autoptr(GPtrArray) certificates = ssh_find_all(program->root, "hostcertificate");
    gboolean may_have_certificate = certificates->len || program->root->unresolved || ssh_is_part(program->root);
    for (guint i = release->names->len; i-- > 0;) {
        const char *name = release->names->pdata[i];
        if ((strstr(name, "-cert") && !may_have_certificate) ||
            (release->host_keys && !ssh_keys_can_sign(release->host_keys, name)))
            g_ptr_array_remove_index(release->names, i);
    }
}

/* Microsoft's builds up to 9.8 are compiled without sntrup761 (issue 1927 of PowerShell/Win32-OpenSSH). */
static void keep_built_for_windows(Release *release)
{
    if (names_list_has(software_text(&release->software, "kex"), "mlkem768x25519-sha256"))
        return;
    for (guint i = release->names->len; i-- > 0;)
        if (g_str_has_prefix(release->names->pdata[i], "sntrup"))
            g_ptr_array_remove_index(release->names, i);
}

/* RFC 4253 section 7.1: the client's first name that the server has is chosen. */
static ListKind classify(const Release *release, gboolean is_ordered)
{
    guint safe = 0;
    for (guint i = 0; i < release->names->len; i++)
        safe += ssh_level(&release->software, release->names->pdata[i]) > 0;
    if (safe == release->names->len)
        return safe ? LIST_SAFE : LIST_EMPTY;
    return safe && !(is_ordered && !ssh_level(&release->software, release->names->pdata[0])) ? LIST_MIXED
                                                                                             : LIST_CLASSICAL;
}

/* Whether the fact has `name` on every release that accepts the file. */
static gboolean all_have(const Program *program, const char *fact, const char *name)
{
    for (const Release *release = program->releases; release < program->end; release++)
        if (!release->stops && !names_list_has(software_text(&release->software, fact), name))
            return FALSE;
    return TRUE;
}

/* Returns a list valid on every release that accepts the file, or NULL if they share no post-quantum name. Of the key
 * exchanges in use it keeps the post-quantum ones, and with `keeps_classical` all. */
static const char *advise(const Program *program, const Keyword *keyword, const Release *example,
                          gboolean keeps_classical)
{
    g_autoptr(GPtrArray) names = ssh_names(&example->software, keyword->advised);
    for (guint i = names->len; i-- > 0;)
        if (!all_have(program, keyword->advised, names->pdata[i]))
            g_ptr_array_remove_index(names, i);
    if (names->len == 0)
        return NULL;
    for (const Release *release = program->releases; release < program->end; release++) {
        for (guint i = 0; keyword->purpose == PURPOSE_KEY_EXCHANGE && release->names && i < release->names->len; i++) {
            gpointer name = release->names->pdata[i];
            if (!g_ptr_array_find(names, name, NULL) && (keeps_classical || ssh_level(&release->software, name)) &&
                all_have(program, "kex", name))
                g_ptr_array_add(names, name);
        }
    }
    g_ptr_array_add(names, NULL);
    return intern_take(g_strjoinv(",", (char **)names->pdata));
}

/* sshd starts with a list that none of its keys fits, and then lets nobody in. */
static gboolean has_host_key(const Program *program, const char *type)
{
    for (const Release *release = program->releases; release < program->end; release++)
        if (!release->stops && !(release->host_keys && g_ptr_array_find(release->host_keys, type, NULL)))
            return FALSE;
    return TRUE;
}

/* `example` is the last of the affected releases. */
static void add_offer(const Program *program, const Keyword *keyword, const Setting *setting, const Release *example,
                      ListKind kind)
{
    /* An edit of a generated file would be lost, so no line is named and the change adds one. */
    gboolean is_policy = setting && kind != LIST_SAFE && ssh_is_replaceable_policy(program->root, setting);
    Location where = setting && !is_policy ? setting->where : program->root->where;
    gboolean is_exchange = keyword->purpose == PURPOSE_KEY_EXCHANGE;
    gboolean needs_key = program->is_server && keyword->purpose == PURPOSE_SERVER_SIGNATURE;
    gboolean has_certificate = FALSE;
    g_autofree Asset *assets = g_new(Asset, example->names->len);
    for (guint i = 0; i < example->names->len; i++) {
        const char *name = example->names->pdata[i];
        guint level = ssh_level(&example->software, name);
        assets[i] = (Asset){is_exchange ? ASSET_GROUP : ASSET_SIGNATURE, name,
                            level ? STRENGTH_QUANTUM_SAFE : STRENGTH_CLASSICAL, level};
        has_certificate |= strstr(name, "-cert") != NULL;
    }
    const char *advised = advise(program, keyword, example, kind == LIST_CLASSICAL);
    Fact *fact = facts_add_details(program->facts, FACT_OFFER, where, assets, example->names->len * sizeof *assets);
    fact->text = say_releases(program);
    if (is_policy)
        fact->text = intern_printf("%s:%u sets it; update-crypto-policies rewrites that file, so do not edit it.%s%s",
                                   setting->where.file, setting->where.line, fact->text ? " " : "",
                                   fact->text ? fact->text : "");
    fact->offer.purpose = keyword->purpose;
    fact->offer.count = example->names->len;
    fact->offer.is_ordered = is_exchange && !program->is_server;
    fact->offer.advised = advised;
    fact->offer.row = ssh_is_for_windows(program->root)              ? "windows-build"
                      : !advised                                     ? keyword->upgrade
                      : needs_key && !has_host_key(program, advised) ? "new-host-key"
                                                                     : NULL;
    if (kind == LIST_SAFE && has_certificate)
        facts_add(program->facts, FACT_UNKNOWN_SETTING, where,
                  "A certificate is only as strong as the key of its CA, which is not judged.");
    if (kind == LIST_SAFE && needs_key && !example->host_keys)
        facts_add(program->facts, FACT_UNKNOWN_SETTING, where,
                  "The host keys cannot be read. Unless one is post-quantum, nobody can log in.");
}

/* Adds one fact for each kind of list that the releases make of a setting, which is NULL for the default. */
static void describe_list(const Program *program, const Keyword *keyword, const Setting *setting)
{
    Location where = setting ? setting->where : program->root->where;
    gboolean needs_key = program->is_server && keyword->purpose == PURPOSE_SERVER_SIGNATURE;
    gboolean is_ordered = !program->is_server && keyword->purpose == PURPOSE_KEY_EXCHANGE;
    for (Release *release = program->releases; release < program->end; release++) {
        if (!release->stops)
            release->names = ssh_assemble(&release->software, keyword->purpose, keyword->defaults[program->is_server],
                                          setting ? setting->value : NULL);
        if (release->names && needs_key)
            keep_usable(program, release);
        if (release->names && ssh_is_for_windows(program->root))
            keep_built_for_windows(release);
    }
    for (ListKind kind = 0; kind < LIST_KINDS; kind++) {
        const Release *example = NULL;
        for (Release *release = program->releases; release < program->end; release++) {
            ListKind found = release->names ? classify(release, is_ordered) : LIST_KINDS;
            /* One classical signature algorithm is as bad as many. */
            release->is_meant =
                kind == (found == LIST_MIXED && keyword->purpose != PURPOSE_KEY_EXCHANGE ? LIST_CLASSICAL : found);
            example = release->is_meant ? release : example;
        }
        if (example && kind != LIST_EMPTY)
            add_offer(program, keyword, setting, example, kind);
        else if (example && !(keyword->purpose == PURPOSE_CLIENT_SIGNATURE && setting && *setting->value == '-'))
            add_fault(program, where, needs_key ? "No host key fits HostKeyAlgorithms." : "No algorithm is left.");
    }
    for (Release *release = program->releases; release < program->end; release++)
        g_clear_pointer(&release->names, g_ptr_array_unref);
}

static gboolean allows_user_keys(const Setting *root)
{
    g_autoptr(GPtrArray) settings = ssh_find_effective(root, "pubkeyauthentication");
    for (guint i = 0; i < settings->len; i++)
        if (!settings->pdata[i] || !names_list_has("no false", ((const Setting *)settings->pdata[i])->value))
            return TRUE;
    return FALSE;
}

/* Debian's and Red Hat's builds put RFC 4462's exchanges, which are all classical, before KexAlgorithms. */
static void describe_gssapi(const Program *program)
{
    g_autoptr(GPtrArray) settings = ssh_find_effective(program->root, "gssapikeyexchange");
    for (guint i = 0; i < settings->len; i++) {
        const Setting *setting = settings->pdata[i];
        if (!setting || !names_list_has("yes true", setting->value))
            continue;
        Asset exchange = {ASSET_GROUP, "GSS-API key exchange", STRENGTH_CLASSICAL};
        Fact *fact = facts_add_details(program->facts, FACT_OFFER, setting->where, &exchange, sizeof exchange);
        fact->offer.purpose = PURPOSE_KEY_EXCHANGE;
        fact->offer.count = 1;
        fact->offer.row = "no-gssapi";
    }
}

static void describe_lists(const Program *program)
{
    const Keyword *end = keywords + G_N_ELEMENTS(keywords);
    for (const Keyword *keyword = keywords; keyword < end; keyword++) {
        g_autoptr(GPtrArray) settings = ssh_find_all(program->root, keyword->keyword);
        for (guint i = 0; i < settings->len; i++)
            check_names(program, keyword, settings->pdata[i]);
    }
    for (const Keyword *keyword = keywords; keyword < end; keyword++) {
        if (keyword->purpose == PURPOSE_CLIENT_SIGNATURE && !allows_user_keys(program->root))
            continue;
        g_autoptr(GPtrArray) settings = ssh_find_effective(program->root, keyword->keyword);
        for (guint i = 0; i < settings->len; i++)
            if (settings->pdata[i] || !ssh_is_part(program->root))
                describe_list(program, keyword, settings->pdata[i]);
    }
    describe_gssapi(program);
}

void ssh_describe(ConfigFacts *facts, Setting *root)
{
    g_autoptr(GArray) candidates = releases_list(facts, root->where, "openssh");
    g_auto(GStrv) known = g_strsplit(releases_value(facts, "openssh", "release"), " ", -1);
    g_autofree Release *releases = g_new0(Release, candidates->len);
    Program program = {facts,
                       root,
                       ssh_is_server(root),
                       candidates->len == g_strv_length(known),
                       releases,
                       releases + candidates->len};
    for (guint i = 0; i < candidates->len; i++) {
        releases[i].software = g_array_index(candidates, Implementation, i);
        if (!*software_text(&releases[i].software, "kex")) {
            facts_add(facts, FACT_UNKNOWN_SETTING, root->where,
                      intern_printf("pqtoll knows OpenSSH only from %s on.", known[0]));
            return;
        }
    }
    for (Release *release = releases; program.is_server && release < program.end; release++)
        release->host_keys = ssh_read_host_keys(facts->files, root, &release->software);
    describe_lists(&program);
    for (Release *release = releases; release < program.end; release++)
        g_clear_pointer(&release->host_keys, g_ptr_array_unref);
    if (ssh_is_part(root))
        facts_add(
            facts, FACT_UNKNOWN_SETTING, root->where,
            "It is a part of a configuration, in which an earlier line may win. Audit the file that includes it.");
    if (ssh_is_for_windows(root))
        facts_add(
            facts, FACT_UNKNOWN_SETTING, root->where,
            "It is for Windows, whose builds may lack algorithms of their release. ssh -Q kex lists those they have.");
    facts_assume(facts, "OpenSSH is built with its usual algorithms (9.2 as in Debian 12), and no option on a command "
                        "line overrides its files.");
    if (!program.is_server)
        facts_assume(facts, "ssh reads ~/.ssh/config and then /etc/ssh/ssh_config. Each is judged as if the other set "
                            "no algorithm.");
}
