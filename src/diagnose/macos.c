/* Causes that exist only on macOS. */
#include "diagnose/family.h"
#include "loader/dyld.h"

void show_macos_search(struct diagnosis *d, struct finding *finding, const struct fault *fault)
{
    const struct need *need = fault->failure->need;
    names entries = {0};
    vec_each (attempt, need->attempts)
        if (attempt->via == VIA_RPATH)
            names_add_once(d->arena, &entries, attempt->entry);
    if (text_starts(need->name, "@rpath/"))
        show_line(d, finding, EVIDENCE_NOTE, "it is asked for as %s, and %s", need->name,
                  entries.len ? text_format(d->arena, "the run paths lead only to %s", text_list(d->arena, entries, 4))
                              : "nothing that loads it has a run path (LC_RPATH)");
    else if (strchr(need->name, '/'))
        show_line(d, finding, EVIDENCE_NOTE, "it is asked for as %s", need->name);
    if (d->run->process->secure && (environment_nonempty(d->plan->environment, "DYLD_LIBRARY_PATH") ||
                                    environment_nonempty(d->plan->environment, "DYLD_FALLBACK_LIBRARY_PATH")))
        show_line(d, finding, EVIDENCE_NOTE,
                  "macOS takes the DYLD_ variables away from protected programs, and %s is one",
                  d->run->process->program->path);
    else if (environment_nonempty(d->plan->environment, "LD_LIBRARY_PATH"))
        show_line(d, finding, EVIDENCE_NOTE, "LD_LIBRARY_PATH is for Linux; macOS does not use it to find this");
}

static const char *repeated_run_path(const struct macho *macho)
{
    for (size_t i = 0; i < macho->rpaths.len; i++)
        if (names_has(&(names){macho->rpaths.items, i, i}, macho->rpaths.items[i]))
            return macho->rpaths.items[i];
    return NULL;
}

/* dyld's source ties the refusal to the file's SDK, and yet older files have met it, so it is only a warning. */
static void check_run_paths(struct diagnosis *d)
{
    vec_each (object, d->run->process->objects) {
        const char *entry = (*object)->when == WHEN_IMPORT ? repeated_run_path((*object)->image->macho) : NULL;
        if (!entry || !dyld_at_least(d->run->process->loader, "15.4"))
            continue;
        struct finding *finding = diagnosis_add(
            d, CAUSE(library_unusable, .path = (*object)->image->file->path, .repeated_run_path = entry),
            SEVERITY_WARNING, "%s lists a run path twice, which macOS may refuse since 15.4", object_name(*object));
        show_line(d, finding, EVIDENCE_MAY_SAY, "duplicate LC_RPATH '%s'", entry);
        show_file(d, finding, EVIDENCE_FILE, (*object)->image->file->path);
        vec_push(d->arena, &finding->libraries, object_name(*object));
    }
}

void diagnose_macos(struct diagnosis *d)
{
    if (d->run->process->loader->kind != LOADER_DYLD)
        return;
    check_run_paths(d);
    vec_each (object, d->run->process->unchecked)
        diagnosis_add(d, CAUSE(undecided, 0), (*object)->when == WHEN_IMPORT ? SEVERITY_WARNING : SEVERITY_NOTE,
                      "not all that %s needs could be read, so it was checked only in part",
                      path_name((*object)->path));
}
