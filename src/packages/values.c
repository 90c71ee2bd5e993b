#include "packages/query.h"

/* How far a later `after` looks in a source file, and how much of the file the result holds. */
enum { PASSAGE_LIMIT = 400 };

struct query query_start(struct arena *arena, const struct plan *plan, const struct build *build, const struct run *run)
{
    /* Asking the loader whether it would find a library leaves no trace in the run. */
    return (struct query){.arena = arena,
                          .plan = plan,
                          .fs = plan->machine->fs,
                          .build = build,
                          .run = (struct run *)run,
                          .sys_path = plan->python ? plan->python->path : (names){0}};
}

void query_forget(struct query *q)
{
    q->values = (struct map){0};
}

struct str query_source(struct query *q, const char *path)
{
    struct str *known = map_get(&q->sources, str_of(path));
    if (!known) {
        known = arena_new(q->arena, struct str);
        *known = fs_text(q->fs, path);
        *map_at(q->arena, &q->sources, str_of(path)) = known;
    }
    return *known;
}

names query_search(struct query *q, names directories, names patterns)
{
    vec_each (directory, directories)
        vec_each (pattern, patterns) {
            names found = ++q->work < QUERY_WORK_LIMIT ? fs_glob(q->fs, *directory, *pattern) : (names){0};
            if (found.len)
                return found;
        }
    return (names){0};
}

static names only(struct query *q, const char *text)
{
    return text && *text ? names_of(q->arena, text) : (names){0};
}

static names read_source(struct query *q, const struct node *value, const char *path)
{
    struct str source = query_source(q, path);
    names found = {0}, assigned = query_list(q, value, "assigned", AS_TEXT),
          patterns = query_list(q, value, "quoted", AS_PATTERN), marks = query_list(q, value, "after", AS_TEXT),
          quoted = patterns.len ? literals_quoted(q->arena, source) : (names){0};
    vec_each (name, assigned)
        found = found.len ? found : literals_assigned(q->arena, source, *name);
    vec_each (text, quoted)
        vec_each (pattern, patterns)
            if (found.len < QUERY_RESULT_LIMIT && text_matches(*text, *pattern))
                names_add_once(q->arena, &found, *text);
    if (node_get(value, "assigned") || node_get(value, "quoted") || !marks.len)
        return found;
    struct str passage = str_find(source, marks.items[0]);
    return only(q, text_copy(q->arena, str_take(passage, strlen(marks.items[0]) + PASSAGE_LIMIT)));
}

static names read_native(struct query *q, const struct node *value, const char *path)
{
    const struct image *image = image_open(&q->plan->machine->images, path);
    const char *start = query_text(q, value, "string");
    names found = image && start && *start ? image_strings(q->arena, image, start) : (names){0};
    return only(q, found.len ? found.items[0] : NULL);
}

static names read_in(struct query *q, const struct node *value)
{
    names paths = query_list(q, value, "in", AS_PATH), found = {0};
    vec_each (path, paths)
        if (!found.len)
            found = node_get(value, "string") ? read_native(q, value, *path) : read_source(q, value, *path);
    return found;
}

static names read_file(struct query *q, const struct node *value)
{
    const char *pick = node_text(value, "pick");
    names found = {0};
    if (node_get(value, "search")) {
        found = query_search(q, query_list(q, value, "search", AS_PATH), query_list(q, value, "file", AS_PATTERN));
    } else {
        names paths = query_list(q, value, "file", AS_PATH);
        vec_each (path, paths)
            if (fs_exists(q->fs, *path))
                vec_push(q->arena, &found, *path);
    }
    return !found.len || text_eq(pick, "all") ? found
                                              : only(q, text_eq(pick, "last") ? vec_last(found) : found.items[0]);
}

static names read_program(struct query *q, const struct node *value)
{
    const char *name = query_text(q, value, "program"),
               *path = name ? find_program(q->fs, q->run ? q->run->variables : q->plan->environment, name) : NULL;
    return only(q, path && query_flag(q, value, "real") ? fs_real(q->fs, path) : path);
}

static names read_loaded(struct query *q, const struct node *value)
{
    names patterns = q->run ? query_list(q, value, "loaded", AS_PATTERN) : (names){0};
    vec_each (pattern, patterns)
        if (run_object(q->run, *pattern))
            return only(q, run_object(q->run, *pattern)->path);
    return (names){0};
}

static names read_linked(struct query *q, const struct node *value)
{
    const char *path = query_path(q, value, "linked");
    return only(q, path ? toolkit_linked(q->plan, path) : NULL);
}

static const struct package *distribution_in(struct query *q, const struct node *value, const char *key)
{
    const char *name = query_text(q, value, key);
    return name && q->plan->packages ? packages_named(q->plan->packages->python, package_key(q->arena, name)) : NULL;
}

static names read_installed(struct query *q, const struct node *value)
{
    const struct package *package = distribution_in(q, value, "installed");
    return only(q, package ? package->version : NULL);
}

static names read_requires(struct query *q, const struct node *value)
{
    const struct package *package = node_get(value, "of") ? distribution_in(q, value, "of") : q->build->package;
    const char *pattern = query_text(q, value, "requires");
    const struct requirement *asked =
        package && pattern ? package_requirement(q->plan->python, package, pattern) : NULL;
    const char *exact = asked ? requirement_version(asked, COMPARE_EQUAL) : NULL;
    return only(q, exact || !asked ? exact : requirement_version(asked, COMPARE_AT_LEAST));
}

static names read_nearest(struct query *q, const struct node *value)
{
    const char *wanted = query_text(q, value, "nearest"), *below = NULL, *above = NULL;
    names versions = wanted ? query_list(q, value, "among", AS_TEXT) : (names){0};
    vec_each (each, versions) {
        if (version_field(*each, 0) != version_field(wanted, 0))
            continue;
        if (version_compare(*each, wanted) <= 0)
            below = !below || version_compare(*each, below) > 0 ? *each : below;
        else
            above = !above || version_compare(*each, above) < 0 ? *each : above;
    }
    return only(q, below ? below : above);
}

static const struct {
    const char *key;
    names (*read)(struct query *q, const struct node *value);
} readers[] = {
    {"in", read_in},         {"loaded", read_loaded},   {"file", read_file},           {"program", read_program},
    {"linked", read_linked}, {"nearest", read_nearest}, {"installed", read_installed}, {"requires", read_requires},
};

static const char *dotted(struct arena *arena, const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return digits > 1 ? text_format(arena, "%.*s.%c", (int)digits - 1, text, text[digits - 1]) : NULL;
}

/* NULL where a change does not fit the text. */
static const char *changed(struct query *q, const struct node *value, const char *text)
{
    names marks = query_list(q, value, "after", AS_TEXT);
    const char *fields = node_text(value, "fields"), *up = node_text(value, "up");
    vec_each (mark, marks)
        text = text_has(text, *mark) ? strstr(text, *mark) + strlen(*mark) : NULL;
    if (text && query_flag(q, value, "dotted"))
        text = dotted(q->arena, text);
    if (text && fields)
        text = version_in(q->arena, (struct str){text, strcspn(text, "\n")}, 1);
    if (text && fields)
        text = version_head(q->arena, text, (size_t)version_field(fields, 0));
    for (long left = up ? version_field(up, 0) : 0; text && left > 0; left--)
        text = path_directory(q->arena, fs_path(q->fs, text));
    return text && *text ? text : NULL;
}

static names read_mapping(struct query *q, const struct node *value, enum text_use use)
{
    const struct node *shape = node_get(value, "as");
    enum text_use inner = shape || node_get(value, "after") || node_get(value, "fields") ? AS_TEXT : use;
    names read =
        node_get(value, "all") ? query_list(q, value, "all", inner) : query_value(q, node_get(value, "text"), inner);
    for (size_t i = 0; i < countof(readers); i++)
        if (node_get(value, readers[i].key))
            read = readers[i].read(q, value);
    names results = {0}, outer = q->bindings;
    vec_each (each, read) {
        const char *text = ++q->work < QUERY_WORK_LIMIT ? changed(q, value, *each) : NULL;
        if (text && shape) {
            q->bindings = (names){outer.items, outer.len, outer.len};
            vec_push(q->arena, &q->bindings, text_format(q->arena, "it=%s", text));
            names_extend(q->arena, &results, query_expand(q, shape->text, use));
            q->bindings = outer;
        } else if (text) {
            vec_push(q->arena, &results, text);
        }
    }
    return results;
}

names query_value(struct query *q, const struct node *node, enum text_use use)
{
    if (!node || ++q->work > QUERY_WORK_LIMIT)
        return (names){0};
    if (node->kind == NODE_TEXT)
        return query_expand(q, node->text, use);
    if (node->kind == NODE_MAPPING)
        return query_applies(q, node) ? read_mapping(q, node, use) : (names){0};
    vec_each (alternative, node->items) {
        names values = query_value(q, alternative, use);
        if (values.len)
            return values;
    }
    return (names){0};
}

names query_all(struct query *q, const struct node *node, enum text_use use)
{
    names all = {0};
    node_list items = node_items(node);
    vec_each (item, items)
        if (all.len < QUERY_RESULT_LIMIT)
            names_extend(q->arena, &all, query_value(q, item, use));
    return all;
}

const char *query_text(struct query *q, const struct node *entry, const char *key)
{
    names values = query_value(q, node_get(entry, key), AS_TEXT);
    return values.len ? values.items[0] : NULL;
}

const char *query_path(struct query *q, const struct node *entry, const char *key)
{
    names values = query_value(q, node_get(entry, key), AS_PATH);
    return values.len ? values.items[0] : NULL;
}

names query_list(struct query *q, const struct node *entry, const char *key, enum text_use use)
{
    return query_all(q, node_get(entry, key), use);
}

bool query_flag(struct query *q, const struct node *entry, const char *key)
{
    return text_eq(query_text(q, entry, key), "true");
}
