/*
 * Worked by hand on the machine of script.h. A load that issues in cycle t is looked up in t + 1.
 * A hit is usable in t + 11. A miss crosses in t + 2 and meets L2 in t + 102; an L2 hit is back in
 * t + 103 and usable in t + 113, an L2 miss is back in t + 302 and usable in t + 312.
 */
#include "tests/support/script.h"

/* Single-lane loads, each waiting for the one before, between the timers. */
static script *chain(const uint64_t *addresses, unsigned count, unsigned launches,
                     const char *settings) {
    static script kernel;
    kernel = (script){0};
    add(&kernel, WLK_OP_TIMER_START, 0, 0);
    for (unsigned i = 0; i < count; i++) {
        add_memory(&kernel, WLK_OP_LOAD, 1, 1, addresses[i], 1, 0);
    }
    add(&kernel, WLK_OP_TIMER_STOP, 0, 1);
    run_script(&kernel, launches, settings);
    return &kernel;
}

static script *one_load(unsigned lanes, uint64_t stride, const char *settings) {
    static script kernel;
    kernel = (script){0};
    add(&kernel, WLK_OP_TIMER_START, 0, 0);
    add_memory(&kernel, WLK_OP_LOAD, 1, 0, 0, lanes, stride);
    add(&kernel, WLK_OP_TIMER_STOP, 0, 1);
    run_script(&kernel, 1, settings);
    return &kernel;
}

TEST(each_level_answers_in_its_own_time) {
    const uint64_t twice[] = {0, 60};
    script *run = chain(twice, 2, 1, "");
    assert_int_equal(run->result.timed_cycles, 1 + 312 + 11);
    assert_int_equal(COUNTED(run, L1_HITS), 1);
    assert_int_equal(COUNTED(run, L1_MISSES), 1);
    assert_int_equal(COUNTED(run, DRAM_BYTES), 64);
    assert_int_equal(chain(twice, 2, 1, "l1=off")->result.timed_cycles, 1 + 302 + 103);
    assert_int_equal(chain(twice, 2, 1, "caches=off")->result.timed_cycles, 1 + 302 + 302);
}

TEST(caches_are_flushed_or_stay_warm) {
    const uint64_t once[] = {0};
    assert_int_equal(chain(once, 1, 2, "")->result.timed_cycles, 1 + 312);
    assert_int_equal(chain(once, 1, 2, "l2-flush=off")->result.timed_cycles, 1 + 113);
    assert_int_equal(chain(once, 1, 2, "l1-flush=off")->result.timed_cycles, 1 + 11);
}

TEST(the_least_recently_used_line_is_evicted) {
    /* A, B and C share a set of two ways. C replaces B, not A; then B replaces C. */
    const uint64_t order[] = {0, 128, 0, 256, 0, 128, 64};
    script *run = chain(order, 7, 1, "l1-sets=2 l1-ways=2");
    assert_int_equal(COUNTED(run, L1_HITS), 2);
    assert_int_equal(COUNTED(run, L1_EVICTIONS), 2);
    assert_int_equal(COUNTED(run, L2_HITS), 1);
    assert_int_equal(run->result.timed_cycles, 1 + 4 * 312 + 2 * 11 + 113);
}

TEST(hashing_spreads_a_stride_that_would_share_a_set) {
    const uint64_t strided[] = {0, 256, 512, 768, 0, 256, 512, 768};
    assert_int_equal(COUNTED(chain(strided, 8, 1, "l1-sets=4 l1-ways=1"), L1_HITS), 0);
    assert_int_equal(COUNTED(chain(strided, 8, 1, "l1-sets=4 l1-ways=1 l1-hashed=on"), L1_HITS), 4);
}

TEST(a_sectored_cache_fetches_only_what_is_asked) {
    const uint64_t halves[] = {0, 32};
    script *run = chain(halves, 2, 1, "block-bytes=32 l1-sectored=on dram-burst-bytes=32");
    assert_int_equal(COUNTED(run, L1_MISSES), 2);
    assert_int_equal(COUNTED(run, L2_MISSES), 2);
    assert_int_equal(COUNTED(run, DRAM_BYTES), 64);
    assert_int_equal(COUNTED(chain(halves, 2, 1, "block-bytes=32"), L1_HITS), 1);
    assert_int_equal(
        COUNTED(chain(halves, 2, 1, "block-bytes=32 l1-sectored=on l2-sectored=off"), L2_HITS), 1);
}

TEST(uncoalesced_cold_accesses_merge_into_one_request_per_block) {
    /* 32 lanes, 16 bytes apart, are 8 blocks. The last block's first access is the 29th. */
    script *run = one_load(32, 16, "defense=fss:32");
    assert_int_equal(run->result.timed_cycles, 1 + 28 + 312);
    run = one_load(32, 16, "defense=rcoal:32");
    assert_int_equal(COUNTED(run, ACCESSES), 32);
    assert_int_equal(COUNTED(run, L1_MERGES), 24);
    assert_int_equal(COUNTED(run, L2_READS), 8);

    run = one_load(32, 16, "defense=rcoal:32 l1-mshrs=off");
    assert_int_equal(COUNTED(run, L2_READS), 32);
    assert_int_equal(COUNTED(run, L2_MERGES), 24);
    assert_int_equal(COUNTED(run, DRAM_READS), 8);
    assert_int_equal(COUNTED(one_load(32, 16, "defense=rcoal:32 caches=off"), DRAM_READS), 32);
}

TEST(full_mshrs_stall_until_a_line_returns) {
    /* The third block is refused in cycle 4 and taken in 303, when the first returns. */
    script *run = one_load(3, 64, "l1-mshr-entries=2");
    assert_int_equal(COUNTED(run, L1_ENTRY_STALLS), 1);
    assert_int_equal(COUNTED(run, LSU_STALL_CYCLES), 299);
    assert_int_equal(run->result.timed_cycles, 303 + 311);
    assert_int_equal(one_load(3, 64, "")->result.timed_cycles, 1 + 2 + 312);

    /* In L2 the third meets the slice in 105, and is taken in 303. */
    run = one_load(3, 64, "l2-mshr-entries=2");
    assert_int_equal(COUNTED(run, L2_ENTRY_STALLS), 1);
    assert_int_equal(run->result.timed_cycles, 303 + 200 + 10);
}

TEST(accesses_past_the_merge_limit_wait_and_then_hit) {
    script *run = one_load(32, 0, "defense=fss:32 l1-mshr-merges=8");
    assert_int_equal(COUNTED(run, L1_MERGES), 7);
    assert_int_equal(COUNTED(run, L1_MERGE_STALLS), 1);
    assert_int_equal(COUNTED(run, L1_HITS), 24);
    assert_int_equal(run->result.timed_cycles, 303 + 23 + 10);

    run = one_load(6, 0, "defense=fss:32 l1-mshrs=off l2-mshr-merges=4");
    assert_int_equal(COUNTED(run, L2_MERGES), 3);
    assert_int_equal(COUNTED(run, L2_MERGE_STALLS), 1);
    assert_int_equal(COUNTED(run, L2_HITS), 2);
}

/* Read line 0, write it, read it again, then read another line. */
static script *write_then_read(const char *settings) {
    static script kernel;
    kernel = (script){0};
    add_memory(&kernel, WLK_OP_LOAD, 1, 0, 0, 1, 0);
    add_memory(&kernel, WLK_OP_STORE, 0, 1, 0, 1, 0);
    add_memory(&kernel, WLK_OP_LOAD, 1, 0, 0, 1, 0);
    add_memory(&kernel, WLK_OP_LOAD, 1, 1, 64, 1, 0);
    run_script(&kernel, 1, settings);
    return &kernel;
}

TEST(write_policies_differ_in_what_stays_and_what_moves) {
    script *run = write_then_read("l1-writes=evict");
    assert_int_equal(COUNTED(run, L1_HITS), 0);
    assert_int_equal(COUNTED(run, L2_WRITES), 1);
    assert_int_equal(COUNTED(run, DRAM_WRITES), 0);

    run = write_then_read("l1-writes=through l2-writes=through");
    assert_int_equal(COUNTED(run, L1_HITS), 1);
    assert_int_equal(COUNTED(run, DRAM_WRITES), 1);

    assert_int_equal(COUNTED(write_then_read("l1-writes=back"), L2_WRITES), 0);
    run = write_then_read("l1-writes=back l1-sets=1 l1-ways=1");
    assert_int_equal(COUNTED(run, L1_WRITEBACKS), 1);
    assert_int_equal(COUNTED(run, L2_WRITES), 1);

    run = write_then_read("l2-sets=1 l2-ways=1");
    assert_int_equal(COUNTED(run, L2_WRITEBACKS), 1);
    assert_int_equal(COUNTED(run, DRAM_WRITES), 1);
}

TEST(padded_traffic_is_counted_apart_and_waited_for) {
    script *run = one_load(3, 64, "defense=bcoal:8");
    const wlk_counter parts[] = {WLK_COUNT_ACCESSES, WLK_COUNT_L1_MISSES, WLK_COUNT_L2_MISSES,
                                 WLK_COUNT_DRAM_READS};
    for (size_t i = 0; i < WLK_COUNT(parts); i++) {
        assert_int_equal(run->counters.value[parts[i]][WLK_TRAFFIC_REAL], 3);
        assert_int_equal(run->counters.value[parts[i]][WLK_TRAFFIC_PADDED], 5);
    }
    assert_int_equal(run->result.timed_cycles, 1 + 7 + 312);
}

RUN_TESTS(cmocka_unit_test(each_level_answers_in_its_own_time),
          cmocka_unit_test(caches_are_flushed_or_stay_warm),
          cmocka_unit_test(the_least_recently_used_line_is_evicted),
          cmocka_unit_test(hashing_spreads_a_stride_that_would_share_a_set),
          cmocka_unit_test(a_sectored_cache_fetches_only_what_is_asked),
          cmocka_unit_test(uncoalesced_cold_accesses_merge_into_one_request_per_block),
          cmocka_unit_test(full_mshrs_stall_until_a_line_returns),
          cmocka_unit_test(accesses_past_the_merge_limit_wait_and_then_hit),
          cmocka_unit_test(write_policies_differ_in_what_stays_and_what_moves),
          cmocka_unit_test(padded_traffic_is_counted_apart_and_waited_for))
