/* A package may import and only print that its kernels did not load. Its file says how such a line reads. */
#include "diagnose/family.h"
#include "launch/privacy.h"
#include "trial/trial.h"

enum { LINE_LIMIT = 500 };

/* Python puts the file and line of a warning before its class. */
static const char *message_of(struct arena *arena, struct str line)
{
    struct str message = str_after(line, "Warning: ");
    return text_copy(arena, str_take(str_trim(message.ptr ? message : line), LINE_LIMIT));
}

static const char *first_warning(struct diagnosis *d, const struct trial *trial, const struct build *build)
{
    vec_each (task, trial->tasks)
        for (struct str rest = task->output, line; task->state == TASK_PASSED && str_line(&rest, &line);)
            if (framework_warns(build->framework, text_copy(d->arena, str_take(line, 4 * LINE_LIMIT))))
                return message_of(d->arena, line);
    return NULL;
}

/* One cause gives one message, so the warning joins a finding that the package already has. */
static struct finding *finding_for(struct diagnosis *d, struct build *build)
{
    vec_each (each, d->findings) {
        const struct cause *cause = (*each)->cause;
        if ((*each)->severity != SEVERITY_NOTE && cause &&
            (cause->build == build || (build->package && cause_package(cause) == build->package)))
            return *each;
    }
    struct finding *finding =
        diagnosis_add(d, CAUSE(import_failed, ENDED_BY_WARNING), SEVERITY_WARNING,
                      "%s imports, but warns that a part of it is not available", build_label(d->arena, build));
    finding->cause->build = build;
    finding->at_first_use = build->vendor;
    finding->doubtful = true;
    return finding;
}

void trial_report_warnings(struct diagnosis *d, const struct trial *trial)
{
    names known = {0};
    vec_each (package, d->plan->packages->python)
        vec_push(d->arena, &known, (*package)->key);
    vec_each (build, d->run->all_builds) {
        const char *warning = first_warning(d, trial, *build);
        if (!warning)
            continue;
        struct finding *finding = finding_for(d, *build);
        vec_push(d->arena, &finding->evidence,
                 {.kind = EVIDENCE_PROGRAM_SAYS,
                  .name = (*build)->framework->title,
                  .text = privacy_withhold(&d->machine->launch, known, warning),
                  .for_public = "a warning (its text is left out of this report)"});
    }
}
