/* `fix`: one cause at a time, since one hides the next, each verified with the real interpreter. */
#include "cli/cli.h"
#include "remedy/journal.h"
#include "trial/trial.h"

enum { ROUND_LIMIT = 12 };

struct choice {
    const struct verdict *verdict;
    const struct finding *finding;
    const struct fix *fix;
};

struct fixer {
    struct session *s;
    struct printer talk; /* standard error, where the result is JSON */
    struct journal journal;
    names tried, done;
    const struct trial_step *unverified; /* fails before and after alike, for another reason */
};

static const char *key_of(struct fixer *f, const struct finding *finding, const struct fix *fix)
{
    return text_format(f->s->arena, "%s %s", finding->message, fix->summary);
}

static bool is_usable(struct fixer *f, const struct verdict *verdict, const struct finding *finding,
                      const struct fix *fix)
{
    if (names_has(&f->tried, key_of(f, finding, fix)))
        return false;
    const char *unsafe = fix->pin ? pin_unsafe_file(verdict->diagnosis->plan, fix->pin) : NULL;
    if (unsafe) {
        vec_push(f->s->arena, &f->tried, key_of(f, finding, fix));
        print_wrapped(&f->talk, YELLOW, 0, 0,
                      text_format(f->s->arena,
                                  "Not pinning: another user can write to %s, and could then run code as you.",
                                  unsafe));
    }
    return fix->pin ? !unsafe
                    : fix->installation && !fix->installation->by_hand && f->s->options.install &&
                          finding->severity != SEVERITY_NOTE;
}

static struct choice choose(struct fixer *f, verdict_list verdicts)
{
    vec_each (verdict, verdicts)
        vec_each (finding, verdict->findings)
            vec_each (fix, (*finding)->fixes)
                if (is_usable(f, verdict, *finding, fix))
                    return (struct choice){verdict, *finding, fix};
    return (struct choice){0};
}

static void show_plan(struct fixer *f, struct choice choice)
{
    const struct printer *p = &f->talk;
    const struct plan *plan = choice.verdict->diagnosis->plan;
    const struct pin *pin = choice.fix->pin;
    print_wrapped(p, BOLD, 0, 4, text_format(p->arena, "%s: %s", choice.finding->code, choice.finding->message));
    print_row(p, "plan", choice.fix->summary);
    if (pin) {
        vec_each (path, pin->libraries)
            print_row(p, path == pin->libraries.items ? "loads" : "", *path);
        vec_each (path, pin->folders)
            print_row(p, "searches", *path);
        vec_each (link, pin->links)
            print_row(p, "links", link->target);
        if (pin->cuda_data)
            print_row(p, "XLA looks in", pin->cuda_data);
        print_row(p, "when",
                  pin->triggers.len
                      ? text_format(p->arena, "just before %s is imported", names_join(p->arena, pin->triggers, " or "))
                      : "as Python starts");
        print_row(
            p, "writes",
            text_format(p->arena, PINS_STARTER ", " PINS_MODULE ".py and " JOURNAL_NAME " in %s", f->journal.folder));
    } else {
        names commands = installation_commands(plan, choice.fix->installation);
        vec_each (command, commands)
            print_command(p, 4, *command);
    }
    if (environment_is_shared(plan))
        print_wrapped(p, YELLOW, 0, 2, "  Other users may use this Python too, and the change would reach them.");
}

static bool agreed(struct fixer *f)
{
    if (f->s->options.yes)
        return true;
    if (!os_input_is_terminal()) {
        print_wrapped(&f->talk, PLAIN, 0, 0,
                      "Nothing was changed, as there is no terminal to ask at. Add --yes to go ahead.");
        return false;
    }
    print_raw(&f->talk, "Go ahead? [y/N] ");
    return text_among(text_lower(f->s->arena, os_read_answer(f->s->arena)), "y yes");
}

static const struct environment *bare_environment(struct fixer *f)
{
    const struct environment *bare = environment_set(f->s->arena, NULL, "PATH", "/usr/local/bin:/usr/bin:/bin");
    names kept =
        names_words(f->s->arena, "HOME USERPROFILE APPDATA SYSTEMROOT PYTHONUSERBASE TMPDIR TEMP CUDA_VISIBLE_DEVICES");
    vec_each (name, kept)
        bare = environment_set(f->s->arena, bare, *name, environment_get(f->s->launch.environment, *name));
    return bare;
}

static bool names_library(struct fixer *f, const struct trial_step *step, const struct finding *finding)
{
    vec_each (library, finding->libraries)
        if (text_has(step->error, text_format(f->s->arena, "%s:", *library)))
            return true;
    return false;
}

/* A step that fails before and after alike, for another reason, is not held against the fix. */
static const char *compare_trials(struct fixer *f, const struct finding *finding, const struct trial *before,
                                  const struct trial *after, bool bare)
{
    if (after->problem)
        return after->problem;
    vec_each (step, after->steps) {
        const struct trial_step *earlier = trial_find(before, step);
        if (step->state <= STEP_PASSED)
            continue;
        if (earlier && earlier->state == STEP_PASSED)
            return text_format(f->s->arena, "%s worked before, and now fails: %s", step->what, step->error);
        if (!bare && finding->cause.faults.len &&
            (names_library(f, step, finding) ||
             text_has(step->error, finding->cause.faults.items[0]->failure->message)))
            return text_format(f->s->arena, "the real import still fails: %s", step->error);
        if (!bare && !f->unverified)
            f->unverified = step;
    }
    return NULL;
}

static names target_names(struct fixer *f, const struct plan *plan)
{
    names targets = {0};
    vec_each (target, plan->targets)
        vec_push(f->s->arena, &targets, target->name);
    return targets;
}

static const char *verify(struct fixer *f, struct choice choice, const struct trial before[2])
{
    struct session *s = f->s;
    names targets = target_names(f, choice.verdict->diagnosis->plan);
    struct plan plan;
    if (!session_refresh(s) || !session_plan(s, targets, &plan))
        return "the environment can no longer be read";
    struct verdict now = session_check(s, plan, targets);
    vec_each (finding, now.findings)
        if (text_eq((*finding)->message, choice.finding->message) && (*finding)->severity <= choice.finding->severity &&
            (*finding)->libraries.len >= choice.finding->libraries.len)
            return "the cause is still there";
    /* What was installed may need a pin next, which the following round makes. */
    const struct finding *cause = choice.fix->pin ? choice.finding : &(struct finding){0};
    step_list steps = trial_steps(now.diagnosis);
    struct trial here = trial_run(&plan, s->launch.environment, steps, session_seconds(s));
    const char *problem = compare_trials(f, cause, &before[0], &here, false);
    struct trial bare = problem ? here : trial_run(&plan, bare_environment(f), steps, session_seconds(s));
    return problem ? problem : compare_trials(f, cause, &before[1], &bare, true);
}

static const char *carry_out(struct fixer *f, struct choice choice)
{
    struct session *s = f->s;
    const struct plan *plan = choice.verdict->diagnosis->plan;
    step_list steps = trial_steps(choice.verdict->diagnosis);
    struct trial before[2] = {trial_run(plan, s->launch.environment, steps, session_seconds(s)),
                              trial_run(plan, bare_environment(f), steps, session_seconds(s))};
    size_t first = f->journal.changes.len;
    const char *problem = choice.fix->pin ? apply_pin(&f->journal, choice.fix->pin)
                                          : apply_installation(&f->journal, choice.fix->installation);
    f->unverified = NULL;
    problem = problem ? problem : verify(f, choice, before);
    if (!problem) {
        vec_push(s->arena, &f->done, choice.fix->summary);
        print_row(&f->talk, "done",
                  f->unverified ? "this cause is gone; `whyload undo` takes the change back"
                                : "verified with the real interpreter; `whyload undo` takes it back");
        if (f->unverified)
            print_row(&f->talk, "unverified",
                      text_format(f->s->arena, "%s fails before and after, for another reason: %s",
                                  path_name(f->unverified->what), f->unverified->error));
        return NULL;
    }
    print_row(&f->talk, "taken back", problem);
    return undo_changes(&f->journal, first);
}

static void show_alternative(struct fixer *f, struct choice choice)
{
    vec_each (fix, choice.finding->fixes)
        if (choice.fix->pin && !fix->pin && fix->commands.len &&
            (fix->verified || text_has(fix->commands.items[0], "XLA_FLAGS"))) {
            print_row(&f->talk, "elsewhere",
                      "no lock file holds a pin; in a job script or a Dockerfile, this does the same:");
            print_command(&f->talk, 16, fix->commands.items[0]);
            break;
        }
    print_line(&f->talk);
}

static const char *open_journal(struct fixer *f, const struct plan *plan)
{
    unsigned number = f->journal.fix;
    const char *problem = journal_open(&f->journal, plan);
    f->journal.fix = f->done.len ? number : f->journal.fix;
    return problem;
}

/* False when there is no more to do. */
static bool take_round(struct fixer *f, verdict_list verdicts, const char **problem)
{
    struct choice choice = choose(f, verdicts);
    if (!choice.fix || (*problem = open_journal(f, choice.verdict->diagnosis->plan)))
        return false;
    vec_push(f->s->arena, &f->tried, key_of(f, choice.finding, choice.fix));
    show_plan(f, choice);
    if (!f->s->options.dry_run && !agreed(f))
        return false;
    *problem = f->s->options.dry_run ? NULL : carry_out(f, choice);
    show_alternative(f, choice);
    return !*problem;
}

static enum status finish(struct fixer *f, verdict_list verdicts)
{
    struct session *s = f->s;
    if (s->printer.format == FORMAT_JSON) {
        struct json_object *document = json_document(&s->printer, verdicts);
        json_add_texts(&s->printer, document, "applied", f->done);
        json_print(&s->printer, document);
        return verdicts_ok(&s->printer, verdicts) ? STATUS_OK : STATUS_FOUND;
    }
    enum status status = session_finish(s, verdicts);
    bool installable = false;
    vec_each (verdict, verdicts)
        vec_each (finding, verdict->findings)
            vec_each (fix, (*finding)->fixes)
                installable |= fix->installation && !fix->installation->by_hand && !s->options.install;
    if (installable)
        print_raw(&f->talk, "\nAdd --install to have whyload run the installer for you.\n");
    return status;
}

enum status command_fix(struct session *s)
{
    struct fixer f = {.s = s, .talk = s->printer};
    struct plan plan;
    const char *problem = NULL;
    verdict_list verdicts = {0};
    f.talk.stream = s->options.json ? stderr : stdout;
    if (s->options.root && !s->options.dry_run)
        return session_refuse(s, "fix must start the interpreter, so run it on that machine itself, or add --dry-run");
    if (!session_plan(s, s->options.words, &plan))
        return STATUS_UNABLE;
    if (!plan.python)
        return session_refuse(s, "fix changes a Python environment; for a program, see what `whyload check` proposes");
    if (!s->options.dry_run && (problem = os_lock(plan.python->prefix)))
        return session_refuse(s, problem);
    for (unsigned round = 0; round == 0 || (round <= ROUND_LIMIT && take_round(&f, verdicts, &problem)); round++) {
        verdicts.len = 0;
        if (!session_refresh(s) || !session_check_all(s, s->options.words, &verdicts))
            return STATUS_UNABLE;
    }
    if (problem)
        print_problem(s->arena, "%s", problem);
    return finish(&f, verdicts);
}
