#include "native_key.h"

#include <openssl/bn.h>
#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/rsa.h>

DEFINE_AUTO(BIGNUM, BN_clear_free)
DEFINE_AUTO(BN_CTX, BN_CTX_free)

/* With the exponent fixed at 65537, an RSAPublicKey (RFC 8017 appendix A.1.1) is the modulus between these. */
enum { RSA_HEAD_BYTES = 9, RSA_MAX_MODULUS_BYTES = 512 };
static const uint8_t rsa_tail[] = {V_ASN1_INTEGER, 3, 1, 0, 1};

static bool is_rsa(const Part *part)
{
    return part->family == FAMILY_RSA || part->family == FAMILY_RSA_PSS;
}

static OSSL_PARAM text_parameter(const char *name, const char *text)
{
    return OSSL_PARAM_construct_utf8_string(name, (char *)text, 0);
}

static OSSL_PARAM bytes_parameter(const char *name, Bytes bytes)
{
    return OSSL_PARAM_construct_octet_string(name, (void *)bytes.data, bytes.size);
}

static const char *secret_parameter_name(const Half *half)
{
    return half->part->family == FAMILY_ML_DSA && half->compact ? OSSL_PKEY_PARAM_ML_DSA_SEED
                                                                : OSSL_PKEY_PARAM_PRIV_KEY;
}

static EVP_PKEY *import(const Half *half, int selection, OSSL_PARAM *parameters)
{
    AUTO(EVP_PKEY_CTX) context = EVP_PKEY_CTX_new_from_name(half->library, half->part->type, NULL);
    EVP_PKEY *key = NULL;
    if (!context || EVP_PKEY_fromdata_init(context) != 1 ||
        EVP_PKEY_fromdata(context, &key, selection, parameters) != 1)
        return NULL;
    return key;
}

/* Fixes the choices that an ECPrivateKey (RFC 5915) leaves open. */
static bool settle_ec_encoding(const Half *half, EVP_PKEY *key)
{
    int with_point = !half->compact;
    OSSL_PARAM parameters[] = {
        OSSL_PARAM_construct_int(OSSL_PKEY_PARAM_EC_INCLUDE_PUBLIC, &with_point),
        text_parameter(OSSL_PKEY_PARAM_EC_ENCODING, OSSL_PKEY_EC_ENCODING_GROUP),
        text_parameter(OSSL_PKEY_PARAM_EC_POINT_CONVERSION_FORMAT, OSSL_PKEY_EC_POINT_CONVERSION_FORMAT_UNCOMPRESSED),
        OSSL_PARAM_END,
    };
    return EVP_PKEY_set_params(key, parameters) == 1;
}

EVP_PKEY *native_key_generate(const Half *half)
{
    const Part *part = half->part;
    if (is_rsa(part))
        return EVP_PKEY_Q_keygen(half->library, NULL, part->type, 8 * part->sizes.output);
    if (part->family != FAMILY_EC)
        return EVP_PKEY_Q_keygen(half->library, NULL, part->type);
    EVP_PKEY *key = EVP_PKEY_Q_keygen(half->library, NULL, part->type, part->curve);
    if (key && half->compact && !settle_ec_encoding(half, key)) {
        EVP_PKEY_free(key);
        return NULL;
    }
    return key;
}

static BIGNUM *number_of(const EVP_PKEY *key, const char *name)
{
    BIGNUM *number = NULL;
    if (EVP_PKEY_get_bn_param(key, name, &number))
        BN_set_flags(number, BN_FLG_CONSTTIME);
    return number;
}

static bool write_rsa_public(const Part *part, const EVP_PKEY *key, uint8_t *out)
{
    AUTO(BIGNUM) modulus = number_of(key, OSSL_PKEY_PARAM_RSA_N);
    AUTO(BIGNUM) exponent = number_of(key, OSSL_PKEY_PARAM_RSA_E);
    int size = (int)part->sizes.output;
    if (!modulus || !exponent || BN_num_bits(modulus) != 8 * size || !BN_is_odd(modulus) ||
        !BN_is_word(exponent, RSA_F4))
        return false;
    ASN1_put_object(&out, 1, (int)part->sizes.public_key - 4, V_ASN1_SEQUENCE, V_ASN1_UNIVERSAL);
    ASN1_put_object(&out, 0, size + 1, V_ASN1_INTEGER, V_ASN1_UNIVERSAL);
    memcpy(out + size + 1, rsa_tail, sizeof rsa_tail);
    return BN_bn2binpad(modulus, out, size + 1) > 0;
}

bool native_key_write_public(const Half *half, const EVP_PKEY *key, uint8_t *public_key)
{
    const Part *part = half->part;
    if (is_rsa(part))
        return write_rsa_public(part, key, public_key);
    size_t size = 0;
    return EVP_PKEY_get_octet_string_param(key, OSSL_PKEY_PARAM_PUB_KEY, public_key, part->sizes.public_key, &size) &&
           size == part->sizes.public_key;
}

static EVP_PKEY *read_rsa_public(const Half *half, const uint8_t *public_key)
{
    PartSizes sizes = half->part->sizes;
    uint8_t modulus[RSA_MAX_MODULUS_BYTES];
    unsigned exponent = RSA_F4;
    AUTO(BIGNUM) number = BN_bin2bn(public_key + RSA_HEAD_BYTES, (int)sizes.output, NULL);
    if (!number || BN_bn2nativepad(number, modulus, sizeof modulus) < 0)
        return NULL;
    OSSL_PARAM parameters[] = {
        OSSL_PARAM_construct_BN(OSSL_PKEY_PARAM_RSA_N, modulus, sizeof modulus),
        OSSL_PARAM_construct_uint(OSSL_PKEY_PARAM_RSA_E, &exponent),
        OSSL_PARAM_END,
    };
    EVP_PKEY *key = import(half, EVP_PKEY_PUBLIC_KEY, parameters);
    uint8_t canonical[RSA_HEAD_BYTES + RSA_MAX_MODULUS_BYTES + sizeof rsa_tail];
    if (key && write_rsa_public(half->part, key, canonical) && memcmp(canonical, public_key, sizes.public_key) == 0)
        return key;
    EVP_PKEY_free(key);
    return NULL;
}

/* RFC 8032 sections 5.1.3 and 5.2.3, of which OpenSSL checks nothing until it verifies, and then not all: y is below
 * the prime, and where it is 1 or -1, x is zero and has no sign. */
static bool is_canonical_edwards(const Part *part, const uint8_t *point)
{
    int size = (int)part->sizes.public_key, sign_bit = 8 * size - 1;
    AUTO(BIGNUM) y = BN_lebin2bn(point, size, NULL);
    AUTO(BIGNUM) prime = NULL;
    if (!y || !BN_hex2bn(&prime, part->curve))
        return false;
    if (!BN_is_bit_set(y, sign_bit))
        return BN_cmp(y, prime) < 0;
    return BN_clear_bit(y, sign_bit) && !BN_is_one(y) && BN_add_word(y, 1) && BN_cmp(y, prime) < 0;
}

EVP_PKEY *native_key_read_public(const Half *half, const uint8_t *public_key)
{
    const Part *part = half->part;
    if (is_rsa(part))
        return read_rsa_public(half, public_key);
    if (part->family == FAMILY_EDWARDS && !is_canonical_edwards(part, public_key))
        return NULL;
    OSSL_PARAM parameters[] = {
        bytes_parameter(OSSL_PKEY_PARAM_PUB_KEY, (Bytes){public_key, part->sizes.public_key}),
        OSSL_PARAM_END,
        OSSL_PARAM_END,
    };
    if (part->family == FAMILY_EC) {
        /* OpenSSL would also take X9.62's hybrid form, which has the same size. */
        if (public_key[0] != POINT_CONVERSION_UNCOMPRESSED)
            return NULL;
        parameters[1] = text_parameter(OSSL_PKEY_PARAM_GROUP_NAME, part->curve);
    }
    return import(half, EVP_PKEY_PUBLIC_KEY, parameters);
}

bool native_key_write_secret(const Half *half, const EVP_PKEY *key, BUF_MEM *out)
{
    size_t size = half_sizes(half).secret_key;
    if (size) {
        uint8_t *room = buffer_extend(out, size);
        size_t written = 0;
        return room && EVP_PKEY_get_octet_string_param(key, secret_parameter_name(half), room, size, &written) &&
               written == size;
    }
    uint8_t *der = NULL;
    int der_size = i2d_PrivateKey(key, &der);
    if (der_size <= 0)
        return false;
    bool appended = buffer_append(out, (Bytes){der, der_size});
    OPENSSL_clear_free(der, der_size);
    return appended;
}

static bool is_sound_ec_key(const Half *half, EVP_PKEY *key)
{
    char curve[32];
    if (!EVP_PKEY_get_group_name(key, curve, sizeof curve, NULL) || strcmp(curve, half->part->curve) != 0)
        return false;
    AUTO(EVP_PKEY_CTX) context = EVP_PKEY_CTX_new_from_pkey(half->library, key, NULL);
    return context && EVP_PKEY_pairwise_check(context) == 1 && settle_ec_encoding(half, key);
}

static bool are_inverses(const EVP_PKEY *key, const char *one, const char *other, const BIGNUM *modulus, BN_CTX *work)
{
    AUTO(BIGNUM) first = number_of(key, one);
    AUTO(BIGNUM) second = number_of(key, other);
    return first && second && BN_mod_mul(first, first, second, modulus, work) && BN_is_one(first);
}

static bool has_exponents(const EVP_PKEY *key, const char *factor, const char *exponent, BN_CTX *work)
{
    AUTO(BIGNUM) order = number_of(key, factor);
    return order && BN_sub_word(order, 1) && are_inverses(key, OSSL_PKEY_PARAM_RSA_E, exponent, order, work) &&
           are_inverses(key, OSSL_PKEY_PARAM_RSA_E, OSSL_PKEY_PARAM_RSA_D, order, work);
}

/* The relations of RFC 8017 section 3.2, for two factors. EVP_PKEY_pairwise_check would also test that they are prime,
 * which takes longer than a handshake, and a supplicant reads its key for each. */
static bool is_sound_rsa_key(const Half *half, const EVP_PKEY *key)
{
    AUTO(BN_CTX) work = BN_CTX_secure_new_ex(half->library);
    AUTO(BIGNUM) modulus = number_of(key, OSSL_PKEY_PARAM_RSA_N);
    AUTO(BIGNUM) p = number_of(key, OSSL_PKEY_PARAM_RSA_FACTOR1);
    AUTO(BIGNUM) product = number_of(key, OSSL_PKEY_PARAM_RSA_FACTOR2);
    return work && modulus && p && product && BN_mul(product, product, p, work) && BN_cmp(product, modulus) == 0 &&
           are_inverses(key, OSSL_PKEY_PARAM_RSA_FACTOR2, OSSL_PKEY_PARAM_RSA_COEFFICIENT1, p, work) &&
           has_exponents(key, OSSL_PKEY_PARAM_RSA_FACTOR1, OSSL_PKEY_PARAM_RSA_EXPONENT1, work) &&
           has_exponents(key, OSSL_PKEY_PARAM_RSA_FACTOR2, OSSL_PKEY_PARAM_RSA_EXPONENT2, work);
}

static bool is_written_as(const Half *half, const EVP_PKEY *key, Bytes secret_key)
{
    AUTO(BUF_MEM) written = BUF_MEM_new();
    return written && native_key_write_secret(half, key, written) && bytes_equal(buffer_bytes(written), secret_key);
}

EVP_PKEY *native_key_read_secret(const Half *half, Bytes secret_key)
{
    size_t size = half_sizes(half).secret_key;
    if (size) {
        OSSL_PARAM parameters[] = {bytes_parameter(secret_parameter_name(half), secret_key), OSSL_PARAM_END};
        return secret_key.size == size ? import(half, EVP_PKEY_KEYPAIR, parameters) : NULL;
    }
    bool rsa = is_rsa(half->part);
    const uint8_t *cursor = secret_key.data;
    EVP_PKEY *key =
        d2i_PrivateKey_ex(rsa ? EVP_PKEY_RSA : EVP_PKEY_EC, NULL, &cursor, (long)secret_key.size, half->library, NULL);
    if (key && (rsa ? is_sound_rsa_key(half, key) : is_sound_ec_key(half, key)) && is_written_as(half, key, secret_key))
        return key;
    EVP_PKEY_free(key);
    return NULL;
}
