/*
 * The kernels that predict accesses, in vector C. The including file defines VECTOR_BYTES (16 or
 * 32), and supplies the three functions that are only declared here.
 */
#ifndef WLK_ATTACK_KERNELS_PREDICT_H
#define WLK_ATTACK_KERNELS_PREDICT_H

#include "attack/kernels.h"

#include <string.h>

typedef uint8_t vector __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef uint64_t words __attribute__((vector_size(VECTOR_BYTES), may_alias));

/* Eight vectors of guesses are held in registers at a time. */
enum { HELD = 8, SPAN = HELD * VECTOR_BYTES };

/* The number of set bits in each byte. */
static inline vector count_bits(vector bits);

static inline void widen(vector bytes, int32_t *out);

/* Fills the other rows of a table from row 0. */
static void spread_rows(wlk_xor_table *table);

/* Where f(0 ^ c) starts in a table; the guesses from g on, a multiple of 16, are at this ^ g. */
static inline size_t place_of(size_t c) {
    return c * 0x101 & 0x1fe0;
}

typedef enum { UNION, SUM } folding;

/*
 * Folds the vectors from `place` on into the held ones. In Gray order each address is one XOR of
 * the one before; the empty asm keeps the compiler from rebuilding each from the first, which
 * doubles the instructions.
 */
static inline void fold(vector held[HELD], folding how, const wlk_xor_table *table, size_t place) {
#pragma GCC unroll 8
    for (size_t step = 1; step <= HELD; step++) {
        size_t v = (step - 1) ^ (step - 1) >> 1;
        vector row = *(const vector *)((const uint8_t *)table + place);
        held[v] = how == UNION ? held[v] | row : held[v] + row;
        if (step < HELD) {
            place ^= (step & -step) * VECTOR_BYTES;
            __asm__("" : "+r"(place));
        }
    }
}

static void count(const wlk_xor_table *planes, unsigned plane_count, const uint8_t *bytes,
                  uint32_t ends, wlk_prediction *accesses) {
    for (size_t first = 0; first < WLK_GUESSES; first += SPAN) {
        vector total[HELD];
#pragma GCC unroll 8
        for (size_t v = 0; v < HELD; v++) {
            total[v] = (vector){0};
        }
        for (const wlk_xor_table *plane = planes; plane < planes + plane_count; plane++) {
            const uint8_t *lane = bytes;
            for (uint32_t left = ends; left; left &= left - 1) {
                const uint8_t *last = bytes + __builtin_ctz(left);
                vector touched[HELD] = {0};
                for (; lane <= last; lane++) {
                    fold(touched, UNION, plane, place_of(*lane) ^ first);
                }
#pragma GCC unroll 8
                for (size_t v = 0; v < HELD; v++) {
                    total[v] += count_bits(touched[v]);
                }
            }
        }
#pragma GCC unroll 8
        for (size_t v = 0; v < HELD; v++) {
            widen(total[v], accesses->of + first + v * VECTOR_BYTES);
        }
    }
}

/*
 * A guess puts in a block those lanes whose byte is guess ^ S(entry), for one of its entries. So
 * folding a histogram of the bytes, in row 0, over each block's entries serves all guesses.
 */
static inline void fold_blocks(wlk_xor_table *histogram, folding how, const uint8_t *sbox,
                               unsigned blocks, wlk_tallies *folded) {
    spread_rows(histogram);
    size_t entries = WLK_GUESSES / blocks;
    for (size_t block = 0; block < blocks; block++) {
        for (size_t first = 0; first < WLK_GUESSES; first += SPAN) {
            vector held[HELD] = {0};
            for (size_t entry = block * entries; entry < (block + 1) * entries; entry++) {
                fold(held, how, histogram, place_of(sbox[entry]) ^ first);
            }
#pragma GCC unroll 8
            for (size_t v = 0; v < HELD; v++) {
                *(vector *)&folded->of[block][first + v * VECTOR_BYTES] = held[v];
            }
        }
    }
}

static void tally(const uint8_t *bytes, unsigned lanes, const uint8_t *sbox, unsigned blocks,
                  wlk_tallies *tallies) {
    wlk_xor_table histogram;
    memset(histogram.at[0], 0, WLK_GUESSES);
    for (size_t lane = 0; lane < lanes; lane++) {
        histogram.at[0][bytes[lane]]++;
    }
    fold_blocks(&histogram, SUM, sbox, blocks, tallies);
}

/* A full adder on every bit: adds `a` and `b` to `sum`, and returns the carry. */
static inline words add_bits(words *sum, words a, words b) {
    words carry = (a & b) | (*sum & (a ^ b));
    *sum ^= a ^ b;
    return carry;
}

/* At every byte position, bit i of rows[j] becomes bit j of rows[i]. */
static inline void transpose_bits(words rows[8]) {
    static const uint64_t masks[] = {0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f};
#pragma GCC unroll 24
    for (unsigned step = 0; step < 24; step++) {
        unsigned shift = 1U << step / 8;
        unsigned row = step % 8;
        if (!(row & shift)) {
            words differing = (rows[row] >> shift ^ rows[row + shift]) & masks[step / 8];
            rows[row] ^= differing << shift;
            rows[row + shift] ^= differing;
        }
    }
}

/* For each of the 8 bits, the number of blocks that have it, at the guesses from `first` on. */
static inline void count_blocks(const wlk_tallies *touched, unsigned blocks, size_t first,
                                wlk_prediction *accesses) {
    /* digits[d] has bit d of the eight counts, which stay within 32. Blocks come in fours. */
    words digits[WLK_TILE] = {0};
    for (size_t block = 0; block < blocks; block += 4) {
        words twos[2];
#pragma GCC unroll 2
        for (size_t pair = 0; pair < 2; pair++) {
            twos[pair] = add_bits(&digits[0], *(const words *)&touched->of[block + 2 * pair][first],
                                  *(const words *)&touched->of[block + 2 * pair + 1][first]);
        }
        words carry = add_bits(&digits[1], twos[0], twos[1]);
#pragma GCC unroll 4
        for (size_t d = 2; d < 6; d++) {
            carry = add_bits(&digits[d], carry, (words){0});
        }
    }
    transpose_bits(digits);
#pragma GCC unroll 8
    for (size_t sample = 0; sample < WLK_TILE; sample++) {
        widen((vector)digits[sample], accesses[sample].of + first);
    }
}

/* Each sample has one bit of the histogram, so one pass over the S-box serves all eight. */
static void count_tile(const uint8_t *bytes, size_t stride, unsigned lanes, const uint8_t *sbox,
                       unsigned blocks, wlk_prediction *accesses) {
    wlk_xor_table present;
    wlk_tallies touched;
    for (size_t first = 0; first < 32; first += VECTOR_BYTES) {
        words sets[WLK_TILE] = {0};
        for (size_t lane = 0; lane < lanes; lane++) {
#pragma GCC unroll 8
            for (size_t sample = 0; sample < WLK_TILE; sample++) {
                sets[sample] |=
                    *(const words *)&wlk_singletons[bytes[sample * stride + lane]][first];
            }
        }
        transpose_bits(sets);
#pragma GCC unroll 8
        for (size_t piece = 0; piece < 8; piece++) {
            *(words *)&present.at[0][32 * piece + first] = sets[piece];
        }
    }
    fold_blocks(&present, UNION, sbox, blocks, &touched);
    for (size_t first = 0; first < WLK_GUESSES; first += VECTOR_BYTES) {
        count_blocks(&touched, blocks, first, accesses);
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

#endif
