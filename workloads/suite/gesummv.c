/* y = alpha Ax + beta Bx on n by n matrices. A thread takes a row, so both are read strided. */
#include "workloads/suite/members.h"

static const char gesummv[] =
    "void gesummv(const float *a, const float *b, const float *x, float *y,\n"
    "             float alpha, float beta, int n) {\n"
    "    float ax = 0, bx = 0;\n"
    "    for (int j = 0; j < n; j++) {\n"
    "        int at = thread * n + j;\n"
    "        float from_a = a[at], from_b = b[at], from_x = x[j];\n"
    "        ax += from_a * from_x;\n"
    "        bx += from_b * from_x;\n"
    "    }\n"
    "    y[thread] = alpha * ax + beta * bx;\n"
    "}\n";

void wlk_host_gesummv(void *user, wlk_device *device) {
    (void)user;
    const float alpha = 1.5F;
    const float beta = 1.2F;
    int n = wlk_device_size(device, 384, 1024, 8192);
    float *a = wlk_device_floats(device, "a", n * n);
    float *b = wlk_device_floats(device, "b", n * n);
    float *x = wlk_device_floats(device, "x", n);
    float *y = wlk_device_floats(device, "y", n);
    wlk_device_fill(device, "a", -1, 1);
    wlk_device_fill(device, "b", -1, 1);
    wlk_device_fill(device, "x", -1, 1);
    if (!wlk_device_launch(device, gesummv, n, 64, "a, b, x, y, %a, %a, %d", alpha, beta, n)) {
        return;
    }
    for (int i = 0; i < n; i++) {
        float ax = 0;
        float bx = 0;
        for (int j = 0; j < n; j++) {
            ax += a[i * n + j] * x[j];
            bx += b[i * n + j] * x[j];
        }
        y[i] = alpha * ax + beta * bx;
    }
    wlk_device_check(device, "y", 0);
}
