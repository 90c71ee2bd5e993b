/* Remedies for macOS. */
#include "loader/dyld.h"
#include "machine/apple/mac.h"
#include "machine/suites.h"
#include "remedy/desktop.h"

/* Any edit breaks a signature, and on Arm a file with a broken one ends the process. NULL `options` only signs. */
static void add_edit(const struct remedy *r, struct fix *fix, const char *path, const char *options)
{
    const struct image *image = image_open(&r->machine->images, path);
    const char *file = shell_word(r->plan, path);
    if (options)
        vec_push(r->arena, &fix->commands, text_format(r->arena, "install_name_tool %s %s", options, file));
    if (!options || (image && image->macho && image->macho->has_signature))
        vec_push(r->arena, &fix->commands, text_format(r->arena, "codesign --force --sign - %s", file));
    fix->needs_root |= !fs_may_write(r->fs, path);
}

static void offer_edit(const struct remedy *r, struct finding *finding, const char *summary, const char *path,
                       const char *options)
{
    add_edit(r, offer(r, finding, summary, NULL), path, options);
}

static void offer_install_names(const struct remedy *r, struct finding *finding, substitute_list cure)
{
    struct fix *fix = NULL;
    vec_each (substitute, cure)
        vec_each (object, r->run->process->objects)
            vec_each (need, (*object)->needs) {
                if (!text_eq((*need)->name, substitute->name) || (*need)->dispensable)
                    continue;
                fix = fix ? fix
                          : offer(r, finding, "write the library's real path into the file; a reinstall undoes this",
                                  NULL);
                add_edit(r, fix, (*object)->image->file->path,
                         text_format(r->arena, "-change %s %s", shell_word(r->plan, substitute->name),
                                     shell_word(r->plan, substitute->path)));
            }
}

/* DYLD_LIBRARY_PATH would put the whole directory ahead of the system's own libraries. */
static void offer_fallback_path(const struct remedy *r, struct finding *finding, substitute_list cure)
{
    static const char variable[] = "DYLD_FALLBACK_LIBRARY_PATH";
    const char *old = environment_nonempty(r->plan->environment, variable);
    names directories = cure_directories(r, cure);
    vec_push(r->arena, &directories, old ? old : "/usr/local/lib:/usr/lib");
    const char *list = names_join(r->arena, directories, ":");
    if (cures_with(r, finding, variable, list))
        offer(r, finding,
              dyld_at_least(r->run->process->loader, "10.11")
                  ? "set this where Python is started; it is lost on the way through /bin/sh or /usr/bin/env"
                  : "set this wherever the program is started",
              shell_set(r->plan, variable, list))
            ->verified = true;
}

void offer_macos_search(const struct remedy *r, struct finding *finding, substitute_list cure)
{
    offer_preload_rule_of(r, finding, cure);
    offer_install_names(r, finding, cure);
    offer_fallback_path(r, finding, cure);
    advise_against(r, finding,
                   "copying the library into /usr/local/lib: it goes stale there, and other programs pick it up");
}

static void offer_native_python(const struct remedy *r, struct finding *finding)
{
    const struct python *python = r->plan->python;
    const char *beside = shell_word(r->plan, python->virtual_environment || python->conda
                                                 ? text_format(r->arena, "%s-arm64", python->prefix)
                                                 : "venv-arm64");
    offer(r, finding, "make a new environment with a Python for Apple silicon, and install the packages there",
          python->conda ? text_format(r->arena, "CONDA_SUBDIR=osx-arm64 %s create -c conda-forge -p %s python=%s pip",
                                      conda_program(r->plan), beside, python->series)
                        : text_format(r->arena, "uv venv --seed --python cpython-%s-macos-aarch64-none %s",
                                      python->series, beside));
}

/* Apple silicon can have two Homebrews, each with libraries for one processor, and `brew` may be either. */
struct fix *offer_brew(const struct remedy *r, struct finding *finding, const char *summary, const char *formula)
{
    bool translated = mac_translates(r->machine, r->run->process->loader->native),
         has_intel = fs_exists(r->fs, "/usr/local/bin/brew");
    const char *brew = translated                                       ? "arch -x86_64 /usr/local/bin/brew"
                       : has_intel && mac_has_apple_silicon(r->machine) ? "/opt/homebrew/bin/brew"
                                                                        : "brew";
    if (translated && !has_intel && r->plan->python)
        offer_native_python(r, finding);
    if (translated)
        summary = text_format(r->arena, "%s; this Python runs under Rosetta, so %s", summary,
                              has_intel ? "use the Homebrew for Intel" : "first install the Homebrew for Intel");
    return offer(r, finding, summary, text_format(r->arena, "%s install %s", brew, shell_word(r->plan, formula)));
}

static bool offer_formula(const struct remedy *r, struct finding *finding)
{
    const struct need *need = finding->cause->problems.len ? finding->cause->problems.items[0]->failure->need : NULL;
    const char *home =
        r->run->process->loader->native->macho->cpu == MACHO_ARM64 ? "/opt/homebrew/opt/" : "/usr/local/opt/";
    if (!need)
        return false;
    vec_each (attempt, need->attempts) {
        struct str rest = text_starts(attempt->path, home) ? str_of(attempt->path + strlen(home)) : (struct str){0};
        if (!rest.len || attempt->outcome != OUTCOME_ABSENT)
            continue;
        offer_brew(r, finding, "install it with Homebrew, where it is looked for",
                   text_copy(r->arena, str_cut(&rest, '/')));
        return true;
    }
    return false;
}

void offer_macos_library(const struct remedy *r, struct finding *finding, const struct absent_library *cause)
{
    const char *formula = row_get(suite_of(r->machine, finding->libraries.items[0]), "brew");
    if (offer_suite(r, finding) || offer_formula(r, finding))
        return;
    if (formula && mac_translates(r->machine, r->run->process->loader->native))
        offer_brew(r, finding, "install it with Homebrew", formula);
    else
        offer_ways_to_library(r, finding, cause->also);
}

/* An installer takes the wheel that fits the system it runs on, so these files were put here from elsewhere. */
static void offer_for_this_mac(const struct remedy *r, struct finding *finding, const char *path, const char *what)
{
    const struct package *owner = packages_owner(r->plan->packages, path);
    if (owner)
        offer_installation(
            r, finding, text_format(r->arena, "reinstall %s on this Mac, if it has a build for %s", owner->name, what),
            installation_again(r->plan, owner, NULL, NULL));
    else
        offer(r, finding, text_format(r->arena, "replace %s with a build for %s", path_name(path), what), NULL);
}

bool offer_macos_repair(const struct remedy *r, struct finding *finding, const struct unusable_library *cause)
{
    if (cause->flaw == FLAW_TRANSLATED) {
        offer_native_python(r, finding);
        if (finding->cause->problems.len)
            offer_for_this_mac(r, finding, cause->path, "Intel Macs");
        return true;
    }
    if (cause->least_system) {
        offer_for_this_mac(r, finding, cause->path,
                           text_format(r->arena, "macOS %s", r->run->process->loader->version));
        offer(r, finding, text_format(r->arena, "update macOS to %s or later", cause->least_system), NULL)->needs_root =
            true;
        return true;
    }
    const struct image *image = image_open(&r->machine->images, cause->path);
    if (!image || !image->macho)
        return false;
    if (!finding->cause->problems.len)
        offer_edit(r, finding, "upgrade the package that holds the file, or remove the repeated RPATH", cause->path,
                   text_format(r->arena, "-delete_rpath %s", shell_word(r->plan, cause->repeated_run_path)));
    else if (!image_same_processor(image, r->run->process->loader->native))
        return offer_formula(r, finding);
    else if (!image->macho->has_signature && image->macho->cpu == MACHO_ARM64)
        offer_edit(r, finding, "sign the file; no certificate is needed", cause->path, NULL);
    return finding->fixes.len;
}
