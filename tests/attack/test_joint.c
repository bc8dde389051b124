#include "attack/joint/modes.h"
#include "tests/attack/victim.h"

#include <math.h>

static wlk_attack_result result;

/* The true accesses of one last-round lookup in one sample. */
static unsigned lookup_of(const victim *self, const wlk_attack_config *config, size_t sample,
                          unsigned byte) {
    wlk_aes_key schedule;
    wlk_aes_expand(&schedule, self->key, self->key_bytes);
    uint8_t index[WLK_WARP_SIZE];
    for (size_t line = 0; line < WLK_WARP_SIZE; line++) {
        uint8_t c = self->ciphertext[(sample * WLK_WARP_SIZE + line) * WLK_LINE_BYTES + byte];
        index[line] = wlk_aes_get_tables()->inverse_sbox[c ^ schedule.round_key[10][byte]];
    }
    wlk_random unused = wlk_random_stream(0, WLK_STREAM_DEFENSE, 0, 0);
    launch draw;
    draw_launch(config, &unused, &draw);
    return accesses_of(config, &draw, index, 1);
}

TEST(needs_a_third_of_the_samples_that_correlation_needs) {
    unsigned successes[2] = {0};
    for (uint64_t seed = 0; seed < 10; seed++) {
        wlk_attack_config config = plain_config(WLK_ATTACKER_JOINT);
        victim self = run_victim(&config, 160, seed);
        attack_all(&config, &self.samples, false, &result);
        successes[0] += bytes_recovered(&self, &result) == 16;
        config.attacker = WLK_ATTACKER_BASELINE;
        attack_all(&config, &self.samples, false, &result);
        successes[1] += bytes_recovered(&self, &result) == 16;
        free_victim(&self);
    }
    assert_in_range(successes[0], 9, 10);
    assert_int_equal(successes[1], 0);
}

TEST(gives_each_lookup_a_signed_weight) {
    wlk_attack_config config = plain_config(WLK_ATTACKER_JOINT);
    victim self = run_victim(&config, 400, 1);
    for (size_t i = 0; i < 400; i++) {
        self.time[i] = 0;
        for (unsigned byte = 0; byte < 16; byte++) {
            self.time[i] +=
                (byte % 2 ? -1 : 1) * pow(1.3, byte) * lookup_of(&self, &config, i, byte);
        }
    }
    attack_all(&config, &self.samples, false, &result);
    assert_verified(&self, &result);
    for (unsigned byte = 0; byte < 16; byte++) {
        double rho = result.last_round.rho[byte][result.last_round_key[byte]];
        assert_true((byte % 2 ? -rho : rho) > 0.3);
    }
    free_victim(&self);
}

/* A smooth response has no gaps to find; a step has, wherever in the key its byte is. */
TEST(sees_past_a_dominant_byte_of_any_shape) {
    for (unsigned byte = 3; byte < 16; byte += 4) {
        wlk_attack_config config = plain_config(WLK_ATTACKER_AUTO);
        config.block_bytes = byte < 8 ? 32 : 128;
        victim self = run_victim(&config, 300, byte);
        for (size_t i = 0; i < 300; i++) {
            double count = lookup_of(&self, &config, i, byte);
            self.time[i] += byte < 8 ? 40 * exp((count - 20) / 3) : 134 * (count < 8);
        }
        config.block_bytes = 0;
        attack_all(&config, &self.samples, false, &result);
        assert_verified(&self, &result);
        assert_int_equal(result.last_round.attacker, WLK_ATTACKER_JOINT);
        free_victim(&self);
    }
}

TEST(withstands_outliers_and_drift) {
    wlk_attack_config config = plain_config(WLK_ATTACKER_JOINT);
    victim self = run_victim(&config, 250, 2);
    for (size_t i = 0; i < 250; i++) {
        self.time[i] +=
            1e12 + 40 * sin((double)i / 90) + (i % 25 == 0 ? pow(3, (double)i / 25 + 4) : 0);
    }
    attack_all(&config, &self.samples, false, &result);
    assert_verified(&self, &result);
    free_victim(&self);
}

TEST(total_time_gives_away_the_draw_of_subwarp_sizes) {
    wlk_attack_config config = plain_config(WLK_ATTACKER_JOINT);
    config.subwarps = (wlk_subwarp_rule){4, WLK_SIZES_SKEWED, true};
    victim self = run_victim(&config, 2400, 3);
    for (size_t i = 0; i < 2400; i += 100) {
        self.total_time[i] += 1e6;
    }
    attack_all(&config, &self.samples, false, &result);
    assert_verified(&self, &result);
    self.samples.total_time = NULL;
    attack_all(&config, &self.samples, false, &result);
    assert_in_range(bytes_recovered(&self, &result), 0, 8);
    free_victim(&self);
}

TEST(auto_stops_at_a_verified_key) {
    wlk_attack_config config = plain_config(WLK_ATTACKER_AUTO);
    victim self = run_victim(&config, 1500, 4);
    attack_all(&config, &self.samples, false, &result);
    assert_verified(&self, &result);
    assert_int_equal(result.last_round.attacker, WLK_ATTACKER_BASELINE);
    self.time[7] = 1e9;
    attack_all(&config, &self.samples, false, &result);
    assert_verified(&self, &result);
    assert_int_equal(result.last_round.attacker, WLK_ATTACKER_JOINT);
    assert_int_equal(result.last_round.samples, WLK_JOINT_SAMPLES);
    free_victim(&self);
}

TEST(search_mends_wrong_bytes_within_its_budget) {
    wlk_attack_config config = plain_config(WLK_ATTACKER_BASELINE);
    victim self = run_victim(&config, 300, 5);
    attack_all(&config, &self.samples, false, &result);
    assert_int_equal(result.verdict, WLK_KEY_WRONG);
    config.candidates = 100000;
    attack_all(&config, &self.samples, false, &result);
    assert_verified(&self, &result);
    assert_in_range(bytes_recovered(&self, &result), 10, 15);
    config.candidates = result.candidates - 1;
    attack_all(&config, &self.samples, false, &result);
    assert_int_equal(result.verdict, WLK_KEY_WRONG);
    free_victim(&self);
}

TEST(longer_keys_fall_round_by_round) {
    for (unsigned bits = 192; bits <= 256; bits += 64) {
        wlk_attack_config config = plain_config(WLK_ATTACKER_BASELINE);
        config.key_bits = bits;
        config.lines = 12;
        config.candidates = 1000;
        victim self = run_victim(&config, 8000, bits);
        attack_all(&config, &self.samples, false, &result);
        assert_verified(&self, &result);

        wlk_samples total_alone = self.samples;
        total_alone.time = self.total_time;
        total_alone.total_time = NULL;
        config.key_bits = 0;
        config.attacker = WLK_ATTACKER_AUTO; /* which keeps samples in case the key is longer */
        attack_all(&config, &total_alone, false, &result);
        assert_verified(&self, &result);

        wlk_samples last_alone = wlk_samples_slice(&self.samples, 0, 1000);
        last_alone.total_time = NULL;
        attack_all(&config, &last_alone, false, &result);
        assert_int_equal(bytes_recovered(&self, &result), 16);
        assert_int_equal(result.key_bytes, 0);
        free_victim(&self);
    }
}

TEST(modes_are_parted_by_gaps_and_not_by_clock_steps) {
    double time[300];
    wlk_modes modes;
    for (size_t i = 0; i < 300; i++) {
        time[i] = 32.0 * (double)(i % 5);
    }
    wlk_find_modes(time, 300, &modes);
    assert_int_equal(modes.count, 1);
    for (size_t i = 0; i < 300; i++) {
        time[i] = (double)(i % 7) + (i % 10 == 0 ? 130 : 0);
    }
    time[5] = 70;
    wlk_find_modes(time, 300, &modes);
    assert_int_equal(modes.count, 2);
    assert_int_equal(modes.size[1], 30);
    assert_int_equal(modes.of[5], WLK_STRAY);
}

TEST(modes_that_overlap_are_parted_at_their_valleys) {
    static double time[WLK_JOINT_SAMPLES];
    wlk_random random = wlk_random_stream(1, WLK_STREAM_NOISE, 0, 0);
    for (unsigned trial = 0; trial < 40; trial++) {
        unsigned count = 1 + trial % 4;
        for (size_t i = 0; i < WLK_JOINT_SAMPLES; i++) {
            time[i] = round(134.0 * (double)(i % count) + 26 * wlk_random_normal(&random));
        }
        wlk_modes modes;
        wlk_find_modes(time, WLK_JOINT_SAMPLES, &modes);
        assert_int_equal(modes.count, count);
        unsigned right = 0;
        for (size_t i = 0; i < WLK_JOINT_SAMPLES; i++) {
            right += modes.of[i] == i % count;
        }
        assert_in_range(right, 970, WLK_JOINT_SAMPLES);
    }
}

RUN_TESTS(cmocka_unit_test(modes_that_overlap_are_parted_at_their_valleys),
          cmocka_unit_test(needs_a_third_of_the_samples_that_correlation_needs),
          cmocka_unit_test(gives_each_lookup_a_signed_weight),
          cmocka_unit_test(sees_past_a_dominant_byte_of_any_shape),
          cmocka_unit_test(withstands_outliers_and_drift),
          cmocka_unit_test(total_time_gives_away_the_draw_of_subwarp_sizes),
          cmocka_unit_test(auto_stops_at_a_verified_key),
          cmocka_unit_test(search_mends_wrong_bytes_within_its_budget),
          cmocka_unit_test(longer_keys_fall_round_by_round),
          cmocka_unit_test(modes_are_parted_by_gaps_and_not_by_clock_steps))
