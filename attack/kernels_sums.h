/*
 * The kernels that add up predictions, shaped so that compilers vectorise them. The including file
 * defines VECTOR_BYTES (16 or 32).
 */
#ifndef WLK_ATTACK_KERNELS_SUMS_H
#define WLK_ATTACK_KERNELS_SUMS_H

#include "attack/kernels.h"

#include <string.h>

/* With a constant `count` the inner loop unrolls, and each sum is loaded and stored once. */
static inline void add_samples(const wlk_prediction *restrict x, const double *restrict time,
                               size_t count, wlk_sums *restrict sums) {
    for (size_t g = 0; g < WLK_GUESSES; g++) {
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++) {
            double value = x[i].of[g] - sums->origin[g];
            sums->x[g] += value;
            sums->xx[g] += value * value;
            sums->xt[g] += value * time[i];
        }
    }
}

static void accumulate(const wlk_prediction *x, const double *time, size_t count, wlk_sums *sums) {
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        add_samples(x + i, time + i, 4, sums);
    }
    for (; i < count; i++) {
        add_samples(x + i, time + i, 1, sums);
    }
}

typedef float floats __attribute__((vector_size(VECTOR_BYTES), may_alias));
enum { WIDTH = VECTOR_BYTES / sizeof(float) };

static void weighted_sums(const wlk_centred *x, const float *weight, const float *r, size_t count,
                          wlk_weighted_sums *sums) {
    memset(sums, 0, sizeof *sums);
    for (size_t first = 0; first < count; first += WLK_TILE) {
        size_t end = count - first < WLK_TILE ? count : first + WLK_TILE;
        for (size_t g = 0; g < WLK_GUESSES; g += WIDTH) {
            floats sum = {0};
            floats squares = {0};
            floats products = {0};
            for (size_t i = first; i < end; i++) {
                floats value = *(const floats *)&x[i].of[g];
                sum += weight[i] * value;
                squares += weight[i] * value * value;
                products += r[i] * value;
            }
            *(floats *)&sums->x[g] += sum;
            *(floats *)&sums->xx[g] += squares;
            *(floats *)&sums->xr[g] += products;
        }
    }
}

/* There are 16 partial sums whatever the vector width, so the rounding is the same. */
static void blend(const wlk_centred *x, size_t count, const wlk_centred *linear,
                  const wlk_centred *square, float *first, float *second) {
    enum { PARTS = 16 };
    for (size_t i = 0; i < count; i++) {
        floats sums[2][PARTS / WIDTH] = {0};
        for (size_t g = 0; g < WLK_GUESSES; g += PARTS) {
#pragma GCC unroll 4
            for (size_t v = 0; v < PARTS / WIDTH; v++) {
                floats value = *(const floats *)&x[i].of[g + v * WIDTH];
                sums[0][v] += *(const floats *)&linear->of[g + v * WIDTH] * value;
                sums[1][v] += *(const floats *)&square->of[g + v * WIDTH] * value * value;
            }
        }
        float parts[2][PARTS];
        memcpy(parts, sums, sizeof parts);
#pragma GCC unroll 4
        for (size_t half = PARTS / 2; half > 0; half /= 2) {
            for (size_t p = 0; p < half; p++) {
                parts[0][p] += parts[0][p + half];
                parts[1][p] += parts[1][p + half];
            }
        }
        first[i] = parts[0][0];
        second[i] = parts[1][0];
    }
}

#endif
