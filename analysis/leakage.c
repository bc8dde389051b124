#include "analysis/leakage.h"

#include "analysis/coalescing.h"
#include "analysis/occupancy.h"

#include <math.h>

/* In this order, tiny variances stay in range and a variable against itself gives exactly 1. */
static double correlation(double covariance, double variance, double other_variance) {
    if (variance <= 0 || other_variance <= 0) {
        return 0;
    }
    return fmax(-1, fmin(1, covariance / variance * (sqrt(variance) / sqrt(other_variance))));
}

/* For a measurement with this variance, and these covariances with W' and U'. */
static wlk_rho against_attackers(const wlk_coalescing *real, double variance, double with_w2,
                                 double with_u2) {
    return (wlk_rho){
        .baseline = correlation(with_w2, real->w_variance, variance),
        .replay = correlation(with_u2, real->within + real->between, variance),
        .expected = correlation(with_u2, real->u_u2, variance),
    };
}

/* The real and the issued accesses for each count of distinct blocks that can occur. */
typedef struct {
    unsigned active, most;
    wlk_by_count real, issued;
} bucketing;

static wlk_status apply_buckets(const wlk_lookup *lookup, bucketing *counts, wlk_error *error) {
    unsigned active = wlk_lookup_active(lookup);
    unsigned most = active < lookup->blocks ? active : lookup->blocks;
    *counts = (bucketing){.active = active, .most = most};
    if (lookup->subwarps != 1) {
        return WLK_FAIL(error, WLK_BAD_USAGE,
                        "the exact analysis takes subwarps or buckets, not both");
    }
    if (lookup->buckets >> (most - 1) == 0) {
        return WLK_FAIL(error, WLK_BAD_USAGE,
                        "a lookup can make %u accesses, more than any bucket; use a bucket of %u",
                        most, most);
    }
    for (unsigned count = 1; count <= most; count++) {
        counts->real.at[count] = count;
        counts->issued.at[count] =
            count + (unsigned)__builtin_ctzll(lookup->buckets >> (count - 1));
    }
    if (lookup->fill == WLK_FILL_SECTION && counts->issued.at[most] > lookup->blocks) {
        return WLK_FAIL(error, WLK_BAD_USAGE,
                        "a bucket of %.0f is larger than the %u blocks that pad a lookup; use a "
                        "bucket of %u",
                        counts->issued.at[most], lookup->blocks, most);
    }
    return WLK_OK;
}

static double variance_of(const wlk_lookup *lookup, const wlk_by_count *f) {
    unsigned active = wlk_lookup_active(lookup);
    return wlk_occupancy_covariance(active, lookup->blocks, active, f, f);
}

/* Cov(f(W), g(W')) */
static double across_draws(const wlk_lookup *lookup, const wlk_by_count *f, const wlk_by_count *g) {
    return wlk_occupancy_covariance(wlk_lookup_active(lookup), lookup->blocks,
                                    wlk_lookup_pool(lookup), f, g);
}

static wlk_status add_padding(const wlk_lookup *lookup, const wlk_coalescing *real,
                              wlk_leakage_figures *figures, wlk_error *error) {
    bucketing counts;
    WLK_TRY(apply_buckets(lookup, &counts, error));
    const wlk_by_count *issued = &counts.issued;
    wlk_by_count added = {{0}};
    for (unsigned count = 1; count <= counts.most; count++) {
        added.at[count] = issued->at[count] - count;
    }
    figures->mean = wlk_occupancy_mean(counts.active, lookup->blocks, issued);
    figures->padded_mean = wlk_occupancy_mean(counts.active, lookup->blocks, &added);
    figures->variance = variance_of(lookup, issued);
    figures->last_round_variance = WLK_LAST_ROUND_LOOKUPS * figures->variance;
    figures->rho_padded = correlation(across_draws(lookup, issued, &counts.real), real->w_variance,
                                      figures->variance);
    double explained = across_draws(lookup, issued, issued);
    figures->rho_padded_best = correlation(explained, explained, figures->variance);
    if (issued->at[1] == issued->at[counts.most]) { /* BCoal's Lemma 1 */
        figures->lookup = figures->last_round = (wlk_rho){0};
    }
    return WLK_OK;
}

wlk_status wlk_lookup_leakage(const wlk_lookup *lookup, wlk_leakage_figures *figures,
                              wlk_error *error) {
    wlk_coalescing real;
    WLK_TRY(wlk_coalescing_of(lookup, &real, error));
    const double lookups = WLK_LAST_ROUND_LOOKUPS;
    double variance = real.within + real.between;
    double last_round_variance = lookups * real.within + lookups * lookups * real.between;
    *figures = (wlk_leakage_figures){
        .mean = real.mean,
        .variance = variance,
        .last_round_variance = last_round_variance,
        .lookup = against_attackers(&real, variance, real.u_w2, real.u_u2),
        .last_round = against_attackers(&real, last_round_variance, real.u_w2, real.u_u2),
        .rho_padded = NAN,
        .rho_padded_best = NAN,
    };
    if (lookup->buckets) {
        WLK_TRY(add_padding(lookup, &real, figures, error));
    }
    figures->relative_accesses = figures->mean / real.w_mean;
    return WLK_OK;
}

/* What a block's absence from the cache adds to an access that pays for it. */
typedef struct {
    double mean, variance;
} penalty;

/* Given the lines and the draw, the mean time is per_access U + per_block W. */
static wlk_time_figures unpadded_time(const wlk_coalescing *real, const wlk_cache_model *cache,
                                      penalty miss) {
    double per_access = cache->hit_cost + (cache->merging ? 0 : miss.mean);
    double per_block = cache->merging ? miss.mean : 0;
    double variance = per_access * per_access * (real->within + real->between) +
                      2 * per_access * per_block * real->u_w +
                      per_block * per_block * real->w_variance +
                      miss.variance * (cache->merging ? real->w_mean : real->squares);
    return (wlk_time_figures){
        .mean = per_access * real->mean + per_block * real->w_mean,
        .variance = variance,
        .rho = against_attackers(real, variance, per_access * real->u_w2 + per_block * real->w_w2,
                                 per_access * real->u_u2 + per_block * real->u_w2),
    };
}

static wlk_time_figures padded_time(const wlk_lookup *lookup, const bucketing *counts,
                                    const wlk_coalescing *real, const wlk_cache_model *cache,
                                    penalty miss) {
    /* Given W: the mean time, and the sum over blocks of (accesses that pay for its absence)^2. */
    wlk_by_count time = {{0}};
    wlk_by_count squares = {{0}};
    for (unsigned count = 1; count <= counts->most; count++) {
        double issued = counts->issued.at[count];
        time.at[count] = (cache->hit_cost + miss.mean) * issued;
        squares.at[count] = count;
        if (lookup->fill == WLK_FILL_SECTION) {
            squares.at[count] = issued;
        } else if (lookup->fill == WLK_FILL_APPLICATION) {
            double saved = (cache->miss_cost - cache->hit_cost) * cache->hit_probability;
            time.at[count] = cache->miss_cost * issued - saved * count;
        } else if (cache->merging) {
            time.at[count] = cache->hit_cost * issued + miss.mean * count;
        } else { /* each block gets 1 + Binomial(issued - count, 1 / count) accesses */
            squares.at[count] = (issued * issued + (issued - count) * (count - 1)) / count;
        }
    }
    double variance = variance_of(lookup, &time) +
                      miss.variance * wlk_occupancy_mean(counts->active, lookup->blocks, &squares);
    double covariance = across_draws(lookup, &time, &counts->real);
    return (wlk_time_figures){
        .mean = wlk_occupancy_mean(counts->active, lookup->blocks, &time),
        .variance = variance,
        .rho = against_attackers(real, variance, covariance, covariance),
    };
}

wlk_status wlk_lookup_time(const wlk_lookup *lookup, const wlk_cache_model *cache,
                           wlk_time_figures *figures, wlk_error *error) {
    double hit = cache->hit_probability;
    double extra = cache->miss_cost - cache->hit_cost;
    if (!(hit >= 0 && hit <= 1)) {
        return WLK_FAIL(error, WLK_BAD_USAGE, "a hit probability is from 0 to 1, not %g", hit);
    }
    if (!(cache->hit_cost >= 0 && extra >= 0 && isfinite(extra))) {
        return WLK_FAIL(error, WLK_BAD_USAGE,
                        "the hit cost (%g) must be from 0 to the miss cost (%g)", cache->hit_cost,
                        cache->miss_cost);
    }
    wlk_coalescing real;
    WLK_TRY(wlk_coalescing_of(lookup, &real, error));
    penalty miss = {extra * (1 - hit), extra * extra * hit * (1 - hit)};
    if (!lookup->buckets) {
        *figures = unpadded_time(&real, cache, miss);
        return WLK_OK;
    }
    bucketing counts;
    WLK_TRY(apply_buckets(lookup, &counts, error));
    *figures = padded_time(lookup, &counts, &real, cache, miss);
    return WLK_OK;
}
