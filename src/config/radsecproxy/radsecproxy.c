/* What a radsecproxy configuration means, by radsecproxy.conf(5). It has no setting for groups, and none for versions
 * by default: OpenSSL's configuration decides both. */
#include "config/formats.h"

#include "base/names.h"
#include "config/releases.h"

#define REQUIRE "requiremessageauthenticator"

enum { LEAST_PSK_BYTES = 16 };

typedef struct {
    ConfigFacts *facts;
    const Setting *root;
    gboolean is_whole;          /* it is the main file, and every include was read */
    GHashTable *blocks;         /* those so far, by "TYPE NAME": a block must come before its use */
    GHashTable *described;      /* what describe_tls gave, by block, transport and side */
    GHashTable *used;           /* tls blocks */
    GHashTable *accounting;     /* names of the servers that get accounting requests */
    GHashTable *authenticating; /* and of those that get Access-Requests */
} Proxy;

/* For a setting that only releases with the feature `name` accept. A file that old releases refuse cannot be running on
 * one, so an unknown release is taken to be new enough. */
static void need_release(ConfigFacts *facts, Location where, const char *name)
{
    Feature feature = {"radsecproxy", name};
    const char *since = releases_since(facts, feature);
    if (!*since)
        return;
    Support answer = releases_have(facts, where, feature);
    gboolean is_unknown = releases_have(facts, where, (Feature){"radsecproxy", "psk"}) == SUPPORT_SOME;
    if (answer == SUPPORT_NONE && is_unknown)
        facts_add(facts, FACT_UNKNOWN_SETTING, where, "No radsecproxy up to 1.11.3 starts with this option here.");
    else if (answer == SUPPORT_NONE)
        facts_add(facts, FACT_FAULT, where, intern_printf("radsecproxy takes this setting only from %s on.", since));
    else if (answer == SUPPORT_SOME)
        facts_assume(facts, "%s is read by radsecproxy %s or later. An older one does not start with it.", where.file,
                     since);
}

/* data/implementations.csv has a fact BLOCK.OPTION for each option. An unknown name is never repeated: it may be a
 * misplaced secret. */
static void check_option(ConfigFacts *facts, const char *block, const Setting *option)
{
    g_autofree char *name = g_strjoin(".", block, option->name, NULL);
    const char *kind = releases_value(facts, "radsecproxy", name);
    const char *fault = !*kind ? "radsecproxy has no such option here."
                        : g_str_equal(kind, "switch") && !names_list_has("on off", option->value)
                            ? "radsecproxy takes only on or off here."
                        : g_str_equal(kind, "once") && tree_find(option->parent, option->name) != option
                            ? "This option is set again below, which radsecproxy refuses."
                            : NULL;
    if (fault)
        facts_add(facts, FACT_FAULT, option->where, fault);
    else
        need_release(facts, option->where, name);
}

static void check_options(ConfigFacts *facts, const Setting *root)
{
    for (const Setting *item = tree_first(root); item; item = item->next) {
        if (!item->children)
            check_option(facts, "top", item);
        else if (!names_list_has("client server realm tls rewrite", item->name))
            facts_add(facts, FACT_FAULT, item->where, "radsecproxy has no such type of block.");
        else
            for (const Setting *option = tree_first(item); option; option = option->next)
                check_option(facts, item->name, option);
    }
}

static gboolean is_set_to(const Setting *block, const char *name, const char *words)
{
    return tree_any(block, name) && names_list_has(words, tree_text(block, name));
}

static const Setting *find_block(const Proxy *proxy, const char *type, const char *name)
{
    g_autofree char *key = g_strjoin(" ", type, name, NULL);
    return g_hash_table_lookup(proxy->blocks, key);
}

static void add_missing(Proxy *proxy, Location where, const char *type)
{
    facts_add(proxy->facts, proxy->is_whole ? FACT_FAULT : FACT_UNKNOWN_SETTING, where,
              intern_printf("The %s block that this needs is not defined above it.", type));
}

/* 0 for an unknown name. DTLS 1.0 matches TLS 1.1. */
static TlsVersions version_of(const char *name, gboolean is_dtls, TlsVersions fallback)
{
    static const struct {
        const char *names;
        TlsVersions version;
    } versions[] = {{"SSL3 TLS1", VERSION_1_0},
                    {"TLS1_1 DTLS1", VERSION_1_1},
                    {"TLS1_2 DTLS1_2", VERSION_1_2},
                    {"TLS1_3", VERSION_1_3}};
    for (gsize i = 0; i < G_N_ELEMENTS(versions); i++)
        if (*name && names_list_has(versions[i].names, name) && (g_ascii_tolower(*name) == 'd') == is_dtls)
            return versions[i].version;
    return *name ? 0 : fallback;
}

/* VERSION, or LEAST:MOST where either may be empty. 0 where radsecproxy refuses it. */
static TlsVersions range_of(const char *text, gboolean is_dtls)
{
    g_auto(GStrv) ends = g_strsplit(text, ":", 2);
    if (!ends[0])
        return 0;
    return endpoint_range(version_of(ends[0], is_dtls, is_dtls ? VERSION_1_1 : VERSION_1_0),
                          version_of(ends[1] ? ends[1] : ends[0], is_dtls, is_dtls ? VERSION_1_2 : VERSION_1_3));
}

static void check_tls_block(Proxy *proxy, const Setting *tls)
{
    if (!tree_any(tls, "certificatefile"))
        need_release(proxy->facts, tls->where, "psk");
    else if (!tree_any(tls, "certificatekeyfile") || !tree_any(tls, "cacertificatefile cacertificatepath"))
        facts_add(proxy->facts, FACT_FAULT, tls->where,
                  "CertificateFile needs CertificateKeyFile, and a file or path of CAs.");
    else
        private_key_check(proxy->facts, tree_location(tls, "certificatekeyfile"), tree_text(tls, "certificatekeyfile"),
                          tree_text(tls, "certificatefile"));
    const Setting *stream = tree_any(tls, "tlsversion"), *datagram = tree_any(tls, "dtlsversion");
    if (stream && !range_of(stream->value, FALSE))
        facts_add(proxy->facts, FACT_FAULT, tree_location(tls, "tlsversion"),
                  "TLSVersion takes TLS1 to TLS1_3, or a range of them.");
    if (datagram && !range_of(datagram->value, TRUE))
        facts_add(proxy->facts, FACT_FAULT, tree_location(tls, "dtlsversion"),
                  "DTLSVersion takes DTLS1, DTLS1_2 or a range of them.");
    /* DTLS numbers its versions downwards, which older releases take for a reversed range. */
    if (is_set_to(tls, "dtlsversion", "DTLS1:DTLS1_2"))
        need_release(proxy->facts, tree_location(tls, "dtlsversion"), "dtls_version_range");
}

static TlsEndpoint read_endpoint(const Setting *tls, gboolean is_dtls)
{
    const char *name = is_dtls ? "dtlsversion" : "tlsversion", *range = tree_text(tls, name);
    Location where = tree_location(tls, name);
    where.format = is_dtls ? "radsecproxy-dtls" : where.format;
    TlsEndpoint endpoint = endpoint_new(where);
    endpoint.on_openssl = endpoint.is_radsec = TRUE;
    endpoint.versions = range_of(range ? range : ":", is_dtls);
    endpoint.forced = range || is_dtls ? VERSION_ANY : 0;
    endpoint.most.is_default = endpoint.least.is_default = !range && !is_dtls;
    endpoint.groups.where = tls->where;
    endpoint.ciphers = (Choice){tree_location(tls, "cipherlist"), g_intern_string(tree_text(tls, "cipherlist")),
                                !tree_any(tls, "cipherlist")};
    return endpoint;
}

/* `serves` where the peers are clients. Returns the option that names the public CAs, or NULL. */
static const char *describe_tls(Proxy *proxy, const Setting *tls, gboolean is_dtls, gboolean serves)
{
    gpointer key = (gpointer)intern_printf("%p %d %d", (const void *)tls, is_dtls, serves), known = NULL;
    if (g_hash_table_lookup_extended(proxy->described, key, NULL, &known))
        return known;
    ConfigFacts *facts = proxy->facts;
    CertificateUse peers = serves ? USE_CLIENT_CA : USE_SERVER_CA;
    Certificates own = certificates_add_setting(facts, tls, "certificatefile", serves ? USE_SERVER : USE_CLIENT);
    Certificates in_file = certificates_add_setting(facts, tls, "cacertificatefile", peers);
    Certificates in_folder = certificates_add_setting(facts, tls, "cacertificatepath", peers);
    TlsEndpoint endpoint = read_endpoint(tls, is_dtls);
    endpoint.no_rsa_key = serves && !own.may_be_rsa;
    /* Towards a server, the server's key picks the cipher. */
    endpoint.keys = serves || (own.key & KEYS_POST_QUANTUM) ? own.key : 0;
    endpoint.rsa_bits = own.key == KEY_RSA ? own.key_bits : 0;
    endpoint.certificate = tree_location(tls, "certificatefile");
    endpoint.has_post_quantum_certificate = own.has_post_quantum;
    endpoint_add(facts, &endpoint);
    const char *public_cas = in_file.has_public     ? "cacertificatefile"
                             : in_folder.has_public ? "cacertificatepath"
                                                    : NULL;
    g_hash_table_insert(proxy->described, key, (gpointer)public_cas);
    g_hash_table_add(proxy->used, (gpointer)tls);
    return public_cas;
}

/* The certificate must have the peer's host name or address, but not where that is a range of addresses. */
static gboolean checks_name(const Setting *peer)
{
    gboolean has_range = !tree_any(peer, "host") && strchr(peer->value, '/');
    for (const Setting *option = tree_first(peer); option; option = option->next)
        has_range |= g_str_equal(option->name, "host") && strchr(option->value, '/');
    return !is_set_to(peer, "certificatenamecheck", "off") && (!has_range || tree_any(peer, "servername"));
}

static void describe_trust(Proxy *proxy, const Setting *peer, const Setting *tls, const char *public_cas)
{
    gboolean matches = tree_any(peer, "matchcertificateattribute") != NULL;
    PeerTrust trust = {
        .is_radsec = TRUE, .checks_name = checks_name(peer), .checks_more = matches || tree_any(tls, "policyoid")};
    if (public_cas)
        trust.public_cas = tree_location(tls, public_cas);
    if (g_str_equal(peer->name, "server") && !trust.checks_name && !matches)
        trust.any_server = tree_location(peer, "certificatenamecheck");
    endpoint_add_trust(proxy->facts, trust);
}

/* TLS-PSK is TLS 1.3 with a key exchange, and needs no tls block. */
static void describe_psk(Proxy *proxy, const Setting *peer)
{
    Location where = tree_location(peer, "pskkey");
    if (strlen(tree_text(peer, "pskkey")) < LEAST_PSK_BYTES)
        facts_add(proxy->facts, FACT_FAULT, where, "PSKkey needs 16 bytes or more.");
    if (g_str_equal(peer->name, "server") && !tree_any(peer, "pskidentity"))
        facts_add(proxy->facts, FACT_FAULT, where, "A server's PSKkey needs a PSKidentity.");
    facts_add(proxy->facts, FACT_UNKNOWN_SETTING, where, "How hard a TLS-PSK key is to guess is not judged.");
    TlsEndpoint endpoint = endpoint_new(where);
    endpoint.on_openssl = endpoint.is_radsec = TRUE;
    endpoint.versions = endpoint.forced = VERSION_1_3;
    endpoint_add(proxy->facts, &endpoint);
}

/* The secret is fixed by RFC 6614 and RFC 7360, and protects nothing. */
static void describe_radsec(Proxy *proxy, const Setting *peer)
{
    gboolean serves = g_str_equal(peer->name, "client");
    const char *name = tree_text(peer, "tls");
    const Setting *tls = find_block(proxy, "tls", name ? name : serves ? "defaultClient" : "defaultServer");
    tls = tls || name ? tls : find_block(proxy, "tls", "default");
    facts_add(proxy->facts, FACT_RADSEC, peer->where, NULL);
    if (!tls && (name || !tree_any(peer, "pskkey")))
        add_missing(proxy, tree_location(peer, "tls"), "tls");
    else if (tree_any(peer, "pskkey"))
        describe_psk(proxy, peer);
    else if (!tree_any(tls, "certificatefile"))
        facts_add(proxy->facts, FACT_FAULT, peer->where, "It has no PSKkey, and its tls block no certificate.");
    else
        describe_trust(proxy, peer, tls, describe_tls(proxy, tls, is_set_to(peer, "type", "dtls"), serves));
}

/* RequireMessageAuthenticatorProxy covers only requests with Proxy-State, and trusts the client to add no other. */
static void describe_plain(Proxy *proxy, const Setting *peer)
{
    if (!tree_any(peer, "secret")) {
        facts_add(proxy->facts, FACT_FAULT, peer->where, "UDP and TCP need a secret.");
        return;
    }
    facts_add_radius(proxy->facts, tree_location(peer, "secret"), tree_text(peer, "secret"));
    if (is_set_to(tree_any(peer, REQUIRE) ? peer : proxy->root, REQUIRE, "on") ||
        (g_str_equal(peer->name, "server") && g_hash_table_contains(proxy->accounting, peer->value) &&
         !g_hash_table_contains(proxy->authenticating, peer->value)))
        return;
    /* Older releases do not start with the option, so it counts as available only where every release has it. */
    gboolean has_option =
        releases_have(proxy->facts, peer->where, (Feature){"radsecproxy", "client." REQUIRE}) == SUPPORT_ALL;
    facts_add(proxy->facts, FACT_OPTIONAL_MESSAGE_AUTHENTICATOR, tree_location(peer, REQUIRE),
              has_option ? NULL : "It is off by default, and before 1.11 radsecproxy cannot require it.")
        ->requirement = has_option ? REQUIREMENT_AVAILABLE : REQUIREMENT_IN_LATER_RELEASE;
}

static void describe_peer(Proxy *proxy, const Setting *peer)
{
    if (is_set_to(peer, "type", "tls dtls"))
        describe_radsec(proxy, peer);
    else if (is_set_to(peer, "type", "udp tcp"))
        describe_plain(proxy, peer);
    else
        facts_add(proxy->facts, FACT_FAULT, tree_location(peer, "type"), "The type must be UDP, TCP, TLS or DTLS.");
    if (tree_any(peer, "dynamiclookupcommand"))
        facts_add(proxy->facts, FACT_UNKNOWN_SETTING, tree_location(peer, "dynamiclookupcommand"),
                  "Servers, with their settings, are looked up at run time.");
}

static void check_references(Proxy *proxy, const Setting *block)
{
    for (const Setting *option = tree_first(block); option; option = option->next) {
        const char *type = names_list_has("server accountingserver", option->name)        ? "server"
                           : names_list_has("rewrite rewritein rewriteout", option->name) ? "rewrite"
                                                                                          : NULL;
        if (!type || find_block(proxy, type, option->value))
            continue;
        /* Before 1.10.1 a missing rewrite block is passed over. */
        if (g_str_equal(type, "server") ||
            releases_have(proxy->facts, option->where, (Feature){"radsecproxy", "needs_rewrite_block"}) != SUPPORT_NONE)
            add_missing(proxy, option->where, type);
    }
}

/* Returns the set of servers that realms name with the option `name`. */
static GHashTable *list_servers(const Setting *root, const char *name)
{
    GHashTable *servers = g_hash_table_new(g_str_hash, g_str_equal);
    for (const Setting *block = tree_first(root); block; block = block->next)
        for (const Setting *option = tree_first(block); option; option = option->next)
            if (g_str_equal(option->name, name))
                g_hash_table_add(servers, option->value);
    return servers;
}

static void describe_blocks(Proxy *proxy)
{
    for (Setting *block = tree_first(proxy->root); block; block = block->next) {
        if (!block->children || !names_list_has("client server realm tls rewrite", block->name))
            continue;
        block->where.name = intern_printf("%s %s", block->name, block->value);
        check_references(proxy, block);
        if (g_str_equal(block->name, "tls"))
            check_tls_block(proxy, block);
        else if (names_list_has("client server", block->name))
            describe_peer(proxy, block);
        if (!g_hash_table_contains(proxy->blocks, block->where.name))
            g_hash_table_insert(proxy->blocks, (gpointer)block->where.name, block);
    }
    /* Their peers may be in another file. */
    for (const Setting *block = tree_first(proxy->root); block && !proxy->is_whole; block = block->next)
        if (tree_is(block, "tls") && !g_hash_table_contains(proxy->used, block))
            describe_tls(proxy, block, FALSE, TRUE);
}

void radsecproxy_describe(ConfigFacts *facts, Setting *root)
{
    Location where = root->where;
    g_autoptr(GHashTable) blocks = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) accounting = list_servers(root, "accountingserver"),
                          authenticating = list_servers(root, "server");
    g_autoptr(GHashTable) described = g_hash_table_new(NULL, NULL), used = g_hash_table_new(NULL, NULL);
    gboolean can_run = tree_section(root, "client") && tree_section(root, "realm");
    gboolean is_main = can_run || g_str_has_suffix(where.file, "radsecproxy.conf");
    Proxy proxy = {facts, root, is_main && !root->unresolved, blocks, described, used, accounting, authenticating};
    check_options(facts, root);
    describe_blocks(&proxy);
    if (proxy.is_whole && !can_run)
        facts_add(facts, FACT_FAULT, where, "radsecproxy does not start without a client block and a realm block.");
    else if (!is_main && !tree_section(root, "client") && !tree_section(root, "server") && !tree_section(root, "tls"))
        facts_add(facts, FACT_UNKNOWN_SETTING, where, "The file has no client, server or tls block.");
}
