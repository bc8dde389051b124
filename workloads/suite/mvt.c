/* x1 += A y1, strided, and x2 += A'y2, contiguous, on an n by n matrix. */
#include "workloads/suite/members.h"

static const char rows[] = "void rows(const float *a, const float *y1, float *x1, int n) {\n"
                           "    float sum = x1[thread];\n"
                           "    for (int j = 0; j < n; j++)\n"
                           "        sum += a[thread * n + j] * y1[j];\n"
                           "    x1[thread] = sum;\n"
                           "}\n";

static const char columns[] = "void columns(const float *a, const float *y2, float *x2, int n) {\n"
                              "    float sum = x2[thread];\n"
                              "    for (int j = 0; j < n; j++)\n"
                              "        sum += a[j * n + thread] * y2[j];\n"
                              "    x2[thread] = sum;\n"
                              "}\n";

void wlk_host_mvt(void *user, wlk_device *device) {
    (void)user;
    int n = wlk_device_size(device, 512, 1536, 8192);
    float *a = wlk_device_floats(device, "a", n * n);
    float *y1 = wlk_device_floats(device, "y1", n);
    float *y2 = wlk_device_floats(device, "y2", n);
    float *x1 = wlk_device_floats(device, "x1", n);
    float *x2 = wlk_device_floats(device, "x2", n);
    wlk_device_fill(device, "a", -1, 1);
    wlk_device_fill(device, "y1", -1, 1);
    wlk_device_fill(device, "y2", -1, 1);
    wlk_device_fill(device, "x1", -1, 1);
    wlk_device_fill(device, "x2", -1, 1);
    wlk_device_launch(device, rows, n, 64, "a, y1, x1, %d", n);
    if (!wlk_device_launch(device, columns, n, 64, "a, y2, x2, %d", n)) {
        return;
    }
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            x1[i] += a[i * n + j] * y1[j];
            x2[i] += a[j * n + i] * y2[j];
        }
    }
    wlk_device_check(device, "x1", 0);
    wlk_device_check(device, "x2", 0);
}
