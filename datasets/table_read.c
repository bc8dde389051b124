#include "datasets/csv.h"
#include "datasets/table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 256, MOST_CELLS = 4000000, MOST_BYTES = 256 << 20 };

typedef char column_name[WLK_MAX_NAME];

static wlk_status name_columns(const wlk_csv *csv, column_name *names, wlk_error *error) {
    if (csv->columns > MOST_COLUMNS) {
        return WLK_FAIL(error, WLK_BAD_DATA, "%s:%" PRIu64 ": %zu columns are over the limit of %d",
                        csv->lines.name, csv->header_line, csv->columns, MOST_COLUMNS);
    }
    for (size_t i = 0; i < csv->columns; i++) {
        wlk_cell_name(csv->names[i], names[i]);
        if (!*names[i]) {
            snprintf(names[i], WLK_MAX_NAME, "column_%zu", i + 1);
        }
        for (size_t j = 0; j < i; j++) {
            if (strcmp(names[i], names[j]) == 0) {
                return WLK_FAIL(error, WLK_BAD_DATA,
                                "%s:%" PRIu64 ": columns %zu and %zu are both named '%s'",
                                csv->lines.name, csv->header_line, j + 1, i + 1, names[i]);
            }
        }
    }
    return WLK_OK;
}

static wlk_status add_row(const wlk_csv *csv, column_name *names, wlk_table *table,
                          wlk_error *error) {
    wlk_table_add_row(table);
    for (size_t i = 0; i < csv->columns; i++) {
        const char *text = csv->row->cells[i].text;
        char plain[WLK_MAX_NUMBER];
        bool is_number = false;
        WLK_TRY(wlk_csv_number(csv, i, plain, &is_number, error));
        if (is_number) {
            wlk_csv_doubt_end(csv, i);
        }
        text += *text == '\'' && wlk_cell_is_formula(text);
        wlk_table_put_text(table, names[i], "%s", is_number ? plain : text);
    }
    return wlk_table_check(table, error);
}

static wlk_status read_rows(wlk_csv *csv, wlk_table *table, wlk_error *error) {
    column_name names[MOST_COLUMNS];
    WLK_TRY(name_columns(csv, names, error));
    size_t bytes = 0;
    for (size_t cells = csv->columns;; cells += csv->columns) {
        WLK_TRY(wlk_csv_next(csv, error));
        if (csv->row->line == 0) {
            break;
        }
        bytes += csv->row->used;
        if (cells > MOST_CELLS || bytes > MOST_BYTES) {
            return WLK_FAIL(error, WLK_BAD_DATA,
                            "%s:%" PRIu64
                            ": the table is over the limit of 4,000,000 cells or 256 MiB",
                            csv->lines.name, csv->row->line);
        }
        WLK_TRY(add_row(csv, names, table, error));
    }
    return wlk_table_rows(table) > 0 ? WLK_OK : wlk_csv_no_rows(csv, error);
}

wlk_status wlk_table_load(wlk_table **table, const char *path, const wlk_settings *settings,
                          wlk_error *error) {
    *table = NULL;
    wlk_csv *csv = NULL;
    WLK_TRY(wlk_csv_open(&csv, path, NULL, settings, error));
    wlk_table *loaded = wlk_table_create();
    wlk_status status = read_rows(csv, loaded, error);
    wlk_csv_close(csv);
    return wlk_table_finish(loaded, status, table, error);
}
