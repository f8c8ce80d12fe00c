/* Judges the versions, groups and ciphers that each TLS endpoint can negotiate. */
#include "commands/audit/negotiation.h"
#include "commands/audit/rules.h"
#include "config/releases.h"

/* If OpenSSL's version is unknown, the newest is judged first, and an older one only for further findings. */
typedef struct {
    Audit *audit;
    const Negotiation *negotiation;
    const char *only_on;      /* a sentence on the versions for which the findings hold, or NULL */
    GPtrArray *reported;      /* ids */
    const char *around_tls13; /* lines that go around {}, a change that sets a version to TLS 1.3; or NULL */
} Judge;

static gboolean has_reported(const Judge *judge, const char *id)
{
    return g_ptr_array_find_with_equal_func(judge->reported, id, g_str_equal, NULL);
}

/* `row` names the lines to change, and `value` takes the place of {} in them. There are none without a row. */
static void report_change(Judge *judge, const Choice *choice, const char *id, const char *detail, const char *row,
                          const char *value)
{
    if (has_reported(judge, id))
        return;
    g_ptr_array_add(judge->reported, (gpointer)id);
    const char *lines = !row                ? NULL
                        : choice->rewritten ? choice->rewritten
                                            : audit_change(judge->audit, choice->where.format, row);
    g_autoptr(GString) change = g_string_new(lines);
    if (value)
        g_string_replace(change, "{}", value, 1);
    const char *around = judge->around_tls13;
    if (around && strstr(change->str, "\"1.3\"")) {
        const char *inner = g_intern_string(change->str);
        g_string_replace(g_string_assign(change, around), "{}", inner, 1);
    }
    if (judge->only_on)
        detail = detail ? intern_printf("%s %s", detail, judge->only_on) : judge->only_on;
    if (judge->negotiation->endpoint.is_radsec &&
        risks_find(judge->audit->risks, NULL, id)->effort == EFFORT_PER_SESSION)
        id = "radsec-classical";
    audit_report_row(judge->audit, choice->where, id, detail, row ? row : "", lines ? change->str : NULL);
}

static void report(Judge *judge, const Choice *choice, const char *id, const char *detail)
{
    report_change(judge, choice, id, detail, id, NULL);
}

static void report_fallback(Judge *judge, Support is_new)
{
    const Negotiation *negotiation = judge->negotiation;
    const Choice *choice = &negotiation->endpoint.groups;
    const GroupList *list = &negotiation->groups;
    const char *detail = negotiation->groups_note ? negotiation->groups_note
                         : choice->is_default
                             ? "OpenSSL's default groups apply: X25519MLKEM768 from 3.5 on, and classical ones."
                             : intern_printf("%s is allowed beside %s.", groups_first(list, STRENGTH_CLASSICAL),
                                             groups_first(list, STRENGTH_QUANTUM_SAFE));
    if (is_new != SUPPORT_ALL && !negotiation->endpoint.has_post_quantum_certificate && !choice->is_default &&
        g_str_has_prefix(choice->where.format, "openssl"))
        detail = intern_printf("%s Before OpenSSL 3.5 every group is classical.", detail);
    report_change(judge, choice, "classical-fallback", detail, "classical-fallback",
                  groups_join(judge->audit->facts->catalog, list, STRENGTH_QUANTUM_SAFE));
}

/* A list with ML-KEM stops a daemon whose OpenSSL lacks it, so it is advised only where that is known to have it. */
static void report_classical(Judge *judge, Support is_new, Generation generation)
{
    const Negotiation *negotiation = judge->negotiation;
    const Choice *choice = &negotiation->endpoint.groups;
    const GroupList *list = &negotiation->groups;
    const char *first = groups_first(list, STRENGTH_CLASSICAL),
               *row = is_new == SUPPORT_ALL ? "classical-key-exchange" : "default-groups";
    const char *detail =
        intern_printf(choice->is_default ? "With no setting the group is %s, whatever OpenSSL's configuration says."
                                         : "The groups start with %s, and none is post-quantum.",
                      first);
    if (negotiation->groups_note) {
        detail = negotiation->groups_note;
        row = negotiation->is_suite_b ? "no-suite-b" : NULL;
    } else if (generation != OPENSSL_FROM_3_5 &&
               (!negotiation->groups_known || judge->only_on || g_str_equal(choice->text, "DEFAULT"))) {
        detail = "OpenSSL has post-quantum groups only from 3.5.";
        row = NULL;
    }
    report_change(
        judge, choice, "classical-key-exchange", detail, row,
        intern_printf("X25519MLKEM768:%s", groups_join(judge->audit->facts->catalog, list, STRENGTH_CLASSICAL)));
}

/* Returns whether every group is quantum-safe. */
static gboolean judge_groups(Judge *judge, Support is_new, Generation generation)
{
    const Negotiation *negotiation = judge->negotiation;
    const Choice *choice = &negotiation->endpoint.groups;
    const GroupList *list = &negotiation->groups;
    gboolean may_use_tls13 = !negotiation->versions || (negotiation->versions & VERSION_1_3);
    if (!negotiation->groups_known && (choice->text || generation == OPENSSL_FROM_3_5 || !may_use_tls13)) {
        if (choice->text && !*choice->text)
            report(judge, choice, "unknown-key-exchange", "The list of groups is empty or cannot be resolved.");
        else if (!choice->text && (negotiation->versions & VERSION_1_3))
            report(judge, choice, "unknown-key-exchange", "OpenSSL's version and configuration pick the groups.");
        return FALSE;
    }
    for (guint i = 0; negotiation->groups_known && i < list->count; i++)
        audit_hold(judge->audit, choice->where, list->groups[i]);
    gboolean has_classical = groups_first(list, STRENGTH_CLASSICAL) != NULL;
    gboolean has_safe = groups_first(list, STRENGTH_QUANTUM_SAFE) != NULL;
    gboolean is_said = has_reported(judge, "classical-fallback") || has_reported(judge, "unknown-key-exchange");
    if (list->of_provider)
        report(
            judge, choice, "unknown-key-exchange",
            intern_printf("Only a provider can have \"%s\". Without one that does, OpenSSL drops or refuses the list.",
                          list->of_provider));
    else if (has_classical && has_safe && may_use_tls13)
        report_fallback(judge, is_new);
    else if (has_classical && !has_safe && !is_said &&
             (may_use_tls13 || !(judge->only_on || g_str_equal(choice->text, "DEFAULT"))))
        report_classical(judge, is_new, generation);
    return has_safe && !has_classical && !list->of_provider;
}

static void judge_versions(Judge *judge)
{
    const Negotiation *negotiation = judge->negotiation;
    const TlsEndpoint *endpoint = &negotiation->endpoint;
    TlsVersions versions = negotiation->versions;
    for (guint i = 0; i < G_N_ELEMENTS(endpoint_version_names); i++)
        if (versions & (1U << i))
            audit_hold(judge->audit, endpoint->most.where, (Asset){ASSET_TLS, endpoint_version_names[i]});
    if (!versions)
        report(judge, &endpoint->most, "unknown-key-exchange",
               endpoint->on_openssl ? "The TLS versions cannot be resolved."
                                    : "The operating system picks the TLS version and the groups.");
    else if (negotiation->no_tls13)
        report_change(judge, &endpoint->most, "no-pq-key-exchange",
                      intern_printf("TLS 1.3 is allowed but cannot work: %s. Peers that offer it may fail.",
                                    negotiation->no_tls13),
                      NULL, NULL);
    else if (endpoint->no_tls13)
        report_change(judge, &endpoint->most, "no-pq-key-exchange", endpoint->no_tls13, NULL, NULL);
    else if (!(versions & VERSION_1_3))
        report(judge, &endpoint->most, "no-pq-key-exchange",
               endpoint->most.is_default ? "With no setting, TLS 1.2 is the highest version."
                                         : intern_printf("TLS %s is the highest version.",
                                                         endpoint_version_names[g_bit_nth_msf(versions, -1)]));
    else if (versions & VERSION_BEFORE_1_3)
        report(judge, &endpoint->least, "tls12-fallback",
               intern_printf("Nothing here rules out TLS %s.", endpoint_version_names[g_bit_nth_lsf(versions, -1)]));
    const Choice *ciphers = &endpoint->ciphers;
    if (negotiation->has_rsa_transport)
        report_change(judge, ciphers, "rsa-key-transport",
                      ciphers->is_default ? "The default list of ciphers applies." : NULL, "rsa-key-transport",
                      negotiation->safer_ciphers);
}

static void judge_passwords(Audit *audit, const TlsEndpoint *endpoint, const char *only_on)
{
    if (endpoint->password.file)
        audit_report(audit, endpoint->password, "password-in-classical-tunnel", only_on);
    if (endpoint->resumption.file)
        audit_report(audit, endpoint->resumption, "classical-resumption", only_on);
}

/* The operating system's own TLS, whose groups no profile sets. */
static void judge_system(Audit *audit, const TlsEndpoint *endpoint)
{
    g_autoptr(GPtrArray) reported = g_ptr_array_new();
    Negotiation negotiation = {*endpoint, .versions = endpoint->versions};
    Judge judge = {audit, &negotiation, NULL, reported};
    judge_versions(&judge);
    if (endpoint->versions & VERSION_1_3)
        report(&judge, &endpoint->groups, "unknown-key-exchange", "The operating system picks the groups.");
    judge_passwords(audit, endpoint, NULL);
}

static void report_failure(Audit *audit, const Negotiation *negotiation, const char *only_on)
{
    Location where = negotiation->failure_location;
    where.part = negotiation->endpoint.most.where.part;
    audit_report(audit, where, "cannot-authenticate",
                 only_on ? intern_printf("%s %s", negotiation->failure, only_on) : negotiation->failure);
}

static void judge_on_openssl(Audit *audit, const TlsEndpoint *endpoint, const OpensslDefaults *defaults)
{
    Support is_new = releases_have(audit->facts, endpoint->most.where, OPENSSL_POST_QUANTUM);
    Generation older =
        releases_have(audit->facts, endpoint->most.where, (Feature){"openssl", "optional_names"}) == SUPPORT_ALL
            ? OPENSSL_BEFORE_3_5
            : OPENSSL_BEFORE_3_3;
    Generation newest = is_new & SUPPORT_ALL ? OPENSSL_FROM_3_5 : older;
    Negotiation first, second;
    negotiation_predict(audit, endpoint, defaults, newest, &first);
    if (is_new == SUPPORT_SOME)
        negotiation_predict(audit, endpoint, defaults, older, &second);
    gboolean older_works = is_new == SUPPORT_SOME && !second.failure;
    if (first.failure)
        report_failure(audit, &first,
                       older_works ? "This holds for OpenSSL 3.5 or later; --openssl names the version in use." : NULL);
    g_autoptr(GPtrArray) reported = g_ptr_array_new();
    Judge judge = {audit, &first, NULL, reported};
    if (endpoint->is_to_home_server)
        judge.around_tls13 = audit_change(audit, endpoint->most.where.format, "tls13-to-home-server");
    judge_versions(&judge);
    gboolean is_safe = judge_groups(&judge, is_new, newest) && first.versions == VERSION_1_3;
    if (!is_safe)
        judge_passwords(audit, endpoint, NULL);
    if (is_new != SUPPORT_SOME || (first.failure && !older_works))
        return;
    if (second.lacks_post_quantum) {
        facts_assume(audit->facts,
                     "Programs with a post-quantum certificate, or with ML-KEM in their own list of groups, run "
                     "on OpenSSL 3.5 or later. On an older one they do not work; --openssl names the version in use.");
        return;
    }
    judge.negotiation = &second;
    judge.only_on = releases_say_without(audit->facts, endpoint->most.where, OPENSSL_POST_QUANTUM);
    if (second.failure) {
        report_failure(audit, &second, judge.only_on);
        return;
    }
    judge_versions(&judge);
    if (!(judge_groups(&judge, is_new, older) && second.versions == VERSION_1_3) && is_safe)
        judge_passwords(audit, endpoint, judge.only_on);
}

void rules_judge_endpoints(Audit *audit)
{
    g_autoptr(GPtrArray) found = openssl_find_defaults(audit->openssl_defaults, audit->endpoints);
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < audit->endpoints->len; i++) {
        const TlsEndpoint *endpoint = &g_array_index(audit->endpoints, TlsEndpoint, i);
        g_hash_table_add(used, found->pdata[i]);
        if (endpoint->on_openssl)
            judge_on_openssl(audit, endpoint, found->pdata[i]);
        else
            judge_system(audit, endpoint);
    }
    for (guint i = 0; i < audit->openssl_defaults->len; i++) {
        const OpensslDefaults *defaults = &g_array_index(audit->openssl_defaults, OpensslDefaults, i);
        const char *file = defaults->file;
        if (defaults->providers)
            facts_assume(audit->facts,
                         "The providers that %s activates are installed. Where one is not, OpenSSL "
                         "drops a list with its groups, and uses classical ones too.",
                         file);
        if (g_hash_table_contains(used, defaults)) {
            facts_assume(audit->facts, "The programs that go with %s read it, and no other through OPENSSL_CONF.",
                         file);
            continue;
        }
        TlsEndpoint any = endpoint_new(defaults->endpoint.most.where);
        any.most = defaults->endpoint.most;
        any.least = defaults->endpoint.least;
        any.versions = VERSION_ANY;
        any.on_openssl = TRUE;
        judge_on_openssl(audit, &any, defaults);
    }
}
