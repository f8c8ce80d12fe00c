/* The masking vectors of one signature, uniform in a hyperball (figure 16). */
#pragma once

#include "haetae/gauss.h"

/* Streams are sampled in whole batches, and what one vector leaves over serves the next. This has room for a vector and
 * the rest of a batch, and is a whole number of batches. */
enum { HAETAE_BALL_QUEUE = 24 };

/* Secret. Its owner sets the seed, and both counters to zero. */
typedef struct {
    uint8_t seed[HAETAE_LONG_SEED_BYTES];
    unsigned used, sampled; /* streams */
    HaetaeGaussians queue[HAETAE_BALL_QUEUE];
} HaetaeBall;

/* The next vector y, and a byte whose two low bits are b and b'. Fails when the seed has no streams left. */
bool haetae_ball_sample(const HaetaeParameters *parameters, HaetaeBall *ball, HaetaeWide *y, uint8_t *coins);
