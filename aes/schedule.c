/* FIPS 197, 5.2: w[i] = w[i - Nk] ^ f(w[i - 1]), which runs backwards just as well. */
#include "aes/aes.h"

#include <string.h>

enum { MAX_WORDS = 4 * (WLK_AES_MAX_ROUNDS + 1) };

/* target = other ^ f(w[i - 1]) */
static void step(uint8_t (*w)[4], size_t i, size_t key_words, size_t target, size_t other) {
    const uint8_t *sbox = wlk_aes_get_tables()->sbox;
    size_t phase = i % key_words;
    for (size_t b = 0; b < 4; b++) {
        uint8_t value = w[i - 1][phase == 0 ? (b + 1) % 4 : b];
        if (phase == 0 || (key_words == 8 && phase == 4)) {
            value = sbox[value];
        }
        w[target][b] = w[other][b] ^ value;
    }
    if (phase == 0) {
        static const uint8_t constants[] = {1, 2, 4, 8, 16, 32, 64, 128, 0x1b, 0x36};
        w[target][0] ^= constants[i / key_words - 1];
    }
}

void wlk_aes_expand(wlk_aes_key *schedule, const uint8_t *key, size_t key_bytes) {
    size_t key_words = key_bytes / 4;
    uint8_t w[MAX_WORDS][4] = {{0}};
    memcpy(w, key, key_bytes);
    for (size_t i = key_words; i < 4 * (key_words + 7); i++) {
        step(w, i, key_words, i, i - key_words);
    }
    schedule->rounds = (unsigned)key_words + 6;
    memcpy(schedule->round_key, w, sizeof w);
}

void wlk_aes_invert_schedule(const uint8_t *tail, size_t key_bytes, uint8_t *key) {
    size_t key_words = key_bytes / 4;
    size_t words = 4 * (key_words + 7);
    uint8_t w[MAX_WORDS][4] = {{0}};
    memcpy(w + words - key_words, tail, key_bytes);
    for (size_t i = words - 1; i >= key_words; i--) {
        step(w, i, key_words, i - key_words, i);
    }
    memcpy(key, w, key_bytes);
}
