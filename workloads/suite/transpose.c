/* The transpose of an n by n matrix. Loads are contiguous, and stores a row apart. */
#include "workloads/suite/members.h"

static const char transpose[] = "void transpose(const float *in, float *out, int n) {\n"
                                "    int row = thread / n, column = thread % n;\n"
                                "    out[column * n + row] = in[thread];\n"
                                "}\n";

void wlk_host_transpose(void *user, wlk_device *device) {
    (void)user;
    int n = wlk_device_size(device, 256, 1024, 8192);
    float *in = wlk_device_floats(device, "in", n * n);
    float *out = wlk_device_floats(device, "out", n * n);
    wlk_device_fill(device, "in", -1, 1);
    if (!wlk_device_launch(device, transpose, n * n, 256, "in, out, %d", n)) {
        return;
    }
    for (int row = 0; row < n; row++) {
        for (int column = 0; column < n; column++) {
            out[row * n + column] = in[column * n + row];
        }
    }
    wlk_device_check(device, "out", 0);
}
