/* What attack.c gathers from the samples and conclude.c turns into a result. */
#ifndef WLK_ATTACK_STATE_H
#define WLK_ATTACK_STATE_H

#include "attack/correlation.h"

struct wlk_attack_state {
    wlk_attack_config config;
    unsigned model_count;
    wlk_correlation *models[WLK_MAX_MODELS];
    wlk_times times;
    double first_time, first_total;
    bool has_total, has_pair;
    uint8_t plaintext[WLK_AES_BLOCK], ciphertext[WLK_AES_BLOCK]; /* the first line of all */
    wlk_store kept;    /* the first samples, for whatever needs a second look */
    wlk_store block;   /* the newest samples; emptied whenever it fills */
    size_t correlated; /* how many of those the models have seen */
};

/* Gives the models the samples that they have not seen. */
void wlk_attack_catch_up(wlk_attack_state *attack);

#endif
