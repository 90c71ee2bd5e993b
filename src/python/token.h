/* The tokens of one logical line of Python 2 or 3. */
#ifndef WHYLOAD_PYTHON_TOKEN_H
#define WHYLOAD_PYTHON_TOKEN_H

#include "base/text.h"

enum token_kind { TOKEN_END, TOKEN_NAME, TOKEN_NUMBER, TOKEN_STRING, TOKEN_OPERATOR };

struct token {
    enum token_kind kind;
    struct str text;
};

/* A copy of a lexer is a bookmark. */
struct lexer {
    struct token token;
    const char *end;
};

struct lexer lexer_start(struct str text);
struct token lexer_take(struct lexer *lexer);
/* From the current token to the end. */
struct str lexer_rest(const struct lexer *lexer);
/* Moves to the first token outside brackets that is among `stops`, closes an outer bracket, or ends the text. */
struct str lexer_skip_to(struct lexer *lexer, const char *stops);

INLINE bool lexer_at(const struct lexer *lexer, const char *text)
{
    return str_is(lexer->token.text, text);
}

INLINE bool lexer_accept(struct lexer *lexer, const char *text)
{
    return lexer_at(lexer, text) && lexer_take(lexer).kind != TOKEN_END;
}

/* Just past the string whose opening quote is at `quote`; `start` bounds the look back at its prefix. */
const char *string_end(const char *start, const char *quote, const char *end);
/* The value of a string token; NULL if it is too long to be a name or a path, or has an escape that we do not read. */
const char *token_string(struct arena *arena, struct token token);
bool token_is_format_string(struct token token);

#endif
