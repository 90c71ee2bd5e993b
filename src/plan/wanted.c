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
    struct adviser a = adviser_for(s->plan, framework, vendor, NULL);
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
static const char *bound_for_hardware(struct search *s, const struct candidate *c, const struct move *move)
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

/* A package whose file tells how to compile it for a GPU takes hours, and may fetch from its authors' site. */
static bool allows_build(struct search *s, const struct resolution *failed)
{
    struct planner *planner = s->planner;
    const struct framework *framework =
        failed->subject ? framework_of_project(s->plan->machine, failed->subject) : NULL;
    if ((framework && package_source(s->plan, framework, (names){0})) ||
        !installer_could_build(planner->session, failed) ||
        !planner->judge.may_build(planner->judge.context, failed->subject))
        return false;
    installer_allow_build(planner->session, failed->subject);
    return true;
}

static struct candidate *resolved(struct search *s, const struct candidate *now)
{
    struct candidate *c;
    do
        candidate_resolve(s, c = candidate_ordering(s, now, &(struct order){0}), NULL);
    while (allows_build(s, &c->resolution));
    return c;
}

/* The version that was built for the candidate's framework, if the move goes to another. Few of them declare it. */
static const char *bound_for_family(struct search *s, const struct candidate *c, const struct move *move)
{
    const struct row *member = table_match(machine_table(s->plan->machine, "family"), "member", move->key);
    const char *project = member ? row_get(member, "project") : NULL,
               *version = project && move->to ? candidate_version(s, c, project) : NULL,
               *bound = version ? family_requirement(s->plan, project, release_public(s->arena, version),
                                                     &(struct package){.key = move->key, .version = move->to})
                                : NULL;
    struct requirement theirs;
    if (!bound || !requirement_parse(s->arena, bound, &theirs) || !theirs.clauses.len ||
        version_compare(release_public(s->arena, move->to), requirement_version(&theirs, COMPARE_EQUAL)) <= 0)
        return NULL;
    vec_push(s->arena, &s->limits,
             {move->key, text_format(s->arena, "later versions are built for a later %s than %s", project, version)});
    return text_format(s->arena, "%s<=%s", move->key, requirement_version(&theirs, COMPARE_EQUAL));
}

typedef const char *bound_for(struct search *s, const struct candidate *c, const struct move *move);

/* Where the bounds cannot hold, the check of the wheels will say what is wrong. */
static struct candidate *within(struct search *s, const struct candidate *now, struct candidate *c, bound_for *bound_of)
{
    struct order before = s->wanted;
    size_t limits = s->limits.len;
    names bounds = {0};
    vec_each (move, c->resolution.moves) {
        const char *bound = bound_of(s, c, move);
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
        c = within(s, now, within(s, now, c, bound_for_hardware), bound_for_family);
    if (!c->resolution.failure && candidate_check(s, c) && !c->judged)
        c->outlook = now->outlook;
    return c;
}

static const char *newest_allowed(struct search *s, names requirements, const char *key, names versions)
{
    struct requirement asked;
    bool named = requirements_name(s->arena, requirements, key, &asked);
    const char *newest = NULL;
    vec_each (version, versions)
        if (!named || requirement_allows(s->arena, &asked, *version))
            newest = *version;
    return newest;
}

static const char *newest_wheel(struct search *s, names requirements, const char *key)
{
    struct requirement asked;
    return requirements_name(s->arena, requirements, key, &asked) || requirement_parse(s->arena, key, &asked)
               ? installer_newest_wheel(s->planner->session, &asked)
               : NULL;
}

static bool is_named_exactly(struct search *s, const char *key)
{
    struct requirement asked;
    return requirements_name(s->arena, s->planner->wanted.requirements, key, &asked) &&
           (asked.url || requirement_version(&asked, COMPARE_EQUAL));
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

static const char *what_it_goes_with(struct search *s, const struct candidate *c, const char *own)
{
    names held = {0}, keys = {0};
    names_extend(s->arena, &keys, s->wanted.keep);
    vec_each (limit, s->limits)
        names_add_once(s->arena, &keys, limit->label);
    vec_each (choice, c->choices)
        names_add_once(s->arena, &keys, choice->package);
    vec_each (key, keys)
        if (!text_eq(*key, own) && candidate_version(s, c, *key))
            vec_push(s->arena, &held, text_format(s->arena, "%s %s", *key, candidate_version(s, c, *key)));
    vec_push(s->arena, &held, "the other packages");
    return text_format(s->arena, "no later wheel goes with %s", text_list(s->arena, held, 5));
}

static bool is_later(const char *version, const char *than)
{
    return version && version_compare(version, than) > 0;
}

/* NULL if it is at its newest version. */
static const char *held_back(struct search *s, const struct candidate *c, const struct move *move, const char *limit)
{
    struct install_session *session = s->planner->session;
    names asked = s->planner->wanted.requirements;
    const char *newest = newest_allowed(s, asked, move->key, installer_all_versions(session, move));
    if (!is_later(newest, move->to))
        return NULL;
    const char *with_wheel = newest_wheel(s, asked, move->key), *why = limit;
    struct requirement bound;
    if (!is_later(with_wheel, move->to))
        why = text_format(s->arena, "no later version has a wheel for Python %s", s->plan->python->series);
    else if (!limit)
        why = what_it_goes_with(s, c, move->key);
    else if (requirements_name(s->arena, s->wanted.constraints, move->key, &bound) &&
             is_later(newest_wheel(s, s->wanted.constraints, move->key), move->to))
        why = text_format(s->arena, "%s; before that, %s", limit, what_it_goes_with(s, c, move->key));
    return text_format(s->arena, "%s %s in place of %s: %s", move->key, move->to,
                       is_later(with_wheel, move->to) ? with_wheel : newest, why);
}

names held_back_in(struct search *s, const struct candidate *c)
{
    names lines = {0};
    unsigned lookups = 0;
    vec_each (move, c->resolution.moves) {
        const char *limit = s->planner->requested.len ? limit_on(s, c, move->key) : NULL;
        if (!move->to || is_named_exactly(s, move->key) ||
            (!limit && (!names_has(&s->planner->requested, move->key) || lookups++ >= HELD_BACK_LOOKUPS)))
            continue;
        const char *line = held_back(s, c, move, limit);
        if (line)
            vec_push(s->arena, &lines, line);
    }
    return lines;
}
