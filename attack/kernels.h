/*
 * The attack's inner loops, which handle all 256 guesses of a key byte at once. Every instruction
 * set gives the same bits: sums are integers, or run over the samples in order.
 */
#ifndef WLK_ATTACK_KERNELS_H
#define WLK_ATTACK_KERNELS_H

#include "attack/attack.h"

enum {
    WLK_MAX_BLOCKS = 64,    /* in a table, with 16-byte blocks */
    WLK_TALLY_LINES = 255,  /* so that a tally fits a byte */
    WLK_TILE = 8,           /* samples that are handled at once, one to each bit of a byte */
    WLK_SMALL_LIMIT = 4096, /* the largest prediction that counts as small */
    WLK_DOT_ROWS = 4
};

/*
 * at[r][x] = f(x ^ r). The 256 values f(guess ^ c) are then row c mod 32 with its 32-byte pieces
 * swapped about, so 8 KiB stand in for the 64 KiB of all rows and stay in the L1 cache.
 */
typedef struct {
    _Alignas(64) uint8_t at[32][WLK_GUESSES];
} wlk_xor_table;

/* For each guess, sums over samples of x = prediction - origin and of the time t. */
typedef struct {
    int32_t origin[WLK_GUESSES];
    double x[WLK_GUESSES], xx[WLK_GUESSES], xt[WLK_GUESSES];
} wlk_sums;

typedef struct {
    _Alignas(32) int32_t of[WLK_GUESSES];
} wlk_prediction;

typedef struct {
    _Alignas(64) uint8_t of[WLK_MAX_BLOCKS][WLK_GUESSES];
} wlk_tallies;

/* A prediction less its mean, in accesses. */
typedef struct {
    _Alignas(32) float of[WLK_GUESSES];
} wlk_centred;

typedef struct {
    _Alignas(32) float x[WLK_GUESSES], xx[WLK_GUESSES], xr[WLK_GUESSES];
} wlk_weighted_sums;

/* In all of these, `bytes` holds one ciphertext byte for each lane. */
typedef struct {
    /*
     * One warp's accesses. Plane p has bit b set where an entry lies in block 8p + b. Bit i of
     * `ends` is set if a subwarp ends with lane i; its highest bit marks the last active lane.
     */
    void (*count)(const wlk_xor_table *planes, unsigned plane_count, const uint8_t *bytes,
                  uint32_t ends, wlk_prediction *accesses);
    /* The same for a warp that is not split, in WLK_TILE samples that are `stride` bytes apart. */
    void (*count_tile)(const uint8_t *bytes, size_t stride, unsigned lanes, const uint8_t *sbox,
                       unsigned blocks, wlk_prediction *accesses);
    /* How many of 1 .. WLK_TALLY_LINES lanes fall in each of 4 .. 64 blocks. */
    void (*tally)(const uint8_t *bytes, unsigned lanes, const uint8_t *sbox, unsigned blocks,
                  wlk_tallies *tallies);
    /* The sum over blocks of weight[tally]. There are at least 16 weights, none negative. */
    void (*weigh)(const wlk_tallies *tallies, unsigned blocks, const int32_t *weight,
                  wlk_prediction *total);
    /* Adds up to WLK_TILE samples. */
    void (*accumulate)(const wlk_prediction *x, const double *time, size_t count, wlk_sums *sums);
    /* The same but faster, for an origin of 0 and predictions from 0 to WLK_SMALL_LIMIT. */
    void (*accumulate_small)(const wlk_prediction *x, const double *time, size_t count,
                             wlk_sums *sums);
    /* Two rows of `a` times WLK_DOT_ROWS rows of `b`, of a multiple of 16 values. Must not
     * overflow. */
    void (*dots)(const int16_t *a, const int16_t *b, size_t length, int32_t out[2][WLK_DOT_ROWS]);
    /* Sums over samples of weight * x, weight * x^2 and r * x. */
    void (*weighted_sums)(const wlk_centred *x, const float *weight, const float *r, size_t count,
                          wlk_weighted_sums *sums);
    /* For each sample, the sums over guesses of linear * x and of square * x^2. */
    void (*blend)(const wlk_centred *x, size_t count, const wlk_centred *linear,
                  const wlk_centred *square, float *first, float *second);
} wlk_attack_kernels;

const wlk_attack_kernels *wlk_attack_kernels_for(wlk_isa isa);

/* For the kernels' own files. */
extern const wlk_attack_kernels wlk_attack_kernels_avx2;

/* The set {c} in 256 bits: bit c / 32 of byte c mod 32. */
extern _Alignas(64) const uint8_t wlk_singletons[WLK_GUESSES][32];

#endif
