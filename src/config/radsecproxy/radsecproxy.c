/* What a radsecproxy configuration means, by radsecproxy.conf(5). It has no setting for groups, and none for versions
 * by default: OpenSSL's configuration decides both. */
#include "config/formats.h"

#include "base/names.h"
#include "commands/audit/private_key.h"
#include "commands/audit/releases.h"
#include "config/radsecproxy/options.h"
#include "config/radsecproxy/syntax.h"

#define REQUIRE "requiremessageauthenticator"

enum { LEAST_PSK_BYTES = 16 };

typedef struct {
    Audit *audit;
    const Setting *root;
    gboolean is_whole;      /* and not a part that another file includes, nor lacking one */
    GHashTable *blocks;     /* those so far, by "TYPE NAME": a block must come before its use */
    GHashTable *judged;     /* what judge_tls gave, by block, transport and side */
    GHashTable *used;       /* tls blocks */
    GHashTable *accounting; /* names of the servers that get nothing but accounting */
} Proxy;

static gboolean is_set_to(const Setting *block, const char *name, const char *words)
{
    return tree_any(block, name) && names_list_has(words, tree_text(block, name));
}

static void refuse(Proxy *proxy, Site place, const char *cause)
{
    audit_report(proxy->audit, place, "cannot-authenticate", cause);
}

static const Setting *find_block(const Proxy *proxy, const char *type, const char *name)
{
    g_autofree char *key = g_strjoin(" ", type, name, NULL);
    return g_hash_table_lookup(proxy->blocks, key);
}

static void report_missing(Proxy *proxy, Site place, const char *type)
{
    audit_report(proxy->audit, place, proxy->is_whole ? "cannot-authenticate" : "unknown-setting",
                 intern_printf("The %s block that this needs is not defined above it.", type));
}

/* 0 for an unknown name. DTLS 1.0 matches TLS 1.1. */
static TlsVersions version_of(const char *name, gboolean is_dtls, TlsVersions unsaid)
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
    return *name ? 0 : unsaid;
}

/* VERSION, or LEAST:MOST where either may be empty. 0 where radsecproxy refuses it. */
static TlsVersions range_of(const char *text, gboolean is_dtls)
{
    g_auto(GStrv) ends = g_strsplit(text, ":", 2);
    if (!ends[0])
        return 0;
    return handshake_range(version_of(ends[0], is_dtls, is_dtls ? VERSION_1_1 : VERSION_1_0),
                           version_of(ends[1] ? ends[1] : ends[0], is_dtls, is_dtls ? VERSION_1_2 : VERSION_1_3));
}

static void check_tls_block(Proxy *proxy, const Setting *tls)
{
    if (!tree_any(tls, "certificatefile"))
        radsecproxy_need_release(proxy->audit, tls->place, "1.11.0");
    else if (!tree_any(tls, "certificatekeyfile") || !tree_any(tls, "cacertificatefile cacertificatepath"))
        refuse(proxy, tls->place, "CertificateFile needs CertificateKeyFile, and a file or path of CAs.");
    else
        private_key_check(proxy->audit, tree_place(tls, "certificatekeyfile"), tree_text(tls, "certificatekeyfile"),
                          tree_text(tls, "certificatefile"));
    const Setting *stream = tree_any(tls, "tlsversion"), *datagram = tree_any(tls, "dtlsversion");
    if (stream && !range_of(stream->value, FALSE))
        refuse(proxy, tree_place(tls, "tlsversion"), "TLSVersion takes TLS1 to TLS1_3, or a range of them.");
    if (datagram && !range_of(datagram->value, TRUE))
        refuse(proxy, tree_place(tls, "dtlsversion"), "DTLSVersion takes DTLS1, DTLS1_2 or a range of them.");
    /* DTLS numbers its versions downwards, which older releases take for a reversed range. */
    if (is_set_to(tls, "dtlsversion", "DTLS1:DTLS1_2"))
        radsecproxy_need_release(proxy->audit, tree_place(tls, "dtlsversion"), "1.11.3");
}

static Handshake new_handshake(Site place)
{
    Handshake handshake = handshake_new(place);
    handshake.on_openssl = TRUE;
    handshake.is_radsec = TRUE;
    return handshake;
}

static Handshake read_handshake(const Setting *tls, gboolean is_dtls)
{
    const char *name = is_dtls ? "dtlsversion" : "tlsversion", *range = tree_text(tls, name);
    Site place = tree_place(tls, name);
    place.format = is_dtls ? "radsecproxy-dtls" : place.format;
    Handshake handshake = new_handshake(place);
    handshake.versions = range_of(range ? range : ":", is_dtls);
    handshake.insisted = range || is_dtls ? VERSION_ANY : 0;
    handshake.most.unsaid = handshake.least.unsaid = !range && !is_dtls;
    handshake.groups.place = tls->place;
    handshake.ciphers = (Choice){tree_place(tls, "cipherlist"), g_intern_string(tree_text(tls, "cipherlist")),
                                 !tree_any(tls, "cipherlist")};
    return handshake;
}

static Certificates judge_file(Audit *audit, const Setting *tls, const char *name, CertificateUse use)
{
    return tree_any(tls, name) ? certificates_judge_file(audit, tree_place(tls, name), use, tree_text(tls, name))
                               : (Certificates){0};
}

/* `serves` where the peers are clients. Gives the option that names the public CAs, or NULL. */
static const char *judge_tls(Proxy *proxy, const Setting *tls, gboolean is_dtls, gboolean serves)
{
    gpointer key = (gpointer)intern_printf("%p %d %d", (const void *)tls, is_dtls, serves), known = NULL;
    if (g_hash_table_lookup_extended(proxy->judged, key, NULL, &known))
        return known;
    Audit *audit = proxy->audit;
    CertificateUse peers = serves ? USE_CLIENT_CA : USE_SERVER_CA;
    Certificates own = judge_file(audit, tls, "certificatefile", serves ? USE_SERVER : USE_CLIENT);
    Certificates in_file = judge_file(audit, tls, "cacertificatefile", peers);
    Certificates in_folder = judge_file(audit, tls, "cacertificatepath", peers);
    Handshake handshake = read_handshake(tls, is_dtls);
    handshake.no_rsa_key = serves && !own.may_be_rsa;
    /* Towards a server, the server's key picks the cipher. */
    handshake.keys = serves || (own.key & KEYS_POST_QUANTUM) ? own.key : 0;
    handshake.rsa_bits = own.key == KEY_RSA ? own.key_bits : 0;
    handshake.certificate = tree_place(tls, "certificatefile");
    handshake.has_post_quantum_certificate = own.has_post_quantum;
    handshake_add(audit, &handshake);
    const char *public_cas = in_file.has_public     ? "cacertificatefile"
                             : in_folder.has_public ? "cacertificatepath"
                                                    : NULL;
    g_hash_table_insert(proxy->judged, key, (gpointer)public_cas);
    g_hash_table_add(proxy->used, (gpointer)tls);
    return public_cas;
}

/* The certificate must have the peer's host name or address, but not where that is a range of addresses. */
static gboolean checks_name(const Setting *peer)
{
    gboolean has_range = !tree_any(peer, "host") && strchr(peer->value, '/');
    for (guint i = 0; i < peer->children->len; i++) {
        const Setting *option = peer->children->pdata[i];
        has_range |= g_str_equal(option->name, "host") && strchr(option->value, '/');
    }
    return !is_set_to(peer, "certificatenamecheck", "off") && (!has_range || tree_any(peer, "servername"));
}

static void judge_trust(Proxy *proxy, const Setting *peer, const Setting *tls, const char *public_cas)
{
    gboolean matches = tree_any(peer, "matchcertificateattribute") != NULL;
    if (public_cas && checks_name(peer))
        audit_report(proxy->audit, tree_place(tls, public_cas), "unknown-certificate", "A public CA is trusted.");
    else if (public_cas)
        rules_judge_public_cas(proxy->audit, tree_place(tls, public_cas), "radsec-open-peer",
                               matches || tree_any(tls, "policyoid"));
    else if (g_str_equal(peer->name, "server") && !checks_name(peer) && !matches)
        audit_report(proxy->audit, tree_place(peer, "certificatenamecheck"), "no-server-name", NULL);
}

/* TLS-PSK is TLS 1.3 with a key exchange, and needs no tls block. */
static void judge_psk(Proxy *proxy, const Setting *peer)
{
    Site place = tree_place(peer, "pskkey");
    if (strlen(tree_text(peer, "pskkey")) < LEAST_PSK_BYTES)
        refuse(proxy, place, "PSKkey needs 16 bytes or more.");
    if (g_str_equal(peer->name, "server") && !tree_any(peer, "pskidentity"))
        refuse(proxy, place, "A server's PSKkey needs a PSKidentity.");
    audit_report(proxy->audit, place, "unknown-setting", "How hard a TLS-PSK key is to guess is not judged.");
    Handshake handshake = new_handshake(place);
    handshake.versions = handshake.insisted = VERSION_1_3;
    handshake_add(proxy->audit, &handshake);
}

/* The secret is fixed by RFC 6614 and RFC 7360, and protects nothing. */
static void judge_radsec(Proxy *proxy, const Setting *peer)
{
    gboolean serves = g_str_equal(peer->name, "client");
    const char *name = tree_text(peer, "tls");
    const Setting *tls = find_block(proxy, "tls", name ? name : serves ? "defaultClient" : "defaultServer");
    tls = tls || name ? tls : find_block(proxy, "tls", "default");
    audit_hold(proxy->audit, peer->place, (Asset){ASSET_PROTOCOL, "RadSec"});
    if (!tls && (name || !tree_any(peer, "pskkey")))
        report_missing(proxy, tree_place(peer, "tls"), "tls");
    else if (tree_any(peer, "pskkey"))
        judge_psk(proxy, peer);
    else if (!tree_any(tls, "certificatefile"))
        refuse(proxy, peer->place, "It has no PSKkey, and its tls block no certificate.");
    else
        judge_trust(proxy, peer, tls, judge_tls(proxy, tls, is_set_to(peer, "type", "dtls"), serves));
}

/* RequireMessageAuthenticatorProxy covers only requests with Proxy-State, and trusts the client to add no other. */
static void judge_plain(Proxy *proxy, const Setting *peer)
{
    if (!tree_any(peer, "secret")) {
        refuse(proxy, peer->place, "UDP and TCP need a secret.");
        return;
    }
    rules_judge_radius(proxy->audit, tree_place(peer, "secret"), tree_text(peer, "secret"));
    if (is_set_to(tree_any(peer, REQUIRE) ? peer : proxy->root, REQUIRE, "on") ||
        (g_str_equal(peer->name, "server") && g_hash_table_contains(proxy->accounting, peer->value)))
        return;
    /* Older releases do not start with the option, so it is advised only where it is sure to work. */
    gboolean has_option = releases_have(proxy->audit, peer->place, PROGRAM_RADSECPROXY, "1.11.0") == ANSWER_YES;
    audit_report_row(proxy->audit, tree_place(peer, REQUIRE), "no-message-authenticator",
                     has_option ? NULL : "It is off by default, and before 1.11 radsecproxy cannot require it.",
                     has_option ? "no-message-authenticator" : "no-message-authenticator-before-1.11", NULL);
}

static void judge_peer(Proxy *proxy, const Setting *peer)
{
    if (is_set_to(peer, "type", "tls dtls"))
        judge_radsec(proxy, peer);
    else if (is_set_to(peer, "type", "udp tcp"))
        judge_plain(proxy, peer);
    else
        refuse(proxy, tree_place(peer, "type"), "The type must be UDP, TCP, TLS or DTLS.");
    if (tree_any(peer, "dynamiclookupcommand"))
        audit_report(proxy->audit, tree_place(peer, "dynamiclookupcommand"), "unknown-setting",
                     "Servers, with their settings, are looked up at run time.");
}

static void check_references(Proxy *proxy, const Setting *block)
{
    for (guint i = 0; i < block->children->len; i++) {
        const Setting *option = block->children->pdata[i];
        const char *type = names_list_has("server accountingserver", option->name)        ? "server"
                           : names_list_has("rewrite rewritein rewriteout", option->name) ? "rewrite"
                                                                                          : NULL;
        if (!type || find_block(proxy, type, option->value))
            continue;
        /* Before 1.10.1 a missing rewrite block is passed over. */
        if (g_str_equal(type, "server") ||
            releases_have(proxy->audit, option->place, PROGRAM_RADSECPROXY, "1.10.1") != ANSWER_NO)
            report_missing(proxy, option->place, type);
    }
}

static void note_servers(Proxy *proxy, const char *name, gboolean (*note)(GHashTable *, gconstpointer))
{
    for (guint i = 0; i < proxy->root->children->len; i++) {
        const Setting *block = proxy->root->children->pdata[i];
        for (guint j = 0; block->children && j < block->children->len; j++) {
            const Setting *option = block->children->pdata[j];
            if (g_str_equal(option->name, name))
                note(proxy->accounting, option->value);
        }
    }
}

static gboolean add_name(GHashTable *names, gconstpointer name)
{
    return g_hash_table_add(names, (gpointer)name);
}

static void judge_blocks(Proxy *proxy)
{
    const GPtrArray *items = proxy->root->children;
    for (guint i = 0; i < items->len; i++) {
        Setting *block = items->pdata[i];
        if (!block->children || !names_list_has("client server realm tls rewrite", block->name))
            continue;
        block->place.name = intern_printf("%s %s", block->name, block->value);
        check_references(proxy, block);
        if (g_str_equal(block->name, "tls"))
            check_tls_block(proxy, block);
        else if (names_list_has("client server", block->name))
            judge_peer(proxy, block);
        if (!g_hash_table_contains(proxy->blocks, block->place.name))
            g_hash_table_insert(proxy->blocks, (gpointer)block->place.name, block);
    }
    /* Their peers may be in another file. */
    for (guint i = 0; i < items->len && !proxy->is_whole; i++) {
        const Setting *block = items->pdata[i];
        if (block->children && g_str_equal(block->name, "tls") && !g_hash_table_contains(proxy->used, block))
            judge_tls(proxy, block, FALSE, TRUE);
    }
}

gboolean radsecproxy_read(Audit *audit, Site place, char *text, GError **error)
{
    place.part = "radius";
    g_autoptr(Setting) root = radsecproxy_parse(audit, place, text, error);
    if (!root)
        return FALSE;
    g_autoptr(GHashTable) blocks = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) accounting = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) judged = g_hash_table_new(NULL, NULL), used = g_hash_table_new(NULL, NULL);
    gboolean can_run = tree_section(root, "client") && tree_section(root, "realm");
    gboolean is_main = can_run || g_str_has_suffix(place.file, "radsecproxy.conf");
    Proxy proxy = {audit, root, is_main && !root->unresolved, blocks, judged, used, accounting};
    note_servers(&proxy, "accountingserver", add_name);
    note_servers(&proxy, "server", g_hash_table_remove);
    radsecproxy_check_options(audit, root);
    judge_blocks(&proxy);
    if (proxy.is_whole && !can_run)
        refuse(&proxy, place, "radsecproxy does not start without a client block and a realm block.");
    else if (!is_main && !tree_section(root, "client") && !tree_section(root, "server") && !tree_section(root, "tls"))
        audit_report(audit, place, "unknown-setting", "The file has no client, server or tls block.");
    return TRUE;
}
