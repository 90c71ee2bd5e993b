#include "packages/query.h"
#include "python/token.h"

enum { LIST_LENGTH_LIMIT = 8192 };

names literals_quoted(struct arena *arena, struct str source)
{
    names texts = {0};
    for (struct lexer lexer = lexer_start(source); lexer.token.kind != TOKEN_END; lexer_take(&lexer)) {
        const char *text = lexer.token.kind == TOKEN_STRING ? token_string(arena, lexer.token) : NULL;
        if (text)
            vec_push(arena, &texts, text);
    }
    return texts;
}

static names literal_at(struct arena *arena, struct str rest)
{
    struct lexer lexer = lexer_start(str_take(rest, LIST_LENGTH_LIMIT));
    if (lexer_at(&lexer, "[") || lexer_at(&lexer, "(") || lexer_at(&lexer, "{")) {
        lexer_take(&lexer);
        return literals_quoted(arena, lexer_skip_to(&lexer, ""));
    }
    bool plain = lexer.token.kind == TOKEN_NUMBER || str_among(lexer.token.text, "True False true false");
    const char *text = lexer.token.kind == TOKEN_STRING ? token_string(arena, lexer.token)
                       : plain                          ? text_copy(arena, lexer.token.text)
                                                        : NULL;
    return text && *text ? names_of(arena, text) : (names){0};
}

/* What follows the sign, if the name between `before` and `after` is the subject of an assignment or a definition. */
static struct str assigned_part(struct str before, struct str after)
{
    struct str line = after;
    line = str_cut(&line, '\n');
    if (line.len && is_name_char(*line.ptr))
        return (struct str){0};
    if (str_starts(before, "#") && str_is(str_trim(str_drop(before, 1)), "define"))
        return line.len ? line : str_of("");
    line = str_trim(line);
    bool sign = str_starts(line, ":") ? str_has(line, "=") : str_starts(line, "=") && !str_starts(line, "==");
    return !before.len && sign ? str_after(after, "=") : (struct str){0};
}

/* The same for a keyword argument, a key of a dictionary, or the first of a pair. */
static struct str keyed_part(struct str before, struct str after)
{
    bool quoted =
        (str_ends(before, "'") || str_ends(before, "\"")) && after.len && *after.ptr == before.ptr[before.len - 1];
    if ((str_ends(before, "(") || str_ends(before, ",")) && str_starts(after, "=") && !str_starts(after, "=="))
        return str_drop(after, 1);
    struct str sign = str_trim(str_take(str_drop(after, 1), 8));
    bool pair = quoted && str_starts(sign, ",") && str_ends(str_take(before, before.len - 1), "(");
    return pair || (quoted && str_starts(sign, ":")) ? str_drop(after, (size_t)(sign.ptr + 1 - after.ptr))
                                                     : (struct str){0};
}

names literals_assigned(struct arena *arena, struct str source, const char *name)
{
    enum { LOOK_BACK = 200 };
    struct str keyed = {0};
    for (struct str rest = source; *name && (rest = str_after(rest, name)).ptr;) {
        const char *end = rest.ptr - strlen(name), *start = end;
        while (start > source.ptr && start[-1] != '\n' && end - start < LOOK_BACK)
            start--;
        struct str before = str_trim((struct str){start, (size_t)(end - start)}),
                   after = str_take(rest, LIST_LENGTH_LIMIT);
        struct str part = assigned_part(before, after);
        if (part.ptr)
            return literal_at(arena, part);
        keyed = keyed.ptr ? keyed : keyed_part(before, after);
    }
    return keyed.ptr ? literal_at(arena, keyed) : (names){0};
}
