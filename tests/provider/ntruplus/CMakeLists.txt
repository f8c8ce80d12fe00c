add_scheme_tests(ntruplus CASES cases.c SOURCES main.c)
