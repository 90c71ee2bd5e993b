/* pip, as the environment's own Python runs it. */
#include "base/json.h"
#include "host/change.h"
#include "install/backend.h"
#include "install/wheel_tags.h"

#include <stdlib.h>

#define NO_BUILDS "-builds-nothing"
/*
 * pip starts sys.executable for every build, and a dependency can ask for one whatever the options say, so in a dry run
 * that name leads nowhere. It downloads whole wheels to resolve, and many mirrors forbid it to cache them, so it is
 * kept from deleting them: its temporary directory is one of ours.
 */
#define KEEP_DOWNLOADS "import shutil; shutil.rmtree = lambda *_, **__: None"
#define DRY_RUN_SETUP "sys.executable += '" NO_BUILDS "'; " KEEP_DOWNLOADS

/*
 * `python -m pip` would import from the working directory, where a script may have the name of one of Python's modules.
 * An environment without pip borrows the wheel that ensurepip would install.
 */
#define LAUNCHER                                                                                   \
    "import sys; sys.path[:] = filter(None, sys.path); %s\n"                                       \
    "try: import pip\n"                                                                            \
    "except ImportError:\n"                                                                        \
    " import ensurepip, glob, sysconfig\n"                                                         \
    " for at in ensurepip.__path__[0] + '/_bundled', sysconfig.get_config_var('WHEEL_PKG_DIR'):\n" \
    "  sys.path[:0] = glob.glob(at + '/pip-*.whl') if at else []\n"                                \
    "import runpy; runpy.run_module('pip', run_name='__main__', alter_sys=True)"

static names command(const struct plan *plan, const char *verb)
{
    names words = names_of(plan->machine->arena, lasting_python(plan));
    command_add(plan->machine->arena, &words, "-m pip");
    command_add(plan->machine->arena, &words, verb);
    return words;
}

static bool is_at_least(struct install_session *s, const char *version)
{
    const struct package *pip = session_package(s, "pip");
    return pip ? version_compare(pip->version, version) >= 0 : version_compare(version, "22.2") <= 0;
}

/* Only wheels are taken, so nothing is compiled and no setup.py runs that the user has not agreed to. */
static struct tool_call call_for(struct install_session *s, const char *verb, bool installs)
{
    struct tool_call call = {
        .who = "pip",
        .command = names_of(s->arena, lasting_python(s->plan)),
        .settings = names_words(s->arena, "PIP_TARGET PIP_PREFIX PIP_ROOT PIP_USER PIP_UPGRADE PIP_FORCE_REINSTALL "
                                          "PIP_QUIET PIP_NO_INPUT=1 PYTHONUNBUFFERED=1")};
    vec_push(s->arena, &call.command, "-Bc");
    vec_push(s->arena, &call.command,
             text_format(s->arena, LAUNCHER,
                         installs        ? ""
                         : s->builds.len ? KEEP_DOWNLOADS
                                         : DRY_RUN_SETUP));
    command_add(s->arena, &call.command, verb);
    command_add(s->arena, &call.command, "--only-binary :all: --disable-pip-version-check");
    wheels_add_builds(s, &call.command);
    const char *temporary = session_directory(s);
    if (temporary)
        vec_push(s->arena, &call.settings,
                 text_format(s->arena, "TMPDIR=%s", fs_spelt(s->plan->machine->fs, temporary)));
    if (is_at_least(s, "24.1"))
        vec_push(s->arena, &call.settings, "PIP_PROGRESS_BAR=raw");
    return call;
}

/* The requirement that no file meets. Where several versions of a dependent were tried, newer pips list its name. */
static const char *unmatched_in(struct arena *arena, struct str said)
{
    struct str rest = str_after(said, "No matching distribution found for ");
    rest = str_trim(rest.len ? rest : str_after(said, "no matching distributions available for your environment:"));
    struct str line = str_cut(&rest, '\n');
    line.len -= str_find(line, " (from ").len;
    return line.len ? text_copy(arena, str_trim(line)) : NULL;
}

static struct resolution run(struct install_session *s, struct tool_call call)
{
    struct resolution result = tool_run(s, call);
    const char *unmatched = unmatched_in(s->arena, result.said);
    if (result.failure && str_has(result.said, NO_BUILDS)) {
        result.failure = INSTALL_NO_WHEEL;
        result.obstacle = "a dependency has no wheel, and would have to be built";
        result.needs_build = true;
    } else if (result.failure == INSTALL_CONFLICT && unmatched) {
        result.failure = INSTALL_NO_WHEEL;
        result.subject = requirement_key(s->arena, unmatched);
    }
    return result;
}

/* It says "Downloading FILE (1.2 MB)" or "Using cached FILE (1.2 MB)". */
static uint64_t size_said(struct arena *arena, struct str said, const char *address)
{
    struct file_status status;
    if (text_starts(address, "file:///") && !os_status(address + strlen("file://"), &status))
        return status.size;
    struct str rest = address ? str_after(said, text_format(arena, "%s (", path_name(address))) : (struct str){0};
    char *unit;
    double number = strtod(text_copy(arena, str_cut(&rest, ')')), &unit);
    return number > 0 && number < 1e6 ? (uint64_t)(number * (text_eq(unit, " GB")   ? 1e9
                                                             : text_eq(unit, " MB") ? 1e6
                                                             : text_eq(unit, " kB") ? 1e3
                                                                                    : 1))
                                      : 0;
}

static move_list moves_in_report(struct arena *arena, const char *path, struct str said)
{
    struct buffer text = {.arena = arena};
    struct json_object *report = os_read(path, FS_TEXT_LIMIT, &text) ? NULL : json_read(str_of(buffer_text(&text))),
                       *list = json_member(report, "install");
    move_list moves = {0};
    for (size_t i = 0; i < json_count(list); i++) {
        struct json_object *entry = json_object_array_get_idx(list, i), *metadata = json_member(entry, "metadata");
        const char *name = json_field(arena, metadata, "name"), *version = json_field(arena, metadata, "version"),
                   *address = json_field(arena, json_member(entry, "download_info"), "url");
        if (name && version)
            vec_push(arena, &moves,
                     {.key = package_key(arena, name),
                      .to = version,
                      .address = json_object_get_boolean(json_member(entry, "is_direct")) ? address : NULL,
                      .bytes = size_said(arena, said, address)});
    }
    json_object_put(report);
    return moves;
}

static move_list moves_in_wheels(struct arena *arena, const char *directory)
{
    move_list moves = {0};
    os_entries wheels = os_list_tree(arena, directory);
    vec_each (wheel, wheels) {
        names parts = names_split(arena, wheel->name, "-");
        if (parts.len > 2)
            vec_push(arena, &moves, {.key = package_key(arena, parts.items[0]), .to = parts.items[1]});
    }
    os_remove_tree(arena, directory);
    return moves;
}

/* Another index may hold another build under the same file name, so only the configured ones share downloads. */
static bool shares_downloads(struct install_session *s, const char *file, struct tool_call *call)
{
    struct buffer text = {.arena = s->arena};
    s->downloads = s->downloads ? s->downloads : session_directory(s);
    if (!s->downloads || os_read(file, FS_TEXT_LIMIT, &text) || text_has(buffer_text(&text), "--find-links ") ||
        text_has(buffer_text(&text), "://"))
        return false;
    vec_push(s->arena, &call->command, "--find-links");
    vec_push(s->arena, &call->command, s->downloads);
    return true;
}

/* Of two equal wheels pip takes the index's, unless the other has a higher build tag. */
static const char *preferred_name(struct arena *arena, const char *name)
{
    names parts = names_split(arena, name, "-");
    return parts.len < 5 ? name
                         : text_format(arena, "%s-%s-99999-%s", parts.items[0], parts.items[1],
                                       names_join(arena, names_after(parts, parts.len - 3), "-"));
}

static void keep_downloads(struct install_session *s, const struct tool_call *call, bool keep)
{
    vec_each (setting, call->settings) {
        const char *directory =
            text_starts(*setting, "TMPDIR=") ? fs_path(s->plan->machine->fs, *setting + strlen("TMPDIR=")) : NULL;
        os_entries tree = directory && keep ? os_list_tree(s->arena, directory) : (os_entries){0};
        vec_each (entry, tree)
            if (text_ends(entry->name, ".whl") && entry->kind == FILE_REGULAR)
                os_move(s->arena, path_join(s->arena, directory, entry->name),
                        path_join(s->arena, s->downloads, preferred_name(s->arena, path_name(entry->name))));
        os_remove_tree(s->arena, directory);
    }
}

/* The report of a dry run came with pip 22.2. */
static struct resolution dry_run(struct install_session *s, const char *file, bool again)
{
    bool reports = is_at_least(s, "22.2");
    const char *answer = path_join(s->arena, path_directory(s->arena, file), "answer");
    struct tool_call call = call_for(s, reports ? "install" : "download", false);
    command_add(s->arena, &call.command, !again ? "" : reports ? "--no-deps --ignore-installed" : "--no-deps");
    command_add(s->arena, &call.command, reports ? "--dry-run --report" : "--dest");
    vec_push(s->arena, &call.command, answer);
    vec_push(s->arena, &call.command, "-r");
    vec_push(s->arena, &call.command, file);
    bool shares = !again && shares_downloads(s, file, &call);
    struct resolution result = run(s, call);
    keep_downloads(s, &call, shares && !result.failure);
    result.moves = reports ? moves_in_report(s->arena, answer, result.said) : moves_in_wheels(s->arena, answer);
    return result;
}

static names listed_after(struct arena *arena, struct str said, const char *lead)
{
    struct str rest = str_after(said, lead), line = str_cut(&rest, '\n');
    return names_words(arena, text_replace(arena, text_copy(arena, str_trim(str_cut(&line, ')'))), ",", ""));
}

static void add_index(struct install_session *s, struct tool_call *call, const char *index)
{
    if (!index)
        return;
    vec_push(s->arena, &call->command, "--index-url");
    vec_push(s->arena, &call->command, index);
}

static names all_versions(struct install_session *s, const char *key, const char *index)
{
    struct tool_call call = call_for(s, "index versions", false);
    add_index(s, &call, index);
    command_add(s->arena, &call.command, "--only-binary :none: --pre --");
    vec_push(s->arena, &call.command, key);
    return listed_after(s->arena, tool_run(s, call).said, "Available versions:");
}

/*
 * `pip index` counts source distributions whatever it is told. So pip is asked for a version that is not there, and
 * lists those that are. Before 23.3 that list has the yanked ones too, which `pip index` has left out since 21.2.
 */
static struct available versions(struct install_session *s, const char *key, const char *index)
{
    struct tool_call call = call_for(s, "download --no-deps", false);
    add_index(s, &call, index);
    vec_push(s->arena, &call.command, text_format(s->arena, "%s==0.0.0.0.0.1", key));
    struct resolution result = run(s, call);
    names found = listed_after(s->arena, result.said, "(from versions:"), kept = {0};
    if (!found.len || text_eq(found.items[0], "none"))
        return (struct available){{0},
                                  result.failure,
                                  result.failure == INSTALL_NO_WHEEL
                                      ? text_format(s->arena, "the index has no wheel of %s for this Python", key)
                                      : result.obstacle};
    names offered = is_at_least(s, "21.2") && !is_at_least(s, "23.3") ? all_versions(s, key, index) : found;
    vec_each (version, found)
        if (!offered.len || names_has(&offered, *version))
            vec_push(s->arena, &kept, *version);
    return (struct available){.versions = kept};
}

/* Told to take only wheels, pip says the same of a source distribution as of a name that no index has. */
static bool has_source(struct install_session *s, const struct resolution *failed)
{
    const char *unmatched = unmatched_in(s->arena, failed->said);
    struct requirement wanted;
    if (!unmatched || !requirement_parse(s->arena, unmatched, &wanted))
        return false;
    names found = all_versions(s, wanted.key, NULL);
    vec_each (version, found)
        if (requirement_allows(s->arena, &wanted, *version))
            return true;
    return false;
}

static const char *wheels_elsewhere(struct install_session *s, const struct requirement *wanted)
{
    struct tool_call call = call_for(s, "index versions -vv", false);
    vec_push(s->arena, &call.command, wanted->key);
    return wheel_tags_describe(s->arena, tool_run(s, call).said, wanted);
}

static struct resolution unpack(struct install_session *s, struct unpacking unpacking)
{
    struct tool_call call = call_for(s, "install", true);
    call.downloads = true;
    command_add(s->arena, &call.command, "--no-deps --ignore-installed --no-warn-script-location --no-compile");
    command_add(s->arena, &call.command, unpacking.uncached ? "--no-cache-dir" : "");
    if (!text_eq(environment_base(s->plan->python), s->plan->python->lasting_prefix))
        vec_push(s->arena, &call.command, "--user");
    add_index(s, &call, unpacking.index);
    if (!unpacking.index && !unpacking.uncached)
        shares_downloads(s, unpacking.file, &call);
    const char *options[] = {"--root", unpacking.directory, "-r", unpacking.file};
    for (size_t i = 0; i < countof(options); i++)
        vec_push(s->arena, &call.command, options[i]);
    return run(s, call);
}

/* --root keeps the whole path, less its drive. */
static const char *top(struct install_session *s, const char *directory)
{
    const char *base = environment_base(s->plan->python);
    if (text_matches(base, "/UNC:/*/*/*"))
        base = strchr(strchr(base + strlen("/UNC:/"), '/') + 1, '/');
    return text_format(s->arena, "%s%s", directory, text_matches(base, "/?:/*") ? base + strlen("/D:") : base);
}

const struct wheel_tool pip_tool = {
    .name = "pip",
    .command = command,
    .uninstall = "uninstall -y",
    .reinstall_options = "--force-reinstall --no-deps --no-cache-dir",
    .only_index_option = "--index-url",
    .extra_index_option = "--extra-index-url",
    .compiles = true,
    .dry_run = dry_run,
    .versions = versions,
    .all_versions = all_versions,
    .unpack = unpack,
    .top = top,
    .has_source = has_source,
    .wheels_elsewhere = wheels_elsewhere,
};
