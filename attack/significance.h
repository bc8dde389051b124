/*
 * A permutation test of the best score of all: the times are shuffled 199 times, and a score is
 * significant at 1% if at most one shuffle gets as high with any model, byte and guess. Scores
 * compare as rho * sqrt(samples), so a sketch of a long run can stand in for it.
 */
#ifndef WLK_ATTACK_SIGNIFICANCE_H
#define WLK_ATTACK_SIGNIFICANCE_H

#include "attack/correlation.h"

/*
 * Fills `significant` in the ranking that models[chosen] gave. `kept` starts with as many of the
 * samples as the sketch in `times` holds.
 */
wlk_status wlk_test_significance(const wlk_attack_config *config, wlk_correlation *const *models,
                                 unsigned model_count, unsigned chosen, const wlk_store *kept,
                                 const wlk_times *times, wlk_ranking *ranking, wlk_error *error);

#endif
