/* The defenses that a user's program adds. They travel with the settings, so nothing is global. */
#include "core/settings/store.h"

#include <string.h>
#include <strings.h>

const wlk_custom_defense *wlk_find_custom_defense(const wlk_settings *settings, const char *name,
                                                  size_t length) {
    for (size_t i = 0; i < settings->defense_count; i++) {
        const wlk_custom_defense *known = &settings->defenses[i];
        if (strlen(known->name) == length && strncasecmp(known->name, name, length) == 0) {
            return known;
        }
    }
    return NULL;
}

wlk_status wlk_settings_add_defense(wlk_settings *settings, const char *name, wlk_defense_fn *steer,
                                    void *user, wlk_error *error) {
    wlk_custom_defense added = {.steer = steer, .user = user};
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_");
    if (length == 0 || name[length] || length >= sizeof added.name || strcmp(name, "none") == 0) {
        return WLK_FAIL(
            error, WLK_BAD_USAGE,
            "'%.60s' cannot name a defense: use 1 to 31 of a-z, 0-9, '-' and '_', and not 'none'",
            name);
    }
    if (!steer) {
        return WLK_FAIL(error, WLK_BAD_USAGE, "the defense '%s' needs a function", name);
    }
    const wlk_custom_defense *earlier = wlk_find_custom_defense(settings, name, length);
    if (!earlier && settings->defense_count == WLK_COUNT(settings->defenses)) {
        return WLK_FAIL(error, WLK_BAD_USAGE, "settings hold at most %zu added defenses",
                        settings->defense_count);
    }
    memcpy(added.name, name, length + 1);
    settings
        ->defenses[earlier ? (size_t)(earlier - settings->defenses) : settings->defense_count++] =
        added;
    return WLK_OK;
}
