/* The entropy coder (figure 2): a 32-bit state that moves a byte at a time. For public values only. */
#pragma once

#include "haetae/parameters.h"

enum { HAETAE_RANS_TOTAL = 1024 };

/* An alphabet, prepared for coding. */
typedef struct {
    int reach;
    struct {
        uint32_t reciprocal; /* of the frequency, with `shift` bits after the point */
        uint16_t frequency, start, shift;
    } values[HAETAE_MAX_SYMBOLS]; /* from -reach up */
    struct {
        uint16_t frequency, offset;
        int16_t value, unused;
    } slots[HAETAE_RANS_TOTAL];
} HaetaeCoder;

void haetae_rans_prepare(HaetaeCoder *coder, const HaetaeAlphabet *alphabet);

/* Gives the size of the code, or 0 if a value is out of reach or the code needs more room. */
size_t haetae_rans_encode(const HaetaeCoder *coder, uint8_t *out, size_t room, const HaetaePolynomial *values,
                          size_t polynomials);

typedef struct {
    const HaetaeCoder *coder;
    const uint8_t *bytes;
    size_t size;
    HaetaePolynomial *values; /* filled in */
    size_t polynomials;
} HaetaeCode;

/* Decodes two codes side by side, because each step waits for the one before. The first has at least as many
 * polynomials. Fails unless each code is exactly what encoding its values gives. */
bool haetae_rans_decode(const HaetaeCode *first, const HaetaeCode *second);
