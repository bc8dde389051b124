/*
 * A lookup adds slope * prediction to a signal. Its slope is unknown and is integrated out: most
 * lookups have about the same one, and any may have its own, of either sign. What "most" and "the
 * same" mean is learnt from the data.
 */
#ifndef WLK_ATTACK_JOINT_SLOPES_H
#define WLK_ATTACK_JOINT_SLOPES_H

#include "attack/attack.h"

/* For one byte, sums over samples of prediction x and residual r, each over the noise variance. */
typedef struct {
    double xr[WLK_GUESSES], xx[WLK_GUESSES];
    double rr;
} wlk_moments;

/* With chance `share` a slope is N(mean, variance), and else N(0, wide). */
typedef struct {
    double share, mean, variance, wide;
    wlk_sign sign;
} wlk_slope_prior;

/* What each guess, if it is right, implies. */
typedef struct {
    double log_likelihood[WLK_GUESSES];             /* against a slope of 0 */
    double slope[WLK_GUESSES], square[WLK_GUESSES]; /* posterior means of it and its square */
    double common[WLK_GUESSES];                     /* the chance that it is like the others */
    double common_slope[WLK_GUESSES], common_square[WLK_GUESSES]; /* the means if it is */
} wlk_slopes;

/* Gathers what the bytes say about the prior. Starts as zeros. */
typedef struct {
    double common, slope, square;
} wlk_slope_votes;

void wlk_slopes_infer(const wlk_slope_prior *prior, const wlk_moments *moments, wlk_slopes *slopes);

/* `chance` is the posterior of the byte's guesses. */
void wlk_slopes_vote(const wlk_slopes *slopes, const double *chance, wlk_slope_votes *votes);

/* One step of expectation-maximisation, from the votes of all 16 bytes. */
void wlk_slope_prior_update(wlk_slope_prior *prior, const wlk_slope_votes *votes);

/* Looks for a likelier common slope over a wide range, since those steps are only local. */
void wlk_slope_prior_search(wlk_slope_prior *prior, const wlk_moments moments[WLK_AES_BLOCK]);

#endif
