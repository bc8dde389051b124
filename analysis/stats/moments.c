#include "analysis/stats/moments.h"

#include "core/error.h"

#include <math.h>

wlk_status wlk_check_values(const double *values, size_t count, wlk_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(values[i]) <= 1e60)) {
            return WLK_FAIL(error, WLK_BAD_DATA, "the value %g is not a number within +-1e60",
                            values[i]);
        }
    }
    return WLK_OK;
}

double wlk_moments_mean(const wlk_moments *moments) {
    return moments->origin + moments->shift;
}

double wlk_moments_difference(const wlk_moments *a, const wlk_moments *b) {
    return (a->origin - b->origin) + (a->shift - b->shift);
}

double wlk_moments_variance(const wlk_moments *moments) {
    return moments->count < 2 ? 0 : moments->m2 / (double)(moments->count - 1);
}

/* The sums of `part` about a point that lies `by` below its mean, by the binomial theorem. */
static wlk_moments recentred(const wlk_moments *part, double by) {
    double n = (double)part->count;
    return (wlk_moments){
        .m2 = part->m2 + n * by * by,
        .m3 = part->m3 + by * (3 * part->m2 + n * by * by),
        .m4 = part->m4 + by * (4 * part->m3 + by * (6 * part->m2 + n * by * by)),
    };
}

void wlk_moments_merge(wlk_moments *into, const wlk_moments *from) {
    if (from->count == 0) {
        return;
    }
    if (into->count == 0) {
        *into = *from;
        return;
    }
    double step = wlk_moments_difference(from, into) / (double)(into->count + from->count);
    double moved = step * (double)from->count;
    wlk_moments a = recentred(into, -moved);
    wlk_moments b = recentred(from, step * (double)into->count);
    into->count += from->count;
    into->shift += moved;
    into->m2 = a.m2 + b.m2;
    into->m3 = a.m3 + b.m3;
    into->m4 = a.m4 + b.m4;
}

wlk_status wlk_moments_add(wlk_moments *moments, const double *values, size_t count,
                           wlk_error *error) {
    WLK_TRY(wlk_check_values(values, count, error));
    for (size_t i = 0; i < count; i++) {
        wlk_moments_merge(moments, &(wlk_moments){.count = 1, .origin = values[i]});
    }
    return WLK_OK;
}

void wlk_comoments_merge(wlk_comoments *into, const wlk_comoments *from) {
    double a = (double)into->x.count;
    double b = (double)from->x.count;
    double weight = a * b > 0 ? a * b / (a + b) : 0;
    into->xy += from->xy + weight * wlk_moments_difference(&from->x, &into->x) *
                               wlk_moments_difference(&from->y, &into->y);
    wlk_moments_merge(&into->x, &from->x);
    wlk_moments_merge(&into->y, &from->y);
}

wlk_status wlk_comoments_add(wlk_comoments *pair, const double *x, const double *y, size_t count,
                             wlk_error *error) {
    WLK_TRY(wlk_check_values(x, count, error));
    WLK_TRY(wlk_check_values(y, count, error));
    for (size_t i = 0; i < count; i++) {
        wlk_comoments one = {.x = {.count = 1, .origin = x[i]}, .y = {.count = 1, .origin = y[i]}};
        wlk_comoments_merge(pair, &one);
    }
    return WLK_OK;
}
