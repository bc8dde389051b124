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

/* A workload's runs are the undefended one, and then one for each defense. */
typedef struct {
    const wlk_settings *settings;
    wlk_workloads workloads;
    wlk_defense defenses[MAX_DEFENSES];
    size_t defense_count;
    wlk_scope scope;
    wlk_replay_totals *runs;
    uint64_t done;
    bool scope_has_loads;
} pricing;

static wlk_status run_undefended(pricing *job, const wlk_workload *workload,
                                 wlk_replay_totals *totals, wlk_error *error) {
    wlk_scope scope;
    wlk_scoped_loads seen;
    WLK_TRY(wlk_scope_parse(job->settings, &scope, error));
    WLK_TRY(wlk_replay_in_scope(job->settings, workload, &scope, &seen, totals, error));
#pragma omp critical(wlk_cost)
    for (size_t accesses = 1; accesses <= WLK_MAX_ACCESSES; accesses++) {
        job->scope.met |= scope.met;
        job->scope_has_loads |= seen.loads[accesses] > 0;
    }
    return WLK_OK;
}

static wlk_status run_one(pricing *job, size_t number, wlk_error *error) {
    size_t runs = job->defense_count + 1;
    const wlk_workload *workload = &job->workloads.items[number / runs];
    const wlk_defense *defense = number % runs ? &job->defenses[number % runs - 1] : NULL;
    wlk_status status = !defense ? run_undefended(job, workload, &job->runs[number], error)
                        : defense->scheme->attach ? wlk_replay(job->settings, workload, defense,
                                                               NULL, &job->runs[number], error)
                                                  : WLK_OK;
    if (status != WLK_OK && job->workloads.count > 1 && error &&
        !strstr(error->message, workload->name)) {
        wlk_error_prefix(error, "%s", workload->name);
    }
#pragma omp critical(wlk_cost)
    wlk_progress(job->settings, "running workloads", ++job->done, runs * job->workloads.count);
    return status;
}

static wlk_status run_baseline(void *user, uint64_t workload, int threads, wlk_error *error) {
    (void)threads;
    pricing *job = user;
    return run_one(job, workload * (job->defense_count + 1), error);
}

static wlk_status run_defended(void *user, uint64_t row, int threads, wlk_error *error) {
    (void)threads;
    pricing *job = user;
    return run_one(job, row + row / job->defense_count + 1, error);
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
    unsigned blocks = WLK_AES_TABLE_BYTES / wlk_unsigned(settings, WLK_SET_BLOCK_BYTES);
    snprintf(usual, sizeof usual, "none rcoal:4 bcoal:1,%u%s", blocks < 32 ? blocks : 32,
             blocks < 32 ? ",32" : "");
    const char *list =
        wlk_given(settings, WLK_SET_DEFENSE) ? wlk_text(settings, WLK_SET_DEFENSE) : usual;
    for (char word[WLK_MAX_WORD]; wlk_next_word(&list, word); job->defense_count++) {
        wlk_error_set(error, "give at most %d", MAX_DEFENSES);
        if (job->defense_count == MAX_DEFENSES ||
            wlk_defense_parse(word, settings, WLK_WARP_SIZE, &job->defenses[job->defense_count],
                              error) != WLK_OK) {
            return wlk_blame(settings, WLK_SET_DEFENSE, error);
        }
    }
    size_t runs = job->defense_count + 1;
    if (!(job->runs = calloc(runs * job->workloads.count, sizeof *job->runs))) {
        return WLK_FAIL_MEMORY(error);
    }
    WLK_TRY(run_all(job, error));
    for (size_t i = 0; i < job->workloads.count * job->defense_count; i++) {
        const char *workload = job->workloads.items[i / job->defense_count].name;
        const wlk_defense *defense = &job->defenses[i % job->defense_count];
        const wlk_replay_totals *baseline = &job->runs[i / job->defense_count * runs];
        const wlk_replay_totals *run =
            defense->scheme->attach ? baseline + 1 + i % job->defense_count : baseline;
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
