/* The command line, with a word on each line of the input. */
#include "cli/command.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    require(text != NULL);
    if (!may_name_another_folder(data, size) && !strstr(text, "-h")) {
        char *words[64];
        int count = 0;
        for (char *word = strtok(text, "\n"); word && count < 64; word = strtok(NULL, "\n")) {
            words[count++] = word;
        }
        const command *const commands[] = {&evaluate_command, &attack_command, &simulate_command};
        invocation call = {.settings = wlk_settings_create()};
        wlk_error error = {""};
        require(call.settings != NULL);
        require(parse_arguments(commands[size % 3], count, words, &call, &error) == WLK_OK ||
                error.message[0]);
        wlk_settings_destroy(call.settings);
    }
    free(text);
    return 0;
}
