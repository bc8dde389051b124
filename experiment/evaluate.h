/* What `evaluate` measures at one point, and how that becomes rows and figures. */
#ifndef WLK_EXPERIMENT_EVALUATE_H
#define WLK_EXPERIMENT_EVALUATE_H

#include "experiment/grid.h"
#include "experiment/report.h"

/* One key after some number of samples. */
typedef struct {
    bool success;
    unsigned bytes_recovered;
    double log_rank;
    double rho, wrong_rho; /* mean sizes for the true guesses and the best wrong ones; or NaN */
} wlk_attempt;

typedef struct {
    const wlk_settings *point;
    uint64_t trials;
    wlk_attempt *attempts; /* [trial][index into the grid's samples] */
    double slowdown;
} wlk_evaluation;

/* Adds a row for each number of samples, and a note on how many give 90% success. */
void wlk_evaluation_tabulate(const wlk_grid *grid, const wlk_evaluation *measured,
                             wlk_table *table);

/* Saves the whole table with its figures. */
wlk_status wlk_evaluation_report(const wlk_grid *grid, const wlk_table *table, wlk_report *report,
                                 wlk_error *error);

#endif
