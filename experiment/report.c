#include "experiment/report.h"

#include "core/text.h"
#include "datasets/output.h"
#include "plots/figure.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

wlk_status wlk_report_path(const wlk_report *report, const char *name, const char *ending,
                           char **path, wlk_error *error) {
    *path = wlk_format("%s/%s.%s", report->folder, name, ending);
    if (!*path) {
        return WLK_FAIL_MEMORY(error);
    }
    char *slash = strrchr(*path, '/');
    *slash = '\0';
    wlk_status status = wlk_make_folder(*path, error);
    *slash = '/';
    return status;
}

wlk_status wlk_report_open(wlk_report *report, const wlk_settings *settings, const char *job,
                           const char *folder, wlk_error *error) {
    *report = (wlk_report){.settings = settings, .job = job, .folder = folder};
    if (!*folder || strcmp(folder, "-") == 0) {
        return WLK_FAIL(error, WLK_BAD_USAGE, "-o must name a folder");
    }
    char *path = NULL;
    wlk_status status = wlk_report_path(report, "record", "ini", &path, error);
    if (status == WLK_OK && access(path, F_OK) == 0 && !wlk_is_record_of(path, job)) {
        status = WLK_FAIL(error, WLK_BAD_USAGE, "%s was not written by '%s'; choose another folder",
                          path, job);
    }
    free(path);
    return status;
}

wlk_status wlk_report_close(const wlk_report *report, wlk_error *error) {
    char *path = NULL;
    wlk_output output;
    wlk_status status = wlk_report_path(report, "record", "ini", &path, error);
    status = status == WLK_OK ? wlk_output_open(&output, path, error) : status;
    free(path);
    WLK_TRY(status);
    wlk_settings_write_record(report->settings, report->job, output.stream);
    return wlk_output_close(&output, WLK_OK, error);
}

wlk_status wlk_report_save(wlk_report *report, const char *name, const wlk_table *table,
                           const char *title, wlk_error *error) {
    const char *format = wlk_text(report->settings, WLK_SET_FIGURES);
    char *csv = NULL;
    char *figure = NULL;
    wlk_status status = wlk_report_path(report, name, "csv", &csv, error);
    if (status == WLK_OK) {
        status = wlk_table_save(table, csv, error);
    }
    if (status == WLK_OK && title && strcmp(format, "none") != 0) {
        status = wlk_report_path(report, name, format, &figure, error);
    }
    if (status == WLK_OK && figure) {
        status = wlk_figure_draw_kind(table, title, figure, report->settings, &report->no_gnuplot,
                                      error);
    }
    free(csv);
    free(figure);
    return status;
}

wlk_status wlk_report_take(wlk_report *report, const char *name, wlk_table *table,
                           const char *title, wlk_status status, wlk_error *error) {
    status = status == WLK_OK ? wlk_report_save(report, name, table, title, error) : status;
    wlk_table_destroy(table);
    return status;
}
