/*
 * A device that runs the kernel's own cipher on the host. A warp's load takes one cycle for each
 * block that it touches. Each thread block has an SM of its own, whose warps take turns, and whose
 * clock is far from the others'.
 */
#ifndef WLK_TESTS_COLLECTOR_STAND_IN_H
#define WLK_TESTS_COLLECTOR_STAND_IN_H

#include "collector/device.h"

enum { STAND_IN_BLOCK_BYTES = 32 };

typedef enum { NO_FAULT, WRONG_BIT, CLOCK_RESET, DEVICE_LOST } stand_in_fault;

/* What goes wrong in the launch of this number, counting from 0 when the device is opened. */
void stand_in_arm(stand_in_fault fault, unsigned launch);

#endif
