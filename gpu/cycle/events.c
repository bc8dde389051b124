#include "gpu/cycle/events.h"

void wlk_events_init(wlk_events *events) {
    *events = (wlk_events){0};
    for (size_t i = 0; i < WLK_WHEEL_SLOTS; i++) {
        events->slots[i].next = events->slots[i].previous = &events->slots[i];
    }
}

void wlk_events_restart(wlk_events *events) {
    events->now = events->step = 0;
}

static void insert(wlk_events *events, wlk_event *event, uint64_t step) {
    size_t slot = step % WLK_WHEEL_SLOTS;
    wlk_event *head = &events->slots[slot];
    event->step = step;
    event->next = head;
    event->previous = head->previous;
    head->previous->next = event;
    head->previous = event;
    events->occupied[slot / 64] |= UINT64_C(1) << slot % 64;
    events->pending++;
}

static void take_out(wlk_events *events, wlk_event *event) {
    event->previous->next = event->next;
    event->next->previous = event->previous;
    if (event->next == event->previous) {
        size_t slot = event->step % WLK_WHEEL_SLOTS;
        events->occupied[slot / 64] &= ~(UINT64_C(1) << slot % 64);
    }
    event->next = event->previous = NULL;
    events->pending--;
}

void wlk_events_arrive(wlk_events *events, wlk_event *event, uint64_t cycle, wlk_event_fn *fire) {
    event->fire = fire;
    insert(events, event, wlk_later(2 * cycle, events->step + events->step % 2));
}

void wlk_events_wake(wlk_events *events, wlk_event *unit, uint64_t cycle) {
    if (cycle == WLK_NEVER) {
        return;
    }
    /* What one unit does reaches another in the next cycle, whichever of them acts first. */
    uint64_t step = wlk_later(2 * cycle + 1, events->step + 1 + events->step % 2);
    if (unit->next) {
        if (unit->step <= step) {
            return;
        }
        take_out(events, unit);
    }
    insert(events, unit, step);
}

wlk_event *wlk_events_next(wlk_events *events) {
    for (uint64_t step = events->step; events->pending > 0;) {
        size_t slot = step % WLK_WHEEL_SLOTS;
        uint64_t ahead = events->occupied[slot / 64] >> slot % 64;
        if (!ahead) {
            step += 64 - slot % 64;
            continue;
        }
        step += (unsigned)__builtin_ctzll(ahead);
        wlk_event *head = &events->slots[step % WLK_WHEEL_SLOTS];
        /* A slot also holds events that are whole turns of the wheel away. */
        for (wlk_event *event = head->next; event != head; event = event->next) {
            if (event->step == step) {
                take_out(events, event);
                events->step = step;
                events->now = step / 2;
                return event;
            }
        }
        step++;
    }
    return NULL;
}
