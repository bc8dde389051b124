#include "defense/rcoal/rcoal.h"

#include <stdlib.h>

typedef struct {
    wlk_subwarp_rule rule;
    uint64_t lanes[WLK_WARP_SIZE];
} rcoal;

static wlk_status parse(const uint64_t *numbers, unsigned count, const wlk_settings *settings,
                        unsigned warp_size, wlk_defense *defense, wlk_error *error) {
    if (count != 1 || numbers[0] < 1 || numbers[0] > warp_size) {
        return WLK_FAIL(error, WLK_BAD_USAGE, "give one number of subwarps, from 1 to %u",
                        warp_size);
    }
    const wlk_scheme *scheme = defense->scheme;
    bool fixed = scheme == &wlk_fss || scheme == &wlk_fss_rts;
    bool skewed = wlk_choice(settings, WLK_SET_RSS_SIZES) == 0;
    defense->subwarps = (wlk_subwarp_rule){
        .count = (unsigned)numbers[0],
        .sizes = fixed    ? WLK_SIZES_FIXED
                 : skewed ? WLK_SIZES_SKEWED
                          : WLK_SIZES_NORMAL,
        .random_threads = scheme != &wlk_fss && scheme != &wlk_rss,
    };
    return WLK_OK;
}

static void begin_launch(void *state, const wlk_kernel *kernel, wlk_random random) {
    (void)kernel;
    rcoal *unit = state;
    wlk_subwarps_draw(&unit->rule, WLK_WARP_SIZE, &random, unit->lanes);
}

static unsigned subwarps(void *state, const wlk_instruction *instruction, const uint64_t **lanes) {
    (void)instruction;
    const rcoal *unit = state;
    *lanes = unit->lanes;
    return unit->rule.count;
}

static wlk_status attach(const wlk_defense *defense, const wlk_kernel *kernel, unsigned block_bytes,
                         wlk_hooks *hooks, wlk_error *error) {
    (void)kernel;
    (void)block_bytes;
    rcoal *unit = malloc(sizeof *unit);
    if (!unit) {
        return WLK_FAIL_MEMORY(error);
    }
    *unit = (rcoal){.rule = defense->subwarps};
    *hooks = (wlk_hooks){.state = unit, .begin_launch = begin_launch, .subwarps = subwarps};
    return WLK_OK;
}

const wlk_scheme wlk_fss = {"fss", "fss:M", parse, attach};
const wlk_scheme wlk_fss_rts = {"fss+rts", "fss+rts:M", parse, attach};
const wlk_scheme wlk_rss = {"rss", "rss:M", parse, attach};
const wlk_scheme wlk_rss_rts = {"rss+rts", "rss+rts:M", parse, attach};
const wlk_scheme wlk_rcoal = {"rcoal", "rcoal:M", parse, attach};
