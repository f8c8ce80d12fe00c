#include "crypto/keys.h"

#include <openssl/decoder.h>
#include <openssl/ec.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>

#include "crypto/password.h"
#include "crypto/pem.h"
#include "crypto/pkcs12.h"

static int rsa_bits(const Algorithm *algorithm)
{
    return (int)g_ascii_strtoull(algorithm->key_parameter, NULL, 10);
}

EVP_PKEY *keys_generate(const Library *library, const Algorithm *algorithm, const char *properties)
{
    g_autoptr(EVP_PKEY_CTX) generator = EVP_PKEY_CTX_new_from_name(library->context, algorithm->key_type, properties);
    if (!generator || EVP_PKEY_keygen_init(generator) <= 0)
        return NULL;
    int set = 1;
    if (g_str_equal(algorithm->key_type, "RSA"))
        set = EVP_PKEY_CTX_set_rsa_keygen_bits(generator, rsa_bits(algorithm));
    else if (algorithm->key_parameter)
        set = EVP_PKEY_CTX_set_group_name(generator, algorithm->key_parameter);
    EVP_PKEY *key = NULL;
    return set > 0 && EVP_PKEY_generate(generator, &key) > 0 ? key : NULL;
}

const char *keys_digest(const EVP_PKEY *key)
{
    if (EVP_PKEY_is_a(key, "RSA"))
        return "SHA256";
    if (!EVP_PKEY_is_a(key, "EC"))
        return NULL;
    return EVP_PKEY_get_bits(key) > 384 ? "SHA512" : EVP_PKEY_get_bits(key) > 256 ? "SHA384" : "SHA256";
}

static gboolean has_parameter(const EVP_PKEY *key, const Algorithm *algorithm)
{
    char curve[64] = "";
    if (EVP_PKEY_is_a(key, "RSA"))
        return EVP_PKEY_get_bits(key) == rsa_bits(algorithm);
    return EVP_PKEY_get_group_name(key, curve, sizeof curve, NULL) &&
           OBJ_txt2nid(curve) == EC_curve_nist2nid(algorithm->key_parameter);
}

const Algorithm *keys_identify(const Catalog *catalog, const EVP_PKEY *key)
{
    for (guint i = 0; key && i < catalog->algorithms->len; i++) {
        const Algorithm *known = catalog->algorithms->pdata[i];
        if (known->kind == ALGORITHM_SIGNATURE && EVP_PKEY_is_a(key, known->key_type) &&
            (!known->key_parameter || has_parameter(key, known)))
            return known;
    }
    return NULL;
}

typedef struct {
    const char *password;
    gboolean was_asked; /* so the key is encrypted */
} PasswordPrompt;

static int give_password(char *buffer, int size, int writing G_GNUC_UNUSED, void *data)
{
    PasswordPrompt *prompt = data;
    prompt->was_asked = TRUE;
    int length = (int)strlen(prompt->password);
    if (length > size)
        return -1;
    memcpy(buffer, prompt->password, (gsize)length);
    return length;
}

static EVP_PKEY *read_der(const Library *library, GBytes *bytes, PasswordPrompt *prompt)
{
    gsize size = 0;
    const guint8 *der = g_bytes_get_data(bytes, &size);
    EVP_PKEY *key = NULL;
    OSSL_DECODER_CTX *decoder =
        OSSL_DECODER_CTX_new_for_pkey(&key, "DER", NULL, NULL, OSSL_KEYMGMT_SELECT_PRIVATE_KEY, library->context, NULL);
    if (decoder && OSSL_DECODER_CTX_set_pem_password_cb(decoder, give_password, prompt))
        OSSL_DECODER_from_data(decoder, &der, &size);
    OSSL_DECODER_CTX_free(decoder);
    return key;
}

EVP_PKEY *keys_read(const Library *library, GBytes *bytes, const char *path, GError **error)
{
    g_autofree char *text = NULL;
    if (!pkcs12_unpack(library, bytes, PKCS12_KEYS, path, &text, error))
        text = pem_tidy(bytes);
    else if (!text)
        return NULL;
    g_autoptr(OSSL_PROVIDER) legacy G_GNUC_UNUSED =
        !text || strstr(text, "ENCRYPTED") ? password_load_old_ciphers(library->context) : NULL;
    g_autoptr(BIO) in = text ? BIO_new_mem_buf(text, -1) : NULL;
    PasswordPrompt prompt = {library->password};
    EVP_PKEY *key = text ? PEM_read_bio_PrivateKey_ex(in, NULL, give_password, &prompt, library->context, NULL)
                         : read_der(library, bytes, &prompt);
    if (!key && prompt.was_asked)
        password_refuse(library, path, error);
    else if (!key)
        (void)error_input(error, "%s holds no private key that can be read, in PEM, DER or PKCS#12", path);
    ERR_clear_error();
    return key;
}

char *keys_to_pem(const EVP_PKEY *key, GError **error)
{
    g_autoptr(BIO) out = BIO_new(BIO_s_secmem());
    if (PEM_write_bio_PrivateKey(out, key, NULL, NULL, 0, NULL, NULL))
        return pem_take_text(out);
    return error_openssl_null(error, "cannot encode a %s key", EVP_PKEY_get0_type_name(key));
}
