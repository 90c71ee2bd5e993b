#include "python/notebook.h"

#include "base/json.h"

/* A cell's text is a string or a list of lines. */
static struct str cell_text(struct arena *arena, struct json_object *source)
{
    const char *whole = json_text(arena, source);
    struct buffer text = {.arena = arena};
    for (size_t i = 0; i < json_count(source); i++) {
        const char *line = json_text(arena, json_object_array_get_idx(source, i));
        buffer_add(&text, str_of(line ? line : ""));
    }
    return str_of(whole ? whole : buffer_text(&text));
}

/* IPython's own lines are not Python. One that installs a package or changes directory makes sys.path unknown from
 * there on. */
static void add_line(struct buffer *script, struct str line)
{
    struct str code = str_trim(line);
    struct str statement = code, magic = str_cut(&statement, ' ');
    if (!str_starts(code, "%") && !str_starts(code, "!")) {
        buffer_add(script, line);
    } else if (str_among(magic, "%time %timeit %prun") && statement.len && !str_starts(statement, "-")) {
        buffer_add(script, str_take(line, (size_t)(code.ptr - line.ptr)));
        buffer_add(script, str_trim(statement));
    } else if (!str_starts(code, "!=") && !str_starts(code, "% ")) {
        bool unsettles =
            str_has(code, "install") || str_has(code, "clone") || str_starts(code, "%cd") || str_starts(code, "%run");
        buffer_add(script, str_take(line, (size_t)(code.ptr - line.ptr)));
        buffer_add(script, str_of(unsettles ? "__import__('sys').path.append(unknown)" : "pass"));
    }
    buffer_put(script, '\n');
}

static bool holds_python(struct str cell)
{
    cell = str_trim(cell);
    return !str_starts(cell, "%%") || str_starts(cell, "%%time") || str_starts(cell, "%%capture") ||
           str_starts(cell, "%%prun");
}

const char *notebook_source(struct arena *arena, struct str json)
{
    struct json_object *notebook = json_read(json), *cells = json_member(notebook, "cells");
    struct buffer script = {.arena = arena};
    for (size_t i = 0; i < json_count(cells); i++) {
        struct json_object *cell = json_object_array_get_idx(cells, i);
        if (!text_eq(json_field(arena, cell, "cell_type"), "code"))
            continue;
        struct str text = cell_text(arena, json_member(cell, "source")), line;
        for (bool wanted = holds_python(text); wanted && str_line(&text, &line);)
            add_line(&script, line);
    }
    bool valid = json_object_is_type(cells, json_type_array);
    json_object_put(notebook);
    return valid ? buffer_text(&script) : NULL;
}
