/* The form in which key ranking and enumeration read scores. */
#ifndef WLK_ATTACK_SEARCH_LOSSES_H
#define WLK_ATTACK_SEARCH_LOSSES_H

#include "warpleak/base.h"

#include <stddef.h>
#include <stdint.h>

enum { WLK_SEARCH_MAX_BYTES = 32 };

/* One byte's guesses, best first, and by value where they tie. */
typedef struct {
    double best;      /* the highest score */
    double loss[256]; /* best - score: 0 first, and inf for an impossible guess */
    uint8_t guess[256];
} wlk_losses;

/*
 * scores[256 * byte + guess] is a log-likelihood in any base, with any offset for each byte, and
 * a key's score is the sum over its bytes. A score is within +-1e300, or -inf for an impossible
 * guess. Each byte needs a possible guess, and `bytes` is 1 .. WLK_SEARCH_MAX_BYTES. Anything
 * else is WLK_BAD_USAGE. On success the caller frees `*losses`, which has `bytes` entries.
 */
wlk_status wlk_losses_create(const double *scores, size_t bytes, wlk_losses **losses,
                             wlk_error *error);

#endif
