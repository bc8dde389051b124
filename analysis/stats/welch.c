#include "analysis/stats/welch.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/*
 * Two equally frequent values have constant squared deviations, but their moments cancel only to
 * within rounding. Relative differences below this count as none.
 */
static const double ROUNDING = 1e-12;

/* The variance of the group's mean, or of its mean squared deviation. */
static double squared_error(const wlk_moments *group, unsigned order) {
    double n = (double)group->count;
    if (order == 1) {
        return wlk_moments_variance(group) / n;
    }
    double spread = group->m4 - group->m2 / n * group->m2;
    return spread > ROUNDING * group->m4 ? spread / (n - 1) / n : 0;
}

static double difference(const wlk_moments *a, const wlk_moments *b, unsigned order) {
    if (order == 1) {
        return wlk_moments_difference(a, b);
    }
    double first = a->m2 / (double)a->count;
    double second = b->m2 / (double)b->count;
    return fabs(first - second) > ROUNDING * first ? first - second : 0;
}

wlk_welch wlk_welch_test(const wlk_moments *a, const wlk_moments *b, unsigned order) {
    if (order < 1 || order > 2 || a->count <= order || b->count <= order) {
        return (wlk_welch){.p = 1};
    }
    double gap = difference(a, b, order);
    double error_a = squared_error(a, order);
    double error_b = squared_error(b, order);
    double error = error_a + error_b;
    double dof_a = (double)(a->count - 1);
    double dof_b = (double)(b->count - 1);
    if (error == 0) {
        return gap == 0 ? (wlk_welch){true, 0, dof_a + dof_b, 1}
                        : (wlk_welch){true, copysign(HUGE_VAL, gap), dof_a + dof_b, 0};
    }
    double share_a = error_a / error;
    double share_b = error_b / error;
    double dof = 1 / (share_a * share_a / dof_a + share_b * share_b / dof_b);
    double t = gap / sqrt(error);
    return (wlk_welch){true, t, dof, 2 * gsl_cdf_tdist_Q(fabs(t), dof)};
}
