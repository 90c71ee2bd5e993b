/* The pages of docs/codes, which the build compiles in. */
#include "explain/explain.h"

const char *explain_page(struct arena *arena, const char *code)
{
    const char *name = text_format(arena, "codes/%s", text_lower(arena, code));
    for (const struct embedded_file *file = embedded_files; file->name; file++)
        if (text_eq(file->name, name))
            return file->text;
    return NULL;
}
