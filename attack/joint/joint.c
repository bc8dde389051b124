#include "attack/joint/joint.h"

#include "attack/ranking.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_SWEEPS = 60, LATER_SWEEPS = 8, FEWEST_SAMPLES = 4 };

/* The fit has settled once a sweep moves it by less than this share of the noise variance. */
static const double SETTLED = 1e-3;

/* One signal while a block is fitted. */
typedef struct {
    wlk_signal signal;
    wlk_moments earlier[WLK_AES_BLOCK];
    double part[WLK_AES_BLOCK][WLK_JOINT_SAMPLES]; /* what each byte is believed to add */
    double doubt[WLK_AES_BLOCK];                   /* the mean variance of that belief */
    wlk_slope_votes votes;
    double moved;
    /* Of the byte in hand. */
    double target[WLK_JOINT_SAMPLES]; /* the signal less the other bytes' parts */
    double noise;
    wlk_slopes slopes;
} channel;

struct wlk_joint_work {
    const wlk_attack_kernels *kernels;
    size_t count;
    wlk_modes modes;
    double covariate[WLK_JOINT_SAMPLES];
    channel channels[WLK_SIGNALS];
    double x_variance[WLK_AES_BLOCK];
    wlk_centred x[]; /* [byte][sample] */
};

wlk_joint_work *wlk_joint_work_create(size_t samples) {
    return aligned_alloc(_Alignof(wlk_joint_work),
                         sizeof(wlk_joint_work) + WLK_AES_BLOCK * samples * sizeof(wlk_centred));
}

static void predict_block(wlk_joint_work *work, const wlk_predictor *predictor,
                          const wlk_store *block, unsigned byte) {
    wlk_centred *x = work->x + byte * work->count;
    float scale = 1 / (float)wlk_predictor_unit(predictor);
    float sum[WLK_GUESSES] = {0};
    float squares[WLK_GUESSES] = {0};
    wlk_prediction raw[WLK_TILE];
    wlk_predict(predictor, block, 0, byte, raw);
    wlk_prediction origin = raw[0];
    for (size_t i = 0; i < work->count; i++) {
        if (i > 0 && i % WLK_TILE == 0) {
            wlk_predict(predictor, block, i, byte, raw);
        }
        for (size_t g = 0; g < WLK_GUESSES; g++) {
            x[i].of[g] = (float)(raw[i % WLK_TILE].of[g] - origin.of[g]) * scale;
            sum[g] += x[i].of[g];
        }
    }
    float share = 1 / (float)work->count;
    for (size_t i = 0; i < work->count; i++) {
        for (size_t g = 0; g < WLK_GUESSES; g++) {
            x[i].of[g] -= sum[g] * share;
            squares[g] += x[i].of[g] * x[i].of[g];
        }
    }
    work->x_variance[byte] = 0;
    for (size_t g = 0; g < WLK_GUESSES; g++) {
        work->x_variance[byte] += squares[g] * share / WLK_GUESSES;
    }
}

/* Sets the byte's moments to those of the earlier blocks and of this one as it now stands.
 * `example` gets the residuals at the size that they have in a correlation. */
static void measure(const wlk_joint_work *work, channel *self, unsigned byte, wlk_moments *moments,
                    float *example) {
    const wlk_signal *signal = &self->signal;
    double noise = wlk_signal_noise(signal);
    self->noise = fmax(noise - self->doubt[byte], 0.5 * noise);
    for (size_t i = 0; i < work->count; i++) {
        self->target[i] = signal->residual[i] + self->part[byte][i];
    }
    double mean = wlk_signal_mean(signal, self->target);
    double deviation = sqrt(self->noise);
    double weights = 0;
    float weight[WLK_JOINT_SAMPLES];
    float weighted[WLK_JOINT_SAMPLES];
    *moments = self->earlier[byte];
    for (size_t i = 0; i < work->count; i++) {
        double standard = (self->target[i] - mean) / deviation;
        weight[i] = (float)signal->weight[i];
        weighted[i] = (float)(signal->weight[i] * standard);
        example[i] = (float)(sqrt(signal->weight[i]) * standard);
        weights += weight[i];
        moments->rr += signal->weight[i] * standard * standard;
    }
    wlk_weighted_sums sums;
    work->kernels->weighted_sums(work->x + byte * work->count, weight, weighted, work->count,
                                 &sums);
    for (unsigned g = 0; g < WLK_GUESSES; g++) {
        double spread = sums.xx[g] - (double)sums.x[g] * sums.x[g] / weights;
        /* Less than this is the rounding of a prediction that is constant where it has weight. */
        if (spread > 1e-4 * sums.xx[g]) {
            moments->xr[g] += sums.xr[g] / deviation;
            moments->xx[g] += spread / self->noise;
        }
    }
}

/* A byte that is known, and adds more than the rest together, gets a response of any shape. */
static void free_response(const wlk_joint_work *work, const channel *self, unsigned byte,
                          const double *chance, double *part) {
    for (unsigned g = 0; g < WLK_GUESSES; g++) {
        if (chance[g] > 0.999 &&
            self->slopes.square[g] * work->x_variance[byte] > 0.5 * self->signal.variance) {
            double x[WLK_JOINT_SAMPLES];
            for (size_t i = 0; i < work->count; i++) {
                x[i] = work->x[byte * work->count + i].of[g];
            }
            wlk_signal_fit_levels(&self->signal, x, self->target, part);
        }
    }
}

/*
 * Replaces the byte's part by its posterior mean, less the pull that each sample had on that mean
 * (the Onsager term of approximate message passing). Without it, the bytes would confirm each
 * other's mistakes.
 */
static void explain(const wlk_joint_work *work, channel *self, unsigned byte,
                    const double *chance) {
    wlk_signal *signal = &self->signal;
    double deviation = sqrt(self->noise);
    wlk_centred slope;
    wlk_centred square;
    for (unsigned g = 0; g < WLK_GUESSES; g++) {
        double kept = chance[g] > 1e-12 ? chance[g] : 0;
        slope.of[g] = (float)(kept * self->slopes.slope[g] / deviation);
        square.of[g] = (float)(kept * self->slopes.square[g] / self->noise);
    }
    float mean[WLK_JOINT_SAMPLES];
    float second[WLK_JOINT_SAMPLES];
    double part[WLK_JOINT_SAMPLES];
    work->kernels->blend(work->x + byte * work->count, work->count, &slope, &square, mean, second);
    self->doubt[byte] = 0;
    for (size_t i = 0; i < work->count; i++) {
        double doubt = fmax(0, second[i] - (double)mean[i] * mean[i]) * signal->weight[i];
        part[i] = mean[i] * deviation;
        part[i] -= fmin(doubt, 0.5) * (self->target[i] - part[i]);
        self->doubt[byte] += doubt * self->noise / (double)work->count;
    }
    free_response(work, self, byte, chance, part);
    for (size_t i = 0; i < work->count; i++) {
        double step = part[i] - self->part[byte][i];
        self->part[byte][i] = part[i];
        signal->residual[i] -= step;
        self->moved += signal->weight[i] * step * step / (double)work->count;
    }
}

static void update_byte(wlk_joint *joint, wlk_joint_work *work, unsigned byte) {
    double *log_likelihood = joint->log_likelihood[byte];
    memset(log_likelihood, 0, WLK_GUESSES * sizeof *log_likelihood);
    for (unsigned kind = 0; kind < WLK_SIGNALS; kind++) {
        channel *self = &work->channels[kind];
        if (self->signal.count) {
            float example[WLK_JOINT_SAMPLES];
            measure(work, self, byte, &joint->moments[kind][byte], example);
            if (work->count >= joint->example_count[kind]) {
                joint->example_count[kind] = work->count;
                memcpy(joint->example[kind][byte], example, work->count * sizeof *example);
            }
        }
        if (joint->used[kind] > 0) {
            wlk_slopes_infer(&joint->prior[kind], &joint->moments[kind][byte], &self->slopes);
            for (unsigned g = 0; g < WLK_GUESSES; g++) {
                log_likelihood[g] += self->slopes.log_likelihood[g];
            }
        }
    }
    double chance[WLK_GUESSES];
    double scale = wlk_log_mean_exp(log_likelihood);
    for (unsigned g = 0; g < WLK_GUESSES; g++) {
        chance[g] = exp(log_likelihood[g] - scale) / WLK_GUESSES;
    }
    for (channel *self = work->channels; self < work->channels + WLK_SIGNALS; self++) {
        if (self->signal.count) {
            wlk_slopes_vote(&self->slopes, chance, &self->votes);
            explain(work, self, byte, chance);
        }
    }
}

/* Updates every byte once. True if that changed little. */
static bool sweep(wlk_joint *joint, wlk_joint_work *work, bool search) {
    for (unsigned kind = 0; kind < WLK_SIGNALS; kind++) {
        channel *self = &work->channels[kind];
        self->votes = (wlk_slope_votes){0};
        self->moved = 0;
        if (search && self->signal.count) {
            for (unsigned byte = 0; byte < WLK_AES_BLOCK; byte++) {
                float example[WLK_JOINT_SAMPLES];
                measure(work, self, byte, &joint->moments[kind][byte], example);
            }
            wlk_slope_prior_search(&joint->prior[kind], joint->moments[kind]);
        }
    }
    for (unsigned byte = 0; byte < WLK_AES_BLOCK; byte++) {
        update_byte(joint, work, byte);
    }
    bool settled = true;
    for (unsigned kind = 0; kind < WLK_SIGNALS; kind++) {
        channel *self = &work->channels[kind];
        if (self->signal.count) {
            wlk_slope_prior_update(&joint->prior[kind], &self->votes);
            wlk_signal_clean(&self->signal);
            settled = settled && self->moved < SETTLED * wlk_signal_noise(&self->signal);
        }
    }
    return settled;
}

/* False if the block has nothing to fit. */
static bool start_block(wlk_joint *joint, const wlk_attack_config *config,
                        const wlk_predictor *predictor, const wlk_store *block, bool regress,
                        wlk_joint_work *work) {
    work->kernels = wlk_attack_kernels_for(config->isa);
    work->count = block->count;
    double adjusted[WLK_JOINT_SAMPLES];
    const double *time = regress ? adjusted : block->time;
    if (regress) {
        wlk_regress_out(block->time, block->other_time, block->count, work->covariate, adjusted);
    }
    wlk_find_modes(time, block->count, &work->modes);
    if (work->modes.resolution == 0) {
        return false;
    }
#pragma omp parallel for num_threads(wlk_threads_for(config, WLK_AES_BLOCK))
    for (unsigned byte = 0; byte < WLK_AES_BLOCK; byte++) {
        predict_block(work, predictor, block, byte);
    }

    double x_variance = 0;
    for (unsigned byte = 0; byte < WLK_AES_BLOCK; byte++) {
        x_variance += work->x_variance[byte] / WLK_AES_BLOCK;
    }
    for (unsigned kind = 0; kind < WLK_SIGNALS && x_variance > 0; kind++) {
        channel *self = &work->channels[kind];
        wlk_signal_init(&self->signal, kind, time, block->count, &work->modes,
                        regress ? work->covariate : NULL);
        memcpy(self->earlier, joint->moments[kind], sizeof self->earlier);
        memset(self->part, 0, sizeof self->part);
        memset(self->doubt, 0, sizeof self->doubt);
        if (joint->used[kind] == 0) {
            /* A lookup that caused all the variance would be two deviations out. */
            double wide = self->signal.variance / x_variance / 4;
            joint->prior[kind] = (wlk_slope_prior){0.8, 0, 0, wide, config->sign};
        }
        joint->used[kind] += (double)self->signal.count;
    }
    return x_variance > 0;
}

void wlk_joint_add(wlk_joint *joint, const wlk_attack_config *config,
                   const wlk_predictor *predictor, const wlk_store *block, bool regress,
                   wlk_joint_work *work) {
    joint->samples += block->count;
    if (block->count < FEWEST_SAMPLES ||
        !start_block(joint, config, predictor, block, regress, work)) {
        return;
    }
    /* Each block matters less than the one before, so the common slope is sought ever more rarely.
     */
    bool first = joint->blocks++ == 0;
    bool search = (joint->blocks & (joint->blocks - 1)) == 0;
    for (unsigned done = 0; done < (first ? FIRST_SWEEPS : LATER_SWEEPS); done++) {
        /* Again once a dominant byte is out of the way. */
        bool again = first && done == 3;
        if (sweep(joint, work, again || (search && done == 0)) && (!first || done > 3)) {
            break;
        }
    }
}
