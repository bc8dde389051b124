/* The kernels for AVX2, where a byte shuffle looks up 32 values in a table of 16. */
#define VECTOR_BYTES 32
#include "attack/kernels_generic.h"

#include <immintrin.h>

static inline vector look_up(vector table, vector index) {
    return (vector)_mm256_shuffle_epi8((__m256i)table, (__m256i)index);
}

static inline vector count_bits(vector bits) {
    const vector table = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4,
                          0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    return look_up(table, bits & 15) + look_up(table, bits >> 4);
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

const wlk_attack_kernels wlk_attack_kernels_avx2 = {
    count, tally, weigh_by_shuffles, accumulate, accumulate_small, dots, weighted_sums, blend};
