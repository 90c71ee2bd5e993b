#include "install/install.h"

#include "host/change.h"

/* A package that lists a group of entry points is loaded by whichever names that group. */
static void add_groups(const struct journal *journal, const char *path, names *words)
{
    const char *text = journal_read_file(journal, path);
    for (struct str rest = str_of(text ? text : ""), line; str_line(&rest, &line);)
        if (str_starts(line, "[") && !str_ends(str_trim(line), "_scripts]")) {
            line = str_drop(line, 1);
            vec_push(journal->arena, words, text_copy(journal->arena, str_cut(&line, ']')));
        }
}

static struct touch touch_of(const struct journal *journal, const struct swap *swap)
{
    struct arena *arena = journal->arena;
    struct touch touch = {0};
    vec_each (move, swap->moves)
        vec_push(arena, &touch.packages, move->key);
    vec_each (file, swap->files) {
        vec_push(arena, &touch.files, path_join(arena, journal->base, file->path));
        if (!text_ends(file->path, "-info/entry_points.txt"))
            continue;
        add_groups(journal, vec_last(touch.files), &touch.words);
        add_groups(journal, path_join(arena, swap->staged, file->path), &touch.words);
    }
    return touch;
}

/* What conda's new packages hold is not known until they are in, so everything counts as touched. */
const char *install_prepare(struct journal *journal, struct install *install)
{
    if (install->installation->installer == INSTALLER_CONDA) {
        install->touch.all = !install->installation->new_folder;
        return NULL;
    }
    const char *problem = swap_prepare(journal, install->installation, install->swap.moves, &install->swap);
    install->touch = problem ? install->touch : touch_of(journal, &install->swap);
    return problem;
}

/* Written down beforehand, so that after a kill a package that the user installs next is not taken for the fix's. */
static names packages_afterwards(struct arena *arena, names before, move_list moves)
{
    names after = {0};
    vec_each (package, before)
        if (!move_of(moves, text_copy(arena, (struct str){*package, strcspn(*package, "=")})))
            vec_push(arena, &after, *package);
    vec_each (move, moves)
        if (move->to)
            vec_push(arena, &after, text_format(arena, "%s=%s", move->key, move->to));
    return after;
}

static const char *run_conda(struct journal *journal, const struct install *install)
{
    const struct installation *installation = install->installation;
    struct change change = {.kind = CHANGE_ENVIRONMENT, .path = installation->new_folder};
    if (!installation->new_folder) {
        change = (struct change){.kind = CHANGE_PACKAGES,
                                 .path = journal->plan->python->prefix,
                                 .installer = INSTALLER_CONDA,
                                 .packages_before = installer_packages(journal->plan, INSTALLER_CONDA)};
        change.packages_after = packages_afterwards(journal->arena, change.packages_before, install->swap.moves);
    }
    const char *problem = journal_make_folder(journal, journal->folder);
    problem = problem ? problem : journal_record(journal, change);
    if (problem)
        return problem;
    vec_each (step, installation->steps)
        problem = problem ? problem : installer_run(journal->plan, *step, INSTALLER_CONDA, false);
    if (problem || installation->new_folder)
        return problem;
    vec_last(journal->changes).packages_after = installer_packages(journal->plan, INSTALLER_CONDA);
    return journal_save(journal);
}

const char *install_apply(struct journal *journal, const struct install *install)
{
    return install->installation->installer == INSTALLER_CONDA ? run_conda(journal, install)
                                                               : swap_in(journal, &install->swap);
}
