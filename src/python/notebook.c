#include "python/notebook.h"

#include "base/json.h"

/* A cell's text is a string or a list of lines. */
static struct str cell_text(struct arena *arena, struct str source)
{
    const char *whole = json_unquote(arena, source);
    struct buffer text = {.arena = arena};
    for (struct str lines = json_items(source); lines.len;) {
        const char *line = json_unquote(arena, json_take(&lines));
        buffer_add(&text, str_of(line ? line : ""));
    }
    return str_of(whole ? whole : buffer_text(&text));
}

/* IPython's own lines are not Python. One that installs a package or changes folder makes sys.path unknown from there
 * on. */
static void add_line(struct buffer *script, struct str line)
{
    struct str code = str_trim(line);
    if (!str_starts(code, "%") && !str_starts(code, "!")) {
        buffer_add(script, line);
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

/* Outputs are most of a notebook, and are never parsed. */
const char *notebook_source(struct arena *arena, struct str json)
{
    struct str cells = json_items(json_find(json, "cells"));
    struct buffer script = {.arena = arena};
    while (str_trim(cells).len) {
        struct str cell = json_take(&cells), type = json_find(cell, "cell_type");
        if (!type.len)
            return NULL;
        if (!str_is(type, "\"code\""))
            continue;
        struct str text = cell_text(arena, json_find(cell, "source")), line;
        for (bool wanted = holds_python(text); wanted && str_line(&text, &line);)
            add_line(&script, line);
    }
    return cells.ptr ? buffer_text(&script) : NULL;
}
