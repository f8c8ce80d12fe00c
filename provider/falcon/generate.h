#pragma once

#include "common/chacha.h"
#include "falcon/parameters.h"
#include "scheme.h"

/* NTRUGen, algorithm 5, and the public key. Returns false if memory runs out. It branches only on whether a candidate
 * is rejected. */
MUST_USE bool falcon_generate(const FalconParameters *parameters, ChaCha *stream, FalconTrapdoor *trapdoor, int16_t *h);

/* Draws f and g until they are fit for NTRUSolve. */
void falcon_draw_candidate(const FalconParameters *parameters, ChaCha *stream, FalconTrapdoor *trapdoor);
/* Draws f or g. */
void falcon_draw_small(const FalconParameters *parameters, ChaCha *stream, int16_t *polynomial);
