/*
 * What one package asks of another and the scan has not seen it to have. Most of these exist all the same, so nothing
 * is made of one until the scan has ended and lacks.c has proved it.
 */
#include "python/scan/frame.h"

enum { WANT_LIMIT = 20000 };

bool is_foreign(const struct scan *scan, const struct module *module)
{
    const struct module *asker = scan->frame->module;
    return !module->in_stdlib && module->root != asker->root && !asker->in_stdlib &&
           !text_eq(module->root->name, asker->root->name);
}

/* Behind any handler, an earlier failure that the scan has not seen may be caught, and this never be reached. */
static bool is_unguarded(const struct scan *scan)
{
    return escaping_nearby(scan) == ALL_EXCEPTIONS && !scan->context.deferred && scan->wants.len < WANT_LIMIT;
}

/* The standard library may be bytecode, so only a table can say what it lacks. */
static bool is_dropped(const struct scan *scan, enum want_kind kind, const struct module *provider, struct str name)
{
    return provider->in_stdlib && kind != WANT_MODULE && !scan->frame->module->in_stdlib &&
           python_dropped(scan->python, provider->name, name);
}

static bool want(struct scan *scan, enum want_kind kind, struct module *provider, struct str name)
{
    if (!is_unguarded(scan) || !name.len || !(is_foreign(scan, provider) || is_dropped(scan, kind, provider, name)) ||
        scope_get(&module_as_read(scan, provider)->scope, kind == WANT_MODULE ? (struct str){0} : name))
        return false;
    vec_push(scan->arena, &scan->wants,
             {.kind = kind,
              .provider = provider,
              .asker = scan->frame->module,
              .name = text_copy(scan->arena, name),
              .site = scan->site});
    return true;
}

void want_name(struct scan *scan, enum want_kind kind, struct module *provider, struct str name)
{
    want(scan, kind, provider, name);
}

struct value resolve_quietly(const struct scope *scope, struct str dotted, struct module **owner, struct str *lacking)
{
    struct str name = str_cut(&dotted, '.');
    const struct value *value = NULL;
    for (; scope && !value; scope = scope->outer)
        value = scope_get(scope, name);
    while (value && value->kind == VALUE_MODULE && dotted.len) {
        struct module *module = value->module;
        name = str_cut(&dotted, '.');
        value = scope_get(&module->scope, name);
        if (!value && owner) {
            *owner = module;
            *lacking = name;
        }
    }
    return value && !dotted.len ? *value : UNKNOWN;
}

/* Each dotted name in `text` is surely looked up, unless the expression has branches. */
static void want_in_expression(struct scan *scan, struct str text, bool in_class)
{
    size_t before = scan->wants.len;
    if (!text.len || !memchr(text.ptr, '.', text.len))
        return;
    for (struct lexer lexer = lexer_start(text); lexer.token.kind != TOKEN_END;) {
        struct str word = lexer.token.text, lacking = {0};
        if (lexer.token.kind != TOKEN_NAME) {
            if (str_is(lexer_take(&lexer).text, "."))
                lexer_take_dotted(&lexer);
            continue;
        }
        struct str dotted = lexer_take_dotted(&lexer);
        struct module *owner = NULL;
        if (dotted.len == word.len && word.len <= strlen("lambda") && str_among(word, "if and or for lambda del")) {
            scan->wants.len = before;
            return;
        }
        if (dotted.len > word.len && !lexer_at(&lexer, "="))
            resolve_quietly(scan->frame->scope, dotted, &owner, &lacking);
        if (owner && want(scan, WANT_ATTRIBUTE, owner, lacking) && in_class)
            vec_last(scan->wants).through = text_copy(scan->arena, word);
    }
}

/* PEP 563, and from 3.14 on PEP 649. */
static bool evaluates_annotations(const struct scan *scan)
{
    return !scope_get(&scan->frame->module->scope, str_of("annotations")) && !python_at_least(scan->python, "3.14");
}

/* PEP 695: neither an alias nor the bound of a type parameter is worked out where it stands. */
static bool has_lazy_part(struct str declaration)
{
    struct lexer lexer = lexer_start(declaration);
    lexer_accept(&lexer, "async");
    struct str keyword = lexer_take(&lexer).text;
    return str_among(keyword, "type def class") && lexer_take(&lexer).kind == TOKEN_NAME &&
           (str_is(keyword, "type") || lexer_at(&lexer, "["));
}

/* A signature, or an assignment. */
static void want_in_declaration(struct scan *scan, struct str text, bool in_class)
{
    if (!memchr(text.ptr, '.', text.len) || has_lazy_part(text))
        return;
    if (evaluates_annotations(scan) || *text.ptr == '@' || str_starts(text, "class ")) {
        want_in_expression(scan, text, in_class);
        return;
    }
    bool signature = str_starts(text, "def ") || str_starts(text, "async ");
    struct lexer lexer = lexer_start(signature ? str_after(text, "(") : text);
    for (lexer_skip_to(&lexer, "="); lexer_accept(&lexer, "="); lexer_skip_to(&lexer, "="))
        want_in_expression(scan, lexer_skip_to(&lexer, ","), in_class);
}

static const struct line *first_member(const struct outline *outline, uint32_t offset)
{
    size_t low = 0, high = outline->members.len;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (outline->members.items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return outline->members.items + low;
}

void want_in_definition(struct scan *scan, size_t index)
{
    const struct outline *outline = scan->frame->outline;
    const struct line *lines = outline->lines.items, *at = scan->site.line;
    if (!scan->frame->module->uses_others || !is_unguarded(scan))
        return;
    size_t first = index;
    while (first && *lines[first - 1].text == '@')
        first--;
    for (; first <= index; first++)
        want_in_declaration(scan, line_text(scan->site.line = &lines[first]), false);
    if (!lines[index].body && outline->members.len) {
        uint32_t end = index + 1 < outline->lines.len ? lines[index + 1].offset : UINT32_MAX;
        for (const struct line *member = first_member(outline, lines[index].offset), *last = first_member(outline, end);
             member < last; member++)
            want_in_declaration(scan, line_text(scan->site.line = member), true);
    }
    scan->site.line = at;
}

void want_in_annotation(struct scan *scan, struct str annotation)
{
    if (scan->frame->module->uses_others && !scan->frame->in_function && evaluates_annotations(scan))
        want_in_expression(scan, annotation, false);
}
