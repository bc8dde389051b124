/* One kernel's trace as a launch, holding only the thread blocks that are running. */
#ifndef WLK_WORKLOADS_TRACE_REPLAY_H
#define WLK_WORKLOADS_TRACE_REPLAY_H

#include "workloads/workload.h"

/* `kernel` brings the application and the copies. The rest of it comes from the file. */
wlk_status wlk_trace_replay(const char *path, wlk_kernel kernel, wlk_runner *runner,
                            wlk_error *error);

#endif
