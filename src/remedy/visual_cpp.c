/* Getting a current Visual C++ runtime into the process: the ways without an administrator first. */
#include "diagnose/copies.h"
#include "loader/windows.h"
#include "remedy/desktop.h"

static const char *version_of(const struct remedy *r, const char *path)
{
    const struct image *image = image_open(&r->machine->images, path);
    return image && image->pe && image_same_processor(image, r->run->process->loader->native)
               ? pe_file_version(r->arena, image->pe)
               : NULL;
}

static bool has_current(const struct remedy *r, const char *directory, names libraries)
{
    vec_each (name, libraries) {
        const char *version = version_of(r, path_join(r->arena, directory, *name));
        if (!version || version_compare(version, VISUAL_CPP_LEAST) < 0)
            return false;
    }
    return true;
}

/*
 * The system's own, or else the newest that this environment holds. The parts must be of one version, so they come from
 * one directory. Another program's private copy may go at any time.
 */
static const char *current_directory(const struct remedy *r, names libraries)
{
    const char *system = windows_of(r->run->process)->system_directory, *best = NULL;
    if (has_current(r, system, libraries))
        return system;
    names copies = copies_fit(r->run, text_lower(r->arena, libraries.items[0]), NULL, NULL);
    vec_each (copy, copies)
        if (path_below(*copy, r->plan->python->prefix) && has_current(r, path_directory(r->arena, *copy), libraries) &&
            (!best || version_compare(version_of(r, *copy), version_of(r, best)) > 0))
            best = *copy;
    return best ? path_directory(r->arena, best) : NULL;
}

/* Windows uses whichever DLL of a name came first, and any import may bring the old one, so the rule acts at the start.
 */
static void offer_current_copy(const struct remedy *r, struct finding *finding)
{
    const char *directory = r->plan->python && r->fix_command ? current_directory(r, finding->libraries) : NULL;
    if (!directory)
        return;
    struct preload_rule *rule = new_preload_rule(r, finding);
    rule->package = rule->version = rule->build = NULL;
    vec_each (name, finding->libraries)
        vec_push(r->arena, &rule->libraries, fs_real_directory(r->fs, path_join(r->arena, directory, *name)));
    offer_preload_rule(
        r, finding, rule,
        text_format(r->arena, "preload the current runtime from %s in this Python", fs_spelt(r->fs, directory)));
}

static void offer_redistributable(const struct remedy *r, struct finding *finding)
{
    uint16_t machine = r->run->process->loader->native->pe->machine;
    offer(r, finding, "install Microsoft's current Visual C++ Redistributable",
          text_format(r->arena, "winget install Microsoft.VCRedist.2015+.%s",
                      machine == PE_ARM64  ? "arm64"
                      : machine == PE_I386 ? "x86"
                                           : "x64"))
        ->needs_root = true;
}

void offer_visual_cpp(const struct remedy *r, struct finding *finding, const char *old)
{
    const struct python *python = r->plan->python;
    const char *system = windows_of(r->run->process)->system_directory;
    bool in_wheel = text_has(old, "-packages/"), private = old && !path_below(old, system),
         system_current = has_current(r, system, finding->libraries);
    if (python && python->conda && !in_wheel && (!private || path_below(old, python->prefix)))
        offer_installation(r, finding, "install the current runtime into this environment",
                           installation_of_conda(r->plan, names_of(r->arena, "vc14_runtime>=" VISUAL_CPP_LEAST)));
    offer_current_copy(r, finding);
    if (!system_current)
        offer_redistributable(r, finding);
    if (private)
        offer(r, finding,
              text_format(r->arena, "rename the old copy, so that Windows' own is used%s",
                          in_wheel ? "; a reinstall brings it back" : ""),
              text_format(r->arena, "ren %s %s.old", shell_word(r->plan, old), path_name(old)))
            ->follows = !system_current;
    else if (python && !python->conda)
        offer(r, finding, "without an administrator: the third-party package msvc-runtime holds Microsoft's files",
              NULL);
}
