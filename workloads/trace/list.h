/* The host copies and launches of a kernelslist.g. */
#ifndef WLK_WORKLOADS_TRACE_LIST_H
#define WLK_WORKLOADS_TRACE_LIST_H

#include "core/error.h"
#include "gpu/kernel.h"

enum { WLK_TRACE_MAX_COPIES = 1 << 20 }; /* between two launches */

/* `copy` may be NULL. */
typedef struct {
    wlk_status (*copy)(void *user, wlk_range range, wlk_error *error);
    wlk_status (*kernel)(void *user, const char *path, wlk_error *error);
    void *user;
} wlk_trace_steps;

/* Takes the steps in order. A kernel's own trace counts as a list of just that kernel. */
wlk_status wlk_trace_list_walk(const char *path, wlk_trace_steps steps, wlk_error *error);

#endif
