#include "python/scan/value.h"

struct value value_list(struct arena *arena)
{
    return (struct value){VALUE_LIST, .list = arena_new(arena, struct list)};
}

struct value value_names(struct arena *arena, names texts)
{
    struct value value = value_list(arena);
    vec_each (text, texts)
        vec_push(arena, &value.list->items, value_text(*text));
    return value;
}

void list_add(struct arena *arena, struct list *list, struct value item)
{
    if (list->items.len < LIST_LIMIT)
        vec_push(arena, &list->items, item);
    else
        list->open = true;
}

void list_extend(struct arena *arena, struct list *list, struct value more)
{
    list->open |= more.kind != VALUE_LIST || more.list->open;
    if (more.kind == VALUE_LIST)
        vec_each (item, more.list->items)
            list_add(arena, list, *item);
}

names value_texts(struct arena *arena, struct value list, bool *complete)
{
    names texts = {0};
    if (list.kind == VALUE_LIST)
        vec_each (item, list.list->items)
            if (value_string(*item))
                vec_push(arena, &texts, item->text);
    if (complete && (list.kind != VALUE_LIST || list.list->open || texts.len != list.list->items.len))
        *complete = false;
    return texts;
}

enum truth value_truth(struct value value)
{
    switch (value.kind) {
    case VALUE_UNKNOWN:
    case VALUE_TABLE:
    case VALUE_INSTANCE:
    case VALUE_NATIVE:
    case VALUE_METHOD: return TRUTH_UNKNOWN;
    case VALUE_NONE: return TRUTH_NO;
    case VALUE_BOOL:
    case VALUE_INT: return value.number ? TRUTH_YES : TRUTH_NO;
    case VALUE_TEXT: return *value.text ? TRUTH_YES : TRUTH_NO;
    case VALUE_LIST:
        if (value.list->open)
            return value.list->filled ? TRUTH_YES : TRUTH_UNKNOWN;
        return value.list->items.len ? TRUTH_YES : TRUTH_NO;
    default: return TRUTH_YES;
    }
}

/* Lists within lists are not compared: one may hold itself. */
static enum truth lists_equal(const struct list *a, const struct list *b)
{
    if (a->open || b->open)
        return TRUTH_UNKNOWN;
    if (a->items.len != b->items.len)
        return TRUTH_NO;
    enum truth all = TRUTH_YES;
    for (size_t i = 0; i < a->items.len && all != TRUTH_NO; i++) {
        struct value item = a->items.items[i];
        enum truth same = item.kind == VALUE_LIST ? TRUTH_UNKNOWN : value_equal(item, b->items.items[i]);
        all = same == TRUTH_YES ? all : same;
    }
    return all;
}

enum truth value_equal(struct value a, struct value b)
{
    if (!a.kind || !b.kind || a.kind >= VALUE_METHOD || b.kind >= VALUE_METHOD)
        return TRUTH_UNKNOWN;
    if (a.kind == VALUE_NATIVE || b.kind == VALUE_NATIVE)
        return a.kind == b.kind && text_eq(a.text, b.text) ? TRUTH_YES : TRUTH_UNKNOWN;
    if (value_is_number(a) && value_is_number(b))
        return a.number == b.number ? TRUTH_YES : TRUTH_NO;
    if (a.kind != b.kind)
        return TRUTH_NO;
    if (value_string(a))
        return text_eq(a.text, b.text) ? TRUTH_YES : TRUTH_NO;
    if (a.kind == VALUE_NONE || a.list == b.list)
        return TRUTH_YES;
    return a.kind == VALUE_LIST ? lists_equal(a.list, b.list) : TRUTH_UNKNOWN;
}

const char *value_str(struct arena *arena, struct value value)
{
    return value.kind == VALUE_INT ? text_format(arena, "%lld", (long long)value.number) : value_string(value);
}

struct value *scope_get(const struct scope *scope, struct str name)
{
    return map_get(&scope->names, name);
}

void scope_set(struct arena *arena, struct scope *scope, struct str name, struct value value, bool doubt)
{
    void **slot = map_at(arena, &scope->names, name);
    struct value *old = *slot;
    if (!old)
        *slot = old = arena_new(arena, struct value);
    else if (doubt && value_equal(*old, value) != TRUTH_YES)
        value = (struct value){VALUE_UNKNOWN, .origin = value.origin && !old->origin ? value.origin : old->origin};
    *old = value;
}
