#pragma once

#include "falcon/parameters.h"

/* HashToPoint, algorithm 3, of nonce and message. Its time depends on them: both are public. */
void falcon_hash_to_point(int16_t *point, size_t degree, const uint8_t *nonce, const uint8_t *message, size_t size);
