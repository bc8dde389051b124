/* The correlation attack against a plain triple loop, in samples per CPU second on one thread. */
#include "attack/attack.h"
#include "attack/means.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#if defined(__x86_64__)
#define PLAIN __attribute__((target("popcnt"), noinline))
#else
#define PLAIN __attribute__((noinline))
#endif

enum { LINES = 32, SAMPLES = 256, WARM_UP = 8, TUNED_REPEATS = 16, ROUNDS = 12 };

static uint8_t ciphertext[SAMPLES][LINES][WLK_LINE_BYTES];
static double times[SAMPLES];
static struct { double x, xx, xt; } sums[WLK_AES_BLOCK][WLK_GUESSES];
static wlk_attack_result result;

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static inline void add(unsigned byte, unsigned guess, double predicted, double time) {
    sums[byte][guess].x += predicted;
    sums[byte][guess].xx += predicted * predicted;
    sums[byte][guess].xt += predicted * time;
}

static inline void plain_count(size_t sample, const uint8_t *inverse_sbox, unsigned entries) {
    for (unsigned byte = 0; byte < WLK_AES_BLOCK; byte++) {
        for (unsigned guess = 0; guess < WLK_GUESSES; guess++) {
            uint32_t touched = 0;
            for (unsigned line = 0; line < LINES; line++) {
                touched |= 1U << inverse_sbox[ciphertext[sample][line][byte] ^ guess] / entries;
            }
            add(byte, guess, __builtin_popcount(touched), times[sample]);
        }
    }
}

/* Each block size is compiled as a constant, as it would be in a program written for one GPU. */
PLAIN static void plain_baseline(size_t sample, const uint8_t *inverse_sbox, unsigned block_bytes) {
    if (block_bytes == 32) {
        plain_count(sample, inverse_sbox, 8);
    } else if (block_bytes == 64) {
        plain_count(sample, inverse_sbox, 16);
    } else {
        plain_count(sample, inverse_sbox, 32);
    }
}

PLAIN static void plain_expected(size_t sample, const uint8_t *inverse_sbox, const double *weight) {
    for (unsigned byte = 0; byte < WLK_AES_BLOCK; byte++) {
        for (unsigned guess = 0; guess < WLK_GUESSES; guess++) {
            uint8_t lanes[16] = {0};
            double mean = 0;
            for (unsigned line = 0; line < LINES; line++) {
                lanes[inverse_sbox[ciphertext[sample][line][byte] ^ guess] / 16]++;
            }
            for (unsigned b = 0; b < 16; b++) {
                mean += weight[lanes[b]];
            }
            add(byte, guess, mean, times[sample]);
        }
    }
}

static double plain_rate(const wlk_attack_config *config) {
    const uint8_t *inverse_sbox = wlk_aes_get_tables()->inverse_sbox;
    double weight[LINES + 1];
    wlk_block_weights(&config->subwarps, LINES, weight);
    memset(sums, 0, sizeof sums);
    double start = cpu_seconds();
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        if (config->attacker == WLK_ATTACKER_EXPECTED) {
            plain_expected(sample, inverse_sbox, weight);
        } else {
            plain_baseline(sample, inverse_sbox, config->block_bytes);
        }
    }
    return SAMPLES / (cpu_seconds() - start);
}

/* The tuned path saw the same samples several times over, which leaves every rho as it is. */
static bool agrees(void) {
    double t = 0;
    double tt = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        t += times[i];
        tt += times[i] * times[i];
    }
    bool same = true;
    for (unsigned byte = 0; byte < WLK_AES_BLOCK; byte++) {
        for (unsigned g = 0; g < WLK_GUESSES; g++) {
            double x = sums[byte][g].x;
            double rho = (sums[byte][g].xt - x * t / SAMPLES) /
                         sqrt((sums[byte][g].xx - x * x / SAMPLES) * (tt - t * t / SAMPLES));
            same = same && fabs(rho - result.last_round.rho[byte][g]) < 1e-6;
        }
    }
    return same;
}

/* Through the whole streaming interface. 0 if it fails or differs from the plain loop. */
static double tuned_rate(wlk_attack_config config, wlk_isa isa) {
    wlk_samples samples = {SAMPLES, LINES, times, NULL, NULL, ciphertext[0][0]};
    wlk_attack_state *attack = NULL;
    config.isa = isa;
    wlk_status status = wlk_attack_create(&attack, &config, NULL);
    double start = 0;
    for (unsigned i = 0; i < WARM_UP + TUNED_REPEATS && status == WLK_OK; i++) {
        start = i == WARM_UP ? cpu_seconds() : start;
        status = wlk_attack_add(attack, &samples, NULL);
    }
    double rate = TUNED_REPEATS * SAMPLES / (cpu_seconds() - start);
    status = status == WLK_OK ? wlk_attack_conclude(attack, false, &result, NULL) : status;
    wlk_attack_destroy(attack);
    return status == WLK_OK && agrees() ? rate : 0;
}

static bool compare(wlk_attacker attacker, unsigned block_bytes) {
    wlk_attack_config config = {.lines = LINES,
                                .block_bytes = block_bytes,
                                .subwarps = {.count = 1},
                                .key_bits = 128,
                                .attacker = attacker,
                                .threads = 1};
    if (attacker == WLK_ATTACKER_EXPECTED) {
        config.subwarps = (wlk_subwarp_rule){4, WLK_SIZES_SKEWED, true};
    }
    double plain = 0;
    double portable = 0;
    double best = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        plain = fmax(plain, plain_rate(&config));
        portable = fmax(portable, tuned_rate(config, WLK_ISA_PORTABLE));
        best = fmax(best, tuned_rate(config, wlk_cpu_best_isa()));
    }
    printf("%-9s %11u %9.0f %9.0f %5.1fx %9.0f %5.1fx\n", wlk_attacker_name(attacker), block_bytes,
           plain, portable, portable / plain, best, best / plain);
    return portable > 0 && best > 0;
}

int main(void) {
    wlk_random random = wlk_random_stream(1, WLK_STREAM_PLAINTEXT, 0, 0);
    wlk_random_bytes(&random, (uint8_t *)ciphertext, sizeof ciphertext);
    for (size_t i = 0; i < SAMPLES; i++) {
        times[i] = wlk_random_normal(&random);
    }
    printf("predictor block bytes     plain  portable        %9s\n",
           wlk_cpu_best_isa() == WLK_ISA_AVX2 ? "AVX2" : "portable");
    bool same = compare(WLK_ATTACKER_BASELINE, 32);
    same = compare(WLK_ATTACKER_BASELINE, 64) && same;
    same = compare(WLK_ATTACKER_BASELINE, 128) && same;
    same = compare(WLK_ATTACKER_EXPECTED, 64) && same;
    return same ? EXIT_SUCCESS : EXIT_FAILURE;
}
