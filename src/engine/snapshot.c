/* `snapshot`, and the sides of `diff`. */
#include "diagnose/snapshot.h"
#include "engine/engine.h"
#include "host/container/container.h"

/* A machine with no Python still has GPUs for --like. */
bool engine_snapshot(struct engine *e, struct request request, struct snapshot *snapshot)
{
    struct plan plan = {.machine = e->machine, .environment = e->launch.environment};
    verdict_list verdicts = {0};
    const char *problem;
    bool asked = request.targets.len || e->choice.job || engine_python(e);
    request.may_be_empty = true;
    if (!plan_open_python(&plan, engine_python(e), &problem))
        plan.python = NULL;
    if ((asked || plan.python) && !engine_check(e, request, &verdicts))
        return false;
    *snapshot = snapshot_of(verdicts.len ? verdicts.items[0].diagnosis->plan : &plan, request.targets, verdicts);
    return engine_is_sound(e);
}

enum side_kind engine_kind_of_side(struct engine *e, const char *name)
{
    struct fs *fs = e->here;
    struct file *file = fs_find(fs, name, NULL);
    if (!file)
        return strchr(name, ':') ? SIDE_ROOT : text_starts(path_name(name), "python") ? SIDE_PYTHON : SIDE_SNAPSHOT;
    if (file->status.kind == FILE_DIRECTORY) {
        bool system =
            (fs_find_in(fs, file, str_of("usr/lib"), NULL) || fs_find_in(fs, file, str_of("Windows"), NULL)) &&
            !fs_find_in(fs, file, str_of("conda-meta"), NULL);
        return system || container_is_directory(e->arena, file->path) ? SIDE_ROOT : SIDE_PYTHON;
    }
    struct str start = fs_map(fs, file) ? str_of("{") : str_take(file->mapping, 8);
    return text_ends(name, ".json") || str_starts(str_trim(start), "{") || !start.len ? SIDE_SNAPSHOT
           : text_starts(path_name(name), "python") && !text_has(name, ".tar") && !text_ends(name, ".sif") ? SIDE_PYTHON
                                                                                                           : SIDE_ROOT;
}
