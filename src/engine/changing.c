/* What `fix` and `undo` begin with, and what every command owes to one that was killed. */
#include "engine/changing.h"

#include "host/change.h"
#include "host/program.h"

enum { LOCK_SECONDS = 600, TRIES_A_SECOND = 10 };

/* Interpreters of one version share the user's site folder. */
static const char *lock_of(const struct plan *plan)
{
    const struct python *python = plan->python;
    bool users_own = text_eq(pins_folder(python), python->user_site) && plan->machine->home;
    return users_own ? plan->machine->home : python->lasting_prefix;
}

static const char *wait_for_lock(struct engine *e, const struct plan *plan)
{
    for (unsigned tries = 0; !os_try_lock(e->arena, lock_of(plan)); tries++) {
        if (!tries)
            engine_notice(
                e, "waiting for another `whyload fix` or `whyload undo` on %s to end; it may be asking a question",
                plan->python->lasting_prefix);
        if (tries == LOCK_SECONDS * TRIES_A_SECOND)
            return "another whyload is still changing this environment";
        os_sleep(1000 / TRIES_A_SECOND);
    }
    return NULL;
}

/* What a kill leaves while the first record is being written. */
static const char *half_written(const struct python *python)
{
    return path_join(python->fs->arena, pins_folder(python), JOURNAL_NAME OS_TEMPORARY_SUFFIX);
}

static const char *finish_pending(struct engine *e, struct journal *journal)
{
    const char *problem = undo_changes(journal, journal->settled);
    if (problem)
        return text_format(e->arena, "an earlier whyload was cut off, and its change is still there: %s", problem);
    engine_notice(e, "an earlier whyload was cut off in the middle of a change to %s, which is now taken back",
                  journal->plan->python->lasting_prefix);
    return NULL;
}

const char *changing_begin(struct engine *e, const struct plan *plan, bool forget, struct journal *journal,
                           bool *recovered)
{
    const char *problem = wait_for_lock(e, plan);
    *recovered = false;
    if (problem || !pins_folder(plan->python))
        return problem;
    os_hold_interrupts();
    os_match_access(pins_folder(plan->python));
    os_remove(half_written(plan->python));
    if ((problem = journal_open(journal, plan)) || journal->settled == journal->changes.len || forget)
        return problem;
    unsigned number = vec_last(journal->changes).fix;
    problem = finish_pending(e, journal);
    *recovered = !journal->changes.len || vec_last(journal->changes).fix != number;
    return problem;
}

static bool has_file(const struct python *python, const char *name)
{
    vec_each (folder, python->site_folders)
        if (fs_exists(python->fs, path_join(python->fs->arena, *folder, name)))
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
        engine_notice(e, "another whyload is changing %s just now", plan->python->lasting_prefix);
        return;
    }
    os_unlock(lock);
    engine_notice(e,
                  "an earlier whyload was cut off in the middle of a change to %s; to roll that back, run: whyload "
                  "undo --python %s",
                  plan->python->lasting_prefix, shell_word(plan, plan->python->executable));
}
