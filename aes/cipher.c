#include "aes/aes.h"

static inline uint32_t column_at(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

/* ShiftRows: output byte j comes from row j mod 4, that many columns to the right. */
static inline uint8_t shifted(const uint32_t state[4], unsigned j) {
    return (uint8_t)(state[(j / 4 + j) % 4] >> 8 * (j % 4));
}

void wlk_aes_trace(const wlk_aes_key *schedule, const uint8_t *plaintext, uint8_t *ciphertext,
                   uint8_t (*index)[WLK_AES_BLOCK]) {
    const wlk_aes_tables *tables = wlk_aes_get_tables();
    unsigned rounds = schedule->rounds;
    uint32_t state[4];
    for (size_t c = 0; c < 4; c++) {
        state[c] = column_at(plaintext + 4 * c) ^ column_at(schedule->round_key[0] + 4 * c);
    }
    for (unsigned round = 1; round < rounds; round++) {
        uint32_t next[4];
        for (size_t c = 0; c < 4; c++) {
            next[c] = column_at(schedule->round_key[round] + 4 * c);
        }
#pragma GCC unroll 16
        for (unsigned j = 0; j < WLK_AES_BLOCK; j++) {
            uint8_t entry = shifted(state, j);
            index[round - 1][j] = entry;
            next[j / 4] ^= tables->t[j % 4][entry];
        }
        for (size_t c = 0; c < 4; c++) {
            state[c] = next[c];
        }
    }
#pragma GCC unroll 16
    for (unsigned j = 0; j < WLK_AES_BLOCK; j++) {
        uint8_t entry = shifted(state, j);
        index[rounds - 1][j] = entry;
        ciphertext[j] = tables->sbox[entry] ^ schedule->round_key[rounds][j];
    }
}

void wlk_aes_encrypt(const wlk_aes_key *schedule, const uint8_t *plaintext, uint8_t *ciphertext) {
    uint8_t index[WLK_AES_MAX_ROUNDS][WLK_AES_BLOCK];
    wlk_aes_trace(schedule, plaintext, ciphertext, index);
}
