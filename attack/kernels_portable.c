/* The kernels for any CPU: 16-byte vectors are SSE2 on x86-64 and NEON on Arm. */
#define VECTOR_BYTES 16
#include "attack/kernels_generic.h"

static inline vector count_bits(vector bits) {
    typedef uint64_t words __attribute__((vector_size(VECTOR_BYTES)));
    words sums = (words)bits;
    sums -= sums >> 1 & 0x5555555555555555;
    sums = (sums & 0x3333333333333333) + (sums >> 2 & 0x3333333333333333);
    return (vector)((sums + (sums >> 4)) & 0x0f0f0f0f0f0f0f0f);
}

const wlk_attack_kernels *wlk_attack_kernels_for(wlk_isa isa) {
    static const wlk_attack_kernels portable = {
        count, tally, weigh, accumulate, accumulate_small, dots, weighted_sums, blend};
#if defined(__x86_64__)
    if (isa == WLK_ISA_AVX2) {
        return &wlk_attack_kernels_avx2;
    }
#endif
    (void)isa;
    return &portable;
}
