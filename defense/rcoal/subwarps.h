/* How RCoal splits a warp. Public rules with no state, which attackers use too. */
#ifndef WLK_DEFENSE_RCOAL_SUBWARPS_H
#define WLK_DEFENSE_RCOAL_SUBWARPS_H

#include "core/random.h"

#include <stdbool.h>

enum { WLK_MAX_WARP_SIZE = 64 };

/* With N threads and M subwarps; no subwarp is empty. */
typedef enum {
    WLK_SIZES_FIXED,  /* FSS: N / M each, and the first N mod M have one more */
    WLK_SIZES_SKEWED, /* RSS: every ordered list of sizes is equally likely */
    WLK_SIZES_NORMAL  /* RSS: one each, then each of the other N - M adds to a random subwarp */
} wlk_subwarp_sizes;

typedef struct {
    unsigned count; /* 1 .. warp size; 1 is an undefended warp */
    wlk_subwarp_sizes sizes;
    bool random_threads; /* RTS; without it a subwarp is a run of neighbouring lanes */
} wlk_subwarp_rule;

/* Draws one launch's subwarps as `rule->count` masks of lanes. */
void wlk_subwarps_draw(const wlk_subwarp_rule *rule, unsigned warp_size, wlk_random *random,
                       uint64_t *lanes);

#endif
