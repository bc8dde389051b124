/* What attack.c gathers from the samples and conclude.c turns into a result. */
#ifndef WLK_ATTACK_STATE_H
#define WLK_ATTACK_STATE_H

#include "attack/correlation.h"
#include "attack/goal.h"
#include "attack/joint/joint.h"

struct wlk_attack_state {
    wlk_attack_config config;
    wlk_goal goal;
    unsigned model_count;
    wlk_correlation *models[WLK_MAX_MODELS];
    wlk_joint *joints[WLK_MAX_MODELS]; /* NULL unless the attacker is auto or joint */
    wlk_joint_work *work;              /* made when it is needed */
    bool solved;                       /* a joint fit gave the key, and auto fits no more */
    wlk_times times;
    double first_time, first_total;
    bool has_total;
    wlk_store kept;    /* the first samples, for whatever needs a second look */
    wlk_store block;   /* the newest samples; emptied whenever it fills */
    size_t correlated; /* how many of those the models have seen */
};

/* As wlk_attack_create, with a goal that may be the round before the last. */
wlk_status wlk_attack_create_for(wlk_attack_state **attack, const wlk_attack_config *config,
                                 const wlk_goal *goal, wlk_error *error);

/* Gives the correlations the samples that they have not seen. */
void wlk_attack_catch_up(wlk_attack_state *attack);

/* Adds the newest samples to a joint fit of one model. */
wlk_status wlk_attack_fit(wlk_attack_state *attack, unsigned model, wlk_joint *joint,
                          wlk_error *error);

#endif
