#include "base/json.h"

#include <limits.h>

/* json-c takes most of a kilobyte for an object that is two bytes in the file. */
enum { DEPTH_LIMIT = 256, VALUE_LIMIT = 100000 };

/* Just past the string that opens at `at`; past the end if it never closes. */
static size_t string_end(struct str text, size_t at)
{
    for (at++; at < text.len && text.ptr[at] != '"'; at++)
        at += text.ptr[at] == '\\';
    return at + 1;
}

/* Marks inside strings are counted too, as a comment can hide where a string begins. */
static bool is_modest(struct str text)
{
    size_t values = 0;
    for (size_t i = 0; i < text.len && *text.ptr != '"'; i++)
        values += text.ptr[i] == ',' || text.ptr[i] == '{' || text.ptr[i] == '[';
    return values <= VALUE_LIMIT && text.len < INT_MAX;
}

struct json_object *json_read(struct str text)
{
    struct json_tokener *tokener = text.len && is_modest(text) ? json_tokener_new_ex(DEPTH_LIMIT) : NULL;
    if (!tokener)
        return NULL;
    struct json_object *value = json_tokener_parse_ex(tokener, text.ptr, (int)text.len);
    json_tokener_free(tokener);
    return value;
}

struct json_object *json_member(struct json_object *object, const char *key)
{
    struct json_object *member = NULL;
    json_object_object_get_ex(object, key, &member);
    return member;
}

size_t json_count(struct json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

const char *json_text(struct arena *arena, struct json_object *string)
{
    return json_object_is_type(string, json_type_string) ? text_copy(arena, str_of(json_object_get_string(string)))
                                                         : NULL;
}

names json_keys(struct arena *arena, struct json_object *object)
{
    names keys = {0};
    if (!json_object_is_type(object, json_type_object))
        return keys;
    struct json_object_iterator at = json_object_iter_begin(object), end = json_object_iter_end(object);
    for (; !json_object_iter_equal(&at, &end); json_object_iter_next(&at))
        vec_push(arena, &keys, text_copy(arena, str_of(json_object_iter_peek_name(&at))));
    return keys;
}

struct str json_take(struct str *items)
{
    struct str text = str_trim(*items);
    size_t at = 0, depth = 0;
    while (at < text.len && (depth || (text.ptr[at] != ',' && text.ptr[at] != ':'))) {
        char c = text.ptr[at];
        depth += c == '{' || c == '[';
        depth -= c == '}' || c == ']';
        at = c == '"' ? string_end(text, at) : at + 1;
    }
    *items = str_drop(text, at + 1);
    return str_trim(str_take(text, depth || at > text.len ? 0 : at));
}

static struct str inside(struct str value, const char *open, const char *close)
{
    value = str_trim(value);
    return str_starts(value, open) && str_ends(value, close) ? (struct str){value.ptr + 1, value.len - 2}
                                                             : (struct str){0};
}

struct str json_items(struct str value)
{
    return inside(value, "[", "]");
}

struct str json_find(struct str object, const char *key)
{
    struct str members = inside(object, "{", "}");
    for (struct str name; (name = json_take(&members)).len;) {
        struct str value = json_take(&members);
        if (name.len > 2 && str_is(inside(name, "\"", "\""), key))
            return value;
    }
    return (struct str){0};
}

const char *json_unquote(struct arena *arena, struct str value)
{
    struct json_object *string = str_starts(value, "\"") ? json_read(value) : NULL;
    const char *text = json_text(arena, string);
    json_object_put(string);
    return text;
}
