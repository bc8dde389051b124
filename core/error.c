#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>

const char *wlk_version(void) {
    return WLK_VERSION;
}

void wlk_error_set(wlk_error *error, const char *format, ...) {
    if (!error) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    /* Messages quote users' files, whose control characters must not reach a terminal. */
    for (char *c = error->message; *c; c++) {
        if ((unsigned char)*c < ' ' || *c == 0x7f) {
            *c = '?';
        }
    }
}

void wlk_error_prefix(wlk_error *error, const char *format, ...) {
    if (!error) {
        return;
    }
    wlk_error context;
    wlk_error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context.message, sizeof context.message, format, arguments);
    va_end(arguments);
    wlk_error_set(error, "%s: %s", context.message, cause.message);
}
