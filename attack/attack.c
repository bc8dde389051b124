#include "attack/state.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_SAMPLES = 1024, BLOCK_BYTES = 8 << 20, KEPT_BYTES = 16 << 20 };

/* Squares of such times, and their sums, are still finite. */
static const double FARTHEST_TIME = 1e100;

const char *wlk_attacker_name(wlk_attacker attacker) {
    static const char *const names[] = {"auto", "baseline", "replay", "expected", "joint"};
    return names[attacker];
}

static const char *flaw_of(const wlk_attack_config *config) {
    unsigned size = config->block_bytes;
    unsigned bits = config->key_bits;
    if (config->lines < 1 || config->lines > WLK_MAX_LINES) {
        return "1 to 4096 lines in a sample";
    }
    if (size && (size < 16 || size > 256 || (size & (size - 1)))) {
        return "blocks of 16, 32, 64, 128 or 256 bytes";
    }
    if (config->subwarps.count < 1 || config->subwarps.count > WLK_WARP_SIZE) {
        return "1 to 32 subwarps";
    }
    if (config->buckets >> WLK_WARP_SIZE || (config->buckets && config->subwarps.count > 1)) {
        return "buckets of at most 32 accesses, and no subwarps beside them";
    }
    if (bits && bits != 128 && bits != 192 && bits != 256) {
        return "a key of 128, 192 or 256 bits";
    }
    return config->threads < 1 ? "at least one thread" : NULL;
}

static wlk_status set_up(wlk_attack_state *self, wlk_error *error) {
    const wlk_attack_config *config = &self->config;
    WLK_TRY(wlk_store_init(&self->kept, config->lines, WLK_SKETCH_TIMES, KEPT_BYTES, error));
    WLK_TRY(wlk_store_init(&self->block, config->lines, BLOCK_SAMPLES, BLOCK_BYTES, error));
    size_t sketched = self->kept.capacity < WLK_SKETCH_TIMES ? self->kept.capacity : WLK_SKETCH_TIMES;
    wlk_times_init(&self->times, sketched,
                   wlk_random_stream(config->seed, WLK_STREAM_PERMUTATION, config->trial, 0));
    wlk_model models[WLK_MAX_MODELS];
    self->model_count = wlk_list_models(config, models);
    for (unsigned i = 0; i < self->model_count; i++) {
        self->models[i] = wlk_correlation_create(config, &models[i]);
        if (!self->models[i]) {
            return WLK_FAIL_MEMORY(error);
        }
    }
    return WLK_OK;
}

wlk_status wlk_attack_create(wlk_attack_state **attack, const wlk_attack_config *config,
                             wlk_error *error) {
    *attack = NULL;
    const char *flaw = flaw_of(config);
    if (flaw) {
        return WLK_FAIL(error, WLK_BAD_USAGE, "the attack needs %s", flaw);
    }
    wlk_attack_state *self = calloc(1, sizeof *self);
    if (!self) {
        return WLK_FAIL_MEMORY(error);
    }
    self->config = *config;
    wlk_status status = set_up(self, error);
    if (status != WLK_OK) {
        wlk_attack_destroy(self);
        return status;
    }
    *attack = self;
    return WLK_OK;
}

void wlk_attack_destroy(wlk_attack_state *attack) {
    if (!attack) {
        return;
    }
    for (unsigned i = 0; i < attack->model_count; i++) {
        wlk_correlation_destroy(attack->models[i]);
    }
    wlk_store_free(&attack->kept);
    wlk_store_free(&attack->block);
    free(attack);
}

void wlk_attack_catch_up(wlk_attack_state *attack) {
    unsigned tasks = attack->model_count * WLK_AES_BLOCK;
    int threads = attack->config.threads < (int)tasks ? attack->config.threads : (int)tasks;
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (unsigned task = 0; task < tasks; task++) {
        wlk_correlation_add(attack->models[task / WLK_AES_BLOCK], &attack->block,
                            attack->correlated, task % WLK_AES_BLOCK);
    }
    attack->correlated = attack->block.count;
}

static void note_first(wlk_attack_state *self, const wlk_samples *samples) {
    self->first_time = samples->time[0];
    self->has_total = samples->total_time != NULL;
    self->first_total = self->has_total ? samples->total_time[0] : 0;
    self->has_pair = samples->plaintext != NULL;
    if (self->has_pair) {
        memcpy(self->plaintext, samples->plaintext, WLK_AES_BLOCK);
        memcpy(self->ciphertext, samples->ciphertext, WLK_AES_BLOCK);
    }
}

static wlk_status take(wlk_attack_state *self, const wlk_samples *sample, wlk_error *error) {
    double time = *sample->time - self->first_time;
    double other_time = sample->total_time ? *sample->total_time - self->first_total - time : 0;
    if (!(fabs(time) <= FARTHEST_TIME && fabs(other_time) <= 2 * FARTHEST_TIME)) {
        return WLK_FAIL(error, WLK_BAD_DATA,
                        "sample %" PRIu64 ": a time is not within 1e100 of the first",
                        self->times.count);
    }
    wlk_store *block = &self->block;
    size_t place = block->count++;
    block->time[place] = time;
    block->other_time[place] = other_time;
    if (self->config.attacker == WLK_ATTACKER_REPLAY) {
        wlk_replay(&self->config, self->times.count, sample->ciphertext,
                   wlk_store_text(block, place), &block->ends[place]);
    } else {
        memcpy(wlk_store_text(block, place), sample->ciphertext,
               (size_t)block->lines * WLK_LINE_BYTES);
    }
    wlk_store_copy_newest(&self->kept, block);
    wlk_times_add(&self->times, time);
    return WLK_OK;
}

wlk_status wlk_attack_add(wlk_attack_state *attack, const wlk_samples *samples, wlk_error *error) {
    if (samples->count == 0) {
        return WLK_OK;
    }
    if (attack->times.count == 0) {
        note_first(attack, samples);
    }
    if (samples->lines != attack->config.lines || attack->has_total != !!samples->total_time) {
        return WLK_FAIL(error, WLK_BAD_USAGE,
                        "every sample needs %u lines, and all or none a total time",
                        attack->config.lines);
    }
    for (size_t i = 0; i < samples->count; i++) {
        wlk_samples sample = wlk_samples_slice(samples, i, 1);
        WLK_TRY(take(attack, &sample, error));
        if (attack->block.count == attack->block.capacity) {
            wlk_attack_catch_up(attack);
            attack->block.count = 0;
            attack->correlated = 0;
        }
    }
    return WLK_OK;
}
