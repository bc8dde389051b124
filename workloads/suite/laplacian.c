/* An n by n image sharpened by its eight-neighbour Laplacian. The border pixels repeat outwards. */
#include "workloads/suite/members.h"

static const char laplacian[] =
    "void laplacian(const int *image, const int *filter, int *sharp, int n) {\n"
    "    int y = thread / n, x = thread % n, sum = 0;\n"
    "    for (int i = 0; i < 3; i++) {\n"
    "        int row = min(max(y + i - 1, 0), n - 1) * n;\n"
    "        for (int j = 0; j < 3; j++)\n"
    "            sum += image[row + min(max(x + j - 1, 0), n - 1)] * filter[i * 3 + j];\n"
    "    }\n"
    "    sharp[thread] = min(max(image[thread] - sum / 8, 0), 255);\n"
    "}\n";

static int clamp(int value, int most) {
    return value < 0 ? 0 : value > most ? most : value;
}

void wlk_host_laplacian(void *user, wlk_device *device) {
    (void)user;
    int n = wlk_device_size(device, 128, 1024, 4096);
    int32_t *image = wlk_device_ints(device, "image", n * n);
    int32_t *filter = wlk_device_ints(device, "filter", 9);
    int32_t *sharp = wlk_device_ints(device, "sharp", n * n);
    if (!wlk_device_fill(device, "image", 0, 256)) {
        return;
    }
    for (int k = 0; k < 9; k++) {
        filter[k] = k == 4 ? -8 : 1;
    }
    wlk_device_copy_in(device, "filter");
    wlk_device_launch(device, laplacian, n * n, 256, "image, filter, sharp, %d", n);
    for (int i = 0; i < n * n; i++) {
        int sum = 0;
        for (int y = i / n - 1; y <= i / n + 1; y++) {
            for (int x = i % n - 1; x <= i % n + 1; x++) {
                sum += image[clamp(y, n - 1) * n + clamp(x, n - 1)] - image[i];
            }
        }
        sharp[i] = clamp(image[i] - sum / 8, 255);
    }
    wlk_device_check(device, "sharp", 0);
}
