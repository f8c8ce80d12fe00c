add_scheme_tests(smaugt CASES cases.c SOURCES main.c)
