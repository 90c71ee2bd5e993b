/* package-damaged: a package lists a file that is gone. */
#include "diagnose/diagnose.h"

enum { LOOKUP_LIMIT = 64 };

static struct finding *report_lost(struct diagnosis *d, struct package *owner, enum severity severity)
{
    struct finding *finding = report(d, "package-damaged", severity,
                                     "%s %s is installed, but some of its files are gone", owner->name, owner->version);
    finding->cause.package = owner;
    return finding;
}

static const char *lost_for(struct diagnosis *d, const struct fault *fault, struct package **owner)
{
    if (fault->claimed || fault->failure->kind != FAILURE_NOT_FOUND)
        return NULL;
    return packages_lost_file(d->plan->packages, fault_subject(fault), owner);
}

static fault_list *group_of(struct diagnosis *d, struct map *groups, const struct fault *fault,
                            const struct package *owner)
{
    return fault_group(d->arena, groups, text_format(d->arena, "%d %s", fault->severity, owner->record));
}

static void check_libraries(struct diagnosis *d)
{
    struct map groups = {0};
    struct package *owner;
    vec_each (fault, d->faults) {
        fault_list *group = lost_for(d, *fault, &owner) ? group_of(d, &groups, *fault, owner) : NULL;
        if (group)
            vec_push(d->arena, group, *fault);
    }
    vec_each (first, d->faults) {
        const char *lost = lost_for(d, *first, &owner);
        if (!lost)
            continue;
        fault_list faults = {0}, group = *group_of(d, &groups, *first, owner);
        vec_each (next, group)
            if (!(*next)->claimed)
                vec_push(d->arena, &faults, *next);
        struct finding *finding = report_lost(d, owner, (*first)->severity);
        claim(d, finding, faults);
        finding_show(d->arena, finding, "gone", NULL, lost);
    }
}

static const char *lost_module(struct diagnosis *d, const struct event *event, struct package **owner)
{
    const char *last = strrchr(event->name, '.') ? strrchr(event->name, '.') + 1 : event->name;
    const struct module *top = scan_find(d->run->scan, module_top_name(d->arena, event->name));
    *owner = top && top->file.path ? packages_distribution(d->plan->packages, top->file.path)
                                   : packages_named(d->plan->packages->python, package_key(d->arena, event->name));
    names listed = *owner ? package_files(d->fs, *owner, last) : (names){0};
    vec_each (path, listed)
        vec_each (folder, event->searched) {
            const char *below = path_below(*path, *folder),
                       *rest = text_starts(below, last) ? below + strlen(last) : NULL;
            if (rest && (text_among(rest, ".py /__init__.py") || names_has(&d->plan->python->suffixes, rest)) &&
                !fs_exists(d->fs, *path))
                return *path;
        }
    return NULL;
}

static void check_modules(struct diagnosis *d)
{
    struct map seen = {0}, owners = {0};
    vec_each (each, d->run->scan->events) {
        struct event *event = *each;
        struct package *owner;
        bool absent = event->kind == EVENT_NO_FILE || (event->kind == EVENT_NO_MODULE && event->fate == FATE_FATAL);
        const char *lost = absent && seen.len < LOOKUP_LIMIT && map_add(d->arena, &seen, event->name)
                               ? lost_module(d, event, &owner)
                               : NULL;
        event->superseded |= lost != NULL;
        if (!lost || !map_add(d->arena, &owners, owner->record))
            continue;
        struct finding *finding = report_lost(d, owner, SEVERITY_ERROR);
        finding->stops_import = true;
        names_add_once(d->arena, &finding->libraries, path_name(lost));
        show(d, finding, "Python says", "ImportError: No module named '%s'", event->name);
        show_event(d, finding, event);
        finding_show(d->arena, finding, "gone", NULL, lost);
    }
}

void diagnose_damage(struct diagnosis *d)
{
    if (!d->plan->packages)
        return;
    check_libraries(d);
    check_modules(d);
}
