/* The analysis against hand-worked values and against other methods, up to the largest sizes. */
#include "analysis/coalescing.h"
#include "analysis/frequency.h"
#include "analysis/leakage.h"
#include "analysis/metrics.h"
#include "analysis/occupancy.h"
#include "tests/support/support.h"

#include <gsl/gsl_randist.h>
#include <math.h>

static wlk_leakage_figures figures_of(wlk_lookup lookup) {
    wlk_leakage_figures figures;
    assert_ok(wlk_lookup_leakage(&lookup, &figures, &failure));
    return figures;
}

static wlk_lookup rcoal(unsigned warp_size, unsigned blocks, unsigned lines, unsigned subwarps,
                        wlk_split split) {
    return (wlk_lookup){.warp_size = warp_size,
                        .blocks = blocks,
                        .lines = lines,
                        .blinding = lines > warp_size,
                        .subwarps = subwarps,
                        .split = split,
                        .random_threads = true};
}

static wlk_lookup bcoal(unsigned warp_size, unsigned blocks, unsigned lines, uint64_t buckets) {
    wlk_lookup lookup = rcoal(warp_size, blocks, lines, 1, WLK_SPLIT_FIXED);
    lookup.buckets = buckets;
    return lookup;
}

TEST(occupancy_follows_stirling_numbers) {
    static const double stirling[] = {0, 1, 31, 90, 65, 15, 1}; /* S(6, i) */
    double arrangements = 1;
    for (unsigned i = 1; i <= 6; i++) {
        wlk_by_count is_i = {{0}};
        is_i.at[i] = 1;
        arrangements *= 6.0 - i;
        double chance = stirling[i] * arrangements / 15625;
        assert_near(wlk_occupancy_mean(6, 5, &is_i), chance, 1e-15);
        assert_near(wlk_occupancy_covariance(6, 5, 6, &is_i, &is_i), chance * (1 - chance), 1e-15);
    }
}

TEST(occupancy_moments_match_their_closed_forms) {
    for (unsigned blocks = 2; blocks <= 256; blocks *= 2) {
        wlk_by_count mean, variance;
        wlk_occupancy_moments(64, blocks, &mean, &variance);
        for (unsigned m = 0; m <= 64; m++) {
            double one = pow(1 - 1.0 / blocks, m) * blocks;
            double two = pow(1 - 2.0 / blocks, m) * blocks * (blocks - 1);
            assert_near(mean.at[m], blocks - one, 1e-11);
            assert_near(variance.at[m], one + two - one * one, 1e-9);
        }
    }
}

/* Cov(U, U') from the joint frequencies of one block and of two. */
static double marginal_form(unsigned lines, unsigned blocks, const double *subwarps_of) {
    double accesses[WLK_LOOKUP_MAX_LINES + 1] = {0};
    double mean = 0;
    for (unsigned f = 0; f <= lines; f++) {
        for (unsigned s = 1; s <= WLK_LOOKUP_MAX_THREADS && s <= lines; s++) {
            accesses[f] += subwarps_of[s] * (1 - gsl_ran_hypergeometric_pdf(0, f, lines - f, s));
        }
        mean += gsl_ran_binomial_pdf(f, 1.0 / blocks, lines) * accesses[f];
    }
    double sum = 0;
    for (unsigned f = 0; f <= lines; f++) {
        double chance = gsl_ran_binomial_pdf(f, 1.0 / blocks, lines);
        double with = accesses[f] - mean;
        for (unsigned g = 0; chance > 1e-30 && f + g <= lines; g++) {
            with += (blocks - 1) * gsl_ran_binomial_pdf(g, 1.0 / (blocks - 1), lines - f) *
                    (accesses[g] - mean);
        }
        sum += blocks * chance * (accesses[f] - mean) * with;
    }
    return sum;
}

TEST(frequency_sets_marginals_and_overlaps_agree) {
    const wlk_lookup cases[] = {
        rcoal(32, 16, 32, 2, WLK_SPLIT_FIXED),    rcoal(32, 16, 32, 4, WLK_SPLIT_SKEWED),
        rcoal(32, 16, 64, 1, WLK_SPLIT_FIXED),    rcoal(32, 8, 20, 5, WLK_SPLIT_NORMAL),
        rcoal(64, 5, 64, 7, WLK_SPLIT_FIXED),     rcoal(24, 256, 40, 3, WLK_SPLIT_SKEWED),
        rcoal(32, 16, 1024, 4, WLK_SPLIT_SKEWED), rcoal(64, 256, 1024, 9, WLK_SPLIT_NORMAL),
    };
    for (size_t i = 0; i < WLK_COUNT(cases); i++) {
        const wlk_lookup *lookup = &cases[i];
        wlk_coalescing moments;
        assert_ok(wlk_coalescing_of(lookup, &moments, &failure));
        double marginal = marginal_form(lookup->lines, lookup->blocks, moments.subwarps_of);
        assert_near(moments.u_u2 / marginal, 1, 1e-7);
        double enumerated = 0;
        wlk_status status = wlk_frequency_covariance(lookup->lines, lookup->blocks,
                                                     moments.subwarps_of, &enumerated, &failure);
        if (lookup->lines > 64) {
            assert_fails(status, WLK_BAD_USAGE, "up to 64 lines");
        } else {
            assert_ok(status);
            assert_near(enumerated / marginal, 1, 1e-9);
        }
    }
}

TEST(true_zeros_and_ones_are_exact) {
    for (wlk_split split = WLK_SPLIT_FIXED; split <= WLK_SPLIT_NORMAL; split++) {
        const wlk_lookup constant[] = {rcoal(64, 256, 1024, 64, split), rcoal(64, 1, 64, 9, split),
                                       rcoal(63, 7, 31, 63, split), rcoal(64, 255, 1, 13, split)};
        for (size_t i = 0; i < WLK_COUNT(constant); i++) {
            wlk_leakage_figures figures = figures_of(constant[i]);
            assert_true(figures.variance == 0 && figures.last_round_variance == 0);
            assert_true(figures.lookup.replay == 0 && figures.last_round.expected == 0);
        }
        assert_true(figures_of(rcoal(61, 199, 47, 1, split)).lookup.baseline == 1);
    }
    wlk_lookup fss = {.warp_size = 64, .blocks = 100, .lines = 59, .subwarps = 7};
    assert_true(figures_of(fss).lookup.replay == 1 && figures_of(fss).last_round.expected == 0.25);
}

/* With buckets 1 and R the count is R unless all n lines share a block, which has chance p. */
TEST(a_rare_small_bucket_keeps_its_digits) {
    static const unsigned shapes[][2] = {{32, 16}, {64, 64}, {64, 256}};
    for (size_t i = 0; i < WLK_COUNT(shapes); i++) {
        unsigned threads = shapes[i][0];
        unsigned blocks = shapes[i][1];
        unsigned top = blocks < threads ? blocks : threads;
        uint64_t buckets = 1 | UINT64_C(1) << (top - 1);
        double p = pow(blocks, 1.0 - threads);
        wlk_leakage_figures real = figures_of(bcoal(threads, blocks, threads, 0));
        wlk_leakage_figures padded = figures_of(bcoal(threads, blocks, threads, buckets));
        assert_near(padded.variance / p, (top - 1) * (top - 1), 1e-9);
        assert_near(padded.rho_padded / sqrt(p), (real.mean - 1) / sqrt(real.variance), 1e-9);
        assert_true(padded.rho_padded_best == 1);
        wlk_leakage_figures blinded = figures_of(bcoal(threads, blocks, 1024, buckets));
        assert_true(blinded.rho_padded > 0 && blinded.rho_padded < padded.rho_padded);
        assert_true(blinded.rho_padded_best > blinded.rho_padded);
    }
}

TEST(a_bucket_for_every_count_pads_nothing) {
    wlk_leakage_figures figures = figures_of(bcoal(64, 256, 1024, UINT64_MAX));
    assert_true(figures.padded_mean == 0);
    assert_near(figures.rho_padded / figures.lookup.replay, 1, 1e-12);
    assert_near(figures.rho_padded_best / figures.lookup.expected, 1, 1e-12);
}

TEST(bad_models_are_refused) {
    const wlk_lookup bad[] = {bcoal(65, 16, 32, 0), bcoal(0, 16, 1, 0),     bcoal(32, 257, 32, 0),
                              bcoal(32, 0, 32, 0),  bcoal(32, 16, 1025, 0), bcoal(32, 16, 0, 0)};
    wlk_leakage_figures figures;
    for (size_t i = 0; i < WLK_COUNT(bad); i++) {
        assert_fails(wlk_lookup_leakage(&bad[i], &figures, &failure), WLK_BAD_USAGE, "takes 1 to");
    }
    wlk_lookup lookup = rcoal(32, 16, 32, 33, WLK_SPLIT_FIXED);
    assert_fails(wlk_lookup_leakage(&lookup, &figures, &failure), WLK_BAD_USAGE, "33 subwarps");
    lookup.subwarps = 2;
    lookup.buckets = UINT32_MAX;
    assert_fails(wlk_lookup_leakage(&lookup, &figures, &failure), WLK_BAD_USAGE, "not both");
    wlk_time_figures time;
    wlk_cache_model cache = {.hit_probability = NAN};
    assert_fails(wlk_lookup_time(&lookup, &cache, &time, &failure), WLK_BAD_USAGE, "probability");
}

TEST(samples_follow_equation_3_4) {
    const double z = 2.3263478740408408; /* the 99% quantile of the normal distribution */
    assert_near(wlk_samples_needed(0.25, 0.99), 3 + 8 * pow(z / log(5.0 / 3), 2), 1e-9);
    assert_near(wlk_samples_needed(-1e-20, 0.99) * 1e-40, 2 * z * z, 1e-9);
    assert_true(wlk_samples_needed(1, 0.99) == 3 && wlk_samples_needed(0.1, 0.5) == 3);
    assert_true(isinf(wlk_samples_needed(0, 0.5)));
    assert_true(isnan(wlk_samples_needed(0.1, 1)) && isnan(wlk_samples_needed(1.1, 0.9)));
}

TEST(scores_and_bits_are_as_worked_by_hand) {
    assert_near(wlk_rcoal_score(0.1, 2, 1, 1), 50, 1e-12);
    assert_near(wlk_rcoal_score(0.5, 2, 3, 4), 4, 1e-12);
    assert_true(isinf(wlk_rcoal_score(0, 2, 1, 20)) && wlk_rcoal_score(0, 2, 0, 1) == 0.5);
    assert_int_equal(wlk_rcoal_bits(33, 4), 33 * 4 * 6);
    assert_int_equal(wlk_rcoal_bits(64, 2), 768);
    assert_int_equal(wlk_bcoal_bits(64, 3), 256);
}

RUN_TESTS(cmocka_unit_test(occupancy_follows_stirling_numbers),
          cmocka_unit_test(occupancy_moments_match_their_closed_forms),
          cmocka_unit_test(frequency_sets_marginals_and_overlaps_agree),
          cmocka_unit_test(true_zeros_and_ones_are_exact),
          cmocka_unit_test(a_rare_small_bucket_keeps_its_digits),
          cmocka_unit_test(a_bucket_for_every_count_pads_nothing),
          cmocka_unit_test(bad_models_are_refused), cmocka_unit_test(samples_follow_equation_3_4),
          cmocka_unit_test(scores_and_bits_are_as_worked_by_hand))
