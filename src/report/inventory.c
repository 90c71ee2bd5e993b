#include "report/inventory.h"

static const char *or_unknown(const char *text)
{
    return text ? text : "of unknown version";
}

static const char *built_for(const struct printer *p, const struct build *build)
{
    switch (build->accelerator) {
    case ACCELERATOR_NONE: return "built without GPU support";
    case ACCELERATOR_OTHER: return "built for another kind of accelerator";
    case ACCELERATOR_UNKNOWN: return "not tied to CUDA";
    default: break;
    }
    if (!build->cuda)
        return "uses whichever CUDA it finds";
    return text_format(p->arena, "built for CUDA %s%s%s", build->cuda, build->cudnn ? " and cuDNN " : "",
                       build->cudnn ? build->cudnn : "");
}

static const char *driver_kind(const struct driver_library *library)
{
    return library->stub ? "stub" : library->compat ? "compat" : "driver";
}

static void heading(const struct printer *p, const char *title)
{
    print_line(p);
    print_wrapped(p, BOLD, 0, 0, title);
}

static void text_hardware(const struct printer *p, struct machine *machine, const struct inventory *inventory)
{
    const struct hardware *hardware = inventory->hardware;
    print_wrapped(p, BOLD, 0, 0, "GPU and driver");
    if (!hardware_has_gpu(hardware))
        print_row(p, "GPU", "none visible; --gpu and --driver can stand in for one");
    vec_each (gpu, hardware->gpus)
        print_row(p, "GPU",
                  text_format(p->arena, "%s, compute capability %s%s", gpu->name,
                              gpu->capability ? capability_text(p->arena, gpu->capability) : "unknown",
                              machine->assumed_gpu ? " (assumed)" : ""));
    if (hardware->platform != PLATFORM_PLAIN || hardware->container)
        print_row(p, "system",
                  hardware->platform == PLATFORM_WSL ? "WSL2, whose driver belongs to Windows"
                  : hardware->platform == PLATFORM_JETSON
                      ? text_format(p->arena, "Jetson Linux %s", hardware->jetson_release)
                      : "a container, whose driver belongs to the host");
    if (!p->fs->windows && !p->fs->macos)
        print_row(p, "kernel module", hardware->kernel_module ? hardware->kernel_module : "not loaded");
    vec_each (driver, inventory->drivers)
        print_row(p,
                  driver->library.stub     ? "stub"
                  : driver->library.compat ? "compat"
                                           : "library",
                  text_format(p->arena, "%s (%s)", driver->path,
                              driver->library.stub ? "for linking only"
                              : driver->library.compat
                                  ? "a newer driver library, for data centre GPUs"
                                  : "the part that programs load; it must match the kernel module"));
    const char *cuda = inventory->driver ? catalog_driver_cuda(machine, inventory->driver) : NULL;
    if (cuda)
        print_row(p, "supports",
                  text_format(
                      p->arena,
                      "CUDA %s, the number that nvidia-smi shows; it is the driver's level, not an installed toolkit%s",
                      cuda,
                      version_field(cuda, 0) >= 11
                          ? text_format(p->arena, ", and any %ld.x build runs on it", version_field(cuda, 0))
                          : ""));
}

static void text_inventory(const struct printer *p, const struct plan *plan, const struct inventory *inventory,
                           build_list builds)
{
    text_hardware(p, plan->machine, inventory);
    heading(p, "Toolkits and libraries");
    if (!inventory->products.len)
        print_row(p, "CUDA", "none in the usual places");
    vec_each (found, inventory->products)
        print_row(p, found->product,
                  text_format(p->arena, "%s%s%s in %s (%s)", or_unknown(found->version),
                              found->origin.cuda && !text_eq(found->product, "CUDA") ? " for CUDA " : "",
                              found->origin.cuda && !text_eq(found->product, "CUDA") ? found->origin.cuda : "",
                              found->folder, found->origin.source));
    if (plan->python)
        heading(p,
                text_format(p->arena, "Frameworks of Python %s, %s", plan->python->version, plan->python->executable));
    if (plan->python && !builds.len)
        print_row(p, "none", "see what would run with: whyload advise torch");
    vec_each (build, builds)
        print_row(p, (*build)->framework->title,
                  text_format(p->arena, "%s, %s", or_unknown((*build)->version), built_for(p, *build)));
    if (inventory->pythons.len > 1)
        heading(p, "Other Pythons");
    for (size_t i = plan->python != NULL; i < inventory->pythons.len && inventory->pythons.len > 1; i++)
        print_wrapped(p, PLAIN, 0, 4, text_format(p->arena, "  %s", inventory->pythons.items[i]));
}

static void json_hardware(const struct printer *p, struct json_object *document, struct machine *machine,
                          const struct inventory *inventory)
{
    const struct hardware *hardware = inventory->hardware;
    struct json_object *gpus = json_add_array(document, "gpus"), *driver = json_add_object(document, "driver");
    vec_each (gpu, hardware->gpus) {
        struct json_object *row = json_add_object(gpus, NULL);
        json_add_text(p, row, "name", gpu->name);
        json_add_text(p, row, "compute_capability",
                      gpu->capability ? capability_text(p->arena, gpu->capability) : NULL);
    }
    json_add_text(p, driver, "version", inventory->driver);
    json_add_text(p, driver, "kernel_module", hardware->kernel_module);
    json_add_text(p, driver, "cuda", inventory->driver ? catalog_driver_cuda(machine, inventory->driver) : NULL);
    json_add_text(p, driver, "platform",
                  hardware->platform == PLATFORM_WSL      ? "wsl2"
                  : hardware->platform == PLATFORM_JETSON ? "jetson"
                  : hardware->container                   ? "container"
                                                          : NULL);
    struct json_object *libraries = json_add_array(driver, "libraries");
    vec_each (found, inventory->drivers) {
        struct json_object *row = json_add_object(libraries, NULL);
        json_add_text(p, row, "path", found->path);
        json_add_text(p, row, "version", found->library.version);
        json_add_text(p, row, "kind", driver_kind(&found->library));
    }
}

void report_inventory(const struct printer *p, const struct plan *plan, const struct inventory *inventory,
                      build_list builds)
{
    static const char *const accelerators[] = {NULL, "cuda", "none", "other"};
    if (p->format != FORMAT_JSON) {
        text_inventory(p, plan, inventory, builds);
        return;
    }
    struct json_object *document = json_document(p, (verdict_list){0});
    json_hardware(p, document, plan->machine, inventory);
    struct json_object *products = json_add_array(document, "installed"),
                       *frameworks = json_add_array(document, "frameworks");
    vec_each (found, inventory->products) {
        struct json_object *row = json_add_object(products, NULL);
        json_add_text(p, row, "product", found->product);
        json_add_text(p, row, "version", found->version);
        json_add_text(p, row, "cuda", found->origin.cuda);
        json_add_text(p, row, "path", found->folder);
        json_add_text(p, row, "source", found->origin.source);
    }
    vec_each (build, builds) {
        struct json_object *row = json_add_object(frameworks, NULL);
        json_add_text(p, row, "module", (*build)->framework->module);
        json_add_text(p, row, "version", (*build)->version);
        json_add_text(p, row, "accelerator", accelerators[(*build)->accelerator]);
        json_add_text(p, row, "cuda", (*build)->cuda);
        json_add_text(p, row, "cudnn", (*build)->cudnn);
    }
    json_add_texts(p, document, "pythons", inventory->pythons);
    json_print(p, document);
}
