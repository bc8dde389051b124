#include "core/cpu.h"

wlk_isa wlk_cpu_best_isa(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2")) {
        return WLK_ISA_AVX2;
    }
#endif
    return WLK_ISA_PORTABLE;
}
