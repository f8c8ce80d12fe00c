/* PKCS12_parse does not serve: it fails on a key that no provider reads even where only the certificates are wanted,
 * and it runs as many iterations as a file asks for. */
#include "crypto/pkcs12.h"

#include <openssl/pem.h>
#include <openssl/pkcs12.h>

#include "base/units.h"
#include "crypto/password.h"
#include "crypto/pem.h"

typedef STACK_OF(PKCS12_SAFEBAG) Bags;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PKCS12, PKCS12_free)

typedef struct {
    const Library *library;
    Pkcs12Part part;
    const char *path;
    const char *password;
    guint64 iterations;
    BIO *out;
    gboolean is_password_right;
} Unpacking;

static gboolean count_iterations(Unpacking *unpacking, const ASN1_INTEGER *count, GError **error)
{
    guint64 more = 1;
    if (count && !ASN1_INTEGER_get_uint64(&more, count))
        more = G_MAXUINT64;
    unpacking->iterations += MIN(more, PKCS12_MOST_ITERATIONS + 1);
    return unpacking->iterations <= PKCS12_MOST_ITERATIONS ||
           error_input(error, "%s asks for more than the limit of %s iterations of its password", unpacking->path,
                       units_grouped(PKCS12_MOST_ITERATIONS));
}

/* RFC 8018 appendix A: PBES2 and PBMAC1 have the count in their function's parameters, the older schemes in their own.
 */
static gboolean count_scheme(Unpacking *unpacking, const X509_ALGOR *scheme, GError **error)
{
    PBEPARAM *old = ASN1_TYPE_unpack_sequence(ASN1_ITEM_rptr(PBEPARAM), scheme->parameter);
    PBE2PARAM *pair = old ? NULL : ASN1_TYPE_unpack_sequence(ASN1_ITEM_rptr(PBE2PARAM), scheme->parameter);
    PBKDF2PARAM *function =
        pair ? ASN1_TYPE_unpack_sequence(ASN1_ITEM_rptr(PBKDF2PARAM), pair->keyfunc->parameter) : NULL;
    gboolean allowed = count_iterations(unpacking, old ? old->iter : function ? function->iter : NULL, error);
    PBKDF2PARAM_free(function);
    PBE2PARAM_free(pair);
    PBEPARAM_free(old);
    return allowed;
}

/* RFC 7292 appendix B.1: an empty password is two zero bytes. Some programs take it as no bytes at all. */
static gboolean check_password(Unpacking *unpacking, PKCS12 *file, GError **error)
{
    const X509_ALGOR *scheme = NULL;
    const ASN1_INTEGER *count = NULL;
    PKCS12_get0_mac(NULL, &scheme, NULL, &count, file);
    if (!PKCS12_mac_present(file))
        return TRUE;
    if (!count_iterations(unpacking, count, error) || !count_scheme(unpacking, scheme, error))
        return FALSE;
    const char *const tries[] = {unpacking->library->password, "", NULL};
    for (gsize i = 0; i < G_N_ELEMENTS(tries); i++) {
        unpacking->password = tries[i];
        unpacking->is_password_right = PKCS12_verify_mac(file, tries[i], tries[i] ? -1 : 0);
        if (unpacking->is_password_right)
            return TRUE;
    }
    return password_refuse(unpacking->library, unpacking->path, error);
}

static void *decrypt(Unpacking *unpacking, const X509_ALGOR *scheme, const ASN1_OCTET_STRING *data,
                     const ASN1_ITEM *type, GError **error)
{
    if (!count_scheme(unpacking, scheme, error))
        return NULL;
    const char *password = unpacking->password;
    void *plain = PKCS12_item_decrypt_d2i_ex(scheme, type, password, password ? -1 : 0, data, TRUE,
                                             unpacking->library->context, NULL);
    if (!plain && unpacking->is_password_right)
        (void)error_input(error, "%s is encrypted with a cipher that this OpenSSL lacks. Export it again with AES.",
                          unpacking->path);
    else if (!plain)
        password_refuse(unpacking->library, unpacking->path, error);
    return plain;
}

static gboolean error_damaged(const Unpacking *unpacking, GError **error)
{
    return error_input(error, "%s is a damaged PKCS#12 file", unpacking->path);
}

static gboolean write_encrypted_key(Unpacking *unpacking, const X509_SIG *encrypted, GError **error)
{
    const X509_ALGOR *scheme = NULL;
    const ASN1_OCTET_STRING *data = NULL;
    X509_SIG_get0(encrypted, &scheme, &data);
    PKCS8_PRIV_KEY_INFO *key = decrypt(unpacking, scheme, data, ASN1_ITEM_rptr(PKCS8_PRIV_KEY_INFO), error);
    if (!key)
        return FALSE;
    PEM_write_bio_PKCS8_PRIV_KEY_INFO(unpacking->out, key);
    PKCS8_PRIV_KEY_INFO_free(key);
    return TRUE;
}

static gboolean write_bags(Unpacking *unpacking, const Bags *bags, GError **error)
{
    gboolean written = TRUE, wants_keys = unpacking->part == PKCS12_KEYS;
    for (int i = 0; written && i < sk_PKCS12_SAFEBAG_num(bags); i++) {
        const PKCS12_SAFEBAG *bag = sk_PKCS12_SAFEBAG_value(bags, i);
        int type = PKCS12_SAFEBAG_get_nid(bag);
        if (type == NID_safeContentsBag) {
            written = write_bags(unpacking, PKCS12_SAFEBAG_get0_safes(bag), error);
        } else if (wants_keys && type == NID_pkcs8ShroudedKeyBag) {
            written = write_encrypted_key(unpacking, PKCS12_SAFEBAG_get0_pkcs8(bag), error);
        } else if (wants_keys && type == NID_keyBag) {
            PEM_write_bio_PKCS8_PRIV_KEY_INFO(unpacking->out, PKCS12_SAFEBAG_get0_p8inf(bag));
        } else if (!wants_keys && type == NID_certBag) {
            g_autoptr(X509) certificate = PKCS12_SAFEBAG_get1_cert(bag);
            written =
                (certificate && PEM_write_bio_X509(unpacking->out, certificate)) || error_damaged(unpacking, error);
        }
    }
    return written;
}

static Bags *open_safe(Unpacking *unpacking, PKCS7 *safe, GError **error)
{
    const PKCS7_ENC_CONTENT *encrypted =
        PKCS7_type_is_encrypted(safe) && safe->d.encrypted ? safe->d.encrypted->enc_data : NULL;
    if (encrypted && encrypted->enc_data)
        return decrypt(unpacking, encrypted->algorithm, encrypted->enc_data, ASN1_ITEM_rptr(PKCS12_SAFEBAGS), error);
    Bags *bags = PKCS12_unpack_p7data(safe);
    if (!bags)
        error_damaged(unpacking, error);
    return bags;
}

static gboolean write_safes(Unpacking *unpacking, const PKCS12 *file, GError **error)
{
    STACK_OF(PKCS7) *safes = PKCS12_unpack_authsafes(file);
    gboolean written = safes || error_damaged(unpacking, error);
    for (int i = 0; written && i < sk_PKCS7_num(safes); i++) {
        Bags *bags = open_safe(unpacking, sk_PKCS7_value(safes, i), error);
        written = bags && write_bags(unpacking, bags, error);
        sk_PKCS12_SAFEBAG_pop_free(bags, PKCS12_SAFEBAG_free);
    }
    sk_PKCS7_pop_free(safes, PKCS7_free);
    return written;
}

/* A SEQUENCE that starts with the version 3, as no certificate or key does. */
static gboolean starts_as_pkcs12(const guint8 *der, gsize size)
{
    static const guint8 version[] = {V_ASN1_INTEGER, 1, 3};
    gsize header = size > 2 && der[0] == 0x30 ? 2 + (der[1] > 0x80 ? der[1] - 0x80U : 0) : size;
    return header + sizeof version <= size && memcmp(der + header, version, sizeof version) == 0;
}

gboolean pkcs12_unpack(const Library *library, GBytes *bytes, Pkcs12Part part, const char *path, char **pem,
                       GError **error)
{
    static const char begin_line[] = "-----BEGIN PKCS12-----";
    g_autofree char *text = pem_tidy(bytes);
    gsize size = 0;
    const guint8 *der = g_bytes_get_data(bytes, &size);
    char *base64 = text && g_str_has_prefix(text, begin_line) ? text + strlen(begin_line) : text;
    if (base64 && strlen(base64) > 1)
        der = g_base64_decode_inplace(base64, &size);
    if (!starts_as_pkcs12(der, size))
        return FALSE;
    g_autoptr(OSSL_PROVIDER) legacy G_GNUC_UNUSED = password_load_old_ciphers(library->context);
    g_autoptr(PKCS12) file = d2i_PKCS12(NULL, &der, (long)size);
    g_autoptr(BIO) out = BIO_new(BIO_s_secmem());
    Unpacking unpacking = {library, part, path, library->password, 0, out};
    gboolean opened = file ? check_password(&unpacking, file, error) && write_safes(&unpacking, file, error)
                           : error_damaged(&unpacking, error);
    *pem = opened ? pem_take_text(out) : NULL;
    ERR_clear_error();
    return TRUE;
}
