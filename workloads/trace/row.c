#include "workloads/trace/row.h"

#include "workloads/trace/scan.h"

#include <inttypes.h>

enum {
    MAX_OPERANDS = 32,
    ZERO_REGISTER = 255,
    UNIFORM_ZERO_REGISTER = 63,
    WINDOW_BYTES = 16 << 20 /* of generic addresses, for shared memory and again for local */
};

typedef struct {
    const char *at;
    const char *field, *wanted; /* where the field begun last starts, and what it should be */
} cursor;

static void begin(cursor *row, const char *wanted) {
    row->field = row->at;
    row->wanted = wanted;
}

static bool end(cursor *row) {
    bool whole = !*row->at || wlk_is_blank(*row->at);
    wlk_skip_blanks(&row->at);
    return whole;
}

static bool hex(cursor *row, const char *wanted, uint64_t most, uint64_t *value) {
    begin(row, wanted);
    return wlk_take_hex(&row->at, value) && *value <= most && end(row);
}

static bool decimal(cursor *row, const char *wanted, uint64_t most, uint64_t *value) {
    begin(row, wanted);
    return wlk_take_decimal(&row->at, value) && *value <= most && end(row);
}

/* In two's complement. */
static bool signed_decimal(cursor *row, const char *wanted, uint64_t *value) {
    begin(row, wanted);
    bool negative = *row->at == '-';
    row->at += negative;
    bool found = wlk_take_decimal(&row->at, value);
    *value = negative ? 0 - *value : *value;
    return found && end(row);
}

/* Ordinary registers count up from 1 and uniform ones down from 255. The others are none. */
static bool one_register(cursor *row, uint8_t *ours) {
    begin(row, "a register");
    bool uniform = *row->at == 'U';
    row->at += uniform;
    char kind = *row->at;
    row->at += kind != '\0';
    uint64_t number = 0;
    if ((kind != 'R' && kind != 'P') || !wlk_take_decimal(&row->at, &number) ||
        number > ZERO_REGISTER) {
        return false;
    }
    bool none = kind == 'P' || number >= (uniform ? UNIFORM_ZERO_REGISTER : ZERO_REGISTER);
    *ours = none ? 0 : (uint8_t)(uniform ? WLK_REGISTERS - 1 - number : number + 1);
    return end(row);
}

/* A count and that many registers, of which the first `room` that are not none are kept. */
static bool registers(cursor *row, const char *wanted, uint8_t *kept, unsigned room) {
    uint64_t count = 0;
    memset(kept, 0, room);
    bool good = decimal(row, wanted, MAX_OPERANDS, &count);
    for (unsigned used = 0; good && count > 0; count--) {
        uint8_t ours = 0;
        good = one_register(row, &ours);
        if (ours && used < room) {
            kept[used++] = ours;
        }
    }
    return good;
}

static bool opcode(cursor *row, const char **name) {
    begin(row, "an opcode");
    *name = row->at;
    while (*row->at && !wlk_is_blank(*row->at)) {
        row->at++;
    }
    return **name >= 'A' && **name <= 'Z' && end(row);
}

static bool addresses(cursor *row, wlk_instruction *instruction) {
    enum { LISTED, STRIDED, DELTAS };
    uint32_t lanes = instruction->active;
    uint64_t mode = 0;
    uint64_t address = 0;
    uint64_t step = 0;
    if (!decimal(row, "address mode 0, 1 or 2", DELTAS, &mode)) {
        return false;
    }
    if (mode == STRIDED && ((lanes + (lanes & (0 - lanes))) & lanes) != 0) {
        row->wanted = "address mode 0 or 2, as the active lanes have a gap";
        return false;
    }
    if ((mode != LISTED && !hex(row, "a hex base address", UINT64_MAX, &address)) ||
        (mode == STRIDED && !signed_decimal(row, "a stride", &step))) {
        return false;
    }
    for (; lanes; lanes &= lanes - 1) {
        if (mode == LISTED &&
            !hex(row, "a hex address for each active lane", UINT64_MAX, &address)) {
            return false;
        }
        instruction->address[__builtin_ctz(lanes)] = address;
        if (mode == DELTAS && (lanes & (lanes - 1)) &&
            !signed_decimal(row, "a delta for each active lane but the first", &step)) {
            return false;
        }
        address += step;
    }
    return true;
}

/* What follows the addresses is of no use to us, but shows that none is missing or extra. */
static bool tail(cursor *row, unsigned version) {
    static const unsigned immediates[] = {[3] = 0, [4] = 1, [5] = 1, [6] = 2};
    uint64_t ignored = 0;
    for (unsigned i = 0; i < immediates[version] && (version != 4 || *row->at); i++) {
        if (!signed_decimal(row, "an immediate", &ignored)) {
            return false;
        }
    }
    if (version == 6) {
        begin(row, "Val or NoVal");
        if (wlk_take_text(&row->at, "Val ") || strcmp(row->at, "Val") == 0) {
            return true;
        }
        if (!wlk_take_text(&row->at, "NoVal")) {
            return false;
        }
    }
    begin(row, "the end of the row");
    return !*row->at;
}

static bool ends_part(char c) {
    return c == '.' || c == '\0' || wlk_is_blank(c);
}

/* Whether the opcode's part between dots that starts at `part` is `name`. */
static bool is_part(const char *part, const char *name) {
    for (; *name; name++, part++) {
        if (*part != *name) {
            return false;
        }
    }
    return ends_part(*part);
}

static bool has_suffix(const char *name, const char *suffix) {
    for (; *name && !wlk_is_blank(*name); name++) {
        if (*name == '.' && is_part(name + 1, suffix)) {
            return true;
        }
    }
    return false;
}

/* An aligned access of 256 bits lies in one sector, so its first half makes the same accesses. */
static uint8_t width_of(const char *name) {
    static const struct {
        char suffix[4];
        uint8_t bytes;
    } widths[] = {{"U8", 1},  {"S8", 1},  {"U16", 2}, {"S16", 2},  {"64", 8},
                  {"U64", 8}, {"S64", 8}, {"F64", 8}, {"128", 16}, {"256", WLK_MAX_WIDTH}};
    for (size_t i = 0; i < WLK_COUNT(widths); i++) {
        if (has_suffix(name, widths[i].suffix)) {
            return widths[i].bytes;
        }
    }
    return 4;
}

static wlk_op op_of(const char *name, bool has_addresses) {
    typedef struct {
        char name[8];
        wlk_op op;
    } entry;
    static const entry memory[] = {{"LDG", WLK_OP_LOAD},    {"STG", WLK_OP_STORE},
                                   {"LD", WLK_OP_LOAD},     {"ST", WLK_OP_STORE},
                                   {"ATOMG", WLK_OP_LOAD},  {"ATOM", WLK_OP_LOAD},
                                   {"LDGSTS", WLK_OP_LOAD}, {"RED", WLK_OP_STORE},
                                   {"REDG", WLK_OP_STORE},  {"", WLK_OP_ARITHMETIC}};
    static const entry control[] = {
        {"BRA", WLK_OP_BRANCH},  {"BRX", WLK_OP_BRANCH},  {"BRXU", WLK_OP_BRANCH},
        {"JMP", WLK_OP_BRANCH},  {"JMX", WLK_OP_BRANCH},  {"JMXU", WLK_OP_BRANCH},
        {"CALL", WLK_OP_BRANCH}, {"CAL", WLK_OP_BRANCH},  {"JCAL", WLK_OP_BRANCH},
        {"RET", WLK_OP_BRANCH},  {"EXIT", WLK_OP_BRANCH}, {"BAR", WLK_OP_BARRIER},
        {"", WLK_OP_ARITHMETIC}};
    const entry *known = has_addresses ? memory : control;
    while (known->name[0] && !is_part(name, known->name)) {
        known++;
    }
    return known->op == WLK_OP_BARRIER && has_suffix(name, "ARV") ? WLK_OP_ARITHMETIC : known->op;
}

static bool in_window(uint64_t address, uint64_t base) {
    return base != 0 && address - base < WINDOW_BYTES;
}

/* A generic access can reach shared or local memory, lane by lane. */
static wlk_status keep_global_lanes(const wlk_trace_header *header, wlk_instruction *instruction,
                                    wlk_error *error) {
    for (uint32_t lanes = instruction->active; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        uint64_t address = instruction->address[lane];
        if (in_window(address, header->shared_base) || in_window(address, header->local_base)) {
            instruction->active &= ~(UINT32_C(1) << lane);
        } else if (address >= WLK_TRACE_ADDRESS_END) {
            return WLK_FAIL(error, WLK_BAD_DATA,
                            "lane %d has the address 0x%" PRIx64 ", which is not below 2^62", lane,
                            address);
        }
    }
    return WLK_OK;
}

static wlk_status explain(const cursor *row, wlk_error *error) {
    size_t length = strcspn(row->field, " \t");
    if (length == 0) {
        return WLK_FAIL(error, WLK_BAD_DATA, "the row is cut off: expected %s", row->wanted);
    }
    return WLK_FAIL(error, WLK_BAD_DATA, "expected %s, found '%.*s'", row->wanted,
                    length < 40 ? (int)length : 40, row->field);
}

wlk_status wlk_trace_row_parse(const char *text, const wlk_trace_header *header,
                               wlk_instruction *instruction, wlk_error *error) {
    cursor row = {text, text, ""};
    uint64_t ignored = 0;
    uint64_t pc = 0;
    uint64_t mask = 0;
    uint64_t width = 0;
    const char *name = NULL;
    bool good = (!header->line_numbers || signed_decimal(&row, "a line number", &ignored)) &&
                hex(&row, "a hex PC of 32 bits", UINT32_MAX, &pc) &&
                hex(&row, "a hex mask of 32 bits", UINT32_MAX, &mask) &&
                registers(&row, "a count of destinations", &instruction->destination, 1) &&
                opcode(&row, &name) &&
                registers(&row, "a count of sources", instruction->sources, WLK_SOURCES) &&
                decimal(&row, "a memory width", UINT32_MAX, &width);
    instruction->pc = (uint32_t)pc;
    instruction->active = (uint32_t)mask;
    if (!good || (width > 0 && !addresses(&row, instruction)) || !tail(&row, header->version)) {
        return explain(&row, error);
    }
    instruction->op = (uint8_t)op_of(name, width > 0);
    instruction->section = 0;
    instruction->width = 4;
    if (wlk_accesses_memory(instruction)) {
        instruction->width = width_of(name);
        WLK_TRY(keep_global_lanes(header, instruction, error));
    }
    if (!instruction->active && instruction->op != WLK_OP_BRANCH) {
        instruction->op = WLK_OP_ARITHMETIC;
        instruction->active = (uint32_t)mask;
    }
    return WLK_OK;
}
