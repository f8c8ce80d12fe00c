#include "falcon/verify.h"

#include "falcon/hash.h"
#include "falcon/ring.h"

#include <string.h>

bool falcon_verify(const FalconParameters *parameters, const int16_t *transformed_h, const uint8_t *message,
                   size_t message_size, const FalconSignature *signature)
{
    FALCON_ALIGNED int16_t point[FALCON_MAX_DEGREE], product[FALCON_MAX_DEGREE];
    falcon_hash_to_point(point, parameters->degree, signature->nonce, message, message_size);
    memcpy(product, signature->s2, parameters->degree * sizeof *product);
    falcon_ring_multiply(product, transformed_h, parameters->log_degree);
    int64_t norm;
    falcon_ring_squared_norm(&norm, point, product, signature->s2, parameters->degree);
    return norm <= parameters->max_squared_norm;
}
