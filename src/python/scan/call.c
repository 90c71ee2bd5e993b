/* Functions and classes. A call made during an import is followed, because packages load their libraries that way. */
#include "python/scan/frame.h"

enum { CALL_DEPTH_LIMIT = 24, CALL_LIMIT = 200, IDLE_CALL_LIMIT = 2 };

struct value argument(const struct arguments *arguments, size_t position, const char *keyword, struct value fallback)
{
    for (size_t i = 0; i < arguments->count; i++)
        if (arguments->keywords[i].len ? str_is(arguments->keywords[i], keyword) : i == position)
            return arguments->values[i];
    return arguments->open ? UNKNOWN : fallback;
}

/* The scope that a definition's code sees: a class body is not one. */
static struct scope *defining_scope(const struct frame *frame)
{
    return frame->in_function ? frame->scope : &frame->module->scope;
}

void define_function(struct scan *scan, size_t index)
{
    const struct line *lines = scan->frame->outline->lines.items;
    struct lexer lexer = lexer_start(line_text(&lines[index]));
    struct function *function = arena_new(scan->arena, struct function);
    bool asynchronous = lexer_accept(&lexer, "async");
    lexer_take(&lexer);
    *function = (struct function){.name = lexer.token.text,
                                  .header = &lines[index],
                                  .module = scan->frame->module,
                                  .scope = defining_scope(scan->frame)};
    for (size_t i = index; i-- && *lines[i].text == '@';) {
        struct str decorator = line_text(&lines[i]);
        if (str_starts(decorator, "@staticmethod"))
            function->is_static = true;
        else if (str_starts(decorator, "@classmethod"))
            function->is_class_method = true;
        else if (str_has(decorator, "property"))
            function->is_property = true;
        else if (!str_has(decorator, "cache"))
            function->wrapped = true;
    }
    function->suspends = asynchronous || lines[index].body->generator;
    function->module->globals_loose |= function->wrapped && lines[index].body->sets_globals;
    if (function->module->is_script)
        vec_push(scan->arena, &function->module->functions, function);
    want_in_definition(scan, index);
    name_bind(scan, function->name, (struct value){VALUE_FUNCTION, .function = function});
}

struct str function_source(struct scan *scan, const struct function *function)
{
    const struct body *body = function->header->body;
    return str_take(str_drop(outline_source(scan->fs, function->module->outline), body->offset), body->len);
}

void define_class(struct scan *scan, size_t index)
{
    struct frame *outer = scan->frame, frame = *outer;
    struct lexer lexer = lexer_start(line_text(&outer->outline->lines.items[index]));
    struct scope *scope = arena_new(scan->arena, struct scope);
    lexer_take(&lexer);
    struct str name = lexer_take(&lexer).text;
    size_t end = outline_block_end(outer->outline, index);
    scope->module = outer->module;
    bool has_bases = lexer_accept(&lexer, "(");
    scope->exceptions = exceptions_inherited(scan, lexer);
    want_in_definition(scan, index);
    if (end > index + 1) {
        scope->outer = outer->scope;
        frame.scope = scope;
        frame.in_function = frame.doubt = frame.left_perhaps = false;
        scan->frame = &frame;
        run_block(scan, index + 1, end);
        scan->frame = outer;
        struct value base = has_bases ? evaluate(scan, lexer_skip_to(&lexer, ",")) : UNKNOWN;
        scope->outer = base.kind == VALUE_CLASS ? base.scope : NULL;
    }
    name_bind(scan, name, (struct value){VALUE_CLASS, .scope = scope});
}

/* Defaults are worked out at the call, and only plain ones, which cannot have changed since the definition. */
static struct value default_value(struct scan *scan, struct str text)
{
    return text.len && !str_has(text, "(") && !str_has(text, "[") ? evaluate(scan, text) : UNKNOWN;
}

static void bind_parameters(struct scan *scan, const struct function *function, const struct value *self,
                            const struct arguments *arguments)
{
    struct lexer lexer = lexer_start(str_after(line_text(function->header), "("));
    for (size_t position = 0; lexer.token.kind != TOKEN_END && !lexer_at(&lexer, ")"); lexer_accept(&lexer, ",")) {
        bool starred = lexer_accept(&lexer, "*") || lexer_accept(&lexer, "**");
        struct token name = lexer.token;
        if (!lexer_skip_to(&lexer, ", =").len && !starred)
            break;
        struct str fallback = lexer_accept(&lexer, "=") ? lexer_skip_to(&lexer, ",") : (struct str){0};
        position = starred ? ARGUMENT_LIMIT : position;
        if (name.kind != TOKEN_NAME)
            continue;
        struct value value = UNKNOWN;
        if (self && !starred)
            value = *self;
        else if (!starred)
            value = argument(arguments, position++, text_copy(scan->arena, name.text), default_value(scan, fallback));
        self = NULL;
        name_bind(scan, name.text, value);
    }
}

static struct value run_function(struct scan *scan, struct function *function, const struct value *self,
                                 const struct arguments *arguments)
{
    struct frame *caller = scan->frame;
    struct frame frame = {.module = function->module,
                          .caller = caller,
                          .outline = outline_of_body(scan->python, function->module->outline, function->header->body),
                          .scope = arena_new(scan->arena, struct scope),
                          .in_function = true,
                          .result = NONE};
    frame.scope->outer = function->scope;
    scan->frame = &frame;
    bind_parameters(scan, function, self, arguments);
    scan->frame = caller;
    function->running = true;
    uint32_t origin = scan->origin;
    scan->calls++;
    enum flow flow = run_frame(scan, &frame);
    scan->calls--;
    function->running = false;
    scan->origin = frame.result.origin ? frame.result.origin : origin;
    caller->risks += frame.risks;
    caller->import_risks += frame.import_risks;
    /* After a doubtful return, the end of the body may be reached too, and that gives None. */
    return flow == FLOW_RETURN || frame.result.kind == VALUE_NONE ? frame.result : UNKNOWN;
}

/* The callee may change any list that it is given. */
static struct value call_unseen(struct scan *scan, const struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->count; i++) {
        struct value value = arguments->values[i];
        if ((value.kind == VALUE_LIST || value.kind == VALUE_TABLE) && !value.list->tuple &&
            value.list != scan->sys_path.list) {
            value.list->open = true;
            value.list->filled = false;
        }
        if (value_is_native(value, "globals()"))
            module_open(scan->frame->module);
        if (value.kind == VALUE_FUNCTION)
            value.function->module->globals_loose = true;
    }
    scan->frame->risks++;
    return UNKNOWN;
}

static struct value call_function(struct scan *scan, struct function *function, const struct value *self,
                                  const struct arguments *arguments)
{
    if (scan->hooks.call(scan->hooks.context, scan, function->module, function->name,
                         value_string(argument(arguments, 0, "", UNKNOWN))))
        return UNKNOWN;
    bool imports = function->header->body->imports;
    const char *given = value_string(argument(arguments, 0, "", UNKNOWN));
    /* A path or a version. */
    bool matters = imports || (given && (*given == '/' || is_digit(*given))) || scan->test || scan->asked ||
                   str_has(function->name, "version") || str_has(function->name, "getattr") ||
                   (scan->site.line && text_starts(scan->site.line->text, "__getattr__"));
    bool foreign_stdlib =
        function->module->in_stdlib && function->module != scan->site.module && !str_is(function->name, "__getattr__");
    if (imports && !foreign_stdlib && !function->running && scan->calls >= CALL_DEPTH_LIMIT)
        event_note(scan, STEP_UNREAD, "imports and calls nest too deeply");
    if (function->suspends || foreign_stdlib || function->running || scan->calls >= CALL_DEPTH_LIMIT ||
        (function->calls >= CALL_LIMIT && !scan->asked) || (!matters && function->idle_calls >= IDLE_CALL_LIMIT)) {
        scan->frame->import_risks += imports && !function->suspends;
        function->module->globals_loose = true;
        scan->blind |= imports && !foreign_stdlib;
        return call_unseen(scan, arguments);
    }
    unsigned effects = scan->effects;
    /* A decorator may do anything with the function, such as catch what it raises. */
    struct doubt saved = function->wrapped ? doubt_begin(scan) : (struct doubt){0};
    struct value result = run_function(scan, function, self, arguments);
    if (function->wrapped) {
        doubt_end(scan, saved);
        result = UNKNOWN;
    }
    function->calls++;
    function->idle_calls += scan->effects == effects && !value_string(result) && !value_is_number(result);
    return result;
}

/* The names that the source holds more than once, as a function's does if anything refers to it. */
static struct map names_repeated(struct scan *scan, const struct outline *script)
{
    struct map seen = {0}, repeated = {0};
    for (struct lexer lexer = lexer_start(outline_source(scan->fs, script)); lexer.token.kind != TOKEN_END;) {
        struct token token = lexer_take(&lexer);
        if (token.kind == TOKEN_NAME)
            *map_at(scan->arena, map_get(&seen, token.text) ? &repeated : &seen, token.text) = scan;
    }
    return repeated;
}

void run_escaped_functions(struct scan *scan, struct frame *frame)
{
    struct module *script = frame->module;
    struct map repeated = script->functions.len ? names_repeated(scan, script->outline) : (struct map){0};
    struct frame *outer = scan->frame;
    scan->frame = frame;
    script->globals_loose = true;
    for (size_t i = 0; i < script->functions.len && scan->steps_left; i++) {
        struct function *function = script->functions.items[i];
        bool escapes = function->wrapped || str_starts(function->name, "__") || map_get(&repeated, function->name);
        if (function->calls || !escapes || !function->header->body->imports)
            continue;
        struct doubt saved = doubt_begin(scan);
        run_function(scan, function, NULL, &(struct arguments){.open = true});
        doubt_end(scan, saved);
    }
    scan->frame = outer;
}

static struct value instantiate(struct scan *scan, struct value class, struct arguments *arguments)
{
    scan->frame->module->globals_loose |= !class.scope->names.len;
    if (!class.scope->names.len)
        return call_unseen(scan, arguments);
    struct value instance = {VALUE_INSTANCE, .scope = arena_new(scan->arena, struct scope)};
    instance.scope->outer = class.scope;
    struct value initialiser = attribute(scan, instance, str_of("__init__"));
    if (initialiser.kind == VALUE_METHOD)
        call(scan, initialiser, str_of(""), arguments);
    return instance;
}

struct value call(struct scan *scan, struct value callee, struct str name, struct arguments *arguments)
{
    const struct native *native = callee.kind == VALUE_NATIVE ? native_named(str_of(callee.text)) : NULL;
    if (native) {
        struct value result = native->function(scan, arguments);
        scan->frame->risks += !result.kind;
        return result;
    }
    const char *directory = str_is(name, "FileFinder") ? value_string(argument(arguments, 0, "path", UNKNOWN)) : NULL;
    if (directory)
        return (struct value){VALUE_FINDER, .text = directory};
    struct value resource = str_is(name, "resource_filename") ? package_resource(scan, arguments) : UNKNOWN;
    if (resource.kind)
        return resource;
    if (str_ends(name, "Version") && str_among(name, "LooseVersion StrictVersion NumpyVersion"))
        return call(scan, value_native("version.LooseVersion"), str_of(""), arguments);
    /* cffi's own code is too involved to follow, and comes to the same. */
    if (callee.kind == VALUE_METHOD && callee.method->function && str_is(name, "dlopen") &&
        text_eq(callee.method->function->module->name, "cffi.api"))
        callee = UNKNOWN;
    struct version_test test;
    if (callee.kind == VALUE_FUNCTION && version_test_begin(scan, &test, argument(arguments, 0, "", UNKNOWN))) {
        struct value result = call_function(scan, callee.function, NULL, arguments);
        version_test_end(scan, &test);
        return result;
    }
    switch (callee.kind) {
    case VALUE_FUNCTION: return call_function(scan, callee.function, NULL, arguments);
    case VALUE_CLASS: return instantiate(scan, callee, arguments);
    case VALUE_METHOD:
        return callee.method->function ? call_function(scan, callee.method->function, &callee.method->self, arguments)
                                       : method_call(scan, callee.method->self, callee.method->name, arguments);
    default: call_unknown(scan, name, arguments); return call_unseen(scan, arguments);
    }
}
