/* The union of any number of ranges, in bounded memory. */
#ifndef WLK_WORKLOADS_TRACE_RANGES_H
#define WLK_WORKLOADS_TRACE_RANGES_H

#include "gpu/kernel.h"

enum { WLK_MAX_RANGES = 256 };

/* Rising, and with a gap between any two. Starts as zeros. */
typedef struct {
    unsigned count;
    wlk_range items[WLK_MAX_RANGES + 1];
} wlk_ranges;

/* Where that would make too many ranges, the smallest gap is filled in. */
void wlk_ranges_add(wlk_ranges *ranges, wlk_range range);

uint64_t wlk_ranges_bytes(const wlk_ranges *ranges);

#endif
