#include "aes/aes.h"

#include <pthread.h>

static wlk_aes_tables tables;

uint8_t wlk_aes_multiply(uint8_t a, uint8_t b) {
    unsigned product = 0;
    for (unsigned power = a; b; b >>= 1) {
        product ^= b & 1 ? power : 0;
        power = power << 1 ^ (power & 0x80 ? 0x11b : 0);
    }
    return (uint8_t)product;
}

/* FIPS 197, 5.1.1: the inverse in the field, which is x^254, and then an affine map. */
static uint8_t substitute(uint8_t x) {
    uint8_t inverse = 1;
    for (int bit = 1; bit < 8; bit++) {
        x = wlk_aes_multiply(x, x);
        inverse = wlk_aes_multiply(inverse, x);
    }
    unsigned spread = inverse;
    spread ^= spread << 1 ^ spread << 2 ^ spread << 3 ^ spread << 4;
    return (uint8_t)(spread ^ spread >> 8 ^ 0x63);
}

static void fill(void) {
    for (unsigned x = 0; x < 256; x++) {
        uint8_t s = substitute((uint8_t)x);
        tables.sbox[x] = s;
        tables.inverse_sbox[s] = (uint8_t)x;
        uint32_t column = wlk_aes_multiply(s, 2) | (uint32_t)s << 8 | (uint32_t)s << 16 |
                          (uint32_t)wlk_aes_multiply(s, 3) << 24;
        for (unsigned row = 0; row < 4; row++) {
            tables.t[row][x] = column;
            column = column << 8 | column >> 24;
        }
    }
}

const wlk_aes_tables *wlk_aes_get_tables(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill);
    return &tables;
}
