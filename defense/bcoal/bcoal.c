#include "defense/bcoal/bcoal.h"

#include <stdlib.h>

typedef struct {
    wlk_defense defense;
    unsigned block_shift;
    const wlk_kernel *kernel;
    wlk_random random;
} bcoal;

/* Where padding may go: the blocks of some ranges, numbered through. */
typedef struct {
    const wlk_range *ranges;
    unsigned range_count;
    uint64_t count;
} block_span;

static wlk_status parse(const uint64_t *numbers, unsigned count, const wlk_settings *settings,
                        unsigned warp_size, wlk_defense *defense, wlk_error *error) {
    for (unsigned i = 0; i < count; i++) {
        if (numbers[i] < 1 || numbers[i] > warp_size) {
            return WLK_FAIL(error, WLK_BAD_USAGE,
                            "a bucket holds 1 to %u accesses; use the number of blocks in a table, "
                            "or %u if that is less",
                            warp_size, warp_size);
        }
        if (defense->buckets >> (numbers[i] - 1) & 1) {
            return WLK_FAIL(error, WLK_BAD_USAGE, "bucket %u is given twice", (unsigned)numbers[i]);
        }
        defense->buckets |= UINT64_C(1) << (numbers[i] - 1);
    }
    defense->padding = (wlk_padding)wlk_choice(settings, WLK_SET_PADDING);
    defense->padding_last = wlk_choice(settings, WLK_SET_PADDING_ORDER) == 1;
    return WLK_OK;
}

/* A block that two ranges share belongs to the first. */
static uint64_t blocks_of(const block_span *span, unsigned index, unsigned shift, uint64_t *first) {
    const wlk_range *range = &span->ranges[index];
    *first = range->start >> shift;
    *first += index > 0 && (range[-1].start + range[-1].bytes - 1) >> shift == *first;
    return range->bytes ? ((range->start + range->bytes - 1) >> shift) + 1 - *first : 0;
}

static block_span padding_source(const bcoal *unit, unsigned section) {
    block_span span = {unit->kernel->application, unit->kernel->application_count, 0};
    if (unit->defense.padding == WLK_PAD_SECTION) {
        span.range_count = wlk_section_ranges(unit->kernel, section, &span.ranges);
    }
    for (unsigned i = 0; i < span.range_count; i++) {
        uint64_t first = 0;
        span.count += blocks_of(&span, i, unit->block_shift, &first);
    }
    return span;
}

static uint64_t block_at(const block_span *span, uint64_t number, unsigned shift) {
    uint64_t first = 0;
    for (unsigned i = 0; i < span->range_count; i++) {
        uint64_t count = blocks_of(span, i, shift, &first);
        if (number < count) {
            break;
        }
        number -= count;
    }
    return first + number;
}

/* The bucket for a load of `accesses`, or why there is none. `fitting` is one that would do. */
static wlk_status choose_bucket(const bcoal *unit, unsigned section, uint64_t blocks,
                                unsigned accesses, unsigned fitting, unsigned *bucket,
                                wlk_error *error) {
    const wlk_defense *defense = &unit->defense;
    const wlk_kernel *kernel = unit->kernel;
    const char *where =
        section < kernel->section_count ? kernel->sections[section].name : "the kernel";
    uint64_t large_enough = defense->buckets >> (accesses - 1);
    if (!large_enough) {
        return WLK_FAIL(error, WLK_BAD_USAGE,
                        "%s: a load in %s can make %u accesses, more than any bucket; use a "
                        "bucket of %u",
                        defense->name, where, accesses, fitting);
    }
    *bucket = accesses + (unsigned)__builtin_ctzll(large_enough);
    if (defense->padding != WLK_PAD_DUPLICATE && *bucket > accesses && *bucket > blocks) {
        return WLK_FAIL(error, WLK_BAD_USAGE,
                        "%s: a bucket of %u is larger than the %u blocks that pad loads in %s; use "
                        "a bucket of %u, or padding = duplicate",
                        defense->name, *bucket, (unsigned)blocks, where, fitting);
    }
    return WLK_OK;
}

static bool holds(const wlk_accesses *accesses, uint64_t block, unsigned shift) {
    for (unsigned i = 0; i < accesses->count; i++) {
        if (accesses->items[i].address >> shift == block) {
            return true;
        }
    }
    return false;
}

/* A whole block that the load does not touch yet, uniform among those of `source`. */
static wlk_access draw_unique(bcoal *unit, block_span source, const wlk_accesses *accesses) {
    uint32_t choices = source.count < UINT32_MAX ? (uint32_t)source.count : UINT32_MAX;
    uint64_t block = 0;
    do {
        block = block_at(&source, wlk_random_below(&unit->random, choices), unit->block_shift);
    } while (holds(accesses, block, unit->block_shift));
    return (wlk_access){block << unit->block_shift, (uint16_t)(1U << unit->block_shift), 0};
}

static void sort_highest_first(wlk_accesses *accesses, unsigned sorted) {
    for (unsigned i = sorted; i < accesses->count; i++) {
        wlk_access moving = accesses->items[i];
        unsigned place = i;
        for (; place > 0 && accesses->items[place - 1].address < moving.address; place--) {
            accesses->items[place] = accesses->items[place - 1];
        }
        accesses->items[place] = moving;
    }
}

static wlk_status pad(void *state, const wlk_instruction *instruction, wlk_accesses *accesses,
                      wlk_error *error) {
    bcoal *unit = state;
    unsigned real = accesses->count;
    if (instruction->op != WLK_OP_LOAD || real == 0) {
        return WLK_OK;
    }
    unsigned bucket = 0;
    block_span source = padding_source(unit, instruction->section);
    /* Later loads may be larger still, so only a whole warp's worth is sure to hold them. */
    bool too_small = !(unit->defense.buckets >> (real - 1));
    WLK_TRY(choose_bucket(unit, instruction->section, source.count, real,
                          too_small && real < WLK_WARP_SIZE ? WLK_WARP_SIZE : real, &bucket,
                          error));
    while (accesses->count < bucket) {
        wlk_access extra = unit->defense.padding == WLK_PAD_DUPLICATE
                               ? accesses->items[wlk_random_below(&unit->random, real)]
                               : draw_unique(unit, source, accesses);
        extra.traffic = WLK_TRAFFIC_PADDED;
        accesses->items[accesses->count++] = extra;
    }
    if (!unit->defense.padding_last) {
        sort_highest_first(accesses, real);
    }
    return WLK_OK;
}

static void begin_launch(void *state, const wlk_kernel *kernel, wlk_random random) {
    bcoal *unit = state;
    unit->kernel = kernel;
    unit->random = random;
}

/* Refuses before the first launch, so that success never hangs on the luck of the plaintexts. */
static wlk_status check_sections(const bcoal *unit, wlk_error *error) {
    const wlk_kernel *kernel = unit->kernel;
    unsigned fitting = 0;
    for (unsigned section = 0; section < kernel->section_count; section++) {
        unsigned most = kernel->sections[section].most_accesses;
        fitting = most > fitting ? most : fitting;
    }
    for (unsigned section = 0; section < kernel->section_count; section++) {
        unsigned most = kernel->sections[section].most_accesses;
        unsigned bucket = 0;
        if (most > 0) {
            WLK_TRY(choose_bucket(unit, section, padding_source(unit, section).count, most, fitting,
                                  &bucket, error));
        }
    }
    return WLK_OK;
}

static wlk_status attach(const wlk_defense *defense, const wlk_kernel *kernel, unsigned block_bytes,
                         wlk_hooks *hooks, wlk_error *error) {
    bcoal checked = {
        .defense = *defense, .block_shift = (unsigned)__builtin_ctz(block_bytes), .kernel = kernel};
    WLK_TRY(check_sections(&checked, error));
    bcoal *unit = malloc(sizeof *unit);
    if (!unit) {
        return WLK_FAIL_MEMORY(error);
    }
    *unit = checked;
    unit->kernel = NULL;
    *hooks = (wlk_hooks){.state = unit, .begin_launch = begin_launch, .pad = pad};
    return WLK_OK;
}

const wlk_scheme wlk_bcoal = {"bcoal", "bcoal:B1,B2,...", parse, attach};
