/*
 * Adds a kernel, a binary search whose addresses follow the keys that it looks for, and prints
 * what two defenses cost on it.
 *
 *     cc custom_workload.c $(pkg-config --cflags --libs warpleak)
 */
#include <warpleak/warpleak.h>

static const char search[] =
    "void search(const int *sorted, const int *keys, int *places, int n) {\n"
    "    int key = keys[thread], low = 0, high = n;\n"
    "    while (low < high) {\n"
    "        int middle = (low + high) / 2;\n"
    "        if (sorted[middle] < key) low = middle + 1;\n"
    "        else high = middle;\n"
    "    }\n"
    "    places[thread] = low;\n"
    "}\n";

static void host(void *user, wlk_device *device) {
    (void)user;
    int n = wlk_device_size(device, 4096, 1 << 19, 1 << 24);
    int32_t *sorted = wlk_device_ints(device, "sorted", n);
    int32_t *keys = wlk_device_ints(device, "keys", n);
    int32_t *places = wlk_device_ints(device, "places", n);
    if (!wlk_device_fill(device, "keys", 0, 3 * n)) {
        return;
    }
    for (int i = 0; i < n; i++) {
        sorted[i] = 3 * i;
        places[i] = (keys[i] + 2) / 3;
    }
    wlk_device_copy_in(device, "sorted");
    wlk_device_launch(device, search, n, 256, "sorted, keys, places, %d", n);
    wlk_device_check(device, "places", 0);
}

int main(void) {
    wlk_error error = {"out of memory"};
    wlk_table *result = NULL;
    wlk_settings *settings = wlk_settings_create();
    bool done = settings &&
                wlk_settings_add_workload(settings, "search", host, NULL, &error) == WLK_OK &&
                wlk_settings_set(settings, "workload", "search", &error) == WLK_OK &&
                wlk_settings_set(settings, "defense", "rcoal:4 bcoal:1,16,32", &error) == WLK_OK &&
                wlk_cost(settings, NULL, &result, &error) == WLK_OK;
    if (!done) {
        fprintf(stderr, "%s\n", error.message);
    }
    for (size_t row = 0; row < wlk_table_rows(result); row++) {
        printf("%-14s slowdown %.2f\n", wlk_table_text(result, row, "defense"),
               wlk_table_number(result, row, "slowdown"));
    }
    wlk_table_destroy(result);
    wlk_settings_destroy(settings);
    return done ? 0 : 1;
}
