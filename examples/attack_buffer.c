/*
 * Recovers a key from times and texts in memory. Yours would come from your own simulator or GPU;
 * these come from warpleak's emulator, by way of a file that is read back with plain C.
 *
 *     cc attack_buffer.c $(pkg-config --cflags --libs warpleak)
 */
#include <warpleak/warpleak.h>

#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 300, BYTES = 32 * 16 };

static double times[SAMPLES];
static uint8_t plaintexts[SAMPLES][BYTES], ciphertexts[SAMPLES][BYTES];

static const char *read_hex(const char *text, uint8_t bytes[BYTES]) {
    for (size_t i = 0; i < BYTES; i++, text += 2) {
        bytes[i] = (uint8_t)strtoul((char[]){text[0], text[1], '\0'}, NULL, 16);
    }
    return text;
}

/* Rows are sample,total_cycles,last_round_cycles,last_round_accesses,plaintext,ciphertext. */
static size_t read_samples(const char *path) {
    char line[4 * BYTES + 256];
    size_t count = 0;
    FILE *file = fopen(path, "r");
    int header = file && fgets(line, sizeof line, file);
    while (header && count < SAMPLES && fgets(line, sizeof line, file)) {
        char *field = strchr(strchr(line, ',') + 1, ',') + 1;
        times[count] = strtod(field, &field);
        read_hex(read_hex(strchr(field + 1, ',') + 1, plaintexts[count]) + 1, ciphertexts[count]);
        count++;
    }
    if (file) {
        fclose(file);
    }
    return count;
}

int main(void) {
    wlk_error error = {"out of memory"};
    wlk_settings *victim = wlk_settings_create();
    wlk_settings *attacker = wlk_settings_create();
    wlk_table *simulated = NULL;
    wlk_table *result = NULL;
    int ran =
        victim && attacker && wlk_settings_set(victim, "gpu", "gtx480", &error) == WLK_OK &&
        wlk_settings_set(victim, "samples", "300", &error) == WLK_OK &&
        wlk_simulate(victim, "example-times.csv", &simulated, &error) == WLK_OK &&
        wlk_attack_buffer(attacker, read_samples("example-times.csv"), times, NULL,
                          (uint8_t *)plaintexts, (uint8_t *)ciphertexts, &result, &error) == WLK_OK;
    const char *key = wlk_table_note(result, "cipher key");
    if (key) {
        printf("cipher key: %s\n", key);
    } else {
        fprintf(stderr, "%s\n", ran ? "no key was recovered" : error.message);
    }
    int status = key ? 0 : 1;
    remove("example-times.csv");
    remove("example-times.ini");
    wlk_table_destroy(simulated);
    wlk_table_destroy(result);
    wlk_settings_destroy(victim);
    wlk_settings_destroy(attacker);
    return status;
}
