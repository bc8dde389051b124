/* Bins that cover the real line, fitted to a first look at the data. */
#ifndef WLK_ANALYSIS_STATS_BINS_H
#define WLK_ANALYSIS_STATS_BINS_H

#include "warpleak/base.h"

#include <stddef.h>

enum { WLK_BINS_PILOT = 4096, WLK_BINS_MAX_VALUES = 128 };

typedef struct {
    size_t edges;                         /* one fewer than the bins */
    double edge[2 * WLK_BINS_MAX_VALUES]; /* rising; a value on an edge is in the upper bin */
} wlk_bins;

/*
 * Reads the first WLK_BINS_PILOT of `count` values, and needs at least one. If they take few
 * distinct values, each gets a bin, and so does each gap around them. Otherwise there are up to
 * 32 bins of equal frequency, and a value frequent enough to fill one has its own.
 */
wlk_status wlk_bins_fit(wlk_bins *bins, const double *values, size_t count, wlk_error *error);

/* 0 .. bins->edges. */
size_t wlk_bins_find(const wlk_bins *bins, double value);

#endif
