/* Products and inverses of transformed polynomials, leaf by leaf (section 6.2). */
#pragma once

#include "ntruplus/parameters.h"

#include <stdbool.h>

/* The result is below 4q, and may take the place of a factor. */
void ntruplus_multiply(const NtruplusParameters *parameters, NtruplusPolynomial *out, const NtruplusPolynomial *a,
                       const NtruplusPolynomial *b);

/* The result is below q. *invertible is as secret as f. */
void ntruplus_invert(const NtruplusParameters *parameters, NtruplusPolynomial *out, const NtruplusPolynomial *f,
                     bool *invertible);

/* f += sign * g, for f below 4q and a sign of 1 or -1. */
void ntruplus_add(const NtruplusParameters *parameters, NtruplusPolynomial *f, const NtruplusPolynomial *g,
                  int16_t sign);

/* For g below 8q. *equal is as secret as f and g. */
void ntruplus_compare(const NtruplusParameters *parameters, const NtruplusPolynomial *f, const NtruplusPolynomial *g,
                      bool *equal);
