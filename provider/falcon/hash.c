#include "falcon/hash.h"

#include "common/keccak.h"

#include <endian.h>

enum { BLOCK_VALUES = KECCAK_SHAKE256_RATE / 2, ACCEPTED_BELOW = 65536 / FALCON_Q * FALCON_Q };

void falcon_hash_to_point(int16_t *point, size_t degree, const uint8_t *nonce, const uint8_t *message, size_t size)
{
    Keccak shake;
    keccak_start(&shake, KECCAK_SHAKE256_RATE);
    keccak_absorb(&shake, nonce, FALCON_NONCE_BYTES);
    keccak_absorb(&shake, message, size);
    keccak_finish(&shake, KECCAK_SHAKE);

    uint16_t block[BLOCK_VALUES], accepted[FALCON_MAX_DEGREE + BLOCK_VALUES] = {0};
    for (size_t count = 0; count < degree;) {
        keccak_squeeze(&shake, (uint8_t *)block, sizeof block);
#pragma GCC unroll 4
        for (size_t i = 0; i < BLOCK_VALUES; i++) {
            uint16_t value = be16toh(block[i]);
            accepted[count] = value;
            count += value < ACCEPTED_BELOW;
        }
    }
    for (size_t i = 0; i < degree; i++)
        point[i] = (int16_t)(accepted[i] % FALCON_Q);
}
