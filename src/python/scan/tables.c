/* Dictionaries, as far as packages use them to name modules and files. Flags kept in one are never trusted. */
#include "python/scan/tables.h"

struct value table_new(struct scan *scan)
{
    return (struct value){VALUE_TABLE, .list = arena_new(scan->arena, struct list)};
}

void table_set(struct scan *scan, struct list *entries, struct value key, struct value item)
{
    bool names_something = value_string(item) || item.kind == VALUE_LIST || item.kind == VALUE_TABLE;
    entries->open |= key.kind != VALUE_TEXT || entries->items.len >= LIST_LIMIT;
    if (key.kind != VALUE_TEXT || entries->items.len >= LIST_LIMIT)
        return;
    list_add(scan->arena, entries, key);
    list_add(scan->arena, entries, names_something ? item : UNKNOWN);
}

struct value table_get(const struct list *entries, struct value key, struct value fallback)
{
    if (key.kind != VALUE_TEXT || entries->open)
        return UNKNOWN;
    for (size_t i = entries->items.len; i; i -= 2)
        if (text_eq(entries->items.items[i - 2].text, key.text))
            return entries->items.items[i - 1];
    return fallback;
}

struct value table_view(struct scan *scan, const struct list *entries, struct str name)
{
    struct value view = value_list(scan->arena);
    view.list->open = entries->open;
    for (size_t i = 0; i < entries->items.len; i += 2) {
        struct value pair = value_list(scan->arena);
        list_add(scan->arena, pair.list, entries->items.items[i]);
        list_add(scan->arena, pair.list, entries->items.items[i + 1]);
        list_add(scan->arena, view.list, str_is(name, "items") ? pair : pair.list->items.items[str_is(name, "values")]);
    }
    return view;
}

struct value table_method(struct scan *scan, struct list *entries, struct str name, const struct arguments *arguments)
{
    if (str_is(name, "get"))
        return table_get(entries, argument(arguments, 0, "", UNKNOWN), argument(arguments, 1, "", NONE));
    if (str_among(name, "items keys values"))
        return table_view(scan, entries, name);
    entries->open = true;
    return UNKNOWN;
}
