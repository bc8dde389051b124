/* Two-sided confidence intervals. Each is undefined unless `confidence` is 0.5 .. 0.999999. */
#ifndef WLK_ANALYSIS_STATS_INTERVALS_H
#define WLK_ANALYSIS_STATS_INTERVALS_H

#include "analysis/stats/moments.h"

#include <stdbool.h>

typedef struct {
    bool defined;               /* if false, the rest is 0 */
    double low, estimate, high; /* never NaN */
} wlk_interval;

/* A rate and Wilson's score interval. Undefined without trials, or with more successes. */
wlk_interval wlk_wilson_interval(uint64_t successes, uint64_t trials, double confidence);

/* The mean and Student's interval. Undefined without samples; one gives -inf .. inf. */
wlk_interval wlk_mean_interval(const wlk_moments *moments, double confidence);

/*
 * Pearson's correlation and Fisher's interval, which assumes normal data. Undefined if either
 * stream is constant; fewer than four pairs give -1 .. 1.
 */
wlk_interval wlk_correlation_interval(const wlk_comoments *pair, double confidence);

#endif
