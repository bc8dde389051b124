#include "command.h"

static wlk_status run(const invocation *call, wlk_table **result, wlk_error *error) {
    return wlk_reproduce(call->settings, call->output, result, error);
}

const command reproduce_command = {
    .name = "reproduce",
    .summary = "redo the RCoal and BCoal papers' tables and figures, and test their claims",
    .description =
        "Writes the tables and figures to DIR, and prints each claim with our measurement, its "
        "95%\n"
        "interval over 4 keys, and a verdict. --samples (1,000) scales every experiment.\n",
    .examples = "  warpleak reproduce -o papers\n"
                "  warpleak reproduce -o papers --trials 20 --figures pdf --format csv\n",
    .output = "DIR",
    .run = run,
};
