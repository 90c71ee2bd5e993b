/* JSON that we read, through json-c. Every accessor takes NULL and values of the wrong type. */
#ifndef WHYLOAD_BASE_JSON_H
#define WHYLOAD_BASE_JSON_H

#include "base/text.h"

#include <json-c/json.h>

/* NULL if `text` is not JSON, or is too deep or has too many values. Give the result to json_object_put when done. */
struct json_object *json_read(struct str text);
struct json_object *json_member(struct json_object *object, const char *key);
size_t json_count(struct json_object *array);
const char *json_text(struct arena *arena, struct json_object *string);
names json_keys(struct arena *arena, struct json_object *object);

/* For files of many megabytes, of which little is wanted: these pass over values without building or checking them. */
/* The text of the first item of `*items`, which moves on. Empty at the end, or if the item is cut short. */
struct str json_take(struct str *items);
/* What lies between the brackets; `ptr` is NULL if `value` is no array. */
struct str json_items(struct str value);
/* The text of a member's value; empty if there is none. `key` must need no escapes. */
struct str json_find(struct str object, const char *key);
/* NULL if `value` is no string. */
const char *json_unquote(struct arena *arena, struct str value);

#endif
