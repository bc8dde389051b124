/* Counts n values into 256 bins. The data choose the addresses, as they do in a table of AES. */
#include "workloads/suite/members.h"

enum { BINS = 256 };

static const char histogram[] = "void histogram(const int *values, int *bins) {\n"
                                "    atomicAdd(&bins[values[thread]], 1);\n"
                                "}\n";

void wlk_host_histogram(void *user, wlk_device *device) {
    (void)user;
    int n = wlk_device_size(device, 1 << 15, 1 << 21, 1 << 27);
    int32_t *values = wlk_device_ints(device, "values", n);
    int32_t *bins = wlk_device_ints(device, "bins", BINS);
    wlk_device_fill(device, "values", 0, BINS);
    if (!wlk_device_launch(device, histogram, n, 256, "values, bins")) {
        return;
    }
    for (int i = 0; i < n; i++) {
        bins[values[i]]++;
    }
    wlk_device_check(device, "bins", 0);
}
