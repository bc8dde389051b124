/* What each defense costs on each workload, against a run without it. */
#include "core/c_locale.h"
#include "experiment/report.h"
#include "experiment/trial.h"
#include "experiment/workloads/replay.h"
#include "gpu/config.h"
#include "warpleak/jobs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEFENSES = 64 };

typedef struct {
    const wlk_settings *settings;
    wlk_workloads workloads;
    wlk_defense defenses[MAX_DEFENSES];
    size_t defense_count;
    wlk_scope scope;
    wlk_replay_totals baselines[WLK_MAX_WORKLOADS];
    wlk_replay_totals *runs; /* [workload][defense]; unused for a defense that does nothing */
    uint64_t done;
    bool scope_has_loads;
} pricing;

/* Reports a run's progress, and names its workload in a failure where that is in doubt. */
static wlk_status finish_run(pricing *job, const wlk_workload *workload, wlk_status status,
                             wlk_error *error) {
    if (status != WLK_OK && job->workloads.count > 1 && error &&
        !strstr(error->message, workload->name)) {
        wlk_error_prefix(error, "%s", workload->name);
    }
#pragma omp critical(wlk_cost)
    wlk_progress(job->settings, "running workloads", ++job->done,
                 (job->defense_count + 1) * job->workloads.count);
    return status;
}

static wlk_status run_baseline(void *user, uint64_t index, int threads, wlk_error *error) {
    (void)threads;
    pricing *job = user;
    const wlk_workload *workload = &job->workloads.items[index];
    wlk_scope scope;
    wlk_scoped_loads seen;
    WLK_TRY(wlk_scope_parse(job->settings, &scope, error));
    wlk_status status =
        wlk_replay_in_scope(job->settings, workload, &scope, &seen, &job->baselines[index], error);
#pragma omp critical(wlk_cost)
    {
        job->scope.met |= scope.met;
        for (size_t accesses = 1; accesses <= WLK_MAX_ACCESSES; accesses++) {
            job->scope_has_loads |= seen.loads[accesses] > 0;
        }
    }
    return finish_run(job, workload, status, error);
}

static wlk_status run_defended(void *user, uint64_t row, int threads, wlk_error *error) {
    (void)threads;
    pricing *job = user;
    const wlk_workload *workload = &job->workloads.items[row / job->defense_count];
    const wlk_defense *defense = &job->defenses[row % job->defense_count];
    wlk_status status = defense->scheme->attach ? wlk_replay(job->settings, workload, defense, NULL,
                                                             &job->runs[row], error)
                                                : WLK_OK;
    return finish_run(job, workload, status, error);
}

/* A misspelt place shows in the baselines, before the longer runs. */
static wlk_status run_all(pricing *job, wlk_error *error) {
    const wlk_settings *settings = job->settings;
    WLK_TRY(
        wlk_for_each_trial(job->workloads.count, wlk_threads(settings), run_baseline, job, error));
    WLK_TRY(wlk_scope_check(&job->scope, settings, error));
    if (job->scope.count > 0 && !job->scope_has_loads) {
        wlk_warn(settings, "protect names only stores, which BCoal does not pad");
    }
    return wlk_for_each_trial(job->workloads.count * job->defense_count, wlk_threads(settings),
                              run_defended, job, error);
}

static double ratio(uint64_t value, uint64_t baseline) {
    return baseline ? (double)value / (double)baseline : NAN;
}

static void add_row(wlk_table *table, const wlk_replay_totals *run,
                    const wlk_replay_totals *baseline, bool cycles) {
    uint64_t accesses = wlk_counter_total(&run->counters, WLK_COUNT_ACCESSES);
    uint64_t dram = wlk_counter_total(&run->counters, WLK_COUNT_DRAM_BYTES);
    wlk_table_put_number(table, "cycles", (double)run->cycles);
    wlk_table_put_number(table, "slowdown", ratio(run->cycles, baseline->cycles));
    wlk_table_put_number(table, "accesses", (double)accesses);
    wlk_table_put_number(
        table, "relative_accesses",
        ratio(accesses, wlk_counter_total(&baseline->counters, WLK_COUNT_ACCESSES)));
    wlk_table_put_number(table, "padded_accesses",
                         (double)run->counters.value[WLK_COUNT_ACCESSES][WLK_TRAFFIC_PADDED]);
    wlk_table_put_number(table, "dram_bytes", cycles ? (double)dram : NAN);
    wlk_table_put_number(table, "relative_dram_bytes",
                         ratio(dram, wlk_counter_total(&baseline->counters, WLK_COUNT_DRAM_BYTES)));
    /* A coalescing defense keeps nothing of its own in memory. */
    wlk_table_put_number(table, "metadata_bytes", 0);
    wlk_table_put_number(table, "instructions",
                         cycles ? (double)wlk_counter_total(&run->counters, WLK_COUNT_INSTRUCTIONS)
                                : NAN);
    wlk_table_put_number(table, "launches", (double)run->launches);
}

static wlk_status price(pricing *job, wlk_table *table, wlk_error *error) {
    const wlk_settings *settings = job->settings;
    WLK_TRY(wlk_workloads_of(settings, &job->workloads, error));
    WLK_TRY(wlk_scope_parse(settings, &job->scope, error));
    char usual[64];
    unsigned blocks = wlk_victim_table_blocks(settings);
    snprintf(usual, sizeof usual, "none rcoal:4 bcoal:1,%u%s", blocks < 32 ? blocks : 32,
             blocks < 32 ? ",32" : "");
    const char *list =
        wlk_given(settings, WLK_SET_DEFENSE) ? wlk_text(settings, WLK_SET_DEFENSE) : usual;
    for (char word[WLK_MAX_WORD]; wlk_next_word(&list, word); job->defense_count++) {
        if (job->defense_count == MAX_DEFENSES) {
            wlk_error_set(error, "give at most %d", MAX_DEFENSES);
            return wlk_blame(settings, WLK_SET_DEFENSE, error);
        }
        if (wlk_defense_parse(word, settings, WLK_WARP_SIZE, &job->defenses[job->defense_count],
                              error) != WLK_OK) {
            return wlk_blame(settings, WLK_SET_DEFENSE, error);
        }
    }
    if (!(job->runs = calloc(job->defense_count * job->workloads.count, sizeof *job->runs))) {
        return WLK_FAIL_MEMORY(error);
    }
    WLK_TRY(run_all(job, error));
    for (size_t i = 0; i < job->workloads.count * job->defense_count; i++) {
        const char *workload = job->workloads.items[i / job->defense_count].name;
        const wlk_defense *defense = &job->defenses[i % job->defense_count];
        const wlk_replay_totals *baseline = &job->baselines[i / job->defense_count];
        const wlk_replay_totals *run = defense->scheme->attach ? &job->runs[i] : baseline;
        if (run->output_hash != baseline->output_hash) {
            wlk_warn(settings, "%s gives another output under %s: its threads race", workload,
                     defense->name);
        }
        wlk_table_add_row(table);
        wlk_table_put_text(table, "workload", "%s", workload);
        wlk_table_put_text(table, "defense", "%s", defense->name);
        add_row(table, run, baseline, wlk_choice(settings, WLK_SET_TIMING) == WLK_TIMING_CYCLE);
    }
    return WLK_OK;
}

wlk_status wlk_cost_tabulate(const wlk_settings *settings, wlk_table *table, wlk_error *error) {
    pricing *job = calloc(1, sizeof *job);
    if (!job) {
        return WLK_FAIL_MEMORY(error);
    }
    job->settings = settings;
    wlk_status status = price(job, table, error);
    free(job->runs);
    free(job);
    return status;
}

static wlk_status cost(const wlk_settings *settings, const char *folder, wlk_table *table,
                       wlk_error *error) {
    wlk_report report;
    WLK_TRY(wlk_report_open(&report, settings, "cost", folder, "cost", error));
    WLK_TRY(wlk_cost_tabulate(settings, table, error));
    WLK_TRY(wlk_report_save(&report, "cost", table, "Cost of each defense", error));
    for (size_t row = 0; row < wlk_table_rows(table) && !wlk_table_note(table, "dram_bytes");
         row++) {
        if (wlk_table_number(table, row, "dram_bytes") == 0) {
            wlk_table_add_note(
                table, "dram_bytes",
                "0 where the host's copies stay in L2; see --l2-flush on and --size large");
        }
    }
    wlk_table_hide(table, "padded_accesses metadata_bytes instructions launches");
    return WLK_OK;
}

wlk_status wlk_cost(const wlk_settings *settings, const char *folder, wlk_table **result,
                    wlk_error *error) {
    WLK_IN_C_LOCALE;
    wlk_settings *own = wlk_settings_for_job(settings, "cost");
    wlk_table *table = wlk_table_create();
    wlk_status status = own ? cost(own, folder, table, error) : WLK_FAIL_MEMORY(error);
    wlk_settings_destroy(own);
    return wlk_table_finish(table, status, result, error);
}
