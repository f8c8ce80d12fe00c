/* Reads SubjectPublicKeyInfo and PrivateKeyInfo from DER: provider-decoder(7). OpenSSL's own decoders remove PEM and
 * encryption first. OpenSSL tries every decoder in turn, so another algorithm's key is skipped without an error. */
#include <openssl/asn1t.h>
#include <openssl/core_object.h>
#include <openssl/x509.h>

#include "key.h"

/* X509_PUBKEY would call the decoders again. */
typedef struct {
    X509_ALGOR *algorithm;
    ASN1_BIT_STRING *key;
} PublicKeyInfo;

/* clang-format off */
ASN1_SEQUENCE(PublicKeyInfo) = {
    ASN1_SIMPLE(PublicKeyInfo, algorithm, X509_ALGOR),
    ASN1_SIMPLE(PublicKeyInfo, key, ASN1_BIT_STRING),
} static_ASN1_SEQUENCE_END(PublicKeyInfo)

typedef enum { FOREIGN, REFUSED, READ } Outcome;
/* clang-format on */

static Outcome check_identifier(const Offer *offer, const X509_ALGOR *identifier)
{
    const ASN1_OBJECT *oid = NULL;
    int parameters = V_ASN1_UNDEF;
    X509_ALGOR_get0(&oid, &parameters, NULL, identifier);
    Bytes own = {offer->identifier + 4, offer->identifier_size - 4}; /* past two headers */
    if (!bytes_equal((Bytes){OBJ_get0_data(oid), OBJ_length(oid)}, own))
        return FOREIGN;
    bool absent = parameters == V_ASN1_UNDEF || FAIL(BAD_ENCODING, "%s takes no parameters", offer->algorithm->name);
    return absent ? READ : REFUSED;
}

static Outcome read_public(Key *key, const void *structure)
{
    const PublicKeyInfo *info = structure;
    Outcome outcome = check_identifier(key->offer, info->algorithm);
    if (outcome != READ)
        return outcome;
    bool whole = !(info->key->flags & 7) || FAIL(BAD_ENCODING, "%s: the key has unused bits", key->algorithm->name);
    Bytes bytes = {ASN1_STRING_get0_data(info->key), ASN1_STRING_length(info->key)};
    return whole && key_read_certified(key, bytes) ? READ : REFUSED;
}

static Outcome read_secret(Key *key, const void *structure)
{
    const uint8_t *data = NULL;
    int size = 0;
    const X509_ALGOR *identifier = NULL;
    if (!PKCS8_pkey_get0(NULL, &data, &size, &identifier, structure))
        return FOREIGN;
    Outcome outcome = check_identifier(key->offer, identifier);
    if (outcome != READ)
        return outcome;
    return key_read_stored(key, (Bytes){data, size}) ? READ : REFUSED;
}

static int decode(Offer *offer, OSSL_CORE_BIO *in, const ASN1_ITEM *item, Outcome (*read)(Key *, const void *),
                  OSSL_CALLBACK *deliver, void *argument)
{
    BIO *bio = BIO_new_from_core_bio(offer->provider->library, in);
    if (!bio)
        return false;
    ERR_set_mark();
    void *structure = ASN1_item_d2i_bio(item, bio, NULL);
    ERR_pop_to_mark();
    BIO_free(bio);
    if (!structure)
        return true;
    AUTO(Key) key = key_new(offer);
    Outcome outcome = key ? read(key, structure) : REFUSED;
    ASN1_item_free(structure, item);
    if (outcome != READ)
        return outcome == FOREIGN;
    int type = OSSL_OBJECT_PKEY;
    OSSL_PARAM parameters[] = {
        OSSL_PARAM_construct_int(OSSL_OBJECT_PARAM_TYPE, &type),
        OSSL_PARAM_construct_utf8_string(OSSL_OBJECT_PARAM_DATA_TYPE, (char *)offer->algorithm->name, 0),
        OSSL_PARAM_construct_octet_string(OSSL_OBJECT_PARAM_REFERENCE, &key, sizeof(void *)),
        OSSL_PARAM_END,
    };
    return deliver(parameters, argument);
}

static int decode_public(void *offer, OSSL_CORE_BIO *in, int selection, OSSL_CALLBACK *deliver, void *argument,
                         OSSL_PASSPHRASE_CALLBACK *ask, void *ask_argument)
{
    (void)selection, (void)ask, (void)ask_argument;
    return decode(offer, in, ASN1_ITEM_rptr(PublicKeyInfo), read_public, deliver, argument);
}

static int decode_secret(void *offer, OSSL_CORE_BIO *in, int selection, OSSL_CALLBACK *deliver, void *argument,
                         OSSL_PASSPHRASE_CALLBACK *ask, void *ask_argument)
{
    (void)selection, (void)ask, (void)ask_argument;
    return decode(offer, in, ASN1_ITEM_rptr(PKCS8_PRIV_KEY_INFO), read_secret, deliver, argument);
}

/* Used when another provider's key manager is to hold the key. */
static int export_object(void *offer, const void *reference, size_t size, OSSL_CALLBACK *deliver, void *argument)
{
    (void)offer;
    Key *key = size == sizeof(void *) ? *(Key *const *)reference : NULL;
    return key && key_export(key, OSSL_KEYMGMT_SELECT_ALL, deliver, argument);
}

static void keep_offer(void *offer)
{
    (void)offer;
}

#define DECODER(structure, decode, selects)                                                                            \
    {                                                                                                                  \
        "provider=pqtoll,input=der,structure=" structure, (const OSSL_DISPATCH[])                                      \
        {                                                                                                              \
            FUNCTION(DECODER_FREECTX, keep_offer), FUNCTION(DECODER_DOES_SELECTION, selects),                          \
                FUNCTION(DECODER_DECODE, decode), FUNCTION(DECODER_EXPORT_OBJECT, export_object), OSSL_DISPATCH_END    \
        }                                                                                                              \
    }

const Codec decoders[] = {
    DECODER("SubjectPublicKeyInfo", decode_public, codec_selects_public),
    DECODER("PrivateKeyInfo", decode_secret, codec_selects_secret),
};
