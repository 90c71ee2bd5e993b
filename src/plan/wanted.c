/* The first candidate for new requirements. What the table of releases rules out is never downloaded. */
#include "plan/advice.h"
#include "plan/bounds.h"
#include "plan/search.h"

enum { HELD_BACK_LOOKUPS = 12 };

static bool is_for_hardware(const struct build_option *option)
{
    return option->obstacle == OBSTACLE_GPU || option->obstacle == OBSTACLE_DRIVER;
}

/* The builds that the configured index has under this name. */
static build_options builds_named(const struct search *s, const char *key)
{
    const struct framework *framework = framework_of_project(s->plan->machine, key);
    const struct vendor *vendor = hardware_vendor(s->plan->machine);
    build_options named = {0};
    if (!framework || !framework->project)
        return named;
    const struct vendor_advice *advice = advice_of(vendor);
    struct adviser a = adviser_for(s->plan, framework, vendor, advice->driver ? advice->driver(s->plan) : NULL);
    build_options options = advice_options(&a);
    vec_each (option, options) {
        struct requirement requirement;
        if (text_starts(row_get(option->release, "index"), "default") &&
            requirements_name(s->arena, names_words(s->arena, row_get(option->release, "requirement")), key,
                              &requirement))
            vec_push(s->arena, &named, *option);
    }
    return named;
}

/* A bound that keeps the package to the versions that run here, if the move would go beyond them. */
static const char *bound_for_hardware(struct search *s, const struct move *move)
{
    build_options options = move->to ? builds_named(s, move->key) : (build_options){0};
    const struct build_option *newest = NULL, *first_bad = NULL;
    vec_each (option, options)
        if (!is_for_hardware(option) && (!newest || version_compare(option->version, newest->version) > 0))
            newest = option;
    vec_each (option, options)
        if (newest && is_for_hardware(option) && version_compare(option->version, newest->version) > 0 &&
            (!first_bad || version_compare(option->version, first_bad->version) < 0))
            first_bad = option;
    if (!first_bad || version_compare(move->to, first_bad->version) < 0)
        return NULL;
    vec_push(s->arena, &s->limits,
             {move->key, text_format(s->arena, "from %s on, the index's build needs %s", first_bad->version,
                                     text_list(s->arena, first_bad->needs, 3))});
    return text_format(s->arena, "%s<%s", move->key, first_bad->version);
}

static struct candidate *resolved(struct search *s, const struct candidate *now)
{
    struct candidate *c = candidate_ordering(s, now, &(struct order){0});
    candidate_resolve(s, c, NULL);
    return c;
}

/* Where the hardware's bounds cannot hold, the check of the wheels will say what is wrong. */
static struct candidate *within_hardware(struct search *s, const struct candidate *now, struct candidate *c)
{
    struct order before = s->wanted;
    size_t limits = s->limits.len;
    names bounds = {0};
    vec_each (move, c->resolution.moves) {
        const char *bound = bound_for_hardware(s, move);
        if (bound)
            vec_push(s->arena, &bounds, bound);
    }
    if (!bounds.len)
        return c;
    s->wanted = orders_joined(s->arena, &before, &(struct order){.constraints = bounds});
    struct candidate *bounded = resolved(s, now);
    if (!bounded->resolution.failure)
        return bounded;
    s->wanted = before;
    s->limits.len = limits;
    return c;
}

/* The installed frameworks, less those that the user names. */
static names frameworks_to_spare(const struct search *s)
{
    names keys = {0};
    build_list builds = frameworks_installed(s->plan);
    vec_each (build, builds)
        if ((*build)->package && (*build)->framework->project &&
            !names_has(&s->planner->requested, (*build)->package->key))
            names_add_once(s->arena, &keys, (*build)->package->key);
    return keys;
}

struct candidate *candidate_for_wanted(struct search *s, const struct candidate *now)
{
    struct order asked = s->wanted;
    names spared = frameworks_to_spare(s);
    s->wanted = orders_joined(s->arena, &asked, &(struct order){.keep = spared});
    struct candidate *c = resolved(s, now);
    if (spared.len && c->resolution.failure && !s->planner->failure) {
        s->wanted = asked;
        c = resolved(s, now);
    }
    if (c->resolution.failure == INSTALL_NO_WHEEL && c->resolution.subject && want_published(s, c->resolution.subject))
        c = resolved(s, now);
    if (!c->resolution.failure)
        c = within_hardware(s, now, c);
    if (!c->resolution.failure && candidate_check(s, c) && !c->judged)
        c->outlook = now->outlook;
    return c;
}

static const char *newest_allowed(struct search *s, const char *key)
{
    struct requirement asked = {0};
    const char *newest = NULL;
    if (requirements_name(s->arena, s->planner->wanted.requirements, key, &asked) &&
        (asked.url || requirement_version(&asked, COMPARE_EQUAL)))
        return NULL;
    names versions = installer_versions(s->planner->session, key).versions;
    vec_each (version, versions)
        if (!text_eq(asked.key, key) || requirement_allows(s->arena, &asked, *version))
            newest = *version;
    return newest;
}

/* NULL if the planner has set it no limit of its own. */
static const char *limit_on(const struct search *s, const struct candidate *c, const char *key)
{
    vec_each (limit, s->limits)
        if (text_eq(limit->label, key))
            return limit->text;
    vec_each (reason, c->reasons)
        if (names_has(&reason->packages, key))
            return text_format(s->arena, "otherwise %s", reason->problem.message);
    return NULL;
}

static const char *what_it_goes_with(struct search *s, const struct candidate *c)
{
    names held = {0}, keys = {0};
    names_extend(s->arena, &keys, s->wanted.keep);
    vec_each (limit, s->limits)
        names_add_once(s->arena, &keys, limit->label);
    vec_each (choice, c->choices)
        names_add_once(s->arena, &keys, choice->package);
    vec_each (key, keys)
        if (candidate_version(s, c, *key))
            vec_push(s->arena, &held, text_format(s->arena, "%s %s", *key, candidate_version(s, c, *key)));
    vec_push(s->arena, &held, "the other packages");
    return text_format(s->arena, "no later version goes with %s", text_list(s->arena, held, 5));
}

names held_back_in(struct search *s, const struct candidate *c)
{
    names lines = {0};
    unsigned lookups = 0;
    if (!s->planner->requested.len)
        return lines;
    vec_each (move, c->resolution.moves) {
        const char *limit = limit_on(s, c, move->key);
        bool of_interest = move->to && (limit || names_has(&s->planner->requested, move->key));
        const char *newest = of_interest && lookups < HELD_BACK_LOOKUPS ? newest_allowed(s, move->key) : NULL;
        lookups += newest != NULL;
        if (newest && version_compare(newest, move->to) > 0)
            vec_push(s->arena, &lines,
                     text_format(s->arena, "%s %s in place of %s: %s", move->key, move->to, newest,
                                 limit ? limit : what_it_goes_with(s, c)));
    }
    return lines;
}
