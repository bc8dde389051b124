/* What the fuzz targets share. Each runs in a scratch folder, which scripts/fuzz makes. */
#ifndef WLK_TESTS_FUZZ_H
#define WLK_TESTS_FUZZ_H

#include "datasets/reader.h"

#include <math.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool condition) {
    if (!condition) {
        abort();
    }
}

static inline void store(const char *path, const void *data, size_t size) {
    remove(path); /* some file systems flush a file that is rewritten in place */
    FILE *file = fopen(path, "wb");
    require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

/* Settings can name files to read, and those must stay in the scratch folder. */
static inline bool may_name_another_folder(const uint8_t *data, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (data[i] == '/' ||
            (i >= 2 && data[i - 2] == '%' && data[i - 1] == '2' && (data[i] | 0x20) == 'f')) {
            return true;
        }
    }
    return false;
}

/* The input's length picks the settings, so that every byte of it is the file's. */
static inline const wlk_settings *settings_for(size_t size) {
    static wlk_settings *both[2];
    size_t skip = size % 2;
    if (!both[skip]) {
        both[skip] = wlk_settings_create();
        require(both[skip] &&
                !wlk_settings_set(both[skip], "skip-bad-rows", skip ? "on" : "off", NULL));
    }
    return both[skip];
}

/* A dataset gives finite times, or a message. */
static inline void drain(const char *path, size_t size) {
    const wlk_settings *settings = settings_for(size);
    wlk_error error = {""};
    wlk_reader *reader = NULL;
    wlk_status status = wlk_reader_open(&reader, path, WLK_READ_OBSERVATIONS, settings, &error);
    wlk_samples samples = {.count = 1};
    while (status == WLK_OK && samples.count > 0) {
        status = wlk_reader_next(reader, 3, &samples, &error);
        for (size_t i = 0; i < samples.count; i++) {
            require(isfinite(samples.time[i]) && samples.lines >= 1 &&
                    samples.lines <= WLK_MAX_LINES);
        }
    }
    require(status == WLK_OK || error.message[0]);
    wlk_reader_close(reader);
}

#endif
