#include "gpu/cycle/events.h"

static inline void take_out(wlk_events *events, size_t slot, wlk_event *previous,
                            wlk_event *event) {
    *(previous ? &previous->next : &events->slots[slot].first) = event->next;
    if (!event->next) {
        events->slots[slot].last = previous;
        events->occupied[slot / 64] &= ~((uint64_t)!previous << slot % 64);
    }
    event->step = 0;
    events->pending--;
}

void wlk_events_cancel(wlk_events *events, wlk_event *event) {
    size_t slot = event->step % WLK_WHEEL_SLOTS;
    wlk_event *previous = NULL;
    for (wlk_event *other = events->slots[slot].first; other != event; other = other->next) {
        previous = other;
    }
    take_out(events, slot, previous, event);
}

void wlk_events_run(wlk_events *events, wlk_machine *machine) {
    for (uint64_t step = events->step; events->pending > 0 && !events->stopped;) {
        size_t slot = step % WLK_WHEEL_SLOTS;
        uint64_t ahead = events->occupied[slot / 64] >> slot % 64;
        if (!ahead) {
            step += 64 - slot % 64;
            continue;
        }
        step += (unsigned)__builtin_ctzll(ahead);
        slot = step % WLK_WHEEL_SLOTS;
        /* A slot also holds events that are whole turns of the wheel away. */
        wlk_event *previous = NULL;
        wlk_event *event = events->slots[slot].first;
        for (; event && event->step != step; event = event->next) {
            previous = event;
        }
        if (!event) {
            step++;
            continue;
        }
        take_out(events, slot, previous, event);
        events->step = step;
        events->now = step / 2;
        event->fire(machine, event);
        step = events->step;
    }
}
