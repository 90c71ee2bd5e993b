/* `preview`, and wheels as targets: the environment as it would be, with nothing installed. */
#include "install/preview.h"
#include "engine/engine.h"
#include "host/program.h"
#include "python/wheel.h"

static bool lay_wheel_over(struct engine *e, const struct plan *plan, struct source *overlay, const char *path,
                           names *targets)
{
    struct fs *fs = e->choice.root ? e->here : e->machine->fs;
    const struct loader *loader = plan_loader(plan);
    enum file_error error;
    struct file *file = fs_find(fs, path, &error);
    if (!file || (error = fs_map(fs, file)))
        return engine_refuse(e, "%s: %s", path, file_error_text(error));
    struct wheel wheel =
        wheel_lay_over(overlay, plan->python, plan->packages, loader->kind == LOADER_GLIBC ? loader->version : NULL,
                       path_name(path), file->mapping);
    vec_push(e->arena, &e->archives, {path, wheel.files});
    if (!wheel.incompatible) {
        vec_push(e->arena, targets, wheel.name);
        return engine_is_sound(e);
    }
    vec_push(e->arena, &e->remarks,
             engine_remark(*plan, path_name(path), CAUSE(python_abi_mismatch, 0),
                           text_format(e->arena, "the wheel %s", wheel.incompatible)));
    finding_offer(e->arena, vec_last(e->remarks).findings.items[0],
                  "take the wheel that is built for this Python and system", NULL);
    return true;
}

bool engine_lay_wheels_over(struct engine *e, struct request *request)
{
    struct source *overlay = source_overlay(e->arena, e->source);
    names targets = {0};
    struct plan plan;
    if (!engine_plan(e, request_for(*request, targets), &plan))
        return false;
    vec_each (word, request->targets) {
        if (!text_ends(*word, ".whl"))
            vec_push(e->arena, &targets, *word);
        else if (!lay_wheel_over(e, &plan, overlay, *word, &targets))
            return false;
    }
    request->targets = targets;
    e->source = overlay;
    return engine_refresh(e);
}

static const char *read_requirements(struct engine *e, struct request request, names files,
                                     struct requirement_lines *wanted)
{
    const char *problem = e->choice.root ? "preview starts the installer, so run it on that machine itself"
                          : request.targets.len || files.len
                              ? NULL
                              : "preview needs what would be installed, as in: whyload preview -r requirements.txt";
    vec_each (word, request.targets)
        problem = problem ? problem : requirements_add(e->machine->fs, wanted, *word, e->machine->fs->cwd);
    vec_each (file, files)
        problem = problem ? problem : requirements_read(e->machine->fs, wanted, *file);
    return problem;
}

static records installs_of(struct arena *arena, move_list moves)
{
    records installs = {0};
    vec_each (move, moves) {
        labelled_list record = {0};
        vec_push(arena, &record, {"name", move->key});
        vec_push(arena, &record, {"before", move->from});
        vec_push(arena, &record, {"after", move->to});
        vec_push(arena, &installs, record);
    }
    return installs;
}

static bool judge(struct engine *e, struct request request, const struct plan *plan, struct requirement_lines wanted,
                  struct install_session *session, verdict_list *verdicts, records *installs)
{
    struct source *overlay = source_overlay(e->arena, e->source);
    struct preview preview = preview_lay_over(session, wanted, overlay);
    if (os_interrupted() || preview.problem)
        return !os_interrupted() && engine_refuse(e, "%s", preview.problem);
    vec_each (source, preview.sources)
        vec_push(e->arena, &e->remarks,
                 engine_remark(*plan, *source, CAUSE(undecided, 0),
                               text_format(e->arena,
                                           "%s has only a source distribution, and building that would run its code",
                                           *source)));
    e->source = overlay;
    request.all = request.may_be_empty = true;
    *installs = installs_of(e->arena, preview.moves);
    return engine_refresh(e) && engine_check(e, request, verdicts);
}

bool engine_preview(struct engine *e, struct request request, names files, verdict_list *verdicts, records *installs)
{
    struct requirement_lines wanted = {.environment = e->own};
    struct plan plan;
    const char *problem = read_requirements(e, request, files, &wanted);
    if (problem)
        return engine_refuse(e, "%s", problem);
    request.targets = (names){0};
    if (!engine_plan(e, request, &plan))
        return false;
    os_hold_interrupts();
    struct install_session *session = installer_open(&plan, (struct install_listener){0});
    bool judged = judge(e, request, &plan, wanted, session, verdicts, installs);
    fs_close(e->machine->fs);
    installer_close(session);
    os_release_interrupts();
    return judged;
}
