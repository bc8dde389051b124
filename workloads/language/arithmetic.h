/* The language's arithmetic on a whole warp. Every result is defined for every operand. */
#ifndef WLK_WORKLOADS_LANGUAGE_ARITHMETIC_H
#define WLK_WORKLOADS_LANGUAGE_ARITHMETIC_H

#include "workloads/language/program.h"

typedef union {
    int32_t i[WLK_WARP_SIZE];
    uint32_t u[WLK_WARP_SIZE];
    float f[WLK_WARP_SIZE];
} wlk_lanes;

/* For a step before WLK_DO_LOAD, in every lane. An int divided by 0 is the caller's to refuse. */
void wlk_lanes_compute(const wlk_step *step, const wlk_lanes *a, const wlk_lanes *b,
                       wlk_lanes *restrict result);

/* A bit for each lane that is not 0. */
uint32_t wlk_lanes_true(const wlk_lanes *lanes);

/* Copies the lanes that have a bit in `mask`. */
void wlk_lanes_merge(wlk_lanes *restrict to, const wlk_lanes *restrict from, uint32_t mask);

#endif
