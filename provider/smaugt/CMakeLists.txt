add_scheme_library(smaugt pke.c ring.c sample.c smaugt.c)
