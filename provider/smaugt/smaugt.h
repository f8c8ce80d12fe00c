/* SMAUG-T as in version 1.2.0 of its authors' release. The figures and sections named in this folder are those of
 * version 4.0 of the specification. */
#pragma once

#include "../scheme.h"

extern const Scheme smaugt_1, smaugt_3, smaugt_5, smaugt_timer;
