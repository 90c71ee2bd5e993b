/* cudnn-mismatch: it loads, but is older than the build's, or is made of two releases. */
#include "diagnose/nvidia/causes.h"
#include "machine/nvidia/origin.h"

static const char *release_of(struct diagnosis *d, const char *path)
{
    const char *version = origin_of(d->machine, path).version;
    return version && version_fields(version) >= 2 ? version_head(d->arena, version, 3) : NULL;
}

/* Every part from the directory of `front`, so that one release is used throughout. */
static substitute_list whole_copy(struct diagnosis *d, object_list parts, const char *front)
{
    substitute_list cure = {0};
    vec_each (part, parts) {
        const char *name = image_soname((*part)->image),
                   *path = path_join(d->arena, path_directory(d->arena, front), name);
        if (fs_is_file(d->fs, path))
            vec_push(d->arena, &cure, {name, path});
    }
    return cure;
}

static void show_part(struct diagnosis *d, struct finding *finding, const struct object *part)
{
    const char *path = fs_real_directory(d->fs, part->path);
    names_add_once(d->arena, &finding->libraries, object_name(part));
    show_file_found(d, finding, EVIDENCE_IN_USE, path, &part->first_need->how);
    if (part->first_need->how.via == VIA_LD_LIBRARY_PATH)
        finding->cause->cudnn_mismatch.entry = part->first_need->how.entry;
}

static bool check_parts(struct diagnosis *d, object_list parts, const struct object *front, const char *release)
{
    vec_each (part, parts) {
        const char *own = release_of(d, (*part)->path);
        if (!own || (*part)->image->file->parent == front->image->file->parent ||
            !version_compare_series(own, version_head(d->arena, release, 2)))
            continue;
        struct finding *finding =
            diagnosis_add(d, CAUSE(cudnn_mismatch, .entry = NULL), gpu_severity(d, &vendor_nvidia),
                          "parts of cuDNN %s and of cuDNN %s are loaded together", release, own);
        show_line(d, finding, EVIDENCE_MAY_SAY, "CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH");
        show_part(d, finding, front);
        show_part(d, finding, *part);
        finding->cause->cudnn_mismatch.cure = whole_copy(d, parts, front->path);
        return true;
    }
    return false;
}

/* Frameworks want the same major, and at least the minor that they were built with. */
static void check_age(struct diagnosis *d, object_list parts, const struct object *front, const char *release,
                      struct build *build)
{
    const char *wanted = build->cudnn ? version_head(d->arena, build->cudnn, 2) : NULL;
    if (!wanted || version_field(wanted, 0) < 7 || version_field(wanted, 0) != version_field(release, 0) ||
        version_compare_series(release, wanted) >= 0)
        return;
    struct finding *finding = diagnosis_add(d, CAUSE(cudnn_mismatch, .least = wanted), gpu_severity(d, &vendor_nvidia),
                                            "%s was built with cuDNN %s, and cuDNN %s is loaded",
                                            build_label(d->arena, build), wanted, release);
    show_line(d, finding, EVIDENCE_MAY_SAY, "Loaded runtime CuDNN library: %s but source was compiled with: %s",
              release, wanted);
    show_part(d, finding, front);
    finding->cause->build = build;
    names copies = copies_fit(d->run, image_soname(front->image), NULL, build->toolkit);
    vec_each (copy, copies) {
        const char *other = release_of(d, *copy);
        if (other && version_compare_series(other, wanted) >= 0 && !finding->cause->cudnn_mismatch.cure.len) {
            show_file(d, finding, EVIDENCE_RIGHT_ONE, *copy);
            finding->cause->cudnn_mismatch.cure = whole_copy(d, parts, *copy);
        }
    }
}

static bool is_about_cudnn(const struct finding *finding, enum severity severity)
{
    vec_each (library, finding->libraries)
        if (text_starts(*library, "libcudnn") && finding->severity == severity)
            return true;
    return false;
}

static void check_versions(struct diagnosis *d)
{
    vec_each (front, d->run->process->objects) {
        const char *soname = image_soname((*front)->image);
        const char *release = text_starts(soname, "libcudnn.so.") && (*front)->when != WHEN_OPTIONAL
                                  ? release_of(d, (*front)->path)
                                  : NULL;
        if (!release)
            continue;
        object_list parts = {0};
        vec_each (part, d->run->process->objects)
            if (text_starts(image_soname((*part)->image), "libcudnn") &&
                text_ends(image_soname((*part)->image), soname + strlen("libcudnn")))
                vec_push(d->arena, &parts, *part);
        if (!check_parts(d, parts, *front, release))
            vec_each (build, d->run->builds)
                check_age(d, parts, *front, release, *build);
    }
}

/* The parts that lose to another copy would not load beside it, which is only an effect of the mix. */
void nvidia_check_cudnn(struct diagnosis *d)
{
    size_t before = d->findings.len, kept = 0;
    vec_each (finding, d->findings)
        if (is_about_cudnn(*finding, SEVERITY_ERROR))
            return;
    check_versions(d);
    bool mixed = d->findings.len > before;
    for (size_t i = 0; i < d->findings.len; i++) {
        struct finding *finding = d->findings.items[i];
        if (!mixed || finding->code != CODE_LIBRARY_SHADOWED || !is_about_cudnn(finding, SEVERITY_WARNING))
            d->findings.items[kept++] = finding;
    }
    d->findings.len = kept;
}

/* From 9.11 on it has no code for Maxwell, Pascal and Volta, in its builds for CUDA 12 too. */
void nvidia_check_cudnn_fit(struct diagnosis *d, struct view view)
{
    const struct object *front = run_object(d->run, d->fs->windows ? "cudnn64_9.dll" : "libcudnn.so.9*");
    vec_each (gpu, view.gpus) {
        const char *release = front && front->when != WHEN_OPTIONAL && gpu->capability && gpu->capability < 75
                                  ? release_of(d, front->path)
                                  : NULL;
        if (!release || version_compare(release, "9.11") < 0)
            continue;
        struct finding *finding =
            diagnosis_add(d, CAUSE(cudnn_mismatch, .below = "9.11"), severity_for(view, gpu, false),
                          "cuDNN %s has no code for %s; the last version that supports this GPU is 9.10", release,
                          gpu_label(d->arena, gpu));
        show_part(d, finding, front);
        finding->cause->build = d->run->builds.len ? d->run->builds.items[0] : NULL;
        return;
    }
}
