/* The pages of docs/codes, which the build compiles in. */
#include "explain/explain.h"

static const char *code_of(const struct embedded_file *file)
{
    return text_starts(file->name, "codes/") ? file->name + strlen("codes/") : NULL;
}

const char *explain_page(struct arena *arena, const char *code)
{
    for (const struct embedded_file *file = embedded_files; code && file->name; file++)
        if (text_eq(code_of(file), text_lower(arena, code)))
            return file->text;
    return NULL;
}

names explain_codes(struct arena *arena)
{
    names codes = {0};
    for (const struct embedded_file *file = embedded_files; file->name; file++)
        if (code_of(file))
            vec_push(arena, &codes, code_of(file));
    names_sort(&codes);
    return codes;
}
