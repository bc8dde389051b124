#include "analysis/buckets.h"
#include "core/random.h"
#include "tests/support/support.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum { TOP = 9 };

/* Pads each load in turn. False if some load fits no bucket. */
static bool try_buckets(const wlk_load_histogram *histogram, uint64_t buckets,
                        wlk_bucket_choice *choice) {
    double in_bucket[33] = {0};
    double all = 0;
    *choice = (wlk_bucket_choice){.buckets = buckets};
    for (unsigned accesses = 1; accesses <= 32; accesses++) {
        unsigned bucket = accesses;
        while (bucket <= 32 && !(buckets >> (bucket - 1) & 1)) {
            bucket++;
        }
        if ((histogram->loads[accesses] || accesses == histogram->possible) && bucket > 32) {
            return false;
        }
        in_bucket[bucket % 33] += (double)histogram->loads[accesses];
        all += (double)histogram->loads[accesses];
        choice->padded_accesses += histogram->loads[accesses] * (bucket - accesses);
    }
    for (size_t bucket = 1; bucket <= 32; bucket++) {
        choice->leakage_bits -=
            in_bucket[bucket] > 0 ? in_bucket[bucket] / all * log2(in_bucket[bucket] / all) : 0;
    }
    return true;
}

static void assert_honest(const wlk_load_histogram *histogram, wlk_bucket_choice claimed,
                          unsigned most) {
    wlk_bucket_choice actual;
    assert_true(try_buckets(histogram, claimed.buckets, &actual));
    assert_true((unsigned)__builtin_popcountll(claimed.buckets) <= most);
    assert_int_equal(claimed.padded_accesses, actual.padded_accesses);
    assert_near(claimed.leakage_bits, actual.leakage_bits, 1e-12);
}

static void compare_with_every_set(const wlk_load_histogram *histogram, unsigned most) {
    wlk_bucket_choice least = wlk_buckets_least_padding(histogram, most);
    wlk_bucket_choice *front = NULL;
    size_t count = 0;
    assert_ok(wlk_buckets_front(histogram, most, &front, &count, &failure));
    assert_honest(histogram, least, most);
    for (size_t i = 0; i < count; i++) {
        assert_honest(histogram, front[i], most);
        assert_true(i == 0 || (front[i].padded_accesses > front[i - 1].padded_accesses &&
                               front[i].leakage_bits < front[i - 1].leakage_bits));
    }
    for (uint64_t buckets = 1; buckets < 2 << TOP; buckets++) {
        wlk_bucket_choice other;
        if ((unsigned)__builtin_popcountll(buckets) <= most &&
            try_buckets(histogram, buckets, &other)) {
            assert_true(least.padded_accesses <= other.padded_accesses);
            bool matched = false;
            for (size_t i = 0; i < count; i++) {
                matched |= front[i].padded_accesses <= other.padded_accesses &&
                           front[i].leakage_bits <= other.leakage_bits + 1e-11;
            }
            assert_true(matched);
        }
    }
    free(front);
}

TEST(advice_equals_exhaustive_search) {
    for (uint64_t trial = 0; trial < 150; trial++) {
        wlk_random random = wlk_random_stream(5, WLK_STREAM_PLAINTEXT, trial, 0);
        wlk_load_histogram histogram = {.possible = wlk_random_below(&random, TOP + 2)};
        histogram.loads[1 + wlk_random_below(&random, TOP)] = 1;
        for (unsigned accesses = 1; accesses <= TOP; accesses++) {
            uint32_t spread = trial % 2 ? 3 : 1U << wlk_random_below(&random, 14);
            histogram.loads[accesses] += wlk_random_below(&random, spread);
        }
        compare_with_every_set(&histogram, 1 + (unsigned)trial % 5);
        compare_with_every_set(&histogram, 32);
    }
}

TEST(the_ends_are_no_padding_and_no_leakage) {
    wlk_load_histogram histogram = {0};
    wlk_bucket_choice *front = NULL;
    size_t count = 0;
    assert_int_equal(wlk_buckets_least_padding(&histogram, 3).buckets, 0);
    assert_ok(wlk_buckets_front(&histogram, 3, &front, &count, &failure));
    assert_true(count == 1 && front[0].buckets == 0);
    free(front);
    for (unsigned accesses = 1; accesses <= 32; accesses++) {
        histogram.loads[accesses] = 1;
    }
    assert_ok(wlk_buckets_front(&histogram, 32, &front, &count, &failure));
    assert_int_equal(front[0].padded_accesses, 0);
    assert_near(front[0].leakage_bits, 5, 1e-12);
    assert_int_equal(front[count - 1].padded_accesses, 31 * 32 / 2);
    assert_near(front[count - 1].leakage_bits, 0, 0);
    assert_int_equal(wlk_buckets_least_padding(&histogram, 2).buckets, 0x80008000);
    free(front);
}

RUN_TESTS(cmocka_unit_test(advice_equals_exhaustive_search),
          cmocka_unit_test(the_ends_are_no_padding_and_no_leakage))
