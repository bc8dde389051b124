#include "command.h"

static wlk_status run(const invocation *call, wlk_table **result, wlk_error *error) {
    return wlk_cost(call->settings, call->output, result, error);
}

const command cost_command = {
    .name = "cost",
    .summary = "measure what defenses cost on any workload",
    .description =
        "Runs each --workload or the --trace under each --defense (by default none, rcoal:4 and\n"
        "bcoal:1,B,32, with B blocks in an AES table), and gives cycles and traffic relative to "
        "no\n"
        "defense. DIR gets the table and its figure.\n",
    .examples = "  warpleak cost --workload all --defense bcoal:1,16,32 -o cost\n"
                "  warpleak cost --workload aes --defense bcoal:1,16 --protect last-round\n",
    .output = "DIR",
    .output_optional = true,
    .run = run,
};
