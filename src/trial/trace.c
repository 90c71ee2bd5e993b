/* Reading glibc's own log, LD_DEBUG=files,libs, which it writes to a file for each process. */
#include "binary/soname.h"
#include "trial/trial.h"

enum { LOAD_LIMIT = 4096 };

struct log {
    struct arena *arena;
    struct trace trace;
    const char *wanted; /* the library being searched for */
    const char *last_tried;
    struct fs *fs;
    struct map loaded; /* the real paths of its objects */
};

/* A search that ends in a file that is already loaded under another name makes no new link map either. */
static void end_search(struct log *log)
{
    const char *last = log->last_tried ? log->last_tried : log->wanted;
    if (log->wanted && !map_get(&log->loaded, str_of(fs_real(log->fs, last)))) {
        vec_push(log->arena, &log->trace.missing, log->wanted);
        if (log->trace.loads.len)
            vec_last(log->trace.loads).failed = path_name(log->wanted);
    }
    log->wanted = log->last_tried = NULL;
}

static const char *before_namespace(struct arena *arena, struct str text)
{
    return text_copy(arena, str_take(text, text.len - str_find(text, " [").len));
}

static void read_line(struct log *log, struct str line)
{
    struct arena *arena = log->arena;
    line = str_trim(str_after(line, ":\t"));
    if (str_starts(line, "file=") && str_has(line, "generating link map")) {
        log->wanted = log->last_tried = NULL;
    } else if (str_starts(line, "file=") && str_has(line, " by ")) {
        end_search(log);
        log->wanted = before_namespace(arena, str_drop(line, strlen("file=")));
        if (str_has(line, "dynamically loaded by ") && log->trace.loads.len < LOAD_LIMIT)
            vec_push(arena, &log->trace.loads,
                     {.name = log->wanted, .caller = before_namespace(arena, str_after(line, "loaded by "))});
    } else if (str_starts(line, "trying file=")) {
        log->last_tried = text_copy(arena, str_after(line, "="));
    } else if (str_starts(line, "calling init: ")) {
        vec_push(arena, &log->trace.objects, text_copy(arena, str_after(line, ": ")));
        map_add(arena, &log->loaded, fs_real(log->fs, vec_last(log->trace.objects)));
    } else if (str_starts(line, "initialize program: ")) {
        log->trace.program = text_copy(arena, str_after(line, ": "));
    } else if (str_has(line, ": error: ") && str_ends(line, "(fatal)")) {
        /* dlsym logs its misses the same way, but then the library is not unloaded next. */
        log->trace.symbol_error = text_copy(arena, line);
    } else if (str_has(line, "destroying link map") && log->trace.symbol_error && log->trace.loads.len &&
               !log->wanted && !names_has(&log->trace.objects, vec_last(log->trace.loads).name)) {
        vec_last(log->trace.loads).failed = path_name(vec_last(log->trace.loads).name);
    }
}

static bool has_failure(const struct trace *trace)
{
    vec_each (load, trace->loads)
        if (load->failed)
            return true;
    return trace->missing.len;
}

static struct trace read_log(struct machine *machine, const char *path)
{
    struct log log = {.arena = machine->arena, .fs = machine->fs};
    struct buffer text = {.arena = machine->arena};
    os_read(path, FS_TEXT_LIMIT, &text);
    for (struct str rest = {text.ptr, text.len}, line; str_line(&rest, &line);)
        read_line(&log, line);
    end_search(&log);
    return log.trace;
}

struct trace trace_command(struct machine *machine, struct program program)
{
    struct arena *arena = machine->arena;
    const char *folder = fs_glob(machine->fs, "/", "lib*/ld-linux*").len ? os_temporary_folder(arena) : NULL;
    program.streams = folder ? STREAMS_PASSED : STREAMS_WATCHED;
    if (folder) {
        vec_push(arena, &program.environment, "LD_DEBUG=files,libs");
        vec_push(arena, &program.environment, text_format(arena, "LD_DEBUG_OUTPUT=%s/log", folder));
    }
    struct ending ending = os_run(arena, &program);
    struct trace best = {0};
    os_entries logs = {0};
    if (folder)
        os_list(arena, folder, FS_FOLDER_LIMIT, &logs);
    vec_each (entry, logs) {
        struct trace one = read_log(machine, path_join(arena, folder, entry->name));
        if (has_failure(&one) != has_failure(&best) ? has_failure(&one) : one.objects.len >= best.objects.len)
            best = one;
    }
    trial_clear(arena, folder);
    best.ending = ending;
    return best;
}
