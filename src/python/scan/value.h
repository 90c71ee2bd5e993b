/* What the scan knows about a Python value. Most are unknown; the rest is what decides imports and names files. */
#ifndef WHYLOAD_PYTHON_SCAN_VALUE_H
#define WHYLOAD_PYTHON_SCAN_VALUE_H

#include "base/map.h"
#include "base/text.h"

enum { LIST_LIMIT = 1024, TEXT_LIMIT = 8192 };

enum value_kind {
    VALUE_UNKNOWN,
    VALUE_NONE,
    VALUE_BOOL,
    VALUE_INT,
    VALUE_TEXT,
    VALUE_PATH,  /* pathlib's */
    VALUE_LIST,  /* or a tuple, or a set */
    VALUE_TABLE, /* a dictionary; see tables.h */
    VALUE_MODULE,
    VALUE_SPEC,   /* a module that has been found and not imported */
    VALUE_FINDER, /* importlib's FileFinder for a directory */
    VALUE_FUNCTION,
    VALUE_CLASS,
    VALUE_INSTANCE,
    VALUE_NATIVE, /* a dotted name in the standard library that the scan models itself */
    VALUE_METHOD,
    VALUE_VERSION,       /* parsed by PEP 440 */
    VALUE_ROUGH_VERSION, /* by older rules, or from rough text: only its first three numbers count */
    VALUE_ROUGH_TEXT,    /* a version string, which may differ from `text` past its numbers */
};

struct value {
    enum value_kind kind;
    uint32_t origin; /* see struct value_origin; 0 for none */
    union {
        int64_t number;
        const char *text;
        struct list *list;
        struct module *module;
        struct function *function;
        struct scope *scope;
        const struct method *method;
    };
};

struct list {
    VEC(struct value) items;
    bool open; /* it may hold more than these, or not all of them */
    bool tuple;
    bool filled;     /* it holds something, even if it is open */
    uint32_t origin; /* of what has filled it */
    size_t path_len; /* of a copy of sys.path that was made while nothing unknown was on it: its length then */
};

struct method {
    struct value self;
    struct str name;
    struct function *function; /* NULL for a method of text, a path or a list */
};

struct scope {
    struct map names;
    struct scope *outer;
    struct module *module; /* that defines it, for a class */
    bool open;             /* it may hold names that the scan has not seen */
    unsigned exceptions;   /* of a class: the set that it belongs to */
};

enum truth { TRUTH_NO, TRUTH_YES, TRUTH_UNKNOWN };

#define UNKNOWN ((struct value){.kind = VALUE_UNKNOWN})
#define NONE ((struct value){.kind = VALUE_NONE})

static inline struct value value_bool(bool truth)
{
    return (struct value){VALUE_BOOL, .number = truth};
}

static inline struct value value_int(int64_t number)
{
    return (struct value){VALUE_INT, .number = number};
}

/* NULL gives an unknown value. */
static inline struct value value_text(const char *text)
{
    return text && strlen(text) < TEXT_LIMIT ? (struct value){VALUE_TEXT, .text = text} : UNKNOWN;
}

static inline struct value value_path(const char *text)
{
    return value_text(text).kind ? (struct value){VALUE_PATH, .text = text} : UNKNOWN;
}

static inline struct value value_native(const char *name)
{
    return (struct value){VALUE_NATIVE, .text = name};
}

static inline struct value value_module(struct module *module)
{
    return (struct value){VALUE_MODULE, .module = module};
}

static inline struct value value_of_truth(enum truth truth)
{
    return truth == TRUTH_UNKNOWN ? UNKNOWN : value_bool(truth == TRUTH_YES);
}

/* The text of a string or a path, else NULL. */
static inline const char *value_string(struct value value)
{
    return value.kind == VALUE_TEXT || value.kind == VALUE_PATH ? value.text : NULL;
}

static inline bool value_is_native(struct value value, const char *name)
{
    return value.kind == VALUE_NATIVE && text_eq(value.text, name);
}

static inline bool value_is_number(struct value value)
{
    return value.kind == VALUE_INT || value.kind == VALUE_BOOL;
}

static inline bool value_is_version(struct value value)
{
    return value.kind == VALUE_VERSION || value.kind == VALUE_ROUGH_VERSION;
}

struct value value_list(struct arena *arena);
struct value value_names(struct arena *arena, names texts);
void list_add(struct arena *arena, struct list *list, struct value item);
/* Adds the items of `more`, or leaves the list open if they are not known. */
void list_extend(struct arena *arena, struct list *list, struct value more);
/* The items that are text. `*complete` (which may be NULL) is cleared if there may be others. */
names value_texts(struct arena *arena, struct value list, bool *complete);

enum truth value_truth(struct value value);
enum truth value_equal(struct value a, struct value b);
/* What `str()` gives, or NULL. */
const char *value_str(struct arena *arena, struct value value);

/* NULL if the name is not bound in `scope` itself. */
struct value *scope_get(const struct scope *scope, struct str name);
/* Under doubt the name may keep its old value, so it is known afterwards only if the two agree. */
void scope_set(struct arena *arena, struct scope *scope, struct str name, struct value value, bool doubt);

#endif
