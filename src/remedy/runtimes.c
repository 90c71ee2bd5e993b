/* Remedies for runtime-duplicated. */
#include "remedy/offers.h"

/* Later needs for that name then take the loaded copy. */
static void offer_to_load_first(const struct remedy *r, struct finding *finding, const struct object *kept)
{
    if (!r->plan->python || !r->fix_command)
        return;
    struct preload_rule *rule = new_preload_rule(r, finding);
    rule->libraries = names_of(r->arena, kept->image->file->path);
    offer_preload_rule(r, finding, rule,
                       text_format(r->arena, "preload the OpenMP runtime of %s, so that all packages share it",
                                   owner_label(r->plan, kept->path)));
}

/* dyld tries the file's name in this directory before any path, whatever a library asks for. */
static void offer_directory(const struct remedy *r, struct finding *finding, const struct object *kept)
{
    static const char variable[] = "DYLD_LIBRARY_PATH";
    const char *old = environment_nonempty(r->plan->environment, variable), *own = kept->image->file->parent->path,
               *list = old ? text_format(r->arena, "%s:%s", own, old) : own;
    struct plan plan = *r->plan;
    plan.environment = environment_set(r->arena, plan.environment, variable, list);
    /* A directory of general libraries would hide the system's too. */
    if (text_has(own, "-packages/") && finding_goes(r, finding, plan))
        offer(r, finding,
              text_format(r->arena, "set this where Python is started, so that all share the OpenMP runtime of %s",
                          owner_label(r->plan, kept->path)),
              shell_set(r->plan, variable, list))
            ->verified = true;
}

/* Where the names differ, no search can make one runtime serve both. The framework's stays. */
static void offer_other_version(const struct remedy *r, struct finding *finding, object_list copies)
{
    const struct package *moved = NULL, *held = NULL;
    for (size_t i = copies.len; i--;) {
        const struct package *owner = packages_distribution(r->plan->packages, copies.items[i]->path);
        const struct build *build = run_build_of(r->run, copies.items[i]->path);
        if (!moved && !(build && build->framework->project))
            moved = owner;
        else if (owner)
            held = owner;
    }
    if (moved && held && moved != held)
        offer_installation(
            r, finding, text_format(r->arena, "try a later version of %s, which may use another runtime", moved->name),
            installation_later(r->plan, moved, held));
}

static void offer_one_runtime(const struct remedy *r, struct finding *finding, object_list copies)
{
    enum { TRY_LIMIT = 3 };
    for (size_t i = 0; i < copies.len && i < TRY_LIMIT && !finding->fixes.len; i++) {
        if (run_on_windows(r->run) || on_macos(r))
            offer_to_load_first(r, finding, copies.items[i]);
        if (on_macos(r))
            offer_directory(r, finding, copies.items[i]);
    }
    if (!finding->fixes.len && run_on_windows(r->run))
        offer_other_version(r, finding, copies);
    offer(r, finding, "install these packages from conda-forge, whose packages share one OpenMP runtime", NULL);
    advise_against(r, finding, "KMP_DUPLICATE_LIB_OK=TRUE: it hides the message, and results may be wrong");
}

void remedy_runtime_duplicated(const struct remedy *r, struct finding *finding, const struct second_runtime *cause)
{
    if (cause->python)
        offer(r, finding,
              text_format(r->arena, "rebuild %s against %s, without linking a Python library",
                          cause->loaded_for ? path_name(cause->loaded_for) : "it",
                          fs_spelt(r->fs, r->plan->python->executable)),
              NULL);
    else
        offer_one_runtime(r, finding, cause->copies);
}
