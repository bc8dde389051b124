/* The workloads that a user's program adds. */
#include "core/settings/store.h"

#include <string.h>

static size_t place_of(const wlk_settings *settings, const char *name) {
    size_t place = 0;
    while (place < settings->workload_count && strcmp(settings->workloads[place].name, name) != 0) {
        place++;
    }
    return place;
}

const wlk_named_workload *wlk_find_custom_workload(const wlk_settings *settings, const char *name) {
    size_t place = place_of(settings, name);
    return place < settings->workload_count ? &settings->workloads[place] : NULL;
}

wlk_status wlk_settings_add_workload(wlk_settings *settings, const char *name,
                                     wlk_workload_fn *host, void *user, wlk_error *error) {
    wlk_named_workload added = {.host = host, .user = user};
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_");
    bool reserved = strcmp(name, "all") == 0 || strcmp(name, "aes") == 0;
    if (reserved || length == 0 || name[length] || length >= sizeof added.name) {
        return WLK_FAIL(error, WLK_BAD_USAGE,
                        "'%.60s' cannot name a workload: use 1 to 31 of a-z, 0-9, '-' and '_', "
                        "and not 'all' or 'aes'",
                        name);
    }
    if (!host) {
        return WLK_FAIL(error, WLK_BAD_USAGE, "the workload '%s' needs a function", name);
    }
    size_t place = place_of(settings, name);
    if (place == WLK_COUNT(settings->workloads)) {
        return WLK_FAIL(error, WLK_BAD_USAGE, "settings hold at most %zu added workloads", place);
    }
    memcpy(added.name, name, length + 1);
    settings->workloads[place] = added;
    settings->workload_count += place == settings->workload_count;
    return WLK_OK;
}
