#include "analysis/frequency.h"

#include <gsl/gsl_math.h>

typedef struct {
    unsigned blocks;
    double accesses[WLK_LOOKUP_MAX_THREADS + 1]; /* mean, to a block that so many lines fall in */
    long double first, second;                   /* E(U | F) and its square, summed */
} enumeration;

/* The frequencies chosen so far, largest first. */
typedef struct {
    unsigned lines_left, parts, last, repeats;
    double mappings; /* of lines to blocks with these frequencies, in any order */
    double accesses;
} partition;

/* One integer partition stands for all the frequency sets that are orderings of it. */
static void extend(enumeration *all, partition so_far) {
    if (so_far.lines_left == 0) {
        long double weighted = (long double)so_far.mappings * so_far.accesses;
        all->first += weighted;
        all->second += weighted * so_far.accesses;
        return;
    }
    unsigned free_blocks = all->blocks - so_far.parts;
    double choices = 1;
    for (unsigned part = 1; part <= so_far.last && part <= so_far.lines_left; part++) {
        choices = choices * (so_far.lines_left - part + 1) / part;
        if (part * free_blocks >= so_far.lines_left) {
            unsigned repeats = part == so_far.last ? so_far.repeats + 1 : 1;
            extend(all, (partition){so_far.lines_left - part, so_far.parts + 1, part, repeats,
                                    so_far.mappings * choices * free_blocks / repeats,
                                    so_far.accesses + all->accesses[part]});
        }
    }
}

wlk_status wlk_frequency_covariance(unsigned lines, unsigned blocks, const double *subwarps_of,
                                    double *covariance, wlk_error *error) {
    if (lines > WLK_LOOKUP_MAX_THREADS || blocks < 1 || blocks > WLK_LOOKUP_MAX_BLOCKS) {
        return WLK_FAIL(error, WLK_BAD_USAGE,
                        "frequency sets are enumerated for up to %d lines and 1 to %d blocks",
                        WLK_LOOKUP_MAX_THREADS, WLK_LOOKUP_MAX_BLOCKS);
    }
    enumeration all = {.blocks = blocks};
    for (unsigned size = 1; size <= lines; size++) {
        double avoided = 1; /* Definition 3: C(lines - size, f) / C(lines, f) */
        for (unsigned f = 1; f <= lines; f++) {
            avoided *= f + size <= lines ? (lines - size - f + 1.0) / (lines - f + 1) : 0;
            all.accesses[f] += subwarps_of[size] * (1 - avoided);
        }
    }
    extend(&all, (partition){.lines_left = lines, .last = lines, .mappings = 1});
    long double mappings = gsl_pow_uint(blocks, lines);
    long double mean = all.first / mappings;
    *covariance = (double)(all.second / mappings - mean * mean);
    return WLK_OK;
}
