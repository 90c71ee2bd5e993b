#include "packages/query.h"

/* Such as `>=2.14`. Only the numbers that it gives are compared. */
static bool clause_holds(const char *clause, const char *version)
{
    size_t sign = strspn(clause, "<>=!");
    struct str comparator = {clause, sign};
    int order = version ? version_compare_series(version, clause + sign + strspn(clause + sign, " ")) : 1;
    return str_is(comparator, "!=") ? order != 0 : str_has(comparator, order < 0 ? "<" : order ? ">" : "=");
}

static bool is_comparison(const char *pattern)
{
    return strspn(pattern, "<>=!");
}

/* With no `value`, it is newer than any. */
static bool comparison_holds(struct query *q, const char *comparison, const char *value)
{
    names clauses = names_split(q->arena, comparison, ",");
    bool holds = !value || is_digit(*value);
    vec_each (clause, clauses)
        holds &= clause_holds(*clause + strspn(*clause, " "), value);
    return holds;
}

static bool placeholder_fits(struct query *q, const char *name, const char *pattern)
{
    names values = query_placeholder(q, name);
    if (!values.len && text_eq(name, "version") && is_comparison(pattern))
        return comparison_holds(q, pattern, NULL);
    vec_each (value, values)
        if (is_comparison(pattern) ? comparison_holds(q, pattern, *value) : text_matches(*value, pattern))
            return true;
    return false;
}

static bool file_contains(struct query *q, const char *path, const char *text)
{
    if (!is_native_file(str_of(path)))
        return str_has(query_source(q, path), text);
    const struct image *image = image_open(&q->plan->machine->images, path);
    bool has = image && str_has(bytes_str(image_constants(image)), text);
    if (image)
        image_forget(image);
    return has;
}

static bool file_links(struct query *q, const char *path, const char *pattern)
{
    const struct image *image = image_open(&q->plan->machine->images, path);
    names needs = image ? image_needs(q->arena, image) : (names){0};
    vec_each (need, needs)
        if (text_matches(path_name(*need), pattern))
            return true;
    return false;
}

/* `contains` and `links` map paths to what to look for. Each pair must hold. */
static bool files_hold(struct query *q, const struct node *test)
{
    bool links = text_eq(test->key, "links");
    vec_each (pair, test->items) {
        names paths = query_expand(q, pair->key, AS_PATH), texts = query_all(q, pair, links ? AS_PATTERN : AS_TEXT);
        bool found = false;
        vec_each (path, paths)
            vec_each (text, texts)
                found = found || (links ? file_links(q, *path, *text) : file_contains(q, *path, *text));
        if (!found)
            return false;
    }
    return true;
}

static bool is_installed(struct query *q, const char *pattern)
{
    package_list all = q->plan->packages ? q->plan->packages->python : (package_list){0};
    pattern = package_key(q->arena, pattern);
    vec_each (package, all)
        if (text_matches((*package)->key, pattern))
            return true;
    return false;
}

bool plan_has_script(const struct plan *plan, const char *text)
{
    vec_each (target, plan->targets)
        if (target->kind == TARGET_SCRIPT && (!text || str_has(fs_text(plan->machine->fs, target->name), text)))
            return true;
    return false;
}

static bool was_asked(struct query *q, const char *module)
{
    vec_each (target, q->plan->targets)
        if (target->kind == TARGET_MODULE && text_starts(target->name, module) &&
            strchr(".", target->name[strlen(module)]))
            return true;
    return plan_has_script(q->plan, NULL);
}

static bool item_holds(struct query *q, const char *test, const char *item)
{
    return text_eq(test, "file")        ? fs_exists(q->fs, item)
           : text_eq(test, "installed") ? is_installed(q, item)
           : text_eq(test, "loaded")    ? q->run && run_object(q->run, item)
           : text_eq(test, "finds")     ? q->run && run_finds(q->run, item, NULL)
           : text_eq(test, "asked")     ? was_asked(q, item)
           : text_eq(test, "mentioned") ? plan_has_script(q->plan, item)
                                        : placeholder_fits(q, test, item);
}

static bool test_holds(struct query *q, const struct node *test)
{
    if (text_among(test->key, "contains links"))
        return files_hold(q, test);
    names items = query_all(q, test,
                            text_eq(test->key, "file")                       ? AS_PATH
                            : text_among(test->key, "finds asked mentioned") ? AS_TEXT
                                                                             : AS_PATTERN);
    vec_each (item, items)
        if (item_holds(q, test->key, *item))
            return true;
    return false;
}

static bool one_holds(struct query *q, const struct node *node)
{
    node_list conditions = node_items(node);
    vec_each (condition, conditions) {
        bool holds = true;
        vec_each (test, condition->items)
            holds = holds && test_holds(q, test);
        if (holds)
            return true;
    }
    return false;
}

bool query_applies(struct query *q, const struct node *entry)
{
    const struct node *when = node_get(entry, "when");
    return (!when || one_holds(q, when)) && !one_holds(q, node_get(entry, "unless"));
}

const struct node *query_choose(struct query *q, const char *key)
{
    node_list entries = node_items(node_get(q->build->framework->file, key));
    vec_each (entry, entries)
        if (query_applies(q, entry))
            return entry;
    return NULL;
}
