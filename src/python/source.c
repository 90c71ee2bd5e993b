/* A source file's bytes, as Python takes them: PEP 263, and Parser/tokenizer. */
#include "base/quote.h"
#include "python/outline.h"
#include "python/token.h"

/* In lower case and without separators; empty if the first two lines declare none. */
static struct str declared_encoding(struct str source, char *room, size_t size)
{
    size_t len = 0;
    struct str line;
    for (int i = 0; i < 2 && !len && str_line(&source, &line); i++) {
        struct str name = str_starts(str_trim(line), "#") ? str_after(line, "coding") : (struct str){0};
        name = str_starts(name, ":") || str_starts(name, "=") ? str_trim(str_drop(name, 1)) : (struct str){0};
        for (; name.len && len < size && (is_name_char(*name.ptr) || *name.ptr == '-'); name = str_drop(name, 1))
            if (*name.ptr != '-' && *name.ptr != '_')
                room[len++] = (char)(*name.ptr | 0x20);
    }
    return (struct str){room, len};
}

/* In these encodings the second byte of a letter may be a backslash or a bracket. Only the structure matters here. */
static bool mask_second_bytes(unsigned char *text, size_t len)
{
    char room[16];
    struct str encoding = declared_encoding((struct str){(char *)text, len}, room, sizeof room);
    bool japanese =
        str_starts(encoding, "shiftjis") || str_starts(encoding, "sjis") || str_among(encoding, "cp932 ms932 mskanji");
    if (!japanese && !str_starts(encoding, "big5") &&
        !str_among(encoding, "gbk cp936 ms936 gb18030 cp950 cp949 uhc johab"))
        return false;
    for (size_t i = 0; i + 1 < len; i++)
        if (text[i] > 0x80 && !(japanese && text[i] >= 0xa0 && text[i] < 0xe0) && text[i + 1] >= '0')
            text[++i] = 0x80;
    return true;
}

bool source_decode(char *text, size_t len)
{
    bool changed = false;
    for (char *at = len ? memchr(text, '\r', len) : NULL; at; at = memchr(at + 1, '\r', len - (size_t)(at + 1 - text)))
        if (at + 1 == text + len || at[1] != '\n') {
            *at = '\n';
            changed = true;
        }
    return mask_second_bytes((unsigned char *)text, len) || changed;
}

static bool is_keyword(const struct python *python, struct token token)
{
    return str_among(
               token.text,
               "and as assert async await break case class continue def del elif else except finally for from global "
               "if import in is lambda lazy match nonlocal not or pass raise return try type while with yield") ||
           (!python_at_least(python, "3") && str_among(token.text, "print exec ur"));
}

static bool is_unended(struct token string)
{
    struct str body = string.text;
    while (*body.ptr != '"' && *body.ptr != '\'')
        body = str_drop(body, 1);
    return body.len < 2 || body.ptr[body.len - 1] != *body.ptr;
}

/* As Python 2's `print "x"`. Strings may follow each other, and a number's letters are read with it. */
static bool are_two_values(const struct python *python, struct token a, struct token b)
{
    return a.kind != TOKEN_OPERATOR && b.kind != TOKEN_OPERATOR && a.kind != TOKEN_END &&
           !(a.kind == TOKEN_STRING && b.kind == TOKEN_STRING) && a.kind != TOKEN_NUMBER && !is_keyword(python, a) &&
           !is_keyword(python, b);
}

struct statement_shape {
    struct token first;
    size_t indent;
    bool colon;
};

/* `next` is the indentation of what follows the statement, which `last` ends. */
static const char *flaw_at_end(struct statement_shape shape, struct token last, size_t next, bool more)
{
    if (!shape.colon && str_among(shape.first.text, "def class if elif else for while try except finally with"))
        return "a colon is missing";
    if (str_is(last.text, "import"))
        return "an import names nothing";
    if (str_is(last.text, ":"))
        return !more || next <= shape.indent ? "a block is not indented" : NULL;
    return more && next > shape.indent ? "the next line is indented too far" : NULL;
}

static size_t indent_of(struct str source, const char *at)
{
    const char *start = at;
    size_t indent = 0;
    while (start > source.ptr && (start[-1] == ' ' || start[-1] == '\t'))
        start--;
    for (; start < at; start++)
        indent = *start == '\t' ? (indent + 8) & ~(size_t)7 : indent + 1;
    return indent;
}

static bool breaks_line(struct token before, struct token after)
{
    const char *end = before.text.ptr + before.text.len;
    struct str gap = {end, (size_t)(after.text.ptr - end)};
    return after.kind == TOKEN_END || (str_has(gap, "\n") && !str_starts(str_trim(gap), "\\"));
}

/* Sets `*at` to the place. */
static const char *flaw_in_tokens(const struct python *python, struct str source, const char **at)
{
    struct lexer lexer = lexer_start(source);
    struct statement_shape shape = {.first = lexer.token};
    for (long depth = 0; lexer.token.kind != TOKEN_END;) {
        struct token token = lexer_take(&lexer), next = lexer.token;
        char c = token.kind == TOKEN_OPERATOR ? *token.text.ptr : '\0';
        depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
        shape.colon |= !depth && c == ':';
        bool ends = !depth && breaks_line(token, next);
        size_t indent = ends ? indent_of(source, next.text.ptr) : 0;
        const char *flaw = depth < 0 || (depth && next.kind == TOKEN_END)           ? "its brackets do not match"
                           : token.kind == TOKEN_STRING && is_unended(token)        ? "a string does not end"
                           : str_is(token.text, "<<") && str_starts(next.text, "<") ? "it holds the marks of a merge"
                           : ends ? flaw_at_end(shape, token, indent, next.kind != TOKEN_END)
                           : are_two_values(python, token, next)
                               ? "two values follow each other, as in Python 2's print"
                               : NULL;
        *at = (depth ? shape.first : token).text.ptr;
        if (flaw)
            return flaw;
        shape = ends ? (struct statement_shape){next, indent, false} : shape;
    }
    return NULL;
}

const char *source_flaw(const struct python *python, struct str source)
{
    char room[16];
    struct arena scratch = {0};
    const char *text = text_copy(&scratch, source), *at = NULL;
    struct str encoding = declared_encoding(source, room, sizeof room);
    bool garbled = python_at_least(python, "3") && (!encoding.len || str_is(encoding, "utf8")) &&
                   !text_eq(quote_utf8(&scratch, text), text);
    arena_release(&scratch);
    if (garbled)
        return "it is not UTF-8, and declares no other encoding";
    const char *flaw = flaw_in_tokens(python, source, &at);
    size_t line = 1;
    for (const char *c = source.ptr; flaw && c < at; c++)
        line += *c == '\n';
    return flaw ? text_format(python->fs->arena, "at line %zu, %s", line, flaw) : NULL;
}
