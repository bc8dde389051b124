#include "attack/ranking.h"
#include "core/text.h"
#include "experiment/attack.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static double joint_rho(const wlk_ranking *ranking, unsigned byte, unsigned guess) {
    return ranking->attacker == WLK_ATTACKER_JOINT ? ranking->rho[byte][guess] : NAN;
}

static void add_rows(wlk_table *table, const wlk_ranking *ranking, const wlk_attack_grade *grade) {
    for (unsigned byte = 0; byte < WLK_AES_BLOCK; byte++) {
        int guess = ranking->guess[byte];
        uint8_t leader = wlk_ranking_leader(ranking, byte);
        wlk_table_add_row(table);
        wlk_table_put_number(table, "byte", byte);
        wlk_table_put_number(table, "guess", guess == WLK_NO_GUESS ? (double)NAN : guess);
        wlk_table_put_number(table, "rho", ranking->plain_rho[byte][leader]);
        wlk_table_put_number(table, "significant", ranking->significant[byte]);
        wlk_table_put_number(table, "tied", ranking->tied[byte]);
        if (grade) {
            wlk_table_put_number(table, "true_byte", grade->last_round_key[byte]);
            wlk_table_put_number(table, "true_rank", grade->rank[byte]);
        }
        wlk_table_put_number(table, "rho_joint", joint_rho(ranking, byte, leader));
        wlk_table_put_text(table, "attacker", "%s", wlk_attacker_name(ranking->attacker));
    }
    wlk_table_hide(table,
                   ranking->attacker == WLK_ATTACKER_JOINT ? "attacker" : "attacker rho_joint");
}

static void note_method(wlk_table *table, const wlk_attack_config *config,
                        const wlk_attack_result *result) {
    const wlk_ranking *ranking = &result->last_round;
    const wlk_model *model = &ranking->model;
    const char *accesses = "";
    if (config->buckets) {
        accesses = model->padded ? ", padded accesses" : ", real accesses";
    } else if (ranking->attacker == WLK_ATTACKER_JOINT &&
               (config->subwarps.count > 1 || config->blinding)) {
        accesses = model->predictor == WLK_ATTACKER_EXPECTED ? ", expected accesses"
                                                             : ", undefended accesses";
    }
    const char *warps = model->warps == WLK_WARPS_MAX ? ", maximum over warps" : ", sum over warps";
    char choice[48] = "";
    char stop[64] = "";
    if (result->models > 1) {
        snprintf(choice, sizeof choice, " (the best of %u models)", result->models);
    }
    if (ranking->samples < result->samples) {
        snprintf(stop, sizeof stop, "; it stopped after %" PRIu64 " samples", ranking->samples);
    }
    wlk_table_add_note(table, "attacker", "%s, %u-byte blocks%s%s%s%s",
                       wlk_attacker_name(ranking->attacker), model->block_bytes, accesses,
                       config->lines > WLK_WARP_SIZE ? warps : "", choice, stop);
}

unsigned wlk_significant_bytes(const wlk_attack_result *result) {
    unsigned significant = 0;
    for (unsigned byte = 0; byte < WLK_AES_BLOCK; byte++) {
        significant += result->last_round.significant[byte];
    }
    return significant;
}

void wlk_note_hex(wlk_table *table, const char *label, const uint8_t *bytes, size_t count) {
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
    wlk_table_add_note(table, "unverified best guess",
                       "%s (significant bytes of the last round's key)", hex);
}

static void note_verified(wlk_table *table, const wlk_attack_result *result) {
    unsigned searched = 0;
    for (unsigned byte = 0; byte < WLK_AES_BLOCK; byte++) {
        searched += result->last_round.guess[byte] != result->last_round_key[byte];
    }
    wlk_note_hex(table, "last round key", result->last_round_key, WLK_AES_BLOCK);
    wlk_note_hex(table, "cipher key", result->key, result->key_bytes);
    wlk_table_add_note(table, "verified", "yes, it encrypts the first plaintext to its ciphertext");
    if (searched) {
        wlk_table_add_note(table, "search", "corrected %u of the 16 guesses above", searched);
    }
}

/* Every byte of the last round key is significant, yet no cipher key is verified. */
static void note_unverified(wlk_table *table, const wlk_attack_config *config,
                            const wlk_attack_result *result) {
    bool wrong = result->verdict == WLK_KEY_WRONG;
    if (wrong && config->key_bits == 128) {
        wlk_note_hex(table, "wrong best guess", result->last_round_key, WLK_AES_BLOCK);
        wlk_table_add_note(table, "verified",
                           "no, with this in its last round AES does not encrypt the first "
                           "plaintext to its ciphertext");
        return;
    }
    wlk_note_hex(table, "last round key", result->last_round_key, WLK_AES_BLOCK);
    if (!wrong && result->key_bytes) {
        wlk_note_hex(table, "cipher key", result->key, result->key_bytes);
        wlk_table_add_note(table, "verified", "no, the dataset has no plaintexts%s",
                           config->key_bits ? "" : "; 128 bits are assumed, see --key-bits");
        return;
    }
    wlk_table_add_note(table, "verified", "no%s",
                       config->key_bits ? ""
                                        : ", it is wrong for AES-128: the key is longer, or a byte "
                                          "or the first plaintext is wrong");
    wlk_table_add_note(table, "missing",
                       "the key of the round before, which AES-192 and AES-256 also need; it shows "
                       "only in total times, and takes thousands of samples");
}

static void note_keys(wlk_table *table, const wlk_attack_config *config,
                      const wlk_attack_result *result, unsigned significant) {
    if (result->candidates > 1) {
        wlk_table_add_note(table, "keys tried", "%" PRIu64, result->candidates);
    }
    if (result->verdict == WLK_KEY_VERIFIED) {
        note_verified(table, result);
    } else if (significant == WLK_AES_BLOCK) {
        note_unverified(table, config, result);
    } else {
        if (significant > 0) {
            note_significant_bytes(table, result);
        }
        wlk_table_add_note(table, "result", "no key recovered");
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
    unsigned significant = wlk_significant_bytes(result);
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
            wlk_table_put_number(table, "rho", result->last_round.plain_rho[byte][g]);
            if (grade) {
                wlk_table_put_number(table, "true", g == grade->last_round_key[byte]);
            }
            if (result->last_round.attacker == WLK_ATTACKER_JOINT) {
                wlk_table_put_number(table, "rho_joint", joint_rho(&result->last_round, byte, g));
            }
        }
    }
    return table;
}
