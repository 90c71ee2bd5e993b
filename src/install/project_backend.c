/*
 * The backend for projects. The project's own tool edits the manifest and resolves the lock file. The environment then
 * gets exactly what the lock file says, and the project's own `run` must leave it so.
 */
#include "host/change.h"
#include "host/program.h"
#include "install/project.h"

enum { ROUND_LIMIT = 4 };

static argv_list render(const struct plan *plan, const struct order *order)
{
    struct project project = project_of(plan);
    argv_list steps = project.tool->edit(plan, project, order, true), more = {0};
    struct order files = {.removals = order->removals, .reinstalls = order->reinstalls, .options = order->options};
    if (!project.tool->reinstall)
        more = wheels_render(plan, &files);
    else if (order->reinstalls.len)
        vec_push(plan->machine->arena, &more, project.tool->reinstall(plan, project, order->reinstalls));
    if (!steps.len && !more.len)
        vec_push(plan->machine->arena, &more, project.tool->sync(plan, project, (move_list){0}));
    vec_each (step, more)
        vec_push(plan->machine->arena, &steps, *step);
    return steps;
}

/* What only holds a package where it is does not belong in the manifest, unless the package would otherwise move. */
static struct order part_to_write(struct install_session *s, const struct order *order, struct order *checked)
{
    struct order written = *order;
    *checked = *order;
    names served = order_served(s->plan, order, order->index);
    written.requirements = written.removals = checked->constraints = (names){0};
    vec_each (key, order->removals)
        if (!order_requires(s->arena, order, *key))
            vec_push(s->arena, &written.removals, *key);
    names_extend(s->arena, &checked->constraints, order->constraints);
    vec_each (text, order->requirements) {
        struct requirement wanted;
        const struct package *package =
            requirement_parse(s->arena, *text, &wanted) ? session_package(s, wanted.key) : NULL;
        if (package && !wanted.extras.len && !wanted.url && !names_has(&order->asked, wanted.key) &&
            !names_has(&served, wanted.key) && requirement_allows(s->arena, &wanted, package->version))
            vec_push(s->arena, &checked->constraints, requirement_bounds(s->arena, &wanted));
        else
            vec_push(s->arena, &written.requirements, *text);
    }
    return written;
}

static struct resolution pending(struct install_session *s, struct project project)
{
    struct resolution result = project.tool->pending(s, project);
    vec_each (move, result.moves)
        if (!move->by_conda && session_package(s, move->key))
            move->from = session_package(s, move->key)->version;
    project.tool->locate(s, project, result.moves);
    return result;
}

/* The commands are made for the project itself, whose manifest the copy has. */
static struct resolution edit(struct install_session *s, struct project project, const struct order *written)
{
    argv_list steps = project.tool->edit(s->plan, s->project, written, false);
    struct resolution result = {0};
    vec_each (step, steps) {
        vec_each (word, *step)
            if (text_eq(*word, s->project.directory))
                *word = project.directory;
            else if (text_eq(*word, project_manifest(s->plan, s->project)))
                *word = path_join(s->arena, project.directory, path_name(*word));
        result = result.failure ? result : project_call(s, project, *step, false);
    }
    return result;
}

/* The first requirement that the environment would not meet afterwards, or NULL. */
static const char *unmet(struct install_session *s, names requirements, move_list moves)
{
    moves = conda_python_moves(s->plan, moves);
    vec_each (text, requirements) {
        struct requirement wanted;
        if (!requirement_parse(s->arena, *text, &wanted) || marker_holds(s->plan->python, wanted.marker, NULL) != HOLDS)
            continue;
        const struct move *move = move_of(moves, wanted.key);
        const struct package *package = session_package(s, wanted.key);
        const char *version = move ? move->to : package ? package->version : NULL;
        if (!version || !requirement_allows(s->arena, &wanted, version))
            return *text;
    }
    return NULL;
}

static struct resolution check_removals(struct install_session *s, struct project copy, const struct order *order,
                                        struct resolution result)
{
    move_list moves = conda_python_moves(s->plan, result.moves);
    vec_each (key, order->removals) {
        const struct move *move = move_of(moves, *key);
        bool stays = copy.tool->reinstall
                         ? session_package(s, *key) && (!move || move->to)
                         : copy.tool != &uv_project && lock_entry(s->arena, lock_text(s, copy), *key, NULL).len;
        if (stays)
            return resolution_failed(s->arena, INSTALL_UNSUPPORTED,
                                     "another package requires %s, and %s cannot leave it out", *key, copy.tool->name);
    }
    return result;
}

static struct resolution try_on_copy(struct install_session *s, const struct order *written)
{
    struct project copy = project_copy(s);
    struct resolution result = copy.directory ? edit(s, copy, written) : session_lacks_directory(s);
    result = result.failure ? result : pending(s, copy);
    const char *missed = result.failure ? NULL : unmet(s, written->requirements, result.moves);
    if (missed)
        return resolution_failed(s->arena, INSTALL_UNSUPPORTED, "%s would not install %s into this environment",
                                 copy.tool->name, requirement_key(s->arena, missed));
    return result.failure ? result : check_removals(s, copy, written, result);
}

/* Where a package was installed behind the lock file's back, the lock file may be right as it is. */
static bool needs_only_sync(struct install_session *s, const struct order *written)
{
    if (!written->requirements.len || written->asked.len || written->removals.len || written->conda_requirements.len ||
        written->index)
        return false;
    vec_each (text, written->requirements)
        if (strpbrk(*text, "[@"))
            return false;
    if (!s->unsynced) {
        s->unsynced = arena_new(s->arena, struct resolution);
        *s->unsynced = pending(s, s->project);
    }
    return !s->unsynced->failure && !unmet(s, written->requirements, s->unsynced->moves);
}

static struct resolution resolve_lock(struct install_session *s, const struct order *order)
{
    struct order checked, written = part_to_write(s, order, &checked);
    struct resolution first = {0};
    if (needs_only_sync(s, &written))
        written.requirements = (names){0};
    for (unsigned round = 0; round < ROUND_LIMIT; round++) {
        struct resolution result = try_on_copy(s, &written);
        if (result.failure)
            return first.failure && result.failure < INSTALL_UNREACHABLE ? first : result;
        struct objection objection = objection_to(s, &checked, result.moves);
        result.managed = written;
        if (!objection.text)
            return result;
        first = first.failure ? first : objection_result(objection);
        size_t before = written.requirements.len;
        vec_each (bound, objection.bounds)
            names_add_once(s->arena, &written.requirements, *bound);
        if (objection.is_final || written.requirements.len == before)
            break;
    }
    return first;
}

static void add_own_moves(struct install_session *s, const struct order *order, move_list *moves)
{
    move_list more = {0};
    vec_each (key, order->removals)
        if (session_package(s, *key) && !s->project.tool->reinstall && !move_of(*moves, *key))
            vec_push(s->arena, &more, {.key = *key, .from = session_package(s, *key)->version});
    vec_each (key, order->reinstalls) {
        const struct package *package = package_of_order_key(s->plan, *key);
        package = is_from_conda(s->plan, package) ? as_conda_knows(s->plan, package) : package;
        const char *name = !package ? NULL : package->build ? package->name : package->key;
        if (name && !move_of(*moves, name))
            vec_push(s->arena, &more,
                     {.key = name,
                      .from = package->version,
                      .to = package->version,
                      .by_conda = package->build != NULL,
                      .from_build = package->build,
                      .to_build = package->build});
    }
    s->project.tool->locate(s, s->project, more);
    vec_each (move, more)
        vec_push(s->arena, moves, *move);
}

static struct resolution resolve(struct install_session *s, const struct order *order)
{
    const char *index = order_index(s->plan, order);
    if (!session_may_contact(s, index))
        return session_lacks_consent(s, index);
    if (index && index_is_page(index))
        return resolution_failed(s->arena, INSTALL_UNSUPPORTED, "%s is no package index; add it to %s yourself",
                                 index_page(s->arena, index, ""), path_name(project_manifest(s->plan, s->project)));
    if (order->options.len)
        return resolution_failed(s->arena, INSTALL_UNSUPPORTED, "in a project, indexes and constraints belong in %s",
                                 path_name(project_manifest(s->plan, s->project)));
    if (order->conda_requirements.len && !s->plan->python->conda)
        return resolution_failed(s->arena, INSTALL_UNSUPPORTED, "this is not a conda environment");
    vec_each (key, order->reinstalls)
        if (session_package(s, *key) && !is_from_index(s->plan, session_package(s, *key)))
            return resolution_failed(s->arena, INSTALL_UNSUPPORTED, "%s did not come from a package index", *key);
    struct resolution result = resolve_lock(s, order);
    if (!result.failure)
        add_own_moves(s, &result.managed, &result.moves);
    return result;
}

static struct available versions(struct install_session *s, const char *key)
{
    return s->project.tool->versions(s, key);
}

/* Only the project's tool has its credentials, so where pip fails it may still succeed. */
static struct resolution stage(struct install_session *s, const struct order *order, const char *directory,
                               struct staged *staged)
{
    vec_each (move, staged->moves)
        if (move->by_conda || is_from_conda(s->plan, session_package(s, move->key)))
            return resolution_failed(s->arena, INSTALL_UNSUPPORTED,
                                     "conda's packages can be tried only by installing them");
    s->project.tool->locate(s, s->project, staged->moves);
    struct resolution result = wheels_stage(s, order, directory, staged);
    if (result.failure && result.failure != INSTALL_INTERRUPTED && s->project.tool != &uv_project)
        result.failure = INSTALL_UNSUPPORTED;
    return result;
}

static bool adds_any(move_list moves)
{
    vec_each (move, moves)
        if (move->to && !text_eq(move->from, move->to))
            return true;
    return false;
}

static const char *prepare(struct install_session *s, struct journal *journal, struct transaction *t)
{
    size_t first = journal->changes.len;
    const char *problem = s->project.tool->reinstall ? NULL : wheels_prepare(s, journal, t);
    if (problem && (s->project.tool == &uv_project || os_interrupted() || !adds_any(t->resolution.moves)))
        return problem;
    if (!problem && !s->project.tool->reinstall)
        return NULL;
    t->wheels = (struct swap){0};
    t->touch.all = true;
    return problem ? undo_changes(journal, first) : NULL;
}

/* Where the tool is cut off, `after` stays unknown, and undo keeps what it finds beside the old text. */
static const char *edit_recorded(struct install_session *s, struct journal *journal, const struct order *written)
{
    const char *files[] = {project_manifest(s->plan, s->project), project_lock(s->plan, s->project)};
    if (!s->project.tool->edit(s->plan, s->project, written, false).len)
        return NULL;
    const char *problem = journal_make_directory(journal, journal->directory);
    size_t first = journal->changes.len;
    for (size_t i = 0; i < countof(files) && !problem; i++) {
        const char *before = journal_read_file(journal, files[i]);
        problem = before ? journal_record(journal,
                                          (struct change){.kind = CHANGE_PROJECT, .path = files[i], .before = before})
                         : text_format(s->arena, "%s cannot be backed up: it is missing, or is a link",
                                       fs_spelt(s->plan->machine->fs, files[i]));
    }
    if (problem)
        return problem;
    session_progress(s, "updating %s and %s", path_name(files[0]), path_name(files[1]));
    problem = edit(s, s->project, written).obstacle;
    for (size_t i = 0; i < countof(files); i++)
        journal->changes.items[first + i].after = journal_read_file(journal, files[i]);
    const char *unsaved = journal_save(journal);
    return problem ? problem : unsaved;
}

static const char *surprise_in(struct install_session *s, move_list found, move_list planned)
{
    vec_each (move, found) {
        const struct move *expected = move_of(planned, move->key);
        if (!expected || (move->to && !is_same_version(s->arena, move->to, expected->to)))
            return text_format(s->arena, "%s would now %s, which the plan did not say", s->project.tool->name,
                               move_text(s->arena, move));
    }
    return NULL;
}

static const char *run_project(struct install_session *s)
{
    names command = s->project.tool->run(s->plan, s->project);
    command_add(s->arena, &command, "python -Bc");
    vec_push(s->arena, &command, "import sys; sys.stdout.buffer.write(b'prefix=' + sys.prefix.encode() + b'\\n')");
    session_progress(s, "trying `%s run`", s->project.tool->name);
    struct resolution result = project_call(s, s->project, command, false);
    struct str rest = str_after(result.said, "prefix=");
    struct fs *fs = s->plan->machine->fs;
    const char *prefix = fs_path(fs, text_copy(s->arena, str_trim(str_cut(&rest, '\n'))));
    if (result.failure || fs_find(fs, prefix, NULL) == fs_find(fs, s->plan->python->lasting_prefix, NULL))
        return result.obstacle;
    return text_format(s->arena, "`%s run` uses another environment, %s", s->project.tool->name, fs_spelt(fs, prefix));
}

static const char *sync_and_run(struct install_session *s, const struct transaction *t, move_list moves)
{
    const struct project_tool *tool = s->project.tool;
    const char *problem = NULL;
    if (moves.len) {
        session_progress(s, "installing");
        problem = project_call(s, s->project, tool->sync(s->plan, s->project, moves), false).obstacle;
    }
    if (!problem && tool->reinstall && t->resolution.order.reinstalls.len)
        problem =
            project_call(s, s->project, tool->reinstall(s->plan, s->project, t->resolution.order.reinstalls), false)
                .obstacle;
    return problem ? problem : run_project(s);
}

static const char *reverted(struct install_session *s, const struct journal *journal, move_list moves)
{
    names now = installed_now(journal);
    vec_each (move, moves) {
        const char *version = version_among(s->arena, now, move->key, move->by_conda);
        if (move->to ? !is_same_version(s->arena, version, move->to) : version != NULL)
            return text_format(s->arena, "`%s run` does not keep the change to %s", s->project.tool->name, move->key);
    }
    return NULL;
}

static const char *apply(struct install_session *s, struct journal *journal, struct transaction *t)
{
    const char *problem = wheels_apply(s, journal, t);
    if (problem || (problem = edit_recorded(s, journal, &t->resolution.managed)))
        return problem;
    struct resolution left = pending(s, s->project);
    if ((problem = left.failure ? left.obstacle : surprise_in(s, left.moves, t->resolution.moves)))
        return problem;
    /* The tool may write to the environment itself: what is left to do, and the project's own package. */
    move_list moves = t->wheels.moves.len ? left.moves : t->resolution.moves, written = {0};
    vec_each (move, moves)
        vec_push(s->arena, &written, *move);
    vec_each (each, s->plan->packages->python)
        if (s->project.tool != &poetry_project && is_from_directory(s->plan, *each) && !move_of(written, (*each)->key))
            vec_push(s->arena, &written, {.key = (*each)->key, .from = (*each)->version, .to = (*each)->version});
    struct swap swap;
    struct in_place what = {.moves = written, .unknown = moves.len, .loose = conda_loose_files(journal)};
    if (written.len && (problem = in_place_begin(journal, what, &swap)))
        return problem;
    problem = sync_and_run(s, t, moves);
    problem = written.len ? in_place_end(journal, &swap, problem) : problem;
    return problem ? problem : reverted(s, journal, t->resolution.moves);
}

const struct backend project_backend = {resolve, versions, stage, prepare, apply, render};
