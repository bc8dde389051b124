/* What the exact analysis describes: one warp's table lookup, each line to a uniform block. */
#ifndef WLK_ANALYSIS_LOOKUP_H
#define WLK_ANALYSIS_LOOKUP_H

#include <stdbool.h>
#include <stdint.h>

enum { WLK_LOOKUP_MAX_THREADS = 64, WLK_LOOKUP_MAX_BLOCKS = 256, WLK_LOOKUP_MAX_LINES = 1024 };

/* These two mirror wlk_subwarp_sizes and wlk_padding, which this folder may not include. */
typedef enum { WLK_SPLIT_FIXED, WLK_SPLIT_SKEWED, WLK_SPLIT_NORMAL } wlk_split;
typedef enum { WLK_FILL_SECTION, WLK_FILL_APPLICATION, WLK_FILL_DUPLICATE } wlk_fill;

typedef struct {
    unsigned warp_size; /* 1 .. WLK_LOOKUP_MAX_THREADS */
    unsigned blocks;    /* in the table, 1 .. WLK_LOOKUP_MAX_BLOCKS */
    unsigned lines;     /* with fewer than a warp, only the first lanes are active */
    bool blinding;      /* lines go to threads at random; then at most WLK_LOOKUP_MAX_LINES */

    bool random_threads;
    unsigned subwarps; /* 1 .. warp_size */
    wlk_split split;

    uint64_t buckets; /* bit n - 1 is a bucket of n accesses; 0 unless there is one subwarp */
    wlk_fill fill;
} wlk_lookup;

static inline unsigned wlk_lookup_active(const wlk_lookup *lookup) {
    return lookup->lines < lookup->warp_size ? lookup->lines : lookup->warp_size;
}

/* How many lines might be the warp's, for all that the attacker knows. */
static inline unsigned wlk_lookup_pool(const wlk_lookup *lookup) {
    return lookup->blinding ? lookup->lines : wlk_lookup_active(lookup);
}

#endif
