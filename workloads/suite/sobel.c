/* The size of the Sobel gradient of an n by n image, whose border stays 0. */
#include "workloads/suite/members.h"

#include <math.h>
#include <string.h>

static const char sobel[] =
    "void sobel(const float *image, const float *filter, float *edges, int n) {\n"
    "    int y = thread / n, x = thread % n;\n"
    "    if (y == 0 || x == 0 || y == n - 1 || x == n - 1)\n"
    "        return;\n"
    "    float gx = 0, gy = 0;\n"
    "    for (int i = 0; i < 3; i++) {\n"
    "        for (int j = 0; j < 3; j++) {\n"
    "            float pixel = image[(y + i - 1) * n + x + j - 1];\n"
    "            gx += pixel * filter[i * 3 + j];\n"
    "            gy += pixel * filter[j * 3 + i];\n"
    "        }\n"
    "    }\n"
    "    edges[thread] = sqrt(gx * gx + gy * gy);\n"
    "}\n";

void wlk_host_sobel(void *user, wlk_device *device) {
    (void)user;
    static const float weights[9] = {-1, 0, 1, -2, 0, 2, -1, 0, 1};
    int n = wlk_device_size(device, 128, 1024, 4096);
    float *image = wlk_device_floats(device, "image", n * n);
    float *filter = wlk_device_floats(device, "filter", 9);
    float *edges = wlk_device_floats(device, "edges", n * n);
    if (!wlk_device_fill(device, "image", 0, 256)) {
        return;
    }
    memcpy(filter, weights, sizeof weights);
    wlk_device_copy_in(device, "filter");
    wlk_device_launch(device, sobel, n * n, 256, "image, filter, edges, %d", n);
    for (int y = 1; y < n - 1; y++) {
        for (int x = 1; x < n - 1; x++) {
            const float *up = &image[(y - 1) * n + x];
            const float *here = up + n;
            const float *down = here + n;
            float gx = -up[-1] + up[1] - 2 * here[-1] + 2 * here[1] - down[-1] + down[1];
            float gy = -up[-1] - 2 * up[0] - up[1] + down[-1] + 2 * down[0] + down[1];
            edges[y * n + x] = sqrtf(gx * gx + gy * gy);
        }
    }
    wlk_device_check(device, "edges", 0);
}
