/* The outer code, over GF(2)[z]/(z^8 + z^4 + z^3 + z^2 + 1). A codeword is n1 - k symbols of parity and then the
 * message, and has the roots z to z^(n1 - k). No branch or address depends on the data. */
#pragma once

#include "hqc/parameters.h"

void hqc_reed_solomon_encode(const HqcParameters *parameters, uint8_t *symbols, const uint8_t *message);

/* Corrects up to (n1 - k)/2 symbols. With more errors the message is arbitrary. */
void hqc_reed_solomon_decode(const HqcParameters *parameters, uint8_t *message, const uint8_t *symbols);
