/* The mean of each 3 by 3 window of an n by n image. Lanes at the border take smaller windows. */
#include "workloads/suite/members.h"

static const char meanfilter[] = "void meanfilter(const int *image, int *smooth, int n) {\n"
                                 "    int y = thread / n, x = thread % n, sum = 0, count = 0;\n"
                                 "    int bottom = min(y + 1, n - 1), right = min(x + 1, n - 1);\n"
                                 "    for (int i = max(y - 1, 0); i <= bottom; i++) {\n"
                                 "        for (int j = max(x - 1, 0); j <= right; j++) {\n"
                                 "            sum += image[i * n + j];\n"
                                 "            count++;\n"
                                 "        }\n"
                                 "    }\n"
                                 "    smooth[thread] = sum / count;\n"
                                 "}\n";

void wlk_host_meanfilter(void *user, wlk_device *device) {
    (void)user;
    int n = wlk_device_size(device, 128, 1024, 4096);
    int32_t *image = wlk_device_ints(device, "image", n * n);
    int32_t *smooth = wlk_device_ints(device, "smooth", n * n);
    wlk_device_fill(device, "image", 0, 256);
    if (!wlk_device_launch(device, meanfilter, n * n, 256, "image, smooth, %d", n)) {
        return;
    }
    for (int i = 0; i < n * n; i++) {
        int sum = image[i];
        int count = 1;
        for (int k = 0; k < 9; k++) {
            int y = i / n + k / 3 - 1;
            int x = i % n + k % 3 - 1;
            if (k != 4 && y >= 0 && y < n && x >= 0 && x < n) {
                sum += image[y * n + x];
                count++;
            }
        }
        smooth[i] = sum / count;
    }
    wlk_device_check(device, "smooth", 0);
}
