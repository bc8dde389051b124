/* Result tables through CSV and back, and the csv-spectrum cases. */
#include "core/random.h"
#include "datasets/csv.h"
#include "datasets/table.h"
#include "tests/support/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static wlk_status load(wlk_table **table) {
    wlk_settings *settings = wlk_settings_create();
    wlk_status status = wlk_table_load(table, "table.csv", settings, &failure);
    wlk_settings_destroy(settings);
    return status;
}

/* The expected files hold only strings: keys and values in turn. NULL after the last. */
static char *next_string(char **json) {
    char *start = strchr(*json, '"');
    if (!start) {
        return NULL;
    }
    char *out = ++start;
    char *in = start;
    for (; *in != '"'; in++) {
        bool escaped = *in == '\\';
        in += escaped;
        *out++ = (char)(escaped && *in == 'n' ? '\n' : escaped && *in == 'r' ? '\r' : *in);
    }
    *out = '\0';
    *json = in + 1;
    return start;
}

static void check_spectrum_case(const char *path, char *json, const wlk_settings *settings) {
    wlk_csv *csv = NULL;
    assert_ok(wlk_csv_open(&csv, path, NULL, settings, &failure));
    for (assert_ok(wlk_csv_next(csv, &failure)); csv->row->line;
         assert_ok(wlk_csv_next(csv, &failure))) {
        for (size_t i = 0; i < csv->columns; i++) {
            const char *key = next_string(&json);
            assert_non_null(key);
            assert_string_equal(csv->names[i], key);
            assert_string_equal(csv->row->cells[i].text, next_string(&json));
        }
    }
    assert_null(next_string(&json));
    wlk_csv_close(csv);
}

TEST(csv_spectrum) {
    const char *const cases[] = {"comma_in_quotes",
                                 "empty",
                                 "empty_crlf",
                                 "escaped_quotes",
                                 "json",
                                 "newlines",
                                 "newlines_crlf",
                                 "quotes_and_newlines",
                                 "simple",
                                 "simple_crlf",
                                 "utf8"};
    const char *root = getenv("WLK_CSV_SPECTRUM");
    root = root ? root : "/usr/share/nodejs/csv-spectrum";
    wlk_settings *settings = wlk_settings_create();
    for (size_t i = 0; i < WLK_COUNT(cases); i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/json/%s.json", root, cases[i]);
        char *json = read_file(path);
        snprintf(path, sizeof path, "%s/csvs/%s.csv", root, cases[i]);
        check_spectrum_case(path, json, settings);
        free(json);
    }
    wlk_settings_destroy(settings);
}

TEST(formulas_are_written_as_text) {
    const char *const cells[] = {"=1+\"a\"", "@SUM(A1)", "+cmd", "-2+3",     "a;=b",
                                 "#1",       "-2.5",     "-inf", "rss+rts:4"};
    wlk_table *table = wlk_table_create();
    wlk_table_add_row(table);
    for (size_t i = 0; i < WLK_COUNT(cells); i++) {
        wlk_table_put_text(table, (char[]){(char)('a' + i), '\0'}, "%s", cells[i]);
    }
    assert_ok(wlk_table_save(table, "table.csv", &failure));
    wlk_table_destroy(table);
    char *text = read_file("table.csv");
    assert_string_equal(strchr(text, '\n') + 1, "\"'=1+\"\"a\"\"\",\"'@SUM(A1)\",\"'+cmd\",\"'-2+"
                                                "3\",\"a;=b\",\"#1\",-2.5,-inf,rss+rts:4\n");
    free(text);
}

static void put_random_row(wlk_table *table, wlk_random *random) {
    static const char *const pieces[] = {",", ";", "\t", "\"", "'", "\n", "\r\n",
                                         "=", "-", "@",  "#",  " ", "é",  ":"};
    char text[64] = "";
    size_t length = 0;
    for (uint32_t i = wlk_random_below(random, 6); i > 0; i--) {
        const char *piece = pieces[wlk_random_below(random, WLK_COUNT(pieces))];
        length += (size_t)snprintf(text + length, sizeof text - length, "%s", piece);
    }
    wlk_table_add_row(table);
    wlk_table_put_text(table, "name", "%sz", text + strspn(text, " \t"));
    const double values[] = {wlk_random_normal(random) *
                                 pow(10, wlk_random_below(random, 60) - 30.0),
                             wlk_random_below(random, 99999) / 1000.0, INFINITY, NAN};
    wlk_table_put_number(table, "value", values[wlk_random_below(random, WLK_COUNT(values))]);
}

TEST(random_tables_read_back) {
    for (uint64_t seed = 0; seed < 300; seed++) {
        wlk_random random = wlk_random_stream(seed, WLK_STREAM_NOISE, 0, 0);
        wlk_table *saved = wlk_table_create();
        size_t rows = 1 + wlk_random_below(&random, 8);
        for (size_t row = 0; row < rows; row++) {
            put_random_row(saved, &random);
        }
        remove("table.csv");
        assert_ok(wlk_table_save(saved, "table.csv", &failure));
        wlk_table *loaded = NULL;
        assert_ok(load(&loaded));
        assert_int_equal(wlk_table_rows(loaded), rows);
        for (size_t i = 0; i < 2 * rows; i++) {
            const char *column = wlk_table_column(saved, i % 2);
            assert_non_null(wlk_table_text(loaded, i / 2, column));
            assert_string_equal(wlk_table_text(loaded, i / 2, column),
                                wlk_table_text(saved, i / 2, column));
        }
        wlk_table_destroy(saved);
        wlk_table_destroy(loaded);
    }
}

TEST(a_table_back_from_a_spreadsheet) {
    write_file("table.csv", "\xef\xbb\xbfResults, May;;\r\n;Defense;Success "
                            "rate\r\n0;bcoal:1,16;0,25\r\n1;none;1.000,5\r\n");
    wlk_table *table = NULL;
    assert_ok(load(&table));
    assert_string_equal(wlk_table_column(table, 0), "column_1");
    assert_string_equal(wlk_table_text(table, 0, "defense"), "bcoal:1,16");
    assert_near(wlk_table_number(table, 0, "success_rate"), 0.25, 0);
    assert_near(wlk_table_number(table, 1, "success_rate"), 1000.5, 0);
    wlk_table_destroy(table);
}

TEST(bad_tables_are_refused) {
    wlk_table *table = NULL;
    write_file("table.csv", "rho,Rho\n1,2\n");
    assert_fails(load(&table), WLK_BAD_DATA, "table.csv:1: columns 1 and 2 are both named 'rho'");
    write_file("table.csv", "a,b\n1,2\n3\n");
    assert_fails(load(&table), WLK_BAD_DATA, "table.csv:3: column 2 (b): the row has 1 cell");
    char wide[2 * 257 + 1] = "";
    for (size_t i = 0; i + 1 < sizeof wide; i++) {
        wide[i] = i % 2 ? ',' : 'a';
    }
    write_file("table.csv", wide);
    assert_fails(load(&table), WLK_BAD_DATA, "257 columns are over the limit of 256");
    assert_null(table);
}

RUN_TESTS(cmocka_unit_test(csv_spectrum), cmocka_unit_test(formulas_are_written_as_text),
          cmocka_unit_test(random_tables_read_back),
          cmocka_unit_test(a_table_back_from_a_spreadsheet),
          cmocka_unit_test(bad_tables_are_refused))
