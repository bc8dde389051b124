#include "aes/aes.h"
#include "attack/search/enumerate.h"
#include "attack/search/rank.h"
#include "core/random.h"
#include "core/text.h"
#include "tests/support/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double scores[WLK_SEARCH_MAX_BYTES * 256];

/* Whole numbers below `levels`, so sums are exact and few levels give many ties. */
static void draw(size_t bytes, uint32_t levels) {
    wlk_random random = wlk_random_stream(3, WLK_STREAM_NOISE, bytes, levels);
    for (size_t i = 0; i < 256 * bytes; i++) {
        scores[i] = i % 50 == 9 ? -HUGE_VAL : wlk_random_below(&random, levels);
    }
}

static double score_of(uint32_t key, size_t bytes) {
    double sum = 0;
    for (size_t i = 0; i < bytes; i++) {
        sum += scores[256 * i + (key >> 8 * i & 255)];
    }
    return sum;
}

typedef struct {
    size_t bytes, count;
    uint32_t *keys;
} log_of_keys;

static bool record(void *context, const uint8_t *key) {
    log_of_keys *log = context;
    uint32_t packed = 0;
    for (size_t i = 0; i < log->bytes; i++) {
        packed |= (uint32_t)key[i] << 8 * i;
    }
    log->keys[log->count++] = packed;
    return false;
}

static uint32_t *list_keys(size_t bytes, size_t budget, size_t expected) {
    log_of_keys log = {bytes, 0, calloc(budget + 1, sizeof *log.keys)};
    assert_non_null(log.keys);
    wlk_key_search search;
    assert_ok(wlk_enumerate_keys(scores, bytes, budget, record, &log, &search, &failure));
    assert_true(!search.found && search.tried == expected && log.count == expected);
    return log.keys;
}

/* Sorts all keys by counting: slot 0 is for impossible keys, and slot s + 1 for score s. */
static void check_against_sort(size_t bytes, uint32_t levels, size_t budget) {
    draw(bytes, levels);
    uint32_t all = 1U << 8 * bytes;
    size_t slot = bytes * levels;
    uint32_t *sorted = calloc(slot + 1, sizeof *sorted);
    bool *seen = calloc(all, sizeof *seen);
    assert_true(sorted && seen);
    for (uint32_t key = 0; key < all; key++) {
        double score = score_of(key, bytes);
        sorted[score < 0 ? 0 : (size_t)score + 1]++;
    }
    size_t count = budget < all ? budget : all;
    uint32_t *keys = list_keys(bytes, budget, count);
    for (size_t i = 0; i < count; i++) {
        while (sorted[slot] == 0) {
            slot--;
        }
        sorted[slot]--;
        assert_true(score_of(keys[i], bytes) == (slot ? (double)slot - 1 : -HUGE_VAL));
        assert_false(seen[keys[i]]);
        seen[keys[i]] = true;
    }
    uint32_t *again = list_keys(bytes, count / 2, count / 2);
    assert_true(memcmp(keys, again, count / 2 * sizeof *keys) == 0);
    free(again);
    free(keys);
    free(seen);
    free(sorted);
}

TEST(the_order_is_that_of_a_full_sort) {
    const uint32_t levels[] = {1, 40, 100000};
    for (size_t i = 0; i < WLK_COUNT(levels); i++) {
        check_against_sort(1, levels[i], 1000);
        check_against_sort(2, levels[i], 70000);
        check_against_sort(3, levels[i], 200000);
    }
}

typedef struct {
    size_t bytes;
    uint8_t plaintext[16], ciphertext[16];
} known_pair;

static bool encrypts(void *context, const uint8_t *key) {
    const known_pair *pair = context;
    wlk_aes_key schedule;
    uint8_t result[16];
    wlk_aes_expand(&schedule, key, pair->bytes);
    wlk_aes_encrypt(&schedule, pair->plaintext, result);
    return memcmp(result, pair->ciphertext, 16) == 0;
}

/* The examples of FIPS 197, appendix C, where byte i of the key is i. */
static void check_known_pair(size_t bytes, const char *ciphertext) {
    known_pair pair = {.bytes = bytes};
    assert_true(wlk_hex_decode("00112233445566778899aabbccddeeff", 16, pair.plaintext));
    assert_true(wlk_hex_decode(ciphertext, 16, pair.ciphertext));
    wlk_random random = wlk_random_stream(4, WLK_STREAM_NOISE, bytes, 0);
    uint8_t key[WLK_SEARCH_MAX_BYTES];
    for (size_t i = 0; i < bytes; i++) {
        for (size_t guess = 0; guess < 256; guess++) {
            scores[256 * i + guess] = wlk_random_uniform(&random);
        }
        key[i] = (uint8_t)i;
        scores[256 * i + i] = i % 7 == 1 ? 0.97 : 1.06;
    }
    wlk_key_search search;
    assert_ok(wlk_enumerate_keys(scores, bytes, 1 << 22, encrypts, &pair, &search, &failure));
    assert_true(search.found && search.tried > 100);
    assert_memory_equal(search.key, key, bytes);

    wlk_key_rank rank;
    assert_ok(wlk_rank_key(scores, bytes, key, &rank, &failure));
    assert_true(rank.low <= log2((double)search.tried) && log2((double)search.tried) <= rank.high);

    uint64_t budget = search.tried - 1;
    assert_ok(wlk_enumerate_keys(scores, bytes, budget, encrypts, &pair, &search, &failure));
    assert_true(!search.found && search.tried == budget);
}

TEST(a_known_pair_stops_the_search_at_the_rank_of_its_key) {
    check_known_pair(16, "69c4e0d86a7b0430d8cdb78070b4c55a");
    check_known_pair(24, "dda97ca4864cdfe06eaf70a0ec0d7191");
}

TEST(budgets_and_scores_are_checked) {
    draw(2, 10);
    free(list_keys(2, 0, 0));
    wlk_key_search search;
    assert_fails(
        wlk_enumerate_keys(scores, 2, WLK_SEARCH_MAX_BUDGET + 1, record, NULL, &search, &failure),
        WLK_BAD_USAGE, "budget");
    scores[0] = NAN;
    assert_fails(wlk_enumerate_keys(scores, 2, 1, record, NULL, &search, &failure), WLK_BAD_USAGE,
                 "guess 0");
}

RUN_TESTS(cmocka_unit_test(the_order_is_that_of_a_full_sort),
          cmocka_unit_test(a_known_pair_stops_the_search_at_the_rank_of_its_key),
          cmocka_unit_test(budgets_and_scores_are_checked))
