/* The kernels for AVX2, where a byte shuffle looks up 32 values in a table of 16. */
#define VECTOR_BYTES 32
#include "attack/kernels_predict.h"
#include "attack/kernels_sums.h"

#include <immintrin.h>

static inline vector look_up(vector table, vector index) {
    return (vector)_mm256_shuffle_epi8((__m256i)table, (__m256i)index);
}

static inline vector count_bits(vector bits) {
    const vector table = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4,
                          0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    return look_up(table, bits & 15) + look_up(table, bits >> 4);
}

static inline void widen(vector bytes, int32_t *out) {
    /* Shuffles stay within a half, so each half first gets its four bytes of every eight. */
    __m256i dealt =
        _mm256_permutevar8x32_epi32((__m256i)bytes, _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7));
    const int zeros = -256;
    __m256i first_four = _mm256_setr_epi32(zeros, zeros + 1, zeros + 2, zeros + 3, zeros, zeros + 1,
                                           zeros + 2, zeros + 3);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        __m256i four = _mm256_add_epi32(first_four, _mm256_set1_epi32(4 * i));
        ((__m256i *)out)[i] = _mm256_shuffle_epi8(dealt, four);
    }
}

static void spread_rows(wlk_xor_table *table) {
    const vector in_order = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
                             0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    for (size_t half = 0; half < 32; half += 16) {
        vector row[HELD];
#pragma GCC unroll 8
        for (size_t v = 0; v < HELD; v++) {
            __m256i piece = ((const __m256i *)table->at[0])[v];
            row[v] = (vector)(half ? _mm256_permute2x128_si256(piece, piece, 1) : piece);
        }
        for (uint8_t r = 0; r < 16; r++) {
#pragma GCC unroll 8
            for (size_t v = 0; v < HELD; v++) {
                ((vector *)table->at[half + r])[v] = look_up(row[v], in_order ^ r);
            }
        }
    }
}

static inline void add_whole(double *sums, __m256i values) {
    _mm256_storeu_pd(sums,
                     _mm256_loadu_pd(sums) + _mm256_cvtepi32_pd(_mm256_castsi256_si128(values)));
    _mm256_storeu_pd(sums + 4, _mm256_loadu_pd(sums + 4) +
                                   _mm256_cvtepi32_pd(_mm256_extracti128_si256(values, 1)));
}

/* Whole numbers add up exactly in any order, so only the products with time need doubles. */
static void accumulate_small(const wlk_prediction *x, const double *time, size_t count,
                             wlk_sums *sums) {
    if (count < WLK_TILE) {
        accumulate(x, time, count, sums);
        return;
    }
    for (size_t g = 0; g < WLK_GUESSES; g += 8) {
        __m256i sum = _mm256_setzero_si256();
        __m256i squares = _mm256_setzero_si256();
#pragma GCC unroll 8
        for (size_t i = 0; i < WLK_TILE; i++) {
            __m256i value = _mm256_load_si256((const void *)(x[i].of + g));
            sum = _mm256_add_epi32(sum, value);
            squares = _mm256_add_epi32(squares, _mm256_madd_epi16(value, value));
        }
        add_whole(sums->x + g, sum);
        add_whole(sums->xx + g, squares);
    }
    /* 32 guesses side by side hide the latency of adding the samples in order. */
    for (size_t g = 0; g < WLK_GUESSES; g += 4 * HELD) {
        __m256d products[HELD];
#pragma GCC unroll 8
        for (size_t v = 0; v < HELD; v++) {
            products[v] = _mm256_loadu_pd(sums->xt + g + 4 * v);
        }
#pragma GCC unroll 1
        for (size_t i = 0; i < WLK_TILE; i++) {
#pragma GCC unroll 8
            for (size_t v = 0; v < HELD; v++) {
                products[v] +=
                    _mm256_cvtepi32_pd(_mm_load_si128((const void *)(x[i].of + g + 4 * v))) *
                    time[i];
            }
        }
#pragma GCC unroll 8
        for (size_t v = 0; v < HELD; v++) {
            _mm256_storeu_pd(sums->xt + g + 4 * v, products[v]);
        }
    }
}

/* digits[d] holds byte d of the first 16 weights, in both halves. */
static void split_weights(const int32_t *weight, vector digits[4]) {
    uint8_t bytes[4][16];
    for (size_t n = 0; n < 16; n++) {
#pragma GCC unroll 4
        for (size_t d = 0; d < 4; d++) {
            bytes[d][n] = (uint8_t)(weight[n] >> 8 * d);
        }
    }
    for (size_t d = 0; d < 4; d++) {
        digits[d] = (vector)_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)bytes[d]));
    }
}

/* Looks the weights up a byte at a time. Tallies above 15 are rare and take the plain loop. */
static void weigh_by_shuffles(const wlk_tallies *tallies, unsigned blocks, const int32_t *weight,
                              wlk_prediction *total) {
    vector digits[4];
    split_weights(weight, digits);
    __m256i seen = _mm256_setzero_si256();
    for (size_t first = 0; first < WLK_GUESSES; first += 16) {
        __m256i sums[4] = {0};
        for (size_t b = 0; b < blocks; b += 2) {
            /* Two blocks side by side, so that one multiply-add both widens and sums them. */
            __m256i one =
                _mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)&tallies->of[b][first]));
            __m256i two =
                _mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)&tallies->of[b + 1][first]));
            __m256i pair = one | _mm256_slli_epi16(two, 8);
            seen |= pair;
#pragma GCC unroll 4
            for (size_t d = 0; d < 4; d++) {
                __m256i found = (__m256i)look_up(digits[d], (vector)pair);
                sums[d] =
                    _mm256_add_epi16(sums[d], _mm256_maddubs_epi16(found, _mm256_set1_epi8(1)));
            }
        }
        uint16_t parts[4][16];
        memcpy(parts, sums, sizeof parts);
        for (size_t g = 0; g < 16; g++) {
            total->of[first + g] =
                (int32_t)(parts[0][g] + ((uint32_t)parts[1][g] << 8) +
                          ((uint32_t)parts[2][g] << 16) + ((uint32_t)parts[3][g] << 24));
        }
    }
    if (!_mm256_testz_si256(seen, _mm256_set1_epi8(-16))) {
        weigh(tallies, blocks, weight, total);
    }
}

static void dots(const int16_t *a, const int16_t *b, size_t length, int32_t out[2][WLK_DOT_ROWS]) {
    __m256i sums[2][WLK_DOT_ROWS] = {0};
    for (size_t i = 0; i < length; i += 16) {
        __m256i one = _mm256_loadu_si256((const void *)(a + i));
        __m256i two = _mm256_loadu_si256((const void *)(a + length + i));
#pragma GCC unroll 4
        for (size_t row = 0; row < WLK_DOT_ROWS; row++) {
            __m256i other = _mm256_loadu_si256((const void *)(b + row * length + i));
            sums[0][row] = _mm256_add_epi32(sums[0][row], _mm256_madd_epi16(one, other));
            sums[1][row] = _mm256_add_epi32(sums[1][row], _mm256_madd_epi16(two, other));
        }
    }
#pragma GCC unroll 2
    for (size_t i = 0; i < 2; i++) {
        __m256i halves = _mm256_hadd_epi32(_mm256_hadd_epi32(sums[i][0], sums[i][1]),
                                           _mm256_hadd_epi32(sums[i][2], sums[i][3]));
        _mm_storeu_si128((void *)out[i], _mm_add_epi32(_mm256_castsi256_si128(halves),
                                                       _mm256_extracti128_si256(halves, 1)));
    }
}

const wlk_attack_kernels wlk_attack_kernels_avx2 = {
    count, count_tile,    tally, weigh_by_shuffles, accumulate, accumulate_small,
    dots,  weighted_sums, blend};
