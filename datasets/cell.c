#include "datasets/cell.h"

#include "core/text.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define NO_BREAK_SPACE "\xc2\xa0"

static bool skip(const char **text, const char *prefix) {
    size_t length = strlen(prefix);
    bool found = strncmp(*text, prefix, length) == 0;
    *text += found ? length : 0;
    return found;
}

void wlk_cell_name(const char *text, char name[WLK_MAX_NAME]) {
    size_t length = 0;
    bool gap = false;
    while (*text && length + 2 < WLK_MAX_NAME) {
        int c = skip(&text, NO_BREAK_SPACE) ? ' ' : (unsigned char)*text++;
        c += c >= 'A' && c <= 'Z' ? 'a' - 'A' : 0;
        bool kept = c >= 0x80 || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
        if (kept && gap && length > 0) {
            name[length++] = '_';
        }
        if (kept) {
            name[length++] = (char)c;
        }
        gap = !kept;
    }
    name[length] = '\0';
}

/* Moves past what may stand between runs of digits. ' ' stands for all that only ever group. */
static char separator(const char **text) {
    static const char *const grouping[] = {" ", "'", NO_BREAK_SPACE, "\xe2\x80\xaf",
                                           "\xe2\x80\x99"};
    if (**text == '.' || **text == ',') {
        return *(*text)++;
    }
    for (size_t i = 0; **text && i < WLK_COUNT(grouping); i++) {
        if (skip(text, grouping[i])) {
            return ' ';
        }
    }
    return '\0';
}

static size_t copy_digits(const char **text, char **out) {
    size_t count = strspn(*text, DIGITS);
    memcpy(*out, *text, count);
    *text += count;
    *out += count;
    return count;
}

static bool copy_exponent(const char *text, char *out) {
    if (*text == 'e' || *text == 'E') {
        *out++ = *text++;
        if (*text == '-' || *text == '+') {
            *out++ = *text++;
        }
        if (copy_digits(&text, &out) == 0) {
            return false;
        }
    }
    *out = '\0';
    return *text == '\0';
}

/* What groups the digits after a first run that could be thousands: 0 for nothing, '?' if unsure.
 */
static char find_grouping(const char *text, char mark) {
    char first = separator(&text);
    if (!first || strspn(text, DIGITS) != 3) {
        return '\0';
    }
    text += 3;
    if (first == ' ' || *text == '.' || *text == ',') {
        return first;
    }
    if (*text || mark == first) {
        return '\0';
    }
    return (char)(mark ? first : '?');
}

wlk_cell_kind wlk_cell_number(const char *text, char *mark, char plain[WLK_MAX_NUMBER]) {
    if (strnlen(text, WLK_MAX_NUMBER) == WLK_MAX_NUMBER) {
        return WLK_CELL_TEXT;
    }
    char *out = plain;
    if (skip(&text, "-") || skip(&text, "\xe2\x88\x92")) {
        *out++ = '-';
    } else {
        skip(&text, "+");
    }
    bool zero = *text == '0';
    size_t digits = copy_digits(&text, &out);
    char grouping = (char)(digits >= 1 && digits <= 3 && !zero ? find_grouping(text, *mark) : 0);
    if (grouping == '?') {
        return WLK_CELL_AMBIGUOUS;
    }
    char next = separator(&text);
    for (; next && next == grouping; next = separator(&text)) {
        if (copy_digits(&text, &out) != 3) {
            return WLK_CELL_TEXT;
        }
    }
    if (next) {
        *out++ = '.';
        digits += copy_digits(&text, &out);
    }
    if (next == ' ' || digits == 0 || !copy_exponent(text, out)) {
        return WLK_CELL_TEXT;
    }
    if (next) {
        *mark = next;
    } else if (grouping && grouping != ' ') {
        *mark = grouping == '.' ? ',' : '.';
    }
    return WLK_CELL_NUMBER;
}

const char *wlk_cell_hex(const char *text, size_t length, uint8_t *bytes, size_t room,
                         size_t *count) {
    *count = length / 2;
    if (length % 2 == 0 && *count <= room && wlk_hex_decode(text, *count, bytes)) {
        return NULL;
    }
    *count = 0;
    for (;;) {
        text += strspn(text, " \t\r\n:,-");
        if (skip(&text, NO_BREAK_SPACE)) {
            continue;
        }
        if (!*text) {
            return NULL;
        }
        text += text[0] == '0' && (text[1] == 'x' || text[1] == 'X') ? 2 : 0;
        size_t digits = strspn(text, DIGITS "abcdefABCDEF");
        if (digits == 0 || digits % 2 != 0) {
            return text + digits;
        }
        if (*count + digits / 2 <= room) {
            wlk_hex_decode(text, digits / 2, bytes + *count);
        }
        *count += digits / 2;
        text += digits;
    }
}

int wlk_cell_excerpt(const char *text) {
    int length = (int)strnlen(text, 24);
    while (length > 0 && (text[length] & 0xc0) == 0x80) {
        length--;
    }
    return length;
}

bool wlk_cell_is_formula(const char *text) {
    text += strspn(text, "' \t\r\n");
    if (!*text || !strchr("=+-@", *text) || !text[1]) {
        return false;
    }
    char *end = NULL;
    (void)strtod(text, &end);
    return *end != '\0';
}
