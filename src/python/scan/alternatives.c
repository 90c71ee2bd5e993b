/* A package may hold several builds of an extension, and choose by a test that the scan cannot decide. One must load.
 */
#include "python/scan/frame.h"

enum { SHARED_LETTERS = 4, LOOK_BACK_LIMIT = 4096 };

static bool is_import(const struct line *line)
{
    return text_starts(line->text, "import ") || text_starts(line->text, "from ");
}

static bool block_imports(const struct outline *outline, size_t header)
{
    for (size_t i = header + 1, end = outline_block_end(outline, header); i < end; i++)
        if (is_import(&outline->lines.items[i]))
            return true;
    return false;
}

/* As `if not loaded:`, straight after a statement that tries an import and sets that flag. */
static bool follows_attempt(const struct outline *outline, size_t clause)
{
    const struct line *lines = outline->lines.items;
    struct lexer condition = lexer_start(line_text(&lines[clause]));
    if (!lexer_accept(&condition, "if") || !lexer_accept(&condition, "not"))
        return false;
    struct str flag = lexer_take(&condition).text;
    bool imports = false, sets = false;
    for (size_t i = clause; i-- && condition.token.kind == TOKEN_END;) {
        struct lexer statement = lexer_start(line_text(&lines[i]));
        if (lines[i].indent <= lines[clause].indent && !str_among(statement.token.text, "except else"))
            break;
        imports |= is_import(&lines[i]);
        sets |= str_eq(lexer_take(&statement).text, flag) && lexer_at(&statement, "=");
    }
    return imports && sets;
}

bool is_last_resort(const struct scan *scan, size_t first, size_t clause)
{
    const struct outline *outline = scan->frame->outline;
    if (escaping(scan) != ALL_EXCEPTIONS || !block_imports(outline, clause))
        return false;
    if (first == clause)
        return follows_attempt(outline, clause);
    for (; first < clause; first = outline_block_end(outline, first))
        if (!block_imports(outline, first))
            return false;
    return text_starts(outline->lines.items[clause].text, "else");
}

/* As _swigfaiss and _swigfaiss_avx2. */
static bool are_builds_of_one(const char *a, const char *b)
{
    size_t directory = (size_t)(path_name(a) - a);
    return !text_eq(a, b) && path_name(b) == b + directory && strncmp(a, b, directory + SHARED_LETTERS) == 0;
}

void weigh_last_resort(struct scan *scan, struct event *event)
{
    bool any = false, all_fail = true;
    for (size_t i = scan->events.len, looked = 0; i-- && looked < LOOK_BACK_LIMIT; looked++) {
        const struct event *other = scan->events.items[i];
        if (other->kind == STEP_EXTENSION && other->doubtful && are_builds_of_one(event->name, other->name)) {
            any = true;
            all_fail &= other->failed;
        }
    }
    event->last_resort = any && !event->failed;
    if (any && all_fail && event->failed)
        event->reachability = REACH_FATAL;
}
