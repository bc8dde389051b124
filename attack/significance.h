/*
 * A permutation test of the best score of all: the times are shuffled 199 times, and a score is
 * significant at 1% if at most one shuffle gets as high with any model, byte and guess. Scores
 * compare as rho * sqrt(samples), so a sketch of a long run can stand in for it.
 */
#ifndef WLK_ATTACK_SIGNIFICANCE_H
#define WLK_ATTACK_SIGNIFICANCE_H

#include "attack/correlation.h"
#include "attack/joint/joint.h"

/* Everything that was tried. */
typedef struct {
    const wlk_attack_config *config;
    wlk_correlation *const *models;
    unsigned model_count;
    unsigned chosen;       /* the model that gave the ranking */
    const wlk_store *kept; /* the first samples, at least as many as are shuffled */
} wlk_family;

/* Both fill `significant` in the ranking. */

wlk_status wlk_test_correlation(const wlk_family *family, const wlk_times *times,
                                wlk_ranking *ranking, wlk_error *error);

/* Shuffles, for each byte, the residuals that it was judged against.  */
wlk_status wlk_test_joint(const wlk_family *family, const wlk_joint *joint, wlk_ranking *ranking,
                          wlk_error *error);

#endif
