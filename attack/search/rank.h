/* Where a known key stands among all keys. docs/statistics.md gives the method. Thread-safe. */
#ifndef WLK_ATTACK_SEARCH_RANK_H
#define WLK_ATTACK_SEARCH_RANK_H

#include "attack/search/losses.h"

/*
 * Each is log2 of a rank, and the best key has rank 1: 0 <= low <= estimate <= high <= 8 * bytes.
 * The bounds hold however ties are broken, so ties widen them. The estimate puts the key near the
 * middle of its ties: 16 bytes of equal scores give 0, 127 and 128.
 */
typedef struct {
    double low, estimate, high;
} wlk_key_rank;

/* `scores` and `bytes` are as in losses.h. All keys with an impossible byte tie for last place. */
wlk_status wlk_rank_key(const double *scores, size_t bytes, const uint8_t *key, wlk_key_rank *rank,
                        wlk_error *error);

#endif
