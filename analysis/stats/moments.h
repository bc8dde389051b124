/*
 * Streaming central moments of one variable and of a pair. Both types are plain values that start
 * as {0}. Merge in a fixed order where results must repeat to the last bit.
 */
#ifndef WLK_ANALYSIS_STATS_MOMENTS_H
#define WLK_ANALYSIS_STATS_MOMENTS_H

#include "warpleak/base.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t count;
    double origin;     /* the first value; working from it keeps a large offset harmless */
    double shift;      /* mean - origin */
    double m2, m3, m4; /* sums of (x - mean)^k; exactly 0 for constant data */
} wlk_moments;

/* WLK_BAD_DATA if a value is NaN or beyond +-1e60, where sums of fourth powers could overflow. */
wlk_status wlk_check_values(const double *values, size_t count, wlk_error *error);

/* Adds nothing if wlk_check_values fails. How values are split into batches changes no bit. */
wlk_status wlk_moments_add(wlk_moments *moments, const double *values, size_t count,
                           wlk_error *error);

void wlk_moments_merge(wlk_moments *into, const wlk_moments *from);

/* 0 without samples. */
double wlk_moments_mean(const wlk_moments *moments);

/* The mean of `a` less that of `b`, without the rounding of a shared offset. */
double wlk_moments_difference(const wlk_moments *a, const wlk_moments *b);

/* Divides by count - 1; 0 with fewer than two samples. */
double wlk_moments_variance(const wlk_moments *moments);

typedef struct {
    wlk_moments x, y;
    double xy; /* the sum of (x - mean x)(y - mean y) */
} wlk_comoments;

/* As wlk_moments_add, for the pairs (x[i], y[i]). */
wlk_status wlk_comoments_add(wlk_comoments *pair, const double *x, const double *y, size_t count,
                             wlk_error *error);

void wlk_comoments_merge(wlk_comoments *into, const wlk_comoments *from);

#endif
