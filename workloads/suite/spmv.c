/* y = Ax for a sparse n by n matrix in compressed rows of 1 to 15 entries. A thread takes a row. */
#include "workloads/suite/members.h"

static const char spmv[] =
    "void spmv(const int *start, const int *column, const float *value, const float *x,\n"
    "          float *y) {\n"
    "    float sum = 0;\n"
    "    int end = start[thread + 1];\n"
    "    for (int k = start[thread]; k < end; k++)\n"
    "        sum += value[k] * x[column[k]];\n"
    "    y[thread] = sum;\n"
    "}\n";

void wlk_host_spmv(void *user, wlk_device *device) {
    (void)user;
    int n = wlk_device_size(device, 4096, 1 << 17, 1 << 22);
    int32_t *start = wlk_device_ints(device, "start", n + 1);
    if (!wlk_device_fill(device, "start", 1, 16)) {
        return;
    }
    start[0] = 0;
    for (int row = 1; row <= n; row++) {
        start[row] += start[row - 1];
    }
    wlk_device_copy_in(device, "start");
    int32_t *column = wlk_device_ints(device, "column", start[n]);
    float *value = wlk_device_floats(device, "value", start[n]);
    float *x = wlk_device_floats(device, "x", n);
    float *y = wlk_device_floats(device, "y", n);
    wlk_device_fill(device, "column", 0, n);
    wlk_device_fill(device, "value", -1, 1);
    wlk_device_fill(device, "x", -1, 1);
    if (!wlk_device_launch(device, spmv, n, 256, "start, column, value, x, y")) {
        return;
    }
    for (int row = 0; row < n; row++) {
        for (int k = start[row]; k < start[row + 1]; k++) {
            y[row] += value[k] * x[column[k]];
        }
    }
    wlk_device_check(device, "y", 0);
}
