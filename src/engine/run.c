/* `run`: the loads that a command really made are played again in the simulation, which then explains them. */
#include "engine/changing.h"
#include "engine/run_installer.h"
#include "engine/run_observed.h"
#include "explain/explain.h"
#include "trial/trace.h"

/* Of the processes that failed in different ways, the latest are looked into. */
enum { PROCESSES_EXPLAINED = 32 };

/* The command that was run, and what is wanted of it. */
struct run_request {
    struct engine *e;
    struct request request;
    names command;
    bool explain_all;
};

static size_t count_shown(const struct verdict *verdict)
{
    return verdict->findings.len - findings_count(verdict->findings, SEVERITY_NOTE);
}

/* As that process was started, which a script may have prepared with `cd` and `export`. */
static bool plan_process(const struct run_request *w, const struct trace *trace, struct plan *plan)
{
    struct engine *e = w->e;
    const char *problem;
    *plan = (struct plan){.machine = e->machine, .environment = e->launch.environment};
    if (trace->directory && fs_is_directory(e->machine->fs, trace->directory))
        e->machine->fs->cwd = fs_real(e->machine->fs, trace->directory);
    if (trace->search_path && !text_eq(trace->search_path, environment_get(plan->environment, "LD_LIBRARY_PATH")))
        plan->environment = environment_set(e->arena, plan->environment, "LD_LIBRARY_PATH",
                                            *trace->search_path ? trace->search_path : NULL);
    const char *program = fs_absolute(e->machine->fs, trace->program);
    if (text_starts(path_name(program), "python"))
        return plan_make(plan, (names){0}, program, &problem);
    return plan_make(plan, names_of(e->arena, program), NULL, &problem) &&
           plan->targets.items[0].kind == TARGET_PROGRAM;
}

static struct verdict check_under(const struct run_request *w, const char *python, struct plan plan, names targets)
{
    struct machine_choice there = w->e->choice;
    there.python = python;
    return engine_conclude(diagnose(run_plan(w->e->arena, plan)),
                           repeat_arguments(plan.machine->fs, there, request_for(w->request, targets)));
}

/* Where a check of the package sees the same failure, its findings are better: `whyload fix` can act on them. */
static struct verdict check_package(const struct run_request *w, struct plan plan, const struct replay *load)
{
    struct engine *e = w->e;
    const char *inside = path_in_site(strchr(load->name, '/') ? load->name : load->caller);
    names module = names_of(e->arena, text_copy(e->arena, (struct str){inside, strcspn(inside, "/.")}));
    if (!*module.items[0])
        return (struct verdict){0};
    vec_push(e->arena, &plan.targets, {.kind = TARGET_MODULE, .name = module.items[0]});
    struct verdict verdict = check_under(w, plan.python->executable, plan, module);
    vec_each (finding, verdict.findings)
        if ((*finding)->severity != SEVERITY_NOTE && (*finding)->code != CODE_UNDECIDED &&
            names_has(&(*finding)->libraries, load->failed))
            return verdict;
    return (struct verdict){0};
}

static struct verdict replay(const struct run_request *w, struct plan plan, replay_list loads)
{
    struct engine *e = w->e;
    vec_each (load, loads) {
        struct verdict checked = plan.python && load->fatal ? check_package(w, plan, load) : (struct verdict){0};
        if (checked.diagnosis)
            return checked;
    }
    plan.replays = loads;
    struct diagnosis *d = diagnose(run_plan(e->arena, plan));
    /* Nothing is known of why the program ended, so what it swallowed just before is only a lead. */
    vec_each (finding, d->findings)
        if ((*finding)->cause->step && (*finding)->cause->step->blamed)
            finding_revise(*finding, REVISION_NOT_ESSENTIAL);
    struct verdict verdict = engine_conclude(d, NULL);
    verdict.subject = path_name(w->command.items[0]);
    return verdict;
}

static struct verdict explain_process(const struct run_request *w, const struct trace *trace, bool failed,
                                      names *done_without)
{
    struct engine *e = w->e;
    struct plan plan;
    bool planned = plan_process(w, trace, &plan);
    struct weighed weighed = trace_weigh(e->machine, trace, planned ? &plan : NULL, failed);
    vec_each (name, weighed.done_without)
        names_add_once(e->arena, done_without, *name);
    struct verdict verdict =
        planned && (weighed.matters || w->explain_all) ? replay(w, plan, weighed.loads) : (struct verdict){0};
    if (weighed.matters && !count_shown(&verdict)) {
        struct explainer *explainer = explain_start(e->machine);
        explain_feed(explainer, str_of(weighed.errors));
        verdict = (struct verdict){.findings = findings_sorted(e->arena, explain_finish(explainer).findings)};
    }
    if (trace->objects.len)
        verdict.objects = listed_paths(e->arena, trace->objects);
    return verdict;
}

static bool plan_python_command(const struct run_request *w, const char *python, struct plan *plan, names *targets)
{
    struct python_work work = launch_work(names_after(w->command, 1));
    const char *problem;
    if (!work.word ||
        !plan_make(plan, *targets = work.is_text ? (names){0} : names_of(w->e->arena, work.word), python, &problem))
        return false;
    if (work.is_text)
        plan_add_text(plan, work.word);
    return true;
}

/* A command that could not be watched has failed, so its files are asked whether they would load. */
static struct verdict check_command(const struct run_request *w)
{
    struct engine *e = w->e;
    const char *name = fs_path(e->machine->fs, w->command.items[0]), *problem;
    const char *program = strchr(name, '/') ? name : find_program(e->machine->fs, e->launch.environment, name);
    struct plan plan = {.machine = e->machine, .environment = e->launch.environment};
    names targets = names_of(e->arena, program);
    bool is_python = program && text_starts(path_name(program), "python");
    bool planned = is_python ? plan_python_command(w, program, &plan, &targets)
                             : program && plan_make(&plan, targets, NULL, &problem);
    struct verdict verdict =
        planned ? check_under(w, is_python ? program : e->choice.python, plan, targets) : (struct verdict){0};
    return findings_count(verdict.findings, SEVERITY_ERROR) ? verdict : (struct verdict){0};
}

/* The workers of a job mostly fail to load the same things, and one of them stands for all. */
static const char *failures_of(struct arena *arena, const struct trace *trace)
{
    struct buffer text = {.arena = arena};
    buffer_format(&text, "%s %s %s", trace->program, trace->search_path ? trace->search_path : "",
                  trace->latest ? trace->latest->replay.name : "");
    vec_each (load, trace->loads)
        if (!trace_has_loaded(trace, (*load)->replay.name) || (*load)->replay.symbol)
            buffer_format(&text, "\n%s", (*load)->replay.name);
    return buffer_text(&text);
}

static struct verdict explain_traces(const struct run_request *w, const struct traces *traces, names *done_without)
{
    struct engine *e = w->e;
    bool failed = traces->ending.status;
    struct plan plan;
    struct verdict verdict = {0};
    struct map kinds = {0};
    if (failed && !traces->heard)
        return check_command(w);
    if (failed && traces->unstarted && plan_process(w, traces->unstarted, &plan))
        verdict = replay(w, plan, (replay_list){0});
    verdict = count_shown(&verdict) ? verdict : (struct verdict){0};
    vec_each (trace, traces->latest_first) {
        if (count_shown(&verdict))
            break;
        struct verdict next = {.objects = listed_paths(e->arena, (*trace)->objects)};
        bool is_new = trace_may_have_failed(*trace) && map_add(e->arena, &kinds, failures_of(e->arena, *trace));
        if ((is_new && kinds.len <= PROCESSES_EXPLAINED) || (*trace)->kept)
            next = explain_process(w, *trace, failed, done_without);
        if (next.findings.len || (!verdict.findings.len && next.objects.len > verdict.objects.len))
            verdict = next;
    }
    /* An extension that is refused after it has loaded, or a missing module, never comes to the loader's ears. */
    struct verdict checked = failed && !traces->ending.signal && !count_shown(&verdict) &&
                                     text_starts(path_name(w->command.items[0]), "python")
                                 ? check_command(w)
                                 : (struct verdict){0};
    if (checked.findings.len && checked.findings.items[0]->stops_import)
        return checked;
    if (failed && !count_shown(&verdict) && (traces->lost || kinds.len > PROCESSES_EXPLAINED))
        engine_notice(e, "the command started too many processes to examine them all; to find the cause, put "
                         "`whyload run --` directly before the program that fails");
    return verdict;
}

struct run_outcome engine_run(struct engine *e, struct request request, names command, bool explain_all)
{
    const struct machine_choice *o = &e->choice;
    struct plan plan = {.machine = e->machine, .environment = e->launch.environment};
    const char *problem;
    if (plan_open_python(&plan, text_starts(path_name(command.items[0]), "python") ? command.items[0] : o->python,
                         &problem))
        changing_tell_unfinished(e, &plan);
    struct program program = {.arguments = command,
                              .environment = o->env_from || o->assignments.len
                                                 ? environment_list(e->arena, e->launch.environment)
                                                 : os_environment(e->arena),
                              .directory = o->cwd || e->launch.cwd ? e->machine->fs->cwd : NULL};
    if (is_installer_command(e->arena, command))
        return run_installer(e, program);
    struct run_request w = {e, request, command, explain_all};
    if (!os_can_watch()) {
        struct run_outcome seen = run_observed(e, request, program, explain_all);
        if (seen.ending.status && !seen.ending.problem && !e->problem && !seen.verdict.findings.len)
            seen.verdict = check_command(&w);
        return seen;
    }
    struct traces traces = trace_command(e->machine, program);
    struct run_outcome outcome = {.ending = traces.ending};
    if (!traces.ending.problem && engine_refresh(e))
        outcome.verdict = explain_traces(&w, &traces, &outcome.done_without);
    return outcome;
}
