#include "haetae/challenge.h"

#include "common/keccak.h"
#include "common/packing.h"
#include "common/secret.h"

#include <string.h>

/* The authors' code gives each row nine bits a coefficient, and leaves the rest zero where it needs eight. It hashes
 * only the first half of the message's digest. */
enum { ROW_BYTES = HAETAE_DEGREE / 8 * 9, DIGEST_BYTES_HASHED = 32 };

static void shuffle_in_ones(uint8_t *challenge, Keccak *stream, unsigned weight)
{
    HaetaePolynomial bits = {0};
    uint8_t block[KECCAK_SHAKE256_RATE];
    size_t next = sizeof block;
    for (size_t i = HAETAE_DEGREE - weight; i < HAETAE_DEGREE;) {
        if (next == sizeof block) {
            keccak_squeeze(stream, block, sizeof block);
            secret_publish(block, sizeof block);
            next = 0;
        }
        size_t place = block[next++];
        if (place <= i) {
            bits.at[i++] = bits.at[place];
            bits.at[place] = 1;
        }
    }
    packing_write(challenge, bits.at, 1);
}

/* Chooses whichever of a string and its complement has the lower Hamming weight; on a tie, the one that begins with
 * zero. */
static void take_lighter(uint8_t *challenge, Keccak *stream)
{
    int weight = 0;
    keccak_squeeze(stream, challenge, HAETAE_CHALLENGE_BYTES);
    secret_publish(challenge, HAETAE_CHALLENGE_BYTES);
    for (size_t i = 0; i < HAETAE_CHALLENGE_BYTES; i++)
        weight += __builtin_popcount(challenge[i]);
    uint8_t flip = weight + (challenge[0] & 1) > HAETAE_DEGREE / 2 ? 0xff : 0;
    for (size_t i = 0; i < HAETAE_CHALLENGE_BYTES; i++)
        challenge[i] ^= flip;
}

void haetae_challenge(const HaetaeParameters *parameters, uint8_t challenge[HAETAE_CHALLENGE_BYTES],
                      const HaetaePolynomial *high, const HaetaePolynomial *parities, const uint8_t *digest)
{
    Keccak stream;
    uint8_t bytes[ROW_BYTES] = {0};
    keccak_start(&stream, KECCAK_SHAKE256_RATE);
    for (size_t row = 0; row < parameters->rows; row++) {
        packing_write(bytes, high[row].at, 17 - parameters->alpha_bits);
        keccak_absorb(&stream, bytes, ROW_BYTES);
    }
    packing_write(bytes, parities->at, 1);
    keccak_absorb(&stream, bytes, packing_bytes(1));
    keccak_absorb(&stream, digest, DIGEST_BYTES_HASHED);
    keccak_finish(&stream, KECCAK_SHAKE);
    if (parameters->challenge_weight == HAETAE_DEGREE / 2)
        take_lighter(challenge, &stream);
    else
        shuffle_in_ones(challenge, &stream, parameters->challenge_weight);
}
