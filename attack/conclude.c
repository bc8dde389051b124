#include "attack/ranking.h"
#include "attack/significance.h"
#include "attack/state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void check_key(const wlk_attack_state *attack, wlk_attack_result *result) {
    for (unsigned byte = 0; byte < WLK_AES_BLOCK; byte++) {
        result->last_round_key[byte] = wlk_ranking_leader(&result->last_round, byte);
    }
    if (!result->varied || attack->config.key_bits > 128) {
        return;
    }
    result->key_bytes = WLK_AES_BLOCK;
    wlk_aes_invert_schedule(result->last_round_key, result->key_bytes, result->key);
    if (attack->has_pair) {
        wlk_aes_key schedule;
        uint8_t ciphertext[WLK_AES_BLOCK];
        wlk_aes_expand(&schedule, result->key, result->key_bytes);
        wlk_aes_encrypt(&schedule, attack->plaintext, ciphertext);
        result->candidates++;
        result->verdict = memcmp(ciphertext, attack->ciphertext, sizeof ciphertext) ? WLK_KEY_WRONG : WLK_KEY_VERIFIED;
    }
}

wlk_status wlk_attack_conclude(wlk_attack_state *attack, bool significance,
                               wlk_attack_result *result, wlk_error *error) {
    wlk_attack_catch_up(attack);
    memset(result, 0, sizeof *result);
    result->samples = attack->times.count;
    result->varied = wlk_times_spread(&attack->times) > 0;
    result->models = attack->model_count;
    wlk_ranking *ranking = &result->last_round;
    unsigned chosen = 0;
    double best = -INFINITY;
    for (unsigned i = 0; i < attack->model_count && attack->model_count > 1; i++) {
        wlk_correlation_rank(attack->models[i], &attack->times, attack->config.sign, ranking);
        double evidence = wlk_ranking_evidence(ranking);
        chosen = evidence > best ? i : chosen;
        best = fmax(best, evidence);
    }
    wlk_correlation_rank(attack->models[chosen], &attack->times, attack->config.sign, ranking);
    check_key(attack, result);
    if (!significance || !result->varied) {
        return WLK_OK;
    }
    return wlk_test_significance(&attack->config, attack->models, attack->model_count, chosen,
                                 &attack->kept, &attack->times, ranking, error);
}
