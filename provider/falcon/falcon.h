/* Falcon, version 1.2 of its specification, to which the sections and algorithms named in this folder refer. The padded
 * forms have the same keys, and signatures of a fixed length. */
#pragma once

#include "../scheme.h"

extern const Scheme falcon_512, falcon_1024, falcon_padded_512, falcon_padded_1024;
