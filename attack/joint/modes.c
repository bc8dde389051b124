#include "attack/joint/modes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Fewer times than this show no shape. */
enum { FEWEST = 32 };

static int ascending(const void *a, const void *b) {
    double left = *(const double *)a;
    double right = *(const double *)b;
    return (left > right) - (left < right);
}

static double resolution_of(const double *sorted, size_t count) {
    double least = 0;
    for (size_t i = 1; i < count; i++) {
        double step = sorted[i] - sorted[i - 1];
        least = step > 0 && (least == 0 || step < least) ? step : least;
    }
    return least;
}

/*
 * The width of a gap that parts two modes: the range that all times would fill at their typical
 * density, which is three standard deviations of one Gaussian mode. The steps of a clock are
 * never gaps.
 */
static double gap_width(const double *sorted, size_t count, double resolution) {
    double spans[WLK_JOINT_SAMPLES];
    size_t part = count / 16;
    for (size_t i = 0; i + part < count; i++) {
        spans[i] = sorted[i + part] - sorted[i];
    }
    qsort(spans, count - part, sizeof *spans, ascending);
    return fmax(16 * spans[(count - part) / 2], 6 * resolution);
}

void wlk_find_modes(const double *time, size_t count, wlk_modes *modes) {
    double sorted[WLK_JOINT_SAMPLES];
    memcpy(sorted, time, count * sizeof *time);
    qsort(sorted, count, sizeof *sorted, ascending);
    *modes = (wlk_modes){.resolution = resolution_of(sorted, count)};
    double gap = count < FEWEST ? INFINITY : gap_width(sorted, count, modes->resolution);

    /* A mode is a chain of windows, each of 1% of the times, that are narrower than a gap. */
    size_t window = count < FEWEST ? count - 1 : 3 + count / 100;
    size_t first[WLK_MAX_MODES] = {0};
    size_t last[WLK_MAX_MODES] = {0};
    for (size_t i = 0; i + window < count; i++) {
        if (sorted[i + window] - sorted[i] > gap) {
            continue;
        }
        if (modes->count == 0 || (i > last[modes->count - 1] && modes->count < WLK_MAX_MODES)) {
            first[modes->count++] = i;
        }
        last[modes->count - 1] = i + window;
    }
    if (modes->count == 0) {
        last[modes->count++] = count - 1;
    }
    memset(modes->of, WLK_STRAY, count);
    for (unsigned mode = 0; mode < modes->count; mode++) {
        modes->median[mode] = sorted[(first[mode] + last[mode]) / 2];
        for (size_t i = 0; i < count; i++) {
            if (modes->of[i] == WLK_STRAY && time[i] >= sorted[first[mode]] &&
                time[i] <= sorted[last[mode]]) {
                modes->of[i] = (uint8_t)mode;
                modes->size[mode]++;
            }
        }
    }
}

void wlk_clamp_outliers(const double *time, size_t count, double *clamped) {
    memcpy(clamped, time, count * sizeof *time);
    qsort(clamped, count, sizeof *clamped, ascending);
    double low = clamped[count / 4];
    double high = clamped[3 * count / 4];
    for (size_t i = 0; i < count; i++) {
        clamped[i] = fmax(low - 3 * (high - low), fmin(high + 3 * (high - low), time[i]));
    }
}
