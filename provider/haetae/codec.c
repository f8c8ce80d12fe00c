#include "haetae/codec.h"

#include "haetae/rans.h"

#include <string.h>

enum { LENGTH_BYTES = 2 };

/* Constant once the library is loaded. */
static HaetaeCoder response_coders[HAETAE_SETS], hint_coders[HAETAE_SETS];

__attribute__((constructor)) static void prepare_coders(void)
{
    for (size_t set = 0; set < HAETAE_SETS; set++) {
        haetae_rans_prepare(&response_coders[set], &haetae_sets[set].response);
        haetae_rans_prepare(&hint_coders[set], &haetae_sets[set].hint);
    }
}

static size_t lengths_offset(const HaetaeParameters *parameters)
{
    return HAETAE_CHALLENGE_BYTES + parameters->columns * HAETAE_DEGREE;
}

static bool write_length(uint8_t *out, size_t size, const HaetaeAlphabet *alphabet)
{
    *out = (uint8_t)(size - alphabet->base_bytes);
    return *out + alphabet->base_bytes == size;
}

bool haetae_write_signature(const HaetaeParameters *parameters, uint8_t *out, const HaetaeSignature *signature)
{
    HaetaePolynomial high[HAETAE_MAX_COLUMNS];
    memcpy(out, signature->challenge, HAETAE_CHALLENGE_BYTES);
    for (size_t column = 0; column < parameters->columns; column++) {
        uint8_t *low = out + HAETAE_CHALLENGE_BYTES + column * HAETAE_DEGREE;
        for (size_t i = 0; i < HAETAE_DEGREE; i++) {
            int16_t value = signature->response[column].at[i];
            low[i] = (uint8_t)value;
            high[column].at[i] = (int16_t)((value + 128) >> 8);
        }
    }
    uint8_t *lengths = out + lengths_offset(parameters), *codes = lengths + LENGTH_BYTES;
    size_t room = out + parameters->signature_bytes - codes, set = parameters->index;
    size_t first = haetae_rans_encode(&response_coders[set], codes, room, high, parameters->columns);
    size_t second =
        haetae_rans_encode(&hint_coders[set], codes + first, room - first, signature->hint, parameters->rows);
    memset(codes + first + second, 0, room - first - second);
    return write_length(&lengths[0], first, &parameters->response) &&
           write_length(&lengths[1], second, &parameters->hint);
}

bool haetae_read_signature(const HaetaeParameters *parameters, HaetaeSignature *signature, const uint8_t *in)
{
    const uint8_t *lengths = in + lengths_offset(parameters), *codes = lengths + LENGTH_BYTES;
    size_t room = in + parameters->signature_bytes - codes, set = parameters->index;
    size_t first = parameters->response.base_bytes + lengths[0], second = parameters->hint.base_bytes + lengths[1];
    if (first + second > room)
        return false;
    uint8_t padding = 0;
    for (size_t i = first + second; i < room; i++)
        padding |= codes[i];
    HaetaeCode response = {&response_coders[set], codes, first, signature->response, parameters->columns};
    HaetaeCode hint = {&hint_coders[set], codes + first, second, signature->hint, parameters->rows};
    if (padding != 0 || !haetae_rans_decode(&response, &hint))
        return false;

    memcpy(signature->challenge, in, HAETAE_CHALLENGE_BYTES);
    for (size_t column = 0; column < parameters->columns; column++) {
        const uint8_t *low = in + HAETAE_CHALLENGE_BYTES + column * HAETAE_DEGREE;
        int16_t *values = signature->response[column].at;
        for (size_t i = 0; i < HAETAE_DEGREE; i++)
            values[i] = (int16_t)(256 * values[i] + (int8_t)low[i]);
    }
    return true;
}
