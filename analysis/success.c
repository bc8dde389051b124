#include "analysis/success.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>

/* For a true guess whose z has this mean. The trapezoid rule is near exact for a smooth bell. */
static double success_at(double mean, bool sign_known) {
    enum { STEPS_PER_UNIT = 50, REACH = 9 };
    double byte = 0;
    for (int i = -REACH * STEPS_PER_UNIT; i <= REACH * STEPS_PER_UNIT; i++) {
        double offset = (double)i / STEPS_PER_UNIT;
        double z = mean + offset;
        double beats_one = sign_known ? gsl_cdf_ugaussian_P(z) : erf(fabs(z) / M_SQRT2);
        byte += gsl_ran_ugaussian_pdf(offset) * pow(beats_one, 255) / STEPS_PER_UNIT;
    }
    return pow(fmin(byte, 1), 16);
}

double wlk_predicted_success(double rho, double samples, bool sign_known) {
    if (!(fabs(rho) <= 1)) {
        return NAN;
    }
    return success_at(samples > 3 ? fmin(atanh(fabs(rho)) * sqrt(samples - 3), 40) : 0, sign_known);
}

double wlk_predicted_samples(double rho, double rate, bool sign_known) {
    double low = 0;
    double high = 40;
    for (int step = 0; step < 40; step++) {
        double middle = (low + high) / 2;
        *(success_at(middle, sign_known) < rate ? &low : &high) = middle;
    }
    return floor(3 + pow(high / atanh(fabs(rho)), 2)) + 1;
}
