#include "defense/rcoal/subwarps.h"

static void draw_sizes(const wlk_subwarp_rule *rule, unsigned warp_size, wlk_random *random,
                       unsigned *sizes) {
    for (unsigned i = 0; i < rule->count; i++) {
        sizes[i] = 1;
    }
    if (rule->sizes == WLK_SIZES_SKEWED) {
        /* A list of sizes is a choice of M - 1 cuts among the N - 1 gaps between lanes. */
        unsigned current = 0;
        for (unsigned gaps = warp_size - 1; gaps > 0; gaps--) {
            if (wlk_random_below(random, gaps) < rule->count - 1 - current) {
                current++;
            } else {
                sizes[current]++;
            }
        }
        return;
    }
    for (unsigned extra = 0; extra + rule->count < warp_size; extra++) {
        sizes[rule->sizes == WLK_SIZES_NORMAL ? wlk_random_below(random, rule->count)
                                              : extra % rule->count]++;
    }
}

void wlk_subwarps_draw(const wlk_subwarp_rule *rule, unsigned warp_size, wlk_random *random,
                       uint64_t *lanes) {
    unsigned sizes[WLK_MAX_WARP_SIZE] = {0};
    uint32_t order[WLK_MAX_WARP_SIZE] = {0};
    if (rule->count == 0) {
        return;
    }
    draw_sizes(rule, warp_size, random, sizes);
    if (rule->random_threads) {
        wlk_random_permutation(random, order, warp_size);
    }
    unsigned place = 0;
    for (unsigned i = 0; i < rule->count; i++) {
        lanes[i] = 0;
        for (unsigned end = place + sizes[i]; place < end; place++) {
            lanes[i] |= UINT64_C(1) << (rule->random_threads ? order[place] : place);
        }
    }
}
