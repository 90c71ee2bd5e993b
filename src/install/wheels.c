/*
 * The backend for an environment that pip or uv looks after, and its resolution. Packages that need not move are held,
 * and one that must move stays within what its dependents allow.
 */
#include "host/change.h"
#include "install/project.h"

enum { ROUND_LIMIT = 6, SERVED_LIMIT = 40 };

struct resolver {
    struct install_session *session;
    struct arena *arena;
    struct order order;
    move_list settled;
    const char *index; /* the other index, if it may be contacted */
    names served;      /* by that index */
    move_list refused; /* the first moves that met an objection */
    struct objection objection;
};

const struct wheel_tool *wheel_tool_of(const struct plan *plan)
{
    if (project_of(plan).tool == &uv_project)
        return &uv_tool;
    if (packages_named(plan->packages->python, "pip"))
        return &pip_tool;
    return plan->python->made_by_uv || find_program(plan->python->fs, plan->environment, "uv") ? &uv_tool : &pip_tool;
}

/* A file keeps an address's password off the command line. Without the byte order mark pip reads the locale's encoding.
 */
static bool write_lines(struct arena *arena, const char *path, names lines)
{
    return !os_write(arena, path, str_of(text_format(arena, "\xef\xbb\xbf%s\n", names_join(arena, lines, "\n"))));
}

const char *wheels_file(struct install_session *s, names lines, names constraints)
{
    const char *directory = session_directory(s),
               *file = directory ? path_join(s->arena, directory, "requirements.txt") : NULL;
    names all = constraints.len ? names_of(s->arena, "-c constraints.txt") : (names){0};
    names_extend(s->arena, &all, lines);
    return file && write_lines(s->arena, file, all) &&
                   (!constraints.len ||
                    write_lines(s->arena, path_join(s->arena, directory, "constraints.txt"), constraints))
               ? file
               : NULL;
}

void wheels_add_builds(struct install_session *s, names *command)
{
    vec_each (key, s->builds)
        vec_push(s->arena, command, text_format(s->arena, "--no-binary=%s", *key));
}

bool wheels_need_build(struct install_session *s, const struct resolution *failed)
{
    const struct wheel_tool *tool = wheel_tool_of(s->plan);
    return failed->needs_build ||
           (failed->failure == INSTALL_NO_WHEEL && tool->has_source && tool->has_source(s, failed));
}

static struct resolution dry_run(const struct resolver *r, names requirements, names constraints, bool again)
{
    names lines = {0};
    names_extend(r->arena, &lines, r->order.options);
    vec_each (key, r->served)
        names_add_once(r->arena, &lines,
                       text_format(r->arena, "--find-links %s", index_page(r->arena, r->index, *key)));
    names_extend(r->arena, &lines, requirements);
    const char *file = wheels_file(r->session, lines, constraints);
    struct resolution result =
        file ? wheel_tool_of(r->session->plan)->dry_run(r->session, file, again) : session_lacks_directory(r->session);
    vec_each (move, result.moves)
        move->links = names_has(&r->served, move->key) ? index_page(r->arena, r->index, move->key) : NULL;
    return result;
}

/* The installers leave out an address's password and query when they report it. */
static const char *address_as_given(const struct resolver *r, const struct move *move)
{
    struct str file = str_of(path_name(move->address));
    file = str_take(file, strcspn(file.ptr, "?#"));
    vec_each (text, r->order.requirements) {
        struct requirement given;
        bool named = requirement_parse(r->arena, *text, &given);
        if (named && given.url && text_eq(given.key, move->key))
            return given.url;
        if (!named && text_has(*text, "://") && text_has(*text, text_copy(r->arena, file)))
            return names_words(r->arena, *text).items[0];
    }
    return move->address;
}

/* The other index gets a further package only when the configured ones turn out to lack it. */
static struct resolution ask(struct resolver *r, names constraints)
{
    struct resolution result = dry_run(r, r->order.requirements, constraints, false);
    while (result.failure == INSTALL_NO_WHEEL && r->index && result.subject && !names_has(&r->served, result.subject) &&
           r->served.len < SERVED_LIMIT) {
        vec_push(r->arena, &r->served, result.subject);
        struct resolution again = dry_run(r, r->order.requirements, constraints, false);
        if (again.failure == INSTALL_UNREACHABLE) {
            r->served.len--; /* it has no page for that package */
            break;
        }
        result = again;
    }
    move_list moves = {0};
    vec_each (move, result.moves) {
        const struct package *package = session_package(r->session, move->key);
        move->from = package ? package->version : NULL;
        move->address = move->address ? address_as_given(r, move) : NULL;
        if (!move_of(r->settled, move->key) && (move->address || !is_same_version(r->arena, move->from, move->to)))
            vec_push(r->arena, &moves, *move);
    }
    result.moves = moves;
    return result;
}

static names holds(const struct resolver *r, bool all)
{
    names held = {0};
    names_extend(r->arena, &held, r->order.constraints);
    vec_each (each, r->session->plan->packages->python) {
        const struct package *package = *each;
        const struct move *settled = move_of(r->settled, package->key);
        const char *text = text_format(r->arena, "%s==%s", package->key, settled ? settled->to : package->version);
        if (session_package(r->session, package->key) == package && (!settled || settled->to) &&
            (settled || names_has(&r->order.keep, package->key) ||
             (all && !order_moves(r->arena, &r->order, package))) &&
            requirement_key(r->arena, text))
            vec_push(r->arena, &held, text);
    }
    return held;
}

/* Bounds join the constraints only once they are broken, since a dependent may move together with its dependency. */
static struct resolution within_bounds(struct resolver *r, names constraints)
{
    r->objection = (struct objection){0};
    for (unsigned round = 0; round < ROUND_LIMIT; round++) {
        struct resolution tried = ask(r, constraints);
        struct objection objection =
            tried.failure ? (struct objection){0} : objection_to(r->session, &r->order, tried.moves);
        size_t before = constraints.len;
        if (!objection.text && (!tried.failure || tried.failure >= INSTALL_UNREACHABLE || !r->objection.text))
            return tried;
        if (!r->objection.text) {
            r->objection = objection;
            r->refused = tried.moves;
        }
        vec_each (bound, objection.bounds)
            names_add_once(r->arena, &constraints, *bound);
        if (constraints.len == before || objection.is_final)
            break;
    }
    return objection_result(r->objection);
}

static bool may_loosen(const struct resolver *r, struct resolution held)
{
    return r->order.hold == HOLD_IF_POSSIBLE && held.failure && held.failure < INSTALL_UNREACHABLE &&
           !r->objection.is_final;
}

static bool free_dependents(struct resolver *r)
{
    names requirements = {0};
    names_extend(r->arena, &requirements, r->order.requirements);
    vec_each (key, r->objection.dependents)
        if (!is_from_conda(r->session->plan, session_package(r->session, *key)))
            names_add_once(r->arena, &requirements, *key);
    bool any = requirements.len > r->order.requirements.len;
    r->order.requirements = requirements;
    return any;
}

static struct resolution resolve_requirements(struct resolver *r)
{
    if (r->order.hold == HOLD_AS_TYPED)
        return ask(r, r->order.constraints);
    struct resolution first = {0};
    for (unsigned round = 0; round < ROUND_LIMIT; round++) {
        struct resolution result = within_bounds(r, holds(r, r->order.hold != HOLD_NONE));
        if (may_loosen(r, result))
            result = within_bounds(r, holds(r, false));
        if (!result.failure || result.failure >= INSTALL_UNREACHABLE)
            return result;
        first = first.failure ? first : result;
        if (!r->order.frees_dependents || !free_dependents(r))
            break;
    }
    first.moves = r->refused;
    return first;
}

/* With an index that the order names, it is that index's build of the version, which may add a local part. */
static struct resolution add_reinstalls(struct resolver *r, struct resolution result)
{
    names requirements = {0};
    vec_each (key, r->order.reinstalls) {
        const struct package *package = session_package(r->session, *key);
        bool theirs = r->order.index && names_has(&r->served, *key);
        if (!package || move_of(result.moves, *key))
            continue;
        if (!is_from_index(r->session->plan, package))
            return resolution_failed(r->arena, INSTALL_UNSUPPORTED, "%s did not come from a package index",
                                     package->name);
        vec_push(r->arena, &result.moves,
                 {.key = *key, .from = package->version, .to = package->version, .other_build = theirs});
        vec_push(r->arena, &requirements, text_format(r->arena, theirs ? "%s==%s" : "%s===%s", *key, package->version));
    }
    struct resolution found = requirements.len ? dry_run(r, requirements, (names){0}, true) : (struct resolution){0};
    vec_each (move, result.moves) {
        const struct move *again = move_of(found.moves, move->key);
        if (!again)
            continue;
        move->to = move->other_build ? again->to : move->to;
        move->index = move->other_build && !index_is_page(r->index) ? r->index : NULL;
        move->links = move->index ? NULL : again->links;
        move->bytes = again->bytes;
    }
    return found.failure ? found : result;
}

static struct resolution resolve_all(struct resolver *r)
{
    struct resolution result = r->order.requirements.len ? resolve_requirements(r) : (struct resolution){0};
    if (result.failure)
        return result;
    vec_each (key, r->order.removals) {
        const struct package *package = session_package(r->session, *key);
        if (package && names_has(&r->order.keep, *key))
            return resolution_failed(r->arena, INSTALL_CONFLICT, "it would remove %s, which is to be kept", *key);
        if (package && !move_of(result.moves, *key) && !order_requires(r->arena, &r->order, *key))
            vec_push(r->arena, &result.moves, {.key = *key, .from = package->version});
    }
    return add_reinstalls(r, result);
}

static const char *newest_of(struct arena *arena, names versions)
{
    struct release newest = release_parse(arena, str_of(versions.items[0]));
    const char *text = versions.items[0];
    vec_each (version, versions) {
        struct release release = release_parse(arena, str_of(*version));
        if (release_compare(&release, &newest) > 0) {
            newest = release;
            text = *version;
        }
    }
    return text;
}

/* The installers take any build that meets a requirement, the installed one first. So the index's own are named. */
static struct resolution resolve_their_build(struct resolver *r, const struct requirement *wanted)
{
    struct available theirs = wheel_tool_of(r->session->plan)->versions(r->session, wanted->key, r->index);
    const struct package *package = session_package(r->session, wanted->key);
    const char *twin = NULL;
    names constraints = {0};
    if (!theirs.versions.len)
        return theirs.failure >= INSTALL_UNREACHABLE
                   ? resolution_failed(r->arena, theirs.failure, "%s", theirs.obstacle)
                   : resolution_failed(r->arena, INSTALL_NO_WHEEL, "%s has no wheel of %s for this Python", r->index,
                                       wanted->name);
    vec_each (version, theirs.versions)
        if (package && requirement_allows(r->arena, wanted, *version) &&
            is_same_version(r->arena, release_public(r->arena, *version), release_public(r->arena, package->version)))
            twin = *version;
    names_extend(r->arena, &constraints, r->order.constraints);
    vec_push(r->arena, &constraints,
             twin ? text_format(r->arena, "%s==%s", wanted->key, twin)
                  : text_format(r->arena, "%s<=%s%s%s", wanted->key,
                                release_public(r->arena, newest_of(r->arena, theirs.versions)), package ? ",!=" : "",
                                package ? package->version : ""));
    r->order.constraints = constraints;
    names freed = names_of(r->arena, wanted->key);
    names_extend(r->arena, &freed, r->order.requirements);
    r->order.requirements = freed;
    struct resolution result = resolve_all(r);
    if (!result.failure && twin && !move_of(result.moves, wanted->key))
        vec_push(r->arena, &result.moves, {.key = wanted->key, .from = package->version, .to = twin});
    struct move *move = (struct move *)move_of(result.moves, wanted->key);
    if (move) {
        move->index = r->index;
        move->links = NULL;
        move->other_build = true;
    }
    return result;
}

/* A mirror may hold the very build that is wanted. One that is named only by its public version could be another. */
static bool names_each_build(const struct resolver *r, names served)
{
    if (r->order.index && r->order.reinstalls.len)
        return false;
    vec_each (text, r->order.requirements)
        if (requirement_key(r->arena, *text) && names_has(&served, requirement_key(r->arena, *text)) &&
            !strchr(*text, '+'))
            return false;
    return true;
}

struct resolution wheels_resolve(struct install_session *s, const struct order *order, move_list settled)
{
    struct resolver r = {.session = s, .arena = s->arena, .order = *order, .settled = settled};
    const char *index = order_index(s->plan, order);
    names served = order_served(s->plan, order, index);
    if (order->hold != HOLD_AS_TYPED && is_externally_managed(s->plan))
        return resolution_failed(s->arena, INSTALL_UNSUPPORTED,
                                 "the operating system manages this Python; make a virtual environment first");
    vec_each (text, order->requirements)
        if (**text == '-' || strpbrk(*text, "\r\n"))
            return resolution_failed(s->arena, INSTALL_UNSUPPORTED, "one of the requirements is malformed");
    if (session_may_contact(s, index)) {
        r.index = index;
        r.served = served;
        struct requirement wanted;
        return order_names_build_by_index(s->plan, order, &wanted) ? resolve_their_build(&r, &wanted) : resolve_all(&r);
    }
    struct resolution result = names_each_build(&r, served) ? resolve_all(&r) : session_lacks_consent(s, index);
    return result.failure && result.failure < INSTALL_UNREACHABLE ? session_lacks_consent(s, index) : result;
}

static struct resolution resolve(struct install_session *s, const struct order *order)
{
    if (order->hold != HOLD_AS_TYPED && project_elsewhere(s->plan))
        return resolution_failed(s->arena, INSTALL_UNSUPPORTED, "%s", project_elsewhere(s->plan));
    return order->conda_requirements.len
               ? resolution_failed(s->arena, INSTALL_UNSUPPORTED, "this is not a conda environment")
               : wheels_resolve(s, order, (move_list){0});
}

static struct available versions(struct install_session *s, const char *key)
{
    return wheel_tool_of(s->plan)->versions(s, key, NULL);
}

const struct backend wheels_backend = {resolve, versions, wheels_stage, wheels_prepare, wheels_apply, wheels_render};
