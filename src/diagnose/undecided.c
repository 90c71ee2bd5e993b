/* undecided: there is reason to worry, and no cause to name. It is never passed over in silence, and never an error. */
#include "diagnose/family.h"

/* Installed packages make many modules that have no file. A person's own project hardly ever does. */
static bool is_own_and_absent(struct diagnosis *d, const struct step *step)
{
    return step->kind == STEP_NO_FILE && step->unsure && !text_has(step->searched.items[0], "-packages") &&
           !python_in_stdlib(d->plan->python, step->searched.items[0]);
}

static void check_steps(struct diagnosis *d)
{
    struct map seen = {0};
    bool failed = findings_count(d->findings, SEVERITY_ERROR);
    vec_each (each, d->run->log.steps) {
        const struct step *step = *each;
        struct finding *finding = NULL;
        if (step->superseded)
            continue;
        bool named = step->at.module && text_eq(step->at.module->name, "__main__");
        if (step->kind == STEP_UNREAD && step->reachability <= REACH_MAYBE && map_add(d->arena, &seen, step->name))
            finding = diagnosis_add(d, CAUSE(undecided, 0), SEVERITY_WARNING, "part of the import was not checked: %s",
                                    step->name);
        else if (step->kind == STEP_PASSED_OVER && map_add(d->arena, &seen, step->name))
            diagnosis_add(d, CAUSE(undecided, 0), SEVERITY_NOTE, "%s; `whyload test` sees what is really imported",
                          step->name);
        else if (step->kind == STEP_RAISE && !failed && !named && map_add(d->arena, &seen, "raise"))
            finding = diagnosis_add(d, CAUSE(undecided, 0), SEVERITY_WARNING,
                                    "%s may raise an error when it is imported", step->at.module->name);
        else if (is_own_and_absent(d, step) && !failed && map_add(d->arena, &seen, step->name))
            finding = diagnosis_add(d, CAUSE(undecided, 0), SEVERITY_WARNING,
                                    "the module %s has no file, so its import will probably fail", step->name);
        else if (step->kind == STEP_NO_MODULE && step->reachability == REACH_MAYBE &&
                 !map_get(&d->lost_modules, str_of(step->name)) && map_add(d->arena, &seen, step->name))
            finding = diagnosis_add(
                d, CAUSE(undecided, 0), step->unsure ? SEVERITY_WARNING : SEVERITY_NOTE,
                step->unsure ? "%s is not installed. The code changes sys.path, so the import may still find it"
                             : "%s is not installed, and may be imported",
                step->name);
        if (finding)
            show_step(d, finding, step);
    }
}

static void check_source(struct diagnosis *d, const char *target)
{
    const struct import *module = log_module(&d->run->log, target);
    if (module && module->file.kind == MODULE_OPAQUE && module->file.path && !module->in_stdlib)
        diagnosis_add(d, CAUSE(undecided, 0), SEVERITY_WARNING,
                      "%s has no source to read, so what it loads is not known", target);
}

/* The first step of the way from the user's own code to `step` is one that may not be taken. */
static bool hangs_on_script(const struct step *step)
{
    const struct import *module = step->at.module;
    if (!module || step->reachability != REACH_MAYBE || step->mark.later)
        return false;
    while (module->by && !import_is_users(module) && !import_is_users(module->by))
        module = module->by;
    return import_is_users(module) || !module->needed;
}

/* The problem has its own finding. What is open is whether the script runs at all. */
static void check_script(struct diagnosis *d, const struct target *script)
{
    vec_each (problem, d->problems)
        if ((*problem)->severity == SEVERITY_WARNING && hangs_on_script((*problem)->step)) {
            diagnosis_add(d, CAUSE(undecided, script->name), SEVERITY_WARNING,
                          "whether %s reaches that problem depends on code that whyload does not follow",
                          path_name(script->name));
            return;
        }
}

static void check_suspects(struct diagnosis *d)
{
    if (d->run->process->objects.len <= SUSPECT_LIMIT)
        return;
    vec_each (finding, d->findings)
        if (code_about((*finding)->code) == ABOUT_SYMBOL)
            show_line(d, *finding, EVIDENCE_NOTE, "only the first %d libraries below it were looked into",
                      SUSPECT_LIMIT);
}

void diagnose_undecided(struct diagnosis *d)
{
    vec_each (path, d->fs->too_large)
        diagnosis_add(d, CAUSE(undecided, 0), SEVERITY_WARNING, "%s is larger than whyload reads",
                      fs_spelt(d->fs, *path));
    check_suspects(d);
    if (!d->plan->python)
        return;
    vec_each (doubt, d->plan->python->doubts)
        diagnosis_add(d, CAUSE(undecided, 0), SEVERITY_WARNING, "%s", *doubt);
    check_steps(d);
    vec_each (target, d->plan->targets)
        if (target->kind == TARGET_MODULE)
            check_source(d, target->name);
        else if (target->kind == TARGET_SCRIPT && !findings_count(d->findings, SEVERITY_ERROR))
            check_script(d, target);
}
