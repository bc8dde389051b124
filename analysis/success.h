/* How often a per-byte correlation attack should succeed, given the true guess's correlation. */
#ifndef WLK_ANALYSIS_SUCCESS_H
#define WLK_ANALYSIS_SUCCESS_H

#include <stdbool.h>

/*
 * The chance that all 16 true bytes rank first. Each guess's Fisher z is taken as normal and
 * independent, and the 255 wrong ones as uncorrelated with the time. Guesses rank by |rho| unless
 * `sign_known`. NaN unless |rho| <= 1.
 */
double wlk_predicted_success(double rho, double samples, bool sign_known);

/* The fewest samples at which that reaches `rate`, which is below 1. Infinite if rho is 0. */
double wlk_predicted_samples(double rho, double rate, bool sign_known);

#endif
