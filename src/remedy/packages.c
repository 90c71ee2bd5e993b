/* Remedies that change or rebuild a package. */
#include "plan/bounds.h"
#include "remedy/offers.h"
#include "result/one_cause.h"

void remedy_package_damaged(const struct remedy *r, struct finding *finding, const struct broken_package *cause)
{
    offer_installation(r, finding, reinstall_summary(r->plan, cause->package, "reinstall the same version"),
                       installation_again(r->plan, cause->package, NULL, NULL));
}

/* It came with a package that is itself at the wrong version, so the other twin may be the one to keep. */
static bool came_with_mismatch(const struct remedy *r, const struct package *twin)
{
    vec_each (finding, r->findings) {
        const struct package *provider = finding_pair(*finding).provider;
        if ((*finding)->severity == SEVERITY_ERROR && provider &&
            package_requirement(r->plan->python, provider, twin->key))
            return true;
    }
    return false;
}

/* A twin that another package requires stays, under the other's files. Only a project can override the requirement. */
void remedy_packages_collide(const struct remedy *r, struct finding *finding, const struct collision *cause)
{
    const struct demand *need =
        bounds_objection(r->plan, &(struct order){.removals = names_of(r->arena, cause->drop->key)});
    if (came_with_mismatch(r, cause->keep) && finding->severity != SEVERITY_ERROR)
        offer_search(r, finding);
    else if (need && !project_of(r->plan).tool)
        offer_installation(r, finding,
                           text_format(r->arena, "put back the files of %s; %s stays installed, as %s requires it",
                                       cause->keep->name, cause->drop->name, need->by->name),
                           installation_again(r->plan, cause->keep, NULL, NULL));
    else
        offer_installation(
            r, finding,
            text_format(r->arena, "remove %s, then put back the files of %s", cause->drop->name, cause->keep->name),
            installation_again(r->plan, cause->keep, cause->drop, NULL));
    advise_against(r, finding, "uninstalling one and stopping there: that deletes the files of both");
}

void remedy_symbol_missing(const struct remedy *r, struct finding *finding, const struct missing_symbol *cause)
{
    if ((run_on_windows(r->run) && offer_windows_runtime(r, finding)) ||
        (finding->cause->problems.items[0]->failure->looked_up && offer_python_again(r, finding, cause->needed_by)))
        return;
    if (cause->package && cause->provider && cause->package != cause->provider &&
        vendor_has_wheel(cause->provider->key))
        offer_installation(r, finding, text_format(r->arena, "move to a later %s", cause->provider->name),
                           installation_later(r->plan, cause->provider, NULL));
    else if (cause->package && cause->provider && cause->package != cause->provider)
        offer_matching(r, finding, &(struct mismatch){cause->package, cause->provider});
    else if (cause->package)
        offer_installation(
            r, finding,
            reinstall_summary(r->plan, cause->package, "reinstall it, in case its files are from two versions"),
            installation_again(r->plan, cause->package, NULL, NULL));
    if (finding->cause->problems.items[0]->step->symbol)
        offer(r, finding, text_format(r->arena, "install a version of %s that has it", path_name(cause->needed_by)),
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
              "use an older version or conda-forge's build, compile it here, or run it in a container with a "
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
                                   installation_of_conda(r->plan, names_of(r->arena, spec)));
        return;
    }
    const struct package *owner = packages_owner(r->plan->packages, fs_real_directory(r->fs, cause->provider));
    if (owner && owner != cause->package)
        offer_installation(r, finding, text_format(r->arena, "move to a later %s", owner->name),
                           installation_later(r->plan, owner, NULL));
    else
        offer(r, finding,
              text_format(r->arena, "install a %s that has %s, or compile the package on this machine", name,
                          cause->version),
              NULL);
}

void remedy_python_abi_mismatch(const struct remedy *r, struct finding *finding, const struct broken_package *cause)
{
    if (cause->package)
        offer_installation(r, finding, reinstall_summary(r->plan, cause->package, "install it again with this Python"),
                           installation_again(r->plan, cause->package, NULL, NULL));
    else
        offer(r, finding, "build it again with this Python", NULL);
    advise_against(r, finding, "renaming the file: its code is for the other Python, and would crash");
}
