/* The backend for conda, mamba and micromamba, with pip's packages inside their environment. */
#include "base/json.h"
#include "host/change.h"
#include "install/backend.h"

enum { ROUND_LIMIT = 4 };

static const char *found_conda(const struct plan *plan)
{
    const char *program = environment_nonempty(plan->environment, "CONDA_EXE");
    program = program ? program : environment_nonempty(plan->environment, "MAMBA_EXE");
    names usual = names_words(plan->machine->arena, "conda mamba micromamba");
    vec_each (name, usual)
        if (!program && find_program(plan->machine->fs, plan->environment, *name))
            program = *name;
    return fs_path(plan->machine->fs, program);
}

bool has_conda(const struct plan *plan)
{
    return found_conda(plan);
}

const char *conda_program(const struct plan *plan)
{
    return has_conda(plan) ? found_conda(plan) : plan->python && plan->python->conda ? "conda" : "micromamba";
}

names conda_command(const struct plan *plan, const char *verb, const char *prefix)
{
    struct arena *arena = plan->machine->arena;
    names command = names_of(arena, conda_program(plan));
    command_add(arena, &command, verb);
    vec_push(arena, &command, "-p");
    vec_push(arena, &command, prefix);
    return command;
}

void conda_add_channels(const struct plan *plan, const struct order *order, names *command)
{
    names channels = conda_channels(plan, order);
    vec_each (channel, channels) {
        vec_push(plan->machine->arena, command, "-c");
        vec_push(plan->machine->arena, command, *channel);
    }
}

static const struct package *conda_package(const struct plan *plan, const char *name)
{
    return packages_named(plan->packages->conda, package_key(plan->machine->arena, name));
}

static struct move reinstall_of(const struct package *package)
{
    return (struct move){.key = package->name,
                         .from = package->version,
                         .to = package->version,
                         .by_conda = true,
                         .from_build = package->build,
                         .to_build = package->build};
}

static names install_command(const struct plan *plan, const struct order *part)
{
    names command = part->new_conda_environment ? conda_command(plan, "create", part->new_conda_environment)
                                                : conda_command(plan, "install", plan->python->prefix);
    conda_add_channels(plan, part, &command);
    names_extend(plan->machine->arena, &command, part->requirements);
    return command;
}

/* `part` is conda's. Without --force, conda would also remove whatever depends on the package. */
static argv_list conda_steps(const struct plan *plan, const struct order *part)
{
    struct arena *arena = plan->machine->arena;
    argv_list steps = {0};
    if (part->removals.len) {
        vec_push(arena, &steps, conda_command(plan, "remove --force", plan->python->prefix));
        names_extend(arena, &vec_last(steps), part->removals);
    }
    if (part->requirements.len)
        vec_push(arena, &steps, install_command(plan, part));
    if (part->reinstalls.len) {
        vec_push(arena, &steps, install_command(plan, &(struct order){.reinstalls = part->reinstalls}));
        vec_push(arena, &vec_last(steps), "--force-reinstall");
    }
    vec_each (name, part->reinstalls) {
        const struct package *package = conda_package(plan, *name);
        struct move again = package ? reinstall_of(package) : (struct move){0};
        vec_push(arena, &vec_last(steps), package ? move_requirement(arena, &again) : *name);
    }
    return steps;
}

static argv_list render(const struct plan *plan, const struct order *order)
{
    struct split_order parts = conda_split(plan, order);
    argv_list steps = conda_steps(plan, &parts.conda),
              wheels = order->new_conda_environment ? (argv_list){0} : wheels_render(plan, &parts.wheels);
    vec_each (step, wheels)
        vec_push(plan->machine->arena, &steps, *step);
    return steps;
}

static void read_actions(struct arena *arena, struct json_object *actions, const char *kind, move_list *moves)
{
    struct json_object *list = json_member(actions, kind);
    for (size_t i = 0; i < json_count(list); i++) {
        struct json_object *entry = json_object_array_get_idx(list, i);
        const char *name = json_field(arena, entry, "name"), *version = json_field(arena, entry, "version"),
                   *build = json_field(arena, entry, "build_string");
        build = build ? build : json_field(arena, entry, "build");
        if (!name || !version || !build)
            continue;
        if (!move_of(*moves, name))
            vec_push(arena, moves, {.key = name, .by_conda = true});
        struct move *move = (struct move *)move_of(*moves, name);
        int64_t size = json_object_get_int64(json_member(entry, "size"));
        *(text_eq(kind, "UNLINK") ? &move->from : &move->to) = version;
        *(text_eq(kind, "UNLINK") ? &move->from_build : &move->to_build) = build;
        move->bytes = size > 0 && !text_eq(kind, "UNLINK") ? (uint64_t)size : move->bytes;
    }
}

/* conda explains a failure in its JSON, and mamba in its JSON or its errors. */
static struct resolution ask_json(struct install_session *s, names command, struct json_object **answer)
{
    const char *who = path_name(conda_program(s->plan));
    struct tool_call call = {.who = who, .command = command, .only_output = true};
    struct resolution result = tool_run(s, call);
    *answer = json_read(str_find(result.said, "{"));
    if (result.failure != INSTALL_CONFLICT)
        return result;
    const char *message = json_field(s->arena, *answer, "message");
    names problems = json_texts(s->arena, json_member(*answer, "solver_problems"));
    message = problems.len ? names_join(s->arena, problems, "; ") : message;
    call.only_output = false;
    if (!message)
        return tool_run(s, call);
    result.obstacle = tool_complaint(s, who, str_of(message));
    if (text_has(message, "nothing provides requested") || text_has(message, "are not available from") ||
        text_has(message, "does not exist") || text_has(message, "unsupported request"))
        result.failure = INSTALL_NO_WHEEL;
    return result;
}

static struct resolution solve(struct install_session *s, const struct order *part)
{
    struct resolution result = {0};
    if (part->requirements.len) {
        names command = install_command(s->plan, part);
        struct json_object *answer;
        command_add(s->arena, &command, "-y --dry-run --json");
        result = ask_json(s, command, &answer);
        names kinds = names_words(s->arena, "UNLINK LINK FETCH");
        vec_each (kind, kinds)
            read_actions(s->arena, json_member(answer, "actions"), *kind, &result.moves);
        json_object_put(answer);
    }
    vec_each (name, part->removals) {
        const struct package *package = conda_package(s->plan, *name);
        if (package && !move_of(result.moves, *name))
            vec_push(s->arena, &result.moves,
                     {.key = *name, .from = package->version, .by_conda = true, .from_build = package->build});
    }
    vec_each (name, part->reinstalls)
        if (conda_package(s->plan, *name) && !move_of(result.moves, *name))
            vec_push(s->arena, &result.moves, reinstall_of(conda_package(s->plan, *name)));
    return result;
}

/* False if conda has been told all of them already. */
static bool add_specs(struct install_session *s, struct order *part, names requirements)
{
    names specs = conda_split(s->plan, &(struct order){.requirements = requirements}).conda.requirements, all = {0};
    names_extend(s->arena, &all, part->requirements);
    vec_each (spec, specs)
        names_add_once(s->arena, &all, *spec);
    bool any = all.len > part->requirements.len;
    part->requirements = all;
    return any;
}

/* The moves of conda's packages that pip finds it needs. */
static names asked_of_conda(struct install_session *s, move_list refused)
{
    names requirements = {0};
    vec_each (move, refused)
        if (move->to && is_from_conda(s->plan, session_package(s, move->key)))
            vec_push(s->arena, &requirements, text_format(s->arena, "%s==%s", move->key, move->to));
    return requirements;
}

static const char *leaves_python_series(struct install_session *s, move_list moves)
{
    const struct move *python = move_of(moves, "python");
    return python && (!python->to || version_compare_series(python->to, s->plan->python->series))
               ? text_format(s->arena, "it would %s", move_text(s->arena, python))
               : NULL;
}

/* conda goes first. It is asked again with the bounds of pip's packages, or with what these need of its own. */
static struct resolution resolve_together(struct install_session *s, const struct order *order,
                                          struct split_order parts)
{
    struct resolution first = {0};
    for (unsigned round = 0; round < ROUND_LIMIT; round++) {
        struct resolution result = solve(s, &parts.conda);
        if (result.failure)
            return first.failure && result.failure < INSTALL_UNREACHABLE ? first : result;
        if (leaves_python_series(s, result.moves))
            return resolution_failed(s->arena, INSTALL_CONFLICT, "%s", leaves_python_series(s, result.moves));
        struct objection objection = objection_to(s, order, result.moves);
        struct resolution wheels = objection.text
                                       ? objection_result(objection)
                                       : wheels_resolve(s, &parts.wheels, conda_python_moves(s->plan, result.moves));
        if (!wheels.failure) {
            vec_each (move, wheels.moves)
                vec_push(s->arena, &result.moves, *move);
            result.managed = parts.conda;
            return result;
        }
        first = first.failure ? first : wheels;
        if (!add_specs(s, &parts.conda, objection.text ? objection.bounds : asked_of_conda(s, wheels.moves)))
            return wheels.failure >= INSTALL_UNREACHABLE ? wheels : first;
    }
    return first;
}

static struct resolution resolve(struct install_session *s, const struct order *order)
{
    struct split_order parts = conda_split(s->plan, order);
    const char *channel = conda_new_channel(s->plan, &parts.conda);
    if (!session_may_contact(s, channel))
        return session_lacks_consent(s, channel);
    if (!has_conda(s->plan) && conda_steps(s->plan, &parts.conda).len)
        return resolution_failed(s->arena, INSTALL_UNSUPPORTED,
                                 "this needs conda, mamba or micromamba, and none is on PATH");
    if (!order->new_conda_environment)
        return resolve_together(s, order, parts);
    struct resolution result = solve(s, &parts.conda);
    result.managed = parts.conda;
    return result;
}

/* A build for another Python names that one among its dependencies. */
static void add_fitting(struct install_session *s, struct json_object *found, const char *name, names *versions)
{
    for (size_t i = 0; i < json_count(found); i++) {
        struct json_object *record = json_object_array_get_idx(found, i);
        names depends = json_texts(s->arena, json_member(record, "depends"));
        const char *version = json_field(s->arena, record, "version");
        bool fits = version && text_eq(json_field(s->arena, record, "name"), name);
        vec_each (spec, depends)
            fits &=
                !text_starts(*spec, "python ") || conda_spec_allows(s->arena, *spec, s->plan->python->version, NULL);
        if (fits)
            names_add_once(s->arena, versions, version);
    }
}

names conda_versions_in(struct install_session *s, struct json_object *answer, const char *name)
{
    names versions = {0}, keys = json_keys(s->arena, answer);
    add_fitting(s, json_member(json_member(answer, "result"), "pkgs"), name, &versions);
    vec_each (key, keys)
        add_fitting(s, json_member(answer, *key), name, &versions);
    return versions;
}

static struct available versions(struct install_session *s, const char *key)
{
    struct split_order parts = conda_split(s->plan, &(struct order){.requirements = names_of(s->arena, key)});
    if (!parts.conda.requirements.len)
        return wheels_backend.versions(s, key);
    const char *name = parts.conda.requirements.items[0];
    names command = names_of(s->arena, conda_program(s->plan));
    struct json_object *answer;
    command_add(s->arena, &command, "search --json");
    conda_add_channels(s->plan, &parts.conda, &command);
    vec_push(s->arena, &command, name);
    struct resolution result = ask_json(s, command, &answer);
    struct available found = {conda_versions_in(s, answer, name), result.failure, result.obstacle};
    json_object_put(answer);
    return found;
}

/* A library of conda's finds its neighbours by their place in the environment, so only pure Python can be staged. */
static struct resolution stage(struct install_session *s, const struct order *order, const char *directory,
                               struct staged *staged)
{
    struct resolution unsupported =
        resolution_failed(s->arena, INSTALL_UNSUPPORTED, "conda's packages can be tried only by installing them");
    move_list moves = {0};
    vec_each (move, staged->moves) {
        if (!move->by_conda && !is_from_conda(s->plan, session_package(s, move->key)))
            continue;
        if (move->to && (!move->to_build || order->new_conda_environment))
            return unsupported;
        vec_push(s->arena, &moves, *move);
    }
    struct split_order parts = conda_split(s->plan, order);
    struct conda_files fetched = conda_fetch(s, &parts.conda, moves);
    if (fetched.result.failure || !fetched.pure)
        return fetched.result.failure ? fetched.result : unsupported;
    struct resolution result = wheels_stage(s, &parts.wheels, directory, staged);
    vec_each (file, fetched.files) {
        const char *path = path_join(s->arena, staged->top, file->path);
        if (os_make_directories(s->arena, path_directory(s->arena, path)) ||
            (!os_exists(path) && os_duplicate(s->arena, file->source, path, true)))
            return session_lacks_directory(s);
    }
    return result;
}

static const char *prepare(struct install_session *s, struct journal *journal, struct transaction *t)
{
    move_list moves = moves_by(s->arena, t->resolution.moves, true);
    if (t->resolution.order.new_conda_environment)
        return NULL;
    if (moves.len && !text_eq(journal->base, s->plan->python->prefix))
        return "this user cannot write to the conda environment";
    struct conda_files fetched = conda_fetch(s, &t->resolution.managed, moves);
    if (fetched.result.failure)
        return fetched.result.obstacle;
    vec_each (file, fetched.files) {
        vec_push(s->arena, &t->written, file->path);
        vec_push(s->arena, &t->touch.files, path_join(s->arena, journal->base, file->path));
    }
    vec_each (move, moves) {
        const struct package *old = conda_package(s->plan, move->key);
        names_extend(s->arena, &t->touch.files, old ? package_files(s->plan->machine->fs, old, "") : (names){0});
        t->touch.all |= (move->to && !fetched.files.len) || text_eq(move->key, "python");
    }
    return wheels_prepare(s, journal, t);
}

/* All has been downloaded, so conda is left to finish: what it has only half done is hard to tell from damage. */
static const char *run_steps(struct install_session *s, const struct order *part)
{
    argv_list steps = conda_steps(s->plan, part);
    const char *problem = NULL;
    session_progress(s, "installing");
    vec_each (step, steps) {
        vec_push(s->arena, step, "-y");
        problem = problem ? problem
                          : tool_run(s, (struct tool_call){.who = path_name(step->items[0]),
                                                           .command = *step,
                                                           .despite_interrupt = !part->new_conda_environment,
                                                           .downloads = true})
                                .obstacle;
    }
    return problem;
}

static const char *apply(struct install_session *s, struct journal *journal, struct transaction *t)
{
    const struct order *part = &t->resolution.managed;
    move_list moves = moves_by(s->arena, t->resolution.moves, true);
    if (part->new_conda_environment) {
        const char *problem = journal_make_directory(journal, journal->directory);
        problem = problem ? problem
                          : journal_record(journal, (struct change){.kind = CHANGE_ENVIRONMENT,
                                                                    .path = part->new_conda_environment});
        return problem ? problem : run_steps(s, part);
    }
    /* The wheels go first, since their swap was recorded first. */
    const char *problem = wheels_apply(s, journal, t);
    if (problem || !moves.len)
        return problem;
    struct swap swap;
    struct in_place what = {moves, t->written, t->touch.all, conda_loose_files(journal)};
    if ((problem = in_place_begin(journal, what, &swap)))
        return problem;
    return in_place_end(journal, &swap, run_steps(s, part));
}

const struct backend conda_backend = {resolve, versions, stage, prepare, apply, render};
