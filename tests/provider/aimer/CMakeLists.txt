add_scheme_tests(aimer CASES cases.c SOURCES main.c)
