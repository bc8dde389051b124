/*
 * Adds a defense and evaluates it beside RCoal. It deals lanes to subwarps again for every
 * instruction, where RCoal does so once for each launch.
 *
 *     cc custom_defense.c $(pkg-config --cflags --libs warpleak)
 */
#include <warpleak/warpleak.h>

static void redeal(void *user, wlk_stage stage, wlk_unit *unit) {
    (void)user;
    if (stage == WLK_STAGE_SPLIT) {
        uint32_t subwarps = (uint32_t)wlk_unit_get(unit, WLK_UNIT_PARAMETER, 0);
        for (unsigned lane = 0; lane < 32; lane++) {
            wlk_unit_set_subwarp(unit, lane, wlk_unit_random(unit, subwarps));
        }
    }
}

int main(void) {
    static const char *const choices[][2] = {
        {"defense", "none rcoal:4 redeal:4"},
        {"timing", "count"},
        {"attacker", "baseline"},
        {"samples", "1000"},
        {"trials", "4"},
    };
    wlk_error error = {"out of memory"};
    wlk_table *result = NULL;
    wlk_settings *settings = wlk_settings_create();
    wlk_status status = settings
                            ? wlk_settings_add_defense(settings, "redeal", redeal, NULL, &error)
                            : WLK_NO_MEMORY;
    for (size_t i = 0; status == WLK_OK && i < sizeof choices / sizeof *choices; i++) {
        status = wlk_settings_set(settings, choices[i][0], choices[i][1], &error);
    }
    if (status == WLK_OK) {
        status = wlk_evaluate(settings, NULL, &result, &error);
    }
    if (status != WLK_OK) {
        fprintf(stderr, "%s\n", error.message);
    }
    for (size_t row = 0; row < wlk_table_rows(result); row++) {
        printf("%-10s success %.2f, %5.1f bits left to guess, slowdown %.2f\n",
               wlk_table_text(result, row, "defense"),
               wlk_table_number(result, row, "success_rate"),
               wlk_table_number(result, row, "guessing_entropy_bits"),
               wlk_table_number(result, row, "slowdown"));
    }
    wlk_table_destroy(result);
    wlk_settings_destroy(settings);
    return status == WLK_OK ? 0 : 1;
}
