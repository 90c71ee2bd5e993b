/* `run`: the loads that a command really made are played again in the simulation, which then explains them. */
#include "cli/cli.h"
#include "diagnose/launchers.h"
#include "remedy/remedy.h"
#include "trial/trial.h"

/* Where a check of the package sees the same failure, its findings are better: `whyload fix` can act on them. */
static struct verdict check_package(struct session *s, const struct replay *load, const char *python)
{
    const char *inside = short_path(strchr(load->name, '/') ? load->name : load->caller), *problem;
    struct plan plan = {.machine = s->machine, .environment = s->launch.environment};
    names module = names_of(s->arena, text_copy(s->arena, (struct str){inside, strcspn(inside, "/.")}));
    if (*inside == '/' || !plan_make(&plan, module, python, &problem))
        return (struct verdict){0};
    s->options.python = python;
    struct verdict verdict = session_check(s, plan, module);
    vec_each (finding, verdict.findings)
        if ((*finding)->severity != SEVERITY_NOTE && names_has(&(*finding)->libraries, load->failed))
            return verdict;
    return (struct verdict){0};
}

static struct verdict replay(struct session *s, const struct trace *trace)
{
    struct plan plan = {.machine = s->machine, .environment = s->launch.environment, .replays = trace->loads};
    const char *problem, *name = trace->program ? trace->program : s->options.program.items[0];
    const char *program = strchr(name, '/') ? name : find_program(s->machine->fs, plan.environment, name);
    bool python = text_starts(path_name(name), "python");
    if (!program ||
        !plan_make(&plan, python ? (names){0} : names_of(s->arena, program), python ? program : NULL, &problem) ||
        (!python && plan.targets.items[0].kind != TARGET_PROGRAM))
        return (struct verdict){0};
    vec_each (load, trace->loads) {
        struct verdict checked = python && load->fatal ? check_package(s, load, program) : (struct verdict){0};
        if (checked.diagnosis)
            return checked;
    }
    struct diagnosis *d = diagnose(run_plan(s->arena, plan));
    diagnose_launch(d);
    remedy_all(d, NULL);
    struct verdict verdict = verdict_of(d);
    verdict.subject = path_name(s->options.program.items[0]);
    return verdict;
}

enum status command_run(struct session *s)
{
    if (!s->options.program.len || s->options.words.len || s->options.root)
        return session_refuse(s, "run takes a command on this machine, as in: whyload run -- python train.py");
    struct program program = {.arguments = s->options.program,
                              .environment = environment_list(s->arena, s->launch.environment),
                              .folder = s->options.cwd || s->launch.cwd ? s->machine->fs->cwd : NULL};
    struct trace trace = trace_command(s->machine, program);
    if (trace.ending.problem)
        print_problem(s->arena, "%s: %s", program.arguments.items[0], trace.ending.problem);
    s->printer.stream = stderr;
    bool failed = !trace.ending.problem && session_refresh(s) && trace_weigh(s->machine, &trace);
    struct verdict verdict = failed ? replay(s, &trace) : (struct verdict){0};
    size_t shown = verdict.findings.len - findings_count(verdict.findings, SEVERITY_NOTE);
    if (!shown && (failed || (trace.ending.status && trace.ending.output.len)))
        verdict = (struct verdict){.findings = findings_sorted(s->arena, trace_explain(s->machine, &trace))};
    verdict.really_loaded = listed_paths(s->arena, trace.objects);
    if (verdict.findings.len || s->options.json) {
        if (!s->options.json)
            print_line(&s->printer);
        report_verdicts(&s->printer, (verdict_list){&verdict, 1, 1});
    }
    if (trace.ending.signal)
        os_end_by_signal(trace.ending.signal);
    return (enum status)trace.ending.status;
}
