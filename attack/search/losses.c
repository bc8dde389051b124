#include "attack/search/losses.h"

#include "core/error.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

typedef struct {
    double score;
    int guess;
} candidate;

static int best_first(const void *first, const void *second) {
    const candidate *a = first;
    const candidate *b = second;
    if (a->score != b->score) {
        return a->score > b->score ? -1 : 1;
    }
    return a->guess - b->guess;
}

static wlk_status check_byte(const double *scores, size_t byte, wlk_error *error) {
    bool possible = false;
    for (int guess = 0; guess < 256; guess++) {
        if (fabs(scores[guess]) <= 1e300) {
            possible = true;
        } else if (scores[guess] != -HUGE_VAL) {
            return WLK_FAIL(error, WLK_BAD_USAGE,
                            "key byte %zu, guess %d: the score %g is out of range", byte, guess,
                            scores[guess]);
        }
    }
    return possible ? WLK_OK
                    : WLK_FAIL(error, WLK_BAD_USAGE, "key byte %zu has no possible guess", byte);
}

static void sort_byte(const double *scores, wlk_losses *losses) {
    candidate sorted[256];
    for (int guess = 0; guess < 256; guess++) {
        sorted[guess] = (candidate){scores[guess], guess};
    }
    qsort(sorted, 256, sizeof *sorted, best_first);
    losses->best = sorted[0].score;
    for (int i = 0; i < 256; i++) {
        losses->loss[i] = losses->best - sorted[i].score;
        losses->guess[i] = (uint8_t)sorted[i].guess;
    }
}

wlk_status wlk_losses_create(const double *scores, size_t bytes, wlk_losses **losses,
                             wlk_error *error) {
    if (bytes < 1 || bytes > WLK_SEARCH_MAX_BYTES) {
        return WLK_FAIL(error, WLK_BAD_USAGE, "a key has 1 to %d bytes, not %zu",
                        WLK_SEARCH_MAX_BYTES, bytes);
    }
    for (size_t byte = 0; byte < bytes; byte++) {
        WLK_TRY(check_byte(scores + 256 * byte, byte, error));
    }
    *losses = calloc(bytes, sizeof **losses);
    if (!*losses) {
        return WLK_FAIL_MEMORY(error);
    }
    for (size_t byte = 0; byte < bytes; byte++) {
        sort_byte(scores + 256 * byte, *losses + byte);
    }
    return WLK_OK;
}
