/* The input is one array of a dataset, first its times and then its texts. */
#include "datasets/output.h"
#include "tests/fuzz/fuzz.h"

static void store_zeros(const char *path, const char *shape, size_t count) {
    char file[256] = "\x93NUMPY\1\0\x76";
    snprintf(file + 10, 118, "{'descr': '|u1', 'fortran_order': False, 'shape': (%s)}", shape);
    store(path, file, 128 + count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    require(wlk_make_folder("arrays", NULL) == WLK_OK);
    store("arrays/time.npy", data, size);
    store_zeros("arrays/ct.npy", "4, 16", 64);
    drain("arrays", size);
    store_zeros("arrays/time.npy", "4,", 4);
    store("arrays/ct.npy", data, size);
    drain("arrays", size);
    return 0;
}
