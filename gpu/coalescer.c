#include "gpu/coalescer.h"

/* An instruction's blocks, and the bytes in them that matter. */
typedef struct {
    const wlk_instruction *instruction;
    unsigned shift; /* log2 of the block size */
    bool shrinking;
} geometry;

/* Blocks hold at most 256 bytes, so an offset is one byte. */
typedef struct {
    uint8_t low, high;
} extent;

static void emit(const geometry *shape, uint64_t block, extent used, wlk_accesses *accesses) {
    unsigned bytes = 1U << shape->shift;
    while (shape->shrinking && bytes > WLK_SECTOR_BYTES && (used.low ^ used.high) < bytes / 2) {
        bytes /= 2;
    }
    uint64_t address = block << shape->shift | (used.low & ~(bytes - 1));
    accesses->items[accesses->count++] = (wlk_access){address, (uint16_t)bytes, WLK_TRAFFIC_REAL};
}

/* Any addresses: a list of blocks kept in descending order. */
static void coalesce_scattered(const geometry *shape, uint32_t lanes, wlk_accesses *accesses) {
    struct {
        uint64_t block;
        extent used;
    } list[WLK_MAX_ACCESSES];
    unsigned count = 0;
    uint64_t within = (1U << shape->shift) - 1;
    for (; lanes; lanes &= lanes - 1) {
        uint64_t start = shape->instruction->address[__builtin_ctz(lanes)];
        for (uint64_t left = shape->instruction->width; left > 0;) {
            uint64_t room = within + 1 - (start & within);
            uint64_t piece = left < room ? left : room;
            extent used = {(uint8_t)(start & within), (uint8_t)((start & within) + piece - 1)};
            unsigned place = 0;
            while (place < count && list[place].block > start >> shape->shift) {
                place++;
            }
            if (place < count && list[place].block == start >> shape->shift) {
                extent old = list[place].used;
                used.low = old.low < used.low ? old.low : used.low;
                used.high = old.high > used.high ? old.high : used.high;
            } else {
                for (unsigned i = count++; i > place; i--) {
                    list[i] = list[i - 1];
                }
            }
            list[place].block = start >> shape->shift;
            list[place].used = used;
            start += piece;
            left -= piece;
        }
    }
    for (unsigned i = 0; i < count; i++) {
        emit(shape, list[i].block, list[i].used, accesses);
    }
}

/*
 * The usual case: aligned data within one window of 64 units, where a unit is a sector or a
 * smaller block. What a subwarp touches is then one word with a bit for each unit.
 */
typedef struct {
    unsigned shift; /* log2 of the unit */
    uint64_t base;  /* in units; a multiple of the units in a block */
    uint64_t bits[WLK_WARP_SIZE];
} window;

static bool find_window(const geometry *shape, window *near) {
    const wlk_instruction *instruction = shape->instruction;
    unsigned width = instruction->width;
    uint64_t first = instruction->address[__builtin_ctz(instruction->active)];
    near->shift = shape->shrinking && shape->shift > 5 ? 5 : shape->shift;
    near->base = first >> near->shift & ~UINT64_C(63);
    uint64_t differing = 0;
    for (unsigned lane = 0; lane < WLK_WARP_SIZE; lane++) {
        uint64_t address = instruction->active >> lane & 1 ? instruction->address[lane] : first;
        differing |= address ^ first;
        near->bits[lane] = UINT64_C(1) << (address >> near->shift & 63);
    }
    bool aligned = (width & (width - 1)) == 0 && ((differing | first) & (width - 1)) == 0;
    return aligned && differing >> near->shift < 64;
}

static void coalesce_near(const geometry *shape, const window *near, uint32_t lanes,
                          wlk_accesses *accesses) {
    uint64_t touched = 0;
    for (; lanes; lanes &= lanes - 1) {
        touched |= near->bits[__builtin_ctz(lanes)];
    }
    unsigned units_shift = shape->shift - near->shift;
    while (touched) {
        unsigned top = 63 - (unsigned)__builtin_clzll(touched);
        unsigned start = top >> units_shift << units_shift;
        unsigned bottom = (unsigned)__builtin_ctzll(touched >> start);
        extent used = {(uint8_t)(bottom << near->shift), (uint8_t)((top - start) << near->shift)};
        emit(shape, (near->base + start) >> units_shift, used, accesses);
        touched &= (UINT64_C(1) << start) - 1;
    }
}

static void count(const wlk_instruction *instruction, const wlk_accesses *accesses,
                  wlk_counters *counters) {
    bool load = instruction->op == WLK_OP_LOAD;
    counters->value[load ? WLK_COUNT_LOADS : WLK_COUNT_STORES][WLK_TRAFFIC_REAL]++;
    counters->loads_by_accesses[accesses->count] += load;
    for (unsigned i = 0; i < accesses->count; i++) {
        counters->value[WLK_COUNT_ACCESSES][accesses->items[i].traffic]++;
        counters->value[WLK_COUNT_ACCESS_BYTES][accesses->items[i].traffic] +=
            accesses->items[i].bytes;
    }
}

wlk_status wlk_coalesce(const wlk_coalescer_config *config, const wlk_hooks *hooks,
                        const wlk_instruction *instruction, wlk_accesses *accesses,
                        wlk_counters *counters, wlk_error *error) {
    accesses->count = 0;
    if (!instruction->active) {
        return WLK_OK;
    }
    unsigned bytes = config->block_bytes;
    if (config->by_width && instruction->width <= 2 && bytes > 32U * instruction->width) {
        bytes = 32U * instruction->width;
    }
    geometry shape = {instruction, (unsigned)__builtin_ctz(bytes), config->shrinking};
    window near;
    bool is_near = find_window(&shape, &near);

    const uint64_t whole_warp = UINT32_MAX;
    const uint64_t *subwarps = &whole_warp;
    unsigned groups = hooks->subwarps ? hooks->subwarps(hooks->state, instruction, &subwarps) : 1;
    for (unsigned i = 0; i < groups; i++) {
        uint32_t lanes = (uint32_t)subwarps[i] & instruction->active;
        if (is_near) {
            coalesce_near(&shape, &near, lanes, accesses);
        } else {
            coalesce_scattered(&shape, lanes, accesses);
        }
    }
    if (hooks->pad) {
        WLK_TRY(hooks->pad(hooks->state, instruction, accesses, error));
    }
    count(instruction, accesses, counters);
    return WLK_OK;
}
