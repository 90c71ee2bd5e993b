/* Remedies that change or rebuild a package. */
#include "remedy/offers.h"

void remedy_package_damaged(const struct remedy *r, struct finding *finding, const struct faulty_package *cause)
{
    offer_installation(r, finding, reinstall_summary(r->plan, cause->package, "reinstall the same release"),
                       installation_again(r->plan, cause->package, NULL, NULL));
}

void remedy_packages_collide(const struct remedy *r, struct finding *finding, const struct collision *cause)
{
    offer_installation(
        r, finding,
        text_format(r->arena, "remove %s, then put back the files of %s", cause->drop->name, cause->keep->name),
        installation_again(r->plan, cause->keep, cause->drop, NULL));
    advise_against(r, finding, "uninstalling one and stopping there: that deletes the files of both");
}

/* Naming the companion's version keeps the installer from changing it. */
static void offer_matching(const struct remedy *r, struct finding *finding, const struct package *package,
                           const struct package *companion)
{
    const char *member = family_requirement(r->plan, companion->key, companion->version, package);
    enum installer installer = installer_of(r->plan, package);
    if (installer == INSTALLER_CONDA || !member) {
        struct installation *rebuild = installation_again(
            r->plan, package, NULL, text_format(r->arena, "--no-build-isolation --no-binary %s", package->name));
        rebuild->by_hand = true;
        offer_installation(r, finding,
                           text_format(r->arena, "install a build of %s made for %s %s, or compile it here",
                                       package->name, companion->name, companion->version),
                           rebuild);
        return;
    }
    /* Its metadata may allow this release though its code does not. */
    bool open = !strchr(member, '=');
    names requirements = names_of(r->arena, open ? text_format(r->arena, "%s!=%s", member, package->version) : member);
    vec_push(r->arena, &requirements, text_format(r->arena, "%s==%s", companion->name, companion->version));
    offer_installation(
        r, finding, text_format(r->arena, "install the %s that goes with this %s", package->name, companion->name),
        installation_of(r->plan, installer, requirements, own_index(r->machine, companion->key, companion->version)));
}

/* A framework holds up far more than any one package that is built on it, so there the package moves. */
static void offer_required(const struct remedy *r, struct finding *finding, const struct mismatch *cause)
{
    const struct package *package = cause->package, *companion = cause->companion;
    const struct framework *framework = framework_of_project(r->machine, companion->key);
    bool holds = framework && framework->linked;
    if (!holds && !cause->requirement->url)
        offer_installation(r, finding,
                           text_format(r->arena, "install the %s that %s asks for", companion->name, package->name),
                           installation_of(r->plan, installer_of(r->plan, companion),
                                           names_of(r->arena, requirement_text(r->arena, cause->requirement)), NULL));
    offer_installation(
        r, finding,
        text_format(r->arena, "install a release of %s that goes with this %s", package->name, companion->name),
        installation_of(r->plan, installer_of(r->plan, package),
                        names_words(r->arena, text_format(r->arena, "%s!=%s %s==%s", package->key, package->version,
                                                          companion->key, companion->version)),
                        own_index(r->machine, companion->key, companion->version)));
}

void remedy_package_mismatch(const struct remedy *r, struct finding *finding, const struct mismatch *cause)
{
    const struct package *package = cause->package, *companion = cause->companion;
    if (cause->interface) {
        /* A later release of the one package disturbs less than an older interface under all the others. */
        if (package)
            offer_installation(r, finding, text_format(r->arena, "move to a later %s", package->name),
                               installation_later(r->plan, package, companion));
        offer_installation(
            r, finding, text_format(r->arena, "hold %s below %ld", cause->interface->title, cause->interface->major),
            installation_of(
                r->plan, installer_of(r->plan, companion),
                names_of(r->arena, text_format(r->arena, "%s<%ld", companion->key, cause->interface->major)), NULL));
    } else if (cause->requirement && !family_requirement(r->plan, companion->key, companion->version, package)) {
        offer_required(r, finding, cause);
    } else if (package && companion) {
        offer_matching(r, finding, package, companion);
    }
}

void remedy_symbol_missing(const struct remedy *r, struct finding *finding, const struct missing_symbol *cause)
{
    if ((run_on_windows(r->run) && offer_windows_runtime(r, finding)) ||
        (finding->cause->faults.items[0]->failure->looked_up && offer_python_again(r, finding, cause->needed_by)))
        return;
    if (cause->package && cause->provider && cause->package != cause->provider && maker_has_wheel(cause->provider->key))
        offer_installation(r, finding, text_format(r->arena, "move to a later %s", cause->provider->name),
                           installation_later(r->plan, cause->provider, NULL));
    else if (cause->package && cause->provider && cause->package != cause->provider)
        offer_matching(r, finding, cause->package, cause->provider);
    else if (cause->package)
        offer_installation(
            r, finding,
            reinstall_summary(r->plan, cause->package, "reinstall it, in case its files are from two releases"),
            installation_again(r->plan, cause->package, NULL, NULL));
    if (finding->cause->faults.items[0]->step->symbol)
        offer(r, finding, text_format(r->arena, "install a release of %s that has it", path_name(cause->needed_by)),
              NULL);
    else if (cause->string_abi != STRINGS_AGREE || !cause->provider)
        offer(r, finding,
              text_format(r->arena, "rebuild %s %s", path_name(cause->needed_by),
                          cause->string_abi == STRINGS_AGREE ? "against the libraries that are here"
                          : cause->string_abi == STRINGS_NEW ? "with -D_GLIBCXX_USE_CXX11_ABI=0"
                                                             : "with -D_GLIBCXX_USE_CXX11_ABI=1"),
              NULL);
}

void remedy_symbol_version_missing(const struct remedy *r, struct finding *finding, const struct missing_version *cause)
{
    const char *name = path_name(cause->provider);
    if (loader_owns(name)) {
        offer(r, finding,
              "use an older release or conda-forge's build, compile it here, or run it in a container with a "
              "newer system",
              NULL);
        advise_against(r, finding,
                       "installing another glibc, or putting one on LD_LIBRARY_PATH: every program would stop working");
        return;
    }
    if (text_starts(name, "libstdc++") && r->plan->python && r->plan->python->conda) {
        /* mamba leaves a package that is installed as it is, unless it is told a bound. */
        const struct package *old = packages_named(r->plan->packages->conda, "libstdcxx");
        old = old ? old : packages_named(r->plan->packages->conda, "libstdcxx-ng");
        const char *spec = old ? text_format(r->arena, "%s>%s", old->name, old->version) : "libstdcxx";
        offer_installation_and_fix(r, finding, "update this environment's C++ runtime",
                                   installation_of(r->plan, INSTALLER_CONDA, names_of(r->arena, spec), NULL));
        return;
    }
    const struct package *owner = packages_owner(r->plan->packages, fs_real_folder(r->fs, cause->provider));
    if (owner && owner != cause->package)
        offer_installation(r, finding, text_format(r->arena, "move to a later %s", owner->name),
                           installation_later(r->plan, owner, NULL));
    else
        offer(r, finding,
              text_format(r->arena, "install a %s that has %s, or compile the package on this machine", name,
                          cause->version),
              NULL);
}

void remedy_python_abi_mismatch(const struct remedy *r, struct finding *finding, const struct faulty_package *cause)
{
    if (cause->package)
        offer_installation(r, finding, reinstall_summary(r->plan, cause->package, "install it again with this Python"),
                           installation_again(r->plan, cause->package, NULL, NULL));
    else
        offer(r, finding, "build it again with this Python", NULL);
    advise_against(r, finding, "renaming the file: its code is for the other Python, and would crash");
}
