#include "binary/demangle.h"

#include <setjmp.h>

/*
 * The C++ runtime's demangler, by its callback interface: back-references let a short hostile name expand without
 * bound, and only this interface lets us leave in the middle.
 */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
int __gcclibcxx_demangle_callback(const char *symbol, void (*add)(const char *, size_t, void *), void *context);

enum { SYMBOL_LIMIT = 2048, NAME_LIMIT = 16384 };

struct output {
    struct buffer name;
    jmp_buf too_long;
};

static void add_piece(const char *piece, size_t len, void *context)
{
    struct output *output = context;
    if (output->name.len > NAME_LIMIT)
        longjmp(output->too_long, 1);
    buffer_add(&output->name, (struct str){piece, len});
}

static bool write_demangled(struct output *output, const char *symbol)
{
    if (setjmp(output->too_long))
        return false;
    return __gcclibcxx_demangle_callback(symbol, add_piece, output) == 0;
}

static const char *demangle_fully(struct arena *arena, const char *symbol)
{
    struct output *output = arena_new(arena, struct output);
    output->name.arena = arena;
    if (!text_starts(symbol, "_Z") || strlen(symbol) > SYMBOL_LIMIT)
        return symbol;
    return write_demangled(output, symbol) ? buffer_text(&output->name) : symbol;
}

const char *demangle(struct arena *arena, const char *symbol)
{
    const char *name = demangle_fully(arena, symbol);
    name = text_replace(arena, name, "basic_string<char, std::char_traits<char>, std::allocator<char> >", "string");
    return text_replace(arena, name, "string >", "string>");
}

const char *demangle_across_abis(struct arena *arena, const char *symbol)
{
    const char *name = text_replace(arena, demangle(arena, symbol), "__cxx11::", "");
    return text_replace(arena, text_replace(arena, name, "[abi:cxx11]", ""), " ", "");
}
