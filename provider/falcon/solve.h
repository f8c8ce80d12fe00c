/* NTRUSolve, algorithm 6, for f and g that satisfy equation 3.28. Only a failure shows in the time taken. */
#pragma once

#include "falcon/big.h"
#include "scheme.h"

/* Working memory. Each array of two holds the value for f, then that for g. */
typedef struct {
    Big norms[FALCON_MAX_LOG_DEGREE + 1][2];
    Big solution[2];
    Big scratch[4];
    FALCON_ALIGNED double weights[2][FALCON_MAX_DEGREE];
    double approximations[2][FALCON_MAX_DEGREE];
} FalconSolver;

typedef enum {
    FALCON_SOLVED,
    FALCON_NO_SOLUTION, /* the resultants share a factor */
    FALCON_TOO_LARGE,   /* F cannot be stored, or the reduction ran out of precision */
} FalconOutcome;

/* Sets F from f and g. The caller checks the result. */
MUST_USE FalconOutcome falcon_solve(FalconSolver *solver, FalconTrapdoor *trapdoor, unsigned log_degree);
