/* Repeats simulation and attack over fresh keys. Attacks on the same victim share its samples. */
#include "experiment/evaluate.h"

#include "attack/search/rank.h"
#include "core/c_locale.h"
#include "experiment/trial.h"
#include "warpleak/jobs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_SAMPLES "100,200,500,1000,2000"
enum { DEFAULT_TRIALS = 20, MAX_SHARING = 8, PRICED_LAUNCHES = 256 };

/* One victim, and the attacks that watch it. */
typedef struct {
    const wlk_grid *grid;
    size_t count;
    wlk_settings *points[MAX_SHARING];
    wlk_evaluation measured[MAX_SHARING];
    bool total_only;
    uint64_t *done; /* for progress, in millionths of a point */
} group;

typedef struct {
    const group *work;
    wlk_trial *trials[MAX_SHARING];
} audience;

static wlk_status show(void *user, const wlk_samples *samples, wlk_error *error) {
    const audience *watching = user;
    wlk_samples seen = *samples;
    if (watching->work->total_only) {
        seen.time = samples->total_time;
        seen.total_time = NULL;
    }
    for (size_t i = 0; i < watching->work->count; i++) {
        WLK_TRY(wlk_trial_observe(watching->trials[i], &seen, error));
    }
    return WLK_OK;
}

static double best_wrong_rho(const wlk_trial *trial) {
    double sum = 0;
    for (unsigned byte = 0; byte < WLK_AES_BLOCK; byte++) {
        double best = NAN;
        for (unsigned guess = 0; guess < WLK_GUESSES; guess++) {
            if (guess != trial->grade.last_round_key[byte]) {
                best = fmax(best, fabs(trial->result.last_round.plain_rho[byte][guess]));
            }
        }
        sum += best;
    }
    return sum / WLK_AES_BLOCK;
}

static wlk_status grade(wlk_trial *trial, wlk_attempt *attempt, wlk_error *error) {
    wlk_key_rank rank = {0};
    WLK_TRY(wlk_trial_conclude(trial, false, error));
    if (trial->grade.bytes_recovered < WLK_AES_BLOCK) {
        WLK_TRY(wlk_rank_key(&trial->result.last_round.log_likelihood[0][0], WLK_AES_BLOCK,
                             trial->grade.last_round_key, &rank, error));
    }
    *attempt = (wlk_attempt){
        .success = trial->result.verdict == WLK_KEY_VERIFIED,
        .bytes_recovered = trial->grade.bytes_recovered,
        .log_rank = rank.estimate,
        .rho = wlk_trial_mean_abs_rho(trial),
        .wrong_rho = best_wrong_rho(trial),
    };
    return WLK_OK;
}

static wlk_status watch(group *work, audience *watching, wlk_victim *victim, uint64_t number,
                        wlk_error *error) {
    const wlk_grid *grid = work->grid;
    uint64_t seen = 0;
    for (size_t step = 0; step < grid->sample_count; step++) {
        size_t index = grid->rising[step];
        WLK_TRY(wlk_victim_feed(victim, grid->samples[index] - seen, show, watching, error));
        seen = grid->samples[index];
        for (size_t i = 0; i < work->count; i++) {
            WLK_TRY(grade(watching->trials[i],
                          &work->measured[i].attempts[number * grid->sample_count + index], error));
        }
    }
#pragma omp critical(wlk_evaluate)
    {
        *work->done += work->count * 1000000 / work->measured[0].trials;
        wlk_progress(grid->settings, "evaluating", *work->done,
                     1000000 * grid->victims * grid->attacks);
    }
    return WLK_OK;
}

static wlk_status run_trial(void *user, uint64_t number, int threads, wlk_error *error) {
    group *work = user;
    audience watching = {.work = work};
    wlk_victim *victim = NULL;
    wlk_status status = wlk_victim_create(&victim, work->points[0], number, threads, error);
    for (size_t i = 0; status == WLK_OK && i < work->count; i++) {
        status = wlk_trial_create(&watching.trials[i], work->points[i], number, threads, error);
    }
    if (status == WLK_OK) {
        status = watch(work, &watching, victim, number, error);
    }
    for (size_t i = 0; i < work->count; i++) {
        wlk_trial_destroy(watching.trials[i]);
    }
    wlk_victim_destroy(victim);
    return status;
}

static wlk_status find_slowdown(const group *work, double *slowdown, wlk_error *error) {
    const wlk_grid *grid = work->grid;
    *slowdown = 1;
    if (strcmp(wlk_text(work->points[0], WLK_SET_DEFENSE), "none") == 0) {
        return WLK_OK;
    }
    uint64_t launches = wlk_grid_most_samples(grid);
    launches = launches < PRICED_LAUNCHES ? launches : PRICED_LAUNCHES;
    wlk_victim_totals defended;
    wlk_victim_totals undefended;
    WLK_TRY(wlk_victim_rehearse(work->points[0], "", launches, &defended, error));
    WLK_TRY(wlk_victim_rehearse(work->points[0], "defense=none", launches, &undefended, error));
    *slowdown = (double)defended.cycles / (double)undefended.cycles;
    return WLK_OK;
}

static wlk_status choose_time(const wlk_settings *point, bool *total_only, wlk_error *error) {
    const char *column = wlk_text(point, WLK_SET_TIME_COLUMN);
    *total_only = strcmp(column, "total_cycles") == 0;
    if (*column && !*total_only && strcmp(column, "last_round_cycles") != 0) {
        wlk_error_set(error, "'%.60s' is not one of last_round_cycles|total_cycles", column);
        return wlk_blame(point, WLK_SET_TIME_COLUMN, error);
    }
    return WLK_OK;
}

static wlk_status run_group(group *work, size_t first, wlk_table *table, wlk_error *error) {
    const wlk_grid *grid = work->grid;
    for (size_t i = 0; i < work->count; i++) {
        WLK_TRY(wlk_grid_point(grid, first + i, &work->points[i], error));
        const wlk_settings *point = work->points[i];
        uint64_t trials =
            wlk_given(point, WLK_SET_TRIALS) ? wlk_whole(point, WLK_SET_TRIALS) : DEFAULT_TRIALS;
        work->measured[i] = (wlk_evaluation){
            point, trials, calloc(trials * grid->sample_count, sizeof(wlk_attempt)), 1};
        if (!work->measured[i].attempts) {
            return WLK_FAIL_MEMORY(error);
        }
    }
    double slowdown = 1;
    WLK_TRY(choose_time(work->points[0], &work->total_only, error));
    WLK_TRY(wlk_for_each_trial(work->measured[0].trials, wlk_threads(grid->settings), run_trial,
                               work, error));
    WLK_TRY(find_slowdown(work, &slowdown, error));
    for (size_t i = 0; i < work->count; i++) {
        work->measured[i].slowdown = slowdown;
        wlk_evaluation_tabulate(grid, &work->measured[i], table);
    }
    return WLK_OK;
}

static wlk_status evaluate(const wlk_grid *grid, const char *folder, wlk_table *table,
                           wlk_error *error) {
    wlk_report report;
    WLK_TRY(wlk_report_open(&report, grid->settings, "evaluate", folder, "evaluation", error));
    uint64_t done = 0;
    for (size_t first = 0; first < grid->victims * grid->attacks;) {
        size_t left = grid->attacks - first % grid->attacks;
        group work = {
            .grid = grid, .count = left < MAX_SHARING ? left : MAX_SHARING, .done = &done};
        wlk_status status = run_group(&work, first, table, error);
        for (size_t i = 0; i < MAX_SHARING; i++) {
            wlk_settings_destroy(work.points[i]);
            free(work.measured[i].attempts);
        }
        WLK_TRY(status);
        first += work.count;
    }
    return wlk_evaluation_report(grid, table, &report, error);
}

wlk_status wlk_evaluate(const wlk_settings *settings, const char *folder, wlk_table **result,
                        wlk_error *error) {
    WLK_IN_C_LOCALE;
    wlk_grid grid;
    wlk_table *table = wlk_table_create();
    wlk_status status = wlk_grid_open(&grid, settings, "evaluate", DEFAULT_SAMPLES, error);
    if (status == WLK_OK) {
        status = evaluate(&grid, folder, table, error);
    }
    wlk_grid_close(&grid);
    if (wlk_unsigned(settings, WLK_SET_KEY_BITS) > 128) {
        wlk_table_add_note(table, "longer keys",
                           "success needs the whole key; the entropy is of the last round's alone");
    }
    wlk_table_add_note(
        table, "predicted",
        "from the exact rho of one warp's access counts, for an attack byte by byte");
    return wlk_table_finish(table, status, result, error);
}
