/* AIMer, version 2.1 of its specification, to which the sections, figures and algorithms named in this folder refer.
 * That version has been superseded after an attack on its one-way function: see docs/aimer.md. */
#pragma once

#include "../scheme.h"

extern const Scheme aimer_128f, aimer_128s, aimer_192f, aimer_192s, aimer_256f, aimer_256s;
