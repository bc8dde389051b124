#include "workloads/trace/ranges.h"

#include <string.h>

static uint64_t end_of(wlk_range range) {
    return range.start + range.bytes;
}

static wlk_range span(wlk_range a, wlk_range b) {
    uint64_t start = a.start < b.start ? a.start : b.start;
    return (wlk_range){start, (end_of(a) > end_of(b) ? end_of(a) : end_of(b)) - start};
}

/* Puts `range` in the place of the items from `first` up to but not including `after`. */
static void replace(wlk_ranges *ranges, unsigned first, unsigned after, wlk_range range) {
    memmove(&ranges->items[first + 1], &ranges->items[after],
            (ranges->count - after) * sizeof range);
    ranges->items[first] = range;
    ranges->count = ranges->count + 1 - (after - first);
}

static void fill_smallest_gap(wlk_ranges *ranges) {
    const wlk_range *items = ranges->items;
    unsigned best = 0;
    for (unsigned i = 1; i + 1 < ranges->count; i++) {
        if (items[i + 1].start - end_of(items[i]) < items[best + 1].start - end_of(items[best])) {
            best = i;
        }
    }
    replace(ranges, best, best + 2, span(items[best], items[best + 1]));
}

void wlk_ranges_add(wlk_ranges *ranges, wlk_range range) {
    if (range.bytes == 0) {
        return;
    }
    unsigned first = 0;
    while (first < ranges->count && end_of(ranges->items[first]) < range.start) {
        first++;
    }
    unsigned after = first;
    for (; after < ranges->count && ranges->items[after].start <= end_of(range); after++) {
        range = span(range, ranges->items[after]);
    }
    replace(ranges, first, after, range);
    if (ranges->count > WLK_MAX_RANGES) {
        fill_smallest_gap(ranges);
    }
}

uint64_t wlk_ranges_bytes(const wlk_ranges *ranges) {
    uint64_t bytes = 0;
    for (unsigned i = 0; i < ranges->count; i++) {
        bytes += ranges->items[i].bytes;
    }
    return bytes;
}
