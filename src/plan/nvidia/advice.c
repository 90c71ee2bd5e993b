/* Whether a build for CUDA suits these GPUs, this driver and the toolkits that are here. */
#include "plan/nvidia/advice.h"

#include "machine/nvidia/inventory.h"
#include "machine/nvidia/kernels.h"
#include "machine/places.h"

bool driver_supports_gpus(struct machine *machine, const char *driver)
{
    vec_each (gpu, nvidia_hardware(machine)->gpus) {
        long last = gpu->capability < 30 ? 390 : gpu->capability < 50 ? 470 : gpu->capability < 75 ? 580 : 0;
        if (gpu->capability && last && version_field(driver, 0) > last)
            return false;
    }
    return true;
}

bool predates_turing(const struct plan *plan)
{
    gpu_list gpus = hardware_view(plan->machine, &vendor_nvidia, plan->environment).gpus;
    vec_each (gpu, gpus)
        if (gpu->capability && gpu->capability < 75)
            return true;
    return false;
}

struct installation *install_toolkit(const struct plan *plan, const char *cuda, const char *cudnn)
{
    struct machine *machine = plan->machine;
    if (version_compare(cuda, "9.2") < 0 || version_field(cuda, 0) > 11 || (cudnn && version_field(cudnn, 0) < 7))
        return NULL;
    names packages = names_of(machine->arena, text_format(machine->arena, "cudatoolkit=%s", cuda));
    if (cudnn)
        vec_push(machine->arena, &packages, text_format(machine->arena, "cudnn=%ld", version_field(cudnn, 0)));
    return plan->python && plan->python->conda
               ? installation_of_conda(plan, packages)
               : installation_beside(plan, text_format(machine->arena, "cuda-%s", cuda), packages);
}

/* `least` is the oldest version of the library itself that will do, or NULL. */
static bool machine_has(const struct adviser *a, const char *soname, const char *least, const char *cuda)
{
    names directories = names_of(a->arena, path_join(a->arena, a->plan->python->prefix, "lib"));
    names_extend(a->arena, &directories, places_of(a->machine)->directories);
    names copies = soname ? places_find(a->machine, directories, soname) : (names){0};
    vec_each (copy, copies) {
        const struct image *image =
            text_eq(path_name(*copy), soname) && !place_is_cache(*copy) ? image_open(&a->machine->images, *copy) : NULL;
        if (!image || !text_eq(image_soname(image), soname) || !image_same_processor(image, a->plan->python->image))
            continue;
        struct origin origin = origin_of(a->machine, *copy);
        bool same_toolkit =
            !origin.cuda ||
            !version_compare_series(origin.cuda, version_head(a->arena, cuda, version_field(cuda, 0) < 11 ? 2 : 1));
        if (same_toolkit && (!least || !origin.version || version_compare_series(least, origin.version) <= 0))
            return true;
    }
    return false;
}

static void check_toolkit(const struct adviser *a, struct build_option *option)
{
    const char *cudnn = row_get(option->release, "cudnn"), *cuda = option->toolkit;
    bool has_cuda = machine_has(a, catalog_soname(a->machine, cuda, "cudart"), NULL, cuda) &&
                    machine_has(a, catalog_soname(a->machine, cuda, "cusolver"), NULL, cuda);
    bool has_cudnn =
        !cudnn || machine_has(a, text_format(a->arena, "libcudnn.so.%ld", version_field(cudnn, 0)), cudnn, cuda);
    if (!has_cuda)
        advice_obstruct(a, option, OBSTACLE_TOOLKIT, text_format(a->arena, "CUDA %s", cuda));
    if (!has_cudnn)
        advice_obstruct(a, option, OBSTACLE_TOOLKIT, text_format(a->arena, "cuDNN %s", cudnn));
    if (!has_cuda || !has_cudnn)
        option->toolkit_installation = install_toolkit(a->plan, cuda, cudnn);
}

/* PTX from a toolkit that predates the GPU does compile, but the libraries around it were never made for that GPU. */
static bool has_code_for(const struct adviser *a, const struct build_option *option, unsigned capability)
{
    const struct row *toolkit = catalog_toolkit(a->machine, option->toolkit);
    const char *archs = row_get(option->release, advice_on_arm(a) && row_get(option->release, "arm") ? "arm" : "archs"),
               *text = capability_text(a->arena, capability), *most = row_get(toolkit, "max_cc");
    bool known = !most || version_field(text, 0) <= version_field(most, 0);
    if (version_compare(text, row_get(toolkit, "min_cc")) < 0)
        return false;
    /* Wheels that bring CUDA 12 bring its last libraries, whichever minor they were compiled with. */
    if (!known && (version_field(option->toolkit, 0) < 12 || a->framework->exact_toolkit))
        return false;
    return !archs || text_eq(archs, "any") ||
           kernels_fit(kernels_parse(a->arena, archs, option->toolkit), capability, option->toolkit,
                       a->driver ? catalog_driver_cuda(a->machine, a->driver) : NULL) >= FIT_PTX;
}

/* A Jetson runs the ordinary Arm wheels from CUDA 13 on, and only with precompiled kernels for it. */
static bool suits_board(const struct adviser *a, const struct build_option *option, gpu_list gpus)
{
    const char *archs = row_get(option->release, "arm");
    bool suits = archs && version_field(option->toolkit, 0) >= 13;
    vec_each (gpu, gpus)
        suits = suits && kernels_fit(kernels_parse(a->arena, archs, option->toolkit), gpu->capability, option->toolkit,
                                     NULL) == FIT_NATIVE;
    return suits;
}

static void check_gpus(const struct adviser *a, struct build_option *option, gpu_list gpus)
{
    const char *floor = catalog_driver_floor(a->machine, option->toolkit);
    if (nvidia_hardware(a->machine)->platform == PLATFORM_BOARD && !suits_board(a, option, gpus)) {
        advice_obstruct(a, option, OBSTACLE_PLATFORM, "a machine that is not this Jetson");
        return;
    }
    vec_each (gpu, gpus)
        if (gpu->capability &&
            (!has_code_for(a, option, gpu->capability) || !driver_supports_gpus(a->machine, floor))) {
            advice_obstruct(a, option, OBSTACLE_GPU,
                            text_format(a->arena, "another GPU (it has no code for sm_%u)", gpu->capability));
            return;
        }
    if (!catalog_driver_runs(a->machine, a->driver, option->toolkit))
        advice_obstruct(a, option, OBSTACLE_DRIVER, text_format(a->arena, "driver %s or later", floor));
}

/* conda's recipes trail PyPI, and its builds for CUDA ask for a driver that a login node lacks. */
static struct installation *conda_installation(const struct adviser *a, const struct build_option *option)
{
    const struct framework *framework = a->framework;
    names specs = names_of(
        a->arena, text_format(a->arena, "%s <%ld.%ld%s", framework->alias ? framework->alias : framework->project,
                              version_field(option->version, 0), version_field(option->version, 1) + 1,
                              framework->one_conda_build ? "" : " *cuda*"));
    vec_push(a->arena, &specs, text_format(a->arena, "cuda-version<%ld", version_field(option->toolkit, 0) + 1));
    if (predates_turing(a->plan))
        vec_push(a->arena, &specs, "cudnn<9.11");
    struct installation *installation = installation_of_conda(a->plan, specs);
    const struct hardware *hardware = nvidia_hardware(a->machine);
    if (!a->machine->fs->windows && (hardware->assumed || !hardware_has_gpu(hardware))) {
        names command = names_words(a->arena, text_format(a->arena, "env CONDA_OVERRIDE_CUDA=%s", option->toolkit));
        names_extend(a->arena, &command, vec_last(installation->steps));
        vec_last(installation->steps) = command;
    }
    return installation;
}

/* A package that does not name one version takes the newest cuDNN 9 that there is. */
static void add_requirements(const struct adviser *a, const struct build_option *option, names *requirements)
{
    if (!a->framework->exact_toolkit && text_eq(row_get(option->release, "bundled"), "yes") &&
        predates_turing(a->plan) && text_starts(row_get(option->release, "cudnn"), "9"))
        vec_push(a->arena, requirements, "nvidia-cudnn-cu12<9.11");
}

static const char *driver_of(const struct plan *plan)
{
    return inventory_take(plan->machine, plan->python).driver;
}

const struct vendor_advice advice_of_nvidia = {
    .driver = driver_of,
    .toolkit_of_driver = catalog_driver_cuda,
    .check_gpus = check_gpus,
    .check_toolkit = check_toolkit,
    .add_requirements = add_requirements,
    .from_conda = conda_installation,
};
