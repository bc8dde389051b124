#include "core/settings/ini.h"

#include "core/text.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LINE = 16384 };

typedef struct {
    const char *path;
    FILE *file;       /* NULL when reading `text` */
    const char *text; /* what is left of it */
    unsigned line;
    char buffer[MAX_LINE];
    char *value; /* within `buffer` */
    wlk_ini_fn *visit;
    void *user;
    wlk_status status;
    wlk_error *error;
} reader;

static int next_byte(reader *in) {
    if (in->file) {
        return getc(in->file);
    }
    return *in->text ? (unsigned char)*in->text++ : EOF;
}

static void stop(reader *in, wlk_status status) {
    in->status = status == WLK_BAD_USAGE ? WLK_BAD_DATA : status;
}

/* Fills the buffer with the next line, without its comment and the spaces around it. */
static bool read_line(reader *in) {
    size_t length = 0;
    bool comment = false;
    int c = next_byte(in);
    bool found = c != EOF;
    in->line++;
    for (int before = 0; c != EOF && c != '\n'; before = c, c = next_byte(in)) {
        if (before == '\r' && c != '\r') {
            stop(in, WLK_FAIL(in->error, WLK_BAD_DATA,
                              "lines end in a lone CR; save the file with LF or CRLF"));
            return false;
        }
        if (c == 0 || length + 1 == MAX_LINE) {
            stop(in, WLK_FAIL(in->error, WLK_BAD_DATA, "%s",
                              c ? "the line is too long" : "not UTF-8 text; save it as UTF-8"));
            return false;
        }
        bool word_start = length == 0 || isspace((unsigned char)in->buffer[length - 1]);
        comment = comment || (word_start && (c == ';' || c == '#'));
        if (!comment && (length > 0 || !isspace(c))) {
            in->buffer[length++] = (char)c;
        }
    }
    while (length > 0 && isspace((unsigned char)in->buffer[length - 1])) {
        length--;
    }
    in->buffer[length] = '\0';
    return found;
}

/* inih's lines hold 200 bytes, so it gets each line up to its '=' and the value stays here. */
static char *feed(char *line, int size, void *stream) {
    reader *in = stream;
    if (in->status != WLK_OK || !read_line(in)) {
        return NULL;
    }
    size_t length = strcspn(in->buffer, "=:");
    length += in->buffer[length] != '\0';
    in->value = in->buffer + length + strspn(in->buffer + length, " \t");
    snprintf(line, (size_t)size, "%.*s", (int)length, in->buffer);
    return line;
}

static void unescape(char *text) {
    char *out = text;
    for (const char *in = text; *in; out++) {
        uint8_t byte = 0;
        bool escape = in[0] == '%' && in[1] && in[2] && wlk_hex_decode(in + 1, 1, &byte) && byte;
        *out = (char)(escape ? byte : *in);
        in += escape ? 3 : 1;
    }
    *out = '\0';
}

static int handle(void *user, const char *section, const char *name, const char *value) {
    (void)value;
    reader *in = user;
    char *where = wlk_format("%s:%u", in->path, in->line);
    unescape(in->value);
    wlk_ini_entry entry = {section, name, in->value, where};
    wlk_status status = where ? in->visit(in->user, &entry, in->error) : WLK_FAIL_MEMORY(in->error);
    if (status != WLK_OK) {
        stop(in, status);
    }
    free(where);
    return 1;
}

wlk_status wlk_ini_read(const char *path, const char *text, wlk_ini_fn *visit, void *user,
                        wlk_error *error) {
    reader in = {.path = path, .text = text, .visit = visit, .user = user, .error = error};
    in.file = text ? NULL : fopen(path, "r");
    if (!text && !in.file) {
        return WLK_FAIL(error, WLK_IO_ERROR, "%s: %s", path, strerror(errno));
    }
    int rejected = ini_parse_stream(feed, &in, handle, &in);
    int cause = in.file && ferror(in.file) ? errno : 0;
    if (in.file) {
        fclose(in.file);
    }
    if (cause) {
        return WLK_FAIL(error, WLK_IO_ERROR, "%s: %s", path, strerror(cause));
    }
    if (rejected != 0) {
        return WLK_FAIL(error, WLK_BAD_DATA, "%s:%d: expected 'name = value' or '[section]'", path,
                        rejected);
    }
    if (in.status != WLK_OK) {
        wlk_error_prefix(error, "%s:%u", path, in.line);
    }
    return in.status;
}

void wlk_ini_write(FILE *stream, const char *name, const char *value) {
    fprintf(stream, "%s = ", name);
    for (const char *c = value; *c; c++) {
        bool outer_space = *c == ' ' && (c == value || !c[1]);
        if (outer_space || iscntrl((unsigned char)*c) || strchr("%;#", *c)) {
            fprintf(stream, "%%%02x", (unsigned char)*c);
        } else {
            fputc(*c, stream);
        }
    }
    fputc('\n', stream);
}
