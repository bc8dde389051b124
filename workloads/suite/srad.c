/*
 * Speckle-reducing anisotropic diffusion of an n by n image. Neighbours are found through two
 * tables of indices. `q0` is the squared scale of the speckle, which halves at each step.
 */
#include "workloads/suite/members.h"

#include <math.h>

enum { STEPS = 2 };

static const char expand[] = "void expand(float *image) {\n"
                             "    image[thread] = exp(image[thread] / 255);\n"
                             "}\n";

static const char conduct[] =
    "void conduct(const float *image, const int *before, const int *after, float *c,\n"
    "             float *north, float *south, float *west, float *east, float q0, int n) {\n"
    "    int y = thread / n, x = thread % n;\n"
    "    float here = image[thread];\n"
    "    float dn = image[before[y] * n + x] - here, ds = image[after[y] * n + x] - here;\n"
    "    float dw = image[y * n + before[x]] - here, de = image[y * n + after[x]] - here;\n"
    "    float gradient = (dn * dn + ds * ds + dw * dw + de * de) / (here * here);\n"
    "    float laplacian = (dn + ds + dw + de) / here, mean = 1 + laplacian / 4;\n"
    "    float q = (gradient / 2 - laplacian * laplacian / 16) / (mean * mean);\n"
    "    c[thread] = min(max(1 / (1 + (q - q0) / (q0 * (1 + q0))), 0), 1);\n"
    "    north[thread] = dn;\n"
    "    south[thread] = ds;\n"
    "    west[thread] = dw;\n"
    "    east[thread] = de;\n"
    "}\n";

static const char diffuse[] =
    "void diffuse(float *image, const int *after, const float *c, const float *north,\n"
    "             const float *south, const float *west, const float *east, int n) {\n"
    "    int y = thread / n, x = thread % n;\n"
    "    float flow = c[thread] * (north[thread] + west[thread]) +\n"
    "                 c[after[y] * n + x] * south[thread] + c[y * n + after[x]] * east[thread];\n"
    "    image[thread] += flow / 8;\n"
    "}\n";

typedef struct {
    float *image, *c, *north, *south, *west, *east;
} planes;

static void step_on_host(planes p, float q0, int n) {
    for (int i = 0; i < n * n; i++) {
        float here = p.image[i];
        float dn = p.north[i] = i / n > 0 ? p.image[i - n] - here : 0;
        float ds = p.south[i] = i / n < n - 1 ? p.image[i + n] - here : 0;
        float dw = p.west[i] = i % n > 0 ? p.image[i - 1] - here : 0;
        float de = p.east[i] = i % n < n - 1 ? p.image[i + 1] - here : 0;
        float gradient = (dn * dn + ds * ds + dw * dw + de * de) / (here * here);
        float laplacian = (dn + ds + dw + de) / here;
        float mean = 1 + laplacian / 4;
        float q = (gradient / 2 - laplacian * laplacian / 16) / (mean * mean);
        p.c[i] = fminf(fmaxf(1 / (1 + (q - q0) / (q0 * (1 + q0))), 0), 1);
    }
    for (int i = 0; i < n * n; i++) {
        float below = i / n < n - 1 ? p.c[i + n] * p.south[i] : 0;
        float right = i % n < n - 1 ? p.c[i + 1] * p.east[i] : 0;
        p.image[i] += (p.c[i] * (p.north[i] + p.west[i]) + below + right) / 8;
    }
}

void wlk_host_srad(void *user, wlk_device *device) {
    (void)user;
    int n = wlk_device_size(device, 96, 512, 4096);
    planes p;
    p.image = wlk_device_floats(device, "image", n * n);
    p.c = wlk_device_floats(device, "c", n * n);
    p.north = wlk_device_floats(device, "north", n * n);
    p.south = wlk_device_floats(device, "south", n * n);
    p.west = wlk_device_floats(device, "west", n * n);
    p.east = wlk_device_floats(device, "east", n * n);
    int32_t *before = wlk_device_ints(device, "before", n);
    int32_t *after = wlk_device_ints(device, "after", n);
    if (!wlk_device_fill(device, "image", 0, 256)) {
        return;
    }
    for (int i = 0; i < n; i++) {
        before[i] = i > 0 ? i - 1 : i;
        after[i] = i < n - 1 ? i + 1 : i;
    }
    wlk_device_copy_in(device, "before");
    wlk_device_copy_in(device, "after");
    wlk_device_launch(device, expand, n * n, 256, "image");
    for (int i = 0; i < n * n; i++) {
        p.image[i] = (float)exp((double)(p.image[i] / 255));
    }
    for (int step = 0; step < STEPS; step++) {
        float q0 = ldexpf(0.08F, -step);
        wlk_device_launch(device, conduct, n * n, 256,
                          "image, before, after, c, north, south, west, east, %a, %d", q0, n);
        wlk_device_launch(device, diffuse, n * n, 256,
                          "image, after, c, north, south, west, east, %d", n);
        step_on_host(p, q0, n);
    }
    wlk_device_check(device, "image", 0);
}
