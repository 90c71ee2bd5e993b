/* GPUs and a driver that are not the examined machine's own: from options, snapshots, a job's request, or the host. */
#include "engine/engine.h"

static void add_gpu(struct arena *arena, struct assumed_hardware *assumed, struct gpu gpu)
{
    if (gpu.target)
        names_add_once(arena, &assumed->gpus,
                       text_eq(gpu.name, gpu.target) ? gpu.name : text_format(arena, "%s (%s)", gpu.name, gpu.target));
}

bool engine_read_snapshot(struct engine *e, const char *path, struct snapshot *snapshot)
{
    struct buffer room = {.arena = e->arena};
    struct str text;
    enum file_error error = fs_read(e->here, path, &room, &text);
    const char *problem = error ? file_error_text(error) : snapshot_read(e->arena, text, snapshot);
    return !problem || engine_refuse(e, "%s: %s", path, problem);
}

static bool read_like(struct engine *e, const char *path)
{
    struct snapshot snapshot;
    struct gpu gpu;
    if (!engine_read_snapshot(e, path, &snapshot))
        return false;
    struct assumed_hardware assumed = {.driver =
                                           snapshot.driver ? version_in(e->arena, str_of(snapshot.driver), 1) : NULL,
                                       .origin = text_format(e->arena, "as in %s", path_name(path))};
    vec_each (record, snapshot.gpus)
        if (record->items[2].text && gpu_named(e->machine, record->items[2].text, &gpu))
            add_gpu(e->arena, &assumed, (struct gpu){.name = record->items[0].text, .target = gpu.target});
    if (!assumed.gpus.len && !assumed.driver)
        engine_notice(e, "%s lists no GPU; a snapshot taken in a job lists only the GPUs of that job", path);
    vec_push(e->arena, &e->assumed_each, assumed);
    return true;
}

static struct assumed_hardware hardware_of_host(struct machine *host)
{
    gpu_list gpus = hardware_usable(host);
    struct assumed_hardware assumed = {.driver = gpus.len ? hardware_of(host, vendors[0])->driver : NULL,
                                       .origin = "this machine's"};
    vec_each (gpu, gpus)
        add_gpu(host->arena, &assumed, *gpu);
    return assumed;
}

/* A job inherits the variable from the login node, and has GPUs of its own. */
static names snapshots_named(struct engine *e)
{
    const struct machine_choice *o = &e->choice;
    bool about_here = o->real_hardware || environment_get(e->own, "SLURM_JOB_ID") || o->gpus.len || o->driver;
    return o->likes.len || about_here ? o->likes : fs_path_list(e->here, environment_nonempty(e->own, "WHYLOAD_LIKE"));
}

/* Where only one answer is given, it is for every GPU and the oldest driver. */
static struct assumed_hardware joined(struct engine *e)
{
    struct assumed_hardware all = {.origin = e->assumed_each.len == 1 ? e->assumed_each.items[0].origin : "assumed"};
    vec_each (assumed, e->assumed_each) {
        vec_each (gpu, assumed->gpus)
            names_add_once(e->arena, &all.gpus, *gpu);
        if (assumed->driver && (!all.driver || version_compare(assumed->driver, all.driver) < 0))
            all.driver = assumed->driver;
    }
    return all;
}

void engine_assume(struct engine *e, struct assumed_hardware assumed)
{
    const struct machine_choice *o = &e->choice;
    struct machine *machine = e->machine;
    const char *asked = e->launch.job ? e->launch.job->gpu_type : NULL;
    struct gpu gpu;
    machine->assumed_gpus = (names){0};
    vec_each (list, o->gpus)
        for (struct str rest = str_of(*list); rest.len;)
            names_add_once(e->arena, &machine->assumed_gpus, text_copy(e->arena, str_trim(str_cut(&rest, ','))));
    machine->assumed_from = assumed.origin && !o->gpus.len && !o->driver ? assumed.origin : machine->assumed_from;
    machine->assumed_gpus = machine->assumed_gpus.len ? machine->assumed_gpus : assumed.gpus;
    machine->assumed_driver = o->driver ? o->driver : assumed.driver;
    if (!machine->assumed_gpus.len && asked && gpu_named(machine, asked, &gpu) &&
        !environment_get(e->own, "SLURM_JOB_ID"))
        machine->assumed_gpus = names_of(e->arena, asked);
}

bool engine_read_assumed(struct engine *e)
{
    names paths = snapshots_named(e);
    struct gpu gpu;
    vec_each (path, paths)
        if (**path && !read_like(e, *path))
            return false;
    e->assumed = e->assumed_each.len ? joined(e) : e->host ? hardware_of_host(e->host) : e->assumed;
    engine_assume(e, e->assumed);
    vec_each (name, e->machine->assumed_gpus)
        if (!gpu_named(e->machine, *name, &gpu))
            return engine_refuse(e, "the GPU '%s' is not known; give its architecture, as in %s or %s", *name,
                                 "--gpu sm_86", vendors[1]->example);
    return true;
}
