/* `fix`: one cause at a time, since one hides the next, each verified with the real interpreter. */
#include "cli/cli.h"
#include "report/fixes.h"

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

static names target_names(struct fixer *f, const struct plan *plan)
{
    names targets = {0};
    vec_each (target, plan->targets)
        vec_push(f->s->arena, &targets, target->name);
    return targets;
}

static struct verification verify(struct fixer *f, struct choice choice, const struct baseline *before)
{
    struct session *s = f->s;
    names targets = target_names(f, choice.verdict->diagnosis->plan);
    struct plan plan;
    if (!session_refresh(s) || !session_plan(s, targets, &plan))
        return (struct verification){.problem = "the environment can no longer be read"};
    struct verdict now = session_check(s, plan, targets);
    vec_each (finding, now.findings)
        if (text_eq((*finding)->message, choice.finding->message) && (*finding)->severity <= choice.finding->severity &&
            (*finding)->libraries.len >= choice.finding->libraries.len)
            return (struct verification){.problem = "the cause is still there"};
    /* What was installed may need a pin next, which the following round makes. */
    return trial_verify(now.diagnosis, before, choice.fix->pin ? choice.finding : NULL);
}

static const char *carry_out(struct fixer *f, struct choice choice)
{
    struct baseline before = trial_baseline(choice.verdict->diagnosis, session_seconds(f->s));
    size_t first = f->journal.changes.len;
    const char *problem = choice.fix->pin ? apply_pin(&f->journal, choice.fix->pin)
                                          : apply_installation(&f->journal, choice.fix->installation);
    struct verification result = problem ? (struct verification){.problem = problem} : verify(f, choice, &before);
    report_verification(&f->talk, result);
    if (result.problem)
        return undo_changes(&f->journal, first);
    vec_push(f->s->arena, &f->done, choice.fix->summary);
    return NULL;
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
    report_plan(&f->talk, &f->journal, choice.finding, choice.fix);
    if (!f->s->options.dry_run && !agreed(f))
        return false;
    *problem = f->s->options.dry_run ? NULL : carry_out(f, choice);
    report_alternative(&f->talk, choice.finding, choice.fix);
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
