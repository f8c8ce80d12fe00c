add_scheme_library(ntruplus codec.c ntruplus.c ring.c transform.c)
