/* Which models an attacker tries, from what is public about the victim. */
#ifndef WLK_ATTACK_MODELS_H
#define WLK_ATTACK_MODELS_H

#include "attack/attack.h"

/* Three block sizes, two predictors, and two ways to combine warps. */
enum { WLK_MAX_MODELS = 12 };

/* The distinct models that the configured attacker tries; at least one. */
unsigned wlk_list_models(const wlk_attack_config *config, wlk_model models[WLK_MAX_MODELS]);

unsigned wlk_table_blocks(unsigned block_bytes);

/* Within one warp, blinding matters only if the warp is split. */
bool wlk_blinding_matters(const wlk_attack_config *config);

/* The smallest bucket that holds 1 .. 32 accesses; their own number if none does. */
unsigned wlk_bucket_for(uint64_t buckets, unsigned accesses);

/* The threads worth starting for so many tasks. */
static inline unsigned wlk_threads_for(const wlk_attack_config *config, unsigned tasks) {
    return (unsigned)config->threads < tasks ? (unsigned)config->threads : tasks;
}

#endif
