/* The lines of a plain or xz-compressed file, in constant memory. */
#ifndef WLK_WORKLOADS_TRACE_INPUT_H
#define WLK_WORKLOADS_TRACE_INPUT_H

#include "core/error.h"

#include <stdint.h>

enum { WLK_TRACE_MAX_LINE = 256 << 10, WLK_TRACE_MAX_XZ_MIB = 256 };

typedef struct wlk_trace_input wlk_trace_input;

/* Only a regular file will do, as it may be read again. `path` must outlive the input. */
wlk_status wlk_trace_input_open(wlk_trace_input **input, const char *path, wlk_error *error);
void wlk_trace_input_close(wlk_trace_input *input);

/* The next line that is not blank, trimmed; NULL at the end. It is valid until the next call. */
wlk_status wlk_trace_input_next(wlk_trace_input *input, const char **line, wlk_error *error);

/* The file's bytes on disk. */
uint64_t wlk_trace_input_size(const wlk_trace_input *input);

/* Puts the file and the line read last in front of the message that `error` holds. */
void wlk_trace_input_locate(const wlk_trace_input *input, wlk_error *error);

/* Blames the line read last, and evaluates to WLK_BAD_DATA. */
#define WLK_TRACE_FAIL(input, error, ...) \
    (wlk_error_set(error, __VA_ARGS__), wlk_trace_input_locate(input, error), WLK_BAD_DATA)

#endif
