#include "smaugt/pke.h"

#include "common/cpu.h"
#include "common/packing.h"
#include "common/secret.h"
#include "smaugt/sample.h"

#include <string.h>

enum { HALF = SMAUGT_DEGREE / 2, FULL_MESSAGE_BYTES = SMAUGT_DEGREE / 8 };

CPU_INLINE void generate(const SmaugtParameters *parameters, const uint8_t *seeds, uint8_t *public_key, uint8_t *secret)
{
    size_t rank = parameters->rank;
    SmaugtSpectrum matrix[SMAUGT_MAX_RANK * SMAUGT_MAX_RANK], spectra[SMAUGT_MAX_RANK];
    SmaugtPolynomial small[SMAUGT_MAX_RANK], b;
    memcpy(public_key, seeds + SMAUGT_SEED_BYTES, SMAUGT_SEED_BYTES);
    smaugt_sample_matrix(parameters, matrix, public_key);

    smaugt_sample_secret(parameters, small, seeds);
    for (size_t row = 0; row < rank; row++) {
        smaugt_transform(&spectra[row], &small[row]);
        for (size_t i = 0; i < SMAUGT_DEGREE; i++)
            small[row].at[i] = (int16_t)(1 - small[row].at[i]);
        packing_write(secret + row * packing_bytes(SMAUGT_SECRET_BITS), small[row].at, SMAUGT_SECRET_BITS);
    }

    smaugt_sample_error(parameters, small, seeds);
    for (size_t row = 0; row < rank; row++) {
        smaugt_dot(&b, &matrix[row * rank], 1, spectra, rank);
        for (size_t i = 0; i < SMAUGT_DEGREE; i++)
            b.at[i] = (int16_t)(small[row].at[i] - b.at[i]);
        uint8_t *out = public_key + SMAUGT_SEED_BYTES + row * packing_bytes(parameters->key_bits);
        packing_write(out, b.at, parameters->key_bits);
    }
}
CPU_KERNEL_WIDE(smaugt_generate, generate,
                (const SmaugtParameters *parameters, const uint8_t *seeds, uint8_t *public_key, uint8_t *secret),
                (parameters, seeds, public_key, secret))

static void read_vector(const SmaugtParameters *parameters, SmaugtSpectrum *out, const uint8_t *bytes, unsigned width)
{
    for (size_t row = 0; row < parameters->rank; row++) {
        SmaugtPolynomial entry;
        packing_read(entry.at, bytes + row * packing_bytes(width), width);
        smaugt_transform(&out[row], &entry);
    }
}

void smaugt_read_public(const SmaugtParameters *parameters, SmaugtSpectrum *key, const uint8_t *bytes)
{
    smaugt_sample_matrix(parameters, key, bytes);
    read_vector(parameters, key + parameters->rank * parameters->rank, bytes + SMAUGT_SEED_BYTES, parameters->key_bits);
}

bool smaugt_read_secret(const SmaugtParameters *parameters, SmaugtSpectrum *secret, const uint8_t *bytes)
{
    unsigned wrong = 0;
    for (size_t row = 0; row < parameters->rank; row++) {
        SmaugtPolynomial s;
        uint16_t weight = 0, unused_code = 0;
        packing_read(s.at, bytes + row * packing_bytes(SMAUGT_SECRET_BITS), SMAUGT_SECRET_BITS);
        for (size_t i = 0; i < SMAUGT_DEGREE; i++) {
            unused_code |= s.at[i] & s.at[i] >> 1;
            s.at[i] = (int16_t)(1 - s.at[i]);
            weight += s.at[i] & 1;
        }
        wrong |= unused_code | (weight ^ parameters->weight);
        smaugt_transform(&secret[row], &s);
    }
    return secret_reveal(wrong == 0);
}

bool smaugt_is_pair(const SmaugtParameters *parameters, const SmaugtSpectrum *key, const SmaugtSpectrum *secret,
                    const uint8_t *bytes)
{
    size_t rank = parameters->rank;
    unsigned width = parameters->key_bits;
    int slack = 0;
    for (size_t row = 0; row < rank; row++) {
        SmaugtPolynomial product, b;
        smaugt_dot(&product, &key[row * rank], 1, secret, rank);
        packing_read(b.at, bytes + SMAUGT_SEED_BYTES + row * packing_bytes(width), width);
        for (size_t i = 0; i < SMAUGT_DEGREE; i++)
            slack |= 2 * SMAUGT_MAX_ERROR - ((b.at[i] + product.at[i] + SMAUGT_MAX_ERROR) & ((1 << width) - 1));
    }
    return secret_reveal(slack >= 0);
}

/* Keeps the top `width` bits of each coefficient modulo q, rounded. */
CPU_INLINE void write_rounded(const SmaugtParameters *parameters, uint8_t *out, SmaugtPolynomial *values,
                              unsigned width)
{
    unsigned dropped = (parameters->key_bits - width) % 16;
    uint16_t half = 1U << dropped >> 1;
    for (size_t i = 0; i < SMAUGT_DEGREE; i++)
        values->at[i] = (int16_t)((uint16_t)(values->at[i] + half) >> dropped);
    packing_write(out, values->at, width);
}

/* TiMER sends the message twice (figure 6). Its known answers need q/2 - 1 where the figure has q/2. */
CPU_INLINE void add_message(const SmaugtParameters *parameters, SmaugtPolynomial *carrier, const uint8_t *message)
{
    bool twice = parameters->message_bytes < FULL_MESSAGE_BYTES;
    int16_t scale = (int16_t)((1 << (parameters->key_bits - 1)) - twice);
    uint8_t bytes[FULL_MESSAGE_BYTES];
    SmaugtPolynomial bits;
    memcpy(bytes, message, sizeof bytes / 2);
    memcpy(bytes + sizeof bytes / 2, twice ? message : message + sizeof bytes / 2, sizeof bytes / 2);
    packing_read(bits.at, bytes, 1);
    for (size_t i = 0; i < SMAUGT_DEGREE; i++)
        carrier->at[i] = (int16_t)(carrier->at[i] + bits.at[i] * scale);
}

CPU_INLINE void encrypt_message(const SmaugtParameters *parameters, const SmaugtSpectrum *key, const uint8_t *message,
                                const uint8_t *seed, uint8_t *ciphertext)
{
    size_t rank = parameters->rank, size = packing_bytes(parameters->vector_bits);
    SmaugtPolynomial ephemeral[SMAUGT_MAX_RANK], product;
    SmaugtSpectrum spectra[SMAUGT_MAX_RANK];
    smaugt_sample_ephemeral(parameters, ephemeral, seed);
    for (size_t row = 0; row < rank; row++)
        smaugt_transform(&spectra[row], &ephemeral[row]);
    for (size_t column = 0; column < rank; column++) {
        smaugt_dot(&product, &key[column], rank, spectra, rank);
        write_rounded(parameters, ciphertext + column * size, &product, parameters->vector_bits);
    }
    smaugt_dot(&product, &key[rank * rank], 1, spectra, rank);
    add_message(parameters, &product, message);
    write_rounded(parameters, ciphertext + rank * size, &product, parameters->carrier_bits);
}
CPU_KERNEL_WIDE(smaugt_encrypt, encrypt_message,
                (const SmaugtParameters *parameters, const SmaugtSpectrum *key, const uint8_t *message,
                 const uint8_t *seed, uint8_t *ciphertext),
                (parameters, key, message, seed, ciphertext))

/* The distance, modulo 2^16, from the value that encodes a one. */
CPU_INLINE uint16_t distance_from_one(int16_t value)
{
    int16_t offset = (int16_t)(value - INT16_MAX), sign = (int16_t)(offset >> 15);
    return (uint16_t)((offset ^ sign) - sign);
}

CPU_INLINE void decrypt_message(const SmaugtParameters *parameters, const SmaugtSpectrum *secret,
                                const uint8_t *ciphertext, uint8_t *message)
{
    size_t rank = parameters->rank;
    SmaugtSpectrum vector[SMAUGT_MAX_RANK];
    SmaugtPolynomial noisy, carrier;
    read_vector(parameters, vector, ciphertext, parameters->vector_bits);
    smaugt_dot(&noisy, vector, 1, secret, rank);
    packing_read(carrier.at, ciphertext + rank * packing_bytes(parameters->vector_bits), parameters->carrier_bits);
    int16_t vector_scale = (int16_t)(65536 >> parameters->vector_bits);
    int16_t carrier_scale = (int16_t)(65536 >> parameters->carrier_bits);
    for (size_t i = 0; i < SMAUGT_DEGREE; i++)
        noisy.at[i] = (int16_t)(noisy.at[i] * vector_scale + carrier.at[i] * carrier_scale);

    if (parameters->message_bytes == FULL_MESSAGE_BYTES) {
        for (size_t i = 0; i < SMAUGT_DEGREE; i++)
            noisy.at[i] = (int16_t)((uint16_t)(noisy.at[i] + (1 << 14)) >> 15);
    } else {
        for (size_t i = 0; i < HALF; i++) {
            uint16_t distance = distance_from_one(noisy.at[i]) + distance_from_one(noisy.at[i + HALF]);
            noisy.at[i] = (int16_t)((uint16_t)(distance - INT16_MAX) >> 15);
        }
    }
    packing_write(message, noisy.at, 1);
}
CPU_KERNEL_WIDE(smaugt_decrypt, decrypt_message,
                (const SmaugtParameters *parameters, const SmaugtSpectrum *secret, const uint8_t *ciphertext,
                 uint8_t *message),
                (parameters, secret, ciphertext, message))
