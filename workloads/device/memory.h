/* Device memory: named buffers of 32-bit words at 64-bit addresses. All zeros is an empty one. */
#ifndef WLK_WORKLOADS_DEVICE_MEMORY_H
#define WLK_WORKLOADS_DEVICE_MEMORY_H

#include "core/error.h"
#include "gpu/kernel.h"

/* Buffers follow each other from here, aligned as CUDA's allocator aligns them. */
#define WLK_MEMORY_AT UINT64_C(0x7f0000000000)
enum { WLK_BUFFER_ALIGNMENT = 512, WLK_MAX_BUFFERS = 64, WLK_MEMORY_BYTES = 1 << 30 };

#define WLK_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
enum { WLK_NAME_BYTES = 32 };

typedef union {
    int32_t i;
    uint32_t u;
    float f;
} wlk_word;

typedef struct {
    char name[WLK_NAME_BYTES];
    bool is_float;
    bool copied_in; /* since the last launch */
    wlk_range range;
    wlk_word *device, *host;
} wlk_buffer;

typedef struct {
    unsigned count;
    wlk_buffer buffers[WLK_MAX_BUFFERS]; /* by rising address */
} wlk_memory;

/* Appends a buffer of `count` zeros. */
wlk_status wlk_memory_add(wlk_memory *memory, const char *name, bool is_float, int count,
                          wlk_error *error);
void wlk_memory_release(wlk_memory *memory);

/* Each gives NULL if there is no such buffer. */
wlk_buffer *wlk_memory_named(wlk_memory *memory, const char *name);
const wlk_buffer *wlk_memory_at(const wlk_memory *memory, uint64_t address);

#endif
