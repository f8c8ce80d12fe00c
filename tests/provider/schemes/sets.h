/* Adds a test for each row of scheme_cases, as /SET/NAME, between g_test_init and g_test_run. */
#pragma once

#include "common/cpu.h"
#include "schemes/cases.h"

#include <glib.h>

typedef void SchemeTest(const Scheme *scheme);

/* The test runs at the best processor level, or at each in turn. */
void scheme_add(const char *name, SchemeTest *test);
void scheme_add_at_each_level(const char *name, SchemeTest *test);

const SchemeCase *scheme_case_of(const Scheme *scheme);
