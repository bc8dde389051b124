/*
 * AES encryption with T-tables, as the victim runs it. It leaks by design: never use it to
 * protect data. Blocks and round keys are 16 bytes in the order of FIPS 197. All thread-safe.
 */
#ifndef WLK_AES_AES_H
#define WLK_AES_AES_H

#include <stddef.h>
#include <stdint.h>

enum { WLK_AES_BLOCK = 16, WLK_AES_MAX_ROUNDS = 14, WLK_AES_TABLE_BYTES = 1024 };

typedef struct {
    uint8_t sbox[256], inverse_sbox[256];
    uint32_t t[4][256]; /* T0 .. T3; a column's first byte is its lowest */
} wlk_aes_tables;

/* Computed from the field arithmetic on first use. */
const wlk_aes_tables *wlk_aes_get_tables(void);

/* The product in AES's field GF(2^8). */
uint8_t wlk_aes_multiply(uint8_t a, uint8_t b);

typedef struct {
    unsigned rounds; /* 10, 12 or 14 */
    uint8_t round_key[WLK_AES_MAX_ROUNDS + 1][WLK_AES_BLOCK];
} wlk_aes_key;

/* `key_bytes` is 16, 24 or 32, here and below. */
void wlk_aes_expand(wlk_aes_key *schedule, const uint8_t *key, size_t key_bytes);

/* The cipher key whose schedule ends in the `key_bytes` bytes at `tail`. */
void wlk_aes_invert_schedule(const uint8_t *tail, size_t key_bytes, uint8_t *key);

void wlk_aes_encrypt(const wlk_aes_key *schedule, const uint8_t *plaintext, uint8_t *ciphertext);

/*
 * Also gives the table indices: index[r][j] is what round r + 1 looks up for byte j of its
 * output, in T(j mod 4), or in T4 in the last round. `index` has a row for each round.
 */
void wlk_aes_trace(const wlk_aes_key *schedule, const uint8_t *plaintext, uint8_t *ciphertext,
                   uint8_t (*index)[WLK_AES_BLOCK]);

#endif
