/* `uv pip`. */
#include "host/change.h"
#include "install/backend.h"
#include "install/wheel_tags.h"

#include <stdlib.h>

enum { WALK_LIMIT = 60, OLDEST_PYTHON = 8, NEWER_PYTHONS = 3 };

static names command(const struct plan *plan, const char *verb)
{
    struct arena *arena = plan->machine->arena;
    names words = names_words(arena, text_format(arena, "uv pip %s --python", verb));
    vec_push(arena, &words, lasting_python(plan));
    return words;
}

/* Only wheels are taken, unless the user has agreed to a build. A project's settings count in its directory. */
static struct tool_call call_for(struct install_session *s, const char *verb, const char *options, const char *file)
{
    struct tool_call call = {.who = "uv", .command = command(s->plan, verb), .directory = s->project.directory};
    struct buffer text = {.arena = s->arena};
    command_add(s->arena, &call.command, "--color never --no-python-downloads");
    command_add(s->arena, &call.command, options);
    if (text_eq(verb, "install"))
        wheels_add_builds(s, &call.command);
    command_add(s->arena, &call.command, text_eq(verb, "install") ? "--break-system-packages -r" : "");
    vec_push(s->arena, &call.command, file);
    if (!os_read(file, FS_TEXT_LIMIT, &text) && text_has(buffer_text(&text), "--find-links "))
        vec_push(s->arena, &call.settings, UV_OWN_CHOICE);
    return call;
}

static void add_index(struct install_session *s, struct tool_call *call, const char *index)
{
    if (!index)
        return;
    vec_push(s->arena, &call->command, "--index");
    vec_push(s->arena, &call->command, index);
    vec_push(s->arena, &call->settings, UV_OWN_CHOICE);
}

static const char *key_at(struct arena *arena, struct str text)
{
    size_t len = 0;
    while (len < text.len && (is_name_char(text.ptr[len]) || text.ptr[len] == '-' || text.ptr[len] == '.'))
        len++;
    return len ? package_key(arena, text_copy(arena, str_take(text, len))) : NULL;
}

static const char *key_before(struct arena *arena, struct str text, const char *words)
{
    struct str found = str_find(text, words);
    size_t start = text.len - found.len;
    while (found.ptr && start && text.ptr[start - 1] != ' ')
        start--;
    return found.ptr ? key_at(arena, str_drop(text, start)) : NULL;
}

struct resolution uv_classify(struct arena *arena, struct resolution failed)
{
    struct str flat = failed.failure == INSTALL_CONFLICT ? tool_flatten(arena, failed.said) : (struct str){0};
    const char *subjects[] = {
        key_at(arena, str_after(flat, "Wheels are required for `")), key_before(arena, flat, " was not found in the"),
        key_at(arena, str_after(flat, "there is no version of ")),
        key_at(arena, str_after(flat, "there are no versions of ")), key_before(arena, flat, " has no wheels with")};
    for (size_t i = countof(subjects); i--;)
        failed.subject = subjects[i] ? subjects[i] : failed.subject;
    failed.needs_build = subjects[0] || (failed.failure && str_has(failed.said, "Building source distributions"));
    failed.failure = failed.subject || failed.needs_build ? INSTALL_NO_WHEEL : failed.failure;
    return failed;
}

/* uv leaves a lock file in the environment, even in a dry run. */
static struct resolution run(struct install_session *s, struct tool_call call)
{
    const char *lock = path_join(s->arena, s->plan->python->lasting_prefix, ".lock");
    bool was_there = os_exists(lock);
    struct resolution result = tool_run(s, call);
    if (!was_there)
        os_remove(lock);
    return uv_classify(s->arena, result);
}

move_list uv_moves(struct arena *arena, struct str rest)
{
    move_list moves = {0};
    for (struct str line; str_line(&rest, &line);) {
        struct requirement named;
        struct str from = str_find(line, " (from ");
        if ((!str_starts(line, " + ") && !str_starts(line, " ~ ")) ||
            !requirement_parse(arena, text_copy(arena, str_drop(str_take(line, line.len - from.len), 3)), &named))
            continue;
        const char *address = from.len ? text_copy(arena, str_after(str_take(from, from.len - 1), "from ")) : named.url,
                   *version = requirement_version(&named, COMPARE_EQUAL);
        names parts = names_split(arena, text_has(address, ".whl") && !version ? path_name(address) : "", "-");
        if (version || parts.len > 2)
            vec_push(arena, &moves,
                     {.key = named.key,
                      .to = version ? version : text_replace(arena, parts.items[1], "%2B", "+"),
                      .address = address});
    }
    return moves;
}

static struct resolution dry_run(struct install_session *s, const char *file, bool again)
{
    struct resolution result =
        run(s, call_for(s, "install",
                        again ? "--only-binary :all: --dry-run --no-deps --reinstall" : "--only-binary :all: --dry-run",
                        file));
    result.moves = uv_moves(s->arena, result.said);
    return result;
}

/* The one version that uv would take, as the only move. */
static struct resolution choose(struct install_session *s, const char *requirement, const char *end, const char *index)
{
    const char *file = wheels_file(s, names_of(s->arena, requirement), (names){0});
    if (!file)
        return session_lacks_directory(s);
    struct tool_call call = call_for(
        s, "install", text_format(s->arena, "--only-binary :all: --dry-run --no-deps --reinstall --resolution %s", end),
        file);
    add_index(s, &call, index);
    struct resolution result = run(s, call);
    result.moves = result.failure ? (move_list){0} : uv_moves(s->arena, result.said);
    return result;
}

/* Forbidden both wheels and source distributions, uv goes through every version, downloads none, and logs each. */
static names candidates(struct install_session *s, const char *key, const char *index)
{
    const char *lines = text_format(s->arena, "--only-binary %s\n--no-binary %s\n%s", key, key, key),
               *file = wheels_file(s, names_of(s->arena, lines), (names){0});
    names found = {0};
    if (!file)
        return found;
    struct tool_call call = call_for(s, "compile", "--no-deps", file);
    add_index(s, &call, index);
    vec_push(s->arena, &call.settings, "RUST_LOG=uv_resolver::candidate_selector=trace");
    for (struct str rest = run(s, call).said; (rest = str_after(rest, " steps: ")).len;)
        vec_push(s->arena, &found, text_copy(s->arena, str_cut(&rest, ' ')));
    return found;
}

/* uv has no command for this. Where its log does not tell, the newest versions are asked for one by one. */
static struct available versions(struct install_session *s, const char *key, const char *index)
{
    struct resolution newest = choose(s, key, "highest", index);
    if (!newest.moves.len)
        return (struct available){{0}, newest.failure, newest.obstacle};
    names all = candidates(s, key, index), fitting = names_of(s->arena, newest.moves.items[0].to);
    move_list older = all.len ? choose(s, key, "lowest", index).moves : (move_list){0};
    struct requirement range;
    if (older.len &&
        requirement_parse(s->arena,
                          text_format(s->arena, "%s>=%s,<=%s", key, release_public(s->arena, older.items[0].to),
                                      release_public(s->arena, fitting.items[0])),
                          &range)) {
        vec_each (version, all)
            if (requirement_allows(s->arena, &range, *version))
                vec_push(s->arena, &fitting, *version);
        return (struct available){.versions = fitting, .has_gaps = true};
    }
    while (fitting.len < WALK_LIMIT &&
           (older = choose(s, text_format(s->arena, "%s<%s", key, release_public(s->arena, vec_last(fitting))),
                           "highest", index)
                        .moves)
               .len)
        vec_push(s->arena, &fitting, older.items[0].to);
    return (struct available){.versions = fitting};
}

static const char *newest_wheel(struct install_session *s, const char *requirement)
{
    move_list moves = choose(s, requirement, "highest", NULL).moves;
    return moves.len ? moves.items[0].to : NULL;
}

/* uv lists no files, so it is asked about each Python in turn. */
static const char *wheels_elsewhere(struct install_session *s, const struct requirement *wanted)
{
    const char *file = wheels_file(s, names_of(s->arena, requirement_bounds(s->arena, wanted)), (names){0});
    long last = version_field(s->plan->python->series, 1) + NEWER_PYTHONS;
    names pythons = {0};
    for (long minor = OLDEST_PYTHON; file && minor <= last; minor++) {
        const char *options = text_format(s->arena, "--only-binary :all: --no-deps --python-version 3.%ld", minor);
        if (!run(s, call_for(s, "compile", options, file)).failure)
            vec_push(s->arena, &pythons, text_format(s->arena, "3.%ld", minor));
    }
    return pythons.len ? wheel_tags_pythons(s->arena, pythons) : NULL;
}

static struct resolution unpack(struct install_session *s, struct unpacking unpacking)
{
    struct tool_call call = call_for(
        s, "install", unpacking.uncached ? "--only-binary :all: --no-deps --no-cache" : "--only-binary :all: --no-deps",
        unpacking.file);
    call.downloads = true;
    add_index(s, &call, unpacking.index);
    vec_push(s->arena, &call.command, "--prefix");
    vec_push(s->arena, &call.command, unpacking.directory);
    return run(s, call);
}

/* --prefix has the layout of a virtual environment. */
static const char *top(struct install_session *s, const char *directory)
{
    return directory;
}

/* In pylock.toml (PEP 751) the wheels of a package follow its name, each with a size if the index gives one. */
static void measure(struct install_session *s, const char *file, move_list moves)
{
    struct tool_call call = call_for(s, "compile", "--only-binary :all: --no-deps --format pylock.toml", file);
    call.only_output = true;
    struct str answer = run(s, call).said;
    vec_each (move, moves) {
        struct str entry = str_after(answer, text_format(s->arena, "\nname = \"%s\"", move->key));
        entry.len -= str_find(entry, "[[packages]]").len;
        struct str size = str_after(str_after(entry, "\nwheels = "), " size = ");
        move->bytes = move->bytes ? move->bytes : strtoull(text_copy(s->arena, str_take(size, 20)), NULL, 10);
    }
}

const struct wheel_tool uv_tool = {
    .name = "uv",
    .command = command,
    .uninstall = "uninstall",
    .reinstall_options = "--reinstall --no-deps --no-cache",
    .only_index_option = "--index",
    .extra_index_option = "--index",
    .dry_run = dry_run,
    .versions = versions,
    .newest_wheel = newest_wheel,
    .all_versions = candidates,
    .unpack = unpack,
    .top = top,
    .measure = measure,
    .wheels_elsewhere = wheels_elsewhere,
};
