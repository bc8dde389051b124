/*
 * Breadth-first search from node 0 of a random graph of n nodes with 2 to 6 edges from each.
 * Warps diverge, and loads are gathered. Node 0 has level 1, and a node out of reach has level 0.
 */
#include "workloads/suite/members.h"

static const char visit[] =
    "void visit(const int *start, const int *edges, const int *level, int *found, int depth) {\n"
    "    if (level[thread] != depth)\n"
    "        return;\n"
    "    int end = start[thread + 1];\n"
    "    for (int e = start[thread]; e < end; e++) {\n"
    "        int node = edges[e];\n"
    "        if (!level[node])\n"
    "            found[node] = 1;\n"
    "    }\n"
    "}\n";

static const char advance[] = "void advance(int *level, int *found, int *deepest, int depth) {\n"
                              "    if (found[thread]) {\n"
                              "        found[thread] = 0;\n"
                              "        level[thread] = depth + 1;\n"
                              "        deepest[0] = depth + 1;\n"
                              "    }\n"
                              "}\n";

static void search_on_host(const int32_t *start, const int32_t *edges, int32_t *level,
                           int32_t *queue) {
    queue[0] = 0;
    for (int head = 0, tail = 1; head < tail; head++) {
        for (int e = start[queue[head]]; e < start[queue[head] + 1]; e++) {
            if (!level[edges[e]]) {
                level[edges[e]] = level[queue[head]] + 1;
                queue[tail++] = edges[e];
            }
        }
    }
}

void wlk_host_bfs(void *user, wlk_device *device) {
    (void)user;
    int n = wlk_device_size(device, 4096, 1 << 18, 1 << 23);
    int32_t *start = wlk_device_ints(device, "start", n + 1);
    if (!wlk_device_fill(device, "start", 2, 7)) {
        return;
    }
    start[0] = 0;
    for (int i = 0; i < n; i++) {
        start[i + 1] += start[i];
    }
    int32_t *edges = wlk_device_ints(device, "edges", start[n]);
    int32_t *level = wlk_device_ints(device, "level", n);
    int32_t *found = wlk_device_ints(device, "found", n);
    int32_t *deepest = wlk_device_ints(device, "deepest", 1);
    if (!wlk_device_fill(device, "edges", 0, n)) {
        return;
    }
    level[0] = deepest[0] = 1;
    wlk_device_copy_in(device, "start");
    wlk_device_copy_in(device, "level");
    for (int depth = 1; deepest[0] == depth && depth <= n; depth++) {
        wlk_device_launch(device, visit, n, 256, "start, edges, level, found, %d", depth);
        wlk_device_launch(device, advance, n, 256, "level, found, deepest, %d", depth);
        wlk_device_copy_out(device, "deepest");
    }
    search_on_host(start, edges, level, found);
    wlk_device_check(device, "level", 0);
}
