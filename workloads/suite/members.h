/* The suite in order. Each member is one file that uses only the public API. */
#ifndef WLK_WORKLOADS_SUITE_MEMBERS_H
#define WLK_WORKLOADS_SUITE_MEMBERS_H

#include "warpleak/workload.h"

#define WLK_SUITE(X) \
    X(vectoradd)     \
    X(transpose)     \
    X(bicg)          \
    X(gesummv)       \
    X(mvt)           \
    X(covariance)    \
    X(fdtd2d)        \
    X(sobel)         \
    X(laplacian)     \
    X(meanfilter)    \
    X(srad)          \
    X(kmeans)        \
    X(bfs)           \
    X(spmv)          \
    X(histogram)     \
    X(cnn)

#define WLK_DECLARE_HOST(name) wlk_workload_fn wlk_host_##name;
WLK_SUITE(WLK_DECLARE_HOST)
#undef WLK_DECLARE_HOST

#endif
