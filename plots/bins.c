#include "plots/axis.h"

#include <math.h>

enum { MOST_BINS = 80 };

void wlk_scene_bin(wlk_scene *scene) {
    double least = INFINITY;
    double most = -INFINITY;
    bool whole = true;
    for (size_t i = 0; i < scene->count; i++) {
        double x = scene->points[i].x;
        least = fmin(least, x);
        most = fmax(most, x);
        whole &= x == floor(x);
    }
    double bins = fmin(MOST_BINS, 10 + 2 * sqrt((double)scene->count));
    double width = most - least > 1e-100 ? wlk_round_step((most - least) / bins) : 1;
    /* Each bin must span equally many whole numbers, or the bars would beat against them. */
    width = whole ? fmax(width, 1) : width;
    double edge = whole ? -0.5 : 0;
    size_t count = 0;
    for (size_t i = 0; i < scene->count; i++) {
        wlk_point point = scene->points[i];
        point.x = edge + (floor((point.x - edge) / width) + 0.5) * width;
        point.y = 1;
        wlk_point *last = count > 0 ? &scene->points[count - 1] : NULL;
        if (last && last->panel == point.panel && last->series == point.series &&
            last->x == point.x) {
            last->y++;
        } else {
            scene->points[count++] = point;
        }
    }
    scene->count = count;
    scene->slot = width;
}
