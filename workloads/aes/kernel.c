#include "workloads/aes/kernel.h"

#include "core/text.h"

#include <stdlib.h>
#include <string.h>

enum { ENTRY_BYTES = 4, ALLOCATION = 256, MAX_WARPS = (WLK_MAX_LINES + 1024) / WLK_WARP_SIZE };

struct wlk_aes_kernel {
    wlk_kernel interface;
    wlk_section sections[2];
    wlk_host_copy copies[2];
    wlk_aes_key key;
    wlk_aes_program program;
    unsigned lines;
    bool blinding;
    uint64_t ciphertext_at;
    uint16_t position[MAX_WARPS];
    uint32_t line_of[WLK_MAX_LINES];
    uint8_t index[][WLK_AES_MAX_ROUNDS][WLK_AES_BLOCK]; /* for each thread of whole warps */
};

static void fill_addresses(const wlk_aes_kernel *kernel, const wlk_aes_step *step, unsigned thread,
                           wlk_instruction *instruction) {
    if (step->data == WLK_AES_TABLE) {
        uint64_t table = step->round == kernel->key.rounds ? 4 : step->byte % 4;
        uint64_t base = WLK_AES_TABLES_AT + table * WLK_AES_TABLE_BYTES;
        for (size_t lane = 0; lane < WLK_WARP_SIZE; lane++) {
            instruction->address[lane] =
                base +
                ENTRY_BYTES * (uint64_t)kernel->index[thread + lane][step->round - 1][step->byte];
        }
        instruction->width = ENTRY_BYTES;
    } else if (step->data == WLK_AES_ROUND_KEY) {
        for (size_t lane = 0; lane < WLK_WARP_SIZE; lane++) {
            instruction->address[lane] =
                WLK_AES_KEYS_AT + WLK_AES_BLOCK * (uint64_t)step->round + step->byte;
        }
        instruction->width = ENTRY_BYTES;
    } else {
        uint64_t base =
            step->data == WLK_AES_PLAINTEXT ? WLK_AES_PLAINTEXT_AT : kernel->ciphertext_at;
        for (size_t lane = 0; lane < WLK_WARP_SIZE; lane++) {
            instruction->address[lane] = base + WLK_LINE_BYTES * (thread + lane);
        }
        instruction->width = WLK_LINE_BYTES;
    }
}

static bool next(void *state, unsigned warp, bool memory_only, wlk_instruction *instruction) {
    wlk_aes_kernel *kernel = state;
    const wlk_aes_program *program = &kernel->program;
    unsigned thread = warp * WLK_WARP_SIZE;
    unsigned position = kernel->position[warp];
    while (memory_only && position < program->count &&
           program->steps[position].op <= WLK_OP_BARRIER) {
        position++;
    }
    if (thread >= kernel->lines || position == program->count) {
        return false;
    }
    kernel->position[warp] = (uint16_t)(position + 1);
    const wlk_aes_step *step = &program->steps[position];
    unsigned threads = kernel->lines - thread;
    instruction->pc = step->pc;
    instruction->active = threads < WLK_WARP_SIZE ? (1U << threads) - 1 : UINT32_MAX;
    instruction->op = step->op;
    instruction->section = step->section;
    instruction->destination = step->destination;
    memcpy(instruction->sources, step->sources, sizeof step->sources);
    if (step->data != WLK_AES_NO_DATA) {
        fill_addresses(kernel, step, thread, instruction);
    }
    return true;
}

static wlk_status read_order(const wlk_settings *settings, uint8_t *order, wlk_error *error) {
    const char *text = wlk_text(settings, WLK_SET_LOOKUP_ORDER);
    bool reverse = strcmp(text, "reverse") == 0;
    bool listed = !reverse && strcmp(text, "forward") != 0;
    unsigned seen = 0;
    for (unsigned i = 0; i < WLK_AES_BLOCK; i++) {
        uint64_t byte = reverse ? WLK_AES_BLOCK - 1 - i : i;
        if (listed) {
            text = wlk_scan_whole(text + strspn(text, " "), &byte);
            if (!text || *text++ != (i + 1 < WLK_AES_BLOCK ? ',' : '\0') || byte >= WLK_AES_BLOCK) {
                break;
            }
        }
        order[i] = (uint8_t)byte;
        seen |= 1U << byte;
    }
    if (seen != 0xffff) {
        wlk_error_set(error, "give forward, reverse, or each of 0 to 15 once with commas between");
        return wlk_blame(settings, WLK_SET_LOOKUP_ORDER, error);
    }
    return WLK_OK;
}

static void describe(wlk_aes_kernel *kernel, unsigned threads_per_block, unsigned block_bytes) {
    unsigned lines = kernel->lines;
    unsigned lanes = lines < WLK_WARP_SIZE ? lines : WLK_WARP_SIZE;
    unsigned blocks = WLK_AES_TABLE_BYTES / block_bytes;
    unsigned most = lanes < blocks ? lanes : blocks;
    uint64_t text_bytes = (uint64_t)lines * WLK_LINE_BYTES;
    uint64_t keys_end = WLK_AES_KEYS_AT + WLK_AES_BLOCK * (kernel->key.rounds + 1);
    uint64_t last_table = WLK_AES_TABLES_AT + 4 * WLK_AES_TABLE_BYTES;
    kernel->ciphertext_at =
        WLK_AES_PLAINTEXT_AT + (text_bytes + ALLOCATION - 1) / ALLOCATION * ALLOCATION;
    kernel->sections[WLK_SECTION_EARLY_ROUNDS] =
        (wlk_section){"early-rounds", {WLK_AES_TABLES_AT, 4 * WLK_AES_TABLE_BYTES}, most};
    kernel->sections[WLK_SECTION_LAST_ROUND] =
        (wlk_section){"last-round", {last_table, WLK_AES_TABLE_BYTES}, most};
    wlk_range constants = {WLK_AES_TABLES_AT, keys_end - WLK_AES_TABLES_AT};
    kernel->copies[0] = (wlk_host_copy){constants, false};
    kernel->copies[1] = (wlk_host_copy){{WLK_AES_PLAINTEXT_AT, text_bytes}, true};
    unsigned threads = lines < threads_per_block ? lines : threads_per_block;
    kernel->interface = (wlk_kernel){
        .blocks = (lines + threads_per_block - 1) / threads_per_block,
        .warps_per_block = (threads + WLK_WARP_SIZE - 1) / WLK_WARP_SIZE,
        .sections = kernel->sections,
        .section_count = WLK_COUNT(kernel->sections),
        .application = &kernel->copies[0].range,
        .application_count = 1,
        .copies = kernel->copies,
        .copy_count = WLK_COUNT(kernel->copies),
        .state = kernel,
        .next = next,
    };
}

wlk_status wlk_aes_kernel_create(wlk_aes_kernel **kernel, const wlk_settings *settings,
                                 const wlk_aes_key *key, wlk_error *error) {
    *kernel = NULL;
    uint8_t order[WLK_AES_BLOCK];
    WLK_TRY(read_order(settings, order, error));
    unsigned threads_per_block = wlk_unsigned(settings, WLK_SET_THREADS_PER_BLOCK);
    if (threads_per_block % WLK_WARP_SIZE != 0) {
        wlk_error_set(error, "%u is not a multiple of %d", threads_per_block, WLK_WARP_SIZE);
        return wlk_blame(settings, WLK_SET_THREADS_PER_BLOCK, error);
    }
    unsigned lines = wlk_unsigned(settings, WLK_SET_LINES);
    wlk_aes_kernel *made =
        calloc(1, sizeof *made + (lines + WLK_WARP_SIZE) * sizeof made->index[0]);
    if (!made) {
        return WLK_FAIL_MEMORY(error);
    }
    made->key = *key;
    made->lines = lines;
    made->blinding = wlk_on(settings, WLK_SET_BLINDING);
    wlk_aes_program_build(&made->program, key->rounds, wlk_choice(settings, WLK_SET_LOADS) == 1,
                          order);
    describe(made, threads_per_block, wlk_unsigned(settings, WLK_SET_BLOCK_BYTES));
    *kernel = made;
    return WLK_OK;
}

void wlk_aes_kernel_destroy(wlk_aes_kernel *kernel) {
    free(kernel);
}

const wlk_kernel *wlk_aes_kernel_interface(const wlk_aes_kernel *kernel) {
    return &kernel->interface;
}

void wlk_aes_kernel_prepare(wlk_aes_kernel *kernel, const uint8_t *plaintext, uint8_t *ciphertext,
                            wlk_random blinding) {
    if (kernel->blinding) {
        wlk_random_permutation(&blinding, kernel->line_of, kernel->lines);
    }
    for (size_t thread = 0; thread < kernel->lines; thread++) {
        size_t offset = WLK_LINE_BYTES * (kernel->blinding ? kernel->line_of[thread] : thread);
        wlk_aes_trace(&kernel->key, plaintext + offset, ciphertext + offset, kernel->index[thread]);
    }
    memset(kernel->position, 0, sizeof kernel->position);
}
