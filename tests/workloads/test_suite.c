/* Each kernel checks itself against plain C, so a run that succeeds has the right output. */
#include "tests/workloads/rig.h"

#include <string.h>

static rig run(const char *name, const char *words) {
    rig result;
    assert_ok(run_on_rig(&result, settings_from("%s", words), name, NULL, NULL));
    return result;
}

TEST(every_kernel_is_right_at_ragged_sizes) {
    const char *const sizes[] = {"1", "2", "3", "31", "33", "65", "small"};
    size_t count = 0;
    for (const char *name = NULL; (name = wlk_suite_name(count)); count++) {
        for (size_t i = 0; i < WLK_COUNT(sizes); i++) {
            rig result;
            assert_ok(run_on_rig(&result,
                                 settings_from("timing=count size=%s seed=%zu", sizes[i], i), name,
                                 NULL, NULL));
        }
    }
    assert_int_equal(count, 16);
}

TEST(output_follows_the_seed_and_nothing_of_the_gpu) {
    const char *const variants[] = {"timing=cycle", "timing=cycle gpu=turing defense=rcoal:4",
                                    "timing=cycle scheduling=round-robin defense=bcoal:1,16,32",
                                    "timing=count seed=2"};
    for (size_t k = 0; wlk_suite_name(k); k++) {
        const char *name = wlk_suite_name(k);
        bool square = k > 0 && k < 11;
        unsigned size = square ? 41 : strcmp(name, "cnn") == 0 ? 7 : 700;
        char words[128];
        snprintf(words, sizeof words, "size=%u timing=count", size);
        uint64_t hash = run(name, words).hash;
        for (size_t i = 0; i < WLK_COUNT(variants); i++) {
            snprintf(words, sizeof words, "size=%u %s", size, variants[i]);
            assert_int_equal(run(name, words).hash == hash, !strstr(words, "seed"));
        }
    }
}

/* A block of 128 bytes holds one word for each lane. */
TEST(accesses_are_as_counted_by_hand) {
    const struct {
        const char *name;
        unsigned size, launches, loads, single_loads, full_loads, stores, accesses;
    } cases[] = {
        /* Three whole warps and one of four lanes. */
        {"vectoradd", 100, 1, 8, 8, 0, 4, 12},
        /* 128 warps, each storing to 32 rows. */
        {"transpose", 64, 1, 128, 128, 0, 128, 128 + 128 * 32},
        /* In each launch 2 warps make 64 passes of 2 loads; only the rows of A are strided. */
        {"bicg", 64, 2, 512, 384, 128, 4, 384 + 128 * 32 + 4},
        {"mvt", 64, 2, 516, 388, 128, 4, 388 + 128 * 32 + 4},
        {"gesummv", 64, 1, 384, 128, 256, 2, 128 + 256 * 32 + 2},
        /* A warp is a row, and 30 get past the border: 9 times a pixel and 2 weights. */
        {"sobel", 32, 1, 810, 810, 0, 30, 840},
        /* The top and bottom rows take 2 by 3 passes, and the other 30 take 3 by 3. */
        {"meanfilter", 32, 1, 282, 282, 0, 32, 314},
        {"histogram", 1, 1, 2, 2, 0, 1, 3},
    };
    for (size_t i = 0; i < WLK_COUNT(cases); i++) {
        char words[64];
        snprintf(words, sizeof words, "timing=count block-bytes=128 size=%u", cases[i].size);
        rig result = run(cases[i].name, words);
        const wlk_counters *counters = &result.counters;
        assert_int_equal(result.launches, cases[i].launches);
        assert_int_equal(wlk_counter_total(counters, WLK_COUNT_LOADS), cases[i].loads);
        assert_int_equal(counters->loads_by_accesses[1], cases[i].single_loads);
        assert_int_equal(counters->loads_by_accesses[32], cases[i].full_loads);
        assert_int_equal(wlk_counter_total(counters, WLK_COUNT_STORES), cases[i].stores);
        assert_int_equal(wlk_counter_total(counters, WLK_COUNT_ACCESSES), cases[i].accesses);
    }
}

static wlk_status note_footprint(void *user, const wlk_kernel *kernel, wlk_error *error) {
    for (unsigned i = 0; i < kernel->application_count; i++) {
        *(uint64_t *)user += kernel->application[i].bytes;
    }
    return WLK_FAIL(error, WLK_IO_ERROR, "seen enough");
}

TEST(large_is_well_above_every_l2) {
    wlk_settings *settings = settings_from("size=large");
    for (size_t k = 0; wlk_suite_name(k); k++) {
        uint64_t bytes = 0;
        wlk_runner runner = {.launch = note_footprint, .user = &bytes};
        assert_fails(wlk_suite_run(wlk_suite_name(k), settings, &runner, &failure), WLK_IO_ERROR,
                     "seen enough");
        assert_in_range(bytes, 5 << 20, 32 << 20);
    }
    wlk_settings_destroy(settings);
}

TEST(bad_sizes_and_names_are_refused) {
    rig result;
    for (size_t k = 0; wlk_suite_name(k); k++) {
        assert_fails(run_on_rig(&result, settings_from("size=1e12"), wlk_suite_name(k), NULL, NULL),
                     WLK_BAD_USAGE, "size: 1000000000000 is above this workload's limit of ");
    }
    const char *const sizes[] = {"0", "-3", "huge", "12x"};
    for (size_t i = 0; i < WLK_COUNT(sizes); i++) {
        assert_fails(run_on_rig(&result, settings_from("size=%s", sizes[i]), "bfs", NULL, NULL),
                     WLK_BAD_USAGE, "is not small, large or a whole number from 1");
    }
    assert_fails(run_on_rig(&result, settings_from("size=1"), "BFS", NULL, NULL), WLK_BAD_USAGE,
                 "there is no workload 'BFS'");
}

RUN_TESTS(cmocka_unit_test(every_kernel_is_right_at_ragged_sizes),
          cmocka_unit_test(output_follows_the_seed_and_nothing_of_the_gpu),
          cmocka_unit_test(accesses_are_as_counted_by_hand),
          cmocka_unit_test(large_is_well_above_every_l2),
          cmocka_unit_test(bad_sizes_and_names_are_refused))
