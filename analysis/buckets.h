/* The best BCoal buckets for a histogram of accesses per load. */
#ifndef WLK_ANALYSIS_BUCKETS_H
#define WLK_ANALYSIS_BUCKETS_H

#include "core/error.h"

#include <stddef.h>
#include <stdint.h>

enum { WLK_LARGEST_BUCKET = 32 };

typedef struct {
    uint64_t loads[WLK_LARGEST_BUCKET + 1]; /* by their accesses; the first is unused */
    unsigned possible;                      /* a load that must fit even if none was seen; or 0 */
} wlk_load_histogram;

typedef struct {
    uint64_t buckets; /* bit n - 1 for a bucket of n */
    uint64_t padded_accesses;
    double leakage_bits; /* the entropy of the bucket that a load falls into */
} wlk_bucket_choice;

/* The least padding with at most `most` buckets, at least 1. No buckets if there are no loads. */
wlk_bucket_choice wlk_buckets_least_padding(const wlk_load_histogram *histogram, unsigned most);

/*
 * Every choice of at most `most` buckets that no other matches in both padding and leakage, from
 * the least padding to the least leakage, which is 0. The caller frees `*front`.
 */
wlk_status wlk_buckets_front(const wlk_load_histogram *histogram, unsigned most,
                             wlk_bucket_choice **front, size_t *count, wlk_error *error);

#endif
