/* A victim for the attack's tests, written from the definitions and apart from the emulator. */
#ifndef WLK_TESTS_ATTACK_VICTIM_H
#define WLK_TESTS_ATTACK_VICTIM_H

#include "attack/attack.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint8_t key[32];
    size_t key_bytes;
    double *time, *total_time;
    uint8_t *plaintext, *ciphertext;
    wlk_samples samples;
} victim;

typedef struct {
    uint64_t subwarps[WLK_WARP_SIZE];
    uint32_t line_of[WLK_MAX_LINES];
} launch;

/* An undefended warp with 64-byte blocks and a 128-bit key. */
static inline wlk_attack_config plain_config(wlk_attacker attacker) {
    return (wlk_attack_config){.lines = 32,
                               .block_bytes = 64,
                               .subwarps = {.count = 1},
                               .key_bits = 128,
                               .attacker = attacker,
                               .seed = 1,
                               .threads = 1,
                               .isa = wlk_cpu_best_isa()};
}

static inline void draw_launch(const wlk_attack_config *config, wlk_random *random, launch *draw) {
    wlk_subwarps_draw(&config->subwarps, WLK_WARP_SIZE, random, draw->subwarps);
    for (uint32_t i = 0; i < config->lines; i++) {
        draw->line_of[i] = i;
    }
    if (config->blinding) {
        wlk_random_permutation(random, draw->line_of, config->lines);
    }
}

/* The accesses of one lookup, in which line i reads entry index[i * stride]. */
static inline unsigned accesses_of(const wlk_attack_config *config, const launch *draw,
                                   const uint8_t *index, size_t stride) {
    unsigned total = 0;
    for (unsigned first = 0; first < config->lines; first += WLK_WARP_SIZE) {
        unsigned accesses = 0;
        for (unsigned s = 0; s < config->subwarps.count; s++) {
            uint64_t blocks = 0;
            for (uint64_t lanes = draw->subwarps[s]; lanes; lanes &= lanes - 1) {
                unsigned thread = first + (unsigned)__builtin_ctzll(lanes);
                if (thread < config->lines) {
                    blocks |= UINT64_C(1)
                              << 4 * index[draw->line_of[thread] * stride] / config->block_bytes;
                }
            }
            accesses += (unsigned)__builtin_popcountll(blocks);
        }
        while (config->buckets && !(config->buckets >> (accesses - 1) & 1)) {
            accesses++;
        }
        bool sum = config->warps != WLK_WARPS_MAX;
        total = sum ? total + accesses : accesses > total ? accesses : total;
    }
    return total;
}

/* `count` launches whose times are their table accesses. The key and all draws follow `seed`. */
static inline victim run_victim(const wlk_attack_config *config, size_t count, uint64_t seed) {
    size_t bytes = count * config->lines * WLK_LINE_BYTES;
    victim self = {.key_bytes = config->key_bits / 8,
                   .time = calloc(count, sizeof(double)),
                   .total_time = calloc(count, sizeof(double)),
                   .plaintext = malloc(bytes),
                   .ciphertext = malloc(bytes)};
    uint8_t(*index)[WLK_AES_MAX_ROUNDS][WLK_AES_BLOCK] = malloc(config->lines * sizeof *index);
    assert_true(self.time && self.total_time && self.plaintext && self.ciphertext && index);
    wlk_random random = wlk_random_stream(seed, WLK_STREAM_PLAINTEXT, 0, 0);
    wlk_aes_key schedule;
    wlk_random_bytes(&random, self.key, self.key_bytes);
    wlk_random_bytes(&random, self.plaintext, bytes);
    wlk_aes_expand(&schedule, self.key, self.key_bytes);
    for (size_t i = 0; i < count; i++) {
        for (size_t line = 0; line < config->lines; line++) {
            size_t at = (i * config->lines + line) * WLK_LINE_BYTES;
            wlk_aes_trace(&schedule, self.plaintext + at, self.ciphertext + at, index[line]);
        }
        launch draw;
        draw_launch(config, &random, &draw);
        for (unsigned lookup = 0; lookup < WLK_AES_BLOCK * schedule.rounds; lookup++) {
            unsigned accesses =
                accesses_of(config, &draw, (uint8_t *)index + lookup, sizeof *index);
            self.total_time[i] += accesses;
            self.time[i] += lookup / WLK_AES_BLOCK + 1 == schedule.rounds ? accesses : 0;
        }
    }
    free(index);
    self.samples = (wlk_samples){count,           config->lines,  self.time,
                                 self.total_time, self.plaintext, self.ciphertext};
    return self;
}

static inline void free_victim(victim *self) {
    free(self->time);
    free(self->total_time);
    free(self->plaintext);
    free(self->ciphertext);
}

static inline void attack_all(const wlk_attack_config *config, const wlk_samples *samples,
                              bool significance, wlk_attack_result *result) {
    wlk_attack_state *attack = NULL;
    assert_ok(wlk_attack_create(&attack, config, &failure));
    assert_ok(wlk_attack_add(attack, samples, &failure));
    assert_ok(wlk_attack_conclude(attack, significance, result, &failure));
    wlk_attack_destroy(attack);
}

static inline unsigned bytes_recovered(const victim *self, const wlk_attack_result *result) {
    return wlk_attack_grade_of(result, self->key, self->key_bytes).bytes_recovered;
}

static inline unsigned significant_bytes(const wlk_attack_result *result) {
    unsigned count = 0;
    for (unsigned byte = 0; byte < WLK_AES_BLOCK; byte++) {
        count += result->last_round.significant[byte];
    }
    return count;
}

static inline void assert_verified(const victim *self, const wlk_attack_result *result) {
    assert_int_equal(result->verdict, WLK_KEY_VERIFIED);
    assert_int_equal(result->key_bytes, self->key_bytes);
    assert_memory_equal(result->key, self->key, self->key_bytes);
}

#endif
