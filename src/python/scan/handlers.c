/* `try` and `with`: which failures the code catches, and what it does then. */
#include "python/scan/frame.h"

enum { IMPORT_ERRORS = 1u << EXCEPTION_IMPORT | 1u << EXCEPTION_NO_MODULE, BRANCH_DEPTH_LIMIT = 3 };

static enum exception exception_named(struct str name)
{
    if (str_among(name, "ImportError ModuleNotFoundError"))
        return *name.ptr == 'I' ? EXCEPTION_IMPORT : EXCEPTION_NO_MODULE;
    if (str_among(name, "OSError IOError EnvironmentError"))
        return EXCEPTION_OS;
    return str_is(name, "NameError") ? EXCEPTION_NAME : EXCEPTION_OTHER;
}

/* Those that the class of that dotted name is, or derives from. */
static unsigned classes_of(const struct scan *scan, struct str name)
{
    struct value value = resolve_quietly(scan->frame->scope, name, NULL, NULL);
    return value.kind == VALUE_CLASS ? value.scope->exceptions : 1u << exception_named(name);
}

unsigned exceptions_inherited(const struct scan *scan, struct lexer bases)
{
    unsigned classes = 1u << EXCEPTION_OTHER;
    for (; bases.token.kind == TOKEN_NAME; lexer_take(&bases)) {
        classes |= classes_of(scan, lexer_take_dotted(&bases));
        lexer_skip_to(&bases, ",");
    }
    return classes;
}

/* A package's own class is caught by its name or by that of its base, so it counts as whichever is caught here. */
enum exception exception_raised(const struct scan *scan, struct lexer after_raise, enum exception current)
{
    struct str name = after_raise.token.text;
    if (!name.len || (*name.ptr >= 'a' && *name.ptr <= 'z' && !str_has(lexer_rest(&after_raise), ".")))
        return current;
    unsigned caught = classes_of(scan, lexer_take_dotted(&after_raise)) & scan->context.caught;
    for (enum exception base = 0; base < EXCEPTION_OTHER && !(caught & 1u << EXCEPTION_OTHER); base++)
        if (caught & 1u << base)
            return base;
    return exception_named(name);
}

/* The classes that a list of exception names takes in. A variable may hold any of them. */
static unsigned classes_named(struct lexer lexer)
{
    unsigned classes = lexer.token.kind == TOKEN_END ? ALL_EXCEPTIONS : 0;
    while (lexer.token.kind != TOKEN_END && !lexer_at(&lexer, "as")) {
        struct token token = lexer_take(&lexer);
        if (token.kind != TOKEN_NAME || lexer_at(&lexer, "."))
            continue;
        enum exception exception = exception_named(token.text);
        bool variable =
            token.text.len > 3 && (*token.text.ptr < 'A' || *token.text.ptr > 'Z' || str_has(token.text, "_"));
        if (variable || str_among(token.text, "Exception BaseException StandardError"))
            return ALL_EXCEPTIONS;
        classes |= exception == EXCEPTION_IMPORT ? IMPORT_ERRORS : 1u << exception;
    }
    return classes;
}

static unsigned handled_by(const struct line *clause)
{
    struct lexer lexer = lexer_start(line_text(clause));
    lexer_take(&lexer);
    return classes_named(lexer);
}

/* The `raise` in which the block of that clause always ends, or NULL. Of an `if` it is that of the `else`. */
static const struct line *raise_at_depth(const struct outline *outline, size_t clause, unsigned depth)
{
    const struct line *lines = outline->lines.items;
    bool all_branches = false;
    for (size_t i = clause + 1, end = outline_block_end(outline, clause); i < end; i++) {
        struct str word = lexer_start(line_text(&lines[i])).token.text;
        if (str_among(word, "return continue break"))
            return NULL;
        if (lines[i].indent != lines[clause + 1].indent)
            continue;
        if (str_is(word, "raise"))
            return &lines[i];
        const struct line *inner =
            depth < BRANCH_DEPTH_LIMIT && (str_is(word, "if") || (all_branches && str_among(word, "elif else")))
                ? raise_at_depth(outline, i, depth + 1)
                : NULL;
        all_branches = inner;
        if (inner && str_is(word, "else"))
            return inner;
    }
    return NULL;
}

static const struct line *final_raise(const struct outline *outline, size_t clause)
{
    return raise_at_depth(outline, clause, 0);
}

/* A handler that raises again hands the question on to those outside it. */
static struct context context_within(const struct scan *scan, size_t first, size_t clause)
{
    const struct outline *outline = scan->frame->outline;
    struct context outer = scan->context, inner = outer;
    for (unsigned seen = 0; is_clause(outline, first, clause, "except"); clause = outline_block_end(outline, clause)) {
        unsigned classes = handled_by(&outline->lines.items[clause]) & ~seen;
        const struct line *again = final_raise(outline, clause);
        for (enum exception exception = 0; exception < EXCEPTIONS; exception++) {
            unsigned bit = 1u << exception, raised = 0;
            if (!(classes & bit))
                continue;
            if (again)
                raised =
                    1u << exception_raised(scan, lexer_start(str_drop(line_text(again), strlen("raise"))), exception);
            inner.caught = (inner.caught & ~bit) | (!again || outer.caught & raised ? bit : 0);
            inner.caught_nearby = (inner.caught_nearby & ~bit) | (!again || outer.caught_nearby & raised ? bit : 0);
        }
        seen |= classes;
    }
    return inner;
}

/* Code tries the names that a library has on each system, and only this system's is of any use to a person. */
static struct event *failure_to_blame(const struct scan *scan)
{
    struct event *failure = scan->cause, *earlier = scan->site.module->caught;
    if (!failure || !earlier || failure->kind != STEP_LIBRARY || earlier->site.line != failure->site.line)
        return failure;
    bool other_system = (text_ends(failure->name, ".dll") && !scan->fs->windows) ||
                        (text_ends(failure->name, ".dylib") && !scan->fs->macos) ||
                        (text_has(path_name(failure->name), ".so") && scan->fs->windows);
    return other_system ? earlier : failure;
}

static enum flow run_handler(struct scan *scan, size_t clause, bool sure)
{
    struct event *outer = scan->handling;
    struct lexer lexer = lexer_start(line_text(&scan->frame->outline->lines.items[clause]));
    lexer_skip_to(&lexer, "as");
    if (lexer_accept(&lexer, "as"))
        name_bind(scan, lexer.token.text, UNKNOWN);
    scan->handling = sure ? failure_to_blame(scan) : outer;
    if (sure && scan->handling && !scan->handling->origin)
        scan->handling->origin = origin_new(scan, (struct value_origin){.event = scan->handling});
    if (sure && scan->handling && scan->handling->kind != STEP_NO_MODULE)
        scan->site.module->caught = scan->handling;
    struct event *fallback_for = scan->fallback_for;
    if (sure && scan->handling && (scan->handling->kind != STEP_NO_MODULE || strchr(scan->handling->name, '.')))
        scan->fallback_for = scan->handling;
    scan->raising = false;
    enum flow flow =
        (sure ? run_block : run_perhaps)(scan, clause + 1, outline_block_end(scan->frame->outline, clause));
    scan->handling = outer;
    scan->fallback_for = fallback_for;
    return flow;
}

/* Whether the body may have raised, unseen, something that this handler takes. */
static bool may_run(const struct frame *before, const struct frame *now, unsigned classes)
{
    return (now->import_risks != before->import_risks && classes & IMPORT_ERRORS) ||
           (now->risks != before->risks && classes & ~(unsigned)IMPORT_ERRORS);
}

/* The block may have ended before it changed them. */
static void forget_flags(struct scan *scan, const struct frame *before, size_t from, unsigned classes)
{
    for (size_t i = from; i < scan->rebindings.len; i++) {
        const struct rebinding *flag = &scan->rebindings.items[i];
        if (flag->frame == scan->frame &&
            may_run(before, &(struct frame){.risks = flag->risks, .import_risks = flag->import_risks}, classes))
            flag->value->kind = VALUE_UNKNOWN;
    }
}

static enum flow run_guarded(struct scan *scan, size_t from, size_t to, unsigned classes)
{
    struct frame before = *scan->frame;
    size_t flags = scan->rebindings.len;
    scan->frame->tries++;
    enum flow flow = run_block(scan, from, to);
    scan->frame->tries--;
    forget_flags(scan, &before, flags, classes);
    if (!scan->frame->tries)
        scan->rebindings.len = flags;
    return flow;
}

/* Those that some handler takes and does not raise again. */
static unsigned classes_survived(const struct outline *outline, size_t first, size_t clause)
{
    unsigned classes = 0;
    for (; is_clause(outline, first, clause, "except"); clause = outline_block_end(outline, clause))
        classes |= final_raise(outline, clause) ? 0 : handled_by(&outline->lines.items[clause]);
    return classes;
}

enum flow run_try(struct scan *scan, size_t *index)
{
    struct frame *frame = scan->frame, before = *frame;
    const struct outline *outline = frame->outline;
    size_t first = *index, clause = outline_block_end(outline, first);
    struct context outer = scan->context;
    unsigned fileless = scan->fileless;
    scan->context = context_within(scan, first, clause);
    enum flow flow = run_guarded(scan, first + 1, clause, classes_survived(outline, first, clause));
    scan->context = outer;

    struct frame after = *frame;
    bool risky = after.import_risks != before.import_risks || scan->fileless != fileless;
    bool raised = scan->raising, handled = false, shaky = false;
    for (; is_clause(outline, first, clause, "except"); clause = outline_block_end(outline, clause)) {
        unsigned classes = handled_by(&outline->lines.items[clause]);
        if (raised && !handled && classes & 1u << scan->exception) {
            handled = true;
            flow = run_handler(scan, clause, true);
        } else if (!raised && may_run(&before, &after, classes) && !final_raise(outline, clause)) {
            shaky = true;
            frame->returned_perhaps |= flow == FLOW_RETURN;
            run_handler(scan, clause, false);
        } else if (!raised && scan->handling && risky && classes & IMPORT_ERRORS) {
            /* A fallback that may fail too leaves it open whether the first failure is survived. */
            run_handler(scan, clause, false);
        }
    }
    if (shaky && flow != FLOW_NEXT) {
        frame->left_perhaps = true;
        flow = FLOW_NEXT;
    }
    if (is_clause(outline, first, clause, "else")) {
        if (!raised && flow == FLOW_NEXT)
            flow = (shaky ? run_perhaps : run_block)(scan, clause + 1, outline_block_end(outline, clause));
        clause = outline_block_end(outline, clause);
    }
    if (is_clause(outline, first, clause, "finally")) {
        struct event *cause = scan->cause;
        enum exception exception = scan->exception;
        bool raising = scan->raising;
        scan->raising = false;
        run_block(scan, clause + 1, outline_block_end(outline, clause));
        if (raising) {
            scan->raising = true;
            scan->exception = exception;
            scan->cause = cause;
        }
        clause = outline_block_end(outline, clause);
    }
    *index = clause;
    return flow == FLOW_RAISE ? FLOW_NEXT : flow;
}

/* Only a class whose __exit__ returns something, or a generator with a handler, is seen to be able to swallow. */
static bool may_swallow(struct scan *scan, struct str callee, struct value manager)
{
    if (manager.kind == VALUE_FUNCTION && manager.function->suspends)
        return manager.function->header->body->handles;
    if (manager.kind != VALUE_CLASS && manager.kind != VALUE_INSTANCE)
        return str_has(callee, "try_import") || str_has(callee, "optional") || str_has(callee, "raises") ||
               str_has(callee, "ignor");
    struct value exit = attribute(scan, manager, str_of("__exit__"));
    const struct function *method = exit.kind == VALUE_METHOD     ? exit.method->function
                                    : exit.kind == VALUE_FUNCTION ? exit.function
                                                                  : NULL;
    return method && method->header->body->returns;
}

static bool replaces_import(struct str source)
{
    return str_has(source, "__import__") || str_has(source, "meta_path") || str_has(source, "sys.modules");
}

/* Whether the manager takes over `import`, mostly to put it off until the first use. */
static enum truth changes_imports(struct scan *scan, struct str item, struct str callee, struct value manager)
{
    const char *name = text_lower(scan->arena, text_copy(scan->arena, callee));
    if (replaces_import(item) || text_has(name, "lazy") || text_has(name, "defer") || text_has(name, "delay"))
        return TRUTH_YES;
    const struct module *home = manager.kind == VALUE_FUNCTION                           ? manager.function->module
                                : manager.kind == VALUE_CLASS                            ? manager.scope->module
                                : manager.kind == VALUE_INSTANCE && manager.scope->outer ? manager.scope->outer->module
                                                                                         : NULL;
    if (!home) {
        struct value top = name_value(scan, str_cut(&callee, '.'));
        return (top.kind == VALUE_MODULE && top.module->in_stdlib) || text_eq(name, "open") ? TRUTH_NO : TRUTH_UNKNOWN;
    }
    if (home->in_stdlib || !home->outline)
        return TRUTH_NO;
    bool generator = manager.kind == VALUE_FUNCTION && manager.function->suspends;
    struct str source = generator ? function_source(scan, manager.function) : outline_source(scan->fs, home->outline);
    if (!may_search(scan, source.len))
        return TRUTH_UNKNOWN;
    return replaces_import(source) ? TRUTH_YES : TRUTH_NO;
}

/* What is imported from a directory that was on sys.path for a while stays importable. */
static bool extends_path(struct scan *scan, struct value manager)
{
    if (manager.kind != VALUE_FUNCTION || !manager.function->suspends || manager.function->module->in_stdlib)
        return false;
    struct str source = function_source(scan, manager.function);
    return !may_search(scan, source.len) || str_has(source, "sys.path");
}

static bool holds_import(const struct outline *outline, size_t from, size_t to)
{
    for (; from < to; from++)
        if (text_starts(outline->lines.items[from].text, "import ") ||
            text_starts(outline->lines.items[from].text, "from "))
            return true;
    return false;
}

enum flow run_with(struct scan *scan, size_t *index)
{
    size_t first = *index;
    struct str header = line_text(&scan->frame->outline->lines.items[first]);
    unsigned classes = str_has(header, "suppress(") ? classes_named(lexer_start(str_after(header, "suppress("))) : 0;
    bool doubt = false;
    struct lexer items = lexer_start(header);
    lexer_take(&items);
    *index = outline_block_end(scan->frame->outline, first);
    bool imports = holds_import(scan->frame->outline, first + 1, *index);
    for (lexer_accept(&items, "("); !classes && items.token.kind != TOKEN_END; lexer_take(&items)) {
        struct str item = lexer_skip_to(&items, ",");
        struct lexer start = lexer_start(item);
        struct str callee = lexer_take_dotted(&start);
        struct value manager = evaluate(scan, callee);
        enum truth lazy = imports ? changes_imports(scan, item, callee, manager) : TRUTH_NO;
        if (extends_path(scan, manager))
            note_path_entries(scan, UNKNOWN, true);
        doubt |= lazy != TRUTH_NO || may_swallow(scan, callee, manager);
        classes |= lazy == TRUTH_YES ? ALL_EXCEPTIONS : 0;
    }
    for (struct lexer lexer = lexer_start(header); lexer.token.kind != TOKEN_END;)
        if (str_is(lexer_take(&lexer).text, "as"))
            name_bind(scan, lexer.token.text, UNKNOWN);
    struct context outer = scan->context;
    scan->context.caught |= classes;
    scan->context.caught_nearby |= classes;
    scan->frame->risks++;
    enum flow flow = doubt ? run_perhaps(scan, first + 1, *index) : run_guarded(scan, first + 1, *index, classes);
    scan->context = outer;
    scan->raising &= !(classes & 1u << scan->exception);
    return flow == FLOW_RAISE ? FLOW_NEXT : flow;
}
