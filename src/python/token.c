#include "python/token.h"

enum { STRING_LIMIT = 4096, FORMAT_DEPTH_LIMIT = 16 };

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

static bool has_format_prefix(const char *start, const char *quote)
{
    const char *at = quote;
    while (at > start && quote - at < 3 && is_name_char(at[-1]))
        at--;
    size_t len = (size_t)(quote - at);
    if (len == 2 && (at[0] | 0x20) == 'r')
        return (at[1] | 0x20) == 'f' || (at[1] | 0x20) == 't';
    return (len == 1 || (len == 2 && (at[1] | 0x20) == 'r')) && ((at[0] | 0x20) == 'f' || (at[0] | 0x20) == 't');
}

static const char *long_string_end(const char *at, const char *end, char quote)
{
    for (const char *first = at; (at = memchr(at, quote, (size_t)(end - at))); at++) {
        size_t backslashes = 0;
        while (at - backslashes > first && *(at - backslashes - 1) == '\\')
            backslashes++;
        if (backslashes % 2 == 0 && end - at >= 3 && at[1] == quote && at[2] == quote)
            return at + 3;
    }
    return end;
}

static const char *nested_string_end(const char *start, const char *quote, const char *end, int depth);

/* Since 3.12 the code between an f-string's braces may hold its own quotes and line breaks. */
static const char *field_end(const char *start, const char *end, int depth)
{
    int brackets = 0;
    for (const char *at = start; at < end;) {
        if (!brackets && (*at == '}' || *at == ':'))
            return at + 1;
        brackets += (*at == '(' || *at == '[' || *at == '{') - (*at == ')' || *at == ']' || *at == '}');
        at = is_quote(*at) ? nested_string_end(start, at, end, depth + 1) : at + 1;
    }
    return end;
}

static const char *nested_string_end(const char *start, const char *quote, const char *end, int depth)
{
    if (end - quote >= 3 && quote[1] == *quote && quote[2] == *quote)
        return long_string_end(quote + 3, end, *quote);
    bool format = depth < FORMAT_DEPTH_LIMIT && has_format_prefix(start, quote);
    const char *at = quote + 1;
    for (unsigned plain = LANES; plain == LANES && end - at >= LANES; at += plain) {
        lanes c = lanes_at(at);
        plain = lanes_first((c == (unsigned char)*quote) | (c == '\n') | (c == '\\') | (c == '{'));
    }
    while (at < end && *at != *quote && *at != '\n') {
        if (*at == '\\' && at + 1 < end && at[1] != '{')
            at += at[1] == '\r' && at + 2 < end ? 3 : 2;
        else if (*at == '{' && format && at + 1 < end)
            at = at[1] == '{' ? at + 2 : field_end(at + 1, end, depth);
        else
            at++;
    }
    return at + (at < end && *at == *quote);
}

const char *string_end(const char *start, const char *quote, const char *end)
{
    return nested_string_end(start, quote, end, 0);
}

INLINE const char *skip_blanks(const char *at, const char *end)
{
    for (; at < end; at++) {
        if (*at == '#')
            at = memchr(at, '\n', (size_t)(end - at));
        else if ((unsigned char)*at > ' ' && *at != '\\')
            return at;
        if (!at)
            break;
    }
    return end;
}

INLINE const char *operator_end(const char *at, const char *end)
{
    char first = *at++;
    if (first == '(' || first == ')' || first == ',' || first == '.' || first == '[' || first == ']' || first == '{' ||
        first == '}' || first == ';')
        return at;
    if (at < end && *at == first && (first == '*' || first == '/' || first == '<' || first == '>'))
        at++;
    return at + (at < end && (*at == '=' || (first == '-' && *at == '>')));
}

/* Names are long, so sixteen letters are judged at once. */
INLINE const char *name_end(const char *at, const char *end)
{
    for (; end - at >= LANES; at += LANES) {
        lanes c = lanes_at(at);
        unsigned count =
            lanes_first(~(((lanes)((c | 0x20) - 'a') < 26) | ((lanes)(c - '0') < 10) | (c == '_') | (c >= 0x80)));
        if (count < LANES)
            return at + count;
    }
    while (at < end && is_name_char(*at))
        at++;
    return at;
}

INLINE struct token read_token(const char *at, const char *end)
{
    const char *start = at = skip_blanks(at, end);
    enum token_kind kind = at == end ? TOKEN_END : is_digit(*at) ? TOKEN_NUMBER : TOKEN_NAME;
    if (at < end && is_name_char(*at))
        at = name_end(at, end);
    while (kind == TOKEN_NUMBER && at < end && *at == '.')
        at = name_end(at + 1, end);
    if (at < end && is_quote(*at) && (at == start || (at - start <= 2 && strchr("rRbBuUfFtT", *start)))) {
        kind = TOKEN_STRING;
        at = string_end(start, at, end);
    } else if (at == start && at < end) {
        kind = TOKEN_OPERATOR;
        at = operator_end(at, end);
    }
    return (struct token){kind, {start, (size_t)(at - start)}};
}

struct lexer lexer_start(struct str text)
{
    const char *start = text.len ? text.ptr : "";
    return (struct lexer){read_token(start, start + text.len), start + text.len};
}

struct token lexer_take(struct lexer *lexer)
{
    struct token taken = lexer->token;
    lexer->token = read_token(taken.text.ptr + taken.text.len, lexer->end);
    return taken;
}

struct str lexer_rest(const struct lexer *lexer)
{
    return (struct str){lexer->token.text.ptr, (size_t)(lexer->end - lexer->token.text.ptr)};
}

/* The bracket that closes the one before `start`, or `end`. */
static const char *closing_bracket(const char *start, const char *end)
{
    size_t depth = 0;
    for (const char *at = start; (at = next_notable(at, end)) < end;) {
        if ((*at == ')' || *at == ']' || *at == '}') && !depth--)
            return at;
        depth += *at == '(' || *at == '[' || *at == '{';
        at = is_quote(*at) ? string_end(start, at, end) : *at == '#' ? skip_blanks(at, end) : at + 1;
    }
    return end;
}

struct str lexer_skip_to(struct lexer *lexer, const char *stops)
{
    const char *start = lexer->token.text.ptr;
    for (int lambdas = 0; lexer->token.kind != TOKEN_END; lexer_take(lexer)) {
        char c = lexer->token.kind == TOKEN_OPERATOR ? *lexer->token.text.ptr : '\0';
        if (!lambdas && lexer->token.kind != TOKEN_STRING && str_among(lexer->token.text, stops))
            break;
        if (c == ')' || c == ']' || c == '}')
            break;
        if (c == '(' || c == '[' || c == '{')
            lexer->token = read_token(closing_bracket(lexer->token.text.ptr + 1, lexer->end), lexer->end);
        /* The commas, colon and defaults of a lambda's parameters are its own. */
        lambdas += lexer_at(lexer, "lambda") - (lambdas && c == ':');
    }
    return (struct str){start, (size_t)(lexer->token.text.ptr - start)};
}

struct str lexer_take_dotted(struct lexer *lexer)
{
    const char *start = lexer->token.text.ptr, *at = name_end(start, lexer->end);
    while (at < lexer->end && *at == '.')
        at = name_end(at + 1, lexer->end);
    if (at > start)
        lexer->token = read_token(at, lexer->end);
    return (struct str){start, (size_t)(at - start)};
}

bool token_is_format_string(struct token token)
{
    const char *quote = token.text.ptr;
    while (!is_quote(*quote))
        quote++;
    return has_format_prefix(token.text.ptr, quote);
}

static bool add_escape(struct buffer *value, struct str *rest)
{
    const char *known = rest->len && *rest->ptr ? strchr("\\'\"nt", *rest->ptr) : NULL;
    if (known) {
        buffer_put(value, *known == 'n' ? '\n' : *known == 't' ? '\t' : *known);
        *rest = str_drop(*rest, 1);
    }
    return known != NULL;
}

const char *token_string(struct arena *arena, struct token token)
{
    struct str rest = token.text;
    bool raw = false;
    for (; !is_quote(*rest.ptr); rest = str_drop(rest, 1))
        raw |= (*rest.ptr | 0x20) == 'r';
    size_t quotes = rest.len >= 6 && rest.ptr[1] == rest.ptr[0] && rest.ptr[2] == rest.ptr[0] ? 3 : 1;
    if (rest.len < 2 * quotes || rest.len > STRING_LIMIT)
        return NULL;
    rest = (struct str){rest.ptr + quotes, rest.len - 2 * quotes};
    if (raw || !memchr(rest.ptr, '\\', rest.len))
        return text_copy(arena, rest);
    struct buffer value = {.arena = arena};
    while (memchr(rest.ptr, '\\', rest.len)) {
        buffer_add(&value, str_cut(&rest, '\\'));
        if (!add_escape(&value, &rest))
            return NULL;
    }
    buffer_add(&value, rest);
    return buffer_text(&value);
}
