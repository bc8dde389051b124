/* Runs a program on device memory, one warp instruction at a time, in the order a GPU asks. */
#ifndef WLK_WORKLOADS_LANGUAGE_INTERPRETER_H
#define WLK_WORKLOADS_LANGUAGE_INTERPRETER_H

#include "workloads/language/program.h"
#include "workloads/workload.h"

typedef union {
    uint64_t pointer; /* for a buffer parameter */
    wlk_word number;
} wlk_argument;

typedef struct {
    const wlk_program *program;
    wlk_argument arguments[WLK_MAX_PARAMETERS];
    unsigned threads;         /* 1 .. INT32_MAX */
    unsigned warps_per_block; /* 1 .. 32 */
    uint64_t budget;          /* the most warp instructions that it may run */
    wlk_memory *memory;
} wlk_call;

/*
 * Makes the launch through `runner`, with the host copies that the buffers are marked with.
 * What the kernel does wrong is bad data.
 */
wlk_status wlk_interpret(const wlk_call *call, const wlk_runner *runner, wlk_error *error);

#endif
