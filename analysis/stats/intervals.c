#include "analysis/stats/intervals.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* GSL's quantile of Student's t is iterative, and aborts where it does not converge. */
static bool usable(double confidence) {
    return confidence >= 0.5 && confidence <= 0.999999;
}

wlk_interval wlk_wilson_interval(uint64_t successes, uint64_t trials, double confidence) {
    if (!usable(confidence) || trials == 0 || successes > trials) {
        return (wlk_interval){0};
    }
    double z = gsl_cdf_ugaussian_Qinv((1 - confidence) / 2);
    double n = (double)trials;
    double k = (double)successes;
    double centre = (k + z * z / 2) / (n + z * z);
    double half = z * sqrt(k * (n - k) / n + z * z / 4) / (n + z * z);
    return (wlk_interval){true, successes == 0 ? 0 : centre - half, k / n,
                          successes == trials ? 1 : centre + half};
}

wlk_interval wlk_mean_interval(const wlk_moments *moments, double confidence) {
    if (!usable(confidence) || moments->count == 0) {
        return (wlk_interval){0};
    }
    double n = (double)moments->count;
    double mean = wlk_moments_mean(moments);
    double half = HUGE_VAL;
    if (moments->count > 1) {
        half = gsl_cdf_tdist_Qinv((1 - confidence) / 2, n - 1) *
               sqrt(wlk_moments_variance(moments) / n);
    }
    return (wlk_interval){true, mean - half, mean, mean + half};
}

wlk_interval wlk_correlation_interval(const wlk_comoments *pair, double confidence) {
    double scale = sqrt(pair->x.m2) * sqrt(pair->y.m2);
    if (!usable(confidence) || scale == 0) {
        return (wlk_interval){0};
    }
    double r = fmax(-1, fmin(1, pair->xy / scale));
    if (pair->x.count < 4) {
        return (wlk_interval){true, -1, r, 1};
    }
    double half = gsl_cdf_ugaussian_Qinv((1 - confidence) / 2) / sqrt((double)pair->x.count - 3);
    return (wlk_interval){true, tanh(atanh(r) - half), r, tanh(atanh(r) + half)};
}
