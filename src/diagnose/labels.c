/* library-mislabelled: a link or a copy passes one version off as another. */
#include "binary/soname.h"
#include "diagnose/family.h"

static bool is_mislabelled(struct diagnosis *d, const struct object *object)
{
    const char *name = object_name(object), *soname = image_soname(object->image);
    if (!soname || !*soname_version(name) || !*soname_version(soname) ||
        !str_eq(soname_stem(name), soname_stem(soname)) || text_eq(name, soname) || vendor_is_driver(d->machine, name))
        return false;
    /* libfoo.so.1.2 is a fuller name for libfoo.so.1, unless the file behind it is libfoo.so.1.3. */
    if (soname_extends(soname, name) ||
        (soname_extends(name, soname) && soname_extends(path_name(object->image->file->path), name) &&
         !vendor_numbers_by_release(d->machine, name)))
        return false;
    bool of_vendor = vendor_product(d->machine, name) != NULL;
    const char *path = fs_real_directory(d->fs, object->path);
    if (packages_owner(d->plan->packages, path))
        return false;
    /* Distributions make such links where they know the two to be compatible. */
    return of_vendor || !(text_matches(path, "/usr/lib*") || text_matches(path, "/lib*"));
}

void diagnose_labels(struct diagnosis *d)
{
    object_list disguised = {0};
    load_problem_list problems = {0};
    vec_each (object, d->run->process->objects)
        if ((*object)->when != WHEN_OPTIONAL && is_mislabelled(d, *object))
            vec_push(d->arena, &disguised, *object);
    if (!disguised.len)
        return;
    vec_each (problem, d->problems)
        vec_each (object, disguised)
            if (!(*problem)->claimed && (*problem)->failure->provider == *object &&
                (*problem)->severity != SEVERITY_NOTE)
                vec_push(d->arena, &problems, *problem);
    const struct object *first = disguised.items[0];
    struct finding *finding = diagnosis_add(d, CAUSE(library_mislabelled, .toolkit = NULL),
                                            problems.len ? problems.items[0]->severity : SEVERITY_WARNING,
                                            "%s is really %s under another name, and the two are not compatible",
                                            object_name(first), path_name(image_soname(first->image)));
    if (problems.len)
        finding_claim(d, finding, problems);
    else
        show_line(d, finding, EVIDENCE_EFFECT, "it loads, but calls into it may crash or give wrong results");
    vec_each (object, disguised) {
        const char *path = fs_real_directory(d->fs, (*object)->path);
        bool link = fs_link_target(d->fs, path) != NULL;
        vec_push(d->arena, &finding->cause->library_mislabelled.paths, path);
        names_add_once(d->arena, &finding->libraries, object_name(*object));
        finding_show(d->arena, finding, link ? EVIDENCE_LINK : EVIDENCE_COPY,
                     text_format(d->arena, "%s %s %s", path, link ? "->" : "is",
                                 link ? (*object)->image->file->path : image_soname((*object)->image)),
                     path);
    }
    vec_each (step, d->run->log.loads)
        if ((*step)->load == first->load)
            finding->cause->build = (*step)->mark.build ? (*step)->mark.build : run_build_of(d->run, (*step)->name);
    finding->cause->library_mislabelled.toolkit = finding->cause->build ? finding->cause->build->toolkit : NULL;
}
