#include "commands/audit/negotiation.h"

#include <openssl/ssl.h>

#include "config/releases.h"

enum { LEAST_RSA_BITS_AT_LEVEL_2 = 2048 };

/* What a list of ciphers has for TLS 1.2 and earlier. */
typedef enum {
    SUITES_VALID = 1 << 0,
    SUITES_RSA = 1 << 1, /* key transport */
    SUITES_DHE_RSA = 1 << 2,
    SUITES_ECDHE_RSA = 1 << 3,
    SUITES_ECDHE_ECDSA = 1 << 4,
} Suites;

/* One of these at the start of a list of ciphers sets RFC 6460's mode, which no later list undoes (ciphers(1)). */
static const struct {
    const char *prefix;
    const char *groups;
    KeyKinds keys;
} suite_b_modes[] = {
    {"SUITEB128ONLY", "P-256", KEY_P256},
    {"SUITEB128", "P-256:P-384", KEY_P256 | KEY_P384},
    {"SUITEB192", "P-384", KEY_P384},
};

/* The keys that can sign by a scheme whose name starts so, in TLS 1.3 and before it. The first that matches counts. */
static const struct {
    const char *prefixes[2];
    KeyKinds tls13, earlier;
} schemes[] = {
    {{"RSA+", "rsa_pkcs1"}, 0, KEY_RSA},
    {{"RSA-PSS+", "PSS+"}, KEY_RSA | KEY_RSA_PSS, KEY_RSA | KEY_RSA_PSS},
    {{"rsa_pss_rsae"}, KEY_RSA, KEY_RSA},
    {{"rsa_pss_pss"}, KEY_RSA_PSS, KEY_RSA_PSS},
    {{"ECDSA+SHA256", "ecdsa_secp256r1"}, KEY_P256, KEYS_ECDSA},
    {{"ECDSA+SHA384", "ecdsa_secp384r1"}, KEY_P384, KEYS_ECDSA},
    {{"ECDSA+SHA512", "ecdsa_secp521r1"}, KEY_P521, KEYS_ECDSA},
    {{"ECDSA+"}, 0, KEYS_ECDSA},
    {{"ed25519", "ed448"}, KEY_EDDSA, KEY_EDDSA},
    {{"mldsa"}, KEYS_POST_QUANTUM, 0},
    {{"DSA+", "dsa_"}, 0, 0},
    {{""}, KEYS_ANY, KEYS_ANY},
};

typedef struct {
    Audit *audit;
    const OpensslDefaults *defaults;
    OpensslSetup setup;
    Negotiation *result;
    TlsEndpoint *endpoint; /* the result's */
    KeyKinds signers_tls13, signers_earlier;
    Suites suites;
} Prediction;

static const char *library_name(const Prediction *prediction)
{
    return prediction->setup.generation == OPENSSL_FROM_3_5 ? "OpenSSL" : "OpenSSL before 3.5";
}

/* The first failure counts. */
static void fail(Prediction *prediction, Location where, gboolean lacks_post_quantum, const char *why)
{
    Negotiation *result = prediction->result;
    if (result->failure)
        return;
    result->failure = g_intern_string(why);
    result->failure_location = where;
    result->lacks_post_quantum = lacks_post_quantum;
}

/* A command of OpenSSL's configuration that fails is skipped, unless the configuration is strict. */
static void fail_if_strict(Prediction *prediction, Location where)
{
    if (prediction->defaults->is_strict && prediction->setup.generation == OPENSSL_FROM_3_5)
        fail(prediction, where, FALSE,
             "OpenSSL refuses this line, and with config_diagnostics set no program can then use TLS.");
}

/* OpenSSL itself says what a list means. One that matches nothing is invalid, but still replaces the previous list. */
static Suites read_suites(Audit *audit, const char *list)
{
    gpointer known = NULL;
    list = g_intern_string(list);
    if (g_hash_table_lookup_extended(audit->cipher_lists, list, NULL, &known))
        return GPOINTER_TO_UINT(known);
    SSL_CTX *context = SSL_CTX_new_ex(audit->facts->library->context, NULL, TLS_method());
    /* Fedora's PROFILE=SYSTEM is not this OpenSSL's, and is taken for the default. */
    Suites suites =
        context && SSL_CTX_set_cipher_list(context, strstr(list, "PROFILE=") ? "DEFAULT" : list) ? SUITES_VALID : 0;
    const STACK_OF(SSL_CIPHER) *ciphers = context ? SSL_CTX_get_ciphers(context) : NULL;
    for (int i = 0; i < sk_SSL_CIPHER_num(ciphers); i++) {
        int exchange = SSL_CIPHER_get_kx_nid(sk_SSL_CIPHER_value(ciphers, i));
        int signer = SSL_CIPHER_get_auth_nid(sk_SSL_CIPHER_value(ciphers, i));
        suites |= exchange == NID_kx_rsa ? SUITES_RSA : 0;
        suites |= exchange == NID_kx_dhe && signer == NID_auth_rsa ? SUITES_DHE_RSA : 0;
        suites |= exchange == NID_kx_ecdhe && signer == NID_auth_rsa ? SUITES_ECDHE_RSA : 0;
        suites |= exchange == NID_kx_ecdhe && signer == NID_auth_ecdsa ? SUITES_ECDHE_ECDSA : 0;
    }
    SSL_CTX_free(context);
    ERR_clear_error();
    g_hash_table_insert(audit->cipher_lists, (gpointer)list, GUINT_TO_POINTER(suites));
    return suites;
}

/* Replaces `own` with OpenSSL's choice. Keeps the program's location if neither sets it and the program can fix `id`.
 */
static void inherit(const Audit *audit, Choice *own, const Choice *inherited, const char *id)
{
    Location where = own->where;
    *own = *inherited;
    own->where.part = where.part;
    if (inherited->is_default && id && audit_change(audit, where.format, id))
        own->where = where;
}

static void limit_versions(Prediction *prediction)
{
    TlsEndpoint *endpoint = prediction->endpoint;
    const OpensslDefaults *defaults = prediction->defaults;
    if (!defaults || !endpoint->versions)
        return;
    if (!defaults->versions_known && (endpoint->versions & ~endpoint->forced)) {
        endpoint->versions = 0;
        return;
    }
    TlsVersions allowed = endpoint->versions & (defaults->endpoint.versions | endpoint->forced);
    TlsVersions left = endpoint->is_client || endpoint->ignores_protocol ? allowed : allowed & ~defaults->turned_off;
    const Choice *limit = allowed != left && (!left || (allowed & ~left & VERSION_1_3)) ? &defaults->protocol
                          : endpoint->versions & ~allowed & VERSION_1_3                 ? &defaults->endpoint.most
                                                                                        : &defaults->endpoint.least;
    if (!left)
        fail(prediction, limit->where, FALSE,
             intern_printf("This line rules out every TLS version that %s allows.", endpoint->most.where.file));
    if (endpoint->versions & ~left & VERSION_1_3)
        inherit(prediction->audit, &endpoint->most, limit, NULL);
    endpoint->versions = left ? left : endpoint->versions;
}

static void choose_ciphers(Prediction *prediction)
{
    Choice *ciphers = &prediction->endpoint->ciphers;
    const Choice *inherited = prediction->defaults ? &prediction->defaults->endpoint.ciphers : NULL;
    if (inherited && *inherited->text && !(read_suites(prediction->audit, inherited->text) & SUITES_VALID))
        fail_if_strict(prediction, inherited->where);
    if (prediction->defaults && prediction->defaults->no_suites.file && (prediction->endpoint->versions & VERSION_1_3))
        fail(prediction, prediction->defaults->no_suites, FALSE,
             "With TLS 1.3 allowed and none of its ciphers, OpenSSL begins no handshake of any version.");
    if (ciphers->text && *ciphers->text && !(read_suites(prediction->audit, ciphers->text) & SUITES_VALID))
        fail(prediction, ciphers->where, FALSE, "OpenSSL finds no cipher of TLS 1.2 in this list, and refuses it.");
    gboolean is_overruled = inherited && g_str_has_prefix(inherited->text, "SUITEB") &&
                            !(ciphers->text && g_str_has_prefix(ciphers->text, "SUITEB"));
    if (inherited && (!ciphers->text || is_overruled))
        inherit(prediction->audit, ciphers, inherited, "rsa-key-transport");
    if (!ciphers->text)
        ciphers->text = g_intern_static_string("DEFAULT");
    prediction->suites = read_suites(prediction->audit, *ciphers->text ? ciphers->text : "DEFAULT");
}

static gboolean names_post_quantum(const Prediction *prediction, const char *text)
{
    GroupList list;
    OpensslSetup setup = prediction->setup;
    setup.generation = OPENSSL_FROM_3_5;
    groups_read(prediction->audit->facts->catalog, setup, text, &list);
    return !list.refused && groups_first(&list, STRENGTH_QUANTUM_SAFE);
}

static void choose_groups(Prediction *prediction)
{
    Negotiation *result = prediction->result;
    const Catalog *catalog = prediction->audit->facts->catalog;
    Choice *groups = &prediction->endpoint->groups;
    const Choice *inherited = prediction->defaults ? &prediction->defaults->endpoint.groups : NULL;
    GroupList *list = &result->groups;
    list->refused = NULL;
    if (inherited && !inherited->is_default && *inherited->text)
        groups_read(catalog, prediction->setup, inherited->text, list);
    if (list->refused && inherited)
        fail_if_strict(prediction, inherited->where);
    if (groups->text && *groups->text) {
        groups_read(catalog, prediction->setup, groups->text, list);
        if (list->refused)
            fail(prediction, groups->where, names_post_quantum(prediction, groups->text),
                 intern_printf("%s refuses this list of groups: %s.", library_name(prediction), list->refused));
        result->groups_known = !list->refused;
    } else if (!groups->text && inherited) {
        /* ML-KEM in the program's own list would stop it on an older OpenSSL. */
        gboolean is_new = releases_have(prediction->audit->facts, groups->where, OPENSSL_POST_QUANTUM) == SUPPORT_ALL;
        inherit(prediction->audit, groups, inherited, is_new ? "classical-fallback" : NULL);
        result->groups_known = *groups->text != '\0';
        if (list->refused)
            result->groups_note = intern_printf("%s drops this whole list, as %s, and uses its default groups.",
                                                library_name(prediction), list->refused);
    }
    if (!result->groups_known || result->groups_note || (groups->is_default && g_strcmp0(groups->text, "DEFAULT") == 0))
        groups_read(catalog, prediction->setup, groups_default(prediction->setup.generation), list);
}

static void choose_signers(Prediction *prediction)
{
    const Choice *own = &prediction->endpoint->signatures;
    const Choice *choice = own->text || !prediction->defaults ? own : &prediction->defaults->endpoint.signatures;
    prediction->signers_tls13 = KEYS_ANY;
    prediction->signers_earlier = KEYS_ANY & ~KEYS_POST_QUANTUM;
    if (!choice->text || !*choice->text)
        return;
    KeyKinds tls13 = 0, earlier = 0;
    g_auto(GStrv) words = g_strsplit(choice->text, ":", MOST_GROUPS);
    for (char **word = words; *word; word++) {
        const char *name = *word + strspn(*word, " ?");
        gboolean is_optional = strchr(*word, '?') && prediction->setup.generation != OPENSSL_BEFORE_3_3;
        gsize i = 0;
        while (g_ascii_strncasecmp(name, schemes[i].prefixes[0], strlen(schemes[i].prefixes[0])) != 0 &&
               !(schemes[i].prefixes[1] && g_str_has_prefix(name, schemes[i].prefixes[1])))
            i++;
        if (schemes[i].tls13 == KEYS_POST_QUANTUM && prediction->setup.generation != OPENSSL_FROM_3_5 &&
            !prediction->setup.providers && !is_optional) {
            if (choice == own)
                fail(prediction, own->where, TRUE, "OpenSSL before 3.5 refuses a list of signatures with ML-DSA.");
            return;
        }
        tls13 |= schemes[i].tls13;
        earlier |= schemes[i].earlier;
    }
    prediction->signers_tls13 &= tls13;
    prediction->signers_earlier &= earlier;
}

static void apply_suite_b(Prediction *prediction)
{
    Negotiation *result = prediction->result;
    const Choice *ciphers = &prediction->endpoint->ciphers;
    for (gsize i = 0; i < G_N_ELEMENTS(suite_b_modes) && !result->is_suite_b; i++) {
        if (!g_str_has_prefix(ciphers->text, suite_b_modes[i].prefix))
            continue;
        groups_read(prediction->audit->facts->catalog, prediction->setup, suite_b_modes[i].groups, &result->groups);
        prediction->endpoint->groups = (Choice){ciphers->where, suite_b_modes[i].groups};
        prediction->signers_tls13 = prediction->signers_earlier = suite_b_modes[i].keys;
        result->is_suite_b = result->groups_known = TRUE;
        result->groups_note = intern_printf("%s allows only %s, whatever any list of groups says.",
                                            suite_b_modes[i].prefix, suite_b_modes[i].groups);
    }
}

/* OpenSSL's default is 2: from 3.2 as it comes, and before that as the distributions build or configure it. */
static guint64 security_level(const Prediction *prediction, gboolean with_own_list)
{
    const char *lists[] = {with_own_list ? prediction->endpoint->ciphers.text : NULL,
                           prediction->defaults ? prediction->defaults->endpoint.ciphers.text : NULL};
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        if (lists[i] && strstr(lists[i], "@SECLEVEL="))
            return g_ascii_strtoull(g_strrstr(lists[i], "@SECLEVEL=") + strlen("@SECLEVEL="), NULL, 10);
    return 2;
}

static void load_certificates(Prediction *prediction)
{
    const TlsEndpoint *endpoint = prediction->endpoint;
    Location where = endpoint->certificate.file ? endpoint->certificate : endpoint->most.where;
    OpensslSetup setup = prediction->setup;
    if (endpoint->has_post_quantum_certificate && setup.generation != OPENSSL_FROM_3_5 &&
        !(setup.providers && setup.generation == OPENSSL_BEFORE_3_5))
        fail(prediction, where, TRUE, "OpenSSL before 3.5 cannot use a post-quantum certificate.");
    if ((endpoint->keys & KEY_OTHER_POST_QUANTUM) && setup.providers_known && !setup.providers)
        fail(prediction, where, FALSE, "TLS can use this key only through a provider, and none is activated.");
    if (endpoint->rsa_bits && endpoint->rsa_bits < LEAST_RSA_BITS_AT_LEVEL_2 &&
        security_level(prediction, endpoint->sets_ciphers_first) >= 2)
        fail(prediction, where, FALSE, "At its default security level OpenSSL refuses an RSA key under 2,048 bits.");
}

/* Returns why TLS 1.3 cannot work, or NULL. */
static const char *check_tls13(const Prediction *prediction, KeyKinds keys)
{
    if (!prediction->result->groups.has_tls13)
        return "none of the groups exists in it";
    return keys & prediction->signers_tls13 ? NULL : "no signature scheme that is allowed fits the key";
}

/* RSA key transport signs nothing, but OpenSSL 3.5 still wants a signature scheme for the key. */
static gboolean can_transport_keys(const Prediction *prediction, KeyKinds keys)
{
    keys &= prediction->setup.generation == OPENSSL_FROM_3_5 ? prediction->signers_earlier : KEYS_ANY;
    return (keys & KEY_RSA) && !prediction->endpoint->no_rsa_key;
}

/* Returns why the versions before TLS 1.3 cannot work, or NULL. */
static const char *check_earlier(const Prediction *prediction, KeyKinds keys)
{
    const TlsEndpoint *endpoint = prediction->endpoint;
    if (!(keys & ~KEYS_POST_QUANTUM))
        return "a post-quantum key cannot sign in it";
    KeyKinds signers = keys & prediction->signers_earlier;
    Suites usable = can_transport_keys(prediction, keys) ? SUITES_RSA : 0;
    Suites with_curve = prediction->result->groups.has_curve ? SUITES_ECDHE_RSA | SUITES_ECDHE_ECDSA : 0;
    if (signers & (KEY_RSA | KEY_RSA_PSS))
        usable |= (with_curve & SUITES_ECDHE_RSA) | (endpoint->no_dhe ? 0 : SUITES_DHE_RSA);
    if (signers & (KEYS_ECDSA | KEY_EDDSA))
        usable |= with_curve & SUITES_ECDHE_ECDSA;
    if ((usable & prediction->suites) || (keys & KEY_OTHER))
        return NULL;
    return !signers      ? "no signature scheme that is allowed fits the key"
           : !with_curve ? "none of the groups exists in it"
                         : "none of the ciphers fits the key";
}

/* OpenSSL 3 counts the MD5 and SHA-1 signatures of TLS 1.0 and 1.1 as too weak for any level but 0. */
static gboolean has_legacy_versions(const Prediction *prediction)
{
    const TlsEndpoint *endpoint = prediction->endpoint;
    return endpoint->is_client || endpoint->lowers_security_level || security_level(prediction, TRUE) == 0 ||
           ((prediction->suites & SUITES_RSA) && (!endpoint->keys || (endpoint->keys & KEY_RSA))) ||
           releases_have(prediction->audit->facts, endpoint->most.where, (Feature){"openssl", "refuses_sha1"}) ==
               SUPPORT_NONE;
}

static void find_working_versions(Prediction *prediction)
{
    Negotiation *result = prediction->result;
    const TlsEndpoint *endpoint = prediction->endpoint;
    /* A client offers what it allows, whatever its own key is. */
    gboolean needs_key = !endpoint->is_client || (!endpoint->password.file && !(endpoint->versions & VERSION_1_3) &&
                                                  !(endpoint->keys & ~KEYS_POST_QUANTUM));
    KeyKinds keys = endpoint->keys && needs_key ? endpoint->keys : KEYS_ANY;
    TlsVersions versions = endpoint->versions;
    const char *no_tls13 = versions & VERSION_1_3 ? check_tls13(prediction, keys) : NULL;
    const char *no_earlier = versions & VERSION_BEFORE_1_3 ? check_earlier(prediction, keys) : NULL;
    if (!no_earlier && (versions & VERSION_BEFORE_1_3) && !has_legacy_versions(prediction)) {
        versions &= VERSION_1_2 | VERSION_1_3;
        no_earlier = versions & VERSION_1_2 ? NULL : "OpenSSL 3 has it only with @SECLEVEL=0";
    }
    versions &= (no_tls13 ? 0 : VERSION_1_3) | (no_earlier ? 0 : VERSION_BEFORE_1_3);
    if (endpoint->versions && !versions)
        fail(prediction, endpoint->most.where, FALSE,
             intern_printf("No TLS version is left. %s %s",
                           no_tls13 ? intern_printf("TLS 1.3 cannot work: %s.", no_tls13) : "TLS 1.3 is off.",
                           no_earlier ? intern_printf("An older one cannot work: %s.", no_earlier)
                                      : "The older ones are off."));
    result->versions = versions ? versions : endpoint->versions;
    result->no_tls13 = versions ? no_tls13 : NULL;
    result->has_rsa_transport = (result->versions & VERSION_BEFORE_1_3) && (prediction->suites & SUITES_RSA) &&
                                can_transport_keys(prediction, keys);
    if (!result->has_rsa_transport)
        return;
    result->safer_ciphers = intern_printf("%s:!kRSA", endpoint->ciphers.text);
    if (!(read_suites(prediction->audit, result->safer_ciphers) & SUITES_ECDHE_RSA))
        result->safer_ciphers = "DEFAULT:!kRSA";
}

void negotiation_predict(Audit *audit, const TlsEndpoint *endpoint, const OpensslDefaults *defaults,
                         Generation generation, Negotiation *negotiation)
{
    *negotiation = (Negotiation){.endpoint = *endpoint};
    Prediction prediction = {audit,
                             defaults,
                             {generation, defaults ? defaults->providers : 0, defaults != NULL},
                             negotiation,
                             &negotiation->endpoint};
    if (defaults && defaults->bad_command.file)
        fail_if_strict(&prediction, defaults->bad_command);
    limit_versions(&prediction);
    choose_ciphers(&prediction);
    load_certificates(&prediction);
    choose_groups(&prediction);
    choose_signers(&prediction);
    apply_suite_b(&prediction);
    find_working_versions(&prediction);
}
