#include "binary/demangle.h"
#include "result/finding.h"

enum { SIGNATURE_LIMIT = 60, SYMBOL_COUNT_LIMIT = 16 };

/* The name alone tells whose symbol it is. */
static const char *without_parameters(struct arena *arena, const char *name)
{
    size_t len = strcspn(name + 1, "(<") + 1;
    if (strlen(name) <= SIGNATURE_LIMIT || !name[len])
        return name;
    return text_format(arena, "%.*s%s", (int)len, name, name[len] == '(' ? "(...)" : "<...>");
}

const char *text_demangled(struct arena *arena, const char *text)
{
    struct buffer readable = {.arena = arena};
    const char *done = text, *at = text;
    for (size_t count = 0; count < SYMBOL_COUNT_LIMIT && (at = strstr(at, "_Z")); count++) {
        /* macOS puts one more underscore before each symbol. */
        const char *start = at > done && at[-1] == '_' ? at - 1 : at, *end = at;
        while (is_name_char(*end))
            end++;
        const char *symbol = text_copy(arena, (struct str){at, (size_t)(end - at)}), *name = demangle(arena, symbol);
        if ((start == text || strchr(" '\"`(", start[-1])) && !text_eq(name, symbol)) {
            buffer_add(&readable, (struct str){done, (size_t)(start - done)});
            buffer_add(&readable, str_of(without_parameters(arena, name)));
            done = end;
        }
        at = end;
    }
    buffer_add(&readable, str_of(done));
    return buffer_text(&readable);
}
