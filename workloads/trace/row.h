/* One row of a trace, as an instruction for the emulator. */
#ifndef WLK_WORKLOADS_TRACE_ROW_H
#define WLK_WORKLOADS_TRACE_ROW_H

#include "gpu/kernel.h"
#include "workloads/trace/header.h"

/* Global addresses and host copies lie below this, so that no sum of ours can wrap. */
#define WLK_TRACE_ADDRESS_END (UINT64_C(1) << 62)

/* A load or store that this gives has an active lane. The message names no file or line. */
wlk_status wlk_trace_row_parse(const char *text, const wlk_trace_header *header,
                               wlk_instruction *instruction, wlk_error *error);

#endif
