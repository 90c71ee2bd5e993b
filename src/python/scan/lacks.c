#include "python/scan/lacks.h"

enum { SUSPICION_LIMIT = 256, QUESTION_LIMIT = 4096 };

/* The `raise` at which the function surely ends for this name, or NULL. With `unlisted`, no table holds the name. */
static const struct line *refusal(struct scan *scan, struct value getter, const char *name, bool unlisted)
{
    struct context outer = scan->context;
    struct arguments arguments = {.values = {value_text(name)}, .count = 1};
    scan->context = (struct context){.deferred = true, .doubt_nearby = true};
    scan->shallow = true;
    scan->asked = name;
    scan->unlisted = unlisted;
    scan->raised_at = NULL;
    call(scan, getter, str_of(""), &arguments);
    const struct line *line = scan->raising ? scan->raised_at : NULL;
    scan->raising = scan->shallow = scan->unlisted = false;
    scan->asked = NULL;
    scan->context = outer;
    return line;
}

/* A table that is made of another object's names holds what no file need spell. */
static bool consults_objects(struct scan *scan, struct value getter)
{
    const struct function *function = getter.kind == VALUE_METHOD ? getter.method->function : getter.function;
    struct str body = function_source(scan, function);
    return str_has(body, " dir(") || str_has(body, "in vars(") || str_has(body, ".__all__");
}

/* PEP 562, or the method of an object that has taken the module's place. */
static bool getter_may_serve(struct scan *scan, struct value getter, struct suspicion *suspicion)
{
    const char *name = suspicion->want->name;
    if (getter.kind != VALUE_FUNCTION && (getter.kind != VALUE_METHOD || !getter.method->function))
        return true;
    const struct line *line = refusal(scan, getter, name, false);
    if (line) {
        suspicion->refused = refusal(scan, getter, "no such name", false) != line;
        return false;
    }
    suspicion->needs_table = true;
    return !refusal(scan, getter, name, true) || consults_objects(scan, getter);
}

static bool getters_may_serve(struct scan *scan, struct suspicion *suspicion)
{
    const struct module *module = suspicion->provider;
    struct str getattr = str_of("__getattr__");
    const struct value *own = scope_get(&module->scope, getattr);
    if (own ? getter_may_serve(scan, *own, suspicion) : source_may_bind(module, getattr))
        return true;
    if (!module->stand_in.kind)
        return false;
    /* The object has attributes of its own, too. */
    bool serves = getter_may_serve(scan, attribute(scan, module->stand_in, getattr), suspicion);
    suspicion->needs_table = true;
    return serves || attribute(scan, module->stand_in, str_of("__getattribute__")).kind;
}

static const char *last_part(const char *name)
{
    return strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
}

/* It may serve any submodule. */
static bool has_own_finder(struct scan *scan, const struct module *root)
{
    vec_each (hook, scan->hook_modules) {
        struct str source = (*hook)->outline && text_eq((*hook)->root->name, root->name)
                                ? outline_source(scan->fs, (*hook)->outline)
                                : (struct str){0};
        if (!may_search(scan, source.len) || str_has(source, "meta_path.insert") ||
            str_has(source, "meta_path.append") || str_has(source, "meta_path +=") || str_has(source, "meta_path = ") ||
            str_has(source, "path_hooks"))
            return true;
    }
    return false;
}

/* In `import a.b as c`, c is whatever a calls b, which may be the function or class b of that module. */
static bool may_be_replaced(struct scan *scan, const struct module *module)
{
    struct module *parent = module_parent(scan, module);
    struct str last = str_of(last_part(module->name));
    if (!parent || !scope_get(&module->scope, last))
        return false;
    parent = module_as_read(scan, parent);
    return !parent->outline || source_may_bind(parent, last) || module_may_make(scan, parent, last);
}

/* Its user calls it, or it is spelled as a constant. */
static bool is_no_module(struct scan *scan, const struct want *want)
{
    return (strchr(want->name, '_') && !strpbrk(want->name, "abcdefghijklmnopqrstuvwxyz")) ||
           str_has(outline_source(scan->fs, want->site.file), text_format(scan->arena, "%s(", want->name));
}

static bool may_have_name(struct scan *scan, struct suspicion *suspicion)
{
    const struct want *want = suspicion->want;
    struct module *module = suspicion->provider;
    struct str name = str_of(want->name);
    bool sure = true;
    if (str_starts(name, "__") || scope_get(&module->scope, name) || scope_get(&want->provider->scope, name))
        return true;
    if (want->kind == WANT_ATTRIBUTE && may_be_replaced(scan, module))
        return true;
    if (getters_may_serve(scan, suspicion))
        return true;
    if (!suspicion->refused &&
        (module_may_make(scan, module, name) || source_quotes(outline_source(scan->fs, module->outline), name)))
        return true;
    const char *full = text_concat(scan->arena, str_of(module->name), ".", name);
    if (source_may_bind(module, name) || map_get(&scan->by_name, str_of(full)))
        return true;
    return module->file.directories.len &&
           (module_locate(scan, full, &sure).kind || finder_holds_stem(scan->python, module->file.directories, name) ||
            (!suspicion->needs_table && !suspicion->refused && has_own_finder(scan, module->root) &&
             !is_no_module(scan, want)));
}

static bool may_have_module(struct scan *scan, const struct want *want)
{
    const char *full = text_concat(scan->arena, str_of(want->provider->name), ".", str_of(want->name));
    if (map_get(&scan->by_name, str_of(full)) || hook_may_supply(scan, full) ||
        has_own_finder(scan, want->provider->root) ||
        finder_holds_stem(scan->python, want->provider->file.directories, str_of(want->name)))
        return true;
    for (struct module *package = want->provider; package; package = module_parent(scan, package)) {
        if (package_may_make_modules(scan, module_as_read(scan, package), want->name))
            return true;
        if (package == package->root)
            break;
    }
    return false;
}

/* A class's own member may hide the module of that name. */
static bool may_be_hidden(struct scan *scan, const struct want *want)
{
    static const char *const forms[] = {" def %s(", " class %s", "  %s =", "  %s:", "\t%s =", "\tdef %s("};
    struct str source = outline_source(scan->fs, want->site.file);
    for (size_t i = 0; i < countof(forms); i++)
        if (!may_search(scan, source.len) || str_has(source, text_replace(scan->arena, forms[i], "%s", want->through)))
            return true;
    return false;
}

static bool is_surely_asked(const struct scan *scan, const struct want *want)
{
    /* Code that puts a directory first on sys.path may be getting another copy of the provider. */
    return want->site.module->escapes == ALL_EXCEPTIONS && !want->site.module->failed &&
           !want->asker->root->reorders_path && scan_find(scan, want->provider->name) == want->provider;
}

/* An import hook may serve a whole subpackage from elsewhere, in place of the files that the scan has read. */
static bool may_be_redirected(struct scan *scan, struct module *module)
{
    for (; module && module != module->root; module = module_parent(scan, module))
        if (hook_spells(scan, module))
            return true;
    return false;
}

static bool is_suspect(struct scan *scan, struct suspicion *suspicion)
{
    const struct want *want = suspicion->want;
    const struct module *module = suspicion->provider;
    if (module->in_stdlib)
        return !scope_get(&want->provider->scope, str_of(want->name));
    if (module->file.kind != MODULE_SOURCE || !module->outline || module->outline->unreadable ||
        may_be_redirected(scan, want->provider))
        return false;
    /* Its source is gone through several times, and in part token by token. */
    if (!may_search(scan,
                    2 * outline_source(scan->fs, module->outline).len + outline_source(scan->fs, want->site.file).len))
        return false;
    return !(want->kind == WANT_MODULE ? may_have_module(scan, want) : may_have_name(scan, suspicion));
}

static void report(struct scan *scan, const struct want *want)
{
    if (want->through && may_be_hidden(scan, want))
        return;
    want->site.module->lacks_something = true;
    event_record(scan, (struct event){.kind = want->kind == WANT_MODULE ? STEP_NO_SUBMODULE
                                              : want->kind == WANT_NAME ? STEP_NO_NAME
                                                                        : STEP_NO_ATTRIBUTE,
                                      .name = want->provider->name,
                                      .symbol = want->name,
                                      .site = want->site});
}

void prove_lacks(struct scan *scan)
{
    struct map questions = {0};
    suspicion_list suspicions = {0};
    VEC(struct asking {
        const struct want *want;
        size_t suspicion;
    })
    askings = {0};
    for (size_t i = 0, count = scan->wants.len; i < count && questions.len < QUESTION_LIMIT; i++) {
        const struct want *want = &scan->wants.items[i];
        if (!is_surely_asked(scan, want))
            continue;
        const char *key = text_concat(scan->arena, str_of(want->provider->name),
                                      want->kind == WANT_MODULE ? "/"
                                      : want->kind == WANT_NAME ? ":"
                                                                : ".",
                                      str_of(want->name));
        size_t *place = map_get(&questions, str_of(key));
        if (!place) {
            struct suspicion suspicion = {.want = want, .provider = module_as_read(scan, want->provider)};
            place = *map_at(scan->arena, &questions, str_of(key)) = arena_new(scan->arena, size_t);
            *place = suspicions.len < SUSPICION_LIMIT && is_suspect(scan, &suspicion) ? suspicions.len : SIZE_MAX;
            if (*place != SIZE_MAX)
                vec_push(scan->arena, &suspicions, suspicion);
        }
        if (*place != SIZE_MAX)
            vec_push(scan->arena, &askings, {want, *place});
    }
    clear_if_listed(scan, suspicions);
    clear_if_patched(scan, suspicions);
    /* A scan or a search that was cut short has missed bindings. */
    vec_each (asking, askings)
        if (scan->steps_left && scan->searches_left && !suspicions.items[asking->suspicion].cleared)
            report(scan, asking->want);
}
