#pragma once

#include "falcon/codec.h"

/* Algorithm 16, for a decoded signature. h has been through falcon_ring_transform. */
MUST_USE bool falcon_verify(const FalconParameters *parameters, const int16_t *transformed_h, const uint8_t *message,
                            size_t message_size, const FalconSignature *signature);
