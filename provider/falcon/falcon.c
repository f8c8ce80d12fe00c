/* The four scheme records: keys as bytes, their lifetime, and the wiping of the stack after work on secrets. */
#include "falcon/falcon.h"

#include "common/secret.h"
#include "falcon/codec.h"
#include "falcon/expand.h"
#include "falcon/generate.h"
#include "falcon/ring.h"
#include "falcon/sign.h"
#include "falcon/verify.h"

#include <stdlib.h>

typedef struct {
    const Scheme *scheme;
    int16_t transformed_h[FALCON_MAX_DEGREE];
} PublicKey;

typedef struct {
    const Scheme *scheme;
    FalconExpanded expanded;
} SecretKey;

static bool is_padded(const Scheme *scheme)
{
    const FalconParameters *parameters = scheme->parameters;
    return scheme->output_bytes == parameters->padded_bytes;
}

static bool draw_seed(Random *random, ChaCha *stream)
{
    stream->counter = 0;
    bool drawn = random->fill(random, (uint8_t *)stream->key, sizeof stream->key);
    secret_mark(stream->key, sizeof stream->key);
    return drawn;
}

static SECRET_FRAME bool generate_and_encode(const FalconParameters *parameters, Random *random, uint8_t *public_key,
                                             uint8_t *secret_key)
{
    ChaCha stream;
    FalconTrapdoor trapdoor;
    int16_t h[FALCON_MAX_DEGREE];
    if (!draw_seed(random, &stream) || !falcon_generate(parameters, &stream, &trapdoor, h))
        return false;
    falcon_write_public(parameters, public_key, h);
    falcon_write_secret(parameters, secret_key, &trapdoor);
    return true;
}

static bool generate(const Scheme *scheme, Random *random, uint8_t *public_key, uint8_t *secret_key)
{
    bool done = generate_and_encode(scheme->parameters, random, public_key, secret_key);
    secret_wipe_stack();
    return done;
}

static void *open_public(const Scheme *scheme, const uint8_t *bytes, size_t size)
{
    const FalconParameters *parameters = scheme->parameters;
    PublicKey *key = size == scheme->public_key_bytes ? malloc(sizeof *key) : NULL;
    if (!key || !falcon_read_public(parameters, key->transformed_h, bytes)) {
        free(key);
        return NULL;
    }
    key->scheme = scheme;
    falcon_ring_transform(key->transformed_h, parameters->log_degree);
    return key;
}

static void close_secret(void *key)
{
    secret_free(key, sizeof(SecretKey));
}

static SECRET_FRAME bool decode_and_expand(const FalconParameters *parameters, FalconExpanded *expanded,
                                           const uint8_t *bytes)
{
    FalconTrapdoor trapdoor;
    return falcon_read_secret(parameters, &trapdoor, bytes) && falcon_expand(parameters, expanded, &trapdoor);
}

static void *open_secret(const Scheme *scheme, const uint8_t *bytes, size_t size)
{
    SecretKey *key = size == scheme->secret_key_bytes ? secret_allocate(sizeof *key) : NULL;
    if (!key)
        return NULL;
    key->scheme = scheme;
    bool valid = decode_and_expand(scheme->parameters, &key->expanded, bytes);
    secret_wipe_stack();
    if (valid)
        return key;
    close_secret(key);
    return NULL;
}

static bool derive_public(const void *secret_key, uint8_t *public_key)
{
    const SecretKey *key = secret_key;
    falcon_write_public(key->scheme->parameters, public_key, key->expanded.h);
    return true;
}

static SECRET_FRAME bool sign_and_encode(const SecretKey *key, Random *random, const uint8_t *message,
                                         size_t message_size, uint8_t *signature, size_t *signature_size)
{
    const Scheme *scheme = key->scheme;
    FalconSignature values;
    FalconSampler sampler = {0};
    if (!random->fill(random, values.nonce, sizeof values.nonce) || !draw_seed(random, &sampler.stream))
        return false;
    secret_publish(values.nonce, sizeof values.nonce);
    falcon_sign(scheme->parameters, &key->expanded, &sampler, message, message_size, scheme->output_bytes, &values);
    *signature_size = falcon_write_signature(scheme->parameters, signature, &values, is_padded(scheme));
    return true;
}

static bool sign(const void *secret_key, Random *random, const uint8_t *message, size_t message_size,
                 uint8_t *signature, size_t *signature_size)
{
    bool done = sign_and_encode(secret_key, random, message, message_size, signature, signature_size);
    secret_wipe_stack();
    return done;
}

static bool verify(const void *public_key, const uint8_t *message, size_t message_size, const uint8_t *signature,
                   size_t signature_size)
{
    const PublicKey *key = public_key;
    const Scheme *scheme = key->scheme;
    FalconSignature values;
    if (is_padded(scheme) ? signature_size != scheme->output_bytes : signature_size > scheme->output_bytes)
        return false;
    return falcon_read_signature(scheme->parameters, &values, signature, signature_size) &&
           falcon_verify(scheme->parameters, key->transformed_h, message, message_size, &values);
}

/* Table 3.3, with the deviations worked out to full precision from equation 2.13. */
static const FalconParameters level_1 = {
    .log_degree = 9,
    .degree = 512,
    .small_bits = 6,
    .sigma = 165.73661718297759016,
    .sigma_min = 1.2778336969128335860,
    .max_squared_norm = 34034726,
    .padded_bytes = 666,
};
static const FalconParameters level_5 = {
    .log_degree = 10,
    .degree = 1024,
    .small_bits = 5,
    .sigma = 168.38857144654393943,
    .sigma_min = 1.2982803343442918540,
    .max_squared_norm = 70265242,
    .padded_bytes = 1280,
};

#define RECORD(set, public_bytes, secret_bytes, signature_bytes)                                                       \
    {                                                                                                                  \
        .public_key_bytes = (public_bytes), .secret_key_bytes = (secret_bytes), .output_bytes = (signature_bytes),     \
        .parameters = &(set), .generate = generate, .open_public = open_public, .open_secret = open_secret,            \
        .close_public = free, .close_secret = close_secret, .derive_public = derive_public, .sign = sign,              \
        .verify = verify,                                                                                              \
    }

/* The specification gives no longest unpadded signature; 752 and 1462 are what liboqs and Bouncy Castle allow. */
const Scheme falcon_512 = RECORD(level_1, 897, 1281, 752);
const Scheme falcon_1024 = RECORD(level_5, 1793, 2305, 1462);
const Scheme falcon_padded_512 = RECORD(level_1, 897, 1281, 666);
const Scheme falcon_padded_1024 = RECORD(level_5, 1793, 2305, 1280);
