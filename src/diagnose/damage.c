/* package-damaged: a package lists a file that is gone, or that something has replaced. */
#include "binary/soname.h"
#include "diagnose/family.h"

bool symbol_bears_name(struct arena *arena, const char *symbol, const char *library)
{
    struct str stem = soname_stem(path_name(library));
    stem = str_drop(stem, str_starts(stem, "lib") ? 3 : 0);
    stem = str_cut(&stem, '_');
    return stem.len > 1 && text_has(text_lower(arena, symbol), text_lower(arena, text_copy(arena, stem)));
}

static struct finding *report_lost(struct diagnosis *d, struct package *owner, enum severity severity)
{
    return diagnosis_add(d, CAUSE(package_damaged, owner), severity,
                         "%s %s is installed, but some of its files are missing", owner->name, owner->version);
}

struct finding *report_damaged(struct diagnosis *d, const struct listed_file *file, enum severity severity)
{
    if (file->condition == CONDITION_GONE)
        return report_lost(d, file->owner, severity);
    return diagnosis_add(d, CAUSE(package_damaged, file->owner), severity,
                         "%s is no longer the file that %s %s installed", path_name(file->path), file->owner->name,
                         file->owner->version);
}

void show_damage(struct diagnosis *d, struct finding *finding, const struct listed_file *listed)
{
    struct file *file = fs_find(d->fs, listed->path, NULL);
    if (!file || listed->size < 0)
        show_file(d, finding, file ? EVIDENCE_CHANGED : EVIDENCE_GONE, listed->path);
    else
        finding_show(d->arena, finding, EVIDENCE_CHANGED,
                     text_format(d->arena, "%s has %llu bytes, and had %lld",
                                 fs_spelt(d->fs, path_in_site(listed->path)),
                                 (unsigned long long)fs_status(d->fs, file)->size, (long long)listed->size),
                     listed->path);
}

static const char *lost_for(struct diagnosis *d, const struct load_problem *problem, struct package **owner)
{
    if (problem->claimed || problem->failure->kind != FAILURE_NOT_FOUND || problem->step->kind == STEP_SOUGHT)
        return NULL;
    const struct listed_file *lost = packages_lost_library(d->plan->packages, load_problem_subject(problem));
    *owner = lost ? lost->owner : NULL;
    return lost ? lost->path : NULL;
}

static load_problem_list *group_of(struct diagnosis *d, struct map *groups, const struct load_problem *problem,
                                   const struct package *owner)
{
    return load_problem_group(d->arena, groups, text_format(d->arena, "%d %s", problem->severity, owner->record));
}

static void check_libraries(struct diagnosis *d)
{
    struct map groups = {0};
    struct package *owner;
    vec_each (problem, d->problems) {
        load_problem_list *group = lost_for(d, *problem, &owner) ? group_of(d, &groups, *problem, owner) : NULL;
        if (group)
            vec_push(d->arena, group, *problem);
    }
    vec_each (first, d->problems) {
        const char *lost = lost_for(d, *first, &owner);
        if (!lost)
            continue;
        load_problem_list problems = {0}, group = *group_of(d, &groups, *first, owner);
        vec_each (next, group)
            if (!(*next)->claimed)
                vec_push(d->arena, &problems, *next);
        struct finding *finding = report_lost(d, owner, (*first)->severity);
        finding_claim(d, finding, problems);
        show_file(d, finding, EVIDENCE_GONE, lost);
    }
}

/* Its entry in its package's list, if that installed a file of another size there. */
static const struct listed_file *altered_in(struct diagnosis *d, const struct object *object)
{
    struct listed_file *listed = packages_entry(d->plan->packages, object->image->file->path);
    /* With a package's own copy gone, the search goes on to some other. */
    const struct listed_file *own = listed ? NULL : stack_library(d->arena, &d->run->log.stack, object_name(object));
    if (own && own->condition == CONDITION_GONE)
        return own;
    return listed && listed_condition(&d->machine->images, listed) != CONDITION_AS_LISTED ? listed : NULL;
}

static bool is_only_change(struct diagnosis *d, const struct listed_file *altered)
{
    listed_files natives = package_natives(d->fs, altered->owner);
    vec_each (file, natives)
        if (file != altered && listed_condition(&d->machine->images, file) != CONDITION_AS_LISTED)
            return false;
    return true;
}

/* A package whose requirements are not met has a likelier reason to lack a symbol. */
static bool is_strained(struct diagnosis *d, const struct listed_file *file)
{
    const struct layer *layer = file ? map_get(&d->run->log.stack.by_record, str_of(file->owner->record)) : NULL;
    return layer && layer->strained;
}

/* Images are often stripped or patched throughout, so a mere change counts only beside a file that is as it was. */
static const struct object *altered_provider(struct diagnosis *d, const struct failure *failure)
{
    const struct listed_file *own = packages_entry(d->plan->packages, failure->object->image->file->path);
    bool own_altered = altered_in(d, failure->object);
    object_list suspects = process_tree(d->run->process, (struct object *)failure->object);
    for (size_t i = 0; i < suspects.len && i < SUSPECT_LIMIT; i++) {
        const struct object *suspect = suspects.items[i];
        bool named = suspect == failure->provider;
        const struct listed_file *altered = named || !i || !failure->provider ? altered_in(d, suspect) : NULL;
        if (!altered)
            continue;
        bool beside = named || (own && (altered->owner == own->owner || is_only_change(d, altered)));
        if (!named && failure->symbol && is_strained(d, own) &&
            !symbol_bears_name(d->arena, failure->symbol, altered->path))
            beside = false;
        if (altered->condition >= CONDITION_BROKEN || (i ? beside && !own_altered : failure->looked_up))
            return suspect;
    }
    return NULL;
}

/* A load that fails leaves nothing behind, so the next makes another object of the same file. */
static bool is_served_by(struct diagnosis *d, const struct failure *failure, const struct image *library)
{
    object_list scope =
        failure->provider ? (object_list){0} : process_tree(d->run->process, (struct object *)failure->object);
    vec_each (object, scope)
        if ((*object)->image == library)
            return true;
    return (failure->provider && failure->provider->image == library) || failure->object->image == library;
}

static void check_replacements(struct diagnosis *d)
{
    struct map seen = {0};
    vec_each (first, d->problems) {
        const struct failure *failure = (*first)->failure;
        if (!load_problem_is_open_symbol(*first) || (*first)->severity == SEVERITY_NOTE || failure->deferred ||
            !map_add(d->arena, &seen, (failure->provider ? failure->provider : failure->object)->path))
            continue;
        const struct object *altered = altered_provider(d, failure);
        if (!altered)
            continue;
        const struct listed_file *listed = altered_in(d, altered);
        load_problem_list problems = {0};
        vec_each (next, d->problems)
            if (load_problem_is_open_symbol(*next) && (*next)->severity >= (*first)->severity &&
                (*next)->severity != SEVERITY_NOTE && is_served_by(d, (*next)->failure, altered->image))
                vec_push(d->arena, &problems, *next);
        struct finding *finding = report_damaged(d, listed, (*first)->severity);
        finding_claim(d, finding, problems);
        finding->libraries = names_of(d->arena, object_name(altered));
        show_damage(d, finding, listed);
    }
}

static const struct listed_file *lost_extension(struct diagnosis *d, const struct step *step, const char *last)
{
    vec_each (suffix, d->plan->python->suffixes) {
        const char *name = text_format(d->arena, "%s%s", last, *suffix);
        /* With a lone extension gone, nothing has led to its package. */
        const struct listed_file *file = last == step->name && step->reachability == REACH_FATAL
                                             ? packages_lost_library(d->plan->packages, name)
                                             : stack_library(d->arena, &d->run->log.stack, name);
        vec_each (directory, step->searched)
            if (file && !fs_exists(d->fs, file->path) &&
                text_eq(path_directory(d->arena, file->path), fs_real(d->fs, *directory)))
                return file;
    }
    return NULL;
}

/* A distribution need not be named after its module. */
static struct package *distribution_of(struct diagnosis *d, const struct step *step)
{
    struct package *owner = packages_named(d->plan->packages->python, package_key(d->arena, step->name));
    if (step->reachability == REACH_FATAL)
        vec_each (site, d->plan->python->site_directories)
            owner = owner ? owner
                          : packages_distribution(d->plan->packages,
                                                  text_format(d->arena, "%s/%s/__init__.py", *site, step->name));
    return owner;
}

static const char *lost_module(struct diagnosis *d, const struct step *step, struct package **owner)
{
    const char *last = strrchr(step->name, '.') ? strrchr(step->name, '.') + 1 : step->name;
    const struct listed_file *extension =
        d->run->log.stack.flawed.len || (last == step->name && step->reachability == REACH_FATAL)
            ? lost_extension(d, step, last)
            : NULL;
    if (extension || !(step->reachability == REACH_FATAL || step->kind == STEP_NO_FILE || last != step->name)) {
        *owner = extension ? extension->owner : NULL;
        return extension ? extension->path : NULL;
    }
    const struct import *top = log_module(&d->run->log, module_top_name(d->arena, step->name));
    *owner =
        top && top->file.path ? packages_distribution(d->plan->packages, top->file.path) : distribution_of(d, step);
    names endings = names_words(d->arena, *owner ? ".py /__init__.py" : "");
    names_extend(d->arena, &endings, *owner ? d->plan->python->suffixes : (names){0});
    vec_each (directory, step->searched)
        vec_each (ending, endings) {
            const char *path = text_format(d->arena, "%s/%s%s", fs_real(d->fs, *directory), last, *ending);
            if (package_lists(d->fs, *owner, path) && !fs_exists(d->fs, path)) {
                *owner = packages_owner(d->plan->packages, path);
                return path;
            }
        }
    return NULL;
}

static void check_module(struct diagnosis *d, const struct step *step, struct map *owners)
{
    struct package *owner;
    const char *lost = lost_module(d, step, &owner);
    if (lost)
        map_add(d->arena, &d->lost_modules, step->name);
    if (!lost || !map_add(d->arena, owners, owner->record))
        return;
    bool fatal = step->reachability == REACH_FATAL || step->kind == STEP_NO_FILE,
         survived = !fatal && step_is_sure(step);
    struct finding *finding = report_lost(d, owner, survived ? SEVERITY_WARNING : SEVERITY_ERROR);
    finding->stops_import = fatal;
    finding->doubtful = !fatal && !survived;
    names_add_once(d->arena, &finding->libraries, path_name(lost));
    show_line(d, finding, fatal ? EVIDENCE_PYTHON_SAYS : EVIDENCE_FAILS_WITH, "ImportError: No module named '%s'",
              step->name);
    show_step(d, finding, step);
    show_file(d, finding, EVIDENCE_GONE, lost);
    if (survived)
        show_line(d, finding, EVIDENCE_WHEN, "the code catches this and goes on");
}

static void check_modules(struct diagnosis *d)
{
    struct map seen = {0}, owners = {0};
    for (enum reachability reachability = REACH_FATAL; reachability < REACH_DEFERRED; reachability++)
        vec_each (each, d->run->log.steps) {
            const struct step *step = *each;
            bool absent = step->kind == STEP_NO_FILE
                              ? reachability == REACH_FATAL
                              : step->kind == STEP_NO_MODULE && step->reachability == reachability;
            bool looked_up = reachability == REACH_FATAL || strchr(step->name ? step->name : "", '.');
            if (absent && !step->superseded && (!looked_up || map_add(d->arena, &seen, step->name)))
                check_module(d, step, &owners);
        }
}

static struct str loss_of(const struct finding *finding)
{
    const char *lost = finding->code == CODE_PACKAGE_DAMAGED ? finding_path(finding, EVIDENCE_GONE) : NULL;
    return str_of(lost ? lost : "");
}

/* One file may be both a module and a library that others link. Where it stops the import, that says it all. */
static void drop_repeats(struct diagnosis *d)
{
    struct map fatal = {0};
    size_t kept = 0;
    vec_each (finding, d->findings)
        if ((*finding)->stops_import && loss_of(*finding).len)
            *map_at(d->arena, &fatal, loss_of(*finding)) = *finding;
    vec_each (finding, d->findings)
        if ((*finding)->stops_import || !map_get(&fatal, loss_of(*finding)))
            d->findings.items[kept++] = *finding;
    d->findings.len = kept;
}

void diagnose_damage(struct diagnosis *d)
{
    if (!d->plan->packages)
        return;
    check_libraries(d);
    check_replacements(d);
    check_modules(d);
    drop_repeats(d);
}
