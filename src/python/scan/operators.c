/* Python's operators, on the few kinds of value that the scan knows. */
#include "python/scan/tables.h"

static struct value operate_on_numbers(struct str operator_text, int64_t a, int64_t b)
{
    int64_t result = 0;
    if (operator_text.len != 1)
        return (str_is(operator_text, "**") && a == 2 && b >= 0 && b < 63) ? value_int((int64_t)1 << b) : UNKNOWN;
    switch (*operator_text.ptr) {
    case '+': return __builtin_add_overflow(a, b, &result) ? UNKNOWN : value_int(result);
    case '-': return __builtin_sub_overflow(a, b, &result) ? UNKNOWN : value_int(result);
    case '*': return __builtin_mul_overflow(a, b, &result) ? UNKNOWN : value_int(result);
    case '|': return value_int(a | b);
    case '&': return value_int(a & b);
    default: return UNKNOWN;
    }
}

struct value operate(struct scan *scan, struct str operator_text, struct value a, struct value b)
{
    struct arena *arena = scan->arena;
    if (value_is_number(a) && value_is_number(b))
        return operate_on_numbers(operator_text, a.number, b.number);
    if (str_is(operator_text, "+") && a.kind == VALUE_TEXT && b.kind == VALUE_TEXT)
        return value_text(text_concat(arena, str_of(a.text), b.text, str_of("")));
    bool joins_sets = str_is(operator_text, "|");
    if ((joins_sets || str_is(operator_text, "+")) && (a.kind == VALUE_LIST || b.kind == VALUE_LIST)) {
        struct value sum = value_list(arena);
        sum.list->open = joins_sets;
        list_extend(arena, sum.list, a);
        list_extend(arena, sum.list, b);
        return sum;
    }
    /* A test times a list adds the list or nothing, as setuptools does to sys.path. */
    if (str_is(operator_text, "*") && b.kind == VALUE_LIST && (a.kind == VALUE_BOOL || !a.kind)) {
        struct value product = value_list(arena);
        product.list->open = !a.kind;
        if (value_truth(a) != TRUTH_NO)
            list_extend(arena, product.list, b);
        return product;
    }
    if (str_is(operator_text, "*") && a.kind == VALUE_LIST && b.kind == VALUE_INT && b.number < LOOP_LIMIT) {
        struct value product = value_list(arena);
        for (int64_t i = 0; i < b.number; i++)
            list_extend(arena, product.list, a);
        return product;
    }
    if (str_is(operator_text, "/") && value_string(a) && value_string(b))
        return value_path(path_join(arena, a.text, b.text));
    return str_is(operator_text, "%") && a.kind == VALUE_TEXT ? format_percent(scan, a.text, b) : UNKNOWN;
}

static bool order_of_scalars(struct value a, struct value b, int *order)
{
    if (value_is_number(a) && value_is_number(b))
        *order = (a.number > b.number) - (a.number < b.number);
    else if (a.kind == VALUE_TEXT && b.kind == VALUE_TEXT)
        *order = strcmp(a.text, b.text);
    else
        return false;
    return true;
}

static bool order_of(struct value a, struct value b, int *order)
{
    if (a.kind != VALUE_LIST || b.kind != VALUE_LIST)
        return order_of_scalars(a, b, order);
    size_t a_len = a.list->items.len, b_len = b.list->items.len;
    if (a.list->open || b.list->open)
        return false;
    for (size_t i = 0; i < a_len && i < b_len; i++) {
        if (!order_of_scalars(a.list->items.items[i], b.list->items.items[i], order))
            return false;
        if (*order)
            return true;
    }
    *order = (a_len > b_len) - (a_len < b_len);
    return true;
}

static struct value native_contains(struct scan *scan, const char *container, const char *item)
{
    if (text_eq(container, "os.environ")) {
        struct value found = environ_get(scan, value_text(item), NONE);
        return found.kind ? value_bool(found.kind != VALUE_NONE) : UNKNOWN;
    }
    if (text_eq(container, "sys.builtin_module_names")) {
        if (text_among(item, "posix nt __pypy__"))
            return value_bool(text_eq(item, scan->fs->windows ? "nt" : "posix"));
        return map_get(&scan->python->builtin_modules, str_of(item)) ? value_bool(true) : UNKNOWN;
    }
    if (!text_eq(container, "sys.modules"))
        return UNKNOWN;
    /* Absence proves little, as the scan does not see every import: only at the start, and of a package that is not
     * standard. */
    const struct module *module = scan_find(scan, item);
    if (!module && !scan->blind && !scan->in_script && !scan->digests && scan->site.module->imported_at.module &&
        !scan->site.module->imported_at.module->file.path && *item != '_' && !strchr(item, '.') &&
        !map_get(&scan->python->builtin_modules, str_of(item)) &&
        !finder_find(scan->python, scan->python->stdlib_directories, str_of(item)).kind)
        return value_bool(false);
    return module && module->escapes ? value_bool(true) : UNKNOWN;
}

static struct value contains(struct scan *scan, struct value container, struct value item)
{
    if (container.kind == VALUE_TEXT && item.kind == VALUE_TEXT)
        return value_bool(text_has(container.text, item.text));
    if (value_is_native(container, "globals()") && item.kind == VALUE_TEXT && item.text == scan->asked)
        return value_bool(false);
    if (container.kind == VALUE_NATIVE && item.kind == VALUE_TEXT)
        return native_contains(scan, container.text, item.text);
    if (container.kind == VALUE_TABLE && item.kind == VALUE_TEXT && !container.list->open)
        return value_bool(table_get(container.list, item, NONE).kind != VALUE_NONE);
    if (container.kind != VALUE_LIST || container.list->open)
        return item.kind == VALUE_TEXT && item.text == scan->asked && scan->unlisted ? value_bool(false) : UNKNOWN;
    enum truth any = TRUTH_NO;
    vec_each (member, container.list->items) {
        enum truth same = value_equal(*member, item);
        any = any == TRUTH_YES || same == TRUTH_NO ? any : same;
    }
    return value_of_truth(any);
}

struct value compare(struct scan *scan, struct str operator_text, struct value a, struct value b)
{
    int order = 0;
    if (str_is(operator_text, "in"))
        return contains(scan, b, a);
    bool versions = version_order(scan, a, b, &order);
    if (versions && str_among(operator_text, "== !="))
        return value_bool(!order == str_is(operator_text, "=="));
    if (str_among(operator_text, "== != is")) {
        enum truth same = value_equal(a, b);
        if (same == TRUTH_UNKNOWN && ((a.kind && b.kind == VALUE_NONE && a.kind != VALUE_METHOD)))
            same = TRUTH_NO;
        return same == TRUTH_UNKNOWN ? UNKNOWN : value_bool((same == TRUTH_YES) != str_is(operator_text, "!="));
    }
    if (!operator_text.len || !(versions || order_of(a, b, &order)))
        return UNKNOWN;
    return value_bool(order ? (order < 0) == (*operator_text.ptr == '<') : operator_text.len == 2);
}

struct value subscript(struct scan *scan, struct value of, struct value index)
{
    if (value_is_native(of, "os.environ"))
        return environ_get(scan, index, UNKNOWN);
    if (value_is_native(of, "sys.modules") && index.kind == VALUE_TEXT) {
        const struct value *module = map_get(&scan->by_name, str_of(index.text));
        return module ? *module : UNKNOWN;
    }
    if (value_is_native(of, "globals()") && index.kind == VALUE_TEXT && index.text == scan->asked)
        event_raise(scan, EXCEPTION_OTHER);
    if (of.kind == VALUE_TABLE)
        return table_get(of.list, index, UNKNOWN);
    if (index.kind != VALUE_INT || of.kind != VALUE_LIST || of.list->open)
        return UNKNOWN;
    int64_t count = (int64_t)of.list->items.len, place = index.number < 0 ? index.number + count : index.number;
    return place >= 0 && place < count ? of.list->items.items[place] : UNKNOWN;
}

static size_t bound(struct value limit, size_t count, size_t fallback)
{
    if (limit.kind == VALUE_NONE)
        return fallback;
    int64_t place = limit.number < 0 ? limit.number + (int64_t)count : limit.number;
    return place < 0 ? 0 : (uint64_t)place > count ? count : (size_t)place;
}

struct value slice(struct scan *scan, struct value of, struct value from, struct value to)
{
    if ((from.kind != VALUE_INT && from.kind != VALUE_NONE) || (to.kind != VALUE_INT && to.kind != VALUE_NONE))
        return UNKNOWN;
    if (of.kind == VALUE_TEXT) {
        struct str text = str_of(of.text);
        struct str part = str_drop(str_take(text, bound(to, text.len, text.len)), bound(from, text.len, 0));
        return value_text(text_copy(scan->arena, part));
    }
    if (of.kind != VALUE_LIST)
        return UNKNOWN;
    if (from.kind == VALUE_NONE && to.kind == VALUE_NONE)
        return copy_list(scan, of);
    struct value part = value_list(scan->arena);
    size_t count = of.list->items.len;
    part.list->open = of.list->open;
    for (size_t i = bound(from, count, 0); i < bound(to, count, count); i++)
        list_add(scan->arena, part.list, of.list->items.items[i]);
    return part;
}
