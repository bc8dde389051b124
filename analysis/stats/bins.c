#include "analysis/stats/bins.h"

#include "analysis/stats/moments.h"
#include "core/error.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { MAX_QUANTILES = 32, MIN_PER_QUANTILE = 8, MIN_PER_VALUE = 4 };

/* Starts a bin at `value`, and with `alone` ends it right after. */
static void cut(wlk_bins *bins, double value, bool alone) {
    if (bins->edges == 0 || bins->edge[bins->edges - 1] < value) {
        bins->edge[bins->edges++] = value;
    }
    if (alone && bins->edge[bins->edges - 1] == value) {
        bins->edge[bins->edges++] = nextafter(value, HUGE_VAL);
    }
}

wlk_status wlk_bins_fit(wlk_bins *bins, const double *values, size_t count, wlk_error *error) {
    if (count == 0) {
        return WLK_FAIL(error, WLK_BAD_USAGE, "bins need at least one value");
    }
    count = count < WLK_BINS_PILOT ? count : WLK_BINS_PILOT;
    WLK_TRY(wlk_check_values(values, count, error));
    double sorted[WLK_BINS_PILOT];
    memcpy(sorted, values, count * sizeof *sorted);
    gsl_sort(sorted, 1, count);
    size_t distinct = 1;
    for (size_t i = 1; i < count; i++) {
        distinct += sorted[i] != sorted[i - 1];
    }
    bins->edges = 0;
    if (distinct <= WLK_BINS_MAX_VALUES && distinct * MIN_PER_VALUE <= count) {
        for (size_t i = 0; i < count; i++) {
            cut(bins, sorted[i], true);
        }
        return WLK_OK;
    }
    size_t quantiles = count / MIN_PER_QUANTILE;
    quantiles = quantiles < 2 ? 2 : quantiles;
    quantiles = quantiles > MAX_QUANTILES ? MAX_QUANTILES : quantiles;
    for (size_t i = 1; i < quantiles; i++) {
        double value = sorted[i * count / quantiles];
        cut(bins, value, value == sorted[(i - 1) * count / quantiles]);
    }
    return WLK_OK;
}

size_t wlk_bins_find(const wlk_bins *bins, double value) {
    size_t low = 0;
    for (size_t high = bins->edges; low < high;) {
        size_t middle = (low + high) / 2;
        if (bins->edge[middle] <= value) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}
