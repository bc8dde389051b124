/*
 * The papers' own method: a sum over frequency sets, the numbers of lines that fall in each block
 * (the dissertation's equation 3.6). It is an independent check on coalescing.h, whose time is
 * polynomial where this grows with the integer partitions of the lines.
 */
#ifndef WLK_ANALYSIS_FREQUENCY_H
#define WLK_ANALYSIS_FREQUENCY_H

#include "analysis/lookup.h"
#include "core/error.h"

/*
 * Cov(U, U') where the threads of each subwarp are a random choice among `lines` lines, at most
 * WLK_LOOKUP_MAX_THREADS. `subwarps_of[s]` is the mean number of subwarps of s threads, for
 * s = 0 .. lines.
 */
wlk_status wlk_frequency_covariance(unsigned lines, unsigned blocks, const double *subwarps_of,
                                    double *covariance, wlk_error *error);

#endif
