#include "crypto/chain.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "base/files.h"
#include "base/names.h"
#include "crypto/keys.h"
#include "crypto/pem.h"
#include "crypto/pkcs12.h"

GPtrArray *chain_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)X509_free);
}

static gboolean add_certificate(const Library *library, GPtrArray *chain, const guint8 **der, long size)
{
    X509 *certificate = X509_new_ex(library->context, NULL);
    if (!d2i_X509(&certificate, der, size))
        return FALSE;
    g_ptr_array_add(chain, certificate);
    return TRUE;
}

static gboolean add_pkcs7(const Library *library, GPtrArray *chain, const guint8 **der, long size)
{
    PKCS7 *bag = d2i_PKCS7(NULL, der, size);
    STACK_OF(X509) *certificates = bag && PKCS7_type_is_signed(bag) && bag->d.sign ? bag->d.sign->cert : NULL;
    gboolean added = sk_X509_num(certificates) > 0;
    /* Each is parsed again, because d2i_PKCS7 decoded its key without our providers. */
    for (int i = 0; added && i < sk_X509_num(certificates); i++) {
        guint8 *encoded = NULL;
        int length = i2d_X509(sk_X509_value(certificates, i), &encoded);
        added = length > 0 && add_certificate(library, chain, &(const guint8 *){encoded}, length);
        OPENSSL_free(encoded);
    }
    PKCS7_free(bag);
    return added;
}

static gboolean add_object(const Library *library, GPtrArray *chain, const guint8 **der, long size)
{
    return add_certificate(library, chain, der, size) || add_pkcs7(library, chain, der, size);
}

static gboolean parse_der(const Library *library, GPtrArray *chain, const guint8 *der, gsize size, const char *path,
                          GError **error)
{
    const guint8 *end = der + size;
    while (der < end && *der == 0x30 && chain->len <= CHAIN_MOST_CERTIFICATES)
        if (!add_object(library, chain, &der, end - der))
            return error_input(error, "%s: certificate %u is damaged or cut short", path, chain->len + 1);
    return TRUE;
}

static gboolean parse_pem(const Library *library, GPtrArray *chain, const char *text, const char *path, GError **error)
{
    static const char *const labels[] = {PEM_STRING_X509,
                                         PEM_STRING_X509_OLD,
                                         PEM_STRING_X509_TRUSTED,
                                         PEM_STRING_PKCS7,
                                         PEM_STRING_PKCS7_SIGNED,
                                         PEM_STRING_CMS,
                                         NULL};
    g_autoptr(BIO) in = BIO_new_mem_buf(text, -1);
    gboolean whole = TRUE;
    while (whole && chain->len <= CHAIN_MOST_CERTIFICATES) {
        char *label = NULL, *headers = NULL;
        guint8 *der = NULL;
        long size = 0;
        ERR_clear_error();
        if (!PEM_read_bio(in, &label, &headers, &der, &size)) {
            whole = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
            break;
        }
        whole = !g_strv_contains(labels, label) || add_object(library, chain, &(const guint8 *){der}, size);
        OPENSSL_free(label);
        OPENSSL_free(headers);
        OPENSSL_clear_free(der, (gsize)size);
    }
    return whole || error_input(error, "%s: certificate %u is damaged or cut short", path, chain->len + 1);
}

gboolean chain_issued(X509 *issuer, X509 *subject)
{
    const ASN1_OCTET_STRING *key = X509_get0_subject_key_id(issuer), *named = X509_get0_authority_key_id(subject);
    return X509_NAME_cmp(X509_get_subject_name(issuer), X509_get_issuer_name(subject)) == 0 &&
           (!key || !named || ASN1_OCTET_STRING_cmp(key, named) == 0);
}

/* The certificate with the lowest rank is the leaf: not a CA, and not the issuer of another. */
static guint rank_as_leaf(const GPtrArray *chain, X509 *candidate)
{
    guint rank = (X509_get_extension_flags(candidate) & EXFLAG_CA ? 2 : 0) + chain_issued(candidate, candidate);
    for (guint i = 0; i < chain->len; i++)
        if (chain_issued(candidate, chain->pdata[i]) && X509_cmp(candidate, chain->pdata[i]) != 0)
            return rank + 4;
    return rank;
}

static void move(GPtrArray *chain, guint from, guint to)
{
    g_ptr_array_insert(chain, (gint)to, g_ptr_array_steal_index(chain, from));
}

static void put_in_order(GPtrArray *chain)
{
    guint leaf = 0, best = G_MAXUINT;
    for (guint i = 0; i < chain->len; i++) {
        guint rank = rank_as_leaf(chain, chain->pdata[i]);
        leaf = rank < best ? i : leaf;
        best = MIN(best, rank);
    }
    move(chain, leaf, 0);
    for (guint placed = 1, i = 1; i < chain->len;) {
        if (!chain_issued(chain->pdata[i], chain->pdata[placed - 1])) {
            i++;
            continue;
        }
        move(chain, i, placed++);
        i = placed;
    }
}

static gboolean parse(const Library *library, GPtrArray *chain, GBytes *bytes, const char *path, GError **error)
{
    g_autofree char *text = NULL;
    if (pkcs12_unpack(library, bytes, PKCS12_CERTIFICATES, path, &text, error))
        return text && parse_pem(library, chain, text, path, error);
    text = pem_tidy(bytes);
    gsize size = g_bytes_get_size(bytes);
    if (!text)
        return parse_der(library, chain, g_bytes_get_data(bytes, NULL), size, path, error);
    if (!g_str_has_prefix(text, "MI") || strstr(text, "-----BEGIN "))
        return parse_pem(library, chain, text, path, error);
    /* Base64 without BEGIN and END lines, as in profiles and web consoles. */
    const guint8 *der = g_base64_decode_inplace(text, &size);
    return parse_der(library, chain, der, size, path, error);
}

/* Returns a hint if the file holds a key or a certificate request in place of a certificate. */
static const char *wrong_file_hint(GBytes *bytes)
{
    g_autofree char *text = pem_tidy(bytes);
    if (text && strstr(text, "PRIVATE KEY-----"))
        return ", only a private key. Give the certificate that was issued for it";
    if (text && strstr(text, "CERTIFICATE REQUEST-----"))
        return ", only a request for one. Give the certificate that the CA sent back";
    return "";
}

GPtrArray *chain_parse(const Library *library, GBytes *bytes, const char *path, GError **error)
{
    g_autoptr(GPtrArray) chain = chain_new();
    gboolean parsed = parse(library, chain, bytes, path, error);
    if (parsed && chain->len == 0)
        parsed = error_input(error, "%s holds no certificate in PEM, DER, PKCS#7 or PKCS#12%s", path,
                             wrong_file_hint(bytes));
    if (parsed && chain->len > CHAIN_MOST_CERTIFICATES)
        parsed = error_input(error, "%s holds more than the limit of %d certificates", path, CHAIN_MOST_CERTIFICATES);
    if (parsed)
        put_in_order(chain);
    ERR_clear_error();
    return parsed ? g_steal_pointer(&chain) : NULL;
}

GPtrArray *chain_read(const Library *library, const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = files_read(path, CHAIN_MOST_FILE_BYTES, error);
    return bytes ? chain_parse(library, bytes, path, error) : NULL;
}

GPtrArray *chain_from_pem(const Library *library, const char *text, GError **error)
{
    g_autoptr(GPtrArray) chain = chain_new();
    gboolean parsed = parse_pem(library, chain, text, "a chain", error);
    ERR_clear_error();
    return parsed ? g_steal_pointer(&chain) : NULL;
}

char *chain_to_pem(const GPtrArray *chain)
{
    g_autoptr(BIO) out = BIO_new(BIO_s_mem());
    for (guint i = 0; i < chain->len; i++)
        PEM_write_bio_X509(out, chain->pdata[i]);
    return pem_take_text(out);
}

static const char *object_name(const ASN1_OBJECT *object)
{
    char name[128] = "";
    OBJ_obj2txt(name, sizeof name, object, 0);
    return g_intern_string(name);
}

static const char *key_name(X509 *certificate, const ASN1_OBJECT *type)
{
    const EVP_PKEY *key = X509_get0_pubkey(certificate);
    char curve[64] = "";
    if (key && EVP_PKEY_is_a(key, "RSA"))
        return intern_printf("RSA-%d", EVP_PKEY_get_bits(key));
    if (key && EVP_PKEY_is_a(key, "EC") && EVP_PKEY_get_group_name(key, curve, sizeof curve, NULL))
        return intern_printf("ECDSA-%s", curve);
    return object_name(type);
}

/* The OID of an RSA or ECDSA signature does not tell the key's size, but the signature's length does. */
static const Algorithm *find_signer(const Catalog *catalog, const char *name, int key_type, guint bytes)
{
    if (key_type == NID_rsaEncryption || key_type == NID_rsassaPss || key_type == NID_X9_62_id_ecPublicKey)
        name = key_type == NID_X9_62_id_ecPublicKey ? "EC" : "RSA";
    for (guint i = 0; i < catalog->algorithms->len; i++) {
        const Algorithm *known = catalog->algorithms->pdata[i];
        if (known->kind == ALGORITHM_SIGNATURE && names_equal(known->key_type, name) &&
            (!known->key_parameter || bytes <= known->output_bytes))
            return known;
    }
    return NULL;
}

static const char *print_name(const X509_NAME *name)
{
    g_autoptr(BIO) out = BIO_new(BIO_s_mem());
    X509_NAME_print_ex(out, name, 0, XN_FLAG_RFC2253 & ~ASN1_STRFLGS_ESC_MSB);
    return intern_take(pem_take_text(out));
}

static gboolean is_classical(int key_type)
{
    return key_type == NID_rsaEncryption || key_type == NID_rsassaPss || key_type == NID_X9_62_id_ecPublicKey ||
           key_type == NID_dsa || key_type == NID_ED25519 || key_type == NID_ED448;
}

static gint64 unix_seconds(const ASN1_TIME *time)
{
    struct tm parts = {0};
    return ASN1_TIME_to_tm(time, &parts) ? timegm(&parts) : 0;
}

guint chain_count_role(const GArray *certificates, const char *role)
{
    guint count = 0;
    for (guint i = 0; i < certificates->len; i++)
        count += g_str_equal(g_array_index(certificates, CertificateFacts, i).role, role);
    return count;
}

const char *chain_lapse(const CertificateFacts *certificate)
{
    gint64 now_s = g_get_real_time() / G_USEC_PER_SEC;
    gboolean is_early = now_s < certificate->not_before_s;
    if (!is_early && now_s <= certificate->not_after_s)
        return NULL;
    g_autoptr(GDateTime) limit =
        g_date_time_new_from_unix_utc(is_early ? certificate->not_before_s : certificate->not_after_s);
    g_autofree char *day = limit ? g_date_time_format(limit, "%F %R UTC") : g_strdup("a date out of range");
    return intern_printf("%s %s", is_early ? "is not valid before" : "expired on", day);
}

CertificateFacts chain_describe(const Catalog *catalog, X509 *certificate, gboolean is_leaf)
{
    const ASN1_BIT_STRING *signature = NULL;
    const X509_ALGOR *signed_with = NULL;
    X509_get0_signature(&signature, &signed_with, certificate);
    ASN1_OBJECT *key_type = NULL;
    int signer_type = NID_undef;
    X509_PUBKEY_get0_param(&key_type, NULL, NULL, NULL, X509_get_X509_PUBKEY(certificate));
    OBJ_find_sigid_algs(OBJ_obj2nid(signed_with->algorithm), NULL, &signer_type);
    const Algorithm *algorithm = keys_identify(catalog, X509_get0_pubkey(certificate));
    CertificateFacts facts = {
        .role = is_leaf                                  ? "leaf"
                : chain_issued(certificate, certificate) ? "root"
                                                         : "intermediate",
        .subject = print_name(X509_get_subject_name(certificate)),
        .issuer = print_name(X509_get_issuer_name(certificate)),
        .is_ca = (X509_get_extension_flags(certificate) & EXFLAG_CA) != 0,
        .algorithm = algorithm,
        .has_classical_key = is_classical(OBJ_obj2nid(key_type)),
        .has_classical_signature = is_classical(signer_type),
        .key_name = algorithm ? algorithm->name : key_name(certificate, key_type),
        .signature_name = object_name(signed_with->algorithm),
        .bytes = (guint)i2d_X509(certificate, NULL),
        .key_bytes = (guint)ASN1_STRING_length(X509_get0_pubkey_bitstr(certificate)),
        .signature_bytes = (guint)ASN1_STRING_length(signature),
        .issuer_bytes = (guint)i2d_X509_NAME(X509_get_issuer_name(certificate), NULL),
        .subject_bytes = (guint)i2d_X509_NAME(X509_get_subject_name(certificate), NULL),
        .not_before_s = unix_seconds(X509_get0_notBefore(certificate)),
        .not_after_s = unix_seconds(X509_get0_notAfter(certificate)),
    };
    facts.signer = find_signer(catalog, facts.signature_name, signer_type, facts.signature_bytes);
    facts.other_bytes =
        facts.bytes - (guint)(i2d_X509_PUBKEY(X509_get_X509_PUBKEY(certificate), NULL) +
                              2 * i2d_X509_ALGOR(signed_with, NULL) + i2d_ASN1_BIT_STRING(signature, NULL));
    ERR_clear_error();
    return facts;
}

GArray *chain_describe_all(const Catalog *catalog, const GPtrArray *certificates, GArray *list)
{
    for (guint i = 0; i < certificates->len; i++) {
        CertificateFacts facts = chain_describe(catalog, certificates->pdata[i], list->len == 0);
        g_array_append_val(list, facts);
    }
    return list;
}

char *chain_server_name(X509 *leaf)
{
    GENERAL_NAMES *names = X509_get_ext_d2i(leaf, NID_subject_alt_name, NULL, NULL);
    const ASN1_STRING *found = NULL;
    for (int i = 0; !found && i < sk_GENERAL_NAME_num(names); i++)
        if (sk_GENERAL_NAME_value(names, i)->type == GEN_DNS)
            found = sk_GENERAL_NAME_value(names, i)->d.dNSName;
    const X509_NAME *subject = X509_get_subject_name(leaf);
    int position = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);
    if (!found && position >= 0)
        found = X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, position));
    gsize length = found ? (gsize)ASN1_STRING_length(found) : 0;
    g_autofree char *name = length ? g_strndup((const char *)ASN1_STRING_get0_data(found), length) : NULL;
    GENERAL_NAMES_free(names);
    return name && strlen(name) == length && names_are_plain(name) ? g_steal_pointer(&name) : NULL;
}
