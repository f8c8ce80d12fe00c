/* What must hold for every scheme, checked with fixed seeds. */
#pragma once

#include "schemes/cases.h"

/* Adds the tests /NAME/... for each row, between g_test_init and g_test_run. */
void scheme_add_tests(const SchemeCase *cases);

/* Whether the environment asks for the slow tests too. */
bool scheme_slow_tests(void);
