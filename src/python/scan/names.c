/* Looking names and attributes up, and assigning to them. */
#include "python/scan/tables.h"

enum { TARGET_NESTING_LIMIT = 8 };

struct value *name_find(const struct scan *scan, struct str name)
{
    struct value *found = NULL;
    for (const struct scope *scope = scan->frame->scope; scope && !found; scope = scope->outer)
        found = scope_get(scope, name);
    return found;
}

/* Some function declares it global, and the scan does not follow every call. */
static bool is_volatile(const struct module *module, struct str name)
{
    if (module->outline && module->globals_loose)
        vec_each (global, module->outline->globals)
            if (str_is(name, *global))
                return true;
    return false;
}

static struct value read_value(struct scan *scan, struct value value)
{
    uint32_t origin = value.kind == VALUE_LIST && value.list->origin ? value.list->origin : value.origin;
    scan->origin = origin ? origin : scan->origin;
    return value;
}

/* Code for both Pythons asks which it is in by naming a builtin that only Python 2 has. */
static bool tests_for_python_2(const struct scan *scan, struct str name)
{
    return scan->context.caught_nearby & 1u << EXCEPTION_NAME && !scan->frame->module->scope.open &&
           str_among(name, "basestring long raw_input unichr unicode xrange") && python_at_least(scan->python, "3");
}

struct value name_value(struct scan *scan, struct str name)
{
    const struct value *found = name_find(scan, name);
    if (str_is(name, "TYPE_CHECKING"))
        return value_bool(false);
    if (found)
        return found->kind && is_volatile(scan->frame->module, name) ? UNKNOWN : read_value(scan, *found);
    if (str_is(name, "None"))
        return NONE;
    if (str_is(name, "True") || str_is(name, "False"))
        return value_bool(*name.ptr == 'T');
    if (!scan->raising && tests_for_python_2(scan, name))
        event_raise(scan, EXCEPTION_NAME);
    const struct native *builtin = native_named(name);
    return builtin ? value_native(builtin->name) : UNKNOWN;
}

/* As `have_it = True` after an import that may fail. */
static void note_rebinding(struct scan *scan, struct str name, struct value value)
{
    const struct frame *frame = scan->frame;
    struct value *old = scope_get(frame->scope, name);
    if (old && (old->kind == VALUE_NONE || value_is_number(*old)) && value_equal(*old, value) != TRUTH_YES)
        vec_push(scan->arena, &scan->rebindings, {old, frame, frame->risks, frame->import_risks});
}

void name_bind(struct scan *scan, struct str name, struct value value)
{
    if (!name.len)
        return;
    if (value.kind == VALUE_MODULE)
        scan->frame->module->uses_others = scan->frame->module->uses_others || is_foreign(scan, value.module);
    else if (!value.origin && value.kind != VALUE_FUNCTION && value.kind != VALUE_CLASS && value.kind != VALUE_NATIVE)
        value.origin = scan->origin;
    if (scan->frame->tries)
        note_rebinding(scan, name, value);
    scope_set(scan->arena, scan->frame->scope, name, value, scan->frame->doubt);
}

/* A function keeps what it knew of an outer name, and all others know nothing of it from then on. */
void run_declaration(struct scan *scan, struct str keyword, struct lexer list)
{
    for (; list.token.kind != TOKEN_END; lexer_take(&list)) {
        struct str name = str_trim(lexer_skip_to(&list, ","));
        struct value *found =
            str_is(keyword, "global") ? scope_get(&scan->frame->module->scope, name) : name_find(scan, name);
        if (!found)
            continue;
        struct value known = name_value(scan, name);
        *found = UNKNOWN;
        if (!str_is(keyword, "del"))
            name_bind(scan, name, known);
        else if (!scan->frame->doubt && scan->frame->module->is_script)
            *map_at(scan->arena, &scan->frame->scope->names, name) = NULL;
    }
}

static struct value method_of(struct scan *scan, struct value self, struct str name, struct function *function)
{
    struct method *method = arena_new(scan->arena, struct method);
    *method = (struct method){self, name, function};
    return (struct value){VALUE_METHOD, .method = method};
}

/* An instance's outer scope is its class, and a class's is its first base. */
static struct value member(struct scan *scan, struct value of, struct str name)
{
    const struct scope *scope = of.scope;
    while (scope && !scope_get(scope, name))
        scope = scope->outer;
    struct value found = scope ? *scope_get(scope, name) : UNKNOWN;
    /* Methods that the scan never sees called change flags and counters. */
    if (found.kind != VALUE_FUNCTION)
        return found.kind == VALUE_NONE || value_is_number(found) || found.kind == VALUE_LIST ||
                       found.kind == VALUE_TABLE
                   ? UNKNOWN
                   : found;
    if (found.function->is_property)
        return UNKNOWN;
    bool bound = of.kind == VALUE_INSTANCE ? scope != of.scope : found.function->is_class_method;
    return bound && !found.function->is_static ? method_of(scan, of, name, found.function) : found;
}

static struct value module_attribute(struct scan *scan, struct module *module, struct str name)
{
    struct value value = UNKNOWN;
    if (str_is(name, "TYPE_CHECKING"))
        return value_bool(false);
    if (module->in_stdlib && native_attribute(scan, module->name, name, &value))
        return value;
    if (version_function(module, name, &value))
        return value;
    const struct value *found = scope_get(&module->scope, name);
    if (found)
        return is_volatile(module, name) ? UNKNOWN : *found;
    if (!module->in_stdlib)
        note_asked(scan, module->name, name, true);
    found = scope_get(&module->scope, str_of("__getattr__"));
    struct arguments arguments = {.values = {value_text(found ? text_copy(scan->arena, name) : NULL)}, .count = 1};
    if (found && !str_starts(name, "__")) {
        /* If it does not know the name, the scan has merely missed where that was bound. */
        struct context outer = scan->context;
        scan->context.caught |= 1u << EXCEPTION_OTHER;
        scan->context.doubt |= module->scope.open;
        scan->context.doubt_nearby |= module->scope.open;
        value = call(scan, *found, name, &arguments);
        value = scan->raising ? UNKNOWN : value;
        scan->context = outer;
        scan->raising &= scan->exception != EXCEPTION_OTHER && !module->scope.open;
    }
    return value;
}

static struct value spec_attribute(struct scan *scan, struct value spec, struct str name)
{
    const struct module_file *file = &spec.module->file;
    if (str_is(name, "origin"))
        return value_text(file->path);
    if (str_is(name, "name"))
        return value_text(spec.module->name);
    if (str_is(name, "submodule_search_locations"))
        return file->directories.len ? value_names(scan->arena, file->directories) : UNKNOWN;
    return str_is(name, "loader") ? value_native("loader") : UNKNOWN;
}

static struct value list_attribute(struct scan *scan, struct value list, struct str name)
{
    /* Of the tuples with named fields, only sys.version_info is modelled. */
    if (str_among(name, "major minor micro"))
        return subscript(scan, list, value_int(str_is(name, "major") ? 0 : str_is(name, "minor") ? 1 : 2));
    return method_of(scan, list, name, NULL);
}

struct value attribute(struct scan *scan, struct value of, struct str name)
{
    struct value value = UNKNOWN;
    switch (of.kind) {
    case VALUE_MODULE:
        value = module_attribute(scan, of.module, name);
        if (name.len >= strlen("version") && (str_has(name, "ersion") || str_is(name, "VERSION")))
            value = version_of_module(scan, of.module, name, value);
        break;
    case VALUE_VERSION:
    case VALUE_ROUGH_VERSION: value = version_attribute(scan, of, name); break;
    case VALUE_NATIVE: native_attribute(scan, of.text, name, &value); break;
    case VALUE_CLASS:
    case VALUE_INSTANCE: value = member(scan, of, name); break;
    case VALUE_SPEC: value = spec_attribute(scan, of, name); break;
    case VALUE_ROUGH_TEXT:
    case VALUE_TABLE:
    case VALUE_FINDER: value = method_of(scan, of, name, NULL); break;
    case VALUE_LIST: value = list_attribute(scan, of, name); break;
    case VALUE_PATH: value = path_attribute(scan, of.text, name); /* fall through */
    case VALUE_TEXT: value = value.kind ? value : method_of(scan, of, name, NULL); break;
    default: break;
    }
    scan->frame->risks += !value.kind;
    return read_value(scan, value);
}

static void set_attribute(struct scan *scan, struct value of, struct str name, struct value value)
{
    if (of.kind == VALUE_MODULE && text_eq(of.module->name, "sys") && str_is(name, "path")) {
        if (restore_path(scan, value))
            return;
        struct value path = value_list(scan->arena);
        note_path_entries(scan, value, true);
        list_extend(scan->arena, path.list, value);
        if (path.list->open || scan->context.doubt) {
            list_extend(scan->arena, scan->sys_path.list, path);
            scan->sys_path.list->open = true;
        } else {
            scan->sys_path = path;
        }
    } else if (of.kind == VALUE_MODULE || of.kind == VALUE_CLASS || of.kind == VALUE_INSTANCE) {
        struct scope *scope = of.kind == VALUE_MODULE ? &of.module->scope : of.scope;
        scope_set(scan->arena, scope, name, value, scan->context.doubt);
    }
}

static void set_item(struct scan *scan, struct value of, struct str index, struct value value)
{
    if (value_is_native(of, "os.environ")) {
        environ_set(scan, evaluate(scan, index), value);
    } else if (value_is_native(of, "sys.modules")) {
        module_register(scan, value_string(evaluate(scan, index)), value);
    } else if (value_is_native(of, "globals()")) {
        const char *name = value_string(evaluate(scan, index));
        if (name)
            scope_set(scan->arena, &scan->frame->module->scope, str_of(name), value, scan->context.doubt_nearby);
        else
            module_open(scan->frame->module);
    } else if (of.kind == VALUE_LIST || of.kind == VALUE_TABLE) {
        if (of.list == scan->sys_path.list && str_is(index, ":") && restore_path(scan, value))
            return;
        of.list->path_len = 0;
        if (of.kind == VALUE_LIST && str_has(index, ":"))
            list_extend(scan->arena, of.list, value);
        of.list->open = true;
        of.list->filled = false;
        if (of.list == scan->sys_path.list)
            note_path_entries(scan, value, true);
    }
}

static void assign_nested(struct scan *scan, struct str target, struct value value, unsigned nesting);

static void unpack(struct scan *scan, struct str targets, struct value value, unsigned nesting)
{
    int64_t place = 0;
    if (str_has(targets, "*"))
        value = UNKNOWN;
    for (struct lexer lexer = lexer_start(targets); lexer.token.kind != TOKEN_END; lexer_take(&lexer)) {
        lexer_accept(&lexer, "*");
        assign_nested(scan, lexer_skip_to(&lexer, ","), subscript(scan, value, value_int(place++)), nesting + 1);
    }
}

static void assign_nested(struct scan *scan, struct str target, struct value value, unsigned nesting)
{
    struct lexer lexer = lexer_start(target);
    const char *start = lexer.token.text.ptr, *last = start; /* where the final attribute or subscript begins */
    struct str part = {0};
    bool comma = false;
    while (lexer.token.kind != TOKEN_END && nesting < TARGET_NESTING_LIMIT) {
        struct token token = lexer_take(&lexer);
        comma |= str_is(token.text, ",");
        part = token.text;
        if (token.kind == TOKEN_OPERATOR)
            last = token.text.ptr;
        if (str_is(token.text, "(") || str_is(token.text, "[")) {
            part = lexer_skip_to(&lexer, "");
            lexer_take(&lexer);
        }
    }
    if (!part.len)
        return;
    struct str owner = {start, (size_t)(last - start)};
    if (comma)
        unpack(scan, target, value, nesting);
    else if (!owner.len && (*start == '(' || *start == '['))
        unpack(scan, part, value, nesting);
    else if (!owner.len)
        name_bind(scan, part, value);
    else if (*last == '.')
        set_attribute(scan, evaluate(scan, owner), part, value);
    else if (*last == '[')
        set_item(scan, evaluate(scan, owner), part, value);
}

void assign(struct scan *scan, struct str target, struct value value)
{
    assign_nested(scan, target, value, 0);
}
