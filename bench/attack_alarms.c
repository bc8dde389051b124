/*
 * The attack's false-alarm rate: how often it calls a byte significant once a dataset's times are
 * shuffled, which leaves their distribution as it was and removes the leak.
 *
 *     attack_alarms DATASET SHUFFLES [SETTING VALUE]...
 */
#include "attack/attack.h"
#include "datasets/reader.h"
#include "experiment/attack.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LINES = 1 << 22, MOST_SAMPLES = 1 << 18 };

static uint8_t ciphertext[MOST_LINES][WLK_LINE_BYTES];
static double times[MOST_SAMPLES], shuffled[MOST_SAMPLES];
static uint32_t order[MOST_SAMPLES];
static wlk_attack_result result;

/* Reads the first "samples" samples, or as many as fit. */
static wlk_status load(const char *path, const wlk_settings *settings, wlk_samples *all,
                       wlk_error *error) {
    uint64_t wanted = 0;
    wlk_reader *reader = NULL;
    WLK_TRY(wlk_sample_count(settings, MOST_SAMPLES, &wanted, error));
    WLK_TRY(wlk_reader_open(&reader, path, WLK_READ_OBSERVATIONS, settings, error));
    *all = (wlk_samples){
        .lines = wlk_reader_lines(reader), .time = shuffled, .ciphertext = (uint8_t *)ciphertext};
    wlk_status status = WLK_OK;
    while (all->count < wanted && all->count < MOST_SAMPLES &&
           (all->count + 1) * all->lines <= MOST_LINES) {
        wlk_samples one;
        status = wlk_reader_next(reader, 1, &one, error);
        if (status != WLK_OK || one.count == 0) {
            break;
        }
        memcpy(ciphertext + all->count * all->lines, one.ciphertext,
               all->lines * sizeof *ciphertext);
        times[all->count++] = *one.time;
    }
    wlk_reader_close(reader);
    return status;
}

static wlk_status attack_shuffled(const wlk_attack_config *config, const wlk_samples *all,
                                  wlk_error *error) {
    wlk_random random = wlk_random_stream(config->seed, WLK_STREAM_NOISE, config->trial, 0);
    wlk_random_permutation(&random, order, (uint32_t)all->count);
    for (size_t i = 0; i < all->count; i++) {
        shuffled[i] = times[order[i]];
    }
    wlk_attack_state *attack = NULL;
    WLK_TRY(wlk_attack_create(&attack, config, error));
    wlk_status status = wlk_attack_add(attack, all, error);
    status = status == WLK_OK ? wlk_attack_conclude(attack, true, &result, error) : status;
    wlk_attack_destroy(attack);
    return status;
}

static wlk_status measure(const char *path, unsigned long shuffles, const wlk_settings *settings,
                          wlk_error *error) {
    wlk_samples all;
    wlk_defense defense;
    WLK_TRY(load(path, settings, &all, error));
    WLK_TRY(wlk_defense_of(settings, &defense, error));
    wlk_attack_config config = wlk_attack_config_of(settings, &defense);
    config.lines = all.lines;
    config.block_bytes = wlk_given(settings, WLK_SET_BLOCK_BYTES) ? config.block_bytes : 0;
    uint8_t key[WLK_MAX_KEY_BYTES] = {0};
    size_t key_bytes = wlk_key(settings, WLK_SET_TRUE_KEY, key);
    unsigned long alarms = 0;
    double ranks = 0;
    for (config.trial = 0; config.trial < shuffles; config.trial++) {
        WLK_TRY(attack_shuffled(&config, &all, error));
        wlk_attack_grade grade =
            wlk_attack_grade_of(&result, key, key_bytes ? key_bytes : WLK_AES_BLOCK);
        bool any = false;
        for (unsigned byte = 0; byte < WLK_AES_BLOCK; byte++) {
            any = any || result.last_round.significant[byte];
            ranks += grade.rank[byte];
        }
        alarms += any;
    }
    printf("%s, %zu samples: a significant byte in %lu of %lu shuffles",
           wlk_attacker_name(config.attacker), all.count, alarms, shuffles);
    if (key_bytes) {
        printf("; mean rank of a true byte %.1f", ranks / WLK_AES_BLOCK / (double)shuffles);
    }
    printf("\n");
    return WLK_OK;
}

int main(int argc, char **argv) {
    wlk_error error = {"usage: attack_alarms DATASET SHUFFLES [SETTING VALUE]..."};
    wlk_settings *settings = wlk_settings_create();
    unsigned long shuffles = argc >= 3 && argc % 2 ? strtoul(argv[2], NULL, 10) : 0;
    wlk_status status = settings && shuffles ? WLK_OK : WLK_BAD_USAGE;
    for (int i = 3; i < argc && status == WLK_OK; i += 2) {
        status = wlk_settings_set(settings, argv[i], argv[i + 1], &error);
    }
    status = status == WLK_OK ? measure(argv[1], shuffles, settings, &error) : status;
    wlk_settings_destroy(settings);
    if (status != WLK_OK) {
        fprintf(stderr, "%s\n", error.message);
    }
    return status == WLK_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
