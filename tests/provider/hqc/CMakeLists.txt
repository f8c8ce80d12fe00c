add_scheme_tests(hqc CASES cases.c SOURCES main.c)
