#include "defense/rcoal/subwarps.h"
#include "tests/support/support.h"

#include <math.h>

enum { DRAWS = 30000 };

TEST(subwarps_partition_the_warp) {
    wlk_random random = wlk_random_stream(1, WLK_STREAM_DEFENSE, 0, 0);
    for (unsigned trial = 0; trial < 3000; trial++) {
        unsigned size = 1 + wlk_random_below(&random, 64);
        wlk_subwarp_rule rule = {1 + wlk_random_below(&random, size), trial % 3, trial % 2};
        uint64_t lanes[64];
        uint64_t all = 0;
        wlk_subwarps_draw(&rule, size, &random, lanes);
        for (unsigned i = 0; i < rule.count; i++) {
            assert_true(lanes[i] != 0 && (lanes[i] & all) == 0);
            all |= lanes[i];
            assert_true(rule.random_threads || (all & (all + 1)) == 0);
        }
        assert_int_equal(all, UINT64_MAX >> (64 - size));
    }
}

TEST(fixed_sizes_are_as_even_as_can_be) {
    uint64_t lanes[3];
    wlk_subwarps_draw(&(wlk_subwarp_rule){3, WLK_SIZES_FIXED, false}, 8, NULL, lanes);
    assert_memory_equal(lanes, ((uint64_t[]){0x07, 0x38, 0xc0}), sizeof lanes);
}

/* How often a warp of five has these first two of three subwarps. */
static void assert_share(wlk_subwarp_rule rule, uint64_t first, uint64_t second, double expected) {
    wlk_random random = wlk_random_stream(first, WLK_STREAM_DEFENSE, second, 0);
    double hits = 0;
    for (int i = 0; i < DRAWS; i++) {
        uint64_t lanes[3];
        wlk_subwarps_draw(&rule, 5, &random, lanes);
        hits += lanes[0] == first && lanes[1] == second;
    }
    assert_near(hits / DRAWS, expected, 4 * sqrt(expected * (1 - expected) / DRAWS));
}

TEST(sizes_and_threads_follow_their_distributions) {
    for (unsigned a = 1; a <= 3; a++) {
        for (unsigned b = 1; a + b <= 4; b++) {
            uint64_t first = (1U << a) - 1;
            uint64_t second = ((1U << b) - 1) << a;
            bool lopsided = a == 3 || b == 3 || a + b == 2;
            assert_share((wlk_subwarp_rule){3, WLK_SIZES_SKEWED, false}, first, second, 1.0 / 6);
            assert_share((wlk_subwarp_rule){3, WLK_SIZES_NORMAL, false}, first, second,
                         lopsided ? 1.0 / 9 : 2.0 / 9);
        }
    }
    /* 5! / (2! 2! 1!) = 30 ways to deal the threads. */
    assert_share((wlk_subwarp_rule){3, WLK_SIZES_FIXED, true}, 0x11, 0x0a, 1.0 / 30);
    assert_share((wlk_subwarp_rule){3, WLK_SIZES_SKEWED, true}, 0x11, 0x0a, 1.0 / 180);
}

RUN_TESTS(cmocka_unit_test(subwarps_partition_the_warp),
          cmocka_unit_test(fixed_sizes_are_as_even_as_can_be),
          cmocka_unit_test(sizes_and_threads_follow_their_distributions))
