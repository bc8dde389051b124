/*
 * Two sets of s and t lines that share o have distinct-block counts with the covariance
 *
 *     (1 - 1/R)^(s + t - 2o) Var(distinct blocks of o lines),
 *
 * so each moment is a sum over pairs of subwarps. No term is negative and nothing cancels.
 */
#include "analysis/coalescing.h"

#include "analysis/occupancy.h"

#include <gsl/gsl_math.h>
#include <stdlib.h>
#include <string.h>

enum { COUNTS = WLK_LOOKUP_MAX_THREADS + 1 };

/* The draws that reach one state, and the spread of the mean accesses of their subwarps so far. */
typedef struct {
    double chance, mean, squared_deviations;
} draws;

typedef struct {
    wlk_lookup lookup;
    unsigned active, pool;
    wlk_by_count mean, variance;  /* of the distinct blocks of so many lines */
    double untouched[2 * COUNTS]; /* the chance that so many lines all avoid a given block */
    double choose[WLK_LOOKUP_MAX_LINES + 1][COUNTS];
    /* [a][s]: the mean number of subwarps with s active lanes and a in the subwarps before. */
    double runs[COUNTS][COUNTS];
    draws now[COUNTS][COUNTS], next[COUNTS][COUNTS]; /* by lanes dealt, and the active among them */
} workspace;

static wlk_status check_sizes(const wlk_lookup *lookup, wlk_error *error) {
    if (lookup->warp_size < 1 || lookup->warp_size > WLK_LOOKUP_MAX_THREADS || lookup->blocks < 1 ||
        lookup->blocks > WLK_LOOKUP_MAX_BLOCKS || lookup->lines < 1 ||
        wlk_lookup_pool(lookup) > WLK_LOOKUP_MAX_LINES) {
        return WLK_FAIL(error, WLK_BAD_USAGE,
                        "the exact analysis takes 1 to %d threads in a warp, 1 to %d blocks and "
                        "1 to %d lines, not %u, %u and %u",
                        WLK_LOOKUP_MAX_THREADS, WLK_LOOKUP_MAX_BLOCKS, WLK_LOOKUP_MAX_LINES,
                        lookup->warp_size, lookup->blocks, lookup->lines);
    }
    if (lookup->subwarps < 1 || lookup->subwarps > lookup->warp_size) {
        return WLK_FAIL(error, WLK_BAD_USAGE, "a warp of %u threads cannot have %u subwarps",
                        lookup->warp_size, lookup->subwarps);
    }
    return WLK_OK;
}

static void fill_tables(workspace *work, const wlk_lookup *lookup) {
    work->lookup = *lookup;
    work->active = wlk_lookup_active(lookup);
    work->pool = wlk_lookup_pool(lookup);
    wlk_occupancy_moments(work->active, lookup->blocks, &work->mean, &work->variance);
    for (unsigned lines = 0; lines < WLK_COUNT(work->untouched); lines++) {
        work->untouched[lines] = gsl_pow_uint(1 - 1.0 / lookup->blocks, lines);
    }
    for (unsigned n = 0; n <= work->pool || n <= lookup->warp_size; n++) {
        work->choose[n][0] = 1;
        for (unsigned k = 1; k <= n && k < COUNTS; k++) {
            work->choose[n][k] = work->choose[n - 1][k - 1] + work->choose[n - 1][k];
        }
    }
}

/* The chance that `taken` of `all` things include `hits` of the `marked` ones. */
static double hypergeometric(const workspace *work, unsigned all, unsigned marked, unsigned taken,
                             unsigned hits) {
    return work->choose[marked][hits] * work->choose[all - marked][taken - hits] /
           work->choose[all][taken];
}

/* The chance that the first of `subwarps` subwarps over `lanes` lanes has `size` of them. */
static double size_chance(const workspace *work, unsigned lanes, unsigned subwarps, unsigned size) {
    if (subwarps == 1 || work->lookup.split == WLK_SPLIT_FIXED) {
        return size == (lanes + subwarps - 1) / subwarps;
    }
    if (work->lookup.split == WLK_SPLIT_SKEWED) {
        return work->choose[lanes - size - 1][subwarps - 2] / work->choose[lanes - 1][subwarps - 1];
    }
    unsigned spare = lanes - subwarps;
    return work->choose[spare][size - 1] * gsl_pow_uint(subwarps - 1, spare - (size - 1)) /
           gsl_pow_uint(subwarps, spare);
}

/* Adds a `share` of `from`, with `accesses` more. Pooled as by Chan, so equal means spread by 0. */
static void merge(draws *into, const draws *from, double share, double accesses) {
    double chance = from->chance * share;
    double weight = chance / (into->chance + chance);
    double gap = from->mean + accesses - into->mean;
    into->squared_deviations +=
        from->squared_deviations * share + gap * gap * into->chance * weight;
    into->mean += gap * weight;
    into->chance += chance;
}

/* Deals the next of `subwarps` subwarps after `dealt` lanes, of which `seen` were active. */
static void deal_subwarp(workspace *work, unsigned subwarps, unsigned dealt, unsigned seen) {
    const draws *from = &work->now[dealt][seen];
    unsigned lanes = work->lookup.warp_size - dealt;
    unsigned unseen = work->active - seen;
    for (unsigned size = 1; size + subwarps - 1 <= lanes; size++) {
        double sized = size_chance(work, lanes, subwarps, size);
        unsigned most = size < unseen ? size : unseen;
        unsigned idle = lanes - unseen;
        unsigned least = !work->lookup.random_threads ? most : size > idle ? size - idle : 0;
        for (unsigned active = least; sized > 0 && active <= most; active++) {
            double share =
                least == most ? sized : sized * hypergeometric(work, lanes, unseen, size, active);
            work->runs[seen][active] += from->chance * share;
            merge(&work->next[dealt + size][seen + active], from, share, work->mean.at[active]);
        }
    }
}

/* Walks through all draws one subwarp at a time, filling `runs`. */
static draws deal_warp(workspace *work) {
    work->now[0][0].chance = 1;
    for (unsigned subwarps = work->lookup.subwarps; subwarps > 0; subwarps--) {
        memset(work->next, 0, sizeof work->next);
        for (unsigned dealt = 0; dealt < work->lookup.warp_size; dealt++) {
            for (unsigned seen = 0; seen <= work->active; seen++) {
                if (work->now[dealt][seen].chance > 0) {
                    deal_subwarp(work, subwarps, dealt, seen);
                }
            }
        }
        memcpy(work->now, work->next, sizeof work->now);
    }
    return work->now[work->lookup.warp_size][work->active];
}

static double overlap_covariance(const workspace *work, unsigned s, unsigned t, unsigned shared) {
    return work->untouched[s + t - 2 * shared] * work->variance.at[shared];
}

/* For s and t lines chosen independently at random from the pool. */
static double random_covariance(const workspace *work, unsigned s, unsigned t) {
    double sum = 0;
    for (unsigned shared = 2; shared <= s && shared <= t; shared++) {
        sum +=
            hypergeometric(work, work->pool, s, t, shared) * overlap_covariance(work, s, t, shared);
    }
    return sum;
}

/* Cov(distinct blocks of the s lanes from `first` on, U'), where subwarps are runs of lanes. */
static double run_covariance(const workspace *work, unsigned first, unsigned s) {
    double sum = 0;
    for (unsigned other = 0; other < first + s; other++) {
        unsigned start = other > first ? other : first;
        for (unsigned end = start + 2; end <= work->active; end++) {
            unsigned shared = (end < first + s ? end : first + s) - start;
            sum +=
                work->runs[other][end - other] * overlap_covariance(work, s, end - other, shared);
        }
    }
    return sum;
}

static void sum_moments(const workspace *work, wlk_coalescing *moments) {
    unsigned active = work->active;
    bool shuffled = work->lookup.random_threads || work->lookup.blinding;
    for (unsigned first = 0; first <= active; first++) {
        for (unsigned s = 0; first + s <= active; s++) {
            double runs = work->runs[first][s];
            moments->subwarps_of[s] += runs;
            moments->within += runs * work->variance.at[s];
            if (!shuffled && runs > 0) {
                moments->u_u2 += runs * run_covariance(work, first, s);
            }
        }
    }
    /* Given the draw, subwarps reach a block independently of each other. */
    moments->squares = (moments->between + moments->mean * moments->mean) / work->lookup.blocks;
    for (unsigned s = 1; s <= active; s++) {
        double subwarps = moments->subwarps_of[s];
        moments->squares += subwarps * work->mean.at[s] * work->untouched[s];
        moments->u_w += subwarps * overlap_covariance(work, s, active, s);
        moments->u_w2 += subwarps * random_covariance(work, s, active);
        for (unsigned t = 1; shuffled && t <= active; t++) {
            moments->u_u2 += subwarps * moments->subwarps_of[t] * random_covariance(work, s, t);
        }
    }
    moments->w_mean = work->mean.at[active];
    moments->w_variance = work->variance.at[active];
    moments->w_w2 = random_covariance(work, active, active);
}

wlk_status wlk_coalescing_of(const wlk_lookup *lookup, wlk_coalescing *moments, wlk_error *error) {
    WLK_TRY(check_sizes(lookup, error));
    workspace *work = calloc(1, sizeof *work);
    if (!work) {
        return WLK_FAIL_MEMORY(error);
    }
    fill_tables(work, lookup);
    draws all = deal_warp(work);
    *moments = (wlk_coalescing){.mean = all.mean, .between = all.squared_deviations};
    sum_moments(work, moments);
    free(work);
    return WLK_OK;
}
