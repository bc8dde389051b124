/* The names that people give to the columns of a dataset. */
#include "datasets/source.h"

#include <string.h>

typedef enum { LAST_ROUND, TOTAL, ANY_TIME, PLAINTEXT, CIPHERTEXT, CHOSEN, OTHER } meaning;

#define UNITS "|cycles|clocks|ticks|ns|us|µs|ms|s|"

/* A name is a stem and an ending, each from between the bars. */
static const struct {
    const char *stems, *endings;
} spellings[] = {
    [LAST_ROUND] = {"|lastround|lastroundtime|finalround|finalroundtime|", "|" UNITS},
    [TOTAL] = {"|total|totaltime|kerneltime|", "|" UNITS},
    [ANY_TIME] = {"|time|times|timing|timings|cycles|clocks|ticks|latency|duration|elapsed|"
                  "elapsedtime|executiontime|exectime|runtime|",
                  "|" UNITS},
    [PLAINTEXT] = {"|plaintext|plaintexts|plain|pt|pts|ptxt|textin|", "||hex|"},
    [CIPHERTEXT] = {"|ciphertext|ciphertexts|cyphertext|ct|cts|ctxt|textout|", "||hex|"},
};

/* So that last_round, "Last round" and LastRound are one name. */
static void squeeze(const char *name, char squeezed[WLK_MAX_NAME]) {
    wlk_cell_name(name, squeezed);
    char *out = squeezed;
    for (const char *c = squeezed; *c; c++) {
        *out = *c;
        out += *c != '_';
    }
    *out = '\0';
}

static bool listed(const char *list, const char *word) {
    char framed[WLK_MAX_NAME + 2];
    snprintf(framed, sizeof framed, "|%s|", word);
    return strstr(list, framed) != NULL;
}

static meaning meaning_of(const char *name) {
    char word[WLK_MAX_NAME];
    squeeze(name, word);
    for (meaning each = 0; each < WLK_COUNT(spellings); each++) {
        size_t length = 0;
        for (const char *stem = spellings[each].stems + 1; *stem; stem += length + 1) {
            length = strcspn(stem, "|");
            if (*stem == *word && strncmp(stem, word, length) == 0 &&
                listed(spellings[each].endings, word + length)) {
                return each;
            }
        }
    }
    return OTHER;
}

bool wlk_role_known(const char *name) {
    return meaning_of(name) != OTHER;
}

bool wlk_role_is_ciphertext(const char *name) {
    return meaning_of(name) == CIPHERTEXT;
}

typedef struct {
    size_t count, first, second;
} matches;

static void note(matches *found, size_t column) {
    found->first = found->count == 0 ? column : found->first;
    found->second = found->count == 1 ? column : found->second;
    found->count++;
}

static wlk_status missing(char *const *names, size_t count, const char *noun, const char *what,
                          const char *advice, wlk_error *error) {
    char list[300] = "";
    for (size_t i = 0; i < count; i++) {
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s'%.40s'", i ? ", " : "", names[i]);
    }
    return WLK_FAIL(error, WLK_BAD_DATA, "no %s for %s among %s%s", noun, what, list, advice);
}

wlk_status wlk_roles_assign(wlk_shape *shape, char *const *names, size_t count, const char *noun,
                            wlk_read_mode mode, const wlk_settings *settings, wlk_error *error) {
    const char *asked = wlk_text(settings, WLK_SET_TIME_COLUMN);
    char chosen[WLK_MAX_NAME];
    squeeze(asked, chosen);
    matches found[OTHER + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        char word[WLK_MAX_NAME];
        squeeze(names[i], word);
        note(&found[strcmp(word, chosen) == 0 ? CHOSEN : OTHER], i);
        note(&found[meaning_of(names[i])], i);
    }
    meaning time = *asked                    ? CHOSEN
                   : found[LAST_ROUND].count ? LAST_ROUND
                   : found[TOTAL].count      ? TOTAL
                                             : ANY_TIME;
    bool observe = mode == WLK_READ_OBSERVATIONS;
    const struct {
        wlk_role role;
        meaning source;
        bool wanted, needed;
        const char *what, *advice;
    } picks[] = {
        {WLK_CIPHERTEXT, CIPHERTEXT, observe, true, "the ciphertext", ""},
        {WLK_PLAINTEXT, PLAINTEXT, true, !observe, "the plaintext", ""},
        {WLK_TIME, time, observe, true, *asked ? asked : "the time",
         "; name one with --time-column"},
    };
    for (size_t i = 0; i < WLK_COUNT(picks); i++) {
        matches match = picks[i].wanted ? found[picks[i].source] : (matches){0};
        if (picks[i].wanted && picks[i].needed && match.count == 0) {
            return missing(names, count, noun, picks[i].what, picks[i].advice, error);
        }
        if (match.count > 1) {
            return WLK_FAIL(error, WLK_BAD_DATA,
                            "%ss %zu (%.40s) and %zu (%.40s) could both be %s%s", noun,
                            match.first + 1, names[match.first], match.second + 1,
                            names[match.second], picks[i].what, *asked ? "" : picks[i].advice);
        }
        shape->has[picks[i].role] = match.count == 1;
        shape->column[picks[i].role] = match.first;
    }
    shape->column[WLK_TOTAL] = found[TOTAL].first;
    shape->has[WLK_TOTAL] =
        observe && found[TOTAL].count == 1 && found[TOTAL].first != found[time].first;
    snprintf(shape->time_name, sizeof shape->time_name, "%s",
             observe ? names[found[time].first] : "");
    return WLK_OK;
}
