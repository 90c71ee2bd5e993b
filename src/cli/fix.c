#include "cli/fixer.h"

enum { STEP_LIMIT = 24 };

static bool is_new(struct fixer *f, struct choice choice)
{
    struct arena *arena = f->c->arena;
    const char *key = text_format(arena, "%s %s %s", finding_key(arena, choice.finding), choice.fix->summary,
                                  choice.installation ? names_join(arena, vec_last(choice.installation->steps), " ")
                                  : choice.fix->pin   ? names_join(arena, choice.fix->pin->libraries, " ")
                                                      : "");
    bool known = names_has(&f->tried, key);
    names_add_once(arena, &f->tried, key);
    return !known;
}

static bool is_safe(struct fixer *f, struct choice choice)
{
    const struct plan *plan = f->now.verdicts.items[choice.target].diagnosis->plan;
    const char *unsafe = choice.fix->pin ? pin_unsafe_file(plan, choice.fix->pin) : NULL;
    if (unsafe)
        print_wrapped(&f->talk, YELLOW, 0, 0,
                      text_format(f->c->arena,
                                  "Not pinning: another user can write to %s, and could then run code as you.",
                                  fs_spelt(plan->machine->fs, unsafe)));
    return !unsafe;
}

static bool can_run(const struct fix *fix)
{
    return fix->installation && !fix->installation->by_hand;
}

/* Its `fix` is NULL if all have been tried. */
static struct choice choose_for(struct fixer *f, size_t target, const struct finding *finding)
{
    vec_each (fix, finding->fixes) {
        struct choice choice = {target, finding, fix, NULL};
        if ((fix->pin || fix->drops) && is_new(f, choice) && is_safe(f, choice))
            return choice;
        if (!can_run(fix) || !f->c->options.install || finding->severity == SEVERITY_NOTE)
            continue;
        if ((choice.installation = fix->installation->narrower) && is_new(f, choice))
            return choice;
        choice.installation = fix->installation;
        if (is_new(f, choice))
            return choice;
    }
    return (struct choice){0};
}

/* While steps are pending, only their target is worked on. Nothing for first use can be tried until it imports. */
static struct choice choose(struct fixer *f)
{
    for (size_t target = 0; target < f->now.verdicts.len; target++) {
        bool fails = !f->c->options.dry_run && standing_failure(&f->now, target);
        vec_each (finding, f->now.verdicts.items[target].findings) {
            if ((f->first_pending.fix && f->first_pending.target != target) || (fails && (*finding)->at_first_use))
                continue;
            struct choice choice = choose_for(f, target, *finding);
            if (choice.fix)
                return choice;
        }
    }
    return (struct choice){0};
}

static void give_up_pending(struct fixer *f)
{
    const char *failure = standing_failure(&f->now, f->first_pending.target);
    fixer_take_back(f, f->journal.settled,
                    failure ? text_format(f->c->arena, "the import still fails: %s", failure)
                            : "it brings another fault in place of this one");
    print_line(&f->talk);
    f->now = f->settled;
}

static void take_steps(struct fixer *f)
{
    for (unsigned steps = 0; steps < STEP_LIMIT && !f->problem && !os_interrupted(); steps++) {
        struct choice choice = choose(f);
        if (!choice.fix && f->first_pending.fix)
            give_up_pending(f);
        else if (!choice.fix || !fixer_take_step(f, choice))
            break;
    }
    if (f->first_pending.fix && !f->problem)
        give_up_pending(f);
}

static enum status finish(struct fixer *f)
{
    struct cli *c = f->c;
    verdict_list verdicts = f->now.verdicts;
    bool ok = verdicts_ok(verdicts, c->options.strict) && !f->problem, installable = false;
    if (c->printer.format == FORMAT_JSON) {
        struct json_object *document = json_document(&c->printer, verdicts);
        json_add_bool(document, "ok", ok);
        json_add_texts(&c->printer, document, "applied", f->done);
        json_print(&c->printer, document);
        return ok ? STATUS_OK : STATUS_FOUND;
    }
    report_verdicts(&c->printer, verdicts);
    vec_each (verdict, verdicts)
        vec_each (finding, verdict->findings)
            vec_each (fix, (*finding)->fixes)
                installable |= can_run(fix) && !c->options.install;
    if (installable)
        print_raw(&f->talk, "\nAdd --install to have whyload run the installer for you.\n");
    return ok ? STATUS_OK : STATUS_FOUND;
}

static enum status fix(struct fixer *f)
{
    struct cli *c = f->c;
    if (!fixer_look(f))
        return cli_refuse(c, c->engine.problem);
    f->settled = f->now;
    take_steps(f);
    if (f->problem)
        print_problem(c->arena, "%s", f->problem);
    return os_interrupted() ? STATUS_FOUND : finish(f);
}

enum status command_fix(struct cli *c)
{
    struct fixer f = {.c = c, .talk = c->printer};
    struct plan plan;
    bool recovered;
    f.talk.stream = c->options.json ? stderr : stdout;
    if (c->options.choice.root && !c->options.dry_run)
        return cli_refuse(c, "fix must start the interpreter, so run it on that machine itself, or add --dry-run");
    if (!engine_plan_quietly(&c->engine, c->options.request, &plan))
        return cli_refuse(c, c->engine.problem);
    if (!plan.python)
        return cli_refuse(c, "fix changes a Python environment; for a program, see what `whyload check` proposes");
    const char *problem = c->options.dry_run ? NULL : changing_begin(&c->engine, &plan, false, &f.journal, &recovered);
    if (problem)
        return cli_refuse(c, problem);
    os_hold_interrupts();
    enum status status = fix(&f);
    if (os_interrupted())
        print_problem(c->arena, f.problem ? "interrupted; `whyload undo` takes back the step in hand"
                                : f.done.len
                                    ? "interrupted; what was verified before stays, and `whyload undo` takes it back"
                                    : "interrupted; the environment is as it was");
    os_release_interrupts();
    return status;
}
