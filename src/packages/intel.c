/* The SYCL runtime opens its adapters, and these open a driver: by Level Zero for a GPU, and by OpenCL for the
 * processor. */
#include "packages/model.h"

static struct object *open_part(const struct model *m, const char *name, struct object *caller)
{
    const struct step *step = model_open(m, name, caller, REACH_FATAL, false);
    return step->failed ? NULL : step->load->need.to;
}

/* level-zero's source/loader/linux/driver_discovery_lin.cpp */
static void open_level_zero(const struct model *m, struct object *runtime)
{
    const char *beside = path_join(m->arena, path_directory(m->arena, runtime->path), "libur_adapter_level_zero.so.0");
    const char *chosen = run_getenv(m->run, "ZE_ENABLE_ALT_DRIVERS"), *legacy = "libze_intel_gpu_legacy1.so.1";
    struct object *adapter = fs_exists(m->fs, beside) ? open_part(m, beside, runtime) : runtime;
    struct object *loader = adapter ? open_part(m, "libze_loader.so.1", adapter) : NULL;
    if (!loader)
        return;
    const char *usual = !run_finds(m->run, "libze_intel_gpu.so.1", loader) && run_finds(m->run, legacy, loader)
                            ? legacy
                            : "libze_intel_gpu.so.1";
    struct object *driver =
        open_part(m, chosen ? text_copy(m->arena, (struct str){chosen, strcspn(chosen, ",")}) : usual, loader);
    names compilers = driver ? image_strings(m->arena, driver->image, "libig") : (names){0};
    vec_each (name, compilers)
        if (text_starts(*name, "libigc.so.") || text_starts(*name, "libigdfcl.so."))
            open_part(m, *name, driver);
}

/* Each is skipped in silence if it does not load. With no other way to a device, that leaves none. */
static void open_opencl(const struct model *m, struct object *runtime, bool needed)
{
    const char *given = run_getenv(m->run, "OCL_ICD_FILENAMES"), *directory = run_getenv(m->run, "OCL_ICD_VENDORS");
    names drivers = given ? names_split(m->arena, given, ":") : (names){0},
          files = fs_glob(m->fs, directory ? directory : "/etc/OpenCL/vendors", "*.icd");
    vec_each (file, files)
        vec_push(m->arena, &drivers, text_copy(m->arena, str_trim(fs_text(m->fs, *file))));
    size_t found = 0;
    vec_each (driver, drivers)
        found += run_finds(m->run, *driver, runtime) ? 1 : 0;
    struct object *adapter = run_object(m->run, "libur_loader.so*");
    /* Another vendor's loader may take the place of the wheel's, and does not read the same variables. */
    const struct listed_file *lost = needed ? packages_lost_library(m->plan->packages, "libOpenCL.so.1") : NULL;
    if (needed && drivers.len && (lost || adapter))
        open_part(m, lost ? lost->path : "libOpenCL.so.1", adapter ? adapter : runtime);
    vec_each (driver, drivers) {
        bool last_hope = needed && found == (run_finds(m->run, *driver, runtime) ? 1 : 0);
        if (text_has(*driver, "intel") || text_has(*driver, "igdrcl"))
            model_open(m, *driver, runtime, last_hope ? REACH_FATAL : REACH_CAUGHT, false);
    }
}

void intel_first_use(struct model model)
{
    struct object *runtime = run_object(model.run, "libsycl.so*");
    if (!runtime || runtime->when == WHEN_OPTIONAL)
        return;
    const struct hardware *hardware = hardware_of(model.plan->machine, &vendor_intel);
    model.mark = (struct mark){.later = true, .says = "nothing, and lists no device; behind it: {error}"};
    vec_each (build, model.run->builds)
        model.mark.build = (*build)->vendor == &vendor_intel ? *build : model.mark.build;
    bool on_processor = model.mark.build && model.mark.build->framework->needs_no_gpu, on_gpu = false;
    vec_each (gpu, hardware->gpus)
        on_gpu |=
            (!hardware->assumed || model.plan->machine->launch.request.container) && (!gpu->minor || !on_processor);
    if (on_gpu)
        open_level_zero(&model, runtime);
    open_opencl(&model, runtime, on_processor && !on_gpu);
}
