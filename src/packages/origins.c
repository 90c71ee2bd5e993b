#include "packages/origins.h"

#include "packages/query.h"

#include <stdlib.h>

/* The package need not be installed. */
static struct query query_with(const struct plan *plan, const struct framework *framework, names bindings)
{
    struct arena *arena = plan->machine->arena;
    struct build *build = build_find(arena, plan, framework, 0);
    if (!build) {
        build = arena_new(arena, struct build);
        build->framework = framework;
    }
    struct query q = query_start(arena, plan, build, NULL);
    q.bindings = bindings;
    return q;
}

const char *package_to_install(const struct plan *plan, const struct framework *framework)
{
    struct query q = query_with(plan, framework, (names){0});
    return query_text(&q, framework->file, "install");
}

static const char *requirement_of(struct query *q, const struct node *entry)
{
    names versions = query_placeholder(q, "version.public"), distributions = q->build->framework->distributions;
    if (node_get(entry, "requirement"))
        return query_text(q, entry, "requirement");
    return versions.len && distributions.len
               ? text_format(q->arena, "%s==%s", distributions.items[0], versions.items[0])
               : NULL;
}

published_wheels package_wheels(const struct plan *plan, const struct framework *framework, names bindings)
{
    published_wheels wheels = {0};
    struct query q = query_with(plan, framework, bindings);
    node_list entries = node_items(node_get(framework->file, "wheels"));
    vec_each (entry, entries) {
        if (!query_applies(&q, entry))
            continue;
        struct published_wheel wheel = {query_text(&q, entry, "url"), query_text(&q, entry, "index"),
                                        query_text(&q, entry, "find_links"), requirement_of(&q, entry)};
        if (wheel.url || wheel.index || wheel.find_links)
            vec_push(q.arena, &wheels, wheel);
    }
    return wheels;
}

static names assignments(struct query *q, const struct node *mapping)
{
    names all = {0};
    for (size_t i = 0; mapping && i < mapping->items.len; i++) {
        const char *name = mapping->items.items[i].key, *value = query_text(q, mapping, name);
        if (value)
            vec_push(q->arena, &all, text_format(q->arena, "%s=%s", name, value));
    }
    return all;
}

static const struct source_build *source_of(struct query *q)
{
    const struct node *entry = query_choose(q, "source");
    if (!entry)
        return NULL;
    const char *memory = node_text(entry, "gigabytes_per_job");
    struct source_build *source = arena_new(q->arena, struct source_build);
    *source = (struct source_build){.url = query_text(q, entry, "url"),
                                    .isolation = !text_eq(query_text(q, entry, "isolation"), "false"),
                                    .requires = query_list(q, entry, "requires", AS_TEXT),
                                    .variables = assignments(q, node_get(entry, "variables")),
                                    .settings =
                                        node_get(entry, "settings") && node_get(entry, "settings")->kind == NODE_MAPPING
                                            ? assignments(q, node_get(entry, "settings"))
                                            : query_list(q, entry, "settings", AS_TEXT),
                                    .gigabytes_per_job = memory ? strtod(memory, NULL) : 0};
    return source;
}

const struct source_build *package_source(const struct plan *plan, const struct framework *framework, names bindings)
{
    struct query q = query_with(plan, framework, bindings);
    return source_of(&q);
}

const struct gpu_build *package_gpu_build(const struct plan *plan, const struct build *build, names bindings)
{
    struct query q = query_start(plan->machine->arena, plan, build, NULL);
    q.bindings = bindings;
    const struct node *entry = query_choose(&q, "gpu_build");
    if (!entry)
        return NULL;
    struct gpu_build *way = arena_new(q.arena, struct gpu_build);
    *way = (struct gpu_build){.summary = query_text(&q, entry, "summary"),
                              .install = query_list(&q, entry, "install", AS_TEXT),
                              .remove = query_list(&q, entry, "remove", AS_TEXT),
                              .index = query_text(&q, entry, "index"),
                              .find_links = query_text(&q, entry, "find_links"),
                              .conda = query_text(&q, entry, "conda"),
                              .from_source = query_flag(&q, entry, "from_source"),
                              .source.isolation = true};
    const struct source_build *source = way->from_source ? source_of(&q) : NULL;
    way->source = source ? *source : way->source;
    return way;
}
