#include "attack/joint/signal.h"

#include <math.h>

enum {
    DRIFT_SAMPLES = 64, /* drift is a straight line over about this many */
    LEVELS = 33,        /* one for each count of a warp */
    FIRST_CLEANINGS = 6
};

/* Residuals count in full up to this many standard deviations, and ever less beyond. */
static const double RADIUS = 4.5;

double wlk_signal_mean(const wlk_signal *signal, const double *values) {
    double sum = 0;
    double weights = 0;
    for (size_t i = 0; i < signal->count; i++) {
        sum += signal->weight[i] * values[i];
        weights += signal->weight[i];
    }
    return weights > 0 ? sum / weights : 0;
}

double wlk_signal_noise(const wlk_signal *signal) {
    double squares = 0;
    double used = 0;
    for (size_t i = 0; i < signal->count; i++) {
        squares += signal->weight[i] * signal->residual[i] * signal->residual[i];
        used += signal->weight[i] > 0;
    }
    return fmax(squares / fmax(1, used), signal->least_variance);
}

/* Subtracts the weighted least-squares line in `x` from the samples first .. end - 1. */
static void remove_line(wlk_signal *self, const double *x, size_t first, size_t end) {
    double weights = 0;
    double x_mean = 0;
    double mean = 0;
    for (size_t i = first; i < end; i++) {
        weights += self->weight[i];
        x_mean += self->weight[i] * x[i];
        mean += self->weight[i] * self->residual[i];
    }
    if (weights == 0) {
        return;
    }
    x_mean /= weights;
    double xx = 0;
    double xy = 0;
    for (size_t i = first; i < end; i++) {
        xx += self->weight[i] * (x[i] - x_mean) * (x[i] - x_mean);
        xy += self->weight[i] * (x[i] - x_mean) * self->residual[i];
    }
    double slope = xx > 0 ? xy / xx : 0;
    for (size_t i = first; i < end; i++) {
        self->residual[i] -= mean / weights + slope * (x[i] - x_mean);
    }
}

static void remove_drift(wlk_signal *self) {
    double place[WLK_JOINT_SAMPLES];
    size_t pieces = (self->count + DRIFT_SAMPLES / 2) / DRIFT_SAMPLES;
    for (size_t i = 0; i < self->count; i++) {
        place[i] = (double)i;
    }
    for (size_t piece = 0; piece < pieces; piece++) {
        remove_line(self, place, piece * self->count / pieces, (piece + 1) * self->count / pieces);
    }
}

static void remove_mode_levels(wlk_signal *self) {
    double sum[WLK_MAX_MODES + 1] = {0};
    double weights[WLK_MAX_MODES + 1] = {0};
    const uint8_t *mode = self->modes->of;
    for (size_t i = 0; i < self->count; i++) {
        sum[mode[i]] += self->weight[i] * self->residual[i];
        weights[mode[i]] += self->weight[i];
    }
    for (size_t i = 0; i < self->count; i++) {
        self->residual[i] -= weights[mode[i]] > 0 ? sum[mode[i]] / weights[mode[i]] : 0;
    }
}

static double radius_squared(const wlk_signal *self, double variance) {
    double tick = 1.5 * self->modes->resolution;
    return fmax(RADIUS * RADIUS * variance, tick * tick);
}

/* Each mode's variance with its outliers pulled in to the radius. A small mode leans on the rest.
 */
static void mode_variances(const wlk_signal *self, double variance[WLK_MAX_MODES]) {
    enum { ROUNDS = 8, BORROWED = 4 };
    const wlk_modes *modes = self->modes;
    for (unsigned round = 0; round < ROUNDS; round++) {
        double squares[WLK_MAX_MODES] = {0};
        double pooled = 0;
        for (size_t i = 0; i < self->count; i++) {
            unsigned mode = modes->of[i];
            if (mode != WLK_STRAY) {
                double square = self->residual[i] * self->residual[i];
                double limit = round ? radius_squared(self, variance[mode]) : square;
                squares[mode] += square < limit ? square : limit;
            }
        }
        for (unsigned mode = 0; mode < modes->count; mode++) {
            pooled += squares[mode] / (double)self->count;
        }
        for (unsigned mode = 0; mode < modes->count; mode++) {
            variance[mode] =
                fmax((squares[mode] + BORROWED * pooled) / (double)(modes->size[mode] + BORROWED),
                     self->least_variance);
        }
    }
}

static void reweigh(wlk_signal *self) {
    double variance[WLK_MAX_MODES] = {0};
    mode_variances(self, variance);
    double least = INFINITY;
    for (unsigned mode = 0; mode < self->modes->count; mode++) {
        least = fmin(least, variance[mode]);
    }
    for (size_t i = 0; i < self->count; i++) {
        unsigned mode = self->modes->of[i];
        if (mode != WLK_STRAY) {
            double square = self->residual[i] * self->residual[i];
            double limit = radius_squared(self, variance[mode]);
            self->weight[i] = (variance[mode] > least ? least / variance[mode] : 1) *
                              (square > limit ? limit / square : 1);
        }
    }
}

void wlk_signal_clean(wlk_signal *signal) {
    if (signal->covariate) {
        remove_line(signal, signal->covariate, 0, signal->count);
    }
    remove_drift(signal);
    if (signal->kind == WLK_SIGNAL_FINE) {
        remove_mode_levels(signal);
        reweigh(signal);
    }
}

/* A mode of a few samples is more likely a run of outliers, and matches some guess by chance. */
static bool modes_tell(const wlk_modes *modes) {
    size_t all = 0;
    size_t largest = 0;
    for (unsigned mode = 0; mode < modes->count; mode++) {
        all += modes->size[mode];
        largest = modes->size[mode] > largest ? modes->size[mode] : largest;
    }
    return all - largest >= 4 + all / 50;
}

void wlk_signal_init(wlk_signal *signal, wlk_signal_kind kind, const double *time, size_t count,
                     const wlk_modes *modes, const double *covariate) {
    *signal = (wlk_signal){.modes = modes, .covariate = covariate, .kind = kind};
    if (kind == WLK_SIGNAL_MODE && !modes_tell(modes)) {
        return;
    }
    signal->count = count;
    for (size_t i = 0; i < count; i++) {
        unsigned mode = modes->of[i];
        if (mode != WLK_STRAY) {
            signal->residual[i] = kind == WLK_SIGNAL_MODE ? mode : time[i] - modes->median[mode];
            signal->weight[i] = 1;
        }
    }
    double raw = wlk_signal_noise(signal);
    for (unsigned i = 0; i < FIRST_CLEANINGS; i++) {
        wlk_signal_clean(signal);
    }
    signal->variance = wlk_signal_noise(signal);
    signal->least_variance = 1e-4 * signal->variance;
    /* What cleaning leaves of a series that it explains in full is rounding. */
    signal->count = signal->variance > 1e-20 * raw ? count : 0;
}

void wlk_signal_fit_levels(const wlk_signal *signal, const double *x, const double *values,
                           double *fitted) {
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; i < signal->count; i++) {
        low = fmin(low, x[i]);
        high = fmax(high, x[i]);
    }
    uint8_t level[WLK_JOINT_SAMPLES];
    double sum[LEVELS] = {0};
    double weights[LEVELS] = {0};
    for (size_t i = 0; i < signal->count; i++) {
        level[i] = high > low ? (uint8_t)lround((x[i] - low) / (high - low) * (LEVELS - 1)) : 0;
        sum[level[i]] += signal->weight[i] * (values[i] - fitted[i]);
        weights[level[i]] += signal->weight[i];
    }
    /* A sample has no say in its own level, or it would look explained. */
    for (size_t i = 0; i < signal->count; i++) {
        double others = weights[level[i]] - signal->weight[i];
        double own = signal->weight[i] * (values[i] - fitted[i]);
        fitted[i] += others > 1e-9 ? (sum[level[i]] - own) / others : 0;
    }
}
