#include "attack/joint/slopes.h"

#include "attack/ranking.h"

#include <math.h>

typedef struct {
    double log_likelihood, mean, square;
} posterior;

/* The likelihood of slope w is exp(w xr - w^2 xx / 2), so a Gaussian prior stays Gaussian. */
static posterior under_gaussian(double mean, double variance, double xr, double xx) {
    double shrink = 1 / (1 + variance * xx);
    double surprise = xr - mean * xx;
    double slope = mean + variance * shrink * surprise;
    return (posterior){mean * (xr - 0.5 * mean * xx) +
                           0.5 * (variance * shrink * surprise * surprise + log(shrink)),
                       slope, slope * slope + variance * shrink};
}

static posterior own_slope(const wlk_slope_prior *prior, const wlk_moments *moments, unsigned g) {
    double xr = moments->xr[g];
    return under_gaussian(0, prior->wide, wlk_signed_for(prior->sign, xr) > 0 ? xr : 0,
                          moments->xx[g]);
}

static double log_sum(double a, double b) {
    return fmax(a, b) + log1p(exp(-fabs(a - b)));
}

void wlk_slopes_infer(const wlk_slope_prior *prior, const wlk_moments *moments,
                      wlk_slopes *slopes) {
    double log_common = log(prior->share);
    double log_own = log(1 - prior->share);
    for (unsigned g = 0; g < WLK_GUESSES; g++) {
        posterior common =
            under_gaussian(prior->mean, prior->variance, moments->xr[g], moments->xx[g]);
        posterior own = own_slope(prior, moments, g);
        double total = log_sum(log_common + common.log_likelihood, log_own + own.log_likelihood);
        double chance = exp(log_common + common.log_likelihood - total);
        slopes->log_likelihood[g] = total;
        slopes->slope[g] = chance * common.mean + (1 - chance) * own.mean;
        slopes->square[g] = chance * common.square + (1 - chance) * own.square;
        slopes->common[g] = chance;
        slopes->common_slope[g] = common.mean;
        slopes->common_square[g] = common.square;
    }
}

void wlk_slopes_vote(const wlk_slopes *slopes, const double *chance, wlk_slope_votes *votes) {
    for (unsigned g = 0; g < WLK_GUESSES; g++) {
        double vote = chance[g] * slopes->common[g];
        votes->common += vote;
        votes->slope += vote * slopes->common_slope[g];
        votes->square += vote * slopes->common_square[g];
    }
}

void wlk_slope_prior_update(wlk_slope_prior *prior, const wlk_slope_votes *votes) {
    /* Laplace's rule, so that neither kind of slope is ever ruled out. */
    prior->share = (votes->common + 1) / (WLK_AES_BLOCK + 2);
    if (votes->common > 1e-3) {
        double mean = votes->slope / votes->common;
        prior->mean = wlk_signed_for(prior->sign, mean) > 0 ? mean : 0;
        prior->variance = fmax(votes->square / votes->common - mean * mean, 0.01 * mean * mean);
    }
}

void wlk_slope_prior_search(wlk_slope_prior *prior, const wlk_moments moments[WLK_AES_BLOCK]) {
    enum { STEPS = 16 };
    const double share = 0.8;
    double own[WLK_AES_BLOCK];
    double values[WLK_GUESSES];
    double best = 0;
    for (unsigned byte = 0; byte < WLK_AES_BLOCK; byte++) {
        wlk_slopes slopes;
        wlk_slopes_infer(prior, &moments[byte], &slopes);
        best += wlk_log_mean_exp(slopes.log_likelihood);
        for (unsigned g = 0; g < WLK_GUESSES; g++) {
            values[g] = own_slope(prior, &moments[byte], g).log_likelihood;
        }
        own[byte] = log(1 - share) + wlk_log_mean_exp(values);
    }
    for (int step = -STEPS; step <= STEPS; step++) {
        double mean =
            step ? copysign(sqrt(ldexp(prior->wide, (step < 0 ? -step : step) - STEPS)), step) : 0;
        if (wlk_signed_for(prior->sign, mean) < 0) {
            continue;
        }
        double evidence = 0;
        for (unsigned byte = 0; byte < WLK_AES_BLOCK; byte++) {
            for (unsigned g = 0; g < WLK_GUESSES; g++) {
                values[g] = mean * (moments[byte].xr[g] - 0.5 * mean * moments[byte].xx[g]);
            }
            evidence += log_sum(log(share) + wlk_log_mean_exp(values), own[byte]);
        }
        if (evidence > best) {
            best = evidence;
            *prior = (wlk_slope_prior){share, mean, 0.04 * mean * mean, prior->wide, prior->sign};
        }
    }
}
