#include "assess/audit/certificates.h"

#include <openssl/pkcs12.h>
#include <openssl/x509v3.h>

#include "assess/audit/tree.h"
#include "base/names.h"
#include "crypto/pem.h"

/* Factored in public, or within reach: the record is 829 bits. */
enum { LEAST_RSA_BITS = 1024 };

/* More than this in one place are a system's public roots, which are some 150. */
enum { MOST_PRIVATE_CAS = 50 };
#define PUBLIC_PATHS                                                                                                   \
    "/etc/ssl/certs /etc/ssl/certs/ /etc/ssl/certs/ca-certificates.crt /etc/ssl/cert.pem /etc/ssl/ca-bundle.pem "      \
    "/etc/pki/tls/certs/ca-bundle.crt /etc/pki/tls/cert.pem /etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem"

typedef struct {
    Asset asset;
    Asset key;
    Asset signature;
    gboolean is_ca;
    gboolean is_client;
    KeyKinds kind;
    guint bits;
    const char *prehash; /* its algorithm of that kind, or NULL */
    gboolean is_weak;
    const char *lapse;
    gboolean has_issuer; /* in the same file, or itself */
} Link;

/* How many certificates of one file have a weakness, and the first of them. */
typedef struct {
    const char *id;
    guint count;
    const char *first;
} Tally;

static gboolean is_classical(int key_type)
{
    static const int types[] = {NID_rsaEncryption, NID_rsassaPss, NID_rsa,   NID_X9_62_id_ecPublicKey,
                                NID_dsa,           NID_ED25519,   NID_ED448, NID_X25519,
                                NID_X448,          NID_sm2};
    for (gsize i = 0; i < G_N_ELEMENTS(types); i++)
        if (types[i] == key_type)
            return TRUE;
    return FALSE;
}

/* HashML-DSA (FIPS 204) and HashSLH-DSA (FIPS 205) have the identifiers 32 to 46 under NIST's sigAlgs. Gives the
 * security category, or 0 for any other algorithm. */
static guint prehash_level(const ASN1_OBJECT *object)
{
    static const guint8 arc[] = {0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04, 0x03};
    static const guint8 levels[] = {2, 3, 5, 1, 1, 3, 3, 5, 5, 1, 1, 3, 3, 5, 5};
    const guint8 *der = OBJ_get0_data(object);
    if (OBJ_length(object) != sizeof arc + 1 || memcmp(der, arc, sizeof arc) != 0)
        return 0;
    guint index = der[sizeof arc] - 32U;
    return index < sizeof levels ? levels[index] : 0;
}

/* A post-quantum key and its signatures share one identifier, by which a provider knows the algorithm. */
static Asset identify(const Audit *audit, const ASN1_OBJECT *object, int key_type, const char *name)
{
    Asset asset = {ASSET_SIGNATURE, name, is_classical(key_type) ? STRENGTH_CLASSICAL : STRENGTH_UNKNOWN};
    if (prehash_level(object))
        return (Asset){ASSET_SIGNATURE, name, STRENGTH_QUANTUM_SAFE, prehash_level(object)};
    char identifier[128] = "";
    if (asset.strength == STRENGTH_CLASSICAL || OBJ_obj2txt(identifier, sizeof identifier, object, 1) <= 0)
        return asset;
    EVP_KEYMGMT *manager = EVP_KEYMGMT_fetch(audit->library->context, identifier, NULL);
    for (guint i = 0; manager && i < audit->catalog->algorithms->len; i++) {
        const Algorithm *known = audit->catalog->algorithms->pdata[i];
        if (known->level > 0 && EVP_KEYMGMT_is_a(manager, known->key_type))
            asset = (Asset){known->kind == ALGORITHM_KEM ? ASSET_GROUP : ASSET_SIGNATURE, known->name,
                            STRENGTH_QUANTUM_SAFE, known->level};
    }
    EVP_KEYMGMT_free(manager);
    return asset;
}

static const char *fingerprint(Audit *audit, X509 *certificate, GChecksumType type)
{
    guint8 *der = NULL;
    int size = i2d_X509(certificate, &der);
    char *hex = g_compute_checksum_for_data(type, der, (gsize)MAX(size, 0));
    OPENSSL_free(der);
    const char *interned = g_intern_string(hex);
    g_hash_table_add(audit->fingerprints, hex);
    return interned;
}

static const char *time_text(const ASN1_TIME *time)
{
    struct tm parts;
    if (!ASN1_TIME_to_tm(time, &parts))
        return NULL;
    return intern_printf("%04d-%02d-%02dT%02d:%02d:%02dZ", parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday,
                         parts.tm_hour, parts.tm_min, parts.tm_sec);
}

static const char *issuer_name(X509 *certificate)
{
    g_autoptr(BIO) out = BIO_new(BIO_s_mem());
    X509_NAME_print_ex(out, X509_get_issuer_name(certificate), 0, XN_FLAG_RFC2253 & ~ASN1_STRFLGS_ESC_MSB);
    g_autofree char *name = pem_take_text(out);
    return g_intern_string(name);
}

static KeyKinds kind_of(int type, const EVP_PKEY *key, Strength strength)
{
    char curve[64] = "";
    switch (type) {
    case NID_rsaEncryption:
        return KEY_RSA;
    case NID_rsassaPss:
        return KEY_RSA_PSS;
    case NID_ED25519:
    case NID_ED448:
        return KEY_EDDSA;
    case NID_ML_DSA_44:
    case NID_ML_DSA_65:
    case NID_ML_DSA_87:
        return KEY_ML_DSA;
    case NID_X9_62_id_ecPublicKey:
        if (key)
            EVP_PKEY_get_group_name(key, curve, sizeof curve, NULL);
        return g_str_equal(curve, SN_X9_62_prime256v1) ? KEY_P256
               : g_str_equal(curve, SN_secp384r1)      ? KEY_P384
               : g_str_equal(curve, SN_secp521r1)      ? KEY_P521
                                                       : KEY_OTHER;
    default:
        return strength == STRENGTH_QUANTUM_SAFE ? KEY_OTHER_POST_QUANTUM : KEY_OTHER;
    }
}

/* As the end of a sentence about the certificate; NULL while it is valid. */
static const char *find_lapse(const X509 *certificate)
{
    const ASN1_TIME *start = X509_get0_notBefore(certificate), *end = X509_get0_notAfter(certificate);
    if (X509_cmp_current_time(end) < 0 && time_text(end))
        return intern_printf("expired on %.10s", time_text(end));
    if (X509_cmp_current_time(start) > 0 && time_text(start))
        return intern_printf("is not valid before %.10s", time_text(start));
    return NULL;
}

static Link describe(Audit *audit, const GPtrArray *chain, X509 *certificate)
{
    CertificateFacts facts = chain_describe(audit->catalog, certificate, FALSE);
    ASN1_OBJECT *key = NULL;
    X509_PUBKEY_get0_param(&key, NULL, NULL, NULL, X509_get_X509_PUBKEY(certificate));
    const X509_ALGOR *signature = NULL;
    X509_get0_signature(NULL, &signature, certificate);
    int digest = NID_undef, signer = NID_undef, key_type = OBJ_obj2nid(key);
    OBJ_find_sigid_algs(OBJ_obj2nid(signature->algorithm), &digest, &signer);
    const EVP_PKEY *decoded = X509_get0_pubkey(certificate);
    Link link = {
        .key = identify(audit, key, key_type, facts.key_name),
        .signature = identify(audit, signature->algorithm, signer, facts.signature_name),
        .is_ca = X509_check_ca(certificate) != 0,
        .is_client = (X509_get_extended_key_usage(certificate) & (XKU_SSL_CLIENT | XKU_SSL_SERVER)) == XKU_SSL_CLIENT,
        .bits = decoded ? (guint)EVP_PKEY_get_bits(decoded) : 0,
        .prehash = prehash_level(key) ? facts.key_name : prehash_level(signature->algorithm) ? facts.signature_name : NULL,
        .lapse = find_lapse(certificate),
    };
    link.kind = kind_of(key_type, decoded, link.key.strength);
    link.is_weak = (link.kind == KEY_RSA && decoded && link.bits < LEAST_RSA_BITS) ||
                   ((digest == NID_md5 || digest == NID_md4) && !chain_issued(certificate, certificate));
    for (guint i = 0; i < chain->len && !link.has_issuer; i++)
        link.has_issuer = chain_issued(chain->pdata[i], certificate);
    fingerprint(audit, certificate, G_CHECKSUM_SHA1);
    link.asset =
        (Asset){ASSET_CERTIFICATE, facts.subject,
                .certificate = {fingerprint(audit, certificate, G_CHECKSUM_SHA256), issuer_name(certificate),
                                time_text(X509_get0_notBefore(certificate)), time_text(X509_get0_notAfter(certificate)),
                                link.key.name, link.signature.name}};
    ERR_clear_error();
    return link;
}

static gboolean is_pkcs12(GBytes *bytes)
{
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    PKCS12 *bundle = size > 0 ? d2i_PKCS12(NULL, &data, (long)size) : NULL;
    gboolean is_one = bundle != NULL;
    PKCS12_free(bundle);
    ERR_clear_error();
    return is_one;
}

/* An array of Link, which the audit keeps: thousands of profiles name the same CA. */
static const GArray *parse(Audit *audit, GBytes *bytes, const char *what, GError **error)
{
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    GArray *links = g_hash_table_lookup(audit->certificates, digest);
    if (!links && is_pkcs12(bytes)) {
        (void)error_input(error, "%s is PKCS#12. \"openssl pkcs12 -nokeys\" gives its certificates", what);
        return NULL;
    }
    g_autoptr(GPtrArray) chain = links ? NULL : chain_parse(audit->library, bytes, what, error);
    if (!chain)
        return links;
    links = g_array_sized_new(FALSE, FALSE, sizeof(Link), chain->len);
    for (guint i = 0; i < chain->len; i++) {
        Link link = describe(audit, chain, chain->pdata[i]);
        g_array_append_val(links, link);
    }
    g_hash_table_insert(audit->certificates, g_steal_pointer(&digest), links);
    return links;
}

static void count(Tally *tally, const char *subject, const char *verb, const char *algorithm)
{
    if (tally->count++ == 0)
        tally->first = intern_printf("\"%s\" %s%s%s", subject, verb, algorithm ? " " : "", algorithm ? algorithm : "");
}

static gboolean is_system_root(const char *path)
{
    return strstr(audit_real_path(path), "/share/ca-certificates/mozilla/") != NULL;
}

static Certificates judge(Audit *audit, Site place, CertificateUse use, const GArray *links)
{
    Tally ca = {"classical-ca"}, server = {"classical-server-key"}, client = {"classical-client-key"};
    Tally weak = {"weak-certificate"}, unknown = {"unknown-certificate"};
    Tally lapsed = {"certificate-expired"}, prehashed = {"cannot-authenticate"};
    guint post_quantum = 0;
    /* The bill of materials gives a large bundle one place, and not that of every profile. */
    gboolean is_held =
        links->len <= MOST_PRIVATE_CAS || g_hash_table_add(audit->reported, g_strdup_printf("%p", (const void *)links));
    for (guint i = 0; i < links->len; i++) {
        const Link *link = &g_array_index(links, Link, i);
        const char *subject = link->asset.name;
        gboolean is_leaf = use == USE_UNSTATED ? !link->is_ca : use <= USE_CLIENT && i == 0;
        gboolean is_client = use == USE_UNSTATED ? link->is_client : use == USE_CLIENT;
        Tally *classical = !is_leaf ? &ca : is_client ? &client : &server;
        if (link->key.strength != STRENGTH_QUANTUM_SAFE)
            count(link->key.strength == STRENGTH_CLASSICAL ? classical : &unknown, subject, "has a key of type",
                  link->key.name);
        /* Where the issuer is absent, its signature still tells the kind of its key. */
        if (!link->has_issuer && link->signature.strength != STRENGTH_QUANTUM_SAFE)
            count(link->signature.strength == STRENGTH_CLASSICAL ? &ca : &unknown, link->asset.certificate.issuer,
                  "signs with", link->signature.name);
        if (link->is_weak)
            count(&weak, subject, "uses", intern_printf("%s and %s", link->key.name, link->signature.name));
        if (link->lapse)
            count(&lapsed, subject, link->lapse, NULL);
        if (link->prehash)
            count(&prehashed, subject, "uses",
                  intern_printf("%s, which is post-quantum but has no TLS signature scheme", link->prehash));
        post_quantum += link->key.strength == STRENGTH_QUANTUM_SAFE;
        if (!is_held)
            continue;
        audit_hold(audit, place, link->asset);
        audit_hold(audit, place, link->key);
        audit_hold(audit, place, link->signature);
    }
    /* A system's roots always include some that have expired, and are not the user's to renew. */
    if (lapsed.count && (links->len > MOST_PRIVATE_CAS || (use == USE_UNSTATED && is_system_root(place.file))))
        lapsed.count = 0;
    /* Another trusted CA may still serve. */
    if ((use == USE_SERVER_CA || use == USE_CLIENT_CA) && prehashed.count < links->len)
        prehashed.id = "unknown-certificate";
    const Tally *tallies[] = {&ca, &server, &client, &weak, &unknown, &lapsed, &prehashed};
    for (gsize i = 0; i < G_N_ELEMENTS(tallies); i++) {
        const Tally *tally = tallies[i];
        if (tally->count > 0)
            audit_report(audit, place, tally->id,
                         tally->count == 1 ? intern_printf("%s.", tally->first)
                                           : intern_printf("%s (and %u more).", tally->first, tally->count - 1));
    }
    const Link *first = &g_array_index(links, Link, 0);
    return (Certificates){first->kind == KEY_RSA, links->len > MOST_PRIVATE_CAS, first->kind, first->bits,
                          post_quantum == links->len};
}

static Certificates report_unread(Audit *audit, Site place, const char *cause)
{
    audit_report(audit, place, "unknown-certificate",
                 intern_printf("Not assessed: %s%s", cause, g_str_has_suffix(cause, ".") ? "" : "."));
    return (Certificates){.may_be_rsa = TRUE};
}

Certificates certificates_judge(Audit *audit, Site place, CertificateUse use, GBytes *bytes, const char *what)
{
    g_autoptr(GError) error = NULL;
    const GArray *links = parse(audit, bytes, what, &error);
    return links ? judge(audit, place, use, links) : report_unread(audit, place, error->message);
}

Certificates certificates_judge_base64(Audit *audit, Site place, CertificateUse use, const char *text)
{
    gsize size = 0;
    guint8 *decoded = g_base64_decode(text, &size);
    g_autoptr(GBytes) bytes = g_bytes_new_take(decoded, size);
    return certificates_judge(audit, place, use, bytes, "the embedded data");
}

static void remember(Audit *audit, const char *path, const GArray *links)
{
    g_hash_table_insert(audit->certificates, g_strconcat("at ", path, NULL), g_array_ref((GArray *)links));
}

/* OpenSSL looks only at names such as 5ed36f99.0. */
static Certificates judge_folder(Audit *audit, Site place, CertificateUse use, const char *folder)
{
    g_autoptr(GPtrArray) paths = tree_list_folder(folder);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Link));
    for (guint i = 0; paths && i < paths->len; i++) {
        if (!g_regex_match_simple("/[0-9a-f]{8}\\.[0-9]+$", paths->pdata[i], G_REGEX_RAW, 0))
            continue;
        g_autoptr(GError) error = NULL;
        g_autoptr(GBytes) bytes = audit_open(audit, paths->pdata[i], &error);
        const GArray *links = bytes ? parse(audit, bytes, paths->pdata[i], &error) : NULL;
        if (links)
            g_array_append_vals(all, links->data, links->len);
        else
            report_unread(audit, place, error->message);
    }
    if (!paths)
        return report_unread(audit, place, intern_printf("cannot list %s", folder));
    if (all->len)
        remember(audit, folder, all);
    return all->len ? judge(audit, place, use, all) : (Certificates){.may_be_rsa = TRUE};
}

static Certificates judge_path(Audit *audit, Site place, CertificateUse use, const char *path)
{
    /* Such an address may hold a PIN, so it is not repeated. */
    if (strstr(path, "://") || g_ascii_strncasecmp(path, "pkcs11:", strlen("pkcs11:")) == 0)
        return report_unread(audit, place, "it is in a token or a key store");
    if (strstr(path, "-----BEGIN"))
        return report_unread(audit, place, "PEM text stands where a file's name should");
    path = audit_locate(place, path);
    g_autofree char *key = g_strconcat("at ", path, NULL);
    const GArray *links = g_hash_table_lookup(audit->certificates, key);
    if (links)
        return judge(audit, place, use, links);
    if (audit->opens_files && g_file_test(path, G_FILE_TEST_IS_DIR) && use >= USE_SERVER_CA)
        return judge_folder(audit, place, use, path);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = audit_open(audit, path, &error);
    links = bytes ? parse(audit, bytes, path, &error) : NULL;
    if (!links)
        return report_unread(audit, place, error->message);
    remember(audit, path, links);
    return judge(audit, place, use, links);
}

Certificates certificates_judge_file(Audit *audit, Site place, CertificateUse use, const char *path)
{
    Certificates certificates = judge_path(audit, place, use, path);
    certificates.are_public |= names_list_has(PUBLIC_PATHS, path);
    return certificates;
}

gboolean certificates_read(Audit *audit, Site place, GBytes *bytes, GError **error)
{
    if (is_pkcs12(bytes)) {
        certificates_judge(audit, place, USE_UNSTATED, bytes, "it");
        return TRUE;
    }
    const GArray *links = parse(audit, bytes, place.file, error);
    if (links)
        judge(audit, place, USE_UNSTATED, links);
    return links != NULL;
}

void certificates_note_thumbprint(Audit *audit, Site place, const char *text)
{
    /* Windows puts spaces between the bytes, and drops their leading zeros. */
    g_autoptr(GString) hex = g_string_new(NULL);
    g_auto(GStrv) words = g_strsplit_set(text, " :\t\n", -1);
    for (char **word = words; *word; word++)
        g_string_append_printf(hex, "%s%s", strlen(*word) == 1 ? "0" : "", *word);
    Thumbprint thumbprint = {place, g_intern_string(g_string_ascii_down(hex)->str)};
    g_array_append_val(audit->thumbprints, thumbprint);
}

void certificates_match_thumbprints(Audit *audit)
{
    for (guint i = 0; i < audit->thumbprints->len; i++) {
        const Thumbprint *thumbprint = &g_array_index(audit->thumbprints, Thumbprint, i);
        if (!g_hash_table_contains(audit->fingerprints, thumbprint->hex))
            report_unread(audit, thumbprint->place, "the file gives only its thumbprint");
    }
}
