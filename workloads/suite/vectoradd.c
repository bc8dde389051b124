/* c = a + b on vectors of n elements. Every access is contiguous. */
#include "workloads/suite/members.h"

static const char add[] = "void add(const float *a, const float *b, float *c) {\n"
                          "    c[thread] = a[thread] + b[thread];\n"
                          "}\n";

void wlk_host_vectoradd(void *user, wlk_device *device) {
    (void)user;
    int n = wlk_device_size(device, 1 << 16, 1 << 21, 1 << 26);
    float *a = wlk_device_floats(device, "a", n);
    float *b = wlk_device_floats(device, "b", n);
    float *c = wlk_device_floats(device, "c", n);
    wlk_device_fill(device, "a", -1, 1);
    wlk_device_fill(device, "b", -1, 1);
    if (!wlk_device_launch(device, add, n, 256, "a, b, c")) {
        return;
    }
    for (int i = 0; i < n; i++) {
        c[i] = a[i] + b[i];
    }
    wlk_device_check(device, "c", 0);
}
