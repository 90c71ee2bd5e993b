#include "python/outline.h"

#include "python/token.h"

enum { STATEMENT_LIMIT = 1000000 };

struct reader {
    struct arena *arena;
    struct outline *outline;
    const char *start, *at, *end;
    uint32_t base;    /* the offset of `start` in the file's text */
    unsigned imports; /* counts imports and loading calls, to tell which blocks hold any */
    bool semicolon;
};

/* Looks at the end of the name before a `(`. */
static void note_call(struct reader *r, const char *bracket)
{
    struct str before = {r->start, (size_t)(bracket - r->start)};
    static const bool last_letters[256] = {['L'] = 1, ['y'] = 1, ['n'] = 1, ['e'] = 1, ['_'] = 1, ['c'] = 1};
    if (before.len < 6 || !last_letters[(unsigned char)bracket[-1]])
        return;
    bool opens = str_ends(before, "DLL") || str_ends(before, "ibrary") || str_ends(before, "dlopen");
    r->outline->opens_libraries |= opens && !str_ends(before, "find_library") && !str_ends(before, "WinDLL");
    r->imports += opens || str_ends(before, "_module") || str_ends(before, "__import__") ||
                  str_ends(before, "_dynamic") || str_ends(before, "from_spec");
}

static const char *line_end(const char *at, const char *end)
{
    const char *newline = memchr(at, '\n', (size_t)(end - at));
    return newline ? newline : end;
}

static const char *statement_end(struct reader *r)
{
    int depth = 0;
    r->semicolon = false;
    for (const char *at = r->at;;) {
        at = next_notable(at, r->end);
        switch (*at) {
        case '\0': r->outline->unreadable |= depth > 0 || at < r->end; return r->end;
        case '\n':
            if (depth <= 0)
                return at;
            break;
        case '"':
        case '\'': at = string_end(r->start, at, r->end); continue;
        case '#': at = line_end(at, r->end); continue;
        case '\\': at += at[1] == '\r' && at[2] ? 2 : at[1] != '\0'; break;
        case ';': r->semicolon = true; break;
        case '(':
            note_call(r, at);
            depth++;
            break;
        case '[':
        case '{': depth++; break;
        default: depth--;
        }
        at++;
    }
}

/* Moves to the start of the next statement, past blank lines and comments. */
static bool find_statement(struct reader *r, uint32_t *indent)
{
    const char *at = r->at, *end = r->end;
    uint32_t width = 0;
    for (; at < end; at++) {
        for (; end - at > 4 && memcmp(at, "    ", 4) == 0; at += 4)
            width += 4;
        if (*at == '\n' || *at == '\r' || *at == '\f')
            width = 0;
        else if (*at == ' ')
            width++;
        else if (*at == '\t')
            width = (width + 8) & ~7u;
        else if (*at == '#')
            at = line_end(at, end) - 1;
        else
            break;
    }
    r->at = at;
    *indent = width;
    return at < end;
}

static struct str take_statement(struct reader *r)
{
    const char *start = r->at;
    r->at = statement_end(r);
    return (struct str){start, (size_t)(r->at - start)};
}

INLINE bool starts_with_word(struct str text, const char *word)
{
    size_t len = strlen(word);
    return str_starts(text, word) && (text.len == len || !is_name_char(text.ptr[len]));
}

static bool is_import(struct str text)
{
    return starts_with_word(text, "import") || starts_with_word(text, "from");
}

static struct line make_line(const struct reader *r, struct str text, uint32_t indent)
{
    return (struct line){.text = text.ptr,
                         .len = (uint32_t)text.len,
                         .offset = r->base + (uint32_t)(text.ptr - r->start),
                         .indent = indent};
}

static void note_globals(struct reader *r, struct str text)
{
    struct lexer lexer = lexer_start(text);
    for (lexer_take(&lexer); lexer.token.kind == TOKEN_NAME && r->outline->globals.len < 1024;
         lexer_accept(&lexer, ","))
        names_add_once(r->arena, &r->outline->globals, text_copy(r->arena, lexer_take(&lexer).text));
}

static void note_in_body(struct reader *r, struct str text, struct body *body)
{
    if (is_import(text)) {
        r->imports++;
        vec_push(r->arena, &r->outline->inner_imports, make_line(r, text, 0));
    } else if (starts_with_word(text, "global") || starts_with_word(text, "nonlocal")) {
        body->sets_globals = true;
        note_globals(r, text);
    }
    body->generator |= starts_with_word(text, "yield");
    body->handles |= starts_with_word(text, "except");
    body->returns |=
        str_starts(text, "return ") && !str_starts(text, "return None") && !str_starts(text, "return False");
}

/* Reads to the first statement that is not deeper than `indent`, and leaves it unread. */
static void skip_body(struct reader *r, uint32_t indent, struct body *body)
{
    const char *end = r->at;
    for (uint32_t depth; find_statement(r, &depth) && depth > indent; end = r->at)
        note_in_body(r, take_statement(r), body);
    r->at = end;
}

static void add_simple(struct reader *r, struct str text, uint32_t indent)
{
    for (struct lexer lexer = lexer_start(text); lexer.token.kind != TOKEN_END; lexer_take(&lexer)) {
        bool inert = (lexer.token.kind == TOKEN_STRING && !r->semicolon) || lexer_at(&lexer, "pass") ||
                     (lexer_at(&lexer, "assert") && !str_has(text, "ersion"));
        struct str statement = r->semicolon ? lexer_skip_to(&lexer, ";") : lexer_rest(&lexer);
        r->imports += is_import(statement);
        /* Only a decorator's name is ever looked at. */
        if (str_starts(statement, "@"))
            statement.len = str_cut(&(struct str){statement.ptr, statement.len}, '(').len;
        if (!inert)
            vec_push(r->arena, &r->outline->lines, make_line(r, statement, indent));
        if (!r->semicolon || r->outline->lines.len > STATEMENT_LIMIT)
            break;
    }
}

static void add_statement(struct reader *r, uint32_t indent)
{
    unsigned imports = r->imports;
    struct str text = take_statement(r);
    struct lexer lexer = lexer_start(text);
    struct str word = lexer.token.text;
    struct line line = {0};
    /* Signatures are long, and the colon that ends one is nearly always the last thing on its line. */
    if (str_is(word, "def") && str_ends(text, ":") && !memchr(text.ptr, '#', text.len)) {
        line = make_line(r, str_take(text, text.len - 1), indent);
        lexer = lexer_start(str_drop(text, text.len - 1));
    } else if (lexer.token.kind == TOKEN_NAME &&
               str_among(word, "def class if elif else try except finally for while with async match case"))
        line = make_line(r, lexer_skip_to(&lexer, ":"), indent);
    bool soft = str_is(word, "match") || str_is(word, "case");
    if (!line.text || !lexer_accept(&lexer, ":") || (soft && lexer.token.kind != TOKEN_END)) {
        add_simple(r, text, indent);
        return;
    }
    line.header = true;
    if (str_is(word, "def") || str_starts(text, "async def")) {
        line.body = arena_new(r->arena, struct body);
        const char *start = lexer.token.text.ptr;
        note_in_body(r, lexer_rest(&lexer), line.body);
        skip_body(r, indent, line.body);
        line.body->offset = r->base + (uint32_t)(start - r->start);
        line.body->len = (uint32_t)(r->at - start);
        line.body->imports = r->imports != imports;
        /* It decides what becomes of an import under `with`, so its class is kept. */
        r->imports += line.body->returns && str_starts(text, "def __exit__");
    }
    vec_push(r->arena, &r->outline->lines, line);
    if (!line.body)
        add_simple(r, lexer_rest(&lexer), indent + 1);
}

/* Their annotations, defaults and values are worked out when the class is made. */
static void keep_members(struct reader *r, size_t first)
{
    line_list lines = r->outline->lines;
    for (size_t i = first; i < lines.len; i++) {
        const struct line *line = &lines.items[i];
        if (line->indent == lines.items[first].indent && (line->body || !line->header) &&
            memchr(line->text, '.', line->len))
            vec_push(r->arena, &r->outline->members, *line);
    }
}

/* A class that imports and loads nothing keeps only its header. */
static void read_statements(struct reader *r)
{
    line_list *lines = &r->outline->lines;
    struct {
        size_t first;
        unsigned imports;
        uint32_t indent;
    } class = {0};
    for (uint32_t indent;;) {
        r->outline->unreadable |= lines->len > STATEMENT_LIMIT;
        bool more = lines->len <= STATEMENT_LIMIT && find_statement(r, &indent);
        if (class.first && (!more || indent <= class.indent)) {
            if (r->imports == class.imports) {
                keep_members(r, class.first);
                lines->len = class.first;
            }
            class.first = 0;
        }
        if (!more)
            return;
        if (!class.first && starts_with_word((struct str){r->at, (size_t)(r->end - r->at)}, "class")) {
            class.first = lines->len + 1;
            class.imports = r->imports;
            class.indent = indent;
        }
        add_statement(r, indent);
        if (class.first > lines->len)
            class.first = 0;
    }
}

/* Lines point into the source until it is known which of them stay. */
static void keep_text(struct arena *arena, line_list lines)
{
    vec_each (line, lines)
        line->text = text_copy(arena, line_text(line));
}

static struct outline *outline_text(struct python *python, const char *path, struct str source, uint32_t base)
{
    struct arena *arena = python->fs->arena;
    struct outline *outline = arena_new(arena, struct outline);
    struct reader r = {.arena = arena,
                       .outline = outline,
                       .start = source.ptr,
                       .at = source.ptr,
                       .end = source.ptr + source.len,
                       .base = base};
    outline->path = path;
    outline->lines = (line_list){python->line_room, 0, python->line_room_size};
    read_statements(&r);
    size_t count = outline->lines.len;
    python->line_room = outline->lines.items;
    python->line_room_size = outline->lines.cap;
    outline->lines = (line_list){arena_array(arena, struct line, count), count, count};
    if (count)
        memcpy(outline->lines.items, python->line_room, count * sizeof *python->line_room);
    keep_text(arena, outline->lines);
    keep_text(arena, outline->inner_imports);
    keep_text(arena, outline->members);
    return outline;
}

const struct outline *outline_of_text(struct python *python, const char *path, struct str source)
{
    struct outline *outline = outline_text(python, path, source, 0);
    outline->source = source;
    return outline;
}

struct outline *outline_read(struct python *python, const char *path)
{
    struct arena *arena = python->fs->arena;
    struct str source;
    enum file_error error = fs_read(python->fs, path, &python->source, &source);
    bool own = !error && !text_has(path, "-packages/") && !python_in_stdlib(python, path);
    bool decoded = !error && source_decode((char *)source.ptr, source.len);
    struct outline *outline = outline_text(python, text_copy(arena, str_of(path)), source, 0);
    outline->unreadable |= error != FILE_OK;
    outline->start = error ? 0 : (uint32_t)(python->source.len - source.len);
    outline->flaw = own ? source_flaw(python, source) : NULL;
    outline->numbered = true;
    if (decoded)
        outline->source = (struct str){text_copy(arena, source), source.len};
    return outline;
}

const struct outline *outline_of_file(struct python *python, const char *path)
{
    struct outline *outline = map_get(&python->outlines, str_of(path));
    if (!outline) {
        outline = outline_read(python, path);
        *map_at(python->fs->arena, &python->outlines, str_of(outline->path)) = outline;
    }
    return outline;
}

struct str outline_source(struct fs *fs, const struct outline *file)
{
    struct file *found = file->source.ptr ? NULL : fs_find(fs, file->path, NULL);
    return found && !fs_map(fs, found) ? str_drop(found->mapping, file->start) : file->source;
}

const struct outline *outline_of_body(struct python *python, const struct outline *file, struct body *body)
{
    if (!body->outline) {
        struct str text = str_take(str_drop(outline_source(python->fs, file), body->offset), body->len);
        python->source.len = 0;
        buffer_add(&python->source, text);
        body->outline = outline_text(python, file->path, (struct str){python->source.ptr, text.len}, body->offset);
    }
    return body->outline;
}

size_t outline_block_end(const struct outline *outline, size_t index)
{
    size_t end = index + 1;
    while (outline->lines.items[index].header && end < outline->lines.len &&
           outline->lines.items[end].indent > outline->lines.items[index].indent)
        end++;
    return end;
}

size_t outline_line_number(struct fs *fs, const struct outline *file, uint32_t offset)
{
    struct str before = file->numbered ? str_take(outline_source(fs, file), offset) : (struct str){0};
    size_t number = file->numbered;
    for (size_t i = 0; i < before.len; i++)
        number += before.ptr[i] == '\n';
    return number;
}
