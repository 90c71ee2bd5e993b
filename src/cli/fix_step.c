/* One step of `fix`, as a transaction. */
#include "cli/fixer.h"
#include "host/change.h"
#include "install/installer.h"

struct install {
    struct install_session *session;
    struct resolution resolution;
};

static const struct plan *plan_of(const struct fixer *f)
{
    return f->now.verdicts.items[0].diagnosis->plan;
}

static bool agreed(struct fixer *f)
{
    if (f->c->options.yes)
        return true;
    if (!os_input_is_terminal()) {
        print_wrapped(&f->talk, PLAIN, 0, 0,
                      "Nothing was changed, as there is no terminal to ask at. Add --yes to go ahead.");
        return false;
    }
    print_raw(&f->talk, "Go ahead? [y/N] ");
    return text_among(text_lower(f->c->arena, os_read_answer(f->c->arena)), "y yes");
}

void fixer_take_back(struct fixer *f, size_t first, const char *why)
{
    if (first >= f->journal.changes.len)
        return;
    f->problem = undo_changes(&f->journal, first);
    print_row(&f->talk, f->problem ? "not undone" : "taken back", os_interrupted() ? "interrupted" : why);
    if (first <= f->journal.settled) {
        f->first_pending = (struct choice){0};
        f->pending.len = 0;
    }
}

static struct touch touch_of_pins(struct arena *arena, const struct fix *fix)
{
    const struct pin *pins[] = {fix->pin, fix->drops};
    struct touch touch = {0};
    for (size_t i = 0; i < countof(pins); i++) {
        names_extend(arena, &touch.words, pins[i] ? pins[i]->triggers : (names){0});
        touch.all_native |= pins[i] && !pins[i]->triggers.len;
    }
    return touch;
}

/* The targets as they were just tried, and then under other conditions, and the witnesses. */
static trial_list try_all(struct fixer *f, size_t target, witness_list witnesses)
{
    struct diagnosis *d = f->now.verdicts.items[target < f->now.verdicts.len ? target : 0].diagnosis;
    trial_list trials = trial_rounds(d, witnesses);
    trials_run(d->plan, trials, f->c->options.request.seconds);
    vec_each (trial, f->now.trials)
        vec_push(f->c->arena, &trials, *trial);
    return trials;
}

/* The user has named the targets, and they are tried anyway. */
static witness_list witnesses_of(struct fixer *f, struct touch touch)
{
    const struct plan *plan = plan_of(f);
    witness_list all = reach_of(plan->python, plan->packages, touch), others = {0};
    vec_each (witness, all)
        if (witness->parts.len || plan->targets.len != 1 || !text_eq(plan->targets.items[0].name, witness->module))
            vec_push(f->c->arena, &others, *witness);
    names modules = {0};
    vec_each (witness, others)
        vec_push(f->c->arena, &modules, witness->module);
    report_witnesses(&f->talk, modules);
    return others;
}

/* Gives why the step must go, or NULL. */
static const char *make_and_try(struct fixer *f, struct choice choice, const struct install *install,
                                bool *target_gained)
{
    struct prepared prepared = choice.installation
                                   ? installer_prepare(install->session, &f->journal, &install->resolution)
                                   : (struct prepared){0};
    const char *problem = prepared.obstacle;
    if (problem)
        return problem;
    witness_list witnesses =
        witnesses_of(f, choice.installation ? prepared.touch : touch_of_pins(f->c->arena, choice.fix));
    trial_list before = try_all(f, choice.target, witnesses);
    if (os_interrupted())
        return "interrupted";
    if ((problem = choice.installation ? installer_apply(install->session, &f->journal, &prepared)
                                       : apply_pin(&f->journal, choice.fix)))
        return problem;
    if (!fixer_look(f))
        return "the environment could no longer be read";
    struct comparison comparison = trials_compare(f->c->arena, before, try_all(f, choice.target, witnesses));
    *target_gained = comparison.target_gained;
    if (os_interrupted() || comparison.loss)
        return comparison.loss ? comparison.loss : "interrupted";
    return standing_has_cause(f->c->arena, &f->now, choice) ? "the cause is still there" : NULL;
}

static void settle(struct fixer *f, struct choice choice)
{
    const char *problem = journal_settle(&f->journal);
    if (problem) {
        fixer_take_back(f, f->journal.settled, problem);
        return;
    }
    names_extend(f->c->arena, &f->done, f->pending);
    f->pending.len = 0;
    f->first_pending = (struct choice){0};
    f->settled = f->now;
    report_kept(&f->talk, choice.installation ? undo_bytes_held(&f->journal) : 0, cli_arguments(f->c));
}

static void carry_out(struct fixer *f, struct choice choice, const struct install *install)
{
    size_t first = f->journal.changes.len;
    struct standing before = f->now;
    bool target_gained = false;
    const char *loss = make_and_try(f, choice, install, &target_gained);
    if (loss) {
        if (first == f->journal.changes.len)
            print_row(&f->talk, "not made", loss);
        fixer_take_back(f, first, loss);
        f->now = before;
        return;
    }
    f->first_pending = f->first_pending.fix ? f->first_pending : choice;
    vec_push(f->c->arena, &f->pending, choice.fix->summary);
    if (fixer_has_mended(f, target_gained))
        settle(f, choice);
    else
        print_row(&f->talk, "so far", "this cause is gone; the change stays only if the next one is mended too");
}

static const char *open_journal(struct fixer *f)
{
    unsigned number = f->journal.fix;
    const char *problem = journal_open(&f->journal, plan_of(f));
    f->journal.fix = f->done.len || f->pending.len ? number : f->journal.fix;
    return problem;
}

bool fixer_take_step(struct fixer *f, struct choice choice)
{
    const struct options *o = &f->c->options;
    struct resolution resolution = {0};
    if ((f->problem = open_journal(f)))
        return false;
    report_plan(&f->talk, choice.finding, choice.fix, proposal_of(&f->journal, choice.fix, choice.installation));
    struct install_session *session = installer_open(plan_of(f), (struct install_listener){0});
    if (choice.installation && !o->choice.root) {
        names addresses = installer_needs_consent(session, &choice.installation->order);
        vec_each (address, addresses)
            if (!o->dry_run && agreed(f))
                installer_allow(session, *address);
        resolution = installer_resolve(session, &choice.installation->order);
        if (!resolution.failure && !resolution.moves.len)
            resolution.obstacle = "the installer finds nothing to change";
    }
    installer_close(session);
    if (os_interrupted())
        return false;
    names changes = {0};
    vec_each (move, resolution.moves)
        vec_push(f->c->arena, &changes, move_text(f->c->arena, move));
    report_resolution(&f->talk, resolution.obstacle, changes);
    if (!resolution.obstacle && !o->dry_run && !agreed(f))
        return false;
    if (!resolution.obstacle && !o->dry_run)
        carry_out(f, choice, &(struct install){session, resolution});
    installer_close(session);
    report_alternative(&f->talk, choice.finding, choice.fix);
    return !f->problem && !os_interrupted();
}
