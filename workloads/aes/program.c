/* Only operations and dependencies matter here: the values come from aes/. */
#include "workloads/aes/program.h"

typedef uint8_t reg;

/* Registers that live through the whole kernel. Each round reuses those after them. */
enum {
    TABLES = 1,
    TABLES_PARAMETER,
    KEYS,
    KEYS_PARAMETER,
    OUTPUT,
    THREAD,
    COUNTER,
    STATE,
    SCRATCH = STATE + 4
};

typedef struct {
    wlk_aes_program *program;
    bool batched;
    uint16_t pc;
    reg next_register;
    uint8_t section, round;
    wlk_aes_step deferred[48]; /* with batched loads, their uses */
    unsigned deferred_count;
} builder;

static reg emit(builder *out, wlk_aes_step step) {
    step.pc = out->pc;
    step.section = out->section;
    step.round = out->round;
    out->pc += 8;
    out->program->steps[out->program->count++] = step;
    return step.destination;
}

static reg fresh(builder *out) {
    return out->next_register++;
}

static reg set(builder *out, reg destination, reg a, reg b) {
    return emit(out, (wlk_aes_step){
                         .op = WLK_OP_ARITHMETIC, .destination = destination, .sources = {a, b}});
}

static reg compute(builder *out, reg a, reg b) {
    return set(out, fresh(out), a, b);
}

static reg load(builder *out, reg address, wlk_aes_data data, unsigned byte) {
    return emit(out, (wlk_aes_step){.op = WLK_OP_LOAD,
                                    .destination = fresh(out),
                                    .sources = {address},
                                    .data = (uint8_t)data,
                                    .byte = (uint8_t)byte});
}

/* Arithmetic on a loaded value: at once, or after the round's last load. */
static reg use(builder *out, reg destination, reg a, reg b) {
    if (!out->batched) {
        return set(out, destination, a, b);
    }
    out->deferred[out->deferred_count++] =
        (wlk_aes_step){.op = WLK_OP_ARITHMETIC, .destination = destination, .sources = {a, b}};
    return destination;
}

static void emit_deferred(builder *out) {
    for (unsigned i = 0; i < out->deferred_count; i++) {
        emit(out, out->deferred[i]);
    }
    out->deferred_count = 0;
}

/* Extract the byte, select the table, scale, add the base. */
static reg entry_address(builder *out, unsigned byte, reg base) {
    reg value = (reg)(STATE + (byte / 4 + byte) % 4);
    for (int step = 0; step < 3; step++) {
        value = compute(out, value, 0);
    }
    return compute(out, value, base);
}

/* This is not a round, so its loads are never batched. */
static void first_round_key(builder *out) {
    reg tables = set(out, TABLES_PARAMETER, 0, 0);
    reg keys = set(out, KEYS_PARAMETER, 0, 0);
    reg input = compute(out, 0, 0);
    set(out, OUTPUT, 0, 0);
    set(out, TABLES, tables, 0);
    reg size = compute(out, 0, 0);
    reg block = compute(out, 0, 0);
    reg lane = compute(out, 0, 0);
    reg thread = emit(out, (wlk_aes_step){.op = WLK_OP_ARITHMETIC,
                                          .destination = fresh(out),
                                          .sources = {size, block, lane}});
    set(out, THREAD, thread, 0);
    input = compute(out, input, 0);
    reg text = load(out, compute(out, input, compute(out, thread, 0)), WLK_AES_PLAINTEXT, 0);
    set(out, COUNTER, 0, 0);
    set(out, KEYS, keys, 0);
    for (unsigned column = 0; column < 4; column++) {
        set(out, (reg)(STATE + column), text, load(out, KEYS, WLK_AES_ROUND_KEY, 4 * column));
    }
}

static void middle_round(builder *out) {
    reg next_keys = compute(out, KEYS, 0);
    reg columns[4];
    for (unsigned column = 0; column < 4; column++) {
        unsigned byte = 4 * column;
        reg first = entry_address(out, byte, TABLES);
        reg sum = load(out, entry_address(out, byte + 1, TABLES), WLK_AES_TABLE, byte + 1);
        for (unsigned row = 0; row < 4; row += row == 0 ? 2 : 1) {
            reg address = row == 0 ? first : entry_address(out, byte + row, TABLES);
            reg entry = load(out, address, WLK_AES_TABLE, byte + row);
            sum = use(out, fresh(out), sum, entry);
        }
        reg key = load(out, KEYS, WLK_AES_ROUND_KEY, byte);
        /* No lookup follows the last column, so it goes straight into the state. */
        columns[column] = use(out, column == 3 ? STATE + 3 : fresh(out), sum, key);
    }
    emit_deferred(out);
    reg again = compute(out, set(out, COUNTER, COUNTER, 0), 0);
    for (unsigned column = 3; column-- > 0;) {
        set(out, (reg)(STATE + column), columns[column], 0);
    }
    set(out, KEYS, next_keys, 0);
    emit(out, (wlk_aes_step){.op = WLK_OP_BRANCH, .sources = {again}});
}

/* Reading the clock waits for all four words, by way of two operations on them. */
static void read_clock(builder *out, wlk_op op, const reg words[4]) {
    reg fence = compute(out, words[0], words[1]);
    emit(out, (wlk_aes_step){.op = WLK_OP_ARITHMETIC,
                             .destination = fence,
                             .sources = {words[2], words[3], fence}});
    emit(out, (wlk_aes_step){.op = (uint8_t)op, .destination = fence});
}

static void last_round(builder *out, const uint8_t *order) {
    compute(out, THREAD, 0);
    read_clock(out, WLK_OP_TIMER_START, (reg[]){STATE, STATE + 1, STATE + 2, STATE + 3});
    reg columns[4] = {0};
    unsigned looked_up[4] = {0};
    for (unsigned i = 0; i < WLK_AES_BLOCK; i++) {
        unsigned column = order[i] / 4;
        reg entry =
            load(out, entry_address(out, order[i], TABLES_PARAMETER), WLK_AES_TABLE, order[i]);
        reg masked = use(out, fresh(out), entry, 0);
        columns[column] = columns[column] ? use(out, fresh(out), columns[column], masked) : masked;
        if (++looked_up[column] == 4) {
            reg key = load(out, compute(out, KEYS_PARAMETER, 0), WLK_AES_ROUND_KEY, 4 * column);
            columns[column] = use(out, fresh(out), columns[column], key);
        }
    }
    emit_deferred(out);
    reg output = compute(out, OUTPUT, 0);
    output = compute(out, output, compute(out, THREAD, 0));
    read_clock(out, WLK_OP_TIMER_STOP, columns);
    /* The clock has waited for the ciphertext already. */
    emit(out, (wlk_aes_step){.op = WLK_OP_STORE, .sources = {output}, .data = WLK_AES_CIPHERTEXT});
}

void wlk_aes_program_build(wlk_aes_program *program, unsigned rounds, bool batched,
                           const uint8_t order[WLK_AES_BLOCK]) {
    builder out = {.program = program, .batched = batched, .next_register = SCRATCH};
    program->count = 0;
    first_round_key(&out);
    uint16_t loop_pc = out.pc;
    reg loop_register = out.next_register;
    for (out.round = 1; out.round < rounds; out.round++) {
        out.pc = loop_pc;
        out.next_register = loop_register;
        middle_round(&out);
    }
    out.section = WLK_SECTION_LAST_ROUND;
    out.next_register = SCRATCH;
    last_round(&out, order);
}
