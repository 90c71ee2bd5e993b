/* A trial goes through the same log and causes as a check, so the two speak with one voice. */
#include "diagnose/launchers.h"
#include "diagnose/vendor.h"
#include "trial/drift.h"

static const struct task *failed_import(const struct trial *trial)
{
    vec_each (task, trial->tasks)
        if (task_is_import(task) && task->state > TASK_PASSED)
            return task;
    return NULL;
}

/* Packages that swallow an error often quote it in their own. */
static bool is_quoted(const struct trial *trial, const struct step *step)
{
    if (step->kind == STEP_NO_MODULE) {
        struct str named = str_after(str_of(trial->seen.text ? trial->seen.text : ""), "No module named '");
        return named.len && str_is(str_cut(&named, '\''), step->name);
    }
    const struct failure *failure = step->load ? load_error(step->load) : NULL;
    /* Windows gives only a number and a sentence in the user's language, to which the caller adds the file. */
    if ((failure || step->kind == STEP_RAISE) && step->name && text_starts(trial->seen.text, "[WinError") &&
        text_has(trial->seen.text, path_name(step->name)))
        return true;
    return failure && text_has(trial->seen.text, failure->message);
}

/* True if it has learnt something, for which the steps must be played again. */
static bool reconcile(const struct run *run, const struct trial *trial)
{
    bool changed = false;
    vec_each (each, run->log.loads) {
        struct replay *replay = (*each)->replay;
        if (!replay || !(*each)->failed)
            continue;
        if (replay->worked)
            changed = replay->trusted = true;
        else if (!replay->fatal && is_quoted(trial, *each))
            changed = replay->fatal = true;
    }
    return changed;
}

static bool is_involved(struct diagnosis *d, const struct trial *trial, const char *path, const struct package *package)
{
    vec_each (name, trial->seen.through) {
        const struct import *top = log_module(&d->run->log, module_top_name(d->arena, *name));
        const char *own = !top ? NULL : top->file.directories.len ? top->file.directories.items[0] : top->file.path;
        if (top && (text_eq(path, own) || (package && packages_owner(d->plan->packages, top->file.path) == package) ||
                    (package && packages_distribution(d->plan->packages, top->file.path) == package)))
            return true;
    }
    return false;
}

/* A file that is gone belongs to a module which the error names, or which something else stood in for on its way. */
static bool lost_its_module(struct arena *arena, const struct trial *trial, const struct finding *finding)
{
    vec_each (evidence, finding->evidence) {
        if (finding->code != CODE_PACKAGE_DAMAGED || evidence->kind != EVIDENCE_GONE)
            continue;
        struct str below = str_of(path_in_site(evidence->path));
        const char *module = text_replace(arena, text_copy(arena, str_cut(&below, '.')), "/", ".");
        if (names_has(&trial->seen.through, module) || text_has(trial->seen.text, text_format(arena, "'%s'", module)))
            return true;
    }
    return false;
}

static bool was_seen_to_fail(const struct trial *trial, const struct finding *finding)
{
    const struct step *step = finding->cause->step;
    if (!step || !finding->stops_import)
        return finding->stops_import && !trial->seen.of_imports;
    return !trial->seen.of_imports || is_quoted(trial, step) ||
           (step->source == STEP_OBSERVED && (step->failed || step->replay->fatal));
}

/* Some libraries load, and then fail as they start, which no step shows. */
static bool failed_as_foretold(struct diagnosis *d, const struct trial *trial, const struct finding *finding)
{
    const struct cause *cause = finding->cause;
    const struct task *task = failed_import(trial);
    const char *file = cause->code == CODE_LIBRARY_WRONG_VERSION && cause->library_wrong_version.too_old
                           ? finding_path(finding, EVIDENCE_NEEDED_BY)
                       : cause->code == CODE_LIBRARY_UNUSABLE && cause->library_unusable.least_system
                           ? cause->library_unusable.path
                           : NULL;
    if (cause->code == CODE_RUNTIME_DUPLICATED)
        return !cause->runtime_duplicated.python && str_has(task->output, "OMP: Error #15");
    return file &&
           (task->state == TASK_CRASHED || text_starts(task->error, "ImportError") ||
            text_starts(task->error, "OSError")) &&
           is_involved(d, trial, NULL, packages_distribution(d->plan->packages, file));
}

/* Python calls a submodule that another version had a missing module. */
static bool is_vanished_submodule(const struct finding *finding, struct drift drift)
{
    return finding->code == CODE_MODULE_MISSING && drift.wanted.kind == WANTED_MODULE && drift_is_proved(drift) &&
           text_eq(finding->cause->module_missing.name, drift.wanted.module);
}

/* The traceback names the provider. A mismatch is its cause only if that is about the same thing, or breaks it. */
static bool goes_against(const struct finding *finding, struct drift drift)
{
    const struct mismatch *mismatch = &finding->cause->package_mismatch;
    if (finding->code != CODE_PACKAGE_MISMATCH || !drift_is_proved(drift))
        return false;
    if (mismatch->package == drift.provider)
        return !finding->cause->problems.len && !finding->cause->build && !mismatch->interface;
    if (mismatch->companion != drift.provider || mismatch->package != drift.importer)
        return true;
    return mismatch->wanted.kind ? !text_eq(mismatch->wanted.name ? mismatch->wanted.name : mismatch->wanted.module,
                                            drift.wanted.name ? drift.wanted.name : drift.wanted.module)
                                 : false;
}

/* The finding that accounts for the failed import, or NULL. Some causes lie in a package as a whole, and in no step. */
static struct finding *explanation_of(struct diagnosis *d, const struct trial *trial, struct drift drift)
{
    size_t kept = 0;
    vec_each (finding, d->findings)
        if (!is_vanished_submodule(*finding, drift))
            d->findings.items[kept++] = *finding;
    d->findings.len = kept;
    finding_list sorted = findings_sorted(d->arena, d->findings);
    vec_each (finding, sorted)
        if (was_seen_to_fail(trial, *finding) || lost_its_module(d->arena, trial, *finding))
            return *finding;
    vec_each (finding, sorted) {
        const struct cause *cause = (*finding)->cause;
        bool whole = cause->code == CODE_PACKAGE_MISMATCH || cause->code == CODE_PACKAGE_DAMAGED ||
                     cause->code == CODE_PACKAGES_COLLIDE || cause->code == CODE_PYTHON_ABI_MISMATCH;
        if ((*finding)->severity != SEVERITY_NOTE && !goes_against(*finding, drift) &&
            ((cause->code == CODE_RUNTIME_DUPLICATED && (*finding)->stops_import) ||
             failed_as_foretold(d, trial, *finding) ||
             (cause->code == CODE_PACKAGES_COLLIDE && is_involved(d, trial, NULL, cause->packages_collide.drop)) ||
             is_involved(d, trial, cause->code == CODE_MODULE_SHADOWED ? cause->module_shadowed.path : NULL,
                         whole ? cause_package(cause) : NULL)))
            return *finding;
    }
    return NULL;
}

static bool is_in_traceback(struct arena *arena, const struct trial *trial, const struct step *step)
{
    const char *involved[] = {step->at.module && !step->at.module->in_stdlib ? step->at.module->name : NULL,
                              step->replay->importer};
    for (size_t i = 0; i < countof(involved); i++)
        vec_each (name, trial->seen.through)
            if (involved[i] && text_eq(module_top_name(arena, involved[i]), module_top_name(arena, *name)))
                return true;
    return false;
}

/* An extension without which its own package did not import. */
static bool sank_its_package(struct arena *arena, const struct trial *trial, const struct step *step)
{
    const char *top = step->module_name ? module_top_name(arena, step->module_name) : NULL;
    bool sank = top;
    vec_each (replay, trial->seen.replays)
        sank &= replay->kind != STEP_ASKED || !replay->worked || !text_eq(replay->name, top);
    return sank;
}

/* Some packages try early what they need only at first use. An error of Python code does not come from that. */
static bool is_tried_early(const struct diagnosis *d, const struct trial *trial, const struct step *step)
{
    const char *kind = trial->seen.errors.len ? trial->seen.errors.items[0].kind : NULL;
    if (text_among(kind, "AttributeError TypeError ValueError LookupError"))
        vec_each (other, d->run->log.loads)
            if ((*other)->mark.later && text_eq((*other)->name, step->name))
                return true;
    return false;
}

/* The last failure that was swallowed by a package which then failed, or that left any package without its native code.
 */
static bool blame_swallowed(struct diagnosis *d, const struct trial *trial)
{
    struct replay *suspect = NULL, *sinker = NULL;
    enum severity gravest = SEVERITY_NOTE;
    vec_each (problem, d->problems) {
        const struct step *step = (*problem)->step;
        if (!step->replay || step->replay->worked || is_tried_early(d, trial, step))
            continue;
        if (step->replay != sinker && (!sinker || step->replay > sinker) && sank_its_package(d->arena, trial, step))
            sinker = step->replay;
        if ((*problem)->severity > gravest ||
            ((*problem)->severity == SEVERITY_NOTE && !is_in_traceback(d->arena, trial, step)))
            continue;
        gravest = (*problem)->severity;
        suspect = !suspect || step->replay > suspect ? step->replay : suspect;
    }
    /* A package may ask find_library only to word its error. */
    suspect = suspect && suspect->kind == STEP_SOUGHT && sinker ? sinker : suspect;
    if (suspect)
        suspect->blamed = true;
    return suspect;
}

/* A package that goes on without its native code lacks the names that this would have defined. */
static bool has_swallowed(struct diagnosis *d, const struct package *package)
{
    vec_each (problem, d->problems) {
        const struct replay *replay = (*problem)->step->replay;
        if (replay && !replay->worked &&
            (packages_distribution(d->plan->packages, replay->path) == package ||
             (text_has(replay->name, "/") && packages_distribution(d->plan->packages, replay->name) == package)))
            return true;
    }
    return false;
}

/* The error that a person sees comes first. What the loader said stays, if that is something else. */
static void quote_python(struct diagnosis *d, struct finding *finding, const struct task *task, struct drift drift)
{
    const struct step *step = finding->cause->step;
    bool guessed = (step && step->blamed) ||
                   (finding->severity == SEVERITY_WARNING && finding->code == CODE_PACKAGE_MISMATCH &&
                    !(drift_is_proved(drift) && finding->cause->package_mismatch.companion == drift.provider));
    struct evidence real = task_evidence(d->arena, task,
                                         task->state != TASK_FAILED ? EVIDENCE_ENDED_WITH
                                         : guessed                  ? EVIDENCE_ENDS_WITH
                                                                    : EVIDENCE_PYTHON_SAYS);
    struct finding before = *finding;
    finding->evidence.len = finding->evidence.cap = 0;
    vec_push(d->arena, &finding->evidence, real);
    vec_each (evidence, before.evidence) {
        bool foretold = evidence->kind == EVIDENCE_PYTHON_SAYS || evidence->kind == EVIDENCE_FAILS_WITH;
        if (foretold && text_eq(evidence->text, real.text))
            finding->evidence.items[0].for_public = NULL;
        else if (foretold && finding->cause->problems.len)
            finding_show(d->arena, finding, EVIDENCE_BEHIND_IT, evidence->text, NULL);
        else if (!foretold && (guessed || evidence->kind != EVIDENCE_WHEN))
            vec_push(d->arena, &finding->evidence, *evidence);
    }
    finding_revise(finding, REVISION_STOPPED_IMPORT);
    finding->doubtful = guessed;
}

static bool has_passed(const struct trial *trial, const char *kind)
{
    bool ran = false;
    vec_each (task, trial->tasks) {
        if (task->state != TASK_PASSED)
            return false;
        ran |= text_eq(task->kind, kind);
    }
    return ran;
}

/* One package's work on the GPU says nothing of another's. */
static bool was_tested(const struct diagnosis *d, const struct trial *trial, const struct finding *finding)
{
    const struct build *build = finding->cause->build;
    bool tested = !build && finding->code != CODE_GPU_ARCH_UNSUPPORTED;
    vec_each (task, trial->tasks)
        tested |= build && text_among(task->kind, "gpu build") &&
                  text_starts(task->what, text_format(d->arena, "%s ", build->framework->module));
    return tested;
}

/* The work that this finding would have stopped was really done. */
static bool is_refuted(const struct diagnosis *d, const struct trial *trial, const struct finding *finding)
{
    if (finding->doubtful || finding->stops_import || !was_tested(d, trial, finding))
        return false;
    if (code_about(finding->code) == ABOUT_COMPILER)
        return has_passed(trial, "build") || (!d->plan->compiles && has_passed(trial, "gpu"));
    return has_passed(trial, "gpu");
}

/* What the files left open, and the real import has settled. */
static bool is_answered(const struct diagnosis *d, const struct trial *trial, const struct finding *finding)
{
    const struct step *step = finding->cause->step;
    if (finding->code != CODE_UNDECIDED)
        return false;
    return step ? step->kind != STEP_NO_MODULE && failed_import(trial)
                : !finding->cause->undecided.script && d->plan->all_imported;
}

/* Python has said nothing of the others. Where it got through, they did not stop it. */
static void settle_others(struct diagnosis *d, const struct trial *trial, const struct finding *explanation)
{
    size_t kept = 0;
    vec_each (each, d->findings) {
        struct finding *finding = *each;
        if (is_refuted(d, trial, finding))
            finding_revise(finding, REVISION_NOT_ESSENTIAL);
        if (finding != explanation) {
            if (d->plan->all_imported)
                finding_revise(finding, REVISION_IMPORT_PASSED);
            finding->behind |= failed_import(trial) && finding->stops_import;
            finding->unseen = true;
        }
        if (!is_answered(d, trial, finding))
            d->findings.items[kept++] = finding;
    }
    d->findings.len = kept;
}

static bool is_foreseen(const struct diagnosis *d, const struct task *task)
{
    vec_each (finding, d->findings)
        if (text_eq(task->kind, "later")
                ? (*finding)->severity != SEVERITY_NOTE && (*finding)->cause && (*finding)->cause->problems.len
                : (*finding)->severity == SEVERITY_ERROR && !(*finding)->doubtful)
            return true;
    return false;
}

static struct plan plan_with(const struct diagnosis *foreseen, const struct trial *trial)
{
    struct plan plan = *foreseen->plan;
    plan.replays = trial->seen.replays;
    plan.all_imported = !failed_import(trial);
    vec_each (target, plan.targets)
        plan.all_imported &= target->kind != TARGET_SCRIPT;
    vec_each (rule, plan.rules)
        vec_each (replay, plan.replays)
            replay->by_preload_rule |= replay->kind == STEP_LIBRARY && !replay->symbol && !rule->aside &&
                                       names_has(&rule->libraries, replay->name);
    /* Python 2 tells nothing of its imports, so these stand for all that they brought in. */
    vec_each (task, trial->tasks)
        if (text_eq(task->kind, "import") && task->state == TASK_PASSED)
            vec_push(foreseen->arena, &plan.replays, {.kind = STEP_ASKED, .name = task->what, .worked = true});
    return plan;
}

struct diagnosis *trial_judge(const struct diagnosis *foreseen, const struct trial *trial)
{
    const struct task *failed = failed_import(trial);
    struct plan plan = plan_with(foreseen, trial);
    const struct run *run = run_plan(foreseen->arena, plan);
    struct diagnosis *d = diagnose(reconcile(run, trial) ? run_plan(foreseen->arena, plan) : run);
    bool explicable = failed && failed->state != TASK_HUNG && !text_eq(failed->kind, "compile");
    struct drift drift = explicable ? trial_drift(d->plan, trial) : (struct drift){0};
    struct finding *explanation = explicable ? explanation_of(d, trial, drift) : NULL;
    if (explicable && !explanation && (!drift_is_proved(drift) || has_swallowed(d, drift.provider)) &&
        blame_swallowed(d, trial))
        explanation = explanation_of(d = diagnose(run_plan(foreseen->arena, plan)), trial, drift);
    if (!explanation && drift_is_proved(drift))
        explanation = drift_report(d, drift);
    diagnose_launch(d);
    if (explanation)
        quote_python(d, explanation, failed, drift);
    settle_others(d, trial, explanation);
    vec_each (task, trial->tasks) {
        if (task->state <= TASK_PASSED || (task == failed ? explanation != NULL : is_foreseen(d, task)))
            continue;
        if (text_eq(task->kind, "driver") && task->state == TASK_FAILED)
            causes_of(d->run->vendor)->report_refusal(d, task->error);
        else
            trial_report_surprise(d, trial, task);
    }
    trial_report_warnings(d, trial);
    return d;
}
