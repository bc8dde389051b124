/* Electric and magnetic fields on an n by n Yee grid, driven from its top row. Three stencils. */
#include "workloads/suite/members.h"

enum { STEPS = 4 };

static const char step_ey[] =
    "void step_ey(float *ey, const float *hz, const float *source, int n, int step) {\n"
    "    if (thread < n)\n"
    "        ey[thread] = source[step];\n"
    "    else\n"
    "        ey[thread] -= 0.5f * (hz[thread] - hz[thread - n]);\n"
    "}\n";

static const char step_ex[] = "void step_ex(float *ex, const float *hz, int n) {\n"
                              "    if (thread % n > 0)\n"
                              "        ex[thread] -= 0.5f * (hz[thread] - hz[thread - 1]);\n"
                              "}\n";

static const char step_hz[] =
    "void step_hz(const float *ex, const float *ey, float *hz, int n) {\n"
    "    if (thread / n < n - 1 && thread % n < n - 1)\n"
    "        hz[thread] -= 0.7f * (ex[thread + 1] - ex[thread] + ey[thread + n] - ey[thread]);\n"
    "}\n";

static void step_on_host(float *ex, float *ey, float *hz, float source, int n) {
    for (int i = 0; i < n * n; i++) {
        ey[i] = i < n ? source : ey[i] - 0.5F * (hz[i] - hz[i - n]);
    }
    for (int row = 0; row < n; row++) {
        for (int i = row * n + 1; i < (row + 1) * n; i++) {
            ex[i] -= 0.5F * (hz[i] - hz[i - 1]);
        }
    }
    for (int row = 0; row < n - 1; row++) {
        for (int i = row * n; i < (row + 1) * n - 1; i++) {
            hz[i] -= 0.7F * (ex[i + 1] - ex[i] + ey[i + n] - ey[i]);
        }
    }
}

void wlk_host_fdtd2d(void *user, wlk_device *device) {
    (void)user;
    int n = wlk_device_size(device, 96, 768, 8192);
    float *ex = wlk_device_floats(device, "ex", n * n);
    float *ey = wlk_device_floats(device, "ey", n * n);
    float *hz = wlk_device_floats(device, "hz", n * n);
    float *source = wlk_device_floats(device, "source", STEPS);
    wlk_device_fill(device, "ex", -1, 1);
    wlk_device_fill(device, "ey", -1, 1);
    wlk_device_fill(device, "hz", -1, 1);
    wlk_device_fill(device, "source", -1, 1);
    for (int step = 0; step < STEPS; step++) {
        wlk_device_launch(device, step_ey, n * n, 256, "ey, hz, source, %d, %d", n, step);
        wlk_device_launch(device, step_ex, n * n, 256, "ex, hz, %d", n);
        if (!wlk_device_launch(device, step_hz, n * n, 256, "ex, ey, hz, %d", n)) {
            return;
        }
        step_on_host(ex, ey, hz, source[step], n);
    }
    wlk_device_check(device, "ex", 0);
    wlk_device_check(device, "ey", 0);
    wlk_device_check(device, "hz", 0);
}
