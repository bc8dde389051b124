/*
 * Crossbar and DRAM, worked by hand. Without caches, a load that issues in cycle t reaches its
 * channel in t + 302. Here DRAM runs at the core's clock, with CL = RCD = RP = 12, RAS = 28,
 * RC = 40, RRD = 6, and 2 cycles for a burst of 64 bytes.
 */
#include "core/text.h"
#include "tests/support/script.h"

#include <stdlib.h>

enum { NEXT_BANK = 4096, NEXT_ROW = 16 * 4096 };

/* Single-lane loads, one after the other or all at once. */
static script *visit(const uint64_t *addresses, unsigned count, bool serial, const char *more) {
    static script kernel;
    kernel = (script){0};
    for (unsigned i = 0; i < count; i++) {
        add_memory(&kernel, WLK_OP_LOAD, serial ? 1 : 0, 0, addresses[i], 1, 0);
    }
    char *settings =
        wlk_format("caches=off dram=on dram-mhz=700 dram-channels=1 l2-slices=1 %s", more);
    run_script(&kernel, 1, settings);
    free(settings);
    kernel.result.cycles--; /* from the length of the launch to the cycle of its last reply */
    return &kernel;
}

TEST(rows_miss_hit_and_conflict) {
    const uint64_t order[] = {0, 64, NEXT_ROW};
    assert_int_equal(visit(order, 1, true, "")->result.cycles, 302 + 12 + 14);
    assert_int_equal(visit(order, 2, true, "")->result.cycles, 328 + 302 + 14);
    script *run = visit(order, 3, true, "");
    assert_int_equal(run->result.cycles, 644 + 302 + 12 + 12 + 14);
    assert_int_equal(COUNTED(run, ROW_MISSES), 1);
    assert_int_equal(COUNTED(run, ROW_HITS), 1);
    assert_int_equal(COUNTED(run, ROW_CONFLICTS), 1);
}

TEST(a_slower_dram_clock_stretches_its_timings) {
    const uint64_t one[] = {0};
    assert_int_equal(visit(one, 1, true, "dram-mhz=350")->result.cycles, 302 + 2 * 26);
}

TEST(open_rows_go_first) {
    /* Activates in 302 and 342 (RC); in order, a third in 382. */
    const uint64_t order[] = {0, NEXT_ROW, 64};
    script *run = visit(order, 3, false, "");
    assert_int_equal(COUNTED(run, ROW_HITS), 1);
    assert_int_equal(run->result.cycles, 342 + 26);
    run = visit(order, 3, false, "dram-scheduling=fcfs");
    assert_int_equal(COUNTED(run, ROW_CONFLICTS), 2);
    assert_int_equal(run->result.cycles, 382 + 26);
}

TEST(banks_overlap_and_bursts_share_the_bus) {
    const uint64_t banks[] = {0, NEXT_BANK};
    assert_int_equal(visit(banks, 2, false, "")->result.cycles, 302 + 6 + 26);
    const uint64_t row[] = {0, 64, 128, 192};
    assert_int_equal(visit(row, 4, false, "")->result.cycles, 328 + 3 * 3);
    assert_int_equal(visit(row, 4, false, "dram-ccdl=0")->result.cycles, 328 + 3 * 2);
    assert_int_equal(visit(row, 1, false, "block-bytes=128")->result.cycles, 328 + 3);
}

TEST(a_read_waits_for_the_bus_to_turn_after_a_write) {
    /* The write's column is 314; its data ends in 314 + WL 4 + 2, and CDLR is 5. */
    script kernel = {0};
    add_memory(&kernel, WLK_OP_STORE, 0, 0, 0, 1, 0);
    add_memory(&kernel, WLK_OP_LOAD, 1, 0, 64, 1, 0);
    run_script(&kernel, 1, "caches=off dram=on dram-mhz=700");
    assert_int_equal(kernel.result.cycles - 1, 320 + 5 + 14);
}

static uint64_t crossing(unsigned lanes, uint64_t stride, const char *more) {
    script kernel = {0};
    add_memory(&kernel, WLK_OP_LOAD, 1, 0, 0, lanes, stride);
    char *settings =
        wlk_format("gpu=gtx480 caches=off interconnect=on interconnect-latency=5 %s", more);
    run_script(&kernel, 1, settings);
    free(settings);
    return kernel.result.cycles - 1;
}

TEST(replies_take_the_port_for_their_flits) {
    /* Lookup, crossing and one flit, 300 beyond, crossing; then 1, 2 or 4 flits of 40 bytes. */
    const uint64_t fixed = 1 + 5 + 1 + 300 + 5;
    assert_int_equal(crossing(8, 4, ""), fixed + 1);
    assert_int_equal(crossing(16, 4, ""), fixed + 2);
    assert_int_equal(crossing(32, 4, ""), fixed + 4);
    assert_int_equal(crossing(32, 32, ""), fixed + 8 * 4);
    assert_int_equal(crossing(32, 32, "flit-bytes=136"), fixed + 8);
}

TEST(a_full_queue_before_a_slice_holds_the_sm_back) {
    /* Both blocks are in one slice. The second is sent the cycle after L2 takes the first. */
    assert_int_equal(crossing(2, 128, "interconnect-queue=1"), 107 + crossing(1, 0, ""));
}

RUN_TESTS(cmocka_unit_test(rows_miss_hit_and_conflict),
          cmocka_unit_test(a_slower_dram_clock_stretches_its_timings),
          cmocka_unit_test(open_rows_go_first),
          cmocka_unit_test(banks_overlap_and_bursts_share_the_bus),
          cmocka_unit_test(a_read_waits_for_the_bus_to_turn_after_a_write),
          cmocka_unit_test(replies_take_the_port_for_their_flits),
          cmocka_unit_test(a_full_queue_before_a_slice_holds_the_sm_back))
