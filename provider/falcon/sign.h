#pragma once

#include "falcon/codec.h"
#include "falcon/expand.h"

/* Algorithm 10, short of the encoding: given the nonce in `signature`, finds an s2 with which it fits max_size bytes.
 */
void falcon_sign(const FalconParameters *parameters, const FalconExpanded *key, FalconSampler *sampler,
                 const uint8_t *message, size_t message_size, size_t max_size, FalconSignature *signature);
