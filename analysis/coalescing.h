/*
 * Moments of a lookup's real accesses U, and of W, the distinct blocks of the whole warp.
 * A "draw" is a launch's subwarps and blinding. U' and W' count the same lines under another draw.
 */
#ifndef WLK_ANALYSIS_COALESCING_H
#define WLK_ANALYSIS_COALESCING_H

#include "analysis/lookup.h"
#include "core/error.h"

typedef struct {
    double mean;    /* E U */
    double within;  /* E Var(U | draw) */
    double between; /* Var E(U | draw), which the lookups of a launch share */
    double u_u2;    /* Cov(U, U'), which is also Var E(U | blocks of the lines) */
    double u_w;     /* Cov(U, W) */
    double u_w2;    /* Cov(U, W') */
    double w_w2;    /* Cov(W, W') */
    double w_mean, w_variance;
    double squares; /* E of the sum over blocks of (accesses to the block)^2 */

    /* The mean number of subwarps with each count of active lanes. */
    double subwarps_of[WLK_LOOKUP_MAX_THREADS + 1];
} wlk_coalescing;

/* Fails for sizes outside the limits of lookup.h. Buckets play no part. */
wlk_status wlk_coalescing_of(const wlk_lookup *lookup, wlk_coalescing *moments, wlk_error *error);

#endif
