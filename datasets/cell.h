/* The text of one cell, as people and spreadsheets write it. */
#ifndef WLK_DATASETS_CELL_H
#define WLK_DATASETS_CELL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WLK_MAX_NAME = 128, WLK_MAX_NUMBER = 128 };

/* "Time (cycles)" becomes "time_cycles". A long name is cut to fit. */
void wlk_cell_name(const char *text, char name[WLK_MAX_NAME]);

typedef enum {
    WLK_CELL_TEXT,
    WLK_CELL_NUMBER,
    WLK_CELL_AMBIGUOUS /* such as 1,234 when the decimal mark is unknown */
} wlk_cell_kind;

/*
 * Rewrites a decimal number as C spells it, without grouping. `*mark` is '.' or ',', or 0 if
 * unknown, and settles ambiguous numbers. A number that shows its own mark puts that there.
 */
wlk_cell_kind wlk_cell_number(const char *text, char *mark, char plain[WLK_MAX_NUMBER]);

/*
 * Decodes hex digits, which may come in groups of whole bytes, each with or without 0x. Stores at
 * most `room` bytes and counts all. Returns NULL, or the first character that is wrong; for a
 * group that stops within a byte, its end.
 */
const char *wlk_cell_hex(const char *text, size_t length, uint8_t *bytes, size_t room,
                         size_t *count);

/* For "%.*s" in a message: the length of the text's start, ending between characters. */
int wlk_cell_excerpt(const char *text);

/* Whether a spreadsheet would run the text as a formula, once its leading apostrophes are gone. */
bool wlk_cell_is_formula(const char *text);

#endif
