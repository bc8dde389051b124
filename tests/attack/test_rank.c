#include "attack/search/rank.h"
#include "core/random.h"
#include "tests/support/support.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

static double scores[WLK_SEARCH_MAX_BYTES * 256];
static uint8_t key[WLK_SEARCH_MAX_BYTES];

typedef enum { SMOOTH, TIED, PEAKED, HOLES, SHAPES } shape;

/* Scores are multiples of 2^-20, so that the sums in these tests are exact. */
static void draw(shape kind, size_t bytes, double signal, uint64_t trial) {
    wlk_random random = wlk_random_stream(1, WLK_STREAM_NOISE, trial, kind);
    wlk_random_bytes(&random, key, bytes);
    for (size_t i = 0; i < 256 * bytes; i++) {
        bool right = i % 256 == key[i / 256];
        double score = wlk_random_normal(&random) + (right ? signal : 0);
        if (kind == TIED) {
            score = rint(score);
        } else if (kind == PEAKED) {
            score *= i / 256 < 2 ? 1e6 : 1e-2;
        } else if (kind == HOLES && !right && wlk_random_below(&random, 2)) {
            score = -HUGE_VAL;
        }
        scores[i] = ldexp(rint(ldexp(score, 20)), -20);
    }
}

static wlk_key_rank rank_of(size_t bytes) {
    wlk_key_rank rank;
    assert_ok(wlk_rank_key(scores, bytes, key, &rank, &failure));
    assert_true(0 <= rank.low && rank.low <= rank.estimate && rank.estimate <= rank.high);
    assert_true(rank.high <= 8 * (double)bytes);
    return rank;
}

static void check_bounds(size_t bytes, double better, double tied, double tolerance) {
    wlk_key_rank rank = rank_of(bytes);
    assert_true(rank.low <= log2(better + 1) && log2(better + tied) <= rank.high);
    assert_near(rank.estimate, log2(better + (tied + 1) / 2), tolerance);
}

/* Rounding to bins spreads a block of ties, so the estimate may miss its middle. */
static double tolerance_for(double better, double tied) {
    return 0.1 + log2((better + tied) / (better + 1)) / 3;
}

TEST(bounds_contain_the_exhaustive_rank_of_three_bytes) {
    for (unsigned trial = 0; trial < 4 * SHAPES; trial++) {
        draw((shape)(trial % SHAPES), 3, floor((double)trial / SHAPES), trial);
        double target = scores[key[0]] + scores[256 + key[1]] + scores[512 + key[2]];
        unsigned better = 0;
        unsigned tied = 0;
        for (unsigned pair = 0; pair < 65536; pair++) {
            double head = scores[pair / 256] + scores[256 + pair % 256];
            for (unsigned last = 512; last < 768; last++) {
                better += head + scores[last] > target;
                tied += head + scores[last] == target;
            }
        }
        check_bounds(3, better, tied, tolerance_for(better, tied));
    }
}

/* With whole-number losses, the keys of each loss are a coefficient of a product of polynomials. */
static void check_against_polynomial(size_t bytes, unsigned levels, uint64_t trial) {
    static double keys[16384];
    wlk_random random = wlk_random_stream(2, WLK_STREAM_NOISE, trial, 0);
    size_t target = 0;
    for (size_t i = 0; i < 256 * bytes; i++) {
        scores[i] = -floor(levels * sqrt(wlk_random_uniform(&random)));
        if (i % 256 == 0) {
            key[i / 256] = 0;
            scores[i] = -(double)wlk_random_below(&random, levels / (unsigned)(1 + trial % 3));
            target += (size_t)-scores[i];
        }
    }
    assert_true(target < WLK_COUNT(keys));
    memset(keys, 0, sizeof keys);
    keys[0] = 1;
    for (size_t byte = 0; byte < bytes; byte++) {
        for (size_t total = target + 1; total-- > 0;) {
            double sum = 0;
            for (size_t guess = 0; guess < 256; guess++) {
                size_t loss = (size_t)-scores[256 * byte + guess];
                sum += loss <= total ? keys[total - loss] : 0;
            }
            keys[total] = sum;
        }
    }
    double better = 0;
    for (size_t total = 0; total < target; total++) {
        better += keys[total];
    }
    check_bounds(bytes, better, keys[target], tolerance_for(better, keys[target]));
}

TEST(bounds_contain_the_exact_rank_of_long_keys) {
    for (uint64_t trial = 0; trial < 6; trial++) {
        check_against_polynomial(5, 3000, trial);
        check_against_polynomial(16, 12, trial);
        check_against_polynomial(16, 700, trial);
        check_against_polynomial(32, 100, trial);
    }
}

TEST(bounds_are_within_a_bit_without_ties) {
    for (uint64_t trial = 0; trial < 12; trial++) {
        for (shape kind = SMOOTH; kind < SHAPES; kind++) {
            if (kind != TIED) {
                draw(kind, 16, (double)(trial % 6), trial);
                wlk_key_rank rank = rank_of(16);
                assert_true(rank.high - rank.low <= 1);
            }
        }
    }
}

TEST(ties_count_by_half) {
    memset(scores, 0, sizeof scores);
    memset(key, 0, sizeof key);
    check_bounds(1, 0, 256, 1e-9);
    check_bounds(16, 0, 0x1p128, 1e-9);
    check_bounds(32, 0, 0x1p256, 1e-9);
    scores[7] = 0.1;
    check_bounds(16, 0x1p120, 255 * 0x1p120, 1e-2);
    key[0] = 7;
    check_bounds(16, 0, 0x1p120, 1e-9);
}

TEST(a_huge_peak_does_not_blur_the_other_bytes) {
    draw(SMOOTH, 16, 50, 0);
    assert_near(rank_of(16).high, 0, 0);
    for (size_t guess = 0; guess < 256; guess++) {
        scores[guess] = -1e9 * (double)guess;
    }
    key[0] = 2;
    check_bounds(16, 2 * 0x1p120, 1, 1e-6);
    assert_near(rank_of(16).low, rank_of(16).high, 1e-6);
}

TEST(an_impossible_key_ties_for_last) {
    draw(SMOOTH, 2, 0, 0);
    scores[key[0]] = -HUGE_VAL;
    check_bounds(2, 255 * 256, 256, 1e-9);
}

TEST(bad_scores_are_refused) {
    wlk_key_rank rank;
    draw(SMOOTH, 2, 0, 0);
    assert_fails(wlk_rank_key(scores, 0, key, &rank, &failure), WLK_BAD_USAGE, "1 to 32");
    assert_fails(wlk_rank_key(scores, 33, key, &rank, &failure), WLK_BAD_USAGE, "1 to 32");
    const double bad[] = {NAN, HUGE_VAL, -1e308};
    for (size_t i = 0; i < WLK_COUNT(bad); i++) {
        scores[259] = bad[i];
        assert_fails(wlk_rank_key(scores, 2, key, &rank, &failure), WLK_BAD_USAGE, "1, guess 3");
    }
    for (size_t guess = 0; guess < 256; guess++) {
        scores[guess] = -HUGE_VAL;
    }
    assert_fails(wlk_rank_key(scores, 1, key, &rank, &failure), WLK_BAD_USAGE, "no possible");
}

RUN_TESTS(cmocka_unit_test(bounds_contain_the_exhaustive_rank_of_three_bytes),
          cmocka_unit_test(bounds_contain_the_exact_rank_of_long_keys),
          cmocka_unit_test(bounds_are_within_a_bit_without_ties),
          cmocka_unit_test(ties_count_by_half),
          cmocka_unit_test(a_huge_peak_does_not_blur_the_other_bytes),
          cmocka_unit_test(an_impossible_key_ties_for_last),
          cmocka_unit_test(bad_scores_are_refused))
