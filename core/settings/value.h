/* Checks the text of one value against its setting's type. */
#ifndef WLK_CORE_SETTINGS_VALUE_H
#define WLK_CORE_SETTINGS_VALUE_H

#include "core/settings/table.h"

typedef struct {
    char *text;     /* owned, in its usual spelling */
    uint64_t whole; /* a number, the first of several, a choice's position, or 1 for "on" */
    double real;
} wlk_value;

/* The message gives the cause alone, without the setting's name. */
wlk_status wlk_value_parse(wlk_setting id, const char *text, wlk_value *value, wlk_error *error);

/* Rewrites `text` as words with one space between them. "BCoal(1, 16)" is one word. */
void wlk_value_tidy_list(char *text);

#endif
