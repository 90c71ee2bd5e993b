#include "explain/traceback.h"

#include "base/table.h"
#include "explain/decode.h"
#include "explain/words.h"

/* A notebook lists code under each call, and packages print advice before their error. */
enum { LINES_BETWEEN_FRAMES = 25, LONGEST_PATH = 1024, LONGEST_MODULE = 100 };

struct frame {
    struct str site_packages, module;
    bool importing;
};

static struct str take_identifier(struct str s)
{
    size_t len = 0;
    while (len < s.len && (fold(s.ptr[len]) || s.ptr[len] == '_'))
        len++;
    return str_take(s, len);
}

/* Only a path in quotation marks can be known to hold blanks. */
static struct str path_ending(struct str line, size_t end)
{
    struct str head = str_take(line, end), quoted = str_after(head, "File \"");
    if (quoted.len && !str_has(quoted, "\""))
        return quoted;
    size_t start = end;
    while (start && !strchr(" \"'(=", line.ptr[start - 1]))
        start--;
    return str_drop(head, start);
}

static bool read_frame(struct str line, struct frame *frame)
{
    struct str rest = str_after(line, "site-packages");
    if (!rest.len)
        rest = str_after(line, "dist-packages");
    if (!rest.len || !strchr("/\\", rest.ptr[0]))
        return false;
    struct str site_packages = path_ending(line, (size_t)(rest.ptr - line.ptr));
    rest = str_drop(rest, 1);
    if (str_has(rest, ".egg/") || str_has(rest, ".egg\\"))
        rest = str_drop(str_after(rest, ".egg"), 1);
    struct str module = take_identifier(rest);
    if (!module.len || module.len > LONGEST_MODULE || site_packages.len > LONGEST_PATH ||
        list_has("bystanders", module))
        return false;
    bool importing = str_has(rest, "<module>") || (str_has(rest, "__init__.py:") && !str_has(rest, " in "));
    *frame = (struct frame){site_packages, module, importing && !str_has(rest, "__main__.py")};
    return true;
}

/* An extension that is a whole package has no frame of its own: only the user's line names it. */
static struct str module_imported_by(struct str line)
{
    struct str statement = {0};
    while (line.len)
        statement = str_cut(&line, ';');
    statement = str_trim(statement);
    bool single = str_starts(statement, "from ") || (str_starts(statement, "import ") && !str_has(statement, ","));
    struct str module = take_identifier(str_after(statement, " "));
    return single && module.len <= LONGEST_MODULE ? module : (struct str){0};
}

static struct traceback traceback_of(struct arena *arena, struct frame frame)
{
    if (!frame.module.len)
        return (struct traceback){0};
    names owner = list_of(arena, text_format(arena, "folder:%.*s", STR_ARG(frame.module)));
    return (struct traceback){frame.site_packages.len ? text_copy(arena, frame.site_packages) : NULL,
                              owner.len ? owner.items[0] : text_copy(arena, frame.module)};
}

static struct str cut_last_line(struct str *text)
{
    size_t start = text->len;
    while (start && !is_break(text->ptr[start - 1]))
        start--;
    struct str line = str_drop(*text, start);
    text->len = start ? start - 1 : 0;
    return line;
}

/* The outermost import is the one that the user wrote. With none under way, the innermost call is the best guess. */
struct traceback traceback_before(struct arena *arena, struct str text)
{
    struct frame chosen = {0}, frame;
    struct str written = {0}, below = {0};
    struct frame_walk walk = {0};
    bool innermost = true;
    for (size_t idle = 0; text.len && idle < LINES_BETWEEN_FRAMES;) {
        struct str line = cut_last_line(&text);
        if (read_frame(line, &frame) && (frame.importing || !chosen.module.len))
            chosen = frame;
        if (innermost && str_starts(str_trim(line), "File \"")) {
            written = module_imported_by(below);
            innermost = str_has(line, "<frozen importlib");
        }
        below = line;
        frames_add_line(arena, &walk, str_take(line, 2 * (size_t)LONGEST_PATH));
        if (str_has(line, "Traceback (most recent")) {
            frames_add_prompt(arena, &walk, str_take(cut_last_line(&text), LONGEST_PATH));
            break;
        }
        idle = str_has(line, "File ") || str_has(line, "-packages") ? 0 : idle + 1;
    }
    frames_end(arena, &walk);
    struct traceback traceback = traceback_of(arena, chosen.module.len ? chosen : (struct frame){.module = written});
    traceback.frames = walk.found;
    return traceback;
}
