#include "haetae/sign.h"

#include "common/packing.h"
#include "common/secret.h"
#include "haetae/ball.h"
#include "haetae/challenge.h"
#include "haetae/codec.h"

#include <string.h>

enum { DOUBLE_Q = 2 * HAETAE_Q, ONE = 1 << HAETAE_FRACTION_BITS };

/* The working memory of signing, which is too large for a thread's stack on a small device. */
typedef struct {
    HaetaeBall ball;
    HaetaeWide vector[HAETAE_MAX_LENGTH]; /* y, and then z */
    HaetaeWide commitment[HAETAE_MAX_ROWS];
    HaetaePolynomial high[HAETAE_MAX_ROWS];
    HaetaeSignature signature;
    uint8_t coins;
    bool accepted;
} Work;

CPU_INLINE int32_t round_off(int32_t value)
{
    return (value + ONE / 2) >> HAETAE_FRACTION_BITS;
}

/* Widens as unsigned, which every vector unit can. */
CPU_INLINE uint64_t square(int32_t value)
{
    uint32_t sign = value >> 31, magnitude = (value ^ sign) - sign;
    return (uint64_t)magnitude * magnitude;
}

/* How many values the high bits take. */
CPU_INLINE int32_t high_range(unsigned alpha_bits)
{
    return (DOUBLE_Q - 2) >> alpha_bits;
}

/* Section 3.5.1, of a value from 0 to 2q - 1. */
CPU_INLINE int32_t high_bits(int32_t value, unsigned alpha_bits)
{
    return haetae_wrap((value + (1 << alpha_bits >> 1)) >> alpha_bits, high_range(alpha_bits));
}

/* Algorithm 2: modulo 2q, the number that is twice `half` modulo q and has the given parity. */
CPU_INLINE int32_t lift(int32_t half, int32_t parity)
{
    return haetae_wrap(2 * half + (HAETAE_Q & -parity), DOUBLE_Q);
}

CPU_INLINE void round_first_part(const HaetaeParameters *parameters, Work *work)
{
    for (size_t column = 0; column < parameters->columns; column++) {
        for (size_t i = 0; i < HAETAE_DEGREE; i++)
            work->signature.response[column].at[i] = (int16_t)round_off(work->vector[column].at[i]);
    }
}

CPU_INLINE void multiply_by_matrix(const HaetaePublicKey *key, HaetaePolynomial *out, const HaetaePolynomial *vector)
{
    HaetaeSpectrum spectra[HAETAE_MAX_COLUMNS];
    for (size_t column = 0; column < key->parameters->columns; column++)
        haetae_transform(&spectra[column], &vector[column]);
    for (size_t row = 0; row < key->parameters->rows; row++)
        haetae_dot(&out[row], key->matrix.at[row], spectra, key->parameters->columns);
}

/* Lines 8 to 12. */
CPU_INLINE void commit(const HaetaePublicKey *key, Work *restrict work, const uint8_t *digest)
{
    const HaetaeParameters *parameters = key->parameters;
    const HaetaePolynomial *rounded = work->signature.response;
    HaetaePolynomial product[HAETAE_MAX_ROWS];
    unsigned alpha_bits = parameters->alpha_bits;
    round_first_part(parameters, work);
    multiply_by_matrix(key, product, rounded);
    for (size_t row = 0; row < parameters->rows; row++) {
        const HaetaeWide *y2 = &work->vector[parameters->columns + row];
        for (size_t i = 0; i < HAETAE_DEGREE; i++) {
            int32_t w = lift(product[row].at[i] + round_off(y2->at[i]), rounded->at[i] & (row == 0));
            work->commitment[row].at[i] = w;
            work->high[row].at[i] = (int16_t)high_bits(w, alpha_bits);
        }
    }
    haetae_challenge(parameters, work->signature.challenge, work->high, rounded, digest);
}

/* Lines 13 to 17: turns y into z, and returns whether z passes rejection sampling. */
CPU_INLINE bool respond(const HaetaeSecretKey *key, Work *restrict work)
{
    const HaetaeParameters *parameters = key->public_key.parameters;
    HaetaePolynomial product;
    HaetaeSpectrum challenge;
    packing_read(product.at, work->signature.challenge, 1);
    haetae_transform(&challenge, &product);
    int32_t step = ONE - 2 * ONE * (work->coins & 1);
    uint64_t norm = 0, mirrored_norm = 0;
    for (size_t part = 0; part < haetae_length(parameters); part++) {
        if (part > 0)
            haetae_dot(&product, &challenge, &key->secret[part], 1);
        for (size_t i = 0; i < HAETAE_DEGREE; i++) {
            int32_t shift = step * product.at[i], z = work->vector[part].at[i] + shift;
            work->vector[part].at[i] = z;
            norm += square(z);
            mirrored_norm += square(z + shift);
        }
    }
    /* Where the balls around both centres hold z, it is refused half of the time (figure 6). */
    bool inside = (int64_t)norm <= parameters->signing_bound << 2 * HAETAE_FRACTION_BITS;
    bool in_both = (int64_t)mirrored_norm < parameters->ball_bound << 2 * HAETAE_FRACTION_BITS;
    return secret_reveal(secret_mask(inside) & ~(secret_mask(in_both) & secret_mask(work->coins >> 1 & 1)));
}

/* Line 18. */
CPU_INLINE void find_hint(const HaetaeParameters *parameters, Work *restrict work)
{
    unsigned alpha_bits = parameters->alpha_bits;
    int32_t range = high_range(alpha_bits);
    for (size_t row = 0; row < parameters->rows; row++) {
        const HaetaeWide *z2 = &work->vector[parameters->columns + row];
        for (size_t i = 0; i < HAETAE_DEGREE; i++) {
            int32_t without = haetae_wrap(work->commitment[row].at[i] - 2 * round_off(z2->at[i]), DOUBLE_Q);
            int32_t hint = work->high[row].at[i] - high_bits(without, alpha_bits);
            work->signature.hint[row].at[i] = (int16_t)(haetae_wrap(hint + range / 2, range) - range / 2);
        }
    }
}

CPU_INLINE void attempt(const HaetaeSecretKey *key, Work *work, const uint8_t *digest)
{
    commit(&key->public_key, work, digest);
    work->accepted = respond(key, work);
    if (!work->accepted)
        return;
    round_first_part(key->public_key.parameters, work);
    find_hint(key->public_key.parameters, work);
    secret_publish(&work->signature, sizeof work->signature);
}

static void try_vector(const HaetaeSecretKey *key, Work *work, const uint8_t *digest);
CPU_KERNEL_WIDE(try_vector, attempt, (const HaetaeSecretKey *key, Work *work, const uint8_t *digest),
                (key, work, digest))

bool haetae_sign(const HaetaeSecretKey *key, const uint8_t seed[HAETAE_LONG_SEED_BYTES], const uint8_t *digest,
                 uint8_t *signature)
{
    const HaetaeParameters *parameters = key->public_key.parameters;
    Work *work = secret_allocate(sizeof *work);
    if (!work)
        return false;
    memcpy(work->ball.seed, seed, sizeof work->ball.seed);
    work->ball.used = work->ball.sampled = 0;
    bool done = false;
    while (!done && haetae_ball_sample(parameters, &work->ball, work->vector, &work->coins)) {
        try_vector(key, work, digest);
        done = work->accepted && haetae_write_signature(parameters, signature, &work->signature);
    }
    secret_free(work, sizeof *work);
    return done;
}

CPU_INLINE void check(const HaetaePublicKey *key, const uint8_t *digest, const HaetaeSignature *signature, bool *valid)
{
    const HaetaeParameters *parameters = key->parameters;
    unsigned alpha_bits = parameters->alpha_bits;
    HaetaePolynomial parities, high[HAETAE_MAX_ROWS];
    packing_read(parities.at, signature->challenge, 1);
    for (size_t i = 0; i < HAETAE_DEGREE; i++)
        parities.at[i] = (int16_t)((parities.at[i] ^ signature->response[0].at[i]) & 1);

    int64_t norm = 0;
    for (size_t column = 0; column < parameters->columns; column++) {
        /* No alphabet reaches past 9 * 256 + 128, so a polynomial's sum fits. */
        int32_t sum = 0;
        for (size_t i = 0; i < HAETAE_DEGREE; i++)
            sum += signature->response[column].at[i] * signature->response[column].at[i];
        norm += sum;
    }
    multiply_by_matrix(key, high, signature->response);
    for (size_t row = 0; row < parameters->rows; row++) {
        for (size_t i = 0; i < HAETAE_DEGREE; i++) {
            int32_t parity = parities.at[i] & (row == 0), w = lift(high[row].at[i], parity);
            int32_t w1 = haetae_wrap(high_bits(w, alpha_bits) + signature->hint[row].at[i], high_range(alpha_bits));
            int32_t z2 = haetae_centre(((w1 << alpha_bits) - w + parity) >> 1);
            high[row].at[i] = (int16_t)w1;
            norm += (uint32_t)(z2 * z2);
        }
    }
    uint8_t challenge[HAETAE_CHALLENGE_BYTES];
    haetae_challenge(parameters, challenge, high, &parities, digest);
    *valid = norm <= parameters->verifying_bound && memcmp(challenge, signature->challenge, sizeof challenge) == 0;
}

static void check_values(const HaetaePublicKey *key, const uint8_t *digest, const HaetaeSignature *values, bool *valid);
CPU_KERNEL_WIDE(check_values, check,
                (const HaetaePublicKey *key, const uint8_t *digest, const HaetaeSignature *values, bool *valid),
                (key, digest, values, valid))

bool haetae_verify(const HaetaePublicKey *key, const uint8_t *digest, const uint8_t *signature)
{
    HaetaeSignature values;
    bool valid = false;
    if (haetae_read_signature(key->parameters, &values, signature))
        check_values(key, digest, &values, &valid);
    return valid;
}
