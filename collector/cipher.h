/*
 * What one thread of the collector's kernel does. This is both CUDA and C, so that tests run the
 * same source on the host. Whoever includes it defines WLK_THREAD_CODE and the two functions below.
 */
#ifndef WLK_COLLECTOR_CIPHER_H
#define WLK_COLLECTOR_CIPHER_H

#include "collector/device.h"

/* One load from global memory. */
WLK_THREAD_CODE uint32_t load_word(const uint32_t *address);

/* The SM's clock, read only once `fence` has been computed. */
WLK_THREAD_CODE uint64_t read_clock(uint32_t fence);

#ifdef __CUDACC__
#define WLK_UNROLLED _Pragma("unroll")
#define WLK_ROLLED _Pragma("unroll 1")
#else
#define WLK_UNROLLED
#define WLK_ROLLED
#endif

WLK_THREAD_CODE uint32_t fence_of(const uint32_t state[4]) {
    return state[0] ^ state[1] ^ state[2] ^ state[3];
}

/* ShiftRows: the index for this row of this output column. */
WLK_THREAD_CODE uint32_t index_of(const uint32_t state[4], unsigned column, unsigned row) {
    return state[(column + row) % 4] >> 8 * row & 0xff;
}

WLK_THREAD_CODE void middle_round(const uint32_t *tables, const uint32_t *key, uint32_t state[4]) {
    uint32_t next[4] = {0, 0, 0, 0};
    WLK_UNROLLED
    for (unsigned column = 0; column < 4; column++) {
        WLK_UNROLLED
        for (unsigned row = 0; row < 4; row++) {
            next[column] ^=
                load_word(tables + WLK_TABLE_WORDS * row + index_of(state, column, row));
        }
        next[column] ^= load_word(key + column);
    }
    WLK_UNROLLED
    for (unsigned column = 0; column < 4; column++) {
        state[column] = next[column];
    }
}

/*
 * The assembler would issue independent loads together, whatever their order in the source. So
 * each address takes in the value loaded before it, and the first the clock, masked by `zero`.
 */
WLK_THREAD_CODE void last_round(const uint32_t *table, const uint32_t *key, uint32_t zero,
                                uint32_t state[4], wlk_warp_clocks *clocks) {
    uint32_t next[4] = {0, 0, 0, 0};
    clocks->last_round_start = read_clock(fence_of(state));
    uint32_t previous = (uint32_t)clocks->last_round_start;
    WLK_UNROLLED
    for (unsigned column = 0; column < 4; column++) {
        WLK_UNROLLED
        for (unsigned row = 0; row < 4; row++) {
            previous = load_word(table + (index_of(state, column, row) | (previous & zero)));
            next[column] |= previous & 0xffU << 8 * row;
        }
        previous = load_word(key + column + (previous & zero));
        next[column] ^= previous;
    }
    clocks->last_round_stop = read_clock(fence_of(next));
    WLK_UNROLLED
    for (unsigned column = 0; column < 4; column++) {
        state[column] = next[column];
    }
}

/*
 * Encrypts the four columns of `state` and sets the last round's clocks. `constants` is laid out as
 * in wlk_card_job. `zero` is 0, which the compiler must not be able to see.
 */
WLK_THREAD_CODE void encrypt_line(const uint32_t *constants, unsigned rounds, uint32_t zero,
                                  uint32_t state[4], wlk_warp_clocks *clocks) {
    const uint32_t *key = constants + WLK_KEYS_WORD;
    WLK_UNROLLED
    for (unsigned column = 0; column < 4; column++) {
        state[column] ^= load_word(key + column);
    }
    WLK_ROLLED
    for (unsigned round = 1; round < rounds; round++) {
        key += 4;
        middle_round(constants, key, state);
    }
    last_round(constants + WLK_LAST_TABLE_WORD, key + 4, zero, state, clocks);
}

#endif
