/* The kernels for any CPU: 16-byte vectors are SSE2 on x86-64 and NEON on Arm. */
#define VECTOR_BYTES 16
#include "attack/kernels_predict.h"
#include "attack/kernels_sums.h"

#define ONE(c) \
    { [(c) % 32] = 1 << (c) / 32 }
#define FOUR(c) ONE(c), ONE((c) + 1), ONE((c) + 2), ONE((c) + 3)
#define SIXTEEN(c) FOUR(c), FOUR((c) + 4), FOUR((c) + 8), FOUR((c) + 12)
#define SIXTY_FOUR(c) SIXTEEN(c), SIXTEEN((c) + 16), SIXTEEN((c) + 32), SIXTEEN((c) + 48)
_Alignas(64) const uint8_t wlk_singletons[WLK_GUESSES][32] = {SIXTY_FOUR(0), SIXTY_FOUR(64),
                                                              SIXTY_FOUR(128), SIXTY_FOUR(192)};

static inline vector count_bits(vector bits) {

    words sums = (words)bits;
    sums -= sums >> 1 & 0x5555555555555555;
    sums = (sums & 0x3333333333333333) + (sums >> 2 & 0x3333333333333333);
    return (vector)((sums + (sums >> 4)) & 0x0f0f0f0f0f0f0f0f);
}

static inline void widen(vector bytes, int32_t *out) {
    uint8_t narrow[VECTOR_BYTES];
    memcpy(narrow, &bytes, sizeof narrow);
#pragma omp simd
    for (size_t i = 0; i < VECTOR_BYTES; i++) {
        out[i] = narrow[i];
    }
}

/* Each doubling swaps neighbouring runs of 1, 2, 4, 8 and then 16 bytes. */
static void spread_rows(wlk_xor_table *table) {

    static const uint64_t low[] = {0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff};
    for (size_t x = 0; x < WLK_GUESSES; x += VECTOR_BYTES) {
        words rows[16] = {*(const words *)&table->at[0][x]};
#pragma GCC unroll 15
        for (unsigned r = 1; r < 16; r++) {
            unsigned level = (unsigned)__builtin_ctz(r);
            words from = rows[r & (r - 1)];
            if (level == 3) {
                rows[r] = (words){from[1], from[0]};
            } else {
                rows[r] = (from & low[level]) << (8 << level) | (from >> (8 << level) & low[level]);
            }
        }
#pragma GCC unroll 16
        for (size_t r = 0; r < 16; r++) {
            *(words *)&table->at[r][x] = rows[r];
            *(words *)&table->at[16 + r][x ^ 16] = rows[r];
        }
    }
}

/* Whole numbers add up exactly in any order, so only the products with time need doubles. */
static void accumulate_small(const wlk_prediction *restrict x, const double *restrict time,
                             size_t count, wlk_sums *restrict sums) {
    if (count < WLK_TILE) {
        accumulate(x, time, count, sums);
        return;
    }
    for (size_t g = 0; g < WLK_GUESSES; g++) {
        int32_t sum = 0;
        int32_t squares = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < WLK_TILE; i++) {
            sum += x[i].of[g];
            squares += x[i].of[g] * x[i].of[g];
            sums->xt[g] += x[i].of[g] * time[i];
        }
        sums->x[g] += sum;
        sums->xx[g] += squares;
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

const wlk_attack_kernels *wlk_attack_kernels_for(wlk_isa isa) {
    static const wlk_attack_kernels portable = {
        count, count_tile, tally, weigh, accumulate, accumulate_small, dots, weighted_sums, blend};
#if defined(__x86_64__)
    if (isa == WLK_ISA_AVX2) {
        return &wlk_attack_kernels_avx2;
    }
#endif
    (void)isa;
    return &portable;
}
