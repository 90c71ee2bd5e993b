/* NVIDIA's libraries that open others at first use. */
#include "binary/soname.h"
#include "machine/nvidia/catalog.h"
#include "machine/nvidia/origin.h"
#include "packages/model.h"

/* cuDNN 9 tries its part's longest name first, so a system copy can beat a wheel that has only `.so.9`. */
static const char *cudnn_part_name(const struct model *m, struct object *caller, const char *stem)
{
    const char *version = origin_of(m->plan->machine, caller->path).version;
    for (size_t fields = version && version_fields(version) >= 3 ? 3 : 0; fields > 1; fields--) {
        const char *name = text_format(m->arena, "%s.%s", stem, version_head(m->arena, version, fields));
        if (run_finds(m->run, name, caller))
            return name;
    }
    return text_format(m->arena, "%s.%ld", stem, version_field(soname_version(image_soname(caller->image)), 0));
}

static void open_cudnn_parts(const struct model *m, struct object *caller)
{
    names parts = {0}, named = image_strings(m->arena, caller->image, "libcudnn_");
    /* The first call of any user, for the version or a handle, lies in this part, which the others need. */
    if (names_has(&named, "libcudnn_graph.so"))
        vec_push(m->arena, &parts, "libcudnn_graph.so");
    vec_each (part, named)
        names_add_once(m->arena, &parts, *part);
    vec_each (part, parts) {
        bool ninth = text_ends(*part, ".so");
        if (!ninth && !text_matches(*part, "libcudnn_*.so.[0-9]"))
            continue;
        struct model part_model =
            model_saying(m, ninth ? "Unable to load any of {{name}, ...}; Invalid handle. Cannot load symbol"
                                  : "Could not load library {name}. Error: {error}");
        bool extra = text_has(*part, "_ext.") || text_has(*part, "_tensor_ir.");
        model_open(&part_model, ninth ? cudnn_part_name(m, caller, *part) : *part, caller,
                   extra ? REACH_DEFERRED : REACH_FATAL, false);
    }
}

/* The name is somewhere in 100 MB of data, so a wheel's version or the file's own name is asked first. */
static void open_nvrtc_builtins(const struct model *m, struct object *nvrtc)
{
    const char *version = origin_of(m->plan->machine, nvrtc->path).version, *name = NULL;
    /* It first looks for the builtins' symbols, so a copy that is linked beside it serves under any name. */
    vec_each (object, nvrtc->load->tree)
        if (str_is(soname_stem(object_name(*object)), "libnvrtc-builtins"))
            return;
    if (version && version_fields(version) >= 3)
        name = text_format(m->arena, "libnvrtc-builtins.so.%s", version_head(m->arena, version, 2));
    if (!name || !run_finds(m->run, name, nvrtc)) {
        names found = image_strings(m->arena, nvrtc->image, "libnvrtc-builtins.so.");
        version = found.len ? version_in(m->arena, str_of(found.items[0]), 2) : NULL;
        name = version ? text_format(m->arena, "libnvrtc-builtins.so.%s", version) : NULL;
    }
    struct model own = model_saying(m, "nvrtc: error: failed to open {name}");
    /* Before 11.3 it had no run path, and whether it then looked beside itself is not known. */
    if (name)
        model_open(&own, name, nvrtc, version_compare(soname_version(name), "11.3") >= 0 ? REACH_FATAL : REACH_DEFERRED,
                   false);
}

/* Each is opened with plain LoadLibrary, which does not look beside the DLL that asks. */
static void open_cudnn_dlls(const struct model *m, struct object *front)
{
    const char *number = catalog_number(m->plan->machine, image_soname(front->image));
    long major = version_field(number, 0);
    names parts = names_words(m->arena, major == 8  ? "ops_infer cnn_infer ops_train cnn_train"
                                        : major > 8 ? "graph ops cnn"
                                                    : "");
    struct model own = model_saying(m, "Could not load library {name}. {error}");
    vec_each (part, parts) {
        const char *name = text_format(m->arena, "cudnn_%s64_%s.dll", *part, number);
        const char *beside = path_join(m->arena, path_directory(m->arena, front->path), name);
        /* Whether cuDNN 9 looks beside itself is not known, so it is taken to. */
        bool lenient = major > 8 && !run_finds(m->run, name, front) && fs_exists(m->fs, beside);
        model_open(&own, lenient ? beside : name, lenient ? NULL : front, REACH_FATAL, false);
    }
}

/* A package may preload every DLL that it ships, and never call one of them. */
static bool is_only_preloaded(const struct model *m, const struct object *dll)
{
    bool by_package = false;
    vec_each (each, m->run->log.loads) {
        const struct step *step = *each;
        if (step->load->need.to == dll && step->mark.later)
            return false;
        by_package |= step->load == dll->load && step->at.module && !import_is_users(step->at.module);
    }
    vec_each (object, m->run->process->objects) {
        vec_each (need, (*object)->needs)
            by_package &= (*need)->to != dll;
        vec_each (import, (*object)->image->pe->delay_imports)
            by_package &= !soname_same_but_case(str_of(import->name), str_of(path_name(dll->path)));
    }
    return by_package;
}

static struct build *first_cuda_build(const struct model *m)
{
    vec_each (build, m->run->builds)
        if ((*build)->vendor == &vendor_nvidia)
            return *build;
    return NULL;
}

void nvidia_first_use(struct model model)
{
    const struct model *m = &model;
    struct object *runtime = NULL;
    model.mark = (struct mark){.later = true, .by_library = true, .build = first_cuda_build(m)};
    for (size_t i = 0; i < m->run->process->objects.len; i++) {
        struct object *object = m->run->process->objects.items[i];
        const char *soname = image_soname(object->image);
        if (object->when != WHEN_OPTIONAL && soname && text_matches(soname, "cudnn64_[0-9]*.dll") &&
            object->image->pe && !is_only_preloaded(m, object))
            open_cudnn_dlls(m, object);
        if (object->when != WHEN_OPTIONAL && text_starts(soname, "cudart64_") && !runtime)
            runtime = object;
        if (!soname || object->when == WHEN_OPTIONAL || !text_matches(soname, "lib[cn][uv]*.so.[0-9]*"))
            continue;
        struct str stem = soname_stem(soname);
        if (str_among(stem, "libcudnn libcudnn_graph") && version_field(soname_version(soname), 0) >= 8)
            open_cudnn_parts(m, object);
        else if (str_is(stem, "libnvrtc"))
            open_nvrtc_builtins(m, object);
        else if (str_is(stem, "libcudart") && !runtime)
            runtime = object;
    }
    if (runtime || model.mark.build)
        model_open(m, vendor_driver_name(m->plan->machine, &vendor_nvidia), runtime, REACH_FATAL, false);
}
