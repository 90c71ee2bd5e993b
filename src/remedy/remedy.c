#include "remedy/offers.h"

static const char *machine_options(const struct plan *plan)
{
    struct buffer options = {.arena = plan->machine->arena};
    if (plan->python)
        buffer_format(&options, " --python %s", shell_word(plan, plan->python->executable));
    vec_each (gpu, plan->machine->assumed_gpus)
        buffer_format(&options, " --gpu %s", shell_word(plan, *gpu));
    if (plan->machine->assumed_driver)
        buffer_format(&options, " --driver %s", plan->machine->assumed_driver);
    return buffer_text(&options);
}

static struct remedy remedy_for(struct diagnosis *d, const char *arguments)
{
    return (struct remedy){.arena = d->arena,
                           .machine = d->machine,
                           .fs = d->fs,
                           .run = d->run,
                           .plan = d->plan,
                           .prover = &d->prover,
                           .driver = d->driver,
                           .findings = d->findings,
                           .errors = findings_count(d->findings, SEVERITY_ERROR),
                           .arguments = arguments,
                           .machine_options = machine_options(d->plan),
                           .fix_command = arguments ? text_format(d->arena, "whyload fix%s", arguments) : NULL};
}

#define REMEDY_CASE(upper, name, text, type, about) \
    case CODE_##upper: remedy_##name(r, finding, &finding->cause->name); break;

static void propose(const struct remedy *r, struct finding *finding)
{
    const struct environment *rule = finding->cause->withheld_by;
    if (rule && text_starts(rule->statement, "srun"))
        offer(r, finding, text_format(r->arena, "on line %zu, have srun pass them on", rule->line), "--export=ALL");
    else if (rule)
        offer(r, finding, "put this before srun in the job script", "export SLURM_EXPORT_ENV=ALL");
    switch (finding->cause->code) {
        CODES(REMEDY_CASE)
    case CODE_COUNT: break;
    }
    finding->cause->remedied = true;
}

/* Advice that comes from a message's words is written for any Python. Here the Python is known. */
static void fit_commands(const struct remedy *r, struct finding *finding)
{
    vec_each (fix, finding->fixes) {
        if (!fix->installer_arguments.len)
            continue;
        names command = wheel_install_command(r->plan);
        names_extend(r->arena, &command, fix->installer_arguments);
        vec_last(fix->commands) = shell_line(r->plan, command);
    }
}

/* The right twin may have won by chance, and a project's next sync can install the two in the other order. */
static bool needs_remedy(const struct remedy *r, const struct finding *finding)
{
    return finding->severity != SEVERITY_NOTE ||
           (finding->code == CODE_PACKAGES_COLLIDE && !finding->ignored && project_of(r->plan).tool);
}

void remedy_all(struct diagnosis *d, const char *arguments)
{
    struct remedy r = remedy_for(d, arguments);
    diagnosis_conclude(d);
    vec_each (finding, d->findings) {
        if (!(*finding)->cause)
            fit_commands(&r, *finding);
        else if (!(*finding)->cause->remedied && needs_remedy(&r, *finding))
            propose(&r, *finding);
    }
}

/* The preload rule that would fix the same check under the launcher where it fails. */
static void offer_preload_rule_for(const struct remedy *r, struct finding *finding, struct diagnosis *there)
{
    struct remedy theirs = remedy_for(there, r->arguments);
    vec_each (other, there->findings) {
        if (finding->fixes.len || !(*other)->cause->problems.len || (*other)->severity == SEVERITY_NOTE)
            continue;
        offer_preload_rule_of(&theirs, *other, cause_cure((*other)->cause));
        if ((*other)->fixes.len)
            vec_push(r->arena, &finding->fixes, (*other)->fixes.items[0]);
    }
}

void remedy_env_differs(const struct remedy *r, struct finding *finding, const struct other_launcher *cause)
{
    if (cause->there)
        offer_preload_rule_for(r, finding, cause->there);
    else if (cause->arguments)
        offer(r, finding, "fix it for terminals, IDEs and notebooks",
              text_format(r->arena, "whyload fix%s", cause->arguments));
    else
        offer(r, finding,
              text_format(r->arena, "choose an interpreter that exists, in %s", fs_spelt(r->fs, cause->python_source)),
              NULL);
}
