add_scheme_tests(falcon CASES cases.c SOURCES main.c)
