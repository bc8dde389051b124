/* The lines of a text file or of standard input, whatever its byte order mark and line ends. */
#ifndef WLK_DATASETS_LINES_H
#define WLK_DATASETS_LINES_H

#include "core/error.h"

#include <iconv.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { WLK_MAX_ROW_BYTES = 4 << 20, WLK_LINES_CHUNK = 1 << 16 };

typedef struct {
    size_t offset;
    uint64_t number; /* of the line read last, from 1 */
} wlk_lines_place;

typedef struct {
    char *name;            /* for messages */
    wlk_lines_place place; /* while `hold` is set, an earlier value may be put back */
    bool hold;             /* keep what was read, up to twice WLK_MAX_ROW_BYTES */

    FILE *file;
    double size, taken; /* bytes */
    char *text;
    size_t end;
    bool ended, utf16;
    iconv_t decoder;
    size_t raw_count;
    char raw[WLK_LINES_CHUNK];
} wlk_lines;

typedef struct {
    const char *text; /* not terminated, and NULL at the end of the file */
    size_t length;
    size_t ending; /* bytes of the line end that follows; 0 if the file just stops */
} wlk_line;

/* "-" is standard input. `lines` starts as zeros, and is to be closed even after a failure. */
wlk_status wlk_lines_open(wlk_lines *lines, const char *path, wlk_error *error);
void wlk_lines_close(wlk_lines *lines);

/* The line is valid until the next call. A call that fails does so again when repeated. */
wlk_status wlk_lines_next(wlk_lines *lines, wlk_line *line, wlk_error *error);

/* The share of the file read so far, or a negative number if its size is unknown. */
double wlk_lines_position(const wlk_lines *lines);

#endif
