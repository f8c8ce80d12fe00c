#pragma once

#include "falcon/big.h"
#include "scheme.h"

enum { FALCON_BEZOUT_MAX_BITS = 6400, FALCON_BEZOUT_EXTRA_BITS = 23 };

/* Lines 2 to 5 of algorithm 6: f G - g F = q for integers f and g of one bound, at least one of them odd. F and G have
 * FALCON_BEZOUT_EXTRA_BITS more. False if f and g share a factor, which is all that the time taken tells. */
MUST_USE bool falcon_bezout(Big *big_f, Big *big_g, const Big *f, const Big *g);
