/*
 * The kernels in vector C, for a file that defines VECTOR_BYTES (16 or 32) and then supplies
 * count_bits. The plain loops here are shaped so that compilers vectorise them.
 */
#ifndef WLK_ATTACK_KERNELS_GENERIC_H
#define WLK_ATTACK_KERNELS_GENERIC_H

#include "attack/kernels.h"

#include <string.h>

typedef uint8_t vector __attribute__((vector_size(VECTOR_BYTES), may_alias));

/* Eight vectors of guesses are held in registers at a time. */
enum { HELD = 8, SPAN = HELD * VECTOR_BYTES };

/* The number of set bits in each byte. */
static inline vector count_bits(vector bits);

/* Where f(0 ^ c) starts in a table; the guesses from g on, a multiple of 16, are at this ^ g. */
static inline size_t place_of(size_t c) {
    return (c & 31) << 8 | (c & 0xe0);
}

static inline vector vector_at(const wlk_xor_table *table, size_t place) {
    return *(const vector *)((const uint8_t *)table + place);
}

/* Visiting the held vectors in Gray order turns each address into one XOR of the one before. */
#define FOR_EACH_HELD(v, place)                                                                 \
    _Pragma("GCC unroll 8") for (size_t step = 1, (v) = 0; step <= HELD;                        \
                                 (v) ^= step & -step, (place) ^= (step & -step) * VECTOR_BYTES, \
                                 step++)

static void count(const wlk_xor_table *planes, unsigned plane_count, const uint8_t *bytes,
                  uint32_t ends, wlk_prediction *accesses) {
    union {
        vector vectors[WLK_GUESSES / VECTOR_BYTES];
        uint8_t bytes[WLK_GUESSES];
    } total = {0};
    uint16_t places[WLK_WARP_SIZE];
    size_t lanes = WLK_WARP_SIZE - (size_t)__builtin_clz(ends);
    for (size_t lane = 0; lane < lanes; lane++) {
        places[lane] = (uint16_t)place_of(bytes[WLK_LINE_BYTES * lane]);
    }
    for (const wlk_xor_table *plane = planes; plane < planes + plane_count; plane++) {
        for (size_t first = 0; first < WLK_GUESSES; first += SPAN) {
            size_t lane = 0;
            for (uint32_t left = ends; left; left &= left - 1) {
                vector touched[HELD] = {0};
                for (size_t last = (size_t)__builtin_ctz(left); lane <= last && lane < lanes;
                     lane++) {
                    size_t place = places[lane] ^ first;
                    FOR_EACH_HELD(v, place) {
                        touched[v] |= vector_at(plane, place);
                    }
                }
#pragma GCC unroll 8
                for (size_t v = 0; v < HELD; v++) {
                    total.vectors[first / VECTOR_BYTES + v] += count_bits(touched[v]);
                }
            }
        }
    }
    for (size_t g = 0; g < WLK_GUESSES; g++) {
        accesses->of[g] = total.bytes[g];
    }
}

/* Fills the rows of a table from row 0: each doubling swaps neighbouring runs of bytes. */
static void spread_rows(wlk_xor_table *table) {
    typedef uint64_t word __attribute__((may_alias));
    enum { ROW = WLK_GUESSES / sizeof(word) };
    static const uint64_t low[] = {0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff};
    word *words = (word *)table;
#pragma GCC unroll 3
    for (size_t level = 0; level < 3; level++) {
        size_t done = (size_t)ROW << level;
        for (size_t w = 0; w < done; w++) {
            words[done + w] =
                (words[w] & low[level]) << (8 << level) | (words[w] >> (8 << level) & low[level]);
        }
    }
    for (size_t w = 0; w < 8 * ROW; w += 4) {
#pragma GCC unroll 12
        for (size_t i = 4; i < 16; i++) {
            words[i / 4 * 8 * ROW + w + i % 4] = words[w + (i % 4 ^ i / 4)];
        }
    }
}

/* A guess puts in a block those lanes whose byte is guess ^ S(entry), for one of its entries. */
static void tally(const uint8_t *bytes, unsigned lanes, const uint8_t *sbox, unsigned blocks,
                  wlk_tallies *tallies) {
    wlk_xor_table histogram;
    memset(histogram.at[0], 0, WLK_GUESSES);
    for (size_t lane = 0; lane < lanes; lane++) {
        histogram.at[0][bytes[WLK_LINE_BYTES * lane]]++;
    }
    spread_rows(&histogram);
    size_t entries = WLK_GUESSES / blocks;
    for (size_t block = 0; block < blocks; block++) {
        for (size_t first = 0; first < WLK_GUESSES; first += SPAN) {
            vector sum[HELD] = {0};
            for (size_t entry = block * entries; entry < (block + 1) * entries; entry++) {
                size_t place = place_of(sbox[entry]) ^ first;
                FOR_EACH_HELD(v, place) {
                    sum[v] += vector_at(&histogram, place);
                }
            }
#pragma GCC unroll 8
            for (size_t v = 0; v < HELD; v++) {
                vector held = sum[v];
                memcpy(tallies->of[block] + first + v * VECTOR_BYTES, &held, sizeof held);
            }
        }
    }
}

static void weigh(const wlk_tallies *tallies, unsigned blocks, const int32_t *weight,
                  wlk_prediction *total) {
    for (size_t g = 0; g < WLK_GUESSES; g++) {
        int32_t sum = 0;
        for (size_t b = 0; b < blocks; b += 4) {
            sum += weight[tallies->of[b][g]] + weight[tallies->of[b + 1][g]] +
                   weight[tallies->of[b + 2][g]] + weight[tallies->of[b + 3][g]];
        }
        total->of[g] = sum;
    }
}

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

/* Whole numbers add up exactly in any order, so only the products with time need doubles. */
static void accumulate_small(const wlk_prediction *restrict x, const double *restrict time,
                             size_t count, wlk_sums *restrict sums) {
    if (count < WLK_TILE) {
        accumulate(x, time, count, sums);
        return;
    }
    for (size_t first = 0; first < WLK_TILE; first += 8) {
        for (size_t g = 0; g < WLK_GUESSES; g++) {
            int32_t sum = 0;
            int32_t squares = 0;
#pragma GCC unroll 8
            for (size_t step = 0; step < 8; step++) {
                int32_t value = x[first + step].of[g];
                sum += value;
                squares += value * value;
                sums->xt[g] += value * time[first + step];
            }
            sums->x[g] += sum;
            sums->xx[g] += squares;
        }
    }
}

static void dots(const int16_t *a, const int16_t *b, size_t length, int32_t out[2][WLK_DOT_ROWS]) {
    int32_t sum[2][WLK_DOT_ROWS] = {{0}};
    for (size_t i = 0; i < length; i++) {
#pragma GCC unroll 4
        for (size_t row = 0; row < WLK_DOT_ROWS; row++) {
            sum[0][row] += a[i] * b[row * length + i];
            sum[1][row] += a[length + i] * b[row * length + i];
        }
    }
    memcpy(out, sum, sizeof sum);
}

static inline void add_weighted(const wlk_centred *restrict x, const float *restrict weight,
                                const float *restrict r, size_t count,
                                wlk_weighted_sums *restrict sums) {
    for (size_t g = 0; g < WLK_GUESSES; g++) {
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++) {
            float weighted = weight[i] * x[i].of[g];
            sums->x[g] += weighted;
            sums->xx[g] += weighted * x[i].of[g];
            sums->xr[g] += r[i] * x[i].of[g];
        }
    }
}

static void weighted_sums(const wlk_centred *x, const float *weight, const float *r, size_t count,
                          wlk_weighted_sums *sums) {
    memset(sums, 0, sizeof *sums);
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        add_weighted(x + i, weight + i, r + i, 4, sums);
    }
    for (; i < count; i++) {
        add_weighted(x + i, weight + i, r + i, 1, sums);
    }
}

/* There are 16 partial sums whatever the vector width, so the rounding is the same. */
static void blend(const wlk_centred *x, size_t count, const wlk_centred *linear,
                  const wlk_centred *square, float *first, float *second) {
    typedef float floats __attribute__((vector_size(VECTOR_BYTES), may_alias));
    enum { PARTS = 16, WIDTH = VECTOR_BYTES / sizeof(float) };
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
