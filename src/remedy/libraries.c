/* Remedies for the library-* findings. */
#include "binary/soname.h"
#include "remedy/remedy.h"

static const char *search_variable(const struct plan *plan)
{
    enum loader_kind kind = plan_loader(plan)->kind;
    return kind == LOADER_WINDOWS ? "PATH" : kind == LOADER_DYLD ? "DYLD_LIBRARY_PATH" : "LD_LIBRARY_PATH";
}

static bool cures_with(const struct remedy *r, const struct finding *finding, const char *list)
{
    struct plan plan = *r->plan;
    plan.environment = environment_set(r->arena, plan.environment, search_variable(r->plan), list);
    return what_if_cures(r->d, plan, finding->cause.faults);
}

/* A folder with its own libtinfo or OpenSSL breaks the shell, ssh and git once it is exported. */
static bool hides_system_libraries(const struct remedy *r, names folders)
{
    vec_each (folder, folders) {
        names listing = fs_list(r->d->fs, *folder);
        vec_each (name, listing)
            if (soname_is_library(*name) && !catalog_product(r->d->machine, *name) &&
                str_among(soname_stem(*name), "libtinfo libtinfow libncursesw libssl libcrypto libffi libstdc++ libz "
                                              "libcurl libc libreadline libkrb5"))
                return true;
    }
    return false;
}

static void offer_search_path(const struct remedy *r, struct finding *finding)
{
    const char *variable = search_variable(r->plan), *old = environment_nonempty(r->plan->environment, variable);
    names folders = {0};
    vec_each (substitute, finding->cause.cure)
        names_add_once(r->arena, &folders, path_folder(r->arena, substitute->path));
    const char *added = names_join(r->arena, folders, ":");
    if (!folders.len || plan_loader(r->plan)->kind == LOADER_WINDOWS ||
        !cures_with(r, finding, old ? text_format(r->arena, "%s:%s", added, old) : added))
        return;
    const char *setting =
        text_format(r->arena, "%s=%s${%s:+:$%s}", variable, shell_word(r->plan, added), variable, variable);
    const struct target *target = r->plan->targets.len ? r->plan->targets.items : &(struct target){0};
    const char *program = r->plan->python                  ? r->plan->python->executable
                          : target->kind == TARGET_PROGRAM ? target->name
                                                           : NULL;
    if (!hides_system_libraries(r, folders) || !program)
        finding_offer(r->arena, finding, "set this wherever the program is started",
                      text_format(r->arena, "export %s", setting))
            ->verified = true;
    else
        finding_offer(r->arena, finding, "start it like this; exported, that folder would break other programs",
                      text_format(r->arena, "%s %s%s%s", setting, shell_word(r->plan, program),
                                  target->kind == TARGET_SCRIPT ? " " : "",
                                  target->kind == TARGET_SCRIPT ? shell_word(r->plan, target->name) : ""))
            ->verified = true;
}

void offer_without_entry(const struct remedy *r, struct finding *finding, const char *entry)
{
    const char *variable = search_variable(r->plan), *old = environment_get(r->plan->environment, variable);
    names kept = {0}, entries = names_split(r->arena, old ? old : "", ":");
    vec_each (each, entries)
        if (!text_eq(*each, entry))
            vec_push(r->arena, &kept, *each);
    const char *list = kept.len ? names_join(r->arena, kept, ":") : NULL;
    if (!entry || kept.len == entries.len || (finding->cause.faults.len && !cures_with(r, finding, list)))
        return;
    finding_offer(r->arena, finding,
                  text_format(r->arena, "take %s out of %s, here and where it is set",
                              *entry ? entry : "the empty entry", variable),
                  shell_set(r->plan, variable, list))
        ->verified = finding->cause.faults.len;
}

static const char *system_installer(const struct remedy *r, const char **column)
{
    bool apt = fs_exists(r->d->fs, "/etc/debian_version");
    *column = apt ? "apt" : "dnf";
    return apt ? "sudo apt-get install" : fs_exists(r->d->fs, "/etc/redhat-release") ? "sudo dnf install" : NULL;
}

static bool offer_system_packages(const struct remedy *r, struct finding *finding)
{
    const char *column, *installer = system_installer(r, &column);
    names system = {0}, conda = {0};
    vec_each (library, finding->libraries) {
        const struct row *row = table_match(machine_table(r->d->machine, "system"), "soname", *library);
        if (row) {
            names_add_once(r->arena, &system, row_get(row, column));
            names_add_once(r->arena, &conda, row_get(row, "conda"));
        }
    }
    if (conda.len && r->plan->python && r->plan->python->conda)
        offer_installation(r, finding, "install it into this environment",
                           install(r->plan, INSTALLER_CONDA, conda, NULL));
    if (system.len && installer)
        finding_offer(r->arena, finding, "install it from the system's packages",
                      text_format(r->arena, "%s %s", installer, names_join(r->arena, system, " ")))
            ->needs_root = true;
    return system.len && installer;
}

void remedy_off_path(const struct remedy *r, struct finding *finding)
{
    remedy_by_pin(r, finding);
    offer_search_path(r, finding);
    offer_system_packages(r, finding);
    if (!finding->fixes.len && finding->cause.cure.len)
        finding_offer(r->arena, finding,
                      text_format(r->arena, "reinstall what %s belongs to, so that it has its proper name and place",
                                  finding->cause.cure.items[0].path),
                      NULL);
    avoid(r, finding, "copying the files into a system folder: they go stale there, and other programs pick them up");
}

void remedy_shadowed(const struct remedy *r, struct finding *finding)
{
    const char *preloads = finding->cause.preloads;
    if (preloads) {
        finding_offer(r->arena, finding, "take it out of LD_PRELOAD, here and where that is set",
                      shell_set(r->plan, "LD_PRELOAD", *preloads ? preloads : NULL))
            ->verified = true;
        return;
    }
    remedy_by_pin(r, finding);
    size_t before = finding->fixes.len;
    offer_without_entry(r, finding, finding->cause.wanted);
    if (finding->fixes.len == before)
        offer_search_path(r, finding);
    struct plan plan = *r->plan;
    const char *right = finding->cause.cure.len ? finding->cause.cure.items[0].path : NULL;
    plan.environment = environment_set(r->arena, plan.environment, "LD_PRELOAD", right);
    if (!finding->fixes.len && right)
        finding_offer(r->arena, finding,
                      "load the right one first, by putting this before the command that starts the program",
                      text_format(r->arena, "LD_PRELOAD=%s", shell_word(r->plan, right)))
            ->verified = what_if_cures(r->d, plan, finding->cause.faults);
    avoid(r, finding,
          "deleting the other copy, or adding more folders to the search path: other programs depend on both");
}

/* The version that the package itself asks for, under any extra. */
static const char *requirement_for(const struct remedy *r, const struct build *build, const char *wheel)
{
    names all = package_requirements(r->d->fs, build ? build->package : NULL);
    vec_each (line, all) {
        const char *requirement = *line;
        if (text_starts(requirement, wheel) && strchr("=<>~", requirement[strlen(wheel)]))
            return requirement;
    }
    return NULL;
}

static names nvidia_requirements(const struct remedy *r, const struct finding *finding, enum installer installer,
                                 const char *cuda)
{
    names requirements = {0};
    vec_each (library, finding->libraries) {
        const struct row *row = catalog_library(r->d->machine, *library);
        const char *name =
            installer == INSTALLER_CONDA ? row_get(row, "conda") : catalog_wheel(r->d->machine, row, cuda);
        const char *asked =
            name && installer != INSTALLER_CONDA ? requirement_for(r, finding->cause.build, name) : NULL;
        if (!name)
            return (names){0};
        /* Only these are numbered as their sonames are. */
        bool numbered = text_starts(*library, "libcudnn") || text_starts(*library, "libcublas") ||
                        text_starts(*library, "libcudart") || text_starts(*library, "libnvrtc");
        if (!asked && numbered && *soname_version(*library))
            asked = text_format(r->arena, "%s%s%ld.*", name,
                                installer == INSTALLER_CONDA ? "=" : "==", version_field(soname_version(*library), 0));
        names_add_once(r->arena, &requirements, asked ? asked : name);
    }
    if (installer == INSTALLER_CONDA)
        vec_push(r->arena, &requirements, text_format(r->arena, "cuda-version=%ld", version_field(cuda, 0)));
    return requirements;
}

static void offer_download(const struct remedy *r, struct finding *finding, const char *cuda)
{
    const char *name = finding->libraries.items[0], *product = catalog_product(r->d->machine, name);
    const char *what = text_eq(product, "CUDA")
                           ? text_format(r->arena, "the CUDA %s runfile", cuda ? cuda : "toolkit's")
                           : text_format(r->arena, "%s %s%s%s", product, soname_version(name), cuda ? " for CUDA " : "",
                                         cuda ? cuda : "");
    finding_offer(r->arena, finding,
                  text_format(r->arena,
                              "download %s from NVIDIA's archive and unpack it into ~/cuda-%s; no root is needed", what,
                              cuda ? cuda : "local"),
                  r->fix_command);
}

/* Never a CUDA that the driver cannot run. */
static void offer_nvidia(const struct remedy *r, struct finding *finding, const char *cuda)
{
    const struct build *build = finding->cause.build;
    if (cuda && !catalog_driver_runs(r->d->machine, r->d->driver, cuda))
        return;
    enum installer installer = r->plan->python ? installer_of(r->plan, build ? build->package : NULL) : INSTALLER_CONDA;
    long major = cuda ? version_field(cuda, 0) : 0;
    bool wheels = r->plan->python &&
                  (major >= 12 || (major == 11 && installer != INSTALLER_CONDA && version_compare(cuda, "11.2") >= 0));
    names requirements = wheels ? nvidia_requirements(r, finding, installer, cuda) : (names){0};
    const char *cudnn = text_starts(finding->libraries.items[0], "libcudnn")
                            ? soname_version(finding->libraries.items[0])
                        : build ? build->cudnn
                                : NULL;
    const struct installation *installation = requirements.len ? install(r->plan, installer, requirements, NULL)
                                              : cuda           ? install_toolkit(r->plan, cuda, cudnn)
                                                               : NULL;
    if (!installation) {
        offer_download(r, finding, cuda);
        return;
    }
    struct fix *fix =
        offer_installation(r, finding,
                           requirements.len ? "install what it needs into this environment"
                                            : text_format(r->arena, "add CUDA %s for this environment only", cuda),
                           installation);
    if (r->fix_command && r->plan->python)
        vec_push(r->arena, &fix->commands, r->fix_command);
}

/* Where the names fit several majors, as libcurand.so.10 does, the newest that the driver runs knows the most GPUs. */
static const char *release_to_install(const struct remedy *r, const struct finding *finding)
{
    const char *chosen = finding->cause.wanted;
    names releases = catalog_releases(r->d->machine, finding->libraries);
    const struct fault *first = finding->cause.faults.len ? finding->cause.faults.items[0] : NULL;
    if (!releases.len || !first || cuda_wanted(r->d, first) ||
        version_field(releases.items[0], 0) == version_field(vec_last(releases), 0))
        return chosen;
    vec_each (release, releases)
        if (r->d->driver ? catalog_driver_runs(r->d->machine, r->d->driver, *release)
                         : version_field(*release, 0) <= 12)
            chosen = *release;
    return chosen;
}

void remedy_absent(const struct remedy *r, struct finding *finding)
{
    const char *name = finding->libraries.items[0];
    const struct build *build = finding->cause.build;
    if (catalog_product(r->d->machine, name)) {
        offer_nvidia(r, finding, release_to_install(r, finding));
        if (text_eq(finding->code, "library-wrong-version") || !finding->fixes.len)
            offer_release(r, finding);
    } else if (build && build->package && text_starts(name, "libbitsandbytes")) {
        offer_installation(r, finding, "move to a release that has this variant", upgrade(r->plan, build->package));
    } else if (!offer_system_packages(r, finding)) {
        finding_offer(r->arena, finding,
                      text_format(r->arena,
                                  "install the package that provides %s, or rebuild what needs it against what is here",
                                  name),
                      NULL);
    }
    if (!finding->fixes.len)
        finding_offer(r->arena, finding, "have the NVIDIA driver upgraded; this one is too old for that CUDA", NULL)
            ->needs_root = true;
    if (text_eq(finding->code, "library-wrong-version"))
        avoid(r, finding, "linking or copying another version under that name: the two are not binary compatible");
}

void remedy_unusable(const struct remedy *r, struct finding *finding)
{
    const struct package *owner = r->plan->packages ? packages_owner(r->plan->packages, finding->cause.path) : NULL;
    if (finding->cause.advice)
        return;
    if (owner)
        offer_installation(r, finding, text_format(r->arena, "reinstall %s, without the cached download", owner->name),
                           reinstall(r->plan, owner, NULL, NULL));
    else
        remedy_by_pin(r, finding);
    if (!owner)
        finding_offer(r->arena, finding,
                      text_format(r->arena, "replace %s with a whole copy that is built for %s", finding->cause.path,
                                  image_processor(r->arena, r->d->run->process->loader->native)),
                      NULL);
}

void remedy_mislabelled(const struct remedy *r, struct finding *finding)
{
    names removal = names_words(r->arena, "rm -i");
    bool system = false;
    if (catalog_product(r->d->machine, finding->libraries.items[0]))
        offer_nvidia(r, finding, finding->cause.wanted);
    vec_each (evidence, finding->evidence)
        if (text_among(evidence->label, "link copy")) {
            vec_push(r->arena, &removal, evidence->path);
            system |= !r->d->machine->home || !path_below(evidence->path, r->d->machine->home);
        }
    finding_offer(r->arena, finding,
                  "once the right version is installed, and only then, remove the false names and check again",
                  text_format(r->arena, "%s%s", system ? "sudo " : "", quote_command(r->arena, SHELL_POSIX, removal)))
        ->needs_root = system;
    avoid(r, finding, "removing them first: other programs may rely on them until the right version is there");
}

void remedy_cudnn(const struct remedy *r, struct finding *finding)
{
    const struct build *build = finding->cause.build;
    remedy_by_pin(r, finding);
    if (finding->cause.cure.len)
        offer_without_entry(r, finding, finding->cause.wanted);
    if (!finding->fixes.len)
        offer_nvidia(r, finding, build ? build->cuda : NULL);
    avoid(r, finding, "copying single cuDNN files between installations");
}
