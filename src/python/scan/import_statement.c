/* `import a.b as c` and `from a import b`. */
#include "python/scan/frame.h"

static const char *dotted_name(struct scan *scan, struct lexer *lexer)
{
    struct lexer start = *lexer;
    struct str whole = lexer_take_dotted(lexer);
    if (!str_ends(whole, ".") && !str_ends(whole, ".import") && !lexer_at(lexer, ".")) {
        const struct value *known = map_get(&scan->by_name, whole);
        bool same = known && known->kind == VALUE_MODULE && str_is(whole, known->module->name);
        return same ? known->module->name : text_copy(scan->arena, whole);
    }
    /* Blanks may stand around a dot, and none need follow the last. */
    struct buffer name = {.arena = scan->arena};
    *lexer = start;
    for (bool wants_name = true; !lexer_at(lexer, "import");) {
        bool is_name = lexer->token.kind == TOKEN_NAME;
        if (is_name ? !wants_name : !lexer_at(lexer, "."))
            break;
        wants_name = !is_name;
        buffer_add(&name, lexer_take(lexer).text);
    }
    return buffer_text(&name);
}

/* Python 2 looks beside the importing module first, unless that has opted out. */
static const char *resolve(struct scan *scan, const char *name)
{
    const struct module *module = scan->frame->module;
    if (*name == '.' || !*name || !*module->package || *scan->python->series != '2' ||
        scope_get(&module->scope, str_of("absolute_import")))
        return absolute_name(scan, name, module->package);
    struct str rest = str_of(name);
    bool sure = true;
    const char *sibling = text_concat(scan->arena, str_of(module->package), ".", str_cut(&rest, '.'));
    enum module_kind kind = module_locate(scan, sibling, &sure).kind;
    return kind && kind != MODULE_NAMESPACE ? text_concat(scan->arena, str_of(module->package), ".", str_of(name))
                                            : name;
}

void run_import(struct scan *scan, struct lexer *lexer)
{
    do {
        const char *written = dotted_name(scan, lexer), *name = resolve(scan, written);
        if (!name)
            return;
        struct value module = import_module(scan, name, false);
        struct str top = {written, strcspn(written, ".")};
        if (scan->raising)
            return;
        if (lexer_accept(lexer, "as")) {
            name_bind(scan, lexer_take(lexer).text, module);
            continue;
        }
        const struct value *root =
            map_get(&scan->by_name, (struct str){name, strlen(name) - strlen(written) + top.len});
        name_bind(scan, top, root ? *root : UNKNOWN);
    } while (lexer_accept(lexer, ","));
}

static bool is_submodule(const struct module *module, const struct module *package, struct str name)
{
    size_t len = strlen(package->name);
    return text_starts(module->name, package->name) && module->name[len] == '.' && str_is(name, module->name + len + 1);
}

/* The module has survived the failure of the `import *` that was its only way to get the name. */
static bool is_lost_with_extension(struct scan *scan, const struct module *module, struct str name)
{
    const struct event *failure = module->caught;
    if (!failure || failure->kind != STEP_EXTENSION || failure->doubtful || failure->site.file != module->outline ||
        !text_starts(failure->site.line->text, "from ") || !str_has(line_text(failure->site.line), " import *") ||
        module->scope.open || module->stars.len || str_starts(name, "__") || module == scan->frame->module)
        return false;
    struct str source = outline_source(scan->fs, module->outline);
    return may_search(scan, source.len) && !str_has(source, "__getattr__") &&
           !str_has(source, text_copy(scan->arena, name));
}

static struct value import_name(struct scan *scan, struct value from, struct str name)
{
    if (from.kind != VALUE_MODULE)
        return attribute(scan, from, name);
    struct module *module = from.module;
    const struct value *bound = scope_get(&module->scope, name);
    if (module->file.directories.len && bound && bound->kind == VALUE_MODULE &&
        is_submodule(bound->module, module, name))
        return import_module(scan, bound->module->name, false);
    if (module->file.directories.len && !bound) {
        const char *full = text_concat(scan->arena, str_of(module->name), ".", name);
        bool sure = true;
        if (module_locate(scan, full, &sure).kind || module_is_wanting(scan, full, module->file.directories))
            return import_module(scan, full, false);
        size_t before = scan->events.len;
        if (!module->scope.open && !scope_get(&module->scope, str_of("__getattr__")))
            module_note_absent(scan, full, module->file.directories);
        /* A directory with no __init__.py has no names but its files. */
        if (scan->events.len > before && module->file.kind == MODULE_NAMESPACE)
            vec_last(scan->events)->unsure = sure && !str_starts(name, "__") && !hook_may_supply(scan, full);
    }
    if (!bound && is_lost_with_extension(scan, module, name)) {
        event_raise_for(scan, EXCEPTION_IMPORT, module->caught);
        return UNKNOWN;
    }
    struct value value = attribute(scan, from, name);
    scan->frame->import_risks += !bound && !value.kind;
    return value;
}

/* Names from native code may replace any default that the module has set so far. */
static void forget_defaults(struct scope *scope)
{
    scope->open = true;
    for (uint32_t i = 0; i < scope->names.cap; i++) {
        struct value *value = scope->names.slots[i].value;
        if (value && *scope->names.slots[i].key != '_' && (value->kind == VALUE_NONE || value_is_number(*value)))
            *value = UNKNOWN;
    }
}

static void import_all(struct scan *scan, struct value from)
{
    vec_push(scan->arena, &scan->frame->module->stars,
             {scan->site.line, from.kind == VALUE_MODULE ? from.module : NULL});
    if (from.kind != VALUE_MODULE || from.module->scope.open)
        forget_defaults(scan->frame->scope);
    if (from.kind != VALUE_MODULE || &from.module->scope == scan->frame->scope)
        return;
    const struct value *listed = scope_get(&from.module->scope, str_of("__all__"));
    bool complete = listed != NULL;
    names wanted = listed ? value_texts(scan->arena, *listed, &complete) : (names){0};
    for (size_t i = 0; i < wanted.len && !scan->raising; i++) {
        scan->origin = 0;
        name_bind(scan, str_of(wanted.items[i]), import_name(scan, from, str_of(wanted.items[i])));
    }
    struct map all = from.module->scope.names;
    for (uint32_t i = 0; i < all.cap && !complete; i++) {
        struct str name = {all.slots[i].key, all.slots[i].key_len};
        if (name.ptr && *name.ptr != '_')
            scope_set(scan->arena, scan->frame->scope, name, attribute(scan, from, name), listed || scan->frame->doubt);
    }
}

void run_from_import(struct scan *scan, struct lexer *lexer)
{
    const char *name = resolve(scan, dotted_name(scan, lexer));
    struct value from = name ? import_module(scan, name, false) : UNKNOWN;
    if (!lexer_accept(lexer, "import") || scan->raising)
        return;
    if (lexer_accept(lexer, "*")) {
        import_all(scan, from);
        return;
    }
    lexer_accept(lexer, "(");
    for (; lexer->token.kind == TOKEN_NAME; lexer_accept(lexer, ",")) {
        struct str wanted = lexer_take(lexer).text;
        if (from.kind == VALUE_MODULE)
            note_asked(scan, from.module->name, wanted, false);
        scan->origin = 0;
        struct value value = str_is(wanted, "TYPE_CHECKING") ? value_bool(false) : import_name(scan, from, wanted);
        if (scan->raising)
            return;
        if (from.kind == VALUE_MODULE && !value.kind)
            want_name(scan, WANT_NAME, from.module, wanted);
        name_bind(scan, lexer_accept(lexer, "as") ? lexer_take(lexer).text : wanted, value);
    }
}

void run_imports_in(struct scan *scan, struct str code)
{
    struct frame *outer = scan->frame, frame = {.module = outer->module, .scope = arena_new(scan->arena, struct scope)};
    struct context context = scan->context;
    scan->frame = &frame;
    scan->context.guessed = scan->context.doubt_nearby = true;
    for (struct str line; str_line(&code, &line); scan->raising = false) {
        struct lexer lexer = lexer_start(line);
        if (lexer_accept(&lexer, "import"))
            run_import(scan, &lexer);
        else if (lexer_accept(&lexer, "from"))
            run_from_import(scan, &lexer);
    }
    scan->context = context;
    scan->frame = outer;
}
