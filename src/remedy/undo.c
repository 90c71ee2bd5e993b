/* Taking changes back. Each step can be repeated, so an undo that is cut off is finished by the next. */
#include "host/change.h"
#include "remedy/journal.h"

static const char *undo_file(struct journal *journal, const struct change *change)
{
    const char *now = journal_read_file(journal, change->path);
    os_remove(text_format(journal->arena, "%s" OS_TEMPORARY_SUFFIX, change->path));
    if (now && !text_eq(now, change->after)) {
        if (!text_eq(now, change->before))
            names_add_once(journal->arena, &journal->kept, change->path);
        return NULL;
    }
    const char *problem = change->before && now ? os_write(journal->arena, change->path, str_of(change->before))
                                                : os_remove(change->path);
    forget_bytecode(journal);
    return problem;
}

static const char *undo_link(struct journal *journal, const struct change *change)
{
    const char *now = os_link_target(journal->arena, change->path);
    const char *problem = text_eq(now, change->after) ? os_remove(change->path) : NULL;
    return problem || !change->before || os_link_target(journal->arena, change->path)
               ? problem
               : os_make_link(change->path, change->before);
}

static const char *name_in(struct arena *arena, const char *specification)
{
    return text_copy(arena, (struct str){specification, strcspn(specification, "=")});
}

static struct map by_name(struct arena *arena, names specifications)
{
    struct map map = {0};
    vec_each (specification, specifications)
        *map_at(arena, &map, str_of(name_in(arena, *specification))) = (void *)*specification;
    return map;
}

/* Only what the fix itself changed, and what has not changed again since. */
static const char *undo_packages(struct journal *journal, const struct change *change)
{
    struct arena *arena = journal->arena;
    bool conda = change->installer == INSTALLER_CONDA;
    names now = installed_packages(journal->plan, change->installer), after = change->added.len ? change->added : now;
    struct map was = by_name(arena, change->removed), became = by_name(arena, after), is = by_name(arena, now);
    names removal = removal_command(journal->plan, change->installer);
    if (conda)
        vec_push(arena, &removal, "--force");
    names restore = installer_command(journal->plan, change->installer, "install");
    vec_push(arena, &restore, "--no-deps");
    size_t removal_start = removal.len, restore_start = restore.len;
    vec_each (package, after) {
        const char *name = name_in(arena, *package);
        if (text_eq(map_get(&is, str_of(name)), *package) && !map_get(&was, str_of(name)) && *name != '-')
            vec_push(arena, &removal, name);
    }
    const char *index = NULL;
    vec_each (package, change->removed) {
        struct str name = str_of(name_in(arena, *package));
        const char *fixed = map_get(&became, name), *present = map_get(&is, name);
        if (text_eq(map_get(&was, name), fixed) || (present && !text_eq(present, fixed)) || **package == '-')
            continue;
        vec_push(arena, &restore, *package);
        index = text_starts(*package, "torch") && strchr(*package, '+') ? strchr(*package, '+') + 1 : index;
    }
    bool restores = restore.len > restore_start;
    if (index)
        names_extend(
            arena, &restore,
            names_words(arena, text_format(arena, "--extra-index-url https://download.pytorch.org/whl/%s", index)));
    const char *problem = removal.len > removal_start ? run_installer(journal->plan, removal, conda) : NULL;
    return problem || !restores ? problem : run_installer(journal->plan, restore, conda);
}

static const char *undo_environment(struct journal *journal, const struct change *change)
{
    struct file_status status;
    if (os_status(path_join(journal->arena, change->path, "conda-meta"), &status) ||
        !text_has(path_name(change->path), "cuda-"))
        return NULL;
    names command = installer_command(journal->plan, INSTALLER_CONDA, "env remove");
    vec_last(command) = change->path;
    return run_installer(journal->plan, command, true);
}

static const char *undo_change(struct journal *journal, const struct change *change)
{
    switch (change->kind) {
    case CHANGE_FILE: return undo_file(journal, change);
    case CHANGE_LINK: return undo_link(journal, change);
    case CHANGE_PACKAGES: return undo_packages(journal, change);
    case CHANGE_ENVIRONMENT: return undo_environment(journal, change);
    default: os_remove(change->path); return NULL; /* a folder that holds something else by now stays */
    }
}

const char *undo_changes(struct journal *journal, size_t first)
{
    const char *path = path_join(journal->arena, journal->folder, JOURNAL_NAME), *mark = journal_mark(journal);
    size_t count = journal->changes.len;
    for (size_t i = count; i > first; i--) {
        const char *problem = undo_change(journal, &journal->changes.items[i - 1]);
        if (problem)
            return text_format(journal->arena, "cannot undo the change to %s: %s", journal->changes.items[i - 1].path,
                               problem);
    }
    journal->changes.len = first;
    if (first)
        return journal_save(journal);
    if (mark)
        os_make_folder(mark);
    os_remove(text_format(journal->arena, "%s" OS_TEMPORARY_SUFFIX, path));
    const char *problem = os_remove(path);
    for (size_t i = count; i--;)
        if (journal->changes.items[i].kind == CHANGE_FOLDER)
            os_remove(journal->changes.items[i].path);
    if (mark)
        os_remove(mark);
    return problem;
}

static const char *describe(struct arena *arena, const struct change *change)
{
    if (change->kind == CHANGE_PACKAGES)
        return "put the packages back as they were";
    return text_format(arena, "%s %s", change->before ? "restore" : "remove", change->path);
}

struct last_fix undo_last_fix(const struct journal *journal)
{
    const struct python *python = journal->plan->python;
    struct last_fix last = {.first = journal->changes.len};
    for (; last.first && journal->changes.items[last.first - 1].fix == vec_last(journal->changes).fix; last.first--)
        if (journal->changes.items[last.first - 1].kind != CHANGE_FOLDER)
            names_add_once(journal->arena, &last.steps,
                           describe(journal->arena, &journal->changes.items[last.first - 1]));
    /* Interpreters of one version share the user's site folder, and its changes come off in order. */
    const char *prefix = journal->changes.len ? vec_last(journal->changes).prefix : python->prefix;
    if (!text_eq(fs_real(python->fs, prefix), fs_real(python->fs, python->prefix)) && fs_exists(python->fs, prefix))
        last.other_python = prefix;
    return last;
}
