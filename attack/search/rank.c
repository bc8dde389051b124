/*
 * Counts the keys whose loss is below the true key's. The bytes with the widest range of losses
 * (the head) are expanded exactly, so that they do not coarsen the histogram of the rest (the
 * tail). Every count is a sum of products of positive numbers, so nothing cancels.
 */
#include "attack/search/rank.h"

#include "core/error.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PREFIXES = 1 << 16,
    COARSE_BINS = 1 << 11,
    FINE_BINS = 1 << 13,
    SPARE_BINS = WLK_SEARCH_MAX_BYTES /* each byte can round up by half a bin */
};

/* A byte's guesses, without those that alone lose more than the whole true key. */
typedef struct {
    const double *loss;
    size_t count;
    double range;
} live_byte;

typedef struct {
    double better;  /* keys that surely beat the true key */
    double middle;  /* the estimate of those that do, with half of its ties */
    double at_most; /* keys that may beat it or tie with it, itself included */
} tally;

typedef struct {
    double target; /* the true key's loss */
    double slack;  /* exceeds the rounding error of any sum of losses near the target */
    size_t bytes, head;
    live_byte byte[WLK_SEARCH_MAX_BYTES];
    double range_from[WLK_SEARCH_MAX_BYTES + 1], keys_from[WLK_SEARCH_MAX_BYTES + 1];
    double settled;  /* keys that win by their head alone */
    size_t prefixes; /* the heads whose tail decides; their losses are in prefix[head % 2] */
    double prefix[2][MAX_PREFIXES];
    double histogram[2][FINE_BINS + SPARE_BINS + 1];
} ranking;

static size_t count_below(const double *sorted, size_t count, double limit) {
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (sorted[middle] < limit) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

static void order_bytes(ranking *r, const wlk_losses *losses) {
    double limit = nextafter(r->target + r->slack, HUGE_VAL);
    for (size_t i = 0; i < r->bytes; i++) {
        size_t count = count_below(losses[i].loss, 256, limit);
        live_byte next = {losses[i].loss, count, losses[i].loss[count - 1]};
        size_t at = i;
        for (; at > 0 && r->byte[at - 1].range < next.range; at--) {
            r->byte[at] = r->byte[at - 1];
        }
        r->byte[at] = next;
    }
    r->range_from[r->bytes] = 0;
    r->keys_from[r->bytes] = 1;
    for (size_t i = r->bytes; i-- > 0;) {
        r->range_from[i] = r->range_from[i + 1] + r->byte[i].range;
        r->keys_from[i] = r->keys_from[i + 1] * (double)r->byte[i].count;
    }
}

/* Moves one byte from the tail to the head, unless that leaves too many heads undecided. */
static bool extend_head(ranking *r) {
    const live_byte *byte = &r->byte[r->head];
    const double *from = r->prefix[r->head % 2];
    double *to = r->prefix[(r->head + 1) % 2];
    size_t kept = 0;
    size_t winners = 0;
    for (size_t p = 0; p < r->prefixes; p++) {
        double room = r->target - from[p];
        size_t i =
            count_below(byte->loss, byte->count, room - r->slack - r->range_from[r->head + 1]);
        winners += i;
        for (; i < byte->count && byte->loss[i] <= room + r->slack; i++) {
            if (kept == MAX_PREFIXES) {
                return false;
            }
            to[kept++] = from[p] + byte->loss[i];
        }
    }
    r->head++;
    r->prefixes = kept;
    r->settled += (double)winners * r->keys_from[r->head];
    return true;
}

/* A tail's loss exceeds its bin number by this much, in bins. */
typedef struct {
    double least, mean, most;
} rounding;

static void add_scaled(double *restrict to, const double *restrict from, size_t count,
                       double weight) {
    for (size_t i = 0; i < count; i++) {
        to[i] += weight * from[i];
    }
}

/* Convolves `from` with one byte's histogram, leaving out what falls beyond `bins`. */
static void convolve(const live_byte *byte, double width, size_t bins, const double *from,
                     double *to, rounding *total) {
    memset(to, 0, bins * sizeof *to);
    rounding own = {0};
    size_t i = 0;
    while (i < byte->count) {
        double bin = rint(byte->loss[i] / width);
        if (bin >= (double)bins) {
            break;
        }
        size_t first = i;
        for (; i < byte->count && rint(byte->loss[i] / width) == bin; i++) {
            double excess = byte->loss[i] / width - bin;
            own = (rounding){fmin(own.least, excess), own.mean + excess, fmax(own.most, excess)};
        }
        add_scaled(to + (size_t)bin, from, bins - (size_t)bin, (double)(i - first));
    }
    total->least += own.least;
    total->mean += own.mean / (double)i;
    total->most += own.most;
}

static double clamp(double value, double low, double high) {
    if (value < low) {
        return low;
    }
    return value > high ? high : value;
}

static tally count_keys(ranking *r, size_t resolution) {
    const double *prefix = r->prefix[r->head % 2];
    double span = 0;
    for (size_t p = 0; p < r->prefixes; p++) {
        span = clamp(r->target - prefix[p], span, r->range_from[r->head]);
    }
    /* Bins much wider than the slack keep a tie in the middle of its bin. */
    double width = fmax(span / (double)resolution, fmax(256 * r->slack, DBL_MIN));
    size_t bins = (size_t)(span / width) + SPARE_BINS;
    double *counts = r->histogram[0];
    double *below = r->histogram[1];
    memset(counts, 0, bins * sizeof *counts);
    counts[0] = 1;
    rounding excess = {0};
    for (size_t i = r->head; i < r->bytes; i++) {
        convolve(&r->byte[i], width, bins, counts, below, &excess);
        double *result = below;
        below = counts;
        counts = result;
    }
    below[0] = 0;
    for (size_t bin = 0; bin < bins; bin++) {
        below[bin + 1] = below[bin] + counts[bin];
    }
    tally sum = {r->settled, r->settled, r->settled};
    double slack = r->slack / width;
    double last = (double)bins;
    for (size_t p = 0; p < r->prefixes; p++) {
        double room = (r->target - prefix[p]) / width;
        double surely = clamp(room - slack - excess.most, 0, last);
        size_t whole = (size_t)surely;
        sum.better += below[whole + ((double)whole < surely)];
        sum.at_most += below[(size_t)clamp(room + slack - excess.least + 1, 0, last)];
        double likely = clamp(room - excess.mean + 0.5, 0, last - 1);
        whole = (size_t)likely;
        sum.middle += below[whole] + (likely - (double)whole) * counts[whole];
    }
    return sum;
}

static wlk_status count_possible(const wlk_losses *losses, size_t bytes, double target, tally *sum,
                                 wlk_error *error) {
    ranking *r = malloc(sizeof *r);
    if (!r) {
        return WLK_FAIL_MEMORY(error);
    }
    r->target = target;
    r->slack = target * 0x1p-44;
    r->bytes = bytes;
    r->head = 0;
    r->settled = 0;
    r->prefixes = 1;
    r->prefix[0][0] = 0;
    order_bytes(r, losses);
    while (r->head < bytes && extend_head(r)) {
    }
    *sum = count_keys(r, COARSE_BINS);
    if (sum->at_most > 2 * (sum->better + 1)) {
        *sum = count_keys(r, FINE_BINS);
    }
    free(r);
    return WLK_OK;
}

static tally count_impossible(const wlk_losses *losses, size_t bytes) {
    double possible = 1;
    for (size_t i = 0; i < bytes; i++) {
        possible *= (double)count_below(losses[i].loss, 256, HUGE_VAL);
    }
    double all = ldexp(1, 8 * (int)bytes);
    return (tally){possible, (possible + all) / 2, all};
}

static wlk_key_rank in_bits(tally sum, size_t bytes) {
    /* Counts below 2^53 are exact. Larger ones went through under 2^17 roundings of 2^-53. */
    double margin = sum.at_most < 0x1p53 ? 0 : 0x1p-32;
    double low = log2(sum.better * (1 - margin) + 1);
    double high = fmin(log2(sum.at_most * (1 + margin)), 8 * (double)bytes);
    return (wlk_key_rank){low, clamp(log2(sum.middle + 0.5), low, high), high};
}

wlk_status wlk_rank_key(const double *scores, size_t bytes, const uint8_t *key, wlk_key_rank *rank,
                        wlk_error *error) {
    wlk_losses *losses = NULL;
    WLK_TRY(wlk_losses_create(scores, bytes, &losses, error));
    double target = 0;
    for (size_t i = 0; i < bytes; i++) {
        target += losses[i].best - scores[256 * i + key[i]];
    }
    tally sum = {0};
    wlk_status status = WLK_OK;
    if (isinf(target)) {
        sum = count_impossible(losses, bytes);
    } else {
        status = count_possible(losses, bytes, target, &sum, error);
    }
    free(losses);
    if (status == WLK_OK) {
        *rank = in_bits(sum, bytes);
    }
    return status;
}
