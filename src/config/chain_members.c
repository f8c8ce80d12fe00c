#include "config/chain_members.h"

#include <openssl/pkcs12.h>
#include <openssl/x509v3.h>

static gboolean is_classical(int type)
{
    return type == NID_rsaEncryption || type == NID_rsassaPss || type == NID_rsa || type == NID_dsa ||
           type == NID_X9_62_id_ecPublicKey || type == NID_sm2 || type == NID_ED25519 || type == NID_ED448 ||
           type == NID_X25519 || type == NID_X448;
}

/* HashML-DSA (FIPS 204) and HashSLH-DSA (FIPS 205) have the identifiers 32 to 46 under NIST's sigAlgs. Returns the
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
static Asset identify(const ConfigFacts *facts, const ASN1_OBJECT *object, int key_type, const char *name)
{
    Asset asset = {ASSET_SIGNATURE, name, is_classical(key_type) ? STRENGTH_CLASSICAL : STRENGTH_UNKNOWN};
    if (prehash_level(object))
        return (Asset){ASSET_SIGNATURE, name, STRENGTH_QUANTUM_SAFE, prehash_level(object)};
    char identifier[128] = "";
    if (asset.strength == STRENGTH_CLASSICAL || OBJ_obj2txt(identifier, sizeof identifier, object, 1) <= 0)
        return asset;
    EVP_KEYMGMT *manager = EVP_KEYMGMT_fetch(facts->library->context, identifier, NULL);
    for (guint i = 0; manager && i < facts->catalog->algorithms->len; i++) {
        const Algorithm *known = facts->catalog->algorithms->pdata[i];
        if (known->level > 0 && EVP_KEYMGMT_is_a(manager, known->key_type))
            asset = (Asset){known->kind == ALGORITHM_KEM ? ASSET_GROUP : ASSET_SIGNATURE, known->name,
                            STRENGTH_QUANTUM_SAFE, known->level};
    }
    EVP_KEYMGMT_free(manager);
    return asset;
}

static const char *fingerprint(ConfigFacts *facts, X509 *certificate, GChecksumType type)
{
    guint8 *der = NULL;
    int size = i2d_X509(certificate, &der);
    char *hex = g_compute_checksum_for_data(type, der, (gsize)MAX(size, 0));
    OPENSSL_free(der);
    const char *interned = g_intern_string(hex);
    g_hash_table_add(facts->fingerprints, hex);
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

static ChainMember describe(ConfigFacts *facts, const GPtrArray *chain, X509 *certificate)
{
    CertificateFacts known = chain_describe(facts->catalog, certificate, FALSE);
    ASN1_OBJECT *key = NULL;
    X509_PUBKEY_get0_param(&key, NULL, NULL, NULL, X509_get_X509_PUBKEY(certificate));
    const X509_ALGOR *signature = NULL;
    X509_get0_signature(NULL, &signature, certificate);
    int digest = NID_undef, signer = NID_undef, key_type = OBJ_obj2nid(key);
    OBJ_find_sigid_algs(OBJ_obj2nid(signature->algorithm), &digest, &signer);
    const EVP_PKEY *decoded = X509_get0_pubkey(certificate);
    ChainMember member = {
        .key = identify(facts, key, key_type, known.key_name),
        .signature = identify(facts, signature->algorithm, signer, known.signature_name),
        .is_ca = X509_check_ca(certificate) != 0,
        .is_client = (X509_get_extended_key_usage(certificate) & (XKU_SSL_CLIENT | XKU_SSL_SERVER)) == XKU_SSL_CLIENT,
        .bits = decoded ? (guint)EVP_PKEY_get_bits(decoded) : 0,
        .prehash = prehash_level(key)                    ? known.key_name
                   : prehash_level(signature->algorithm) ? known.signature_name
                                                         : NULL,
        .lapse = chain_lapse(&known),
    };
    member.kind = kind_of(key_type, decoded, member.key.strength);
    member.has_md5_signature = (digest == NID_md5 || digest == NID_md4) && !chain_issued(certificate, certificate);
    for (guint i = 0; i < chain->len && !member.has_issuer; i++)
        member.has_issuer = chain_issued(chain->pdata[i], certificate);
    fingerprint(facts, certificate, G_CHECKSUM_SHA1);
    member.asset =
        (Asset){ASSET_CERTIFICATE, known.subject,
                .certificate = {fingerprint(facts, certificate, G_CHECKSUM_SHA256), known.issuer,
                                time_text(X509_get0_notBefore(certificate)), time_text(X509_get0_notAfter(certificate)),
                                member.key.name, member.signature.name}};
    ERR_clear_error();
    return member;
}

gboolean chain_members_are_pkcs12(GBytes *bytes)
{
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    PKCS12 *bundle = size > 0 ? d2i_PKCS12(NULL, &data, (long)size) : NULL;
    gboolean is_one = bundle != NULL;
    PKCS12_free(bundle);
    ERR_clear_error();
    return is_one;
}

/* Thousands of profiles name the same CA, so each content is parsed once. */
const GArray *chain_members_parse(ConfigFacts *facts, GBytes *bytes, const char *what, const char *password,
                                  GError **error)
{
    g_autofree char *digest =
        password ? g_compute_hmac_for_data(G_CHECKSUM_SHA256, (const guint8 *)password, strlen(password),
                                           g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes))
                 : g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    GArray *members = g_hash_table_lookup(facts->chains, digest);
    if (members)
        return members;
    Library library = *facts->library;
    library.password = password ? password : library.password;
    g_autoptr(GPtrArray) chain = chain_parse(&library, bytes, what, error);
    if (!chain)
        return NULL;
    members = g_array_sized_new(FALSE, FALSE, sizeof(ChainMember), chain->len);
    for (guint i = 0; i < chain->len; i++) {
        ChainMember member = describe(facts, chain, chain->pdata[i]);
        g_array_append_val(members, member);
    }
    g_hash_table_insert(facts->chains, g_steal_pointer(&digest), members);
    return members;
}
