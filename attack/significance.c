#include "attack/significance.h"

#include "attack/ranking.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHUFFLES = 199, ROWS = SHUFFLES + 1, MOST_AS_HIGH = 1, MOST_THREADS = 8 };

/* Rows have this length as vectors, so no product of two overflows 32 bits. */
static const double LENGTH = 32000;

/* A shuffle this close to a score counts as reaching it, which covers the rounding to 16 bits. */
static const double CLOSE = 0.998;

typedef struct {
    const wlk_attack_config *config;
    wlk_store rows; /* a view of the first samples */
    uint64_t samples;
    size_t stride;
    int16_t *shuffled; /* [ROWS][stride]; the last row only pads the count */
} test;

static int16_t rounded(double value) {
    return (int16_t)(value + copysign(0.5, value));
}

static void shuffle_times(test *self, const wlk_times *times) {
    double deviations[WLK_SKETCH_TIMES];
    uint32_t order[WLK_SKETCH_TIMES];
    size_t count = wlk_times_stand_ins(times, deviations);
    double mean = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        mean += deviations[i] / (double)count;
    }
    for (size_t i = 0; i < count; i++) {
        squares += (deviations[i] - mean) * (deviations[i] - mean);
    }
    double scale = squares > 0 ? LENGTH / sqrt(squares) : 0;
    for (size_t row = 0; row < SHUFFLES; row++) {
        wlk_random random = wlk_random_stream(self->config->seed, WLK_STREAM_PERMUTATION,
                                              self->config->trial, row + 1);
        wlk_random_permutation(&random, order, (uint32_t)count);
        for (size_t i = 0; i < count; i++) {
            self->shuffled[row * self->stride + i] = rounded((deviations[order[i]] - mean) * scale);
        }
    }
}

/*
 * Writes each guess's predictions as a centred row. gain[g] turns a product of rows into a score.
 * It is 0 where the rows show too little of the whole run's variation to calibrate the guess.
 */
static void standardise(const test *self, const wlk_correlation *model, unsigned byte,
                        int16_t *rows, double gain[WLK_GUESSES]) {
    size_t count = self->rows.count;
    wlk_prediction x;
    wlk_sums own = model->sums[byte];
    if (count < self->samples) {
        memset(&own, 0, sizeof own);
        memcpy(own.origin, model->sums[byte].origin, sizeof own.origin);
        for (size_t i = 0; i < count; i++) {
            wlk_predict(model->predictor, &self->rows, i, byte, &x);
            model->kernels->accumulate(&x, self->rows.time, 1, &own);
        }
    }
    double mean[WLK_GUESSES];
    double scale[WLK_GUESSES];
    for (unsigned g = 0; g < WLK_GUESSES; g++) {
        double spread = wlk_sums_spread(&own, count, g);
        double whole = wlk_sums_spread(&model->sums[byte], self->samples, g);
        mean[g] = own.origin[g] + own.x[g] / (double)count;
        scale[g] = spread > 0 ? LENGTH / sqrt(spread) : 0;
        bool typical = spread > 0 && whole > 0;
        gain[g] = typical ? sqrt(fmax((double)count, spread / whole * (double)self->samples)) / (LENGTH * LENGTH) : 0;
    }
    for (size_t i = 0; i < count; i++) {
        int16_t column[WLK_GUESSES];
        wlk_predict(model->predictor, &self->rows, i, byte, &x);
        for (size_t g = 0; g < WLK_GUESSES; g++) {
            column[g] = rounded((x.of[g] - mean[g]) * scale[g]);
        }
        for (size_t g = 0; g < WLK_GUESSES; g++) {
            rows[g * self->stride + i] = column[g];
        }
    }
}

static void raise_highest(const test *self, const wlk_attack_kernels *kernels, const int16_t *rows,
                          const double *gain, double highest[ROWS]) {
    for (size_t first = 0; first < WLK_GUESSES; first += WLK_DOT_ROWS) {
        for (size_t row = 0; row < ROWS; row += 2) {
            int32_t products[2][WLK_DOT_ROWS];
            kernels->dots(self->shuffled + row * self->stride, rows + first * self->stride,
                          self->stride, products);
            for (size_t i = 0; i < 2; i++) {
                for (size_t g = 0; g < WLK_DOT_ROWS; g++) {
                    double score = wlk_signed_for(self->config->sign, products[i][g] * gain[first + g]);
                    highest[row + i] = score > highest[row + i] ? score : highest[row + i];
                }
            }
        }
    }
}

wlk_status wlk_test_significance(const wlk_attack_config *config, wlk_correlation *const *models,
                                 unsigned model_count, unsigned chosen, const wlk_store *kept,
                                 const wlk_times *times, wlk_ranking *ranking, wlk_error *error) {
    test self = {.config = config, .rows = *kept, .samples = times->count};
    self.rows.count = times->count < times->capacity ? times->count : times->capacity;
    /* An odd number of cache lines, so that a column does not crowd into one cache set. */
    self.stride = ((self.rows.count + 31) / 32 | 1) * 32;
    int threads = config->threads < MOST_THREADS ? config->threads : MOST_THREADS;
    self.shuffled = calloc((ROWS + (size_t)threads * WLK_GUESSES) * self.stride, sizeof(int16_t));
    if (!self.shuffled) {
        return WLK_FAIL_MEMORY(error);
    }
    shuffle_times(&self, times);
    double highest[ROWS] = {0};
    bool calibrated[WLK_AES_BLOCK] = {false};
#pragma omp parallel for num_threads(threads) reduction(max : highest[:ROWS])
    for (int share = 0; share < threads; share++) {
        int16_t *rows = self.shuffled + (ROWS + (size_t)share * WLK_GUESSES) * self.stride;
        for (unsigned task = (unsigned)share; task < model_count * WLK_AES_BLOCK; task += (unsigned)threads) {
            unsigned byte = task % WLK_AES_BLOCK;
            const wlk_correlation *model = models[task / WLK_AES_BLOCK];
            double gain[WLK_GUESSES];
            standardise(&self, model, byte, rows, gain);
            raise_highest(&self, model->kernels, rows, gain, highest);
            if (model == models[chosen]) {
                calibrated[byte] = gain[wlk_ranking_leader(ranking, byte)] > 0;
            }
        }
    }
    free(self.shuffled);
    for (unsigned byte = 0; byte < WLK_AES_BLOCK; byte++) {
        double score = ranking->score[byte][wlk_ranking_leader(ranking, byte)] * sqrt((double)times->count);
        unsigned as_high = 0;
        for (size_t row = 0; row < SHUFFLES; row++) {
            as_high += highest[row] >= CLOSE * score;
        }
        ranking->significant[byte] = calibrated[byte] && ranking->tied[byte] == 1 && as_high <= MOST_AS_HIGH;
    }
    return WLK_OK;
}
