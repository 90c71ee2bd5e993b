/* A run from start to end. */
#include "simulate/simulate.h"

#include "machine/vendor.h"
#include "packages/reader.h"
#include "simulate/replaying.h"
#include "simulate/scanning.h"
#include "simulate/survey.h"

/* Most delay loads serve a feature that few programs use, so only what every GPU program needs is counted on. */
static void open_delayed(struct run *run)
{
    for (size_t i = 0; i < run->process->objects.len; i++) {
        struct object *object = run->process->objects.items[i];
        if (object->when == WHEN_OPTIONAL || object->first_need->how.via == VIA_DEFAULT)
            continue;
        vec_each (import, object->image->pe->delay_imports) {
            if (loader_owns(import->name))
                continue;
            struct build *build = run_build_of(run, object->path);
            bool needed = build && vendor_is_essential(run->plan.machine, import->name);
            struct mark mark = {
                .build = build, .later = needed, .delayed = true, .says = "{name}, loaded at its first call: {error}"};
            run_open(run, mark, import->name, object, needed ? REACH_MAYBE : REACH_DEFERRED, false);
        }
    }
}

struct run *run_plan(struct arena *arena, struct plan plan)
{
    struct run *run = run_start(arena, plan);
    struct scan *scan = plan.python ? scanning_start(run) : NULL;
    replaying_run(run);
    vec_each (target, plan.targets) {
        if (target->kind == TARGET_MODULE)
            scan_module(scan, target->name);
        else if (target->plugin)
            scan_plugin(scan, target->plugin, target->script);
        else if (target->kind == TARGET_SCRIPT)
            scan_script(scan, target->script);
        else if (target->kind == TARGET_LIBRARY)
            run_open(run, (struct mark){0}, target->name, NULL, REACH_FATAL, false);
    }
    if (scan)
        replaying_guide(run, scan);
    process_forget_tables(run->process->objects);
    bool predicts = !plan.replays.len || (scan && plan.targets.len);
    if (predicts)
        frameworks_first_use(model_of(run, scan));
    frameworks_settle_vendors(run);
    if (run_on_windows(run))
        open_delayed(run);
    if (scan)
        scanning_finish(run, scan);
    if (plan.replays.len)
        replaying_settle(run);
    if (scan && !plan.no_symbols)
        survey(run);
    reader_find_parts(run);
    if (predicts)
        reader_first_use(run);
    return run;
}
