#include "trial/observed.h"

#include "base/table.h"
#include "host/change.h"

enum { LOGS_READ = 64 };

/* It does nothing without the variable, so one that a closed window leaves behind is harmless. */
#define STARTER_NAME "zz-whyload-run.pth"
#define STARTER_TEXT \
    "import os, sys; 'WHYLOAD_WATCH' in os.environ and sys.path.insert(0, os.environ['WHYLOAD_WATCH'])\n"

struct observed_python observed_read(struct fs *fs, struct str log)
{
    struct arena *arena = fs->arena;
    struct observed_python python = {0};
    struct watch watch = {.arena = arena, .fs = fs};
    bool ended = false;
    for (struct str line; str_line(&log, &line);) {
        if (watch_line(&watch, line) || !str_is(str_cut(&line, '\t'), "@whyload"))
            continue;
        struct str word = str_cut(&line, '\t');
        const char *first = text_copy(arena, str_cut(&line, '\t'));
        ended |= str_is(word, "ended");
        if (str_is(word, "program") && *first) {
            python.executable = fs_path(fs, first);
            python.directory = fs_path(fs, text_copy(arena, line));
        } else if (str_is(word, "variable")) {
            vec_push(arena, &python.variables, text_concat(arena, str_of(first), "=", line));
        } else if (str_is(word, "failed")) {
            python.error = first;
        }
    }
    python.died = !ended && watch.loads.len;
    python.seen = watch_finish(&watch, python.died);
    return python;
}

static bool prepare(struct arena *arena, const char *scratch)
{
    const char *files[][2] = {{"sitecustomize.py", embedded_text("python/watch")},
                              {"observer", embedded_text("python/observer")},
                              {"variables", text_format(arena, "PATH PYTHONPATH %s", list_text(arena, "loading"))}};
    for (size_t i = 0; i < countof(files); i++)
        if (!scratch || os_write(arena, path_join(arena, scratch, files[i][0]), str_of(files[i][1])))
            return false;
    return true;
}

static names with_observer(struct fs *fs, names variables, const char *scratch)
{
    struct arena *arena = fs->arena;
    const struct environment *environment =
        environment_assign(arena, fs->windows ? environment_fold(arena, NULL) : NULL, variables);
    const char *old = environment_nonempty(environment, "PYTHONPATH"), *directory = fs_spelt(fs, scratch);
    environment =
        environment_set(arena, environment, "PYTHONPATH",
                        old ? text_format(arena, "%s%c%s", directory, fs->windows ? ';' : ':', old) : directory);
    return environment_list(arena, environment_set(arena, environment, "WHYLOAD_WATCH", directory));
}

static void do_nothing(void *context)
{
}

struct observation observe_command(struct machine *machine, struct program program, const char *sealed)
{
    struct arena *arena = machine->arena;
    const char *scratch = os_temporary_directory(arena),
               *starter = sealed ? path_join(arena, sealed, STARTER_NAME) : NULL;
    bool ready = prepare(arena, scratch);
    if (ready)
        program.environment = with_observer(machine->fs, program.environment, scratch);
    if (ready && starter)
        os_write(arena, starter, str_of(STARTER_TEXT));
    struct observation result = {.ending = os_pass_through(arena, &program, do_nothing, NULL)};
    if (starter)
        os_remove(starter);
    names logs = ready ? fs_glob(fs_open_here(arena), scratch, "*.log") : (names){0};
    for (struct buffer room = {.arena = arena}; logs.len && result.latest_first.len < LOGS_READ; logs.len--) {
        struct observed_python python = os_read(vec_last(logs), FS_TEXT_LIMIT, &room)
                                            ? (struct observed_python){0}
                                            : observed_read(machine->fs, (struct str){room.ptr, room.len});
        if (python.executable)
            vec_push(arena, &result.latest_first, python);
    }
    os_remove_tree(arena, scratch);
    return result;
}
