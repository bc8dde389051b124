#include "workloads/device/memory.h"

#include <stdlib.h>
#include <string.h>

static uint64_t next_address(const wlk_memory *memory) {
    if (memory->count == 0) {
        return WLK_MEMORY_AT;
    }
    wlk_range last = memory->buffers[memory->count - 1].range;
    return last.start +
           (last.bytes + WLK_BUFFER_ALIGNMENT - 1) / WLK_BUFFER_ALIGNMENT * WLK_BUFFER_ALIGNMENT;
}

wlk_status wlk_memory_add(wlk_memory *memory, const char *name, bool is_float, int count,
                          wlk_error *error) {
    size_t length = strspn(name, WLK_NAME_CHARACTERS);
    if (length == 0 || name[length] || length >= WLK_NAME_BYTES) {
        return WLK_FAIL(error, WLK_BAD_USAGE,
                        "'%.60s' cannot name a buffer: use 1 to 31 letters, digits and '_'", name);
    }
    if (wlk_memory_named(memory, name)) {
        return WLK_FAIL(error, WLK_BAD_USAGE, "there is already a buffer '%s'", name);
    }
    if (count < 1) {
        return WLK_FAIL(error, WLK_BAD_USAGE, "the buffer '%s' cannot have %d elements", name,
                        count);
    }
    wlk_range range = {next_address(memory), (uint64_t)count * sizeof(wlk_word)};
    if (memory->count == WLK_MAX_BUFFERS ||
        range.start + range.bytes > WLK_MEMORY_AT + WLK_MEMORY_BYTES) {
        return WLK_FAIL(error, WLK_BAD_USAGE,
                        "no room for the buffer '%s': a device holds %d buffers and %d MiB", name,
                        WLK_MAX_BUFFERS, WLK_MEMORY_BYTES >> 20);
    }
    wlk_buffer buffer = {.is_float = is_float,
                         .range = range,
                         .device = calloc((size_t)count, sizeof(wlk_word)),
                         .host = calloc((size_t)count, sizeof(wlk_word))};
    if (!buffer.device || !buffer.host) {
        free(buffer.device);
        free(buffer.host);
        return WLK_FAIL_MEMORY(error);
    }
    memcpy(buffer.name, name, length + 1);
    memory->buffers[memory->count++] = buffer;
    return WLK_OK;
}

void wlk_memory_release(wlk_memory *memory) {
    for (unsigned i = 0; i < memory->count; i++) {
        free(memory->buffers[i].device);
        free(memory->buffers[i].host);
    }
    memory->count = 0;
}

wlk_buffer *wlk_memory_named(wlk_memory *memory, const char *name) {
    for (unsigned i = 0; i < memory->count; i++) {
        if (strcmp(memory->buffers[i].name, name) == 0) {
            return &memory->buffers[i];
        }
    }
    return NULL;
}

const wlk_buffer *wlk_memory_at(const wlk_memory *memory, uint64_t address) {
    for (unsigned i = 0; i < memory->count; i++) {
        if (address - memory->buffers[i].range.start < memory->buffers[i].range.bytes) {
            return &memory->buffers[i];
        }
    }
    return NULL;
}
