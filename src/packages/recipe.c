/* How a package has the machine's compilers build something: the `compile` of its file. */
#include "packages/query.h"

static void set_text(struct query *q, const struct node *entry, const char *key, const char **field)
{
    if (node_get(entry, key))
        *field = query_text(q, entry, key);
}

static void set_words(struct query *q, const struct node *entry, const char *key, const char **field)
{
    names words = query_list(q, entry, key, AS_TEXT);
    if (node_get(entry, key))
        *field = words.len ? names_join(q->arena, words, " ") : NULL;
}

static void set_flag(struct query *q, const struct node *entry, const char *key, bool *field)
{
    if (node_get(entry, key))
        *field = query_flag(q, entry, key);
}

static void set_host(struct query *q, const struct node *entry, struct recipe *r)
{
    const char *standard = query_text(q, entry, "standard"), *needed = query_text(q, entry, "needed");
    if (needed)
        r->needed = text_eq(needed, "always")    ? COMPILES_ALWAYS
                    : text_eq(needed, "usually") ? COMPILES_USUALLY
                                                 : COMPILES_ON_REQUEST;
    r->standard = standard ? (unsigned)version_field(standard, 0) : r->standard;
    set_text(q, entry, "product", &r->product);
    set_text(q, entry, "host", &r->host);
    set_text(q, entry, "host_variable", &r->host_variable);
    set_flag(q, entry, "python_headers", &r->python_headers);
    set_flag(q, entry, "ninja", &r->ninja);
}

static void set_toolkit(struct query *q, const struct node *entry, struct recipe *r)
{
    const char *bounds = query_path(q, entry, "bounds");
    set_text(q, entry, "root", &r->root);
    set_text(q, entry, "root_variable", &r->root_variable);
    set_text(q, entry, "gpu_compiler", &r->gpu_compiler);
    /* It needs one, and finds none. */
    r->gpu_compiler = !r->gpu_compiler && node_get(entry, "gpu_compiler") ? "" : r->gpu_compiler;
    set_text(q, entry, "gpu_host", &r->gpu_host);
    set_flag(q, entry, "same_major", &r->same_major);
    if (node_get(entry, "bounds"))
        r->bounds = bounds ? query_source(q, bounds) : (struct str){0};
    set_words(q, entry, "headers", &r->headers);
    set_words(q, entry, "usual_headers", &r->usual_headers);
    set_text(q, entry, "link_name", &r->link_name);
    set_text(q, entry, "targets_variable", &r->targets_variable);
    if (node_get(entry, "known_targets"))
        r->known_targets = query_list(q, entry, "known_targets", AS_TEXT);
    set_text(q, entry, "driver_variable", &r->driver_variable);
    set_flag(q, entry, "headers_by_search", &r->headers_by_search);
}

/* False if no entry applies. */
static bool add_entries(const struct run *run, const struct build *build, unsigned depth, struct recipe *r)
{
    struct query q = query_start(run->arena, &run->plan, build, run);
    node_list entries = node_items(node_get(build->framework->file, "compile"));
    bool any = false;
    vec_each (entry, entries) {
        if (!query_applies(&q, entry))
            continue;
        const char *like = node_text(entry, "like");
        const struct framework *model = like && !depth ? framework_named(run->plan.machine, like) : NULL;
        const struct build *other = model ? build_find(run->arena, &run->plan, model, 0) : NULL;
        if (other)
            add_entries(run, other, depth + 1, r);
        set_host(&q, entry, r);
        set_toolkit(&q, entry, r);
        any = true;
    }
    return any;
}

struct recipe build_recipe(const struct run *run, const struct build *build)
{
    struct recipe r = {0};
    if (!add_entries(run, build, 0, &r))
        return r;
    r.product = r.product ? r.product : "a kernel";
    r.host_variable = r.host_variable ? r.host_variable : r.standard ? "CXX" : "CC";
    if (r.gpu_compiler && !*r.gpu_compiler && !r.root_variable)
        r.root_variable = "its environment variables";
    return r;
}
