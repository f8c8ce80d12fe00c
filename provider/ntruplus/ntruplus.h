/* NTRU+, in the final specification of February 2026, to which the sections and algorithms named in this folder refer.
 * Decapsulation rejects explicitly: it fails for a ciphertext that encapsulation cannot have made. */
#pragma once

#include "../scheme.h"

extern const Scheme ntruplus_768, ntruplus_864, ntruplus_1152;
