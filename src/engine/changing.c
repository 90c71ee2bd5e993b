/* What `fix` and `undo` begin with, and what every command owes to one that was killed. */
#include "engine/changing.h"

#include "host/change.h"
#include "host/program.h"

enum { LOCK_SECONDS = 600, TRIES_A_SECOND = 10 };

/* Interpreters of one version share the user's site directory. */
static const char *lock_of(const struct plan *plan)
{
    const struct python *python = plan->python;
    bool users_own = text_eq(preload_rules_directory(python), python->user_site) && plan->machine->home;
    return users_own ? plan->machine->home : python->lasting_prefix;
}

static const char *wait_for_lock(struct engine *e, const struct plan *plan)
{
    for (unsigned tries = 0; !os_try_lock(e->arena, lock_of(plan)); tries++) {
        if (!tries)
            engine_notice(
                e, "waiting for another `whyload fix` or `whyload undo` on %s to end; it may be asking a question",
                fs_spelt(plan->machine->fs, plan->python->lasting_prefix));
        if (tries == LOCK_SECONDS * TRIES_A_SECOND)
            return "another whyload is still changing this environment";
        os_sleep(1000 / TRIES_A_SECOND);
    }
    return NULL;
}

/* What a kill leaves while the first record is being written. */
static const char *half_written(const struct python *python)
{
    return path_join(python->fs->arena, preload_rules_directory(python), JOURNAL_NAME OS_TEMPORARY_SUFFIX);
}

const char *changing_lock(struct engine *e, const struct plan *plan)
{
    const char *problem = wait_for_lock(e, plan);
    if (problem || !preload_rules_directory(plan->python))
        return problem;
    os_hold_interrupts();
    os_match_access(preload_rules_directory(plan->python));
    os_remove(half_written(plan->python));
    return NULL;
}

static const char *finish_pending(struct engine *e, struct journal *journal)
{
    const struct plan *plan = journal->plan;
    const char *prefix = fs_spelt(plan->machine->fs, plan->python->lasting_prefix),
               *problem = undo_last_fix(journal, true).obstacle;
    if (problem || (problem = undo_fix(journal, journal->settled)))
        return text_format(e->arena,
                           "an earlier whyload was interrupted, and its change cannot be rolled back: %s. To keep the "
                           "packages as they are, run: whyload undo --forget --python %s",
                           problem, shell_word(plan, plan->python->executable));
    engine_notice(e, "an earlier whyload was interrupted while it changed %s; that change is now rolled back", prefix);
    vec_each (text, journal->undone.kept)
        engine_notice(e, "kept %s", fs_spelt(plan->machine->fs, *text));
    if (journal->undone.rescued)
        engine_notice(e, "files that may hold your own changes are saved in %s",
                      fs_spelt(plan->machine->fs, journal->undone.rescued));
    return NULL;
}

const char *changing_begin(struct engine *e, const struct plan *plan, struct journal *journal)
{
    const char *problem = changing_lock(e, plan);
    if (problem || !preload_rules_directory(plan->python) || (problem = journal_open(journal, plan)))
        return problem;
    return journal->settled < journal->changes.len ? finish_pending(e, journal) : NULL;
}

static bool has_file(const struct python *python, const char *name)
{
    vec_each (directory, python->site_directories)
        if (fs_exists(python->fs, path_join(python->fs->arena, *directory, name)))
            return true;
    return false;
}

static bool was_cut_off(const struct plan *plan)
{
    struct journal journal;
    return has_file(plan->python, JOURNAL_NAME) && !journal_open(&journal, plan) &&
           journal.settled < journal.changes.len;
}

void changing_tell_unfinished(struct engine *e, const struct plan *plan)
{
    if (e->choice.root || !plan->python || !was_cut_off(plan))
        return;
    struct lock *lock = os_try_lock(e->arena, lock_of(plan));
    if (!lock) {
        engine_notice(e, "another whyload is changing %s just now",
                      fs_spelt(plan->machine->fs, plan->python->lasting_prefix));
        return;
    }
    os_unlock(lock);
    engine_notice(e,
                  "an earlier whyload was interrupted while it changed %s; to roll that back, run: whyload "
                  "undo --python %s",
                  fs_spelt(plan->machine->fs, plan->python->lasting_prefix),
                  shell_word(plan, plan->python->executable));
}
