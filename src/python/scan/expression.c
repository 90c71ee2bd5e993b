/* Expressions, evaluated straight from their tokens. What cannot be parsed is unknown. */
#include "python/scan/tables.h"

#include <stdlib.h>

enum { NESTING_LIMIT = 40 };
enum precedence { ANY, OR, AND, NOT, COMPARISON, BIT_OR, BIT_XOR, BIT_AND, SHIFT, SUM, PRODUCT, UNARY, POWER };

struct parser {
    struct scan *scan;
    struct lexer lexer;
    bool looks_ahead; /* the text may hold a conditional or a comprehension, whose first part runs last */
    unsigned dry;     /* parsing only, with no effects */
    unsigned nesting;
};

static struct value parse_test(struct parser *p);
static struct value parse_binary(struct parser *p, enum precedence floor);

INLINE bool at(const struct parser *p, const char *text)
{
    return lexer_at(&p->lexer, text);
}

INLINE bool accept(struct parser *p, const char *text)
{
    return at(p, text) && lexer_take(&p->lexer).kind != TOKEN_END;
}

static bool at_close(const struct parser *p)
{
    return p->lexer.token.kind == TOKEN_END || at(p, ")") || at(p, "]") || at(p, "}");
}

static bool is_live(const struct parser *p)
{
    return !p->dry && !p->scan->raising;
}

/* True if all that was in the brackets has been understood. */
static bool close_bracket(struct parser *p)
{
    bool clean = at_close(p);
    if (!clean)
        lexer_skip_to(&p->lexer, "");
    lexer_take(&p->lexer);
    return clean;
}

static struct value parse_if(struct parser *p, enum truth reached, enum precedence floor)
{
    struct doubt saved = {0};
    bool doubtful = reached == TRUTH_UNKNOWN && is_live(p);
    if (doubtful)
        saved = doubt_begin(p->scan);
    p->dry += reached == TRUTH_NO;
    struct value value = floor == ANY ? parse_test(p) : parse_binary(p, floor);
    p->dry -= reached == TRUTH_NO;
    if (doubtful)
        doubt_end(p->scan, saved);
    return value;
}

static enum truth negate(enum truth truth)
{
    return truth == TRUTH_UNKNOWN ? truth : truth == TRUTH_YES ? TRUTH_NO : TRUTH_YES;
}

static struct value parse_strings(struct parser *p)
{
    const char *text = is_live(p) ? "" : NULL;
    while (p->lexer.token.kind == TOKEN_STRING) {
        struct token token = lexer_take(&p->lexer);
        const char *piece = text ? token_string(p->scan->arena, token) : NULL;
        if (piece && token_is_format_string(token))
            piece = value_string(format_braces(p->scan, piece, NULL));
        text = piece && *text ? value_string(value_text(text_concat(p->scan->arena, str_of(text), piece, str_of(""))))
                              : piece;
    }
    return value_text(text);
}

static struct value parse_number(struct parser *p)
{
    struct str text = lexer_take(&p->lexer).text;
    char digits[16] = {0}, *end;
    if (text.len >= sizeof digits)
        return UNKNOWN;
    memcpy(digits, text.ptr, text.len);
    long long number = strtoll(digits, &end, 0);
    return *end ? UNKNOWN : value_int(number);
}

static void comprehend_item(struct parser *p, struct lexer element, struct lexer filters, struct list *result)
{
    enum truth kept = result->open ? TRUTH_UNKNOWN : TRUTH_YES;
    for (p->lexer = filters; accept(p, "if") && kept != TRUTH_NO;) {
        enum truth passes = value_truth(parse_binary(p, OR));
        kept = passes == TRUTH_YES ? kept : passes;
    }
    if (kept == TRUTH_NO)
        return;
    result->open |= kept == TRUTH_UNKNOWN || !at_close(p);
    p->lexer = element;
    list_add(p->scan->arena, result, parse_if(p, result->open ? TRUTH_UNKNOWN : TRUTH_YES, ANY));
}

/* One `for` with its filters; with more, the result is left open. */
static struct value parse_comprehension(struct parser *p, struct lexer element)
{
    struct scan *scan = p->scan;
    lexer_take(&p->lexer);
    struct str target = lexer_skip_to(&p->lexer, "in");
    struct value source = accept(p, "in") ? parse_binary(p, OR) : UNKNOWN;
    source = source.kind == VALUE_TABLE ? table_view(scan, source.list, str_of("keys")) : source;
    struct lexer filters = p->lexer;
    struct value result = UNKNOWN;
    if (source.kind == VALUE_LIST && source.list->items.len <= LOOP_LIMIT) {
        struct scope *outer = scan->frame->scope;
        result = value_list(scan->arena);
        result.list->open = source.list->open;
        vec_each (item, source.list->items) {
            scan->frame->scope = arena_new(scan->arena, struct scope);
            scan->frame->scope->outer = outer;
            assign(scan, target, *item);
            comprehend_item(p, element, filters, result.list);
        }
        scan->frame->scope = outer;
    }
    p->lexer = filters;
    lexer_skip_to(&p->lexer, "");
    return result;
}

static struct value parse_element(struct parser *p, bool *comprehended)
{
    if (p->looks_ahead && is_live(p)) {
        struct lexer start = p->lexer;
        parse_if(p, TRUTH_NO, ANY);
        if ((*comprehended = at(p, "for")))
            return parse_comprehension(p, start);
        p->lexer = start;
    }
    return parse_test(p);
}

/* Items up to a closing bracket. Unless `always_list`, one item with no comma stands for itself. */
static struct value parse_items(struct parser *p, bool always_list)
{
    struct value list = UNKNOWN;
    for (bool first = true; first || (accept(p, ",") && !at_close(p)); first = false) {
        bool empty = at_close(p), starred = accept(p, "*"), comprehended = false;
        struct value item = empty ? UNKNOWN : first ? parse_element(p, &comprehended) : parse_test(p);
        if (comprehended || (first && !always_list && !empty && !at(p, ",")))
            return item;
        if (p->dry)
            continue;
        if (first) {
            list = value_list(p->scan->arena);
            list.list->tuple = !always_list;
        }
        if (starred)
            list_extend(p->scan->arena, list.list, item);
        else if (!empty)
            list_add(p->scan->arena, list.list, item);
    }
    return list;
}

/* `{name: … for …}`. Only its keys are worked out. */
static struct value parse_table_comprehension(struct parser *p, struct lexer key)
{
    struct value keys = parse_comprehension(p, key), table = table_new(p->scan);
    if (keys.kind != VALUE_LIST)
        return UNKNOWN;
    table.list->open = keys.list->open;
    vec_each (each, keys.list->items)
        table_set(p->scan, table.list, *each, UNKNOWN);
    return table;
}

/* From just past `{`. A set is read as a list. */
static struct value parse_braces(struct parser *p)
{
    struct lexer start = p->lexer;
    lexer_skip_to(&p->lexer, ": ,");
    bool is_table = at(p, ":");
    if (is_table && p->looks_ahead && is_live(p)) {
        lexer_skip_to(&p->lexer, ", for");
        if (at(p, "for"))
            return parse_table_comprehension(p, start);
    }
    p->lexer = start;
    if (!is_table)
        return at(p, "}") ? UNKNOWN : parse_items(p, true);
    struct value table = table_new(p->scan);
    do {
        struct value key = at_close(p) || p->lexer.token.kind != TOKEN_STRING ? UNKNOWN : parse_test(p);
        if (!key.kind || !accept(p, ":"))
            break;
        table_set(p->scan, table.list, key, parse_test(p));
    } while (accept(p, ","));
    return table;
}

static struct value parse_atom(struct parser *p)
{
    switch (p->lexer.token.kind) {
    case TOKEN_STRING: return parse_strings(p);
    case TOKEN_NUMBER: return parse_number(p);
    case TOKEN_NAME: {
        struct str name = lexer_take(&p->lexer).text;
        return p->dry ? UNKNOWN : name_value(p->scan, name);
    }
    default: break;
    }
    bool round = at(p, "("), curly = at(p, "{");
    if (!accept(p, "(") && !accept(p, "[") && !accept(p, "{"))
        return UNKNOWN;
    struct value value = p->dry ? UNKNOWN : curly ? parse_braces(p) : parse_items(p, !round);
    return close_bracket(p) ? value : UNKNOWN;
}

static void add_argument(struct arguments *arguments, struct str keyword, struct value value)
{
    arguments->open |= arguments->count == ARGUMENT_LIMIT;
    if (!arguments->open) {
        arguments->keywords[arguments->count] = keyword;
        arguments->values[arguments->count++] = value;
    }
}

static struct arguments parse_arguments(struct parser *p)
{
    struct arguments arguments = {0};
    for (bool first = true; !p->dry && (first || accept(p, ",")) && !at_close(p); first = false) {
        struct lexer start = p->lexer;
        struct str keyword = {0};
        bool starred = accept(p, "*") || accept(p, "**"), comprehended = false;
        if (p->lexer.token.kind == TOKEN_NAME && !starred) {
            keyword = lexer_take(&p->lexer).text;
            if (!accept(p, "=")) {
                keyword = (struct str){0};
                p->lexer = start;
            }
        }
        struct value value = first ? parse_element(p, &comprehended) : parse_test(p);
        if (starred && value.kind == VALUE_LIST && !value.list->open) {
            vec_each (item, value.list->items)
                add_argument(&arguments, keyword, *item);
        } else {
            arguments.open |= starred;
            add_argument(&arguments, keyword, value);
        }
    }
    arguments.open |= !close_bracket(p);
    return arguments;
}

static struct value parse_subscript(struct parser *p, struct value of)
{
    struct value result = UNKNOWN;
    if (is_live(p) && of.kind) {
        struct value from = at(p, ":") ? NONE : parse_test(p);
        result = !accept(p, ":") ? subscript(p->scan, of, from)
                                 : slice(p->scan, of, from, at_close(p) ? NONE : parse_test(p));
    }
    p->scan->frame->risks += !result.kind && !p->dry;
    return close_bracket(p) ? result : UNKNOWN;
}

static struct value parse_primary(struct parser *p)
{
    struct str name = p->lexer.token.text;
    struct value value = parse_atom(p);
    for (;;) {
        if (accept(p, ".")) {
            name = lexer_take(&p->lexer).text;
            struct value of = value;
            value = is_live(p) ? attribute(p->scan, of, name) : UNKNOWN;
            if (of.kind == VALUE_MODULE && !value.kind && is_live(p))
                want_name(p->scan, WANT_ATTRIBUTE, of.module, name);
        } else if (accept(p, "(")) {
            struct arguments arguments = parse_arguments(p);
            value = is_live(p) ? call(p->scan, value, name, &arguments) : UNKNOWN;
            name = (struct str){0};
        } else if (accept(p, "[")) {
            value = parse_subscript(p, value);
        } else {
            return value;
        }
    }
}

static enum precedence precedence_at(const struct parser *p)
{
    struct str text = p->lexer.token.text;
    if (p->lexer.token.kind == TOKEN_NAME)
        return at(p, "or") ? OR : at(p, "and") ? AND : at(p, "in") || at(p, "is") || at(p, "not") ? COMPARISON : ANY;
    if (p->lexer.token.kind != TOKEN_OPERATOR || strchr(",)]}:", *text.ptr))
        return ANY;
    if (str_among(text, "== != < > <= >="))
        return COMPARISON;
    return str_among(text, "+ -")          ? SUM
           : str_among(text, "* / // % @") ? PRODUCT
           : str_among(text, "<< >>")      ? SHIFT
           : str_is(text, "**")            ? POWER
           : str_is(text, "|")             ? BIT_OR
           : str_is(text, "^")             ? BIT_XOR
           : str_is(text, "&")             ? BIT_AND
                                           : ANY;
}

/* `unknown and False` is false, and `unknown or True` is true, as far as any test can tell. */
static struct value parse_logical(struct parser *p, struct value left, enum precedence level)
{
    enum truth goes_on = level == AND ? value_truth(left) : negate(value_truth(left));
    struct value right = parse_if(p, goes_on, level + 1);
    if (goes_on != TRUTH_UNKNOWN)
        return goes_on == TRUTH_YES ? right : left;
    return right.kind == VALUE_BOOL && right.number == (level == OR) ? right : UNKNOWN;
}

static struct value parse_comparisons(struct parser *p, struct value left)
{
    enum truth all = TRUTH_YES;
    while (precedence_at(p) == COMPARISON) {
        bool negated = accept(p, "not");
        struct str operator_text = lexer_take(&p->lexer).text;
        negated |= str_is(operator_text, "is") && accept(p, "not");
        struct value right = parse_binary(p, BIT_OR);
        enum truth holds = p->dry ? TRUTH_UNKNOWN : value_truth(compare(p->scan, operator_text, left, right));
        holds = negated ? negate(holds) : holds;
        all = all == TRUTH_NO || holds == TRUTH_YES ? all : holds;
        left = right;
    }
    return value_of_truth(all);
}

static struct value parse_unary(struct parser *p)
{
    if (accept(p, "not"))
        return value_of_truth(negate(value_truth(parse_binary(p, NOT))));
    if (accept(p, "-"))
        return operate(p->scan, str_of("-"), value_int(0), parse_binary(p, UNARY));
    if (accept(p, "+") || accept(p, "~") || accept(p, "await")) {
        parse_binary(p, UNARY);
        return UNKNOWN;
    }
    return parse_primary(p);
}

static struct value parse_binary(struct parser *p, enum precedence floor)
{
    if (p->nesting >= NESTING_LIMIT || !p->scan->steps_left) {
        struct str skipped = lexer_skip_to(&p->lexer, "");
        if (p->scan->steps_left && is_live(p) &&
            (str_has(skipped, "import") || str_has(skipped, "DLL") || str_has(skipped, "Library")))
            event_note(p->scan, STEP_UNREAD, "an expression nests too deeply");
        return UNKNOWN;
    }
    p->nesting++;
    p->scan->depth++;
    p->scan->steps_left--;
    struct value value = parse_unary(p);
    for (enum precedence level; (level = precedence_at(p)) >= floor;) {
        if (level == COMPARISON) {
            value = parse_comparisons(p, value);
            continue;
        }
        struct str operator_text = lexer_take(&p->lexer).text;
        value = level <= AND
                    ? parse_logical(p, value, level)
                    : operate(p->scan, operator_text, value, parse_binary(p, level == POWER ? UNARY : level + 1));
    }
    p->scan->depth--;
    p->nesting--;
    return value;
}

static struct value parse_conditional(struct parser *p)
{
    struct lexer start = p->lexer;
    struct value value = parse_if(p, p->looks_ahead ? TRUTH_NO : TRUTH_YES, OR);
    enum truth chosen = TRUTH_YES;
    struct value other = UNKNOWN;
    if (accept(p, "if")) {
        chosen = value_truth(parse_binary(p, OR));
        other = accept(p, "else") ? parse_if(p, negate(chosen), ANY) : UNKNOWN;
    }
    if (p->looks_ahead && !p->dry && chosen != TRUTH_NO) {
        struct lexer end = p->lexer;
        p->lexer = start;
        value = parse_if(p, chosen, OR);
        p->lexer = end;
    }
    return chosen == TRUTH_YES ? value : chosen == TRUTH_NO ? other : UNKNOWN;
}

/* Its calls are not followed, so in a script its body is taken as one that may run. */
static void parse_lambda(struct parser *p)
{
    struct frame *frame = p->scan->frame;
    struct scope *outer = frame->scope;
    struct lexer parameters = lexer_start(lexer_skip_to(&p->lexer, ":"));
    bool followed = frame->module->is_script && is_live(p);
    accept(p, ":");
    frame->module->globals_loose = true;
    if (followed) {
        frame->scope = arena_new(p->scan->arena, struct scope);
        frame->scope->outer = outer;
        while (parameters.token.kind != TOKEN_END)
            name_bind(p->scan, lexer_take(&parameters).text, UNKNOWN);
    }
    parse_if(p, followed ? TRUTH_UNKNOWN : TRUTH_NO, ANY);
    frame->scope = outer;
}

static struct value parse_test(struct parser *p)
{
    if (p->nesting >= NESTING_LIMIT)
        return parse_binary(p, OR);
    p->nesting++;
    struct lexer start = p->lexer;
    struct value value = UNKNOWN;
    if (accept(p, "lambda")) {
        parse_lambda(p);
    } else {
        value = parse_conditional(p);
    }
    if (accept(p, ":=")) {
        value = parse_test(p);
        if (is_live(p))
            name_bind(p->scan, start.token.text, value);
    }
    p->nesting--;
    return value;
}

struct value evaluate(struct scan *scan, struct str text)
{
    /* Most expressions are shorter than the shortest conditional. */
    bool looks_ahead = text.len >= strlen("1if 1else 1") && (str_has(text, "else") || str_has(text, "for "));
    struct parser p = {.scan = scan, .lexer = lexer_start(text), .looks_ahead = looks_ahead};
    struct value value = text.len ? parse_items(&p, false) : NONE;
    return p.lexer.token.kind == TOKEN_END ? value : UNKNOWN;
}
