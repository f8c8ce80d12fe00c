add_scheme_tests(haetae CASES cases.c SOURCES main.c)
add_unit_test(haetae_parts SOURCES parts.c USES scheme_haetae_sanitized scheme_testing)
