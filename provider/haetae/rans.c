#include "haetae/rans.h"

#include "common/cpu.h"

#include <string.h>

/* Between symbols the state is at least LOWEST and below 256 * LOWEST. */
enum { TOTAL_BITS = 10, STATE_BITS = 31, LOWEST = 1 << 23, STATE_BYTES = 4 };

void haetae_rans_prepare(HaetaeCoder *coder, const HaetaeAlphabet *alphabet)
{
    int reach = alphabet->reach, symbols = 2 * reach + 1;
    coder->reach = reach;
    for (int symbol = 0, start = 0; symbol < symbols; start += alphabet->frequencies[symbol++]) {
        int index = (alphabet->first_value + reach + symbol) % symbols;
        unsigned frequency = alphabet->frequencies[symbol], shift = STATE_BITS;
        /* Granlund and Montgomery's bound: with so many bits, the rounded-up reciprocal divides exactly. */
        while (1U << (shift - STATE_BITS) < frequency)
            shift++;
        coder->values[index].reciprocal = (uint32_t)(((UINT64_C(1) << shift) + frequency - 1) / frequency);
        coder->values[index].frequency = frequency;
        coder->values[index].start = start;
        coder->values[index].shift = shift;
        for (unsigned offset = 0; offset < frequency; offset++) {
            coder->slots[start + offset].frequency = frequency;
            coder->slots[start + offset].offset = offset;
            coder->slots[start + offset].value = (int16_t)(index - reach);
        }
    }
}

size_t haetae_rans_encode(const HaetaeCoder *coder, uint8_t *out, size_t room, const HaetaePolynomial *values,
                          size_t polynomials)
{
    /* The code grows towards the front, by at most two bytes a symbol. */
    uint8_t code[2 * HAETAE_MAX_COLUMNS * HAETAE_DEGREE + STATE_BYTES], *front = code + sizeof code;
    uint32_t state = LOWEST;
    for (size_t i = polynomials * HAETAE_DEGREE; i-- > 0;) {
        unsigned index = values[i / HAETAE_DEGREE].at[i % HAETAE_DEGREE] + coder->reach;
        if (index > 2U * coder->reach)
            return 0;
        uint32_t frequency = coder->values[index].frequency, limit = frequency << (STATE_BITS - TOTAL_BITS);
        if (state >> 8 >= limit) {
            *--front = (uint8_t)state;
            state >>= 8;
        }
        /* Branch-free, because a branch here would be unpredictable. */
        bool full = state >= limit;
        front[-1] = (uint8_t)state;
        front -= full;
        state >>= 8 * full;
        uint32_t quotient = (uint32_t)((uint64_t)state * coder->values[index].reciprocal >> coder->values[index].shift);
        state += coder->values[index].start + quotient * (HAETAE_RANS_TOTAL - frequency);
    }
    front -= STATE_BYTES;
    memcpy(front, &state, STATE_BYTES);
    size_t size = code + sizeof code - front;
    if (size > room)
        return 0;
    memcpy(out, front, size);
    return size;
}

typedef struct {
    const HaetaeCoder *coder;
    const uint8_t *bytes;
    size_t last, position;
    uint32_t state;
} Decoder;

CPU_INLINE bool start(Decoder *decoder, const HaetaeCode *code)
{
    if (code->size < STATE_BYTES)
        return false;
    *decoder = (Decoder){code->coder, code->bytes, code->size - 1, STATE_BYTES};
    uint32_t state;
    memcpy(&state, code->bytes, STATE_BYTES);
    decoder->state = state;
    return state >= LOWEST && state >> STATE_BITS == 0;
}

/* Past the end, the last byte is read again. The position shows the overrun. */
CPU_INLINE void refill(Decoder *decoder)
{
    uint32_t byte = decoder->bytes[decoder->position < decoder->last ? decoder->position : decoder->last];
    uint32_t refilled = decoder->state << 8 | byte;
    /* Always computed, to avoid an unpredictable branch. */
    __asm__("" : "+r"(refilled));
    decoder->position += decoder->state < LOWEST;
    decoder->state = decoder->state < LOWEST ? refilled : decoder->state;
}

CPU_INLINE int16_t next_value(Decoder *decoder)
{
    size_t slot = decoder->state % HAETAE_RANS_TOTAL;
    const HaetaeCoder *coder = decoder->coder;
    decoder->state = coder->slots[slot].frequency * (decoder->state >> TOTAL_BITS) + coder->slots[slot].offset;
    refill(decoder);
    if (__builtin_expect(decoder->state < LOWEST, 0))
        refill(decoder);
    return coder->slots[slot].value;
}

CPU_INLINE bool is_finished(const Decoder *decoder)
{
    return decoder->state == LOWEST && decoder->position == decoder->last + 1;
}

bool haetae_rans_decode(const HaetaeCode *first, const HaetaeCode *second)
{
    Decoder one, other;
    if (!start(&one, first) || !start(&other, second))
        return false;
    for (size_t row = 0; row < second->polynomials; row++) {
        for (size_t i = 0; i < HAETAE_DEGREE; i++) {
            first->values[row].at[i] = next_value(&one);
            second->values[row].at[i] = next_value(&other);
        }
    }
    for (size_t row = second->polynomials; row < first->polynomials; row++) {
        for (size_t i = 0; i < HAETAE_DEGREE; i++)
            first->values[row].at[i] = next_value(&one);
    }
    return is_finished(&one) && is_finished(&other);
}
