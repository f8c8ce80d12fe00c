/* The polynomials that SMAUG-T draws from seeds. Each function but the first fills `rank` of them. */
#pragma once

#include "smaugt/ring.h"

/* A, row by row and transformed (figure 1). */
void smaugt_sample_matrix(const SmaugtParameters *parameters, SmaugtSpectrum *matrix, const uint8_t *seed);
/* s: ternary, of fixed weight (figures 2 and 3). */
void smaugt_sample_secret(const SmaugtParameters *parameters, SmaugtPolynomial *secret, const uint8_t *seed);
/* e: approximately Gaussian (figure 5). */
enum { SMAUGT_MAX_ERROR = 3 };
void smaugt_sample_error(const SmaugtParameters *parameters, SmaugtPolynomial *error, const uint8_t *seed);
/* r: sparse and ternary (figure 4). */
void smaugt_sample_ephemeral(const SmaugtParameters *parameters, SmaugtPolynomial *ephemeral, const uint8_t *seed);
