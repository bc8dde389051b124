#include "attack/predictor.h"

#include "attack/means.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { N = WLK_WARP_SIZE };

typedef enum {
    COUNT,        /* the subwarps are known, or drawn by the attacker */
    WARP_MEAN,    /* RTS: each warp's lanes fall into subwarps at random */
    RUN_MEAN,     /* RSS without RTS: subwarps are runs of random lengths */
    BLINDED_MEAN, /* lines fall into warps at random */
} method;

struct wlk_predictor {
    wlk_xor_table planes[WLK_MAX_BLOCKS / 8];
    const wlk_attack_kernels *kernels;
    const uint8_t *sbox;
    wlk_model model;
    method method;
    bool whole_warps; /* counted with no subwarps */
    unsigned lines, blocks;
    int32_t unit;
    wlk_subwarp_ends ends;
    int32_t padded[N + 1];             /* by the number of real accesses */
    uint8_t block_of[WLK_GUESSES];     /* by ciphertext byte ^ guess */
    int32_t cost[N][N + 1];            /* of a lane, by 1 + the last lane before it in its block */
    int32_t weight[WLK_MAX_LINES + 1]; /* of a block, by the lines in it */
    int32_t base;                      /* blinded and padded: the mean is this less the weights */
};

static method method_for(const wlk_attack_config *config, const wlk_model *model) {
    const wlk_subwarp_rule *rule = &config->subwarps;
    if (model->predictor != WLK_ATTACKER_EXPECTED) {
        return COUNT;
    }
    if (wlk_blinding_matters(config)) {
        return BLINDED_MEAN;
    }
    if (rule->count > 1 && rule->random_threads) {
        return WARP_MEAN;
    }
    return rule->count > 1 && rule->sizes != WLK_SIZES_FIXED ? RUN_MEAN : COUNT;
}

static void prepare_count(wlk_predictor *self, const wlk_attack_config *config) {
    wlk_subwarp_rule rule = {
        .count = self->model.predictor == WLK_ATTACKER_EXPECTED ? config->subwarps.count : 1};
    uint64_t masks[N];
    wlk_subwarps_draw(&rule, N, NULL, masks);
    self->ends = wlk_ends_of(masks, rule.count, self->lines);
    self->unit = 1;
    for (unsigned accesses = 1; accesses <= N; accesses++) {
        self->padded[accesses] = (int32_t)wlk_bucket_for(config->buckets, accesses);
    }
    for (unsigned row = 0; row < 32; row++) {
        for (unsigned x = 0; x < WLK_GUESSES; x++) {
            unsigned block = self->block_of[x ^ row];
            self->planes[block / 8].at[row][x] = (uint8_t)(1U << block % 8);
        }
    }
}

static void prepare_weights(wlk_predictor *self, const wlk_attack_config *config) {
    unsigned lines = self->method == WARP_MEAN ? N : self->lines;
    double weight[WLK_MAX_LINES + 1];
    double scale = self->unit;
    if (self->model.padded) {
        wlk_single_block_weights(lines, weight);
        scale *= self->padded[2] - self->padded[1];
        self->base = (int32_t)((lines + N - 1) / N) * self->padded[2] * self->unit;
    } else {
        wlk_block_weights(&config->subwarps, lines, weight);
    }
    for (unsigned n = 0; n <= lines; n++) {
        self->weight[n] = (int32_t)lround(scale * weight[n]);
    }
}

static void prepare_costs(wlk_predictor *self, const wlk_attack_config *config) {
    double apart[N][N];
    wlk_chances_apart(&config->subwarps, apart);
    for (unsigned lane = 0; lane < N; lane++) {
        self->cost[lane][0] = self->unit;
        for (unsigned before = 0; before < lane; before++) {
            self->cost[lane][before + 1] = (int32_t)lround(self->unit * apart[lane][before]);
        }
    }
}

wlk_predictor *wlk_predictor_create(const wlk_attack_config *config, const wlk_model *model) {
    wlk_predictor *self = aligned_alloc(_Alignof(wlk_predictor), sizeof *self);
    if (!self) {
        return NULL;
    }
    memset(self, 0, sizeof *self);
    const wlk_aes_tables *tables = wlk_aes_get_tables();
    self->kernels = wlk_attack_kernels_for(config->isa);
    self->sbox = tables->sbox;
    self->model = *model;
    self->method = method_for(config, model);
    self->lines = config->lines;
    self->blocks = wlk_table_blocks(model->block_bytes);
    for (unsigned x = 0; x < WLK_GUESSES; x++) {
        self->block_of[x] = (uint8_t)(tables->inverse_sbox[x] * self->blocks / WLK_GUESSES);
    }
    self->whole_warps = model->predictor == WLK_ATTACKER_BASELINE ||
                        (self->method == COUNT && config->subwarps.count == 1);
    prepare_count(self, config);
    if (self->method == COUNT) {
        return self;
    }
    /* No warp makes more than 32 accesses, so a launch stays within 2^30 units. */
    self->unit = (int32_t)((1U << 25) / ((self->lines + N - 1) / N));
    if (self->method == RUN_MEAN) {
        prepare_costs(self, config);
    } else {
        prepare_weights(self, config);
    }
    return self;
}

int32_t wlk_predictor_unit(const wlk_predictor *predictor) {
    return predictor->unit;
}

static void mean_of_runs(const wlk_predictor *self, const uint8_t *bytes, unsigned lanes,
                         wlk_prediction *out) {
    uint8_t latest[WLK_GUESSES][WLK_MAX_BLOCKS] = {{0}};
    memset(out, 0, sizeof *out);
    for (unsigned lane = 0; lane < lanes; lane++) {
        unsigned c = bytes[lane];
        for (unsigned g = 0; g < WLK_GUESSES; g++) {
            uint8_t *slot = &latest[g][self->block_of[c ^ g]];
            out->of[g] += self->cost[lane][*slot];
            *slot = (uint8_t)(lane + 1);
        }
    }
}

static void mean_of_blocks(const wlk_predictor *self, const uint8_t *bytes, unsigned lines,
                           wlk_prediction *out) {
    wlk_tallies part;
    if (lines <= WLK_TALLY_LINES) {
        self->kernels->tally(bytes, lines, self->sbox, self->blocks, &part);
        self->kernels->weigh(&part, self->blocks, self->weight, out);
        return;
    }
    uint16_t whole[WLK_MAX_BLOCKS][WLK_GUESSES] = {{0}};
    for (size_t first = 0; first < lines; first += WLK_TALLY_LINES) {
        size_t some = lines - first < WLK_TALLY_LINES ? lines - first : WLK_TALLY_LINES;
        self->kernels->tally(bytes + first, (unsigned)some, self->sbox, self->blocks, &part);
        for (size_t b = 0; b < self->blocks; b++) {
            for (size_t g = 0; g < WLK_GUESSES; g++) {
                whole[b][g] += part.of[b][g];
            }
        }
    }
    memset(out, 0, sizeof *out);
    for (size_t b = 0; b < self->blocks; b++) {
        for (size_t g = 0; g < WLK_GUESSES; g++) {
            out->of[g] += self->weight[whole[b][g]];
        }
    }
}

/* One warp of each of `count` samples, from line `line` on. */
static void predict_warp(const wlk_predictor *self, const wlk_store *store, size_t first,
                         size_t count, size_t line, unsigned byte, wlk_prediction *out) {
    const uint8_t *bytes = wlk_store_bytes(store, first, byte) + line;
    size_t stride = (size_t)self->lines * WLK_LINE_BYTES;
    unsigned lanes = self->lines - line < N ? self->lines - (unsigned)line : N;
    unsigned planes = (self->blocks + 7) / 8;
    /* A tile costs each sample as many loads as 32 lanes of one plane. */
    bool tiled = self->whole_warps && count == WLK_TILE && lanes * planes > N;
    if (tiled) {
        self->kernels->count_tile(bytes, stride, lanes, self->sbox, self->blocks, out);
    }
    for (size_t i = 0; i < count; i++, bytes += stride) {
        if (self->method == WARP_MEAN) {
            mean_of_blocks(self, bytes, lanes, &out[i]);
        } else if (self->method == RUN_MEAN) {
            mean_of_runs(self, bytes, lanes, &out[i]);
        } else if (!tiled) {
            bool replay = self->model.predictor == WLK_ATTACKER_REPLAY;
            wlk_subwarp_ends ends = replay ? store->ends[first + i] : self->ends;
            self->kernels->count(self->planes, planes, bytes, lanes == N ? ends.full : ends.partial,
                                 &out[i]);
        }
        for (size_t g = 0; self->model.padded && g < WLK_GUESSES; g++) {
            out[i].of[g] = self->padded[out[i].of[g]];
        }
    }
}

size_t wlk_predict(const wlk_predictor *predictor, const wlk_store *store, size_t first,
                   unsigned byte, wlk_prediction out[WLK_TILE]) {
    size_t count = store->count - first < WLK_TILE ? store->count - first : WLK_TILE;
    if (predictor->method == BLINDED_MEAN) {
        for (size_t i = 0; i < count; i++) {
            mean_of_blocks(predictor, wlk_store_bytes(store, first + i, byte), predictor->lines,
                           &out[i]);
            for (size_t g = 0; predictor->model.padded && g < WLK_GUESSES; g++) {
                out[i].of[g] = predictor->base - out[i].of[g];
            }
        }
        return count;
    }
    bool sum = predictor->model.warps == WLK_WARPS_SUM;
    predict_warp(predictor, store, first, count, 0, byte, out);
    for (size_t line = N; line < predictor->lines; line += N) {
        wlk_prediction warp[WLK_TILE];
        predict_warp(predictor, store, first, count, line, byte, warp);
        for (size_t i = 0; i < count; i++) {
            for (size_t g = 0; g < WLK_GUESSES; g++) {
                int32_t larger = warp[i].of[g] > out[i].of[g] ? warp[i].of[g] : out[i].of[g];
                out[i].of[g] = sum ? out[i].of[g] + warp[i].of[g] : larger;
            }
        }
    }
    return count;
}
