#include "falcon/codec.h"

#include "common/bits.h"
#include "common/secret.h"

#include <stdlib.h>

enum {
    PUBLIC_HEADER = 0x00,
    SIGNATURE_HEADER = 0x30,
    SECRET_HEADER = 0x50,
    SIGNATURE_PREFIX_BYTES = 1 + FALCON_NONCE_BYTES,
    /* A coefficient of s2 is a sign, LOW_BITS in binary, and the rest in unary. The unary part ends at 15, a magnitude
     * of 2047, as in liboqs and in the uncompressed format of section 3.11.3. That is twelve standard deviations. */
    LOW_BITS = 7,
    SHORTEST_BITS = 1 + LOW_BITS + 1,
    UNARY_LIMIT = 16,
};

void falcon_write_public(const FalconParameters *parameters, uint8_t *out, const int16_t *h)
{
    out[0] = PUBLIC_HEADER | parameters->log_degree;
    bits_pack(out + 1, h, parameters->degree, FALCON_PUBLIC_BITS);
}

bool falcon_read_public(const FalconParameters *parameters, int16_t *h, const uint8_t *in)
{
    bits_unpack(h, in + 1, parameters->degree, FALCON_PUBLIC_BITS);
    int16_t slack = 0;
    for (size_t i = 0; i < parameters->degree; i++)
        slack |= (int16_t)(FALCON_Q - 1 - h[i]);
    return in[0] == (PUBLIC_HEADER | parameters->log_degree) && slack >= 0;
}

void falcon_write_secret(const FalconParameters *parameters, uint8_t *out, const FalconTrapdoor *trapdoor)
{
    *out++ = SECRET_HEADER | parameters->log_degree;
    out = bits_pack(out, trapdoor->f, parameters->degree, parameters->small_bits);
    out = bits_pack(out, trapdoor->g, parameters->degree, parameters->small_bits);
    bits_pack(out, trapdoor->big_f, parameters->degree, FALCON_BIG_F_BITS);
}

/* Two's complement. The lowest value is forbidden, and makes *slack negative. */
static const uint8_t *read_signed(int16_t *values, const uint8_t *in, size_t count, unsigned width, int *slack)
{
    const uint8_t *end = bits_unpack(values, in, count, width);
    int sign = 1 << (width - 1);
    for (size_t i = 0; i < count; i++) {
        int raised = values[i] ^ sign;
        *slack |= raised - 1;
        values[i] = (int16_t)(raised - sign);
    }
    return end;
}

bool falcon_read_secret(const FalconParameters *parameters, FalconTrapdoor *trapdoor, const uint8_t *in)
{
    if (*in++ != (SECRET_HEADER | parameters->log_degree))
        return false;
    int slack = 0;
    in = read_signed(trapdoor->f, in, parameters->degree, parameters->small_bits, &slack);
    in = read_signed(trapdoor->g, in, parameters->degree, parameters->small_bits, &slack);
    read_signed(trapdoor->big_f, in, parameters->degree, FALCON_BIG_F_BITS, &slack);
    return secret_reveal(slack >= 0);
}

bool falcon_signature_fits(const FalconParameters *parameters, const FalconSignature *signature, size_t size)
{
    int spare_bits = (int)(8 * (size - SIGNATURE_PREFIX_BYTES) - SHORTEST_BITS * parameters->degree);
    int slack = 0;
    for (size_t i = 0; i < parameters->degree; i++) {
        int sign = signature->s2[i] >> 15;
        int unary = ((signature->s2[i] ^ sign) - sign) >> LOW_BITS;
        spare_bits -= unary;
        slack |= UNARY_LIMIT - 1 - unary;
    }
    return (slack | spare_bits) >= 0;
}

/* Algorithm 17. */
size_t falcon_write_signature(const FalconParameters *parameters, uint8_t *out, const FalconSignature *signature,
                              bool padded)
{
    out[0] = SIGNATURE_HEADER | parameters->log_degree;
    memcpy(out + 1, signature->nonce, FALCON_NONCE_BYTES);
    BitWriter writer = {.next = out + SIGNATURE_PREFIX_BYTES};
    for (size_t i = 0; i < parameters->degree; i++) {
        unsigned magnitude = abs(signature->s2[i]), unary = magnitude >> LOW_BITS;
        unsigned head = (signature->s2[i] < 0) << LOW_BITS | magnitude % (1 << LOW_BITS);
        bits_write(&writer, head << (unary + 1) | 1, SHORTEST_BITS + unary);
    }
    size_t size = bits_finish(&writer) - out;
    if (!padded)
        return size;
    memset(out + size, 0, parameters->padded_bytes - size);
    return parameters->padded_bytes;
}

/* Algorithm 18. Gives the bits read, or zero for a wrong encoding. A window holds two of the longest coefficients. */
static size_t decompress(int16_t *s2, size_t degree, const uint8_t *in, size_t size)
{
    const uint64_t stop = UINT64_C(1) << (63 - (1 + LOW_BITS) - UNARY_LIMIT);
    size_t position = 0;
    int slack = 0;
    for (size_t i = 0; i < degree; i += 2) {
        uint64_t window = bits_peek(in, size, position);
        for (size_t j = 0; j < 2; j++) {
            int length = __builtin_clzll((window & UINT64_MAX >> (1 + LOW_BITS)) | stop) + 1;
            int negative = (int)(window >> 63);
            int magnitude = (length - SHORTEST_BITS) << LOW_BITS | (int)(window << 1 >> (64 - LOW_BITS));
            slack |= (magnitude - negative) | ((UNARY_LIMIT << LOW_BITS) - 1 - magnitude);
            s2[i + j] = (int16_t)((magnitude ^ -negative) + negative);
            window <<= length;
            position += length;
        }
    }
    return slack < 0 ? 0 : position;
}

bool falcon_read_signature(const FalconParameters *parameters, FalconSignature *signature, const uint8_t *in,
                           size_t size)
{
    if (size <= SIGNATURE_PREFIX_BYTES || in[0] != (SIGNATURE_HEADER | parameters->log_degree))
        return false;
    memcpy(signature->nonce, in + 1, FALCON_NONCE_BYTES);
    const uint8_t *body = in + SIGNATURE_PREFIX_BYTES;
    size_t body_size = size - SIGNATURE_PREFIX_BYTES;
    size_t used_bits = decompress(signature->s2, parameters->degree, body, body_size);
    if (used_bits == 0 || ((used_bits + 7) / 8 != body_size && size != parameters->padded_bytes))
        return false;
    for (size_t position = used_bits; position < 8 * body_size; position += 56)
        if (bits_peek(body, body_size, position) != 0)
            return false;
    return true;
}
