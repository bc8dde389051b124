/* Any text as a kernel: it is refused, fails or runs, and touches only its buffers. */
#include "tests/fuzz/fuzz.h"
#include "workloads/device/device.h"

#include <string.h>

static void check_instruction(const wlk_kernel *kernel, const wlk_instruction *instruction) {
    require(instruction->active != 0);
    for (unsigned lane = 0; wlk_accesses_memory(instruction) && lane < WLK_WARP_SIZE; lane++) {
        bool inside = !(instruction->active >> lane & 1);
        for (unsigned i = 0; !inside && i < kernel->application_count; i++) {
            wlk_range range = kernel->application[i];
            inside = instruction->address[lane] - range.start < range.bytes;
        }
        require(inside);
    }
}

static wlk_status take_turns(void *user, const wlk_kernel *kernel, wlk_error *error) {
    (void)user;
    (void)error;
    for (bool any = true; any;) {
        any = false;
        for (unsigned warp = 0; warp < kernel->blocks * kernel->warps_per_block; warp++) {
            wlk_instruction instruction;
            if (kernel->next(kernel->state, warp, false, &instruction)) {
                check_instruction(kernel, &instruction);
                any = true;
            }
        }
    }
    return WLK_OK;
}

static void host(void *source, wlk_device *device) {
    wlk_device_ints(device, "a", 128);
    wlk_device_floats(device, "x", 50);
    wlk_device_fill(device, "a", -2, 60);
    wlk_device_fill(device, "x", -9, 9);
    device->budget = 500;
    wlk_device_launch(device, source, 40, 32, "a, x, 5, 0.5");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *source = strndup((const char *)data, size);
    require(source != NULL);
    wlk_error error = {""};
    wlk_named_workload workload = {"fuzz", host, source};
    wlk_runner runner = {.launch = take_turns};
    require(wlk_device_run(&workload, settings_for(0), &runner, &error) == WLK_OK ||
            strstr(error.message, "kernel"));
    free(source);
    return 0;
}
