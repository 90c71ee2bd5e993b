/* Statements and the flow between them. */
#include "python/scan/tables.h"

static const struct line *line_at(const struct scan *scan, size_t index)
{
    return &scan->frame->outline->lines.items[index];
}

bool is_clause(const struct outline *outline, size_t first, size_t index, const char *keyword)
{
    if (index >= outline->lines.len)
        return false;
    const struct line *line = &outline->lines.items[index];
    return line->header && line->indent == outline->lines.items[first].indent && text_starts(line->text, keyword);
}

static enum flow leave_perhaps(struct scan *scan, enum flow flow)
{
    scan->frame->left_perhaps |= flow != FLOW_NEXT && flow != FLOW_RAISE;
    scan->frame->returned_perhaps |= flow == FLOW_RETURN;
    return FLOW_NEXT;
}

enum flow run_perhaps(struct scan *scan, size_t from, size_t to)
{
    struct doubt saved = doubt_begin(scan);
    enum flow flow = run_block(scan, from, to);
    doubt_end(scan, saved);
    return leave_perhaps(scan, flow);
}

static enum flow run_last_resort(struct scan *scan, size_t from, size_t to)
{
    struct doubt saved = doubt_begin(scan);
    scan->context.last_resort = true;
    enum flow flow = run_block(scan, from, to);
    doubt_end(scan, saved);
    return leave_perhaps(scan, flow);
}

static enum flow run_if(struct scan *scan, size_t *index)
{
    const struct outline *outline = scan->frame->outline;
    size_t first = *index;
    enum flow flow = FLOW_NEXT;
    enum truth reached = TRUTH_YES;
    uint32_t outer = scan->context.tested, tested = 0;
    do {
        size_t clause = *index;
        *index = outline_block_end(outline, clause);
        if (reached == TRUTH_NO || scan->raising)
            continue;
        struct lexer lexer = lexer_start(line_text(scan->site.line = line_at(scan, clause)));
        struct doubt saved = reached == TRUTH_UNKNOWN ? doubt_begin(scan) : (struct doubt){0};
        enum truth holds =
            str_is(lexer_take(&lexer).text, "else") ? TRUTH_YES : value_truth(evaluate(scan, lexer_rest(&lexer)));
        if (reached == TRUTH_UNKNOWN)
            doubt_end(scan, saved);
        tested = scan->origin ? scan->origin : tested;
        if (holds == TRUTH_NO || scan->raising)
            continue;
        scan->context.tested = tested;
        if (reached == TRUTH_YES && holds == TRUTH_YES)
            flow = run_block(scan, clause + 1, *index);
        else if (is_last_resort(scan, first, clause))
            flow = run_last_resort(scan, clause + 1, *index);
        else
            flow = run_perhaps(scan, clause + 1, *index);
        scan->context.tested = outer;
        scan->origin = 0;
        reached = holds == TRUTH_YES ? TRUTH_NO : TRUTH_UNKNOWN;
    } while (is_clause(outline, first, *index, "el"));
    return flow;
}

static enum flow run_turn(struct scan *scan, size_t header, struct str target, struct value item, bool sure)
{
    size_t end = outline_block_end(scan->frame->outline, header);
    /* Whether or not the loop runs, its body sees this item. */
    bool doubt = scan->frame->doubt;
    scan->frame->doubt = false;
    if (target.len)
        assign(scan, target, item);
    scan->frame->doubt = doubt;
    enum flow flow = (sure && !scan->frame->left_perhaps ? run_block : run_perhaps)(scan, header + 1, end);
    /* After a doubtful `continue`, a `break` may not be reached. */
    return scan->frame->left_perhaps && !scan->raising ? leave_perhaps(scan, flow) : flow;
}

static bool may_load(const struct outline *outline, size_t header)
{
    for (size_t i = header + 1, end = outline_block_end(outline, header); i < end; i++)
        if (text_has(outline->lines.items[i].text, "import") || text_has(outline->lines.items[i].text, "DLL(") ||
            text_has(outline->lines.items[i].text, "Library("))
            return true;
    return false;
}

/* A loop over something unknown is taken once, under doubt. */
static enum flow run_loop(struct scan *scan, size_t *index, struct lexer lexer)
{
    struct frame *frame = scan->frame;
    size_t header = *index;
    struct str target = {0};
    if (str_is(lexer_take(&lexer).text, "for")) {
        target = lexer_skip_to(&lexer, "in");
        lexer_take(&lexer);
    }
    struct value source = evaluate(scan, lexer_rest(&lexer));
    source = source.kind == VALUE_TABLE ? table_view(scan, source.list, str_of("keys")) : source;
    bool listed = target.len && source.kind == VALUE_LIST &&
                  (source.list->items.len <= LOOP_LIMIT || may_load(frame->outline, header));
    bool whole = listed ? !source.list->open : value_truth(source) == TRUTH_NO;
    bool left_before = frame->left_perhaps;
    enum flow flow = FLOW_NEXT;
    frame->left_perhaps = false;
    for (size_t i = 0, count = listed ? source.list->items.len : 0; i < count && !scan->raising; i++) {
        flow = run_turn(scan, header, target, source.list->items.items[i], whole);
        if (flow != FLOW_NEXT && flow != FLOW_CONTINUE)
            break;
        flow = FLOW_NEXT;
    }
    if (!whole && !scan->raising)
        run_turn(scan, header, target, UNKNOWN, false);
    if (target.len && (frame->doubt || frame->left_perhaps) && !scan->raising)
        assign(scan, target, UNKNOWN);
    *index = outline_block_end(frame->outline, header);
    if (is_clause(frame->outline, header, *index, "else")) {
        size_t clause = *index;
        *index = outline_block_end(frame->outline, clause);
        if (flow == FLOW_NEXT && !scan->raising)
            flow = (frame->left_perhaps ? run_perhaps : run_block)(scan, clause + 1, *index);
    }
    frame->left_perhaps = left_before || frame->returned_perhaps;
    return flow == FLOW_BREAK ? FLOW_NEXT : flow;
}

static enum flow run_compound(struct scan *scan, size_t *index)
{
    size_t header = *index;
    struct lexer lexer = lexer_start(line_text(line_at(scan, header)));
    if (line_at(scan, header)->body)
        define_function(scan, header);
    else if (lexer_at(&lexer, "class"))
        define_class(scan, header);
    else if (lexer_at(&lexer, "if"))
        return run_if(scan, index);
    else if (lexer_at(&lexer, "try"))
        return run_try(scan, index);
    else if (lexer_at(&lexer, "for") || lexer_at(&lexer, "while"))
        return run_loop(scan, index, lexer);
    else if (lexer_at(&lexer, "with"))
        return run_with(scan, index);
    else
        run_perhaps(scan, header + 1, outline_block_end(scan->frame->outline, header));
    *index = outline_block_end(scan->frame->outline, header);
    return FLOW_NEXT;
}

static enum flow run_return(struct scan *scan, struct str text)
{
    struct value value = evaluate(scan, text);
    struct frame *frame = scan->frame;
    frame->result = frame->returned_perhaps && value_equal(frame->result, value) != TRUTH_YES ? UNKNOWN : value;
    if (value.kind != VALUE_MODULE)
        frame->result.origin = scan->origin ? scan->origin : scan->context.tested;
    return FLOW_RETURN;
}

/* No builtin looks like this, so code that names one alone is asking whether a build script has set it. */
static void run_bare_name(struct scan *scan, struct str name)
{
    name_value(scan, name);
    if (name_find(scan, name) || scan->raising)
        return;
    bool marker = str_starts(name, "__") && name.len > 2 && name.ptr[2] >= 'A' && name.ptr[2] <= 'Z';
    if (marker && scan->context.caught_nearby & 1u << EXCEPTION_NAME)
        event_raise(scan, EXCEPTION_NAME);
    else
        scan->frame->risks++;
}

static bool is_assignment(struct token token)
{
    struct str text = token.text;
    return token.kind == TOKEN_OPERATOR && text.ptr[text.len - 1] == '=' && !str_among(text, "== != <= >= :=");
}

static void run_augmented(struct scan *scan, struct str target, struct str operator_text, struct str source)
{
    struct value old = evaluate(scan, target), more = evaluate(scan, source);
    if (old.kind == VALUE_LIST && !old.list->tuple && str_is(operator_text, "+")) {
        struct arguments arguments = {.values = {more}, .count = 1};
        method_call(scan, old, str_of("extend"), &arguments);
    } else {
        assign(scan, target, operate(scan, operator_text, old, more));
    }
}

static void run_assignment(struct scan *scan, struct lexer lexer)
{
    struct str targets[4], whole = lexer_rest(&lexer);
    size_t count = 0;
    struct lexer source = lexer;
    while (count < countof(targets) && memchr(source.token.text.ptr, '=', lexer_rest(&source).len)) {
        struct str target = lexer_skip_to(&lexer, "= : += -= *= /= //= %= |= &= ^= <<= >>= **= lambda");
        if (!count && lexer_accept(&lexer, ":"))
            want_in_annotation(scan, lexer_skip_to(&lexer, "="));
        if (lexer.token.kind == TOKEN_END || !is_assignment(lexer.token))
            break;
        struct str sign = lexer_take(&lexer).text;
        if (sign.len > 1) {
            run_augmented(scan, target, str_take(sign, sign.len - 1), lexer_rest(&lexer));
            return;
        }
        targets[count++] = target;
        source = lexer;
    }
    struct value value = evaluate(scan, count ? lexer_rest(&source) : whole);
    /* An empty list that outlives the statement is a registry, filled by calls that the scan may not follow. */
    if (value.kind == VALUE_LIST && !value.list->items.len && !value.list->tuple && !scan->frame->in_function)
        value.list->open = true;
    for (size_t i = 0; i < count && !scan->raising; i++)
        assign(scan, targets[i], value);
}

/* PEP 810. An import under `try`, or in a function, is never lazy. */
static bool is_listed_lazy(struct scan *scan, struct lexer after_keyword)
{
    const struct value *listed = scope_get(&scan->frame->module->scope, str_of("__lazy_modules__"));
    if (!listed || !python_at_least(scan->python, "3.15") || scan->frame->in_function || scan->context.caught_nearby)
        return false;
    const char *name =
        absolute_name(scan, text_copy(scan->arena, lexer_take_dotted(&after_keyword)), scan->frame->module->package);
    return value_truth(compare(scan, str_of("in"), value_text(name), *listed)) != TRUTH_NO;
}

/* A lazy import happens at the first use of its name, if there is one. */
static void run_import_statement(struct scan *scan, struct lexer lexer, bool lazy)
{
    struct doubt saved = lazy ? doubt_begin(scan) : (struct doubt){0};
    /* The import of its own module goes on without it. */
    scan->context.caught |= lazy ? ALL_EXCEPTIONS : 0;
    if (str_is(lexer_take(&lexer).text, "from"))
        run_from_import(scan, &lexer);
    else
        run_import(scan, &lexer);
    if (lazy)
        doubt_end(scan, saved);
}

/* The outline keeps only those that speak of a version. */
static void run_assert(struct scan *scan, struct lexer condition)
{
    uint32_t outer = scan->context.tested;
    enum truth holds = value_truth(evaluate(scan, lexer_skip_to(&condition, ",")));
    scan->frame->risks += holds != TRUTH_YES;
    if (holds != TRUTH_NO || scan->raising || !scan->origin ||
        environment_nonempty(scan->environment, "PYTHONOPTIMIZE"))
        return;
    scan->context.tested = scan->origin;
    event_raise(scan, EXCEPTION_OTHER);
    scan->context.tested = outer;
}

static enum flow run_simple(struct scan *scan, const struct line *line)
{
    struct lexer lexer = lexer_start(line_text(line)), start = lexer;
    struct token first = lexer_take(&lexer);
    if (str_is(first.text, "from") || str_is(first.text, "import")) {
        run_import_statement(scan, start, is_listed_lazy(scan, lexer));
    } else if (str_is(first.text, "lazy") && (lexer_at(&lexer, "from") || lexer_at(&lexer, "import"))) {
        run_import_statement(scan, lexer, true);
    } else if (str_is(first.text, "return")) {
        return run_return(scan, lexer_rest(&lexer));
    } else if (str_is(first.text, "break") || str_is(first.text, "continue")) {
        return *first.text.ptr == 'b' ? FLOW_BREAK : FLOW_CONTINUE;
    } else if (str_is(first.text, "raise")) {
        if (lexer_at(&lexer, "SystemExit"))
            evaluate(scan, lexer_rest(&lexer));
        if (scan->raising)
            return FLOW_RAISE;
        event_raise(scan, exception_raised(scan, lexer, scan->exception));
        if (!scan->raising && scan->frame->in_function)
            return run_return(scan, str_of("..."));
    } else if (str_is(first.text, "assert")) {
        run_assert(scan, lexer);
    } else if (str_is(first.text, "type") && lexer.token.kind == TOKEN_NAME) {
        name_bind(scan, lexer.token.text, UNKNOWN); /* PEP 695: its value is worked out when it is asked for */
    } else if (first.kind == TOKEN_NAME && lexer.token.kind == TOKEN_END) {
        run_bare_name(scan, first.text);
    } else if (str_among(first.text, "del global nonlocal")) {
        run_declaration(scan, first.text, lexer);
    } else if (first.kind != TOKEN_END && !str_is(first.text, "@") &&
               (!str_is(first.text, "print") || str_is(lexer.token.text, "("))) {
        run_assignment(scan, start);
    }
    return FLOW_NEXT;
}

/* A loop repeats a statement's reading and all that it allocates. */
static void pay_for(struct scan *scan, const struct line *line)
{
    size_t steps = 1 + line->len / 64;
    scan->steps_left =
        steps < scan->steps_left && scan->arena->total < scan->memory_limit ? scan->steps_left - steps : 0;
}

enum flow run_block(struct scan *scan, size_t from, size_t to)
{
    enum flow flow = FLOW_NEXT;
    if (scan->depth >= SCAN_DEPTH_LIMIT) {
        event_note(scan, STEP_UNREAD, "imports and calls nest too deeply");
        return flow;
    }
    scan->depth++;
    for (size_t index = from; index < to && flow == FLOW_NEXT && scan->steps_left;) {
        if ((scan->frame->left_perhaps && !scan->frame->doubt) || (scan->restarted && !scan->context.doubt)) {
            flow = run_perhaps(scan, index, to);
            break;
        }
        const struct line *line = scan->site.line = line_at(scan, index);
        pay_for(scan, line);
        scan->origin = scan->handling && !line->header ? scan->handling->origin : 0;
        if (line->header) {
            flow = run_compound(scan, &index);
        } else {
            flow = run_simple(scan, line);
            index++;
        }
        flow = scan->raising ? FLOW_RAISE : flow;
    }
    scan->depth--;
    return flow;
}

enum flow run_frame(struct scan *scan, struct frame *frame)
{
    struct frame *outer = scan->frame;
    struct site site = scan->site;
    scan->frame = frame;
    scan->site.file = frame->module->outline;
    enum flow flow = run_block(scan, 0, frame->outline->lines.len);
    scan->frame = outer;
    scan->site = site;
    return flow;
}
