#include "datasets/reader.h"

#include "core/text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { TIME, TOTAL, PLAINTEXT, CIPHERTEXT, ROLES, MOST_COLUMNS = 64, BATCH_BYTES = 1 << 21 };

struct wlk_reader {
    FILE *file;
    char *path, *line, *time_name, *cells[MOST_COLUMNS];
    size_t line_size, number, capacity;
    int count, columns, column[ROLES];
    unsigned lines;
    bool started;
    long double first[2];
    double *times[2];
    uint8_t *texts[2];
};

static void read_row(wlk_reader *self) {
    self->count = 0;
    if (getline(&self->line, &self->line_size, self->file) > 0) {
        self->number++;
        char *rest = NULL;
        for (char *cell = strtok_r(self->line, ",\r\n", &rest); cell && self->count < MOST_COLUMNS;
             cell = strtok_r(NULL, ",\r\n", &rest)) {
            self->cells[self->count++] = cell;
        }
    }
}

static int find(const wlk_reader *self, const char *name) {
    for (int i = 0; i < self->count; i++) {
        if (strcmp(self->cells[i], name) == 0) {
            return i;
        }
    }
    return -1;
}

static wlk_status start(wlk_reader *self, bool observe, const char *time, wlk_error *error) {
    read_row(self);
    self->columns = self->count;
    if (!*time) {
        time = find(self, "last_round_cycles") < 0 ? "total_cycles" : "last_round_cycles";
    }
    self->time_name = strdup(time);
    self->column[TIME] = observe ? find(self, time) : -1;
    self->column[TOTAL] =
        observe && strcmp(time, "total_cycles") != 0 ? find(self, "total_cycles") : -1;
    self->column[PLAINTEXT] = find(self, "plaintext");
    self->column[CIPHERTEXT] = observe ? find(self, "ciphertext") : -1;
    int text = self->column[observe ? CIPHERTEXT : PLAINTEXT];
    if (text < 0 || (observe && self->column[TIME] < 0)) {
        return WLK_FAIL(error, WLK_BAD_DATA, "%s:1: no column '%s'", self->path,
                        text >= 0 ? time
                        : observe ? "ciphertext"
                                  : "plaintext");
    }
    read_row(self);
    size_t lines = self->count == self->columns ? strlen(self->cells[text]) / 32 : 0;
    if (lines < 1 || lines > WLK_MAX_LINES) {
        return WLK_FAIL(error, WLK_BAD_DATA, "%s:2: no sample", self->path);
    }
    self->lines = (unsigned)lines;
    self->capacity = BATCH_BYTES / (lines * WLK_LINE_BYTES);
    for (int i = 0; i < 2; i++) {
        self->times[i] = calloc(self->capacity, sizeof(double));
        self->texts[i] = malloc(BATCH_BYTES);
        if (!self->times[i] || !self->texts[i]) {
            return WLK_FAIL_MEMORY(error);
        }
    }
    return WLK_OK;
}

wlk_status wlk_reader_open(wlk_reader **reader, const char *path, wlk_read_mode mode,
                           const wlk_settings *settings, wlk_error *error) {
    wlk_reader *self = calloc(1, sizeof *self);
    *reader = NULL;
    if (!self) {
        return WLK_FAIL_MEMORY(error);
    }
    self->path = strdup(path);
    self->file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    wlk_status status =
        self->file ? start(self, mode == WLK_READ_OBSERVATIONS,
                           wlk_text(settings, WLK_SET_TIME_COLUMN), error)
                   : WLK_FAIL(error, WLK_IO_ERROR, "%s: cannot read: %s", path, strerror(errno));
    if (status != WLK_OK) {
        wlk_reader_close(self);
        return status;
    }
    *reader = self;
    return WLK_OK;
}

void wlk_reader_close(wlk_reader *reader) {
    if (!reader) {
        return;
    }
    if (reader->file && reader->file != stdin) {
        fclose(reader->file);
    }
    for (int i = 0; i < 2; i++) {
        free(reader->times[i]);
        free(reader->texts[i]);
    }
    free(reader->path);
    free(reader->line);
    free(reader->time_name);
    free(reader);
}

unsigned wlk_reader_lines(const wlk_reader *reader) {
    return reader->lines;
}

const char *wlk_reader_time_column(const wlk_reader *reader) {
    return reader->time_name;
}

static bool take_row(wlk_reader *self, size_t index) {
    size_t bytes = (size_t)self->lines * WLK_LINE_BYTES;
    bool good = self->count == self->columns;
    for (int i = 0; good && i < 2; i++) {
        if (self->column[TIME + i] >= 0) {
            char *end = NULL;
            long double time = strtold(self->cells[self->column[TIME + i]], &end);
            self->first[i] = self->started ? self->first[i] : time;
            self->times[i][index] = (double)(time - self->first[i]);
            good = !*end && isfinite(self->times[i][index]);
        }
        if (good && self->column[PLAINTEXT + i] >= 0) {
            const char *hex = self->cells[self->column[PLAINTEXT + i]];
            good = strlen(hex) == 2 * bytes &&
                   wlk_hex_decode(hex, bytes, self->texts[i] + index * bytes);
        }
    }
    self->started = true;
    return good;
}

wlk_status wlk_reader_next(wlk_reader *reader, size_t most, wlk_samples *samples,
                           wlk_error *error) {
    *samples = (wlk_samples){
        .lines = reader->lines,
        .time = reader->column[TIME] < 0 ? NULL : reader->times[0],
        .total_time = reader->column[TOTAL] < 0 ? NULL : reader->times[1],
        .plaintext = reader->column[PLAINTEXT] < 0 ? NULL : reader->texts[0],
        .ciphertext = reader->column[CIPHERTEXT] < 0 ? NULL : reader->texts[1],
    };
    for (; reader->count > 0 && samples->count < most && samples->count < reader->capacity;
         read_row(reader)) {
        if (!take_row(reader, samples->count++)) {
            return WLK_FAIL(error, WLK_BAD_DATA, "%s:%zu: malformed row", reader->path,
                            reader->number);
        }
    }
    return WLK_OK;
}

double wlk_reader_position(const wlk_reader *reader) {
    struct stat info;
    return fstat(fileno(reader->file), &info) == 0 && info.st_size > 0
               ? (double)ftello(reader->file) / (double)info.st_size
               : -1;
}
