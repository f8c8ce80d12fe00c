#include "haetae/keys.h"

#include "common/packing.h"
#include "common/secret.h"
#include "haetae/norm.h"

#include <string.h>

/* The values that the key's seed expands to. */
typedef struct {
    uint8_t matrix[HAETAE_SEED_BYTES];
    uint8_t secret[HAETAE_LONG_SEED_BYTES];
    uint8_t signing[HAETAE_SEED_BYTES];
} Seeds;

static unsigned public_bits(const HaetaeParameters *parameters)
{
    return parameters->rounded ? 15 : 16;
}

size_t haetae_public_bytes(const HaetaeParameters *parameters)
{
    return HAETAE_SEED_BYTES + parameters->rows * packing_bytes(public_bits(parameters));
}

/* The largest coefficient of polynomial i of (s1, s2). Each is written as its distance from that, in a bit more. */
static int secret_reach(const HaetaeParameters *parameters, size_t i)
{
    return parameters->rounded && i >= parameters->columns - 1 ? 2 : 1;
}

static void write_secret(const HaetaeParameters *parameters, uint8_t *out, HaetaePolynomial *secret, const Seeds *seeds)
{
    for (size_t i = 0; i < haetae_length(parameters) - 1; i++) {
        int reach = secret_reach(parameters, i);
        for (size_t j = 0; j < HAETAE_DEGREE; j++)
            secret[i].at[j] = (int16_t)(reach - secret[i].at[j]);
        packing_write(out, secret[i].at, reach + 1);
        out += packing_bytes(reach + 1);
    }
    memcpy(out, seeds->signing, sizeof seeds->signing);
}

/* Turns A_gen s1 into the upper part of b, and takes the lower part from s2 (section 3.1.1). */
CPU_INLINE void round_row(HaetaePolynomial *restrict b, HaetaePolynomial *restrict s2, const HaetaeSpectrum *a)
{
    for (size_t i = 0; i < HAETAE_DEGREE; i++) {
        int32_t whole = haetae_wrap(a->at[i] + b->at[i] + s2->at[i], HAETAE_Q);
        int32_t low = (whole & 1) - (whole & whole << 1 & 2);
        b->at[i] = (int16_t)((whole - low) >> 1);
        s2->at[i] = (int16_t)(s2->at[i] - low);
    }
}

/* Turns A_gen s1 into the spectrum of -2b. */
CPU_INLINE void transform_row(HaetaePolynomial *restrict b, const HaetaePolynomial *restrict s2)
{
    HaetaeSpectrum spectrum;
    for (size_t i = 0; i < HAETAE_DEGREE; i++)
        b->at[i] = haetae_centre(-2 * (b->at[i] + s2->at[i]));
    haetae_transform(&spectrum, b);
    memcpy(b->at, spectrum.at, sizeof b->at);
}

/* The values that the public key lists. */
CPU_INLINE void find_public(const HaetaeParameters *parameters, const HaetaeMatrix *matrix, HaetaePolynomial *secret,
                            HaetaePolynomial *b)
{
    size_t count = parameters->columns - 1;
    HaetaeSpectrum s1[HAETAE_MAX_COLUMNS - 1];
    for (size_t i = 0; i < count; i++)
        haetae_transform(&s1[i], &secret[i]);
    for (size_t row = 0; row < parameters->rows; row++) {
        haetae_dot(&b[row], &matrix->at[row][1], s1, count);
        if (parameters->rounded)
            round_row(&b[row], &secret[count + row], &matrix->at[row][0]);
        else
            transform_row(&b[row], &secret[count + row]);
    }
}

CPU_INLINE void search(const HaetaeParameters *parameters, const Seeds *seeds, HaetaePolynomial *secret,
                       HaetaePolynomial *b, bool *found)
{
    size_t count = haetae_length(parameters) - 1;
    HaetaeMatrix matrix;
    haetae_expand_matrix(parameters, &matrix, seeds->matrix);
    *found = false;
    for (size_t stream = 0; !*found && stream + count <= HAETAE_STREAMS; stream += count) {
        haetae_expand_ternary(secret, count, seeds->secret, stream);
        if (parameters->rounded)
            find_public(parameters, &matrix, secret, b);
        *found = haetae_is_short(parameters, secret);
    }
    if (!parameters->rounded)
        find_public(parameters, &matrix, secret, b);
}

static void search_secret(const HaetaeParameters *parameters, const Seeds *seeds, HaetaePolynomial *secret,
                          HaetaePolynomial *b, bool *found);
CPU_KERNEL_WIDE(search_secret, search,
                (const HaetaeParameters *parameters, const Seeds *seeds, HaetaePolynomial *secret, HaetaePolynomial *b,
                 bool *found),
                (parameters, seeds, secret, b, found))

bool haetae_generate(const HaetaeParameters *parameters, const uint8_t seed[HAETAE_SEED_BYTES], uint8_t *public_key,
                     uint8_t *secret_key)
{
    Seeds seeds;
    keccak_hash(KECCAK_SHAKE256_RATE, KECCAK_SHAKE, (uint8_t *)&seeds, sizeof seeds, seed, HAETAE_SEED_BYTES);
    secret_publish(seeds.matrix, sizeof seeds.matrix);

    HaetaePolynomial secret[HAETAE_MAX_LENGTH - 1] = {0}, b[HAETAE_MAX_ROWS];
    bool found;
    search_secret(parameters, &seeds, secret, b, &found);
    if (!found)
        return false;
    unsigned width = public_bits(parameters);
    memcpy(public_key, seeds.matrix, sizeof seeds.matrix);
    for (size_t row = 0; row < parameters->rows; row++)
        packing_write(public_key + sizeof seeds.matrix + row * packing_bytes(width), b[row].at, width);
    memcpy(secret_key, public_key, haetae_public_bytes(parameters));
    write_secret(parameters, secret_key + haetae_public_bytes(parameters), secret, &seeds);
    return true;
}

/* Algorithm 1, halved: the spectrum of a_gen - 2 b1, or of -b. */
static bool read_first_column(const HaetaeParameters *parameters, HaetaeSpectrum *entry, const uint8_t *bytes)
{
    HaetaePolynomial b;
    uint16_t largest = parameters->rounded ? HAETAE_Q / 2 : HAETAE_Q - 1, too_large = 0;
    packing_read(b.at, bytes, public_bits(parameters));
    for (size_t i = 0; i < HAETAE_DEGREE; i++)
        too_large |= (uint16_t)b.at[i] > largest;
    if (too_large)
        return false;
    if (parameters->rounded) {
        for (size_t i = 0; i < HAETAE_DEGREE; i++)
            b.at[i] = haetae_centre(entry->at[i] - 2 * b.at[i]);
        haetae_transform(entry, &b);
    } else {
        for (size_t i = 0; i < HAETAE_DEGREE; i++)
            entry->at[i] = ((uint16_t)b.at[i] >> 1) + (b.at[i] & 1) * ((HAETAE_Q + 1) / 2);
    }
    return true;
}

bool haetae_read_public(const HaetaeParameters *parameters, HaetaePublicKey *key, const uint8_t *bytes)
{
    key->parameters = parameters;
    keccak_start(&key->hash, KECCAK_SHAKE256_RATE);
    keccak_absorb(&key->hash, bytes, haetae_public_bytes(parameters));
    haetae_expand_matrix(parameters, &key->matrix, bytes);
    for (size_t row = 0; row < parameters->rows; row++) {
        const uint8_t *from = bytes + HAETAE_SEED_BYTES + row * packing_bytes(public_bits(parameters));
        if (!read_first_column(parameters, &key->matrix.at[row][0], from))
            return false;
    }
    return true;
}

static bool solves_public(const HaetaeSecretKey *key, const HaetaePolynomial *s2)
{
    const HaetaeParameters *parameters = key->public_key.parameters;
    uint16_t difference = 0;
    for (size_t row = 0; row < parameters->rows; row++) {
        HaetaePolynomial product;
        haetae_dot(&product, key->public_key.matrix.at[row], key->secret, parameters->columns);
        for (size_t i = 0; i < HAETAE_DEGREE; i++)
            difference |= product.at[i] + s2[row].at[i];
    }
    return secret_reveal(difference == 0);
}

bool haetae_read_secret(const HaetaeParameters *parameters, HaetaeSecretKey *key, const uint8_t *bytes)
{
    if (!haetae_read_public(parameters, &key->public_key, bytes))
        return false;
    memcpy(key->public_bytes, bytes, haetae_public_bytes(parameters));
    bytes += haetae_public_bytes(parameters);

    HaetaePolynomial secret[HAETAE_MAX_LENGTH - 1];
    int16_t signs = 0;
    for (size_t j = 0; j < HAETAE_DEGREE; j++)
        key->secret[0].at[j] = 1;
    for (size_t i = 0; i < haetae_length(parameters) - 1; i++) {
        int reach = secret_reach(parameters, i);
        packing_read(secret[i].at, bytes, reach + 1);
        bytes += packing_bytes(reach + 1);
        for (size_t j = 0; j < HAETAE_DEGREE; j++) {
            secret[i].at[j] = (int16_t)(reach - secret[i].at[j]);
            signs = (int16_t)(signs | (secret[i].at[j] + reach));
        }
        haetae_transform(&key->secret[i + 1], &secret[i]);
    }
    memcpy(key->seed, bytes, sizeof key->seed);
    return secret_reveal(signs >= 0) && solves_public(key, secret + parameters->columns - 1) &&
           haetae_is_short(parameters, secret);
}
