/*
 * The clock, as a timing wheel. A cycle has two phases: first requests arrive, then units act.
 * Within a phase, events fire in the order in which they were scheduled.
 */
#ifndef WLK_GPU_CYCLE_EVENTS_H
#define WLK_GPU_CYCLE_EVENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WLK_NEVER UINT64_MAX

typedef struct wlk_machine wlk_machine;
typedef struct wlk_event wlk_event;

/* An event is the first member of its owner, so a handler casts it back. */
typedef void wlk_event_fn(wlk_machine *machine, wlk_event *event);

struct wlk_event {
    wlk_event *next, *previous; /* NULL while it is not scheduled */
    uint64_t step;              /* 2 * cycle + phase */
    wlk_event_fn *fire;
};

enum { WLK_WHEEL_SLOTS = 2048 };

typedef struct {
    uint64_t now; /* in cycles */
    uint64_t step;
    size_t pending;
    uint64_t occupied[WLK_WHEEL_SLOTS / 64];
    wlk_event slots[WLK_WHEEL_SLOTS]; /* the heads of circular lists */
} wlk_events;

void wlk_events_init(wlk_events *events);

/* Sets the clock to 0. Nothing may be pending. */
void wlk_events_restart(wlk_events *events);

/* An arrival at `cycle`, or as soon as possible if that has passed. */
void wlk_events_arrive(wlk_events *events, wlk_event *event, uint64_t cycle, wlk_event_fn *fire);

/* Makes a unit act no later than `cycle`, but never twice in one. WLK_NEVER does nothing. */
void wlk_events_wake(wlk_events *events, wlk_event *unit, uint64_t cycle);

/* Takes the next event and moves the clock to it. NULL if there is none. */
wlk_event *wlk_events_next(wlk_events *events);

static inline uint64_t wlk_later(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline uint64_t wlk_sooner(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

#endif
