/* The inner code: each symbol becomes a word of RM(1, 7), repeated. No branch or address depends on the data. */
#pragma once

#include "hqc/parameters.h"

/* Adds the words of the n1 symbols to the start of sum. */
void hqc_reed_muller_add(const HqcParameters *parameters, HqcDense *sum, const uint8_t *symbols);

/* The nearest codewords' symbols; of several as near, that with the lowest seven bits smallest. */
void hqc_reed_muller_decode(const HqcParameters *parameters, uint8_t *symbols, const HqcDense *received);
