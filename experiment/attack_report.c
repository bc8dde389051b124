#include "attack/ranking.h"
#include "core/text.h"
#include "experiment/attack.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static void add_rows(wlk_table *table, const wlk_ranking *ranking, const wlk_attack_grade *grade) {
    for (unsigned byte = 0; byte < WLK_AES_BLOCK; byte++) {
        int guess = ranking->guess[byte];
        wlk_table_add_row(table);
        wlk_table_put_number(table, "byte", byte);
        wlk_table_put_number(table, "guess", guess == WLK_NO_GUESS ? (double)NAN : guess);
        wlk_table_put_number(table, "rho", ranking->rho[byte][wlk_ranking_leader(ranking, byte)]);
        wlk_table_put_number(table, "significant", ranking->significant[byte]);
        wlk_table_put_number(table, "tied", ranking->tied[byte]);
        if (grade) {
            wlk_table_put_number(table, "true_byte", grade->last_round_key[byte]);
            wlk_table_put_number(table, "true_rank", grade->rank[byte]);
        }
    }
}

static void note_method(wlk_table *table, const wlk_attack_config *config,
                        const wlk_attack_result *result) {
    const wlk_ranking *ranking = &result->last_round;
    const wlk_model *model = &ranking->model;
    const char *warps = model->warps == WLK_WARPS_MAX ? ", maximum over warps" : ", sum over warps";
    char choice[48] = "";
    if (result->models > 1) {
        snprintf(choice, sizeof choice, " (the best of %u models)", result->models);
    }
    wlk_table_add_note(table, "attacker", "%s, %u-byte blocks%s%s%s",
                       wlk_attacker_name(ranking->attacker), model->block_bytes,
                       !config->buckets ? ""
                       : model->padded  ? ", padded accesses"
                                        : ", real accesses",
                       config->lines > WLK_WARP_SIZE ? warps : "", choice);
}

static void note_hex(wlk_table *table, const char *label, const uint8_t *bytes, size_t count) {
    char hex[2 * WLK_MAX_KEY_BYTES + 1];
    wlk_hex_encode(bytes, count, hex);
    wlk_table_add_note(table, label, "%s", hex);
}

/* Part of a key is never shown as a key: the other bytes are dots. */
static void note_significant_bytes(wlk_table *table, const wlk_attack_result *result) {
    char hex[2 * WLK_AES_BLOCK + 1];
    wlk_hex_encode(result->last_round_key, WLK_AES_BLOCK, hex);
    for (size_t byte = 0; byte < WLK_AES_BLOCK; byte++) {
        if (!result->last_round.significant[byte]) {
            memset(hex + 2 * byte, '.', 2);
        }
    }
    wlk_table_add_note(table, "unverified best guess", "%s (significant bytes of the last round's key)", hex);
}

static void note_keys(wlk_table *table, const wlk_attack_config *config,
                      const wlk_attack_result *result, unsigned significant) {
    if (result->verdict == WLK_KEY_VERIFIED) {
        note_hex(table, "last round key", result->last_round_key, WLK_AES_BLOCK);
        note_hex(table, "cipher key", result->key, result->key_bytes);
        wlk_table_add_note(table, "verified", "yes, it encrypts a plaintext to its ciphertext");
        return;
    }
    if (significant < WLK_AES_BLOCK) {
        if (significant > 0) {
            note_significant_bytes(table, result);
        }
        wlk_table_add_note(table, "result", "no key recovered");
        return;
    }
    if (result->verdict == WLK_KEY_WRONG && config->key_bits == 128) {
        note_significant_bytes(table, result);
        wlk_table_add_note(table, "verified", "no, this guess is wrong: it does not encrypt the first plaintext to its ciphertext");
        return;
    }
    note_hex(table, "last round key", result->last_round_key, WLK_AES_BLOCK);
    if (result->verdict == WLK_KEY_UNCHECKED && result->key_bytes) {
        note_hex(table, "cipher key", result->key, result->key_bytes);
        wlk_table_add_note(table, "verified", "no, the dataset has no plaintexts");
    }
}

wlk_table *wlk_attack_table(const wlk_attack_config *config, const wlk_attack_result *result,
                            const wlk_attack_grade *grade) {
    wlk_table *table = wlk_table_create();
    add_rows(table, &result->last_round, grade);
    wlk_table_add_note(table, "samples", "%" PRIu64, result->samples);
    if (!result->varied) {
        wlk_table_add_note(table, "result", "no variation in the times");
        return table;
    }
    unsigned significant = 0;
    for (unsigned byte = 0; byte < WLK_AES_BLOCK; byte++) {
        significant += result->last_round.significant[byte];
    }
    note_method(table, config, result);
    wlk_table_add_note(table, "significant bytes", "%u of 16", significant);
    if (grade) {
        wlk_table_add_note(table, "true bytes ranked first", "%u of 16", grade->bytes_recovered);
    }
    note_keys(table, config, result, significant);
    return table;
}

wlk_table *wlk_attack_scores(const wlk_attack_result *result, const wlk_attack_grade *grade) {
    wlk_table *table = wlk_table_create();
    for (unsigned byte = 0; byte < WLK_AES_BLOCK; byte++) {
        for (unsigned g = 0; g < WLK_GUESSES; g++) {
            wlk_table_add_row(table);
            wlk_table_put_number(table, "byte", byte);
            wlk_table_put_number(table, "guess", g);
            wlk_table_put_number(table, "rho", result->last_round.rho[byte][g]);
            if (grade) {
                wlk_table_put_number(table, "true", g == grade->last_round_key[byte]);
            }
        }
    }
    return table;
}
