/* What must hold for every scheme, checked with fixed seeds. */
#pragma once

#include "schemes/sets.h"

void scheme_add_properties(void);

/* Whether the environment asks for the slow tests too. */
bool scheme_slow_tests(void);
