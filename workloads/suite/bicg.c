/* The two products of a BiCG step on an n by n matrix: s = A'r, contiguous; q = Ap, strided. */
#include "workloads/suite/members.h"

static const char columns[] = "void columns(const float *a, const float *r, float *s, int n) {\n"
                              "    float sum = 0;\n"
                              "    for (int i = 0; i < n; i++)\n"
                              "        sum += a[i * n + thread] * r[i];\n"
                              "    s[thread] = sum;\n"
                              "}\n";

static const char rows[] = "void rows(const float *a, const float *p, float *q, int n) {\n"
                           "    float sum = 0;\n"
                           "    for (int j = 0; j < n; j++)\n"
                           "        sum += a[thread * n + j] * p[j];\n"
                           "    q[thread] = sum;\n"
                           "}\n";

void wlk_host_bicg(void *user, wlk_device *device) {
    (void)user;
    int n = wlk_device_size(device, 512, 1536, 8192);
    float *a = wlk_device_floats(device, "a", n * n);
    float *r = wlk_device_floats(device, "r", n);
    float *p = wlk_device_floats(device, "p", n);
    float *s = wlk_device_floats(device, "s", n);
    float *q = wlk_device_floats(device, "q", n);
    wlk_device_fill(device, "a", -1, 1);
    wlk_device_fill(device, "r", -1, 1);
    wlk_device_fill(device, "p", -1, 1);
    wlk_device_launch(device, columns, n, 64, "a, r, s, %d", n);
    if (!wlk_device_launch(device, rows, n, 64, "a, p, q, %d", n)) {
        return;
    }
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            s[j] += a[i * n + j] * r[i];
            q[i] += a[i * n + j] * p[j];
        }
    }
    wlk_device_check(device, "s", 0);
    wlk_device_check(device, "q", 0);
}
