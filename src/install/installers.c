/* Running the real pip, uv and conda, and reading their answers. */
#include "base/json.h"
#include "host/change.h"
#include "host/program.h"
#include "install/resolve.h"
#include "launch/privacy.h"

enum { RESOLVE_SECONDS = 1800, COMPLAINT_LIMIT = 400 };

#define NO_BUILDS "-builds-nothing"

static void add_words(const struct plan *plan, names *command, const char *words)
{
    names_extend(plan->machine->arena, command, names_words(plan->machine->arena, words));
}

/* `python -m pip` would import from the working folder, where a script may have the name of one of Python's modules. */
static struct program program_for(const struct plan *plan, names command, enum streams streams)
{
    struct arena *arena = plan->machine->arena;
    const struct environment *environment = environment_assign(arena, NULL, os_environment(arena));
    names redirecting = names_words(arena, "PIP_TARGET PIP_PREFIX PIP_ROOT PIP_USER PIP_UPGRADE PIP_FORCE_REINSTALL");
    struct program program = {.streams = streams, .seconds = streams == STREAMS_SHOWN ? 0 : RESOLVE_SECONDS};
    vec_each (name, redirecting)
        environment = environment_set(arena, environment, *name, NULL);
    program.environment = environment_list(arena, environment);
    names_extend(arena, &program.arguments, command);
    if (command.len > 2 && text_eq(command.items[1], "-m")) {
        program.arguments.items[1] = "-Bc";
        program.arguments.items[2] = "import sys; sys.path[:] = filter(None, sys.path); import runpy; "
                                     "runpy.run_module('pip', run_name='__main__', alter_sys=True)";
    }
    return program;
}

/* pip starts sys.executable for every build, and a dependency can ask for one whatever the options say. */
static struct program forbidding_builds(struct arena *arena, struct program program)
{
    if (text_eq(program.arguments.items[1], "-Bc"))
        program.arguments.items[2] =
            text_format(arena, "import sys; sys.executable += '" NO_BUILDS "'; %s", program.arguments.items[2]);
    return program;
}

static const char *complaint(const struct plan *plan, const char *who, struct ending ending, struct str said)
{
    struct arena *arena = plan->machine->arena;
    if (ending.problem)
        return text_format(arena, "%s cannot be started: %s", who, ending.problem);
    names marks = names_words(arena, "ERROR: error: \u00d7 ImportError:"), known = {0};
    vec_each (mark, marks)
        said = str_has(said, *mark) ? str_after(said, *mark) : said;
    vec_each (package, plan->packages->python)
        vec_push(arena, &known, (*package)->key);
    const char *text = privacy_withhold(&plan->machine->launch, known, text_copy(arena, said));
    text = names_join(arena, names_words(arena, text_replace(arena, text, "\n", " ")), " ");
    return text_format(arena, "%s says: %.*s", who, COMPLAINT_LIMIT,
                       ending.timed_out ? "nothing, in half an hour" : text);
}

/* The report of a dry run came with pip 22.2. */
static bool has_old_pip(const struct plan *plan)
{
    const struct package *pip = packages_named(plan->packages->python, "pip");
    return pip && version_compare(pip->version, "22.2") < 0;
}

/* Only wheels are taken, so nothing is compiled and no setup.py runs. */
static names command_for(const struct plan *plan, const struct installation *installation, const char *verb)
{
    struct arena *arena = plan->machine->arena;
    names command = installer_command(plan, installation->installer, verb);
    add_words(plan, &command, "--only-binary :all:");
    add_words(plan, &command,
              installation->installer == INSTALLER_UV ? "--color never" : "--disable-pip-version-check");
    if (installation->file) {
        vec_push(arena, &command,
                 text_format(arena, "--requirement=%s", fs_spelt(plan->machine->fs, installation->file)));
        add_words(plan, &command,
                  installation->installer == INSTALLER_UV ? "--no-python-downloads --break-system-packages" : "");
    }
    if (installation->index)
        add_words(plan, &command, text_format(arena, "--index-url %s", installation->index));
    return command;
}

static move_list moves_in_report(struct arena *arena, const char *path)
{
    struct buffer text = {.arena = arena};
    struct json_object *report = os_read(path, FS_TEXT_LIMIT, &text) ? NULL : json_read(str_of(buffer_text(&text))),
                       *list = json_member(report, "install");
    move_list moves = {0};
    for (size_t i = 0; i < json_count(list); i++) {
        struct json_object *entry = json_object_array_get_idx(list, i), *metadata = json_member(entry, "metadata"),
                           *origin = json_object_get_boolean(json_member(entry, "is_direct"))
                                         ? json_member(entry, "download_info")
                                         : NULL;
        const char *name = json_field(arena, metadata, "name"), *version = json_field(arena, metadata, "version");
        if (name && version)
            vec_push(arena, &moves, {package_key(arena, name), NULL, version, json_field(arena, origin, "url")});
    }
    json_object_put(report);
    return moves;
}

/* uv writes " + name==version" or " + name @ address" for each that it would install. */
static move_list moves_in_output(struct arena *arena, struct str rest)
{
    move_list moves = {0};
    for (struct str line; str_line(&rest, &line);) {
        struct requirement named;
        struct str from = str_find(line, " (from ");
        if (!str_starts(line, " + ") ||
            !requirement_parse(arena, text_copy(arena, str_drop(str_take(line, line.len - from.len), 3)), &named))
            continue;
        const char *address = from.len ? text_copy(arena, str_after(str_take(from, from.len - 1), "from ")) : named.url,
                   *version = requirement_version(&named, COMPARE_EQUAL);
        names parts = names_split(arena, address && !version ? path_name(address) : "", "-");
        if (version || parts.len > 2)
            vec_push(arena, &moves,
                     {named.key, NULL, version ? version : text_replace(arena, parts.items[1], "%2B", "+"), address});
    }
    return moves;
}

static move_list moves_in_wheels(struct arena *arena, const char *folder)
{
    move_list moves = {0};
    os_entries wheels = os_list_tree(arena, folder);
    vec_each (wheel, wheels) {
        names parts = names_split(arena, wheel->name, "-");
        if (parts.len > 2)
            vec_push(arena, &moves, {package_key(arena, parts.items[0]), NULL, parts.items[1]});
    }
    os_remove_tree(arena, folder);
    return moves;
}

struct resolution installer_rehearse(const struct plan *plan, const struct installation *installation,
                                     names constraints, const char *scratch)
{
    struct arena *arena = plan->machine->arena;
    bool uv = installation->installer == INSTALLER_UV, old = !uv && has_old_pip(plan);
    const char *file = path_join(arena, scratch, "constraints.txt"), *answer = path_join(arena, scratch, "answer");
    const char *problem = os_write(arena, file, str_of(names_join(arena, constraints, "\n")));
    if (problem)
        return (struct resolution){.obstacle = text_format(arena, "cannot write %s: %s", file, problem)};
    names command = command_for(plan, installation, old ? "download" : "install");
    add_words(plan, &command, uv ? "--dry-run" : old ? "--dest" : "--dry-run --report");
    if (!uv)
        vec_push(arena, &command, answer);
    if (installation->repaired)
        add_words(plan, &command, uv ? "--no-deps --reinstall" : old ? "--no-deps" : "--no-deps --ignore-installed");
    /* For uv the option would take the place of the user's own constraints. */
    const char *own = uv ? environment_get(plan->machine->launch.request.current, "UV_CONSTRAINT") : NULL;
    names files = names_words(arena, own ? own : "");
    vec_push(arena, &files, file);
    vec_each (each, files)
        vec_push(arena, &command, text_format(arena, "--constraint=%s", fs_spelt(plan->machine->fs, *each)));
    names_extend(arena, &command, installation->requirements);
    struct program program = forbidding_builds(arena, program_for(plan, command, STREAMS_CAPTURED));
    struct ending ending = os_run(arena, &program);
    move_list moves = uv    ? moves_in_output(arena, ending.output)
                      : old ? moves_in_wheels(arena, answer)
                            : moves_in_report(arena, answer);
    return ending.status ? (struct resolution){.obstacle = complaint(plan, uv ? "uv" : "pip", ending, ending.output),
                                               .said = ending.output}
                         : (struct resolution){.moves = moves};
}

/* Told to take only wheels, pip says the same of a source as of a name that no index has. */
static bool pip_has_source(const struct plan *plan, const struct requirement *wanted)
{
    struct arena *arena = plan->machine->arena;
    names command = installer_command(plan, INSTALLER_PIP, "index versions --pre --");
    vec_push(arena, &command, wanted->key);
    struct program program = program_for(plan, command, STREAMS_ANSWER);
    struct str rest = str_after(os_run(arena, &program).output, "Available versions:");
    names versions = names_words(arena, text_replace(arena, text_copy(arena, str_cut(&rest, '\n')), ",", ""));
    vec_each (version, versions)
        if (requirement_allows(arena, wanted, *version))
            return true;
    return false;
}

const char *installer_lacks_wheel(const struct plan *plan, const struct installation *installation, struct str said)
{
    struct arena *arena = plan->machine->arena;
    struct requirement wanted;
    struct str hinted = str_after(said, "Wheels are required for `"),
               unmatched = str_after(said, "No matching distribution found for ");
    if (hinted.len)
        return text_copy(arena, str_cut(&hinted, '`'));
    if (str_has(said, NO_BUILDS) || str_has(said, "Building source distributions"))
        return "a dependency";
    return requirement_parse(arena, text_copy(arena, str_trim(str_cut(&unmatched, '\n'))), &wanted) &&
                   pip_has_source(plan, &wanted)
               ? wanted.key
               : NULL;
}

static void add_conda_actions(struct arena *arena, move_list *moves, struct json_object *list, bool linked)
{
    for (size_t i = 0; i < json_count(list); i++) {
        struct json_object *entry = json_object_array_get_idx(list, i);
        const char *name = json_field(arena, entry, "name"), *version = json_field(arena, entry, "version"),
                   *build = json_field(arena, entry, "build_string");
        if (!name || !version || !build)
            continue;
        if (!move_of(*moves, name))
            vec_push(arena, moves, {.key = name});
        struct move *move = (struct move *)move_of(*moves, name);
        *(linked ? &move->to : &move->from) = text_format(arena, "%s=%s", version, build);
    }
}

struct resolution conda_rehearse(const struct plan *plan, const struct installation *installation)
{
    struct arena *arena = plan->machine->arena;
    struct resolution result = {0};
    vec_each (step, installation->steps) {
        struct program program = program_for(plan, *step, STREAMS_ANSWER);
        add_words(plan, &program.arguments, "-y --dry-run --json");
        struct ending ending = os_run(arena, &program);
        struct json_object *answer = json_read(str_find(ending.output, "{")), *actions = json_member(answer, "actions");
        const char *message = json_field(arena, answer, "message");
        add_conda_actions(arena, &result.moves, json_member(actions, "UNLINK"), false);
        add_conda_actions(arena, &result.moves, json_member(actions, "LINK"), true);
        json_object_put(answer);
        if (ending.status)
            result.obstacle = complaint(plan, path_name(step->items[0]), ending,
                                        str_of(message ? message : "it finds no way to install that"));
    }
    return result;
}

const char *installer_run(const struct plan *plan, names command, enum installer installer, bool despite_interrupt)
{
    struct arena *arena = plan->machine->arena;
    const char *who = installer == INSTALLER_PIP ? "pip" : path_name(command.items[0]);
    struct program program = program_for(plan, command, STREAMS_SHOWN);
    program.despite_interrupt = despite_interrupt;
    if (installer == INSTALLER_CONDA)
        vec_push(arena, &program.arguments, "-y");
    struct ending ending = os_run(arena, &program);
    if (ending.problem)
        return text_format(arena, "%s cannot be started: %s", who, ending.problem);
    return ending.status ? text_format(arena, "%s failed with status %d", who, ending.status) : NULL;
}

/* pip's --root keeps the whole path, less its drive. uv's --prefix has the layout of a venv. */
const char *installer_stage(const struct plan *plan, const struct installation *installation, move_list moves,
                            const char *stage, const char *base, const char **top)
{
    struct arena *arena = plan->machine->arena;
    bool uv = installation->installer == INSTALLER_UV;
    names command = command_for(plan, installation, "install");
    add_words(plan, &command, uv ? "--no-deps" : "--no-deps --ignore-installed --no-warn-script-location");
    if (!uv && !text_eq(base, plan->python->lasting_prefix))
        vec_push(arena, &command, "--user");
    /* The cache may hold the very file that is damaged. */
    if (installation->repaired)
        vec_push(arena, &command, uv ? "--no-cache" : "--no-cache-dir");
    vec_push(arena, &command,
             text_format(arena, "%s=%s", uv ? "--prefix" : "--root", fs_spelt(plan->machine->fs, stage)));
    vec_each (move, moves)
        if (move->to)
            vec_push(arena, &command,
                     move->address ? text_format(arena, "%s @ %s", move->key, move->address)
                                   : text_format(arena, "%s===%s", move->key, move->to));
    add_words(plan, &command, !installation->file ? "" : uv ? "--quiet" : "--no-compile --quiet");
    *top = uv ? stage : text_format(arena, "%s%s", stage, text_matches(base, "/?:/*") ? base + strlen("/D:") : base);
    return installer_run(plan, command, installation->installer, false);
}

names installer_packages(const struct plan *plan, enum installer installer)
{
    struct arena *arena = plan->machine->arena;
    struct fs *fs = fs_open_here(arena);
    names found = {0},
          folders = installer == INSTALLER_CONDA ? names_of(arena, plan->python->prefix) : plan->python->site_folders;
    vec_each (folder, folders) {
        package_list packages =
            installer == INSTALLER_CONDA ? packages_in_conda(fs, *folder) : packages_in_site(fs, *folder);
        vec_each (package, packages)
            vec_push(arena, &found,
                     (*package)->build
                         ? text_format(arena, "%s=%s=%s", (*package)->name, (*package)->version, (*package)->build)
                         : text_format(arena, "%s==%s", (*package)->key, (*package)->version));
    }
    return found;
}
