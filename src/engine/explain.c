/* `explain`: a log's findings, confirmed on this machine where the log fits it. */
#include "explain/explain.h"
#include "base/unpack.h"
#include "engine/engine.h"

struct reading {
    struct unpacker *unpacker;
    struct explainer *explainer;
};

static void feed(void *context, struct str chunk)
{
    const struct reading *reading = context;
    unpack_feed(reading->unpacker, chunk);
    for (struct str piece; (piece = unpack_next(reading->unpacker)).len;)
        explain_feed(reading->explainer, piece);
}

/* A log is the user's own file, so it is never looked for under --root. */
static const char *read_input(struct engine *e, names words, struct explainer *explainer)
{
    const char *first = words.len ? words.items[0] : "-";
    if (!words.len && os_input_is_terminal())
        engine_notice(e, "paste the error, then press Ctrl-D");
    struct reading reading = {unpack_start(e->arena), explainer};
    enum file_error error =
        words.len <= 1 ? os_stream(text_eq(first, "-") ? NULL : first, feed, &reading) : FILE_ABSENT;
    feed(&reading, (struct str){0});
    const char *problem = unpack_finish(reading.unpacker);
    if (problem)
        return text_format(e->arena, "%s: %s; give it the plain text, through a pipe if you like", first, problem);
    if (error == FILE_ABSENT && (words.len > 1 || strpbrk(first, " \n:"))) {
        explain_feed(explainer, str_of(names_join(e->arena, words, " ")));
        return NULL;
    }
    return error ? text_format(e->arena, "%s: %s, and it is no finding's code either", first, file_error_text(error))
                 : NULL;
}

static bool check_here(struct engine *e, struct request request, const struct explanation *log, struct verdict *verdict)
{
    struct fs *fs = e->machine->fs;
    const char *problem, *python = e->choice.python;
    const char *site = text_starts(log->site_packages, "~/") && e->machine->home
                           ? path_join(e->arena, e->machine->home, log->site_packages + 2)
                           : log->site_packages;
    if (!python && site && !(python = python_owning(fs, site)) && !fs_is_directory(fs, site))
        return false;
    struct plan plan = {.machine = e->machine, .environment = e->launch.environment};
    names targets = log->module ? names_of(e->arena, log->module) : (names){0};
    if (!plan_make(&plan, targets, python, &problem))
        return false;
    struct machine_choice there = e->choice;
    there.python = python;
    names modules = log->module ? targets : frameworks_gpu_modules(&plan);
    vec_each (module, modules) {
        plan.targets = (target_list){0};
        vec_push(e->arena, &plan.targets, {.kind = TARGET_MODULE, .name = *module});
        *verdict = engine_conclude(diagnose(run_plan(e->arena, plan)),
                                   repeat_arguments(fs, there, request_for(request, names_of(e->arena, *module))));
        if (explanation_confirmed(log, verdict->findings))
            return true;
    }
    return false;
}

bool engine_explain(struct engine *e, struct request request, names words, bool look_here, struct verdict *verdict)
{
    struct explainer *explainer = explain_start(e->machine);
    const char *problem = read_input(e, words, explainer);
    if (problem)
        return engine_refuse(e, "%s", problem);
    struct explanation log = explain_finish(explainer);
    if (!look_here || !log.findings.len || !check_here(e, request, &log, verdict))
        *verdict = (struct verdict){.findings = findings_sorted(e->arena, log.findings)};
    return true;
}
