/* `preview`, and wheels as targets: the environment as it would be, with nothing installed. */
#include "install/preview.h"
#include "cli/cli.h"
#include "host/change.h"
#include "host/program.h"
#include "python/wheel.h"

static bool lay_wheel_over(struct session *s, const struct plan *plan, struct source *overlay, const char *path,
                           names *targets)
{
    struct fs *fs = s->options.root ? s->here : s->machine->fs;
    const struct loader *loader = plan_loader(plan);
    enum file_error error;
    struct file *file = fs_find(fs, path, &error);
    if (!file || (error = fs_map(fs, file)))
        return !session_refuse(s, text_format(s->arena, "%s: %s", path, file_error_text(error)));
    struct wheel wheel =
        wheel_lay_over(overlay, plan->python, plan->packages, loader->kind == LOADER_GLIBC ? loader->version : NULL,
                       path_name(path), file->mapping);
    vec_push(s->arena, &s->archives, {path, wheel.files});
    if (!wheel.unfit) {
        vec_push(s->arena, targets, wheel.name);
        return session_is_sound(s);
    }
    vec_push(s->arena, &s->remarks,
             session_remark(s, *plan, path_name(path), CAUSE(python_abi_mismatch, 0),
                            text_format(s->arena, "the wheel %s", wheel.unfit)));
    finding_offer(s->arena, vec_last(s->remarks).findings.items[0],
                  "take the wheel that is built for this Python and system", NULL);
    return true;
}

bool session_lay_wheels_over(struct session *s)
{
    struct source *overlay = source_overlay(s->arena, s->source);
    names targets = {0};
    struct plan plan;
    if (!session_plan(s, targets, &plan))
        return false;
    vec_each (word, s->options.words) {
        if (!text_ends(*word, ".whl"))
            vec_push(s->arena, &targets, *word);
        else if (!lay_wheel_over(s, &plan, overlay, *word, &targets))
            return false;
    }
    s->options.words = targets;
    s->source = overlay;
    s->imagined = true;
    return session_refresh(s);
}

static const char *read_wishes(struct session *s, struct wishes *wishes)
{
    const char *problem = s->options.root ? "preview starts the installer, so run it on that machine itself"
                          : s->options.words.len || s->options.files.len
                              ? NULL
                              : "preview needs what would be installed, as in: whyload preview -r requirements.txt";
    vec_each (word, s->options.words)
        problem = problem ? problem : wishes_add(s->machine->fs, wishes, *word, s->machine->fs->cwd);
    vec_each (file, s->options.files)
        problem = problem ? problem : wishes_read(s->machine->fs, wishes, *file);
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

static enum status judge(struct session *s, const struct plan *plan, struct wishes wishes, const char *scratch)
{
    struct source *overlay = source_overlay(s->arena, s->source);
    struct preview preview = preview_lay_over(overlay, plan, wishes, scratch);
    verdict_list verdicts = {0};
    if (os_interrupted() || preview.problem)
        return os_interrupted() ? STATUS_UNABLE : session_refuse(s, preview.problem);
    vec_each (source, preview.sources)
        vec_push(s->arena, &s->remarks,
                 session_remark(
                     s, *plan, *source, CAUSE(undecided, 0),
                     text_format(s->arena, "%s has only a source, and building that would run its code", *source)));
    s->source = overlay;
    s->options.all = s->accepts_nothing = s->imagined = true;
    if (!session_refresh(s) || !session_check_all(s, (names){0}, &verdicts))
        return STATUS_UNABLE;
    report_preview(&s->printer, verdicts, installs_of(s->arena, preview.moves));
    return verdicts_ok(verdicts, s->options.strict) ? STATUS_OK : STATUS_FOUND;
}

enum status command_preview(struct session *s)
{
    struct wishes wishes = {0};
    struct plan plan;
    const char *problem = read_wishes(s, &wishes);
    if (problem)
        return session_refuse(s, problem);
    if (!session_plan(s, (names){0}, &plan))
        return STATUS_UNABLE;
    os_hold_interrupts();
    const char *scratch = os_temporary_folder(s->arena);
    enum status status =
        scratch ? judge(s, &plan, wishes, scratch) : session_refuse(s, "no scratch folder can be made; set TMPDIR");
    fs_close(s->machine->fs);
    os_remove_tree(s->arena, scratch);
    os_release_interrupts();
    return status;
}
