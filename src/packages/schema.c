/* The keys of a package file. Whatever passes here can be interpreted. */
#include "packages/query.h"

enum shape {
    WORD,   /* a text without placeholders */
    WORDS,  /* or a list of them */
    NUMBER, /* a small one */
    VALUE,  /* a text with placeholders, a mapping with a reader, or a list of values */
    CONDITIONS,
    MOMENTS,
    NAMED_VALUES,
    ASSIGNMENTS, /* a mapping of any names to values */
    SETTINGS,    /* that, or a value */
    ENTRY,
    ENTRIES,
};

enum role { OPTIONAL, REQUIRED, ONE_OF, AT_MOST_ONE_OF };

struct key {
    const char *names;
    enum shape shape;
    enum role role;
    const char *choices;    /* for a text that is one of a few words */
    const struct key *keys; /* of an entry; the last has no names */
};

static const char flag[] = "true false";

static const struct key value_keys[] = {
    {"when unless", CONDITIONS},
    {"text in file program loaded linked installed requires nearest all", VALUE, ONE_OF},
    {"assigned quoted string", VALUE},
    {"after search of among as", VALUE},
    {"pick", WORD, .choices = "first last all"},
    {"real dotted", WORD, .choices = flag},
    {"fields up", NUMBER},
    {0},
};

static const struct key build_keys[] = {
    {"when unless", CONDITIONS},
    {"vendor", VALUE, REQUIRED, "nvidia amd intel apple cpu other unused unknown"},
    {"toolkit cudnn least_gpu least_system architectures kernels", VALUE},
    {0},
};

static const struct key compiler_keys[] = {
    {"roots libdevice ptxas newer_ptxas newer_from", VALUE},
    {"essential shipped driver_assembles driver_links", VALUE, .choices = flag},
    {"xla", VALUE, .choices = "path-first flag-first root-first"},
    {0},
};

static const struct key load_keys[] = {
    {"when unless", CONDITIONS},
    {"at", MOMENTS},
    {"open one_of import dll_directories set_dll_directory prepend_path pathfinder retry_after_preload rocm_sdk", VALUE,
     AT_MOST_ONE_OF},
    {"assume_call", WORD, AT_MOST_ONE_OF},
    {"compiler", ENTRY, AT_MOST_ONE_OF, .keys = compiler_keys},
    {"stop", WORD, AT_MOST_ONE_OF, "true"},
    {"search from install index otherwise", VALUE},
    {"error for listed_in or_import", WORD},
    {"failure", WORD, .choices = "error warning ignored note"},
    {"global shipped", WORD, .choices = flag},
    {"dll_search", WORD, .choices = "safe safe-then-path altered"},
    {0},
};

static const struct key compile_keys[] = {
    {"when unless", CONDITIONS},
    {"like", WORD},
    {"needed", VALUE, .choices = "on-request usually always"},
    {"product host host_variable standard root root_variable gpu_compiler gpu_host bounds", VALUE},
    {"headers usual_headers link_name targets_variable known_targets driver_variable", VALUE},
    {"python_headers ninja same_major headers_by_search", VALUE, .choices = flag},
    {0},
};

static const struct key gpu_build_keys[] = {
    {"when unless", CONDITIONS},
    {"summary install remove index find_links conda", VALUE},
    {"from_source", WORD, .choices = flag},
    {0},
};

static const struct key wheel_keys[] = {
    {"when unless", CONDITIONS},
    {"url index find_links", VALUE, ONE_OF},
    {"requirement", VALUE},
    {0},
};

static const struct key source_keys[] = {
    {"when unless", CONDITIONS},
    {"isolation", WORD, .choices = flag},
    {"requires url", VALUE},
    {"variables", ASSIGNMENTS},
    {"settings", SETTINGS},
    {"gigabytes_per_job", NUMBER},
    {0},
};

static const struct key test_keys[] = {
    {"when unless", CONDITIONS},
    {"name run", WORD, REQUIRED},
    {"needs", WORD, .choices = "gpu mps nothing compile"},
    {0},
};

static const struct key conda_keys[] = {{"name", WORD}, {"one_build", WORD, .choices = flag}, {0}};
static const struct key export_keys[] = {{"directory", WORD}, {"libraries", WORDS}, {0}};
static const struct key abi_keys[] = {
    {"major", NUMBER, REQUIRED},
    {"error marker new old", WORD, REQUIRED},
    {"size_marker size_error", WORD},
    {0},
};
static const struct key limit_keys[] = {{"versions needs error", WORD, REQUIRED}, {0}};

static const struct key file_keys[] = {
    {"format title", WORD, REQUIRED},
    {"error outcome releases per_toolkit", WORD},
    {"distributions parts import_warnings caches test_variables", WORDS},
    {"gpu", WORD, .choices = "expected optional none"},
    {"helper", WORD, .choices = flag},
    {"order", NUMBER},
    {"systems", WORDS, .choices = "linux windows"},
    {"traits", WORDS, .choices = "exact-toolkit compiles-kernels cpu-device"},
    {"directory distribution version install", VALUE},
    {"values", NAMED_VALUES},
    {"conda", ENTRY, .keys = conda_keys},
    {"exports", ENTRY, .keys = export_keys},
    {"abi", ENTRY, .keys = abi_keys},
    {"limits", ENTRIES, .keys = limit_keys},
    {"builds", ENTRIES, .keys = build_keys},
    {"loads", ENTRIES, .keys = load_keys},
    {"compile", ENTRIES, .keys = compile_keys},
    {"gpu_build", ENTRIES, .keys = gpu_build_keys},
    {"wheels", ENTRIES, .keys = wheel_keys},
    {"source", ENTRIES, .keys = source_keys},
    {"tests", ENTRIES, .keys = test_keys},
    {0},
};

/* A key that means something only beside one of some others. */
static const struct {
    const char *key, *beside;
} companions[] = {
    {"assigned", "in"},
    {"quoted", "in"},
    {"string", "in"},
    {"in", "assigned quoted string after"},
    {"pick", "file"},
    {"real", "program"},
    {"of", "requires"},
    {"size_marker", "size_error"},
    {"among", "nearest"},
    {"nearest", "among"},
    {"listed_in", "retry_after_preload"},
    {"retry_after_preload", "listed_in"},
    {"assume_call", "or_import"},
    {"or_import", "assume_call"},
    {"otherwise", "pathfinder"},
    {"search", "file open one_of"},
};

static const char tests[] = "file installed loaded finds asked mentioned", file_tests[] = "contains links";

struct checker {
    struct machine *machine;
    struct arena *arena;
    const struct node *values;
    const struct node *defining; /* the named value in hand, which may use only those above it; or NULL */
    struct yaml_problem *problem;
};

PRINTF_LIKE(3) static bool refuse(struct checker *c, const struct node *node, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    *c->problem = (struct yaml_problem){node->line, text_vformat(c->arena, format, args)};
    va_end(args);
    return false;
}

static bool is_known_placeholder(struct checker *c, const char *name)
{
    const char *stem = placeholder_stem(c->arena, name);
    if (text_starts(stem, "package.")) {
        struct str rest = str_of(stem + strlen("package."));
        const struct node *other = registry_tree(c->machine, text_copy(c->arena, str_cut(&rest, '.')));
        stem = text_copy(c->arena, rest);
        return other && !text_starts(stem, "package.") &&
               (placeholder_is_built_in(stem) || node_get(node_get(other, "values"), stem));
    }
    const struct node *own = node_get(c->values, stem);
    return placeholder_is_built_in(stem) || (own && (!c->defining || own < c->defining));
}

static bool check_placeholders(struct checker *c, const struct node *node, const char *text, bool nested)
{
    for (struct str name; (name = placeholder_in(text)).ptr; text = name.ptr + name.len + 1) {
        const char *whole = text_copy(c->arena, name);
        if (!is_known_placeholder(c, whole) || (nested && strchr(whole, '{')))
            return refuse(c, node, "unknown placeholder {%s}", whole);
        if (!check_placeholders(c, node, whole, true))
            return false;
    }
    return !strchr(text, '{') || refuse(c, node, "a { is not closed");
}

static bool check_word(struct checker *c, const struct node *node, const char *name, const char *choices)
{
    if (node->kind != NODE_TEXT || !*node->text)
        return refuse(c, node, "\"%s\" takes a text", name);
    if (choices && !text_among(node->text, choices))
        return refuse(c, node, "\"%s\" is one of %s, not \"%s\"", name, text_replace(c->arena, choices, " ", ", "),
                      node->text);
    return true;
}

static bool check_entry(struct checker *c, const struct node *node, const char *name, const struct key *keys);

static bool check_value(struct checker *c, const struct node *node, const char *name, const char *choices)
{
    if (node->kind == NODE_TEXT)
        return strchr(node->text, '{') ? check_placeholders(c, node, node->text, false)
                                       : !choices || check_word(c, node, name, choices);
    if (node->kind == NODE_MAPPING) {
        const struct node *text = node_get(node, "text"), *shape = node_get(node, "as");
        return check_entry(c, node, name, value_keys) && (!shape || check_word(c, shape, "as", NULL)) &&
               (!choices || !text || shape || check_value(c, text, name, choices));
    }
    vec_each (item, node->items)
        if (!check_value(c, item, name, choices))
            return false;
    return true;
}

/* A placeholder that has few values is compared with one of them, or with a pattern. */
static const char *choices_of(const struct node *test)
{
    node_list items = node_items(test);
    vec_each (item, items)
        if (!item->text || strpbrk(item->text, "*?["))
            return NULL;
    return text_eq(test->key, "os")                         ? "linux windows macos"
           : text_among(test->key, "vendor gpu.vendor")     ? build_keys[1].choices
           : text_among(test->key, "gpu_code python.conda") ? "yes no"
                                                            : NULL;
}

static bool check_test(struct checker *c, const struct node *test)
{
    if (!text_among(test->key, file_tests))
        return text_among(test->key, tests) || is_known_placeholder(c, test->key)
                   ? check_value(c, test, test->key, choices_of(test))
                   : refuse(c, test, "unknown test \"%s\"", test->key);
    if (test->kind != NODE_MAPPING)
        return refuse(c, test, "\"%s\" takes a mapping from a path to what the file must have", test->key);
    vec_each (pair, test->items)
        if (!check_placeholders(c, pair, pair->key, false) || !check_value(c, pair, pair->key, NULL))
            return false;
    return true;
}

static bool check_condition(struct checker *c, const struct node *condition, const char *name)
{
    if (condition->kind != NODE_MAPPING)
        return refuse(c, condition, "\"%s\" takes a mapping of tests, or a list of those", name);
    vec_each (test, condition->items)
        if (!check_test(c, test))
            return false;
    return true;
}

static bool check_moment(struct checker *c, const struct node *at)
{
    bool named = text_starts(at->text, "call ") || text_starts(at->text, "import ");
    return (named && strchr(at->text, ' ')[1] && !strchr(strchr(at->text, ' ') + 1, ' ')) ||
           text_among(at->text, "first-gpu-use first-use imported") ||
           refuse(c, at, "\"at\" is one of first-gpu-use, first-use, imported, import MODULE, call FUNCTION");
}

static bool check_named(struct checker *c, const struct node *node, bool placeholders)
{
    if (node->kind != NODE_MAPPING)
        return refuse(c, node, "\"%s\" takes a mapping", node->key);
    vec_each (item, node->items) {
        bool taken =
            placeholder_is_built_in(item->key) || text_among(item->key, tests) || text_among(item->key, file_tests);
        if (placeholders && (taken || !*item->key || strpbrk(item->key, ".{}= ")))
            return refuse(c, item, "a value cannot be called \"%s\"", item->key);
        c->defining = placeholders ? item : NULL;
        if (!check_value(c, item, item->key, NULL))
            return false;
    }
    c->defining = NULL;
    return true;
}

static bool check_member(struct checker *c, const struct node *node, const struct key *key)
{
    const char *name = node->key;
    switch (key->shape) {
    case WORD: return check_word(c, node, name, key->choices);
    case NUMBER:
        return (node->text && is_digit(*node->text) && strlen(node->text) < 5 &&
                !node->text[strspn(node->text, "0123456789.")]) ||
               refuse(c, node, "\"%s\" takes a small number", name);
    case VALUE: return check_value(c, node, name, key->choices);
    case NAMED_VALUES: return check_named(c, node, true);
    case ASSIGNMENTS: return check_named(c, node, false);
    case SETTINGS: return node->kind == NODE_MAPPING ? check_named(c, node, false) : check_value(c, node, name, NULL);
    case ENTRY: return check_entry(c, node, name, key->keys);
    default: break;
    }
    node_list items = node_items(node);
    vec_each (item, items)
        if (!(key->shape == WORDS        ? check_word(c, item, name, key->choices)
              : key->shape == CONDITIONS ? check_condition(c, item, name)
              : key->shape == MOMENTS    ? check_moment(c, item)
                                         : check_entry(c, item, name, key->keys)))
            return false;
    return true;
}

/* The first of the blank-separated `wanted` that the mapping has, or lacks. Empty if there is none. */
static struct str first_key(const struct node *node, const char *wanted, bool present)
{
    for (struct str rest = str_of(wanted); rest.len;) {
        struct str name = str_cut(&rest, ' ');
        bool has = false;
        vec_each (member, node->items)
            has |= str_is(name, member->key);
        if (has == present)
            return name;
    }
    return (struct str){0};
}

static bool check_presence(struct checker *c, const struct node *node, const struct key *keys)
{
    for (const struct key *key = keys; key->names; key++) {
        struct str absent = key->role == REQUIRED ? first_key(node, key->names, false) : (struct str){0};
        if (absent.len)
            return refuse(c, node, "the key \"%.*s\" is missing", STR_ARG(absent));
        if (key->role == ONE_OF && !first_key(node, key->names, true).len)
            return refuse(c, node, "one of these keys is needed: %s", text_replace(c->arena, key->names, " ", ", "));
    }
    for (size_t i = 0; i < countof(companions); i++) {
        const struct node *member = node_get(node, companions[i].key);
        if (member && !first_key(node, companions[i].beside, true).len)
            return refuse(c, member, "\"%s\" needs %s beside it", member->key,
                          text_replace(c->arena, companions[i].beside, " ", " or "));
    }
    return true;
}

static bool check_entry(struct checker *c, const struct node *node, const char *name, const struct key *keys)
{
    const struct node *chosen = NULL;
    if (node->kind != NODE_MAPPING)
        return refuse(c, node, "\"%s\" takes a mapping", name);
    vec_each (member, node->items) {
        const struct key *key = keys;
        while (key->names && !text_among(member->key, key->names))
            key++;
        if (!key->names)
            return refuse(c, member, "unknown key \"%s\"%s", member->key,
                          keys == value_keys && member->text && !*member->text ? "; quote a text that begins with {"
                                                                               : "");
        if (key->role >= ONE_OF && chosen)
            return refuse(c, member, "\"%s\" does not go with \"%s\"", member->key, chosen->key);
        chosen = key->role >= ONE_OF ? member : chosen;
        if (!check_member(c, member, key))
            return false;
    }
    if (keys == test_keys && node_text(node, "name") && strpbrk(node_text(node, "name"), " \t\n"))
        return refuse(c, node_get(node, "name"), "the name of a test is one word");
    return check_presence(c, node, keys);
}

bool schema_check(struct machine *machine, const struct node *root, struct yaml_problem *problem)
{
    struct checker c = {
        .machine = machine, .arena = machine->arena, .values = node_get(root, "values"), .problem = problem};
    const struct node *format = node_get(root, "format");
    /* A newer file may well have other keys. */
    if (format && !text_eq(format->text, "1"))
        return refuse(&c, format, "this whyload reads only format 1 of package files");
    return check_entry(&c, root, "the file", file_keys);
}
