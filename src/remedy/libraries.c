/* Remedies for a library that is absent, or of no use as it is. */
#include "diagnose/providers.h"
#include "machine/system.h"
#include "remedy/offers.h"

/* A build that came from no index cannot be named again, so then the extras' requirements are. */
static void offer_provision(const struct remedy *r, struct finding *finding, const struct provision *provision)
{
    const struct package *package = provision->package;
    bool by_extras = provision->extras.len && is_from_index(r->plan, package),
         of_vendor = vendor_product(r->machine, finding->libraries.items[0]);
    const char *extras = names_join(r->arena, provision->extras, ",");
    names requirements = {0};
    if (by_extras)
        vec_push(r->arena, &requirements, text_format(r->arena, "%s[%s]==%s", package->name, extras, package->version));
    vec_each (requirement, provision->requirements)
        if (!by_extras)
            vec_push(r->arena, &requirements, requirement_text(r->arena, requirement));
    const struct installation *installation = installation_of_wheels(r->plan, requirements, NULL);
    const char *summary = *extras ? text_format(r->arena, "install %s with [%s]", package->name, extras)
                                  : text_format(r->arena, "install what %s requires", package->name);
    if (of_vendor)
        offer_installation_and_fix(r, finding, summary, installation);
    else
        offer_installation(r, finding, summary, installation);
}

/* A vendor's remedy already keeps to a framework's plain requirements for the toolkit. */
static bool is_of_framework(const struct remedy *r, const struct finding *finding, const struct provision *provision)
{
    const struct build *build = finding->cause->build;
    return build && build->package == provision->package &&
           vendor_is_essential(r->machine, finding->libraries.items[0]);
}

/* True if no other advice is called for. */
static bool offer_provisions(const struct remedy *r, struct finding *finding, const struct provision *provision)
{
    bool of_vendor = vendor_product(r->machine, finding->libraries.items[0]);
    if (!provision || (of_vendor && !provision->extras.len && is_of_framework(r, finding, provision)) ||
        is_from_conda(r->plan, provision->package))
        return false;
    for (const struct provision *each = provision; each; each = each->other)
        offer_provision(r, finding, each);
    return !of_vendor && finding->libraries.len == 1;
}

static void offer_linux_library(const struct remedy *r, struct finding *finding, const struct absent_library *cause)
{
    const char *name = finding->libraries.items[0];
    const struct build *build = finding->cause->build;
    if (cause->unlisted && !offer_system_packages(r, finding, cause->also))
        offer_as_root(r, finding,
                      text_format(r->arena, "add %s to a file in /etc/ld.so.conf.d, and then update the list",
                                  path_directory(r->arena, cause->unlisted)),
                      "ldconfig");
    if (cause->unlisted)
        return;
    if (vendor_product(r->machine, name))
        remedies_of(vendor_of_library(r->machine, name))->for_absent(r, finding, cause->toolkit);
    else if (build && build->package && build->framework->variants && text_starts(name, build->framework->variants))
        offer_installation(r, finding, "upgrade to a version that has this build",
                           installation_later(r->plan, build->package, NULL));
    else
        offer_ways_to_library(r, finding, cause->also);
}

void remedy_library_missing(const struct remedy *r, struct finding *finding, const struct absent_library *cause)
{
    if (offer_provisions(r, finding, cause->provision))
        return;
    offer_provider(r, finding);
    if (run_on_windows(r->run))
        offer_windows_library(r, finding, cause);
    else if (on_macos(r))
        offer_macos_library(r, finding, cause);
    else
        offer_linux_library(r, finding, cause);
}

void remedy_library_wrong_version(const struct remedy *r, struct finding *finding, const struct absent_library *cause)
{
    remedy_library_missing(r, finding, cause);
    if (!run_on_windows(r->run))
        advise_against(r, finding,
                       "linking or copying another version under that name: the two are not binary compatible");
}

void remedy_library_unusable(const struct remedy *r, struct finding *finding, const struct unusable_library *cause)
{
    const struct package *owner = packages_owner(r->plan->packages, cause->path);
    if (on_macos(r) ? offer_macos_repair(r, finding, cause) : offer_windows_repair(r, finding, cause))
        return;
    if (cause->flaw != FLAW_IN_FILE) {
        offer(r, finding,
              cause->flaw == FLAW_NO_EXECUTION ? "move the environment to a disk that allows execution"
                                               : "ask its owner to make it readable",
              NULL);
    } else if (owner) {
        offer_installation(
            r, finding,
            reinstall_summary(r->plan, owner,
                              text_format(r->arena, "reinstall %s, without the cached download", owner->name)),
            installation_again(r->plan, owner, NULL, NULL));
    } else if (!offer_python_again(r, finding, cause->path)) {
        offer_preload_rule_of(r, finding, cause->cure);
        offer(r, finding,
              text_format(r->arena, "replace %s with a complete copy that is built for %s",
                          fs_spelt(r->fs, cause->path), image_processor(r->arena, r->run->process->loader->native)),
              NULL);
    }
}

void remedy_library_mislabelled(const struct remedy *r, struct finding *finding, const struct false_names *cause)
{
    names removal = names_words(r->arena, "rm -i");
    bool system = false;
    if (vendor_product(r->machine, finding->libraries.items[0]))
        remedies_of(vendor_of_library(r->machine, finding->libraries.items[0]))->libraries(r, finding, cause->toolkit);
    names_extend(r->arena, &removal, cause->paths);
    vec_each (path, cause->paths)
        system |= !r->machine->home || !path_below(*path, r->machine->home);
    struct fix *fix =
        offer(r, finding, "once the right version is installed, and only then, remove the wrong links and check again",
              text_format(r->arena, "%s%s", system ? system_as_root(r->machine) : "",
                          quote_command(r->arena, SHELL_POSIX, removal)));
    fix->needs_root = system;
    fix->follows = true;
    advise_against(r, finding, "removing them first: other programs may rely on them until the right version is there");
}
