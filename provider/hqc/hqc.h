/* HQC, in the specification of 2025-08-22 as liboqs and oqs-provider read it: docs/hqc.md tells the two readings apart.
 * Decapsulation rejects implicitly: a ciphertext that encapsulation cannot have made gives an unrelated secret. */
#pragma once

#include "../scheme.h"

extern const Scheme hqc_1, hqc_3, hqc_5;
