/*
 * Lloyd's k-means on n points, each a row of features, so loads are strided. Features are whole
 * numbers, which add up to the same in any order.
 */
#include "workloads/suite/members.h"

#include <math.h>

enum { FEATURES = 8, CLUSTERS = 4, STEPS = 2 };

static const char assign[] =
    "void assign(const int *points, const float *centres, int *cluster, int *sums,\n"
    "            int *members, int features, int clusters) {\n"
    "    int best = 0;\n"
    "    float least = 1e30f;\n"
    "    for (int k = 0; k < clusters; k++) {\n"
    "        float distance = 0;\n"
    "        for (int f = 0; f < features; f++) {\n"
    "            float gap = points[thread * features + f] - centres[k * features + f];\n"
    "            distance += gap * gap;\n"
    "        }\n"
    "        if (distance < least) {\n"
    "            least = distance;\n"
    "            best = k;\n"
    "        }\n"
    "    }\n"
    "    cluster[thread] = best;\n"
    "    atomicAdd(&members[best], 1);\n"
    "    for (int f = 0; f < features; f++)\n"
    "        atomicAdd(&sums[best * features + f], points[thread * features + f]);\n"
    "}\n";

static const char recentre[] =
    "void recentre(float *centres, const int *sums, const int *members, int features) {\n"
    "    int count = members[thread / features];\n"
    "    if (count > 0)\n"
    "        centres[thread] = (float)sums[thread] / count;\n"
    "}\n";

static int nearest(const int32_t *point, const float *centres) {
    int best = 0;
    float least = INFINITY;
    for (int k = 0; k < CLUSTERS; k++) {
        float distance = 0;
        for (int f = 0; f < FEATURES; f++) {
            float gap = (float)point[f] - centres[k * FEATURES + f];
            distance += gap * gap;
        }
        best = distance < least ? k : best;
        least = fminf(distance, least);
    }
    return best;
}

static void step_on_host(const int32_t *points, float *centres, int32_t *cluster, int n) {
    int32_t sums[CLUSTERS][FEATURES] = {{0}};
    int32_t members[CLUSTERS] = {0};
    for (int i = 0; i < n; i++, points += FEATURES) {
        cluster[i] = nearest(points, centres);
        members[cluster[i]]++;
        for (int f = 0; f < FEATURES; f++) {
            sums[cluster[i]][f] += points[f];
        }
    }
    for (int k = 0; k < CLUSTERS; k++) {
        for (int f = 0; members[k] > 0 && f < FEATURES; f++) {
            centres[k * FEATURES + f] = (float)sums[k][f] / (float)members[k];
        }
    }
}

void wlk_host_kmeans(void *user, wlk_device *device) {
    (void)user;
    int n = wlk_device_size(device, 2048, 163840, 1 << 22);
    int32_t *points = wlk_device_ints(device, "points", n * FEATURES);
    float *centres = wlk_device_floats(device, "centres", CLUSTERS * FEATURES);
    int32_t *cluster = wlk_device_ints(device, "cluster", n);
    wlk_device_ints(device, "sums", CLUSTERS * FEATURES);
    wlk_device_ints(device, "members", CLUSTERS);
    wlk_device_fill(device, "points", 0, 256);
    wlk_device_fill(device, "centres", 64, 192);
    for (int step = 0; step < STEPS; step++) {
        /* Their host arrays stay 0. */
        wlk_device_copy_in(device, "sums");
        wlk_device_copy_in(device, "members");
        wlk_device_launch(device, assign, n, 256, "points, centres, cluster, sums, members, %d, %d",
                          FEATURES, CLUSTERS);
        if (!wlk_device_launch(device, recentre, CLUSTERS * FEATURES, 32,
                               "centres, sums, members, %d", FEATURES)) {
            return;
        }
        step_on_host(points, centres, cluster, n);
    }
    wlk_device_check(device, "cluster", 0);
    wlk_device_check(device, "centres", 0);
}
