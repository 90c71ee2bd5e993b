/* NVIDIA's libraries that open others at first use. */
#include "binary/soname.h"
#include "cuda/catalog.h"
#include "cuda/origin.h"
#include "frameworks/framework.h"

/* cuDNN 9 tries its part's longest name first, so a system copy can beat a wheel that has only `.so.9`. */
static const char *cudnn_part_name(struct run *run, struct object *caller, const char *stem)
{
    const char *version = origin_of(run->plan.machine, caller->path).version;
    for (size_t fields = version && version_fields(version) >= 3 ? 3 : 0; fields > 1; fields--) {
        const char *name = text_format(run->arena, "%s.%s", stem, version_head(run->arena, version, fields));
        if (run_finds(run, name, caller))
            return name;
    }
    return text_format(run->arena, "%s.%ld", stem, version_field(soname_version(image_soname(caller->image)), 0));
}

static void open_cudnn_parts(struct run *run, struct object *caller)
{
    names parts = image_strings(run->arena, caller->image, "libcudnn_");
    vec_each (part, parts) {
        bool ninth = text_ends(*part, ".so");
        if (!ninth && !text_matches(*part, "libcudnn_*.so.[0-9]"))
            continue;
        run->current.says = ninth ? "Unable to load any of {{name}, ...}; Invalid handle. Cannot load symbol"
                                  : "Could not load library {name}. Error: {error}";
        bool extra = text_has(*part, "_ext.") || text_has(*part, "_tensor_ir.");
        run_open(run, ninth ? cudnn_part_name(run, caller, *part) : *part, caller, extra ? FATE_DEFERRED : FATE_FATAL,
                 false);
    }
}

/* The name is somewhere in 100 MB of data, so a wheel's version or the file's own name is asked first. */
static void open_nvrtc_builtins(struct run *run, struct object *nvrtc)
{
    const char *version = origin_of(run->plan.machine, nvrtc->path).version, *name = NULL;
    if (version && version_fields(version) >= 3)
        name = text_format(run->arena, "libnvrtc-builtins.so.%s", version_head(run->arena, version, 2));
    if (!name || !run_finds(run, name, nvrtc)) {
        names found = image_strings(run->arena, nvrtc->image, "libnvrtc-builtins.so.");
        version = found.len ? version_in(run->arena, str_of(found.items[0]), 2) : NULL;
        name = version ? text_format(run->arena, "libnvrtc-builtins.so.%s", version) : NULL;
    }
    run->current.says = "nvrtc: error: failed to open {name}";
    /* Before 11.3 it had no run path, and whether it then looked beside itself is not known. */
    if (name)
        run_open(run, name, nvrtc, version_compare(soname_version(name), "11.3") >= 0 ? FATE_FATAL : FATE_DEFERRED,
                 false);
}

/* Each is opened with plain LoadLibrary, which does not look beside the DLL that asks. */
static void open_cudnn_dlls(struct run *run, struct object *front)
{
    const char *number = catalog_number(run->plan.machine, image_soname(front->image));
    long major = version_field(number, 0);
    names parts = names_words(run->arena, major == 8  ? "ops_infer cnn_infer ops_train cnn_train"
                                          : major > 8 ? "graph ops cnn"
                                                      : "");
    run->current.says = "Could not load library {name}. {error}";
    vec_each (part, parts) {
        const char *name = text_format(run->arena, "cudnn_%s64_%s.dll", *part, number);
        const char *beside = path_join(run->arena, path_folder(run->arena, front->path), name);
        /* Whether cuDNN 9 looks beside itself is not known, so it is taken to. */
        bool lenient = major > 8 && !run_finds(run, name, front) && fs_exists(run->plan.machine->fs, beside);
        run_open(run, lenient ? beside : name, lenient ? NULL : front, FATE_FATAL, false);
    }
}

static struct build *first_cuda_build(const struct run *run)
{
    vec_each (build, run->builds)
        if ((*build)->accelerator == ACCELERATOR_CUDA)
            return *build;
    return NULL;
}

void nvidia_first_use(struct run *run)
{
    struct object *runtime = NULL;
    run->current = (struct use){.later = true, .build = first_cuda_build(run)};
    for (size_t i = 0; i < run->process->objects.len; i++) {
        struct object *object = run->process->objects.items[i];
        const char *soname = image_soname(object->image);
        if (object->when != WHEN_OPTIONAL && soname && text_matches(soname, "cudnn64_[0-9]*.dll"))
            open_cudnn_dlls(run, object);
        if (object->when != WHEN_OPTIONAL && text_starts(soname, "cudart64_") && !runtime)
            runtime = object;
        if (!soname || object->when == WHEN_OPTIONAL || !text_matches(soname, "lib[cn][uv]*.so.[0-9]*"))
            continue;
        struct str stem = soname_stem(soname);
        if (str_among(stem, "libcudnn libcudnn_graph") && version_field(soname_version(soname), 0) >= 8)
            open_cudnn_parts(run, object);
        else if (str_is(stem, "libnvrtc"))
            open_nvrtc_builtins(run, object);
        else if (str_is(stem, "libcudart") && !runtime)
            runtime = object;
    }
    run->current.says = NULL;
    if (runtime || run->current.build)
        run_open(run, catalog_driver_name(run->plan.machine), runtime, FATE_FATAL, false);
}
