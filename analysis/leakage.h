/*
 * Exact correlations between what a warp does and what an attacker with the right key byte
 * predicts. docs/leakage.md derives them. A correlation with a constant is taken as 0.
 */
#ifndef WLK_ANALYSIS_LEAKAGE_H
#define WLK_ANALYSIS_LEAKAGE_H

#include "analysis/lookup.h"
#include "core/error.h"

enum { WLK_LAST_ROUND_LOOKUPS = 16 };

/* One measurement against each attacker's prediction of one lookup. None of them knows buckets. */
typedef struct {
    double baseline; /* the distinct blocks of a whole warp, as if there were no defense */
    double replay;   /* the real accesses under a draw of the attacker's own */
    double expected; /* their mean over all draws */
} wlk_rho;

typedef struct {
    double mean, variance;      /* of the accesses that one lookup issues, padded ones included */
    double padded_mean;         /* accesses added by padding */
    double relative_accesses;   /* `mean` over that of an undefended warp */
    double last_round_variance; /* of the accesses of 16 lookups under one draw */

    /*
     * For the accesses of one lookup and of all 16. With buckets these are BCoal's bound: the
     * figures of the unpadded count, or 0 if every count is padded to the same bucket.
     */
    wlk_rho lookup, last_round;

    /* The padded count of one lookup, exactly; NaN without buckets. For all 16, divide by 4. */
    double rho_padded;      /* against the baseline and replay attackers, who then coincide */
    double rho_padded_best; /* against the mean padded count, which no prediction beats */
} wlk_leakage_figures;

/* Fails, as bad usage, for sizes outside the limits of lookup.h and buckets that cannot be met. */
wlk_status wlk_lookup_leakage(const wlk_lookup *lookup, wlk_leakage_figures *figures,
                              wlk_error *error);

/*
 * Each block of the table is cached independently, and a lookup's time is the sum of the costs of
 * its accesses. Padding from the application goes to other blocks, which always miss.
 */
typedef struct {
    double hit_probability;     /* 0 .. 1 */
    double hit_cost, miss_cost; /* finite, and 0 <= hit_cost <= miss_cost */
    bool merging;               /* after the first, accesses to a missing block cost a hit */
} wlk_cache_model;

typedef struct {
    double mean, variance; /* of one lookup's time */
    wlk_rho rho;           /* exact with buckets too */
} wlk_time_figures;

/* Fails as wlk_lookup_leakage does, and for a `cache` out of range. */
wlk_status wlk_lookup_time(const wlk_lookup *lookup, const wlk_cache_model *cache,
                           wlk_time_figures *figures, wlk_error *error);

#endif
