/* The tokens of a kernel's text. */
#ifndef WLK_WORKLOADS_LANGUAGE_LEXER_H
#define WLK_WORKLOADS_LANGUAGE_LEXER_H

#include "workloads/language/program.h"

typedef enum {
    WLK_TOKEN_END,
    WLK_TOKEN_NAME,
    WLK_TOKEN_SYMBOL,
    WLK_TOKEN_INT,
    WLK_TOKEN_FLOAT,
    WLK_TOKEN_BAD
} wlk_token_kind;

/* It also marks a place in the text, to read on from. */
typedef struct {
    wlk_token_kind kind;
    const char *text;
    size_t length;
    wlk_position position;
    wlk_word value;    /* of a number */
    const char *fault; /* of a bad token: words that follow its text in a message */
} wlk_token;

wlk_token wlk_token_first(const char *source);
wlk_token wlk_token_after(const wlk_token *token);

bool wlk_token_is(const wlk_token *token, const char *text);
bool wlk_tokens_match(const wlk_token *a, const wlk_token *b);

/* `words` ends with NULL. */
bool wlk_token_among(const wlk_token *token, const char *const *words);

#endif
