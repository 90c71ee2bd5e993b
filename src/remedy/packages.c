/* Remedies that change or rebuild a package. */
#include "remedy/remedy.h"

void remedy_damaged(const struct remedy *r, struct finding *finding)
{
    offer_installation(r, finding, "reinstall the same release",
                       reinstall(r->plan, finding->cause.package, NULL, NULL));
}

void remedy_collision(const struct remedy *r, struct finding *finding)
{
    const struct cause *cause = &finding->cause;
    offer_installation(
        r, finding,
        text_format(r->arena, "remove %s, then put back the files of %s", cause->companion->name, cause->package->name),
        reinstall(r->plan, cause->package, cause->companion, NULL));
    avoid(r, finding, "uninstalling one and stopping there: that deletes the files of both");
}

static const char *matching_vision(const struct remedy *r, const char *torch)
{
    vec_each (row, *machine_table(r->d->machine, "releases"))
        if (text_eq(row_get(row, "project"), "torch") && !version_compare(row_get(row, "version"), torch))
            return row_get(row, "torchvision");
    return NULL;
}

/* Naming the companion's version keeps the installer from changing it. */
static void offer_matching(const struct remedy *r, struct finding *finding, const struct package *package,
                           const struct package *companion)
{
    const char *vision = text_eq(package->key, "torchvision") ? matching_vision(r, companion->version) : NULL;
    const char *variant = strchr(companion->version, '+');
    enum installer installer = installer_of(r->plan, package);
    if (installer == INSTALLER_CONDA ||
        (!vision && !text_among(package->key, "torchaudio torchvision xformers torchcodec"))) {
        struct installation *rebuild = reinstall(
            r->plan, package, NULL, text_format(r->arena, "--no-build-isolation --no-binary %s", package->name));
        rebuild->by_hand = true;
        offer_installation(r, finding,
                           text_format(r->arena, "install a build of %s made for %s %s, or compile it here",
                                       package->name, companion->name, companion->version),
                           rebuild);
        return;
    }
    names requirements =
        names_of(r->arena, vision ? text_format(r->arena, "torchvision==%s%s", vision, variant ? variant : "")
                                  : text_format(r->arena, "%s!=%s", package->name, package->version));
    vec_push(r->arena, &requirements, text_format(r->arena, "%s==%s", companion->name, companion->version));
    offer_installation(
        r, finding, text_format(r->arena, "install the %s that goes with this %s", package->name, companion->name),
        install(r->plan, installer, requirements,
                variant ? text_format(r->arena, "https://download.pytorch.org/whl/%s", variant + 1) : NULL));
}

void remedy_mismatch(const struct remedy *r, struct finding *finding)
{
    const struct package *package = finding->cause.package, *companion = finding->cause.companion;
    if (companion && text_eq(companion->key, "numpy")) {
        offer_installation(r, finding, "hold NumPy below 2",
                           install(r->plan, installer_of(r->plan, companion), names_of(r->arena, "numpy<2"), NULL));
        if (package)
            offer_installation(r, finding, text_format(r->arena, "move to a later %s", package->name),
                               upgrade(r->plan, package));
    } else if (package && companion) {
        offer_matching(r, finding, package, companion);
    }
}

void remedy_symbol(const struct remedy *r, struct finding *finding)
{
    const struct cause *cause = &finding->cause;
    if (cause->package && cause->companion && cause->package != cause->companion &&
        text_starts(cause->companion->key, "nvidia-"))
        offer_installation(r, finding, text_format(r->arena, "move to a later %s", cause->companion->name),
                           upgrade(r->plan, cause->companion));
    else if (cause->package && cause->companion && cause->package != cause->companion)
        offer_matching(r, finding, cause->package, cause->companion);
    else if (cause->package)
        offer_installation(r, finding, "reinstall it, in case its files are from two releases",
                           reinstall(r->plan, cause->package, NULL, NULL));
    if (cause->wanted || !cause->companion)
        finding_offer(r->arena, finding,
                      text_format(r->arena, "rebuild %s %s%s", path_name(cause->path),
                                  cause->wanted ? "with " : "against the libraries that are here",
                                  cause->wanted ? cause->wanted : ""),
                      NULL);
}

void remedy_symbol_version(const struct remedy *r, struct finding *finding)
{
    const struct cause *cause = &finding->cause;
    const char *name = path_name(cause->path);
    if (loader_owns(name)) {
        finding_offer(r->arena, finding,
                      "use an older release or conda-forge's build, compile it here, or run it in a container with a "
                      "newer system",
                      NULL);
        avoid(r, finding,
              "installing another glibc, or putting one on LD_LIBRARY_PATH: every program would stop working");
        return;
    }
    if (text_starts(name, "libstdc++") && r->plan->python && r->plan->python->conda) {
        struct fix *fix = offer_installation(r, finding, "update this environment's C++ runtime",
                                             install(r->plan, INSTALLER_CONDA, names_of(r->arena, "libstdcxx"), NULL));
        if (r->fix_command)
            vec_push(r->arena, &fix->commands, r->fix_command);
        return;
    }
    const struct package *owner =
        r->plan->packages ? packages_owner(r->plan->packages, fs_real_folder(r->d->fs, cause->path)) : NULL;
    if (owner && owner != cause->package)
        offer_installation(r, finding, text_format(r->arena, "move to a later %s", owner->name),
                           upgrade(r->plan, owner));
    else
        finding_offer(r->arena, finding,
                      text_format(r->arena, "install a %s that has %s, or compile the package on this machine", name,
                                  cause->wanted),
                      NULL);
}

static const char *usual_distribution(const char *module)
{
    static const char *const pairs[][2] = {{"cv2", "opencv-python"},    {"PIL", "pillow"},
                                           {"sklearn", "scikit-learn"}, {"yaml", "pyyaml"},
                                           {"skimage", "scikit-image"}, {"pkg_resources", "setuptools<81"}};
    for (size_t i = 0; i < countof(pairs); i++)
        if (text_eq(module, pairs[i][0]))
            return pairs[i][1];
    return text_among(module, "numpy scipy pandas pycuda numba triton bitsandbytes ctranslate2 torchvision torchaudio "
                              "transformers matplotlib")
               ? module
               : NULL;
}

static const char *declared_requirement(const struct remedy *r, const struct package *importer, const char *module)
{
    names all = package_requirements(r->d->fs, importer);
    vec_each (line, all) {
        const char *requirement = *line;
        if (text_eq(
                package_key(r->arena, text_copy(r->arena, (struct str){requirement, strcspn(requirement, "[=<>~!@")})),
                package_key(r->arena, module)))
            return requirement;
    }
    return NULL;
}

/* A module's name is no safe guess at a package's: installing the wrong one runs a stranger's code. */
void remedy_module_missing(const struct remedy *r, struct finding *finding)
{
    const char *module = finding->cause.wanted,
               *requirement = declared_requirement(r, finding->cause.companion, module);
    requirement = requirement ? requirement : usual_distribution(module);
    if (finding->cause.advice)
        return;
    if (finding->cause.path)
        finding_offer(r->arena, finding, "use the Python that has it", shell_word(r->plan, finding->cause.path));
    if (text_among(module, "tensorflow torch jax cupy onnxruntime"))
        finding_offer(r->arena, finding, "see which release suits this machine",
                      text_format(r->arena, "whyload advise %s --python %s", module,
                                  shell_word(r->plan, r->plan->python->executable)));
    else if (requirement)
        offer_installation(r, finding, "install it for this Python",
                           install(r->plan, installer_of(r->plan, NULL), names_of(r->arena, requirement), NULL));
    else
        finding_offer(r->arena, finding,
                      text_format(r->arena,
                                  "check the spelling, then install the package that provides %s for this Python",
                                  module),
                      NULL);
}

void remedy_module_shadowed(const struct remedy *r, struct finding *finding)
{
    const char *route = finding->cause.wanted;
    if (text_eq(route, "PYTHONPATH"))
        finding_offer(r->arena, finding, "take its folder off PYTHONPATH", shell_set(r->plan, "PYTHONPATH", NULL));
    else if (text_has(route, "site-packages"))
        finding_offer(r->arena, finding, "have Python leave the user's own packages out",
                      shell_set(r->plan, "PYTHONNOUSERSITE", "1"));
    else
        finding_offer(r->arena, finding,
                      text_format(r->arena, "rename %s, or start Python from another folder", finding->cause.path),
                      NULL);
    vec_last(finding->fixes).verified = finding->severity == SEVERITY_ERROR && !text_eq(route, "PYTHONPATH");
}

void remedy_python_abi(const struct remedy *r, struct finding *finding)
{
    if (finding->cause.package)
        offer_installation(r, finding, "install it again with this Python",
                           reinstall(r->plan, finding->cause.package, NULL, NULL));
    else
        finding_offer(r->arena, finding, "build it again with this Python", NULL);
    avoid(r, finding, "renaming the file: its code is for the other Python, and would crash");
}

void remedy_exec_stack(const struct remedy *r, struct finding *finding)
{
    const char *path = shell_word(r->plan, finding->cause.path);
    if (finding->cause.package)
        offer_installation(r, finding, "move to a later release, which most projects have mended",
                           upgrade(r->plan, finding->cause.package));
    /* Installers hard-link to their cache, so the change goes into a new file. */
    finding_offer(
        r->arena, finding, "clear the request, which is nearly always an oversight, with patchelf 0.18 or later",
        text_format(r->arena, "patchelf --clear-execstack --output %s.new %s && mv %s.new %s", path, path, path, path));
    avoid(r, finding, "downgrading glibc, or allowing executable stacks for every program");
}

void remedy_static_tls(const struct remedy *r, struct finding *finding)
{
    struct plan plan = *r->plan;
    plan.environment = environment_set(r->arena, plan.environment, "LD_PRELOAD", finding->cause.path);
    vec_push(r->arena, &finding->cause.cure, {finding->libraries.items[0], finding->cause.path});
    remedy_by_pin(r, finding);
    finding_offer(r->arena, finding, "load that very file as the program starts, by putting this before its command",
                  text_format(r->arena, "LD_PRELOAD=%s", shell_word(r->plan, finding->cause.path)))
        ->verified = what_if_cures(r->d, plan, finding->cause.faults);
    avoid(r, finding, "exporting LD_PRELOAD for every program");
}

void remedy_runtimes(const struct remedy *r, struct finding *finding)
{
    if (finding->cause.wanted) {
        finding_offer(r->arena, finding,
                      text_format(r->arena, "rebuild %s against %s, without linking a Python library",
                                  finding->cause.path ? path_name(finding->cause.path) : "it",
                                  r->plan->python->executable),
                      NULL);
        return;
    }
    finding_offer(
        r->arena, finding,
        "install all numerical packages from one source, pip or one conda channel, so that they share a runtime", NULL);
    avoid(r, finding, "KMP_DUPLICATE_LIB_OK=TRUE: it hides the message, and results may be wrong");
}
