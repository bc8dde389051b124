/* The covariance matrix of n variables. Threads of its upper triangle also fill the lower one. */
#include "workloads/suite/members.h"

enum { OBSERVATIONS = 32 };

static const char average[] = "void average(const float *data, float *mean, int n, int m) {\n"
                              "    float sum = 0;\n"
                              "    for (int k = 0; k < m; k++)\n"
                              "        sum += data[k * n + thread];\n"
                              "    mean[thread] = sum / m;\n"
                              "}\n";

static const char centre[] = "void centre(float *data, const float *mean, int n) {\n"
                             "    data[thread] -= mean[thread % n];\n"
                             "}\n";

static const char multiply[] =
    "void multiply(const float *data, float *covariance, int n, int m) {\n"
    "    int i = thread / n, j = thread % n;\n"
    "    if (j < i)\n"
    "        return;\n"
    "    float sum = 0;\n"
    "    for (int k = 0; k < m; k++)\n"
    "        sum += data[k * n + i] * data[k * n + j];\n"
    "    sum /= m - 1;\n"
    "    covariance[thread] = sum;\n"
    "    covariance[j * n + i] = sum;\n"
    "}\n";

void wlk_host_covariance(void *user, wlk_device *device) {
    (void)user;
    int n = wlk_device_size(device, 128, 1280, 4096);
    float *data = wlk_device_floats(device, "data", OBSERVATIONS * n);
    float *mean = wlk_device_floats(device, "mean", n);
    float *covariance = wlk_device_floats(device, "covariance", n * n);
    wlk_device_fill(device, "data", 0, 10);
    wlk_device_launch(device, average, n, 64, "data, mean, %d, %d", n, OBSERVATIONS);
    wlk_device_launch(device, centre, OBSERVATIONS * n, 256, "data, mean, %d", n);
    if (!wlk_device_launch(device, multiply, n * n, 256, "data, covariance, %d, %d", n,
                           OBSERVATIONS)) {
        return;
    }
    for (int i = 0; i < OBSERVATIONS * n; i++) {
        mean[i % n] += data[i];
    }
    for (int i = 0; i < OBSERVATIONS * n; i++) {
        data[i] -= mean[i % n] / OBSERVATIONS;
    }
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            float sum = 0;
            for (int k = 0; k < OBSERVATIONS; k++) {
                sum += data[k * n + i] * data[k * n + j];
            }
            covariance[i * n + j] = sum / (OBSERVATIONS - 1);
        }
    }
    wlk_device_check(device, "covariance", 0);
}
