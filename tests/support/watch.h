/* Runs the AES kernel and keeps every memory instruction with the accesses that it made. */
#ifndef WLK_TESTS_WATCH_H
#define WLK_TESTS_WATCH_H

#include "gpu/gpu.h"
#include "tests/support/support.h"
#include "workloads/aes/kernel.h"

/* One warp of AES-128: the plaintext, 4 key words, ten rounds of 20 loads, and the store. */
enum { WARP_STEPS = 206, LAST_ROUND_STEP = 185, WATCH_WARPS = 3 };

typedef struct {
    wlk_aes_key key;
    unsigned lines;
    uint8_t plaintext[WATCH_WARPS * 512], ciphertext[WATCH_WARPS * 512];
    unsigned count;
    wlk_instruction instructions[WATCH_WARPS * WARP_STEPS];
    wlk_accesses accesses[WATCH_WARPS * WARP_STEPS];
    wlk_launch_result result;

    wlk_gpu *gpu;
    wlk_aes_kernel *kernel;
    wlk_hooks defense;
} watch;

/* With count timing unless `settings` say otherwise, so that warps run one after the other. */
watch *watch_create(const char *settings);
void watch_launch(watch *run, uint64_t sample);
void watch_destroy(watch *run);

#endif
