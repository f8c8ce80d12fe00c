/* Writes keys as SubjectPublicKeyInfo or PKCS#8, in DER or PEM, and as text: provider-encoder(7). */
#include <openssl/pem.h>
#include <openssl/pkcs12.h>

#include "key.h"

DEFINE_AUTO(BIO, BIO_free)
DEFINE_AUTO(X509_PUBKEY, X509_PUBKEY_free)
DEFINE_AUTO(X509_SIG, X509_SIG_free)
DEFINE_AUTO(PKCS8_PRIV_KEY_INFO, PKCS8_PRIV_KEY_INFO_free)

typedef enum { TEXT, PUBLIC, SECRET, ENCRYPTED } Structure;

typedef struct {
    OSSL_LIB_CTX *library;
    bool encrypts; /* even if the cipher is unknown, so that no key is written in the clear by mistake */
    EVP_CIPHER *cipher;
} Encoder;

typedef struct {
    OSSL_PASSPHRASE_CALLBACK *ask;
    void *argument;
} Passphrase;

static void *new_encoder(void *provider)
{
    return OPENSSL_memdup(&(Encoder){((Provider *)provider)->library}, sizeof(Encoder));
}

static void free_encoder(void *encoder)
{
    EVP_CIPHER_free(((Encoder *)encoder)->cipher);
    OPENSSL_free(encoder);
}

static int set_parameters(void *data, const OSSL_PARAM parameters[])
{
    Encoder *encoder = data;
    const OSSL_PARAM *cipher = OSSL_PARAM_locate_const(parameters, OSSL_ENCODER_PARAM_CIPHER);
    const char *name = NULL;
    if (!cipher)
        return true;
    if (!OSSL_PARAM_get_utf8_string_ptr(cipher, &name))
        return false;
    EVP_CIPHER_free(encoder->cipher);
    encoder->encrypts = name != NULL;
    encoder->cipher = name ? EVP_CIPHER_fetch(encoder->library, name, NULL) : NULL;
    return !name || encoder->cipher;
}

static const OSSL_PARAM *settable_parameters(void *provider)
{
    (void)provider;
    static const OSSL_PARAM settable[] = {OSSL_PARAM_utf8_string(OSSL_ENCODER_PARAM_CIPHER, NULL, 0), OSSL_PARAM_END};
    return settable;
}

static bool write_public(BIO *out, const Key *key, bool pem)
{
    AUTO(X509_PUBKEY) info = X509_PUBKEY_new();
    AUTO(BUF_MEM) certified = BUF_MEM_new();
    if (!info || !certified || !key_write_certified(key, certified))
        return false;
    ASN1_OBJECT *oid = OBJ_txt2obj(key->algorithm->oid, 1);
    uint8_t *data = (uint8_t *)certified->data;
    if (!oid || !X509_PUBKEY_set0_param(info, oid, V_ASN1_UNDEF, NULL, data, (int)certified->length)) {
        ASN1_OBJECT_free(oid);
        return false;
    }
    *certified = (BUF_MEM){0};
    return pem ? PEM_write_bio_X509_PUBKEY(out, info) : i2d_X509_PUBKEY_bio(out, info);
}

static bool fill_secret(PKCS8_PRIV_KEY_INFO *info, const Key *key)
{
    AUTO(BUF_MEM) stored = BUF_MEM_new();
    if (!stored || !key_write_stored(key, stored))
        return false;
    ASN1_OBJECT *oid = OBJ_txt2obj(key->algorithm->oid, 1);
    if (!oid || !PKCS8_pkey_set0(info, oid, 0, V_ASN1_UNDEF, NULL, (uint8_t *)stored->data, (int)stored->length)) {
        ASN1_OBJECT_free(oid);
        return false;
    }
    *stored = (BUF_MEM){0};
    return true;
}

/* i2d_PKCS8_PRIV_KEY_INFO_bio would free its copy of the key without wiping it. */
static bool write_plain(BIO *out, const PKCS8_PRIV_KEY_INFO *info, bool pem)
{
    uint8_t *der = NULL;
    int size = i2d_PKCS8_PRIV_KEY_INFO(info, &der);
    if (size <= 0)
        return false;
    bool written = pem ? PEM_write_bio(out, PEM_STRING_PKCS8INF, "", der, size) > 0 : BIO_write(out, der, size) == size;
    OPENSSL_clear_free(der, size);
    return written;
}

static bool write_encrypted(BIO *out, const Encoder *encoder, PKCS8_PRIV_KEY_INFO *info, bool pem, Passphrase source)
{
    char passphrase[PEM_BUFSIZE];
    size_t size = 0;
    if (!encoder->cipher)
        return FAIL(MISSING_CIPHER, "an encrypted key needs a cipher");
    if (!source.ask || !source.ask(passphrase, sizeof passphrase, &size, NULL, source.argument))
        return FAIL(UNABLE_TO_GET_PASSPHRASE, "an encrypted key needs a passphrase");
    AUTO(X509_SIG)
    encrypted = PKCS8_encrypt_ex(-1, encoder->cipher, passphrase, (int)size, NULL, 0, 0, info, encoder->library, NULL);
    OPENSSL_cleanse(passphrase, sizeof passphrase);
    return encrypted && (pem ? PEM_write_bio_PKCS8(out, encrypted) : i2d_PKCS8_bio(out, encrypted));
}

static bool write_hexadecimal(BIO *out, const char *label, Bytes bytes)
{
    return BIO_printf(out, "%s:\n", label) > 0 && ASN1_buf_print(out, bytes.data, bytes.size, 4);
}

static bool write_text(BIO *out, const Key *key, int selection)
{
    bool secret = (selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY) && key->has_secret;
    if (BIO_printf(out, "%s %s-Key:\n", key->algorithm->name, secret ? "Private" : "Public") <= 0)
        return false;
    AUTO(BUF_MEM) buffer = BUF_MEM_new();
    if (secret && !(buffer && key_write_secret(key, buffer) && write_hexadecimal(out, "priv", buffer_bytes(buffer))))
        return false;
    return write_hexadecimal(out, "pub", key_public(key));
}

static bool encode(const Encoder *encoder, OSSL_CORE_BIO *core, const Key *key, int selection, Structure structure,
                   bool pem, Passphrase passphrase)
{
    if (!key || !key->has_public)
        return FAIL(MISSING_KEY, "the key is empty");
    AUTO(BIO) out = BIO_new_from_core_bio(encoder->library, core);
    if (!out)
        return false;
    if (structure == TEXT)
        return write_text(out, key, selection);
    if (structure == PUBLIC)
        return write_public(out, key, pem);
    if (!key->has_secret)
        return FAIL(NOT_A_PRIVATE_KEY, "%s", key->algorithm->name);
    AUTO(PKCS8_PRIV_KEY_INFO) info = PKCS8_PRIV_KEY_INFO_new();
    if (!info || !fill_secret(info, key))
        return false;
    if (structure == ENCRYPTED || encoder->encrypts)
        return write_encrypted(out, encoder, info, pem, passphrase);
    return write_plain(out, info, pem);
}

static int selects_either(void *provider, int selection)
{
    return codec_selects_secret(provider, selection) || codec_selects_public(provider, selection);
}

#define DEFINE_ENCODER(name, structure, pem, selects)                                                                  \
    static int encode_##name(void *encoder, OSSL_CORE_BIO *out, const void *key, const OSSL_PARAM abstract[],          \
                             int selection, OSSL_PASSPHRASE_CALLBACK *ask, void *argument)                             \
    {                                                                                                                  \
        return !abstract && encode(encoder, out, key, selection, structure, pem, (Passphrase){ask, argument});         \
    }                                                                                                                  \
    static const OSSL_DISPATCH name##_functions[] = {                                                                  \
        FUNCTION(ENCODER_NEWCTX, new_encoder),                                                                         \
        FUNCTION(ENCODER_FREECTX, free_encoder),                                                                       \
        FUNCTION(ENCODER_SET_CTX_PARAMS, set_parameters),                                                              \
        FUNCTION(ENCODER_SETTABLE_CTX_PARAMS, settable_parameters),                                                    \
        FUNCTION(ENCODER_DOES_SELECTION, selects),                                                                     \
        FUNCTION(ENCODER_ENCODE, encode_##name),                                                                       \
        OSSL_DISPATCH_END,                                                                                             \
    }

DEFINE_ENCODER(text, TEXT, false, selects_either);
DEFINE_ENCODER(public_der, PUBLIC, false, codec_selects_public);
DEFINE_ENCODER(public_pem, PUBLIC, true, codec_selects_public);
DEFINE_ENCODER(encrypted_der, ENCRYPTED, false, codec_selects_secret);
DEFINE_ENCODER(encrypted_pem, ENCRYPTED, true, codec_selects_secret);
DEFINE_ENCODER(secret_der, SECRET, false, codec_selects_secret);
DEFINE_ENCODER(secret_pem, SECRET, true, codec_selects_secret);

const Codec encoders[] = {
    {"provider=pqtoll,output=text", text_functions},
    {"provider=pqtoll,output=der,structure=SubjectPublicKeyInfo", public_der_functions},
    {"provider=pqtoll,output=pem,structure=SubjectPublicKeyInfo", public_pem_functions},
    {"provider=pqtoll,output=der,structure=EncryptedPrivateKeyInfo", encrypted_der_functions},
    {"provider=pqtoll,output=pem,structure=EncryptedPrivateKeyInfo", encrypted_pem_functions},
    {"provider=pqtoll,output=der,structure=PrivateKeyInfo", secret_der_functions},
    {"provider=pqtoll,output=pem,structure=PrivateKeyInfo", secret_pem_functions},
};
