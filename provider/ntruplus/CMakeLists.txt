add_scheme_library(ntruplus noise.c ntruplus.c ring.c transform.c values.c)
