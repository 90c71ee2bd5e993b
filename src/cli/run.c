/* `run`: the loads that a command really made are played again in the simulation, which then explains them. */
#include "cli/changing.h"
#include "diagnose/launchers.h"
#include "explain/explain.h"
#include "remedy/remedy.h"
#include "trial/trace.h"

/* Of the processes that had a failure, the latest are looked into. */
enum { PROCESSES_EXPLAINED = 8, NAMES_SHOWN = 12 };

static size_t count_shown(const struct verdict *verdict)
{
    return verdict->findings.len - findings_count(verdict->findings, SEVERITY_NOTE);
}

/* As that process was started, which a script may have prepared with `cd` and `export`. */
static bool plan_process(struct session *s, const struct trace *trace, struct plan *plan)
{
    const char *problem;
    *plan = (struct plan){.machine = s->machine, .environment = s->launch.environment};
    if (trace->folder && fs_is_folder(s->machine->fs, trace->folder))
        s->machine->fs->cwd = fs_real(s->machine->fs, trace->folder);
    if (trace->search_path && !text_eq(trace->search_path, environment_get(plan->environment, "LD_LIBRARY_PATH")))
        plan->environment = environment_set(s->arena, plan->environment, "LD_LIBRARY_PATH",
                                            *trace->search_path ? trace->search_path : NULL);
    const char *program = fs_absolute(s->machine->fs, trace->program);
    if (text_starts(path_name(program), "python"))
        return plan_make(plan, (names){0}, program, &problem);
    return plan_make(plan, names_of(s->arena, program), NULL, &problem) &&
           plan->targets.items[0].kind == TARGET_PROGRAM;
}

/* Where a check of the package sees the same failure, its findings are better: `whyload fix` can act on them. */
static struct verdict check_package(struct session *s, struct plan plan, const struct replay *load)
{
    const char *inside = path_in_site(strchr(load->name, '/') ? load->name : load->caller);
    names module = names_of(s->arena, text_copy(s->arena, (struct str){inside, strcspn(inside, "/.")}));
    if (!*module.items[0])
        return (struct verdict){0};
    vec_push(s->arena, &plan.targets, {.kind = TARGET_MODULE, .name = module.items[0]});
    s->options.python = plan.python->executable;
    struct verdict verdict = session_check(s, plan, module);
    vec_each (finding, verdict.findings)
        if ((*finding)->severity != SEVERITY_NOTE && (*finding)->code != CODE_UNDECIDED &&
            names_has(&(*finding)->libraries, load->failed))
            return verdict;
    return (struct verdict){0};
}

static struct verdict replay(struct session *s, struct plan plan, replay_list loads)
{
    vec_each (load, loads) {
        struct verdict checked = plan.python && load->fatal ? check_package(s, plan, load) : (struct verdict){0};
        if (checked.diagnosis)
            return checked;
    }
    plan.replays = loads;
    struct diagnosis *d = diagnose(run_plan(s->arena, plan));
    /* Nothing is known of why the program ended, so what it swallowed just before is only a lead. */
    vec_each (finding, d->findings)
        if ((*finding)->cause->step && (*finding)->cause->step->blamed)
            finding_revise(*finding, REVISION_NOT_ESSENTIAL);
    diagnose_launch(d);
    remedy_all(d, NULL);
    struct verdict verdict = verdict_of(d, NULL);
    verdict.subject = path_name(s->options.program.items[0]);
    return verdict;
}

static struct verdict explain_process(struct session *s, const struct trace *trace, bool failed, names *done_without)
{
    struct plan plan;
    bool planned = plan_process(s, trace, &plan);
    struct weighed weighed = trace_weigh(s->machine, trace, planned ? &plan : NULL, failed);
    vec_each (name, weighed.done_without)
        names_add_once(s->arena, done_without, *name);
    struct verdict verdict =
        planned && (weighed.matters || s->options.verbose) ? replay(s, plan, weighed.loads) : (struct verdict){0};
    if (weighed.matters && !count_shown(&verdict)) {
        struct explainer *explainer = explain_start(s->machine);
        explain_feed(explainer, str_of(weighed.errors));
        verdict = (struct verdict){.findings = findings_sorted(s->arena, explain_finish(explainer).findings)};
    }
    if (trace->objects.len)
        verdict.objects = listed_paths(s->arena, trace->objects);
    return verdict;
}

static bool plan_python_command(struct session *s, const char *python, struct plan *plan, names *targets)
{
    struct python_work work = launch_work(names_after(s->options.program, 1));
    const char *problem;
    if (!work.word ||
        !plan_make(plan, *targets = work.is_text ? (names){0} : names_of(s->arena, work.word), python, &problem))
        return false;
    if (work.is_text)
        plan_add_text(plan, work.word);
    s->options.python = python;
    return true;
}

/* A command that could not be watched has failed, so its files are asked whether they would load. */
static struct verdict check_command(struct session *s)
{
    const char *name = fs_path(s->machine->fs, s->options.program.items[0]), *problem;
    const char *program = strchr(name, '/') ? name : find_program(s->machine->fs, s->launch.environment, name);
    struct plan plan = {.machine = s->machine, .environment = s->launch.environment};
    names targets = names_of(s->arena, program);
    bool planned =
        program && (text_starts(path_name(program), "python") ? plan_python_command(s, program, &plan, &targets)
                                                              : plan_make(&plan, targets, NULL, &problem));
    struct verdict verdict = planned ? session_check(s, plan, targets) : (struct verdict){0};
    return findings_count(verdict.findings, SEVERITY_ERROR) ? verdict : (struct verdict){0};
}

static struct verdict explain_traces(struct session *s, const struct traces *traces, names *done_without)
{
    bool failed = traces->ending.status;
    struct plan plan;
    struct verdict verdict = {0};
    size_t explained = 0;
    if (failed && !traces->heard)
        return check_command(s);
    if (failed && traces->unstarted && plan_process(s, traces->unstarted, &plan))
        verdict = replay(s, plan, (replay_list){0});
    verdict = count_shown(&verdict) ? verdict : (struct verdict){0};
    vec_each (trace, traces->latest_first) {
        if (count_shown(&verdict))
            break;
        struct verdict next = {.objects = listed_paths(s->arena, (*trace)->objects)};
        if (trace_may_have_failed(*trace) && (explained++ < PROCESSES_EXPLAINED || (*trace)->kept))
            next = explain_process(s, *trace, failed, done_without);
        if (next.findings.len || (!verdict.findings.len && next.objects.len > verdict.objects.len))
            verdict = next;
    }
    /* An extension that is refused after it has loaded, or a missing module, never comes to the loader's ears. */
    struct verdict checked = failed && !traces->ending.signal && !count_shown(&verdict) &&
                                     text_starts(path_name(s->options.program.items[0]), "python")
                                 ? check_command(s)
                                 : (struct verdict){0};
    return checked.findings.len && checked.findings.items[0]->stops_import ? checked : verdict;
}

enum status command_run(struct session *s)
{
    const struct options *o = &s->options;
    if (!o->program.len || o->words.len || o->root)
        return session_refuse(s, "run takes a command on this machine, as in: whyload run -- python train.py");
    if (!changing_recover_python(s, text_starts(path_name(o->program.items[0]), "python") ? o->program.items[0]
                                                                                          : o->python))
        return STATUS_UNABLE;
    struct program program = {.arguments = o->program,
                              .environment = o->env_from || o->assignments.len
                                                 ? environment_list(s->arena, s->launch.environment)
                                                 : os_environment(s->arena),
                              .folder = o->cwd || s->launch.cwd ? s->machine->fs->cwd : NULL};
    struct traces traces = trace_command(s->machine, program);
    names done_without = {0};
    if (traces.ending.problem)
        print_problem(s->arena, "%s: %s", program.arguments.items[0], traces.ending.problem);
    s->printer.stream = stderr;
    struct verdict verdict =
        !traces.ending.problem && session_refresh(s) ? explain_traces(s, &traces, &done_without) : (struct verdict){0};
    if (done_without.len && !o->json)
        print_problem(s->arena, "the command went on without %s, which did not load%s",
                      text_list(s->arena, done_without, NAMES_SHOWN), o->verbose ? "" : "; `whyload run -v` says why");
    if (verdict.findings.len && !o->json)
        print_line(&s->printer);
    if (verdict.findings.len || o->json)
        report_verdicts(&s->printer, (verdict_list){&verdict, 1, 1});
    if (traces.ending.signal)
        os_end_by_signal(traces.ending.signal);
    return (enum status)traces.ending.status;
}
