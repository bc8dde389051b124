#include "workloads/trace/input.h"

#include "workloads/trace/scan.h"

#include <errno.h>
#include <inttypes.h>
#include <lzma.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct wlk_trace_input {
    const char *path;
    FILE *file;
    uint64_t size, line;
    bool compressed;
    lzma_stream xz;
    lzma_ret state;    /* LZMA_OK while more text may come, of a plain file too */
    size_t start, end; /* of the text not yet given out */
    char text[WLK_TRACE_MAX_LINE + 1];
    uint8_t packed[1 << 14];
};

static wlk_status unreadable(const char *path, wlk_error *error) {
    return WLK_FAIL(error, WLK_IO_ERROR, "cannot read %s: %s", path, strerror(errno));
}

static wlk_status start(wlk_trace_input *input, wlk_error *error) {
    static const uint8_t magic[] = {0xfd, '7', 'z', 'X', 'Z', 0};
    struct stat facts;
    if (stat(input->path, &facts) != 0) {
        return unreadable(input->path, error);
    }
    if (!S_ISREG(facts.st_mode)) {
        return WLK_FAIL(error, WLK_IO_ERROR,
                        "%s is not a regular file; name a kernelslist.g or a .traceg file",
                        input->path);
    }
    input->size = (uint64_t)facts.st_size;
    input->file = fopen(input->path, "rb");
    if (!input->file) {
        return unreadable(input->path, error);
    }
    input->compressed = fread(input->packed, 1, sizeof magic, input->file) == sizeof magic &&
                        memcmp(input->packed, magic, sizeof magic) == 0;
    rewind(input->file);
    if (input->compressed && lzma_stream_decoder(&input->xz, (uint64_t)WLK_TRACE_MAX_XZ_MIB << 20,
                                                 LZMA_CONCATENATED) != LZMA_OK) {
        return WLK_FAIL_MEMORY(error);
    }
    return WLK_OK;
}

wlk_status wlk_trace_input_open(wlk_trace_input **input, const char *path, wlk_error *error) {
    *input = calloc(1, sizeof **input);
    if (!*input) {
        return WLK_FAIL_MEMORY(error);
    }
    (*input)->path = path;
    wlk_status status = start(*input, error);
    if (status != WLK_OK) {
        wlk_trace_input_close(*input);
        *input = NULL;
    }
    return status;
}

void wlk_trace_input_close(wlk_trace_input *input) {
    if (input && input->file) {
        lzma_end(&input->xz);
        fclose(input->file);
    }
    free(input);
}

static size_t decompress(wlk_trace_input *input, char *text, size_t room) {
    lzma_stream *xz = &input->xz;
    xz->next_out = (uint8_t *)text;
    xz->avail_out = room;
    while (input->state == LZMA_OK && xz->avail_out > 0 && !ferror(input->file)) {
        if (xz->avail_in == 0) {
            xz->next_in = input->packed;
            xz->avail_in = fread(input->packed, 1, sizeof input->packed, input->file);
        }
        input->state = lzma_code(xz, feof(input->file) ? LZMA_FINISH : LZMA_RUN);
    }
    return room - xz->avail_out;
}

static wlk_status explain_xz(const wlk_trace_input *input, wlk_error *error) {
    if (input->state == LZMA_MEM_ERROR) {
        return WLK_FAIL_MEMORY(error);
    }
    if (input->state == LZMA_MEMLIMIT_ERROR) {
        return WLK_TRACE_FAIL(input, error,
                              "the xz stream needs more than %d MiB to unpack; use xz -9 or lower",
                              WLK_TRACE_MAX_XZ_MIB);
    }
    return WLK_TRACE_FAIL(input, error, "the xz stream is %s",
                          input->state == LZMA_BUF_ERROR ? "cut off" : "damaged");
}

/* A flaw in an xz stream is told only once the lines before it are used up, to name its line. */
static wlk_status refill(wlk_trace_input *input, wlk_error *error) {
    if (input->state != LZMA_OK) {
        input->line++;
        return explain_xz(input, error);
    }
    input->end -= input->start;
    memmove(input->text, input->text + input->start, input->end);
    input->start = 0;
    size_t room = WLK_TRACE_MAX_LINE - input->end;
    if (room == 0) {
        input->line++;
        return WLK_TRACE_FAIL(input, error, "the line is longer than %d KiB",
                              WLK_TRACE_MAX_LINE >> 10);
    }
    if (input->compressed) {
        input->end += decompress(input, input->text + input->end, room);
    } else {
        input->end += fread(input->text + input->end, 1, room, input->file);
        input->state = feof(input->file) ? LZMA_STREAM_END : LZMA_OK;
    }
    return ferror(input->file) ? unreadable(input->path, error) : WLK_OK;
}

wlk_status wlk_trace_input_next(wlk_trace_input *input, const char **line, wlk_error *error) {
    for (*line = NULL; !*line;) {
        char *first = input->text + input->start;
        size_t left = input->end - input->start;
        char *stop = memchr(first, '\n', left);
        if (!stop && input->state != LZMA_STREAM_END) {
            WLK_TRY(refill(input, error));
            continue;
        }
        if (left == 0) {
            break;
        }
        size_t length = stop ? (size_t)(stop - first) : left;
        input->start += length + (stop != NULL);
        input->line++;
        if (memchr(first, '\0', length)) {
            return WLK_TRACE_FAIL(input, error, "a zero byte: this is neither ASCII text nor xz");
        }
        while (length > 0 && (wlk_is_blank(first[length - 1]) || first[length - 1] == '\r')) {
            length--;
        }
        if (memchr(first, '\r', length)) {
            return WLK_TRACE_FAIL(input, error, "a line ends in CR alone; use LF or CRLF");
        }
        first[length] = '\0';
        const char *text = first;
        if (input->line == 1) {
            wlk_take_text(&text, "\xef\xbb\xbf");
        }
        wlk_skip_blanks(&text);
        *line = *text ? text : NULL;
    }
    return WLK_OK;
}

uint64_t wlk_trace_input_size(const wlk_trace_input *input) {
    return input->size;
}

void wlk_trace_input_locate(const wlk_trace_input *input, wlk_error *error) {
    wlk_error_prefix(error, "%s:%" PRIu64, input->path, input->line ? input->line : 1);
}
