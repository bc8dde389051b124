/*
 * A convolutional network with random weights scores n images of 12 by 12 pixels: four 3 by 3
 * filters with ReLU, 2 by 2 max pooling, and a dense layer of ten classes. A thread is a neuron.
 */
#include "workloads/suite/members.h"

#include <math.h>

enum { SIDE = 12, FILTERS = 4, MAP = SIDE - 2, HALF = MAP / 2, CLASSES = 10 };
enum { PIXELS = SIDE * SIDE, NEURONS = FILTERS * MAP * MAP, POOLED = NEURONS / 4 };

static const char convolve[] =
    "void convolve(const float *images, const float *filters, float *maps, int side,\n"
    "              int filter_count) {\n"
    "    int width = side - 2, map = thread / (width * width);\n"
    "    int corner = (map / filter_count * side + thread / width % width) * side + thread % "
    "width;\n"
    "    int filter = map % filter_count * 9;\n"
    "    float sum = 0;\n"
    "    for (int i = 0; i < 3; i++)\n"
    "        for (int j = 0; j < 3; j++)\n"
    "            sum += images[corner + i * side + j] * filters[filter + i * 3 + j];\n"
    "    maps[thread] = max(sum, 0);\n"
    "}\n";

static const char pool[] =
    "void pool(const float *maps, float *pooled, int half) {\n"
    "    int top = thread / half * 4 * half + thread % half * 2, bottom = top + 2 * half;\n"
    "    pooled[thread] = max(max(maps[top], maps[top + 1]), max(maps[bottom], maps[bottom + "
    "1]));\n"
    "}\n";

static const char dense[] =
    "void dense(const float *pooled, const float *weights, float *scores, int inputs,\n"
    "           int classes) {\n"
    "    int image = thread / classes * inputs, row = thread % classes * inputs;\n"
    "    float sum = 0;\n"
    "    for (int k = 0; k < inputs; k++)\n"
    "        sum += pooled[image + k] * weights[row + k];\n"
    "    scores[thread] = sum;\n"
    "}\n";

static void score_on_host(const float *image, const float *filters, const float *weights,
                          float *scores) {
    float pooled[POOLED] = {0};
    for (int f = 0; f < FILTERS; f++) {
        for (int y = 0; y < MAP; y++) {
            for (int x = 0; x < MAP; x++) {
                float sum = 0;
                for (int k = 0; k < 9; k++) {
                    sum += image[(y + k / 3) * SIDE + x + k % 3] * filters[f * 9 + k];
                }
                int cell = (f * HALF + y / 2) * HALF + x / 2;
                pooled[cell] = fmaxf(pooled[cell], sum);
            }
        }
    }
    for (int k = 0; k < CLASSES * POOLED; k++) {
        scores[k / POOLED] += pooled[k % POOLED] * weights[k];
    }
}

void wlk_host_cnn(void *user, wlk_device *device) {
    (void)user;
    int n = wlk_device_size(device, 64, 2560, 1 << 16);
    float *images = wlk_device_floats(device, "images", n * PIXELS);
    float *filters = wlk_device_floats(device, "filters", FILTERS * 9);
    float *weights = wlk_device_floats(device, "weights", CLASSES * POOLED);
    wlk_device_floats(device, "maps", n * NEURONS);
    wlk_device_floats(device, "pooled", n * POOLED);
    float *scores = wlk_device_floats(device, "scores", n * CLASSES);
    wlk_device_fill(device, "images", 0, 1);
    wlk_device_fill(device, "filters", -1, 1);
    wlk_device_fill(device, "weights", -1, 1);
    wlk_device_launch(device, convolve, n * NEURONS, 256, "images, filters, maps, %d, %d", SIDE,
                      FILTERS);
    wlk_device_launch(device, pool, n * POOLED, 256, "maps, pooled, %d", HALF);
    if (!wlk_device_launch(device, dense, n * CLASSES, 64, "pooled, weights, scores, %d, %d",
                           POOLED, CLASSES)) {
        return;
    }
    for (int i = 0; i < n; i++) {
        score_on_host(&images[i * PIXELS], filters, weights, &scores[i * CLASSES]);
    }
    wlk_device_check(device, "scores", 0);
}
