#include "gpu/cycle/machine.h"

static void send_replies(wlk_machine *machine, wlk_slice *slice) {
    for (wlk_request *done; (done = wlk_queue_pop(&slice->l2.finished));) {
        wlk_crossbar_reply(machine, done);
    }
}

/* Offers a freed place to the SMs that wait for one, starting with another each time. */
static void release_place(wlk_machine *machine, wlk_slice *slice) {
    slice->inbound--;
    unsigned sms = machine->config.core.sms;
    for (unsigned i = 0; slice->awaited && i < sms; i++) {
        wlk_sm *sm = &machine->sms[(machine->events.now + i) % sms];
        if (sm->lsu.l1.outgoing.head) {
            wlk_events_wake(&machine->events, &sm->tick, machine->events.now);
        }
    }
    slice->awaited = false;
}

/* Each cycle a slice looks up one request and passes one on to its channel. */
static void tick(wlk_machine *machine, wlk_event *event) {
    wlk_slice *slice = (wlk_slice *)event;
    wlk_level *l2 = &slice->l2;
    bool moved = false;
    if (!slice->current) {
        slice->current = wlk_queue_pop(&slice->arrived);
    }
    if (slice->current &&
        wlk_level_submit(l2, slice->current,
                         wlk_locate(&machine->config.dram, slice->current->address).address)) {
        slice->current = NULL;
        release_place(machine, slice);
        send_replies(machine, slice);
        moved = true;
    }
    unsigned index = (unsigned)(slice - machine->slices);
    if (l2->outgoing.head && wlk_dram_has_room(machine, index)) {
        wlk_request *request = wlk_queue_pop(&l2->outgoing);
        request->slice = (uint16_t)index;
        wlk_dram_submit(machine, request);
        moved = true;
    }
    /* If nothing moved, DRAM wakes the slice when it has room or data. */
    if (moved && (slice->current || slice->arrived.head || l2->outgoing.head)) {
        wlk_events_wake(&machine->events, event, machine->events.now + 1);
    }
}

bool wlk_slice_init(wlk_machine *machine, wlk_slice *slice) {
    slice->tick.fire = tick;
    return wlk_level_init(&slice->l2, &machine->config.l2, &machine->pool,
                          &machine->counters.value[WLK_COUNT_L2_READS]);
}

void wlk_slice_receive(wlk_machine *machine, wlk_event *event) {
    wlk_request *request = (wlk_request *)event;
    wlk_slice *slice = &machine->slices[request->slice];
    wlk_queue_push(&slice->arrived, request);
    wlk_events_wake(&machine->events, &slice->tick, machine->events.now);
}

void wlk_slice_return(wlk_machine *machine, wlk_event *event) {
    wlk_request *request = (wlk_request *)event;
    wlk_slice *slice = &machine->slices[request->slice];
    wlk_level_return(&slice->l2, request);
    send_replies(machine, slice);
    if (slice->current || slice->l2.outgoing.head) {
        wlk_events_wake(&machine->events, &slice->tick, machine->events.now);
    }
}
