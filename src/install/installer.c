/* The session, which hands each call to the backend that governs the environment. */
#include "host/change.h"
#include "install/backend.h"
#include "python/wheel.h"

#include <stdlib.h>

struct stage {
    struct staged staged;
    const char *directory;
};

const struct backend *backend_of(const struct plan *plan)
{
    return project_of(plan).tool ? &project_backend : plan->python->conda ? &conda_backend : &wheels_backend;
}

void installer_refresh(struct install_session *s, const struct plan *plan)
{
    s->plan = plan;
    s->unsynced = NULL;
    s->backend = backend_of(plan);
    s->project = project_of(plan);
    s->installed = packages_by_key(s->arena, plan->packages->python);
    s->demands = demands_of(plan->python, plan->packages->python);
}

struct install_session *installer_open(const struct plan *plan, struct install_listener listener)
{
    struct install_session *s = arena_new(plan->machine->arena, struct install_session);
    *s = (struct install_session){.arena = plan->machine->arena, .listener = listener};
    installer_refresh(s, plan);
    return s;
}

void installer_close(struct install_session *s)
{
    os_remove_tree(s->arena, s->scratch);
    s->scratch = s->downloads = NULL;
    s->stages = (struct map){0};
}

const char *session_directory(struct install_session *s)
{
    if (!s->scratch) {
        const char *made = os_temporary_directory(s->arena);
        s->scratch = made ? fs_real(fs_open_here(s->arena), made) : NULL;
    }
    const char *directory = s->scratch ? text_format(s->arena, "%s/%u", s->scratch, s->scratch_count++) : NULL;
    return directory && !os_make_directory(directory) ? directory : NULL;
}

struct resolution session_lacks_directory(struct install_session *s)
{
    return resolution_failed(s->arena, INSTALL_BROKEN,
                             "whyload cannot write to the temporary directory; set %s to a directory with free space",
                             s->plan->machine->fs->windows ? "TEMP" : "TMPDIR");
}

void session_progress(struct install_session *s, const char *format, ...)
{
    if (!s->listener.progress)
        return;
    va_list args;
    va_start(args, format);
    s->listener.progress(s->listener.context, quote_terminal(s->arena, text_vformat(s->arena, format, args)));
    va_end(args);
}

const struct package *session_package(const struct install_session *s, const char *key)
{
    return map_get(&s->installed, str_of(key));
}

static int compare_releases(const void *a, const void *b)
{
    return release_compare(a, b);
}

static names final_versions(struct arena *arena, names versions)
{
    VEC(struct release) releases = {0};
    names sorted = {0};
    vec_each (version, versions) {
        struct release release = release_parse(arena, str_of(*version));
        release.text = *version;
        if (release.numbers.len && release.phase == PHASE_FINAL && release.dev < 0)
            vec_push(arena, &releases, release);
    }
    if (releases.len)
        qsort(releases.items, releases.len, sizeof *releases.items, compare_releases);
    vec_each (release, releases)
        if (release == releases.items || release_compare(release - 1, release))
            vec_push(arena, &sorted, release->text);
    return sorted;
}

struct available installer_versions(struct install_session *s, const char *key)
{
    struct available *known = map_get(&s->versions, str_of(key));
    if (!known) {
        known = arena_new(s->arena, struct available);
        *known = s->backend->versions(s, key);
        known->versions = final_versions(s->arena, known->versions);
        *map_at(s->arena, &s->versions, str_of(key)) = known;
    }
    return *known;
}

const char *installer_newest_wheel(struct install_session *s, const struct requirement *within)
{
    struct available all = installer_versions(s, within->key);
    const char *newest = NULL;
    vec_each (version, all.versions)
        newest = requirement_allows(s->arena, within, *version) ? *version : newest;
    if (!newest || !all.has_gaps || newest == vec_last(all.versions))
        return newest;
    return wheel_tool_of(s->plan)->newest_wheel(s, requirement_bounds(s->arena, within));
}

names installer_source_versions(struct install_session *s, const char *key)
{
    return final_versions(s->arena, wheel_tool_of(s->plan)->all_versions(s, key, NULL));
}

names installer_all_versions(struct install_session *s, const struct move *move)
{
    names all = s->project.tool || move->by_conda ? (names){0} : installer_source_versions(s, move->key);
    return all.len ? all : installer_versions(s, move->key).versions;
}

bool installer_could_build(struct install_session *s, const struct resolution *failed)
{
    return !s->project.tool && failed->failure == INSTALL_NO_WHEEL && failed->subject &&
           !names_has(&s->builds, failed->subject) && wheels_need_build(s, failed);
}

void installer_allow_build(struct install_session *s, const char *key)
{
    vec_push(s->arena, &s->builds, key);
}

const char *installer_wheels_elsewhere(struct install_session *s, const struct requirement *wanted)
{
    return s->project.tool ? NULL : wheel_tool_of(s->plan)->wheels_elsewhere(s, wanted);
}

static const struct backend *backend_for(const struct install_session *s, const struct order *order)
{
    return order->new_conda_environment ? &conda_backend : order->hold == HOLD_AS_TYPED ? &wheels_backend : s->backend;
}

static void add_up_bytes(struct resolution *resolution)
{
    resolution->download_bytes = 0;
    vec_each (move, resolution->moves)
        if (move->to && !move->bytes)
            return;
    vec_each (move, resolution->moves)
        resolution->download_bytes += move->bytes;
}

struct resolution installer_resolve(struct install_session *s, const struct order *order)
{
    struct resolution resolution = session_may_contact(s, order->site) ? backend_for(s, order)->resolve(s, order)
                                                                       : session_lacks_consent(s, order->site);
    /* Authors publish builds for some versions only. Amazon's storage answers 403 for a file that is not there. */
    if (order->site && resolution.failure == INSTALL_UNREACHABLE &&
        (str_has(resolution.said, "404 ") || str_has(resolution.said, "403 ")))
        resolution = resolution_failed(s->arena, INSTALL_NO_WHEEL, "%s has no such build", order->site);
    resolution.order = *order;
    resolution.moves = resolution.failure ? (move_list){0} : resolution.moves;
    add_up_bytes(&resolution);
    return resolution;
}

void installer_measure(struct install_session *s, struct resolution *resolution)
{
    if (!resolution->download_bytes)
        wheels_measure(s, resolution);
    add_up_bytes(resolution);
}

static struct str stage_key(struct arena *arena, move_list moves)
{
    names parts = {0};
    vec_each (move, moves)
        vec_push(arena, &parts,
                 text_format(arena, "%s %s", move->to ? move_requirement(arena, move) : move->key,
                             move->index ? move->index : ""));
    names_sort(&parts);
    return str_of(names_join(arena, parts, "\n"));
}

struct staged installer_stage(struct install_session *s, const struct resolution *resolution)
{
    struct str key = stage_key(s->arena, resolution->moves);
    struct stage *stage = map_get(&s->stages, key);
    if (stage)
        return stage->staged;
    stage = arena_new(s->arena, struct stage);
    *stage = (struct stage){.staged.moves = resolution->moves, .directory = session_directory(s)};
    struct resolution result =
        stage->directory
            ? backend_for(s, &resolution->order)->stage(s, &resolution->order, stage->directory, &stage->staged)
            : session_lacks_directory(s);
    if (result.failure) {
        os_remove_tree(s->arena, stage->directory);
        return (struct staged){.moves = resolution->moves, .obstacle = result.obstacle, .failure = result.failure};
    }
    stage->staged.sites = staged_sites(s, stage->staged.top);
    *map_at(s->arena, &s->stages, key) = stage;
    return stage->staged;
}

const char *session_take_stage(struct install_session *s, move_list moves)
{
    void **slot = map_at(s->arena, &s->stages, stage_key(s->arena, moves));
    const struct stage *stage = *slot;
    *slot = NULL;
    return stage ? stage->directory : NULL;
}

void installer_lay_over(struct install_session *s, const struct staged *staged, struct source *overlay)
{
    struct arena *arena = s->arena;
    struct fs *fs = s->plan->machine->fs;
    move_list moves = conda_python_moves(s->plan, staged->moves);
    vec_each (move, moves)
        overlay_uninstall(overlay, s->plan->python, s->plan->packages, move->key);
    const struct source *here = source_directory(arena, "");
    const char *base = environment_base(s->plan->python);
    os_entries tree = os_list_tree(arena, staged->top);
    struct map directories = {0};
    vec_each (entry, tree) {
        if (entry->kind == FILE_DIRECTORY || text_eq(entry->name, ".lock"))
            continue;
        const char *directory = path_directory(arena, path_join(arena, base, entry->name)), *existing = directory;
        void **real = map_at(arena, &directories, str_of(directory));
        while (!*real && !fs_is_directory(fs, existing))
            existing = path_directory(arena, existing);
        if (!*real)
            *real = (void *)path_join(arena, fs_real(fs, existing), path_below(directory, existing));
        overlay_add(overlay, path_tidy(arena, path_join(arena, *real, path_name(entry->name))), here,
                    path_join(arena, staged->top, entry->name));
    }
}

/* What the order names, and what it moves of the installed packages, at the versions that were found. */
static struct order exact_order(struct install_session *s, const struct resolution *resolution)
{
    struct order order = resolution->order;
    names requirements = {0}, named = {0}, constrained = {0};
    vec_each (text, order.requirements) {
        struct requirement wanted;
        const struct move *move =
            requirement_parse(s->arena, *text, &wanted) && !wanted.url ? move_of(resolution->moves, wanted.key) : NULL;
        if (!move || !move->to) {
            vec_push(s->arena, &requirements, *text);
            continue;
        }
        wanted.clauses.len = 0;
        names_add_once(s->arena, &requirements,
                       text_format(s->arena, "%s==%s", requirement_text(s->arena, &wanted), move->to));
        vec_push(s->arena, &named, wanted.key);
    }
    vec_each (text, order.constraints)
        if (requirement_key(s->arena, *text))
            vec_push(s->arena, &constrained, requirement_key(s->arena, *text));
    vec_each (move, resolution->moves)
        if (move->to && !move->by_conda && !move->address && !text_eq(move->from, move->to) &&
            !names_has(&named, move->key) && (move->from || move->links || names_has(&constrained, move->key)))
            vec_push(s->arena, &requirements, text_format(s->arena, "%s==%s", move->key, move->to));
    order.requirements = requirements;
    return order;
}

names installer_render(struct install_session *s, const struct resolution *resolution)
{
    struct order order = resolution->order;
    if (backend_for(s, &order) == &project_backend)
        order = resolution->managed;
    else
        order = exact_order(s, resolution);
    return installation_commands(s->plan, installation_of_order(s->plan, order));
}

struct prepared installer_prepare(struct install_session *s, struct journal *journal,
                                  const struct resolution *resolution)
{
    struct transaction *t = arena_new(s->arena, struct transaction);
    t->resolution = *resolution;
    const char *obstacle = resolution->order.hold == HOLD_AS_TYPED
                               ? "a preview cannot be applied"
                               : backend_for(s, &resolution->order)->prepare(s, journal, t);
    move_list moves = conda_python_moves(s->plan, resolution->moves);
    vec_each (move, moves)
        names_add_once(s->arena, &t->touch.packages, move->key);
    return (struct prepared){obstacle, t->touch, t};
}

const char *installer_apply(struct install_session *s, struct journal *journal, const struct prepared *prepared)
{
    return backend_for(s, &prepared->transaction->resolution.order)->apply(s, journal, prepared->transaction);
}
