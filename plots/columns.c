#include "plots/columns.h"

#include "core/text.h"

#include <math.h>
#include <string.h>
#include <strings.h>

void wlk_caption_add(char caption[WLK_MAX_CAPTION], const char *name, const char *text) {
    size_t used = strlen(caption);
    snprintf(caption + used, WLK_MAX_CAPTION - used, "%s%s%s%s", used ? ", " : "", name,
             *name ? " " : "", text);
}

void wlk_columns_list(const wlk_table *table, char caption[WLK_MAX_CAPTION]) {
    caption[0] = '\0';
    for (size_t i = 0; wlk_table_column(table, i); i++) {
        wlk_caption_add(caption, "", wlk_table_column(table, i));
    }
}

wlk_status wlk_columns_find(wlk_columns *columns, const wlk_table *table, const char *list,
                            wlk_error *error) {
    *columns = (wlk_columns){0};
    char word[WLK_MAX_WORD];
    while (list && wlk_next_word(&list, word)) {
        char *optional = strchr(word, '?');
        if (optional) {
            *optional = '\0';
        }
        const char *name = NULL;
        size_t index = 0;
        do {
            name = wlk_table_column(table, index++);
        } while (name && strcmp(name, word) != 0);
        if (!name && !optional) {
            char names[WLK_MAX_CAPTION];
            wlk_columns_list(table, names);
            return WLK_FAIL(error, WLK_BAD_USAGE, "no column '%s' among %s", word, names);
        }
        if (name && columns->count == WLK_COUNT(columns->names)) {
            return WLK_FAIL(error, WLK_BAD_USAGE, "too many columns at '%s'", word);
        }
        if (name) {
            columns->names[columns->count++] = name;
        }
    }
    return WLK_OK;
}

void wlk_columns_caption(const wlk_columns *columns, const wlk_table *table, size_t row, bool named,
                         char caption[WLK_MAX_CAPTION]) {
    caption[0] = '\0';
    for (size_t i = 0; i < columns->count; i++) {
        const char *name = columns->names[i];
        const char *text = wlk_table_text(table, row, name);
        double value = wlk_table_number(table, row, name);
        char number[WLK_NUMBER_TEXT];
        if (fabs(value) < 1e15) { /* 4 and 4.0 are one series */
            wlk_number_text(value, number);
            text = number;
        }
        bool bare = !isnan(value) || strcmp(text, "on") == 0 || strcmp(text, "off") == 0;
        if (*text) {
            wlk_caption_add(caption, bare && (named || columns->count > 1) ? name : "", text);
        }
    }
}

bool wlk_cell_undefined(const wlk_table *table, size_t row, const char *column) {
    static const char *const words[] = {"", "-", "nan", "na", "n/a", "#n/a", "null"};
    const char *text = wlk_table_text(table, row, column);
    for (size_t i = 0; i < WLK_COUNT(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            return true;
        }
    }
    return false;
}
