#include "workloads/language/arithmetic.h"

#include <math.h>

/* One case of a switch. Inactive lanes are computed too, so that the loop can be vectorised. */
#define EACH(opcode, member, value)               \
    case opcode:                                  \
        for (int n = 0; n < WLK_WARP_SIZE; n++) { \
            result->member[n] = (value);          \
        }                                         \
        break

/* A table, since shifts by a different count in each lane do not vectorise on every CPU. */
#define FOUR_BITS(n) 1U << (n), 2U << (n), 4U << (n), 8U << (n)
static const uint32_t lane_bit[WLK_WARP_SIZE] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),
                                                 FOUR_BITS(12), FOUR_BITS(16), FOUR_BITS(20),
                                                 FOUR_BITS(24), FOUR_BITS(28)};

/* Saturates, as a GPU does. */
static int32_t to_int(float value) {
    if (isnan(value)) {
        return 0;
    }
    return value >= 0x1p31F ? INT32_MAX : value <= -0x1p31F ? INT32_MIN : (int32_t)value;
}

/* The two divisors that can trap in C are kept from it. An inactive lane may well hold 0. */
static uint32_t quotient(int32_t a, int32_t b) {
    return b == 0 || b == -1 ? -(uint32_t)a : (uint32_t)(a / b);
}

static void on_floats(wlk_opcode opcode, const float *a, const float *b,
                      wlk_lanes *restrict result) {
    switch (opcode) {
        EACH(WLK_DO_TO_INT, i, to_int(a[n]));
        EACH(WLK_DO_NEGATE, f, -a[n]);
        EACH(WLK_DO_ABS, f, fabsf(a[n]));
        EACH(WLK_DO_SQRT, f, sqrtf(a[n]));
        /* Through double, since the last bit of expf varies with the C library and the CPU. */
        EACH(WLK_DO_EXP, f, (float)exp((double)a[n]));
        EACH(WLK_DO_ADD, f, a[n] + b[n]);
        EACH(WLK_DO_SUBTRACT, f, a[n] - b[n]);
        EACH(WLK_DO_MULTIPLY, f, a[n] * b[n]);
        EACH(WLK_DO_DIVIDE, f, a[n] / b[n]);
        EACH(WLK_DO_MIN, f, b[n] < a[n] || isnan(a[n]) ? b[n] : a[n]);
        EACH(WLK_DO_MAX, f, b[n] > a[n] || isnan(a[n]) ? b[n] : a[n]);
        EACH(WLK_DO_LESS, i, a[n] < b[n]);
        EACH(WLK_DO_LESS_EQUAL, i, a[n] <= b[n]);
        EACH(WLK_DO_EQUAL, i, a[n] == b[n]);
        EACH(WLK_DO_NOT_EQUAL, i, a[n] != b[n]);
    default:
        break;
    }
}

static void on_ints(wlk_opcode opcode, const wlk_lanes *a, const wlk_lanes *b,
                    wlk_lanes *restrict result) {
    switch (opcode) {
        EACH(WLK_DO_MOVE, u, a->u[n]);
        EACH(WLK_DO_TO_FLOAT, f, (float)a->i[n]);
        EACH(WLK_DO_NEGATE, u, -a->u[n]);
        EACH(WLK_DO_ABS, u, a->i[n] < 0 ? -a->u[n] : a->u[n]);
        EACH(WLK_DO_ADD, u, a->u[n] + b->u[n]);
        EACH(WLK_DO_SUBTRACT, u, a->u[n] - b->u[n]);
        EACH(WLK_DO_MULTIPLY, u, a->u[n] * b->u[n]);
        EACH(WLK_DO_DIVIDE, u, quotient(a->i[n], b->i[n]));
        EACH(WLK_DO_MIN, i, b->i[n] < a->i[n] ? b->i[n] : a->i[n]);
        EACH(WLK_DO_MAX, i, b->i[n] > a->i[n] ? b->i[n] : a->i[n]);
        EACH(WLK_DO_LESS, i, a->i[n] < b->i[n]);
        EACH(WLK_DO_LESS_EQUAL, i, a->i[n] <= b->i[n]);
        EACH(WLK_DO_EQUAL, i, a->i[n] == b->i[n]);
        EACH(WLK_DO_NOT_EQUAL, i, a->i[n] != b->i[n]);
        EACH(WLK_DO_REMAINDER, u, a->u[n] - quotient(a->i[n], b->i[n]) * b->u[n]);
        EACH(WLK_DO_AND, u, a->u[n] & b->u[n]);
        EACH(WLK_DO_OR, u, a->u[n] | b->u[n]);
        EACH(WLK_DO_XOR, u, a->u[n] ^ b->u[n]);
        EACH(WLK_DO_SHIFT_LEFT, u, a->u[n] << (b->u[n] & 31));
        EACH(WLK_DO_SHIFT_RIGHT, i, a->i[n] >> (b->u[n] & 31));
    default:
        break;
    }
}

void wlk_lanes_compute(const wlk_step *step, const wlk_lanes *a, const wlk_lanes *b,
                       wlk_lanes *restrict result) {
    if (step->on_floats) {
        on_floats(step->opcode, a->f, b->f, result);
    } else {
        on_ints(step->opcode, a, b, result);
    }
}

uint32_t wlk_lanes_true(const wlk_lanes *lanes) {
    uint32_t mask = 0;
    for (int n = 0; n < WLK_WARP_SIZE; n++) {
        mask |= lane_bit[n] & -(uint32_t)(lanes->u[n] != 0);
    }
    return mask;
}

void wlk_lanes_merge(wlk_lanes *restrict to, const wlk_lanes *restrict from, uint32_t mask) {
    for (int n = 0; n < WLK_WARP_SIZE; n++) {
        uint32_t taken = -(uint32_t)((mask & lane_bit[n]) != 0);
        to->u[n] = (from->u[n] & taken) | (to->u[n] & ~taken);
    }
}
