/*
 * Padding and entropy are both sums over the buckets, so the best choices that end in a bucket
 * extend the best that end in a smaller one. A bucket that no load meets exactly could shrink at
 * no cost, so only counts that occur are tried.
 */
#include "analysis/buckets.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Sums in a different order may differ by this much. */
#define SAME_BITS 1e-12

static bool worth_trying(const wlk_load_histogram *histogram, unsigned size) {
    return histogram->loads[size] > 0 || size == histogram->possible;
}

/* Adds a bucket of `size` for the loads with more accesses than `below`. */
static wlk_bucket_choice extend(const wlk_load_histogram *histogram, wlk_bucket_choice choice,
                                unsigned below, unsigned size) {
    uint64_t all = 0;
    uint64_t own = 0;
    for (unsigned accesses = 1; accesses <= WLK_LARGEST_BUCKET; accesses++) {
        uint64_t loads = histogram->loads[accesses];
        all += loads;
        if (accesses > below && accesses <= size) {
            own += loads;
            choice.padded_accesses += loads * (size - accesses);
        }
    }
    choice.leakage_bits += own ? (double)own / (double)all * log2((double)all / (double)own) : 0;
    choice.buckets |= UINT64_C(1) << (size - 1);
    return choice;
}

static unsigned size_of(const wlk_bucket_choice *choice) {
    return (unsigned)__builtin_popcountll(choice->buckets);
}

static int by_padding(const void *first, const void *second) {
    const wlk_bucket_choice *a = first;
    const wlk_bucket_choice *b = second;
    if (a->padded_accesses != b->padded_accesses) {
        return a->padded_accesses < b->padded_accesses ? -1 : 1;
    }
    if (a->leakage_bits != b->leakage_bits) {
        return a->leakage_bits < b->leakage_bits ? -1 : 1;
    }
    return (a->buckets > b->buckets) - (a->buckets < b->buckets);
}

wlk_bucket_choice wlk_buckets_least_padding(const wlk_load_histogram *histogram, unsigned most) {
    wlk_bucket_choice best[WLK_LARGEST_BUCKET + 1] = {{0}}; /* by their largest bucket */
    unsigned top = 0;
    for (unsigned size = 1; size <= WLK_LARGEST_BUCKET; size++) {
        if (worth_trying(histogram, size)) {
            best[top = size] = extend(histogram, best[0], 0, size);
        }
    }
    /* Each pass allows one more bucket. Downwards, so that it reads the pass before. */
    for (unsigned pass = 1; pass < most; pass++) {
        for (unsigned size = top; size > 0; size--) {
            for (unsigned below = 1; worth_trying(histogram, size) && below < size; below++) {
                wlk_bucket_choice longer = extend(histogram, best[below], below, size);
                if (worth_trying(histogram, below) && by_padding(&longer, &best[size]) < 0) {
                    best[size] = longer;
                }
            }
        }
    }
    return best[top];
}

/* Keeps what nothing beats. With `by_size`, only a choice with no more buckets can beat another. */
static size_t prune(wlk_bucket_choice *choices, size_t count, bool by_size) {
    double least_bits[WLK_LARGEST_BUCKET + 1];
    for (size_t size = 0; size <= WLK_LARGEST_BUCKET; size++) {
        least_bits[size] = INFINITY;
    }
    qsort(choices, count, sizeof *choices, by_padding);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        size_t size = by_size ? size_of(&choices[i]) : 0;
        if (choices[i].leakage_bits < least_bits[size] - SAME_BITS) {
            for (; size <= WLK_LARGEST_BUCKET; size++) {
                least_bits[size] = fmin(least_bits[size], choices[i].leakage_bits);
            }
            choices[kept++] = choices[i];
        }
    }
    return kept;
}

wlk_status wlk_buckets_front(const wlk_load_histogram *histogram, unsigned most,
                             wlk_bucket_choice **front, size_t *count, wlk_error *error) {
    /* The fronts so far, one after the other. That for `size` starts where the one before ends. */
    size_t end[WLK_LARGEST_BUCKET + 1] = {1};
    size_t last = 0;
    wlk_bucket_choice *all = calloc(1, sizeof *all);
    for (unsigned size = 1; all && size <= WLK_LARGEST_BUCKET; size++) {
        size_t start = end[size] = end[size - 1];
        if (!worth_trying(histogram, size)) {
            continue;
        }
        wlk_bucket_choice *larger = realloc(all, 2 * start * sizeof *all);
        if (!larger) {
            free(all);
            return WLK_FAIL_MEMORY(error);
        }
        all = larger;
        for (unsigned below = 0; below < size; below++) {
            wlk_bucket_choice step = extend(histogram, all[0], below, size);
            for (size_t i = below ? end[below - 1] : 0; i < end[below]; i++) {
                if (size_of(&all[i]) < most) {
                    all[end[size]++] =
                        (wlk_bucket_choice){all[i].buckets | step.buckets,
                                            all[i].padded_accesses + step.padded_accesses,
                                            all[i].leakage_bits + step.leakage_bits};
                }
            }
        }
        end[size] = start + prune(all + start, end[size] - start, most < WLK_LARGEST_BUCKET);
        last = start;
    }
    if (!all) {
        return WLK_FAIL_MEMORY(error);
    }
    *count = prune(all + last, end[WLK_LARGEST_BUCKET] - last, false);
    *front = memmove(all, all + last, *count * sizeof *all);
    return WLK_OK;
}
