#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    store("input.csv", data, size);
    drain("input.csv", size);
    return 0;
}
