/* A secret key expanded for signing: the basis and its Falcon tree (section 3.8.3). */
#pragma once

#include "falcon/sampler.h"
#include "scheme.h"

/* Sampling works in place on `degree` complex values: the pair (t0, t1), then the even and odd part of each, and so on.
 * The tree follows that layout. A node that joins the two runs of `count` values from `start` on has its L10 in row
 * log2(count), from start / 2 on; value i ends at leaf i. */
typedef struct {
    FALCON_ALIGNED double f[FALCON_MAX_DEGREE];
    double g[FALCON_MAX_DEGREE];
    double big_f[FALCON_MAX_DEGREE];
    double big_g[FALCON_MAX_DEGREE];
    double nodes[FALCON_MAX_LOG_DEGREE][FALCON_MAX_DEGREE];
    FalconLeaf leaves[FALCON_MAX_DEGREE];
    int16_t h[FALCON_MAX_DEGREE]; /* public */
} FalconExpanded;

/* From a real part to its imaginary part, in a row of nodes. */
enum { FALCON_NODE_STRIDE = FALCON_MAX_DEGREE / 2 };

/* False unless f is invertible, a small G completes the NTRU equation, and the basis is short enough to sign with.
 * Nothing else about the key shows in the time taken. */
MUST_USE bool falcon_expand(const FalconParameters *parameters, FalconExpanded *expanded,
                            const FalconTrapdoor *trapdoor);
