/* Greedy label placement: each label takes the nearest of the spots that cover least. */
#include "plots/layout.h"

#include <math.h>
#include <string.h>

enum { RINGS = 9, RING_GAP = 7, MARK_RADIUS = 4, MOST_OBSTACLES = 1000, LEADER_PROBES = 12 };

typedef struct {
    const wlk_panel *panel;
    bool bars;
    wlk_box marks[MOST_OBSTACLES];
    size_t mark_count;
    const wlk_label *labels;
    size_t count;
} page;

static double overlap(wlk_box a, wlk_box b) {
    return fmax(0, fmin(a.right, b.right) - fmax(a.left, b.left)) *
           fmax(0, fmin(a.top, b.top) - fmax(a.bottom, b.bottom));
}

static wlk_box around(double x, double y, double half_width, double half_height) {
    return (wlk_box){x - half_width, y - half_height, x + half_width, y + half_height};
}

void wlk_label_anchor(const wlk_label *label, double *x, double *y) {
    *x = fmax(label->box.left, fmin(label->box.right, label->x));
    *y = fmax(label->box.bottom, fmin(label->box.top, label->y));
}

/* How much of the line from a label to its point runs through `box`. */
static double crossing(const wlk_label *label, wlk_box box) {
    double x = 0;
    double y = 0;
    wlk_label_anchor(label, &x, &y);
    double sum = 0;
    for (int i = 0; label->far && i < LEADER_PROBES; i++) {
        double share = (double)i / LEADER_PROBES;
        sum += overlap(around(x + share * (label->x - x), y + share * (label->y - y), 1, 1), box);
    }
    return sum;
}

static double cost(const page *in, const wlk_label *label) {
    wlk_box box = label->box;
    wlk_box frame = {1, 1, in->panel->x.length - 1, in->panel->y.length - 1};
    double sum = 4 * (overlap(box, box) - overlap(box, frame));
    for (size_t i = 0; i < in->mark_count; i++) {
        sum += overlap(box, in->marks[i]);
    }
    for (const wlk_label *other = in->labels; other < in->labels + in->count; other++) {
        sum += overlap(box, other->box) + crossing(label, other->box) + crossing(other, box);
    }
    return sum;
}

static void choose_spot(const page *in, wlk_label *label) {
    static const int sides[][2] = {{0, 1}, {0, -1}, {1, 0},  {-1, 0},
                                   {1, 1}, {-1, 1}, {1, -1}, {-1, -1}};
    double half_width = wlk_text_width(label->point->label) / 2 + 1;
    double half_height = WLK_LINE_HEIGHT / 2.0;
    wlk_label trial = *label;
    double best = INFINITY;
    /* Next to several marks, a label needs a line to say which is its own. */
    bool crowded = false;
    for (size_t i = 0; i < in->mark_count; i++) {
        wlk_box mark = in->marks[i];
        double distance =
            hypot((mark.left + mark.right) / 2 - label->x, (mark.bottom + mark.top) / 2 - label->y);
        crowded |= !in->bars && distance > 1e-6 && distance < 3 * MARK_RADIUS;
    }
    for (int ring = crowded; ring < RINGS && best > 1e-6; ring++) {
        double gap = MARK_RADIUS + ring * RING_GAP;
        for (size_t i = 0; i < WLK_COUNT(sides); i++) {
            trial.box =
                around(label->x + sides[i][0] * (gap + half_width),
                       label->y + sides[i][1] * (gap + half_height), half_width, half_height);
            trial.far = ring > 0 || (sides[i][0] && sides[i][1]);
            /* A level line would pass for one of the grid. */
            double covered = trial.far && !sides[i][1] ? INFINITY : cost(in, &trial);
            if (covered < best - 1e-6) {
                best = covered;
                *label = trial;
            }
        }
    }
}

static wlk_box mark_of(const wlk_scene *scene, const wlk_panel *panel, const wlk_point *point) {
    double x = wlk_axis_offset(&panel->x, wlk_scene_x(scene, point));
    double y = wlk_axis_offset(&panel->y, point->y);
    wlk_box box = around(x, y, MARK_RADIUS, MARK_RADIUS);
    if (scene->bars) {
        double base = wlk_axis_offset(&panel->y, 0);
        box.bottom = fmin(box.bottom, base);
        box.top = fmax(box.top, base);
    }
    return box;
}

size_t wlk_labels_place(const wlk_scene *scene, const wlk_panel *panel, const wlk_point *points,
                        size_t count, wlk_label labels[WLK_MAX_LABELS]) {
    page in = {.panel = panel, .bars = scene->bars, .labels = labels};
    for (size_t i = 0; i < count && in.mark_count < MOST_OBSTACLES; i++) {
        if (!isnan(points[i].y)) {
            in.marks[in.mark_count++] = mark_of(scene, panel, &points[i]);
        }
    }
    for (const wlk_point *point = points; point < points + count; point++) {
        wlk_label label = {.point = point,
                           .x = wlk_axis_offset(&panel->x, wlk_scene_x(scene, point)),
                           .y = wlk_axis_offset(&panel->y, point->y)};
        bool wanted = point->label != NULL;
        /* Series that meet in one spot share its label. */
        for (size_t i = 0; wanted && i < in.count; i++) {
            wanted = hypot(labels[i].x - label.x, labels[i].y - label.y) > 1 ||
                     strcmp(labels[i].point->label, point->label) != 0;
        }
        if (wanted) {
            choose_spot(&in, &label);
            labels[in.count++] = label;
        }
    }
    return in.count;
}
