add_scheme_library(haetae ball.c challenge.c codec.c expand.c gauss.c haetae.c keys.c norm.c parameters.c rans.c ring.c
                   sign.c)
