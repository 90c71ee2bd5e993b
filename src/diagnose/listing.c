/* What `list` shows of a machine. */
#include "diagnose/vendor.h"
#include "machine/places.h"

void listing_add(struct arena *arena, struct machine_listing *listing, size_t section, const char *label,
                 const char *text)
{
    vec_push(arena, &listing->sections.items[section].rows, {label, text});
}

labelled_list record_of(struct arena *arena, const struct labelled *fields)
{
    labelled_list record = {0};
    for (; fields->label; fields++)
        vec_push(arena, &record, *fields);
    return record;
}

void listing_add_toolkits(const struct plan *plan, struct machine_listing *listing, const struct vendor *vendor,
                          const char *library, const char *(*release)(struct machine *machine, const char *path))
{
    struct machine *machine = plan->machine;
    struct arena *arena = machine->arena;
    names directories =
        plan->python ? places_in_prefixes(machine, plan->python->prefix, plan->python->base_prefix) : (names){0};
    if (plan->python)
        vec_each (site, plan->python->site_directories)
            names_extend(arena, &directories, places_in_site(machine, *site));
    names_extend(arena, &directories, places_of(machine)->directories);
    names copies = places_find(machine, directories, library);
    struct map seen = {0};
    vec_each (copy, copies) {
        const char *directory = path_directory(arena, fs_real(machine->fs, *copy));
        if (!image_open(&machine->images, *copy) || !map_add(arena, &seen, directory))
            continue;
        const struct package *owner = packages_owner(plan->packages, fs_real_directory(machine->fs, *copy));
        const char *version = release ? release(machine, *copy)
                              : owner ? owner->version
                                      : version_in(arena, str_of(directory), 2);
        const char *source = owner                                ? owner->build ? "conda" : "wheel"
                             : text_starts(directory, "/usr/lib") ? "system package"
                                                                  : "installer";
        listing_add(arena, listing, SECTION_TOOLKITS, vendor->toolkit,
                    text_format(arena, "%s in %s (%s)", version ? version : "of unknown version",
                                fs_spelt(machine->fs, directory), source));
        vec_push(arena, &listing->installed,
                 RECORD({"product", vendor->toolkit}, {"version", version}, {vendors[0]->toolkit_key, NULL},
                        {"path", fs_spelt(machine->fs, directory)}, {"source", source}));
    }
}

static void list_gpus(struct machine *machine, struct machine_listing *listing)
{
    struct arena *arena = machine->arena;
    for (size_t i = 0; i < VENDOR_COUNT; i++)
        vec_each (gpu, hardware_of(machine, vendors[i])->gpus) {
            const char *capability =
                gpu->capability ? text_format(arena, "%u.%u", gpu->capability / 10, gpu->capability % 10) : NULL;
            listing_add(arena, listing, SECTION_GPUS, "GPU",
                        text_format(arena, "%s%s",
                                    i ? gpu_label(arena, gpu)
                                      : text_format(arena, "%s, compute capability %s", gpu->name,
                                                    capability ? capability : "unknown"),
                                    machine->assumed_gpus.len ? " (assumed)" : ""));
            vec_push(arena, &listing->gpus,
                     RECORD({"name", gpu->name}, {"compute_capability", capability}, {"maker", vendors[i]->name},
                            {"target", gpu->target}));
        }
    if (!listing->gpus.len)
        listing_add(arena, listing, SECTION_GPUS, "GPU",
                    "none visible; to check for another machine, give --gpu and --driver");
}

static const char *built_for(struct arena *arena, const struct build *build)
{
    if (!build->vendor)
        return build->accelerator == ACCELERATOR_NONE     ? "built without GPU support"
               : build->accelerator == ACCELERATOR_OTHER  ? "built for another kind of accelerator"
               : build->accelerator == ACCELERATOR_UNUSED ? "its own GPU kernels are not used here"
                                                          : "not tied to a GPU";
    if (!*build->vendor->runtime)
        return text_format(arena, "built for %s's GPU (%s)%s%s", build->vendor->name, build->vendor->toolkit,
                           build->least_system ? ", from macOS " : "", build->least_system ? build->least_system : "");
    if (!build->toolkit)
        return text_format(arena, "uses whichever %s it finds", build->vendor->toolkit);
    const char *also = build->cudnn ? text_format(arena, " and cuDNN %s", build->cudnn) : ""; /* a fixed name */
    return text_format(arena, "built for %s %s%s", build->vendor->toolkit, build->toolkit, also);
}

static void list_frameworks(const struct plan *plan, struct machine_listing *listing)
{
    struct arena *arena = plan->machine->arena;
    build_list builds = frameworks_installed(plan);
    size_t section = listing->sections.len;
    vec_push(arena, &listing->sections,
             {.title = text_format(arena, "Frameworks of Python %s, %s", plan->python->version,
                                   fs_spelt(plan->machine->fs, plan->python->executable))});
    if (!builds.len)
        listing_add(
            arena, listing, section, "none",
            text_format(arena, "see what would run with: whyload advise %s", list_text(arena, "example:check")));
    vec_each (each, builds) {
        const struct build *build = *each;
        bool usual = build->vendor == vendors[0];
        const char *accelerator = usual                                    ? vendors[0]->toolkit_key
                                  : build->accelerator == ACCELERATOR_NONE ? "none"
                                  : build->accelerator                     ? "other"
                                                                           : NULL;
        listing_add(arena, listing, section, build->framework->title,
                    text_format(arena, "%s, %s", build->version ? build->version : "of unknown version",
                                built_for(arena, build)));
        labelled_list record =
            RECORD({"module", build->framework->module}, {"version", build->version}, {"accelerator", accelerator},
                   {vendors[0]->toolkit_key, usual ? build->toolkit : NULL},
                   {"maker", build->vendor ? build->vendor->name : NULL}, {"toolkit", build->toolkit});
        vec_push(arena, &record, {"cudnn", build->cudnn}); /* a fixed name */
        vec_push(arena, &listing->frameworks, record);
    }
}

struct machine_listing listing_of(const struct plan *plan)
{
    struct machine *machine = plan->machine;
    struct machine_listing listing = {.python_paths =
                                          places_with_python(machine, plan->python ? plan->python->executable : NULL),
                                      .first_is_examined = plan->python};
    names others = python_others(machine->fs);
    vec_each (path, others)
        names_add_once(machine->arena, &listing.python_paths, *path);
    vec_push(machine->arena, &listing.sections, {.title = "GPU and driver"});
    vec_push(machine->arena, &listing.sections, {.title = "Toolkits and libraries"});
    list_gpus(machine, &listing);
    for (size_t i = 0; i < VENDOR_COUNT; i++)
        causes_of(vendors[i])->list(plan, &listing);
    if (!listing.sections.items[SECTION_TOOLKITS].rows.len)
        listing_add(machine->arena, &listing, SECTION_TOOLKITS, hardware_vendor(machine)->toolkit,
                    "none in the usual places");
    if (plan->python)
        list_frameworks(plan, &listing);
    return listing;
}
