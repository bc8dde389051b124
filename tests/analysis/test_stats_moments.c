/* Figures to ten digits are from SciPy 1.10.1: ttest_ind, t.interval, pearsonr and binomtest. */
#include "analysis/stats/intervals.h"
#include "analysis/stats/welch.h"
#include "core/random.h"
#include "tests/support/support.h"

#include <math.h>

static const double FIRST[] = {12, 15, 11, 19, 14, 13, 22, 16, 12, 17};
static const double SECOND[] = {20, 9, 31, 14, 27, 8, 35, 18, 25, 11};
static const double OFFSETS[] = {0, 1e12};

static wlk_moments moments_of(const double *values, size_t count, double offset) {
    wlk_moments moments = {0};
    for (size_t i = 0; i < count; i++) {
        assert_ok(wlk_moments_add(&moments, &(double){values[i] + offset}, 1, &failure));
    }
    return moments;
}

static wlk_comoments comoments_of(const double *x, const double *y, size_t count, double offset) {
    wlk_comoments pair = {0};
    for (size_t i = 0; i < count; i++) {
        assert_ok(wlk_comoments_add(&pair, &(double){x[i] + offset}, &(double){y[i] - offset}, 1,
                                    &failure));
    }
    return pair;
}

TEST(merged_streams_match_two_passes_at_any_offset) {
    enum { N = 5000 };
    static double x[N];
    static double y[N];
    wlk_random random = wlk_random_stream(1, WLK_STREAM_NOISE, 0, 0);
    double sum_x = 0;
    double sum_y = 0;
    for (size_t i = 0; i < N; i++) {
        sum_x += x[i] = rint(8 * exp(wlk_random_normal(&random)));
        sum_y += y[i] = x[i] + wlk_random_below(&random, 30);
    }
    double power[5] = {0};
    double xy = 0;
    for (size_t i = 0; i < N; i++) {
        for (int k = 2; k <= 4; k++) {
            power[k] += pow(x[i] - sum_x / N, k);
        }
        xy += (x[i] - sum_x / N) * (y[i] - sum_y / N);
    }
    const size_t cuts[] = {0, 0, 1, 40, 40, 3000, N};
    for (size_t o = 0; o < WLK_COUNT(OFFSETS); o++) {
        wlk_comoments all = {0};
        for (size_t i = 1; i < WLK_COUNT(cuts); i++) {
            size_t at = cuts[i - 1];
            wlk_comoments part = comoments_of(x + at, y + at, cuts[i] - at, OFFSETS[o]);
            wlk_comoments_merge(&all, &part);
        }
        assert_int_equal(all.x.count, N);
        assert_near(wlk_moments_mean(&all.x), OFFSETS[o] + sum_x / N, 1e-12 + 2e-16 * OFFSETS[o]);
        assert_near(all.x.m2 / power[2], 1, 1e-12);
        assert_near(all.x.m3 / power[3], 1, 1e-12);
        assert_near(all.x.m4 / power[4], 1, 1e-12);
        assert_near(all.xy / xy, 1, 1e-12);
    }
}

TEST(a_bad_value_adds_nothing) {
    const double bad[] = {NAN, HUGE_VAL, -1e61};
    for (size_t i = 0; i < WLK_COUNT(bad); i++) {
        const double values[] = {1, bad[i]};
        wlk_comoments pair = {0};
        assert_fails(wlk_moments_add(&pair.x, values, 2, &failure), WLK_BAD_DATA, "1e60");
        assert_fails(wlk_comoments_add(&pair, FIRST, values, 2, &failure), WLK_BAD_DATA, "1e60");
        assert_int_equal(pair.x.count, 0);
    }
}

static void check_welch(wlk_welch test, double t, double dof, double p) {
    assert_true(test.defined && (test.t == t || fabs(test.t - t) < 1e-9));
    assert_near(test.dof, dof, 1e-9);
    assert_near(test.p, p, 1e-9);
}

TEST(welch_matches_scipy_at_both_orders) {
    for (size_t o = 0; o < WLK_COUNT(OFFSETS); o++) {
        wlk_moments a = moments_of(FIRST, 10, OFFSETS[o]);
        wlk_moments b = moments_of(SECOND, 8, OFFSETS[o]);
        check_welch(wlk_welch_test(&a, &b, 1), -1.3913294050, 8.3608335758, 0.2000293052);
        check_welch(wlk_welch_test(&a, &b, 2), -2.7682723387, 7.3799627720, 0.0263455804);
    }
}

TEST(welch_is_defined_for_constant_groups) {
    const double zeros[7] = {0};
    wlk_moments constant = moments_of(zeros, 7, 0.1);
    wlk_moments same = moments_of(zeros, 5, 0.1);
    wlk_moments higher = moments_of(zeros, 5, 0.3);
    check_welch(wlk_welch_test(&constant, &same, 1), 0, 10, 1);
    check_welch(wlk_welch_test(&constant, &higher, 1), -HUGE_VAL, 10, 0);
    check_welch(wlk_welch_test(&higher, &constant, 1), HUGE_VAL, 10, 0);
    check_welch(wlk_welch_test(&constant, &higher, 2), 0, 10, 1);

    /* Against a constant it is the one-sample test; with 2 degrees p = 1 - t / sqrt(2 + t^2). */
    wlk_moments varied = moments_of((const double[]){1, 2, 3}, 3, 0.1);
    check_welch(wlk_welch_test(&varied, &constant, 1), sqrt(12), 2, 1 - sqrt(12.0 / 14));
    check_welch(wlk_welch_test(&varied, &constant, 2), 2, 2, 1 - sqrt(4.0 / 6));

    const double alternating[] = {0.1, 0.7, 0.7, 0.1, 0.7, 0.1};
    wlk_moments six = moments_of(alternating, 6, 0);
    wlk_moments four = moments_of(alternating, 4, 5);
    check_welch(wlk_welch_test(&six, &four, 2), 0, 8, 1);
    check_welch(wlk_welch_test(&six, &constant, 2), HUGE_VAL, 11, 0);
}

TEST(welch_needs_more_samples_than_its_order) {
    wlk_moments many = moments_of(SECOND, 10, 0);
    for (unsigned order = 1; order <= 2; order++) {
        for (size_t count = 0; count < 4; count++) {
            wlk_moments few = moments_of(FIRST, count, 0);
            assert_int_equal(wlk_welch_test(&few, &many, order).defined, count > order);
            assert_int_equal(wlk_welch_test(&many, &few, order).defined, count > order);
        }
    }
    assert_false(wlk_welch_test(&many, &many, 0).defined);
    assert_false(wlk_welch_test(&many, &many, 3).defined);
}

static void check_interval(wlk_interval interval, double low, double estimate, double high) {
    assert_true(interval.defined);
    assert_near(interval.low, low, 1e-9);
    assert_near(interval.estimate, estimate, 1e-9);
    assert_near(interval.high, high, 1e-9);
}

TEST(intervals_match_scipy) {
    check_interval(wlk_wilson_interval(81, 263, 0.95), 0.2552885199, 81.0 / 263, 0.3662095770);
    check_interval(wlk_wilson_interval(0, 20, 0.95), 0, 0, 0.1611251581);
    check_interval(wlk_wilson_interval(20, 20, 0.95), 0.8388748419, 1, 1);
    wlk_moments moments = moments_of(FIRST, 10, 0);
    check_interval(wlk_mean_interval(&moments, 0.95), 12.6116271210, 15.1, 17.5883728790);
    for (size_t o = 0; o < WLK_COUNT(OFFSETS); o++) {
        wlk_comoments pair = comoments_of(FIRST, SECOND, 10, OFFSETS[o]);
        check_interval(wlk_correlation_interval(&pair, 0.95), -0.5888363716, 0.0648227662,
                       0.6672171854);
    }
}

TEST(intervals_say_when_the_data_tell_nothing) {
    assert_false(wlk_wilson_interval(0, 0, 0.95).defined);
    assert_false(wlk_wilson_interval(3, 2, 0.95).defined);
    assert_false(wlk_wilson_interval(1, 2, 1).defined);
    assert_false(wlk_wilson_interval(1, 2, NAN).defined);
    assert_false(wlk_mean_interval(&(wlk_moments){0}, 0.95).defined);
    wlk_moments one = moments_of(FIRST, 1, 0);
    wlk_interval wide = wlk_mean_interval(&one, 0.95);
    assert_true(wide.low == -HUGE_VAL && wide.estimate == 12 && wide.high == HUGE_VAL);

    const double zeros[10] = {0};
    wlk_comoments pair = comoments_of(FIRST, zeros, 10, 0.1);
    assert_false(wlk_correlation_interval(&pair, 0.95).defined);
    check_interval(wlk_mean_interval(&pair.y, 0.95), -0.1, -0.1, -0.1);
    pair = comoments_of(FIRST, FIRST, 10, 0);
    check_interval(wlk_correlation_interval(&pair, 0.95), 1, 1, 1);
    pair = comoments_of(FIRST, FIRST, 3, 0);
    check_interval(wlk_correlation_interval(&pair, 0.95), -1, 1, 1);
}

RUN_TESTS(cmocka_unit_test(merged_streams_match_two_passes_at_any_offset),
          cmocka_unit_test(a_bad_value_adds_nothing),
          cmocka_unit_test(welch_matches_scipy_at_both_orders),
          cmocka_unit_test(welch_is_defined_for_constant_groups),
          cmocka_unit_test(welch_needs_more_samples_than_its_order),
          cmocka_unit_test(intervals_match_scipy),
          cmocka_unit_test(intervals_say_when_the_data_tell_nothing))
