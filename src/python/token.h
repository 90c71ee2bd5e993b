/* The tokens of one logical line of Python 2 or 3. */
#ifndef WHYLOAD_PYTHON_TOKEN_H
#define WHYLOAD_PYTHON_TOKEN_H

#include "base/lanes.h"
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
/* Takes the names and dots that follow each other with no blank between them. */
struct str lexer_take_dotted(struct lexer *lexer);

INLINE bool lexer_at(const struct lexer *lexer, const char *text)
{
    return str_is(lexer->token.text, text);
}

INLINE bool lexer_accept(struct lexer *lexer, const char *text)
{
    return lexer_at(lexer, text) && lexer_take(lexer).kind != TOKEN_END;
}

/* The next newline, quote, bracket, `#`, `\`, `;` or NUL, or else `end`. The hot loop of the whole program. */
INLINE const char *next_notable(const char *at, const char *end)
{
    for (; end - at >= LANES; at += LANES) {
        lanes c = lanes_at(at), folded = c | 0x20;
        unsigned plain = lanes_first((c == 0) | (c == '\n') | ((c | 1) == '#') | ((lanes)(c - '\'') < 3) | (c == ';') |
                                     (c == '\\') | (folded == '{') | (folded == '}'));
        if (plain < LANES)
            return at + plain;
    }
    static const bool notable[256] = {[0] = 1,   ['\n'] = 1, ['"'] = 1, ['\''] = 1, ['#'] = 1, ['\\'] = 1, [';'] = 1,
                                      ['('] = 1, [')'] = 1,  ['['] = 1, [']'] = 1,  ['{'] = 1, ['}'] = 1};
    while (at < end && !notable[(unsigned char)*at])
        at++;
    return at;
}

/* Just past the string whose opening quote is at `quote`; `start` bounds the look back at its prefix. */
const char *string_end(const char *start, const char *quote, const char *end);
/* The value of a string token; NULL if it is too long to be a name or a path, or has an escape that we do not read. */
const char *token_string(struct arena *arena, struct token token);
bool token_is_format_string(struct token token);

#endif
