/* Remedies that change what the search finds: library-off-path and library-shadowed. */
#include "binary/soname.h"
#include "python/naming.h"
#include "remedy/offers.h"

static const char *search_variable(const struct plan *plan)
{
    enum loader_kind kind = plan_loader(plan)->kind;
    return kind == LOADER_WINDOWS ? "PATH" : kind == LOADER_DYLD ? "DYLD_LIBRARY_PATH" : "LD_LIBRARY_PATH";
}

/* A directory with its own libtinfo or OpenSSL breaks the shell, ssh and git once it is exported. */
static bool hides_system_libraries(const struct remedy *r, names directories)
{
    vec_each (directory, directories) {
        names listing = fs_list(r->fs, *directory);
        vec_each (name, listing)
            if (soname_is_library(*name) && !vendor_product(r->machine, *name) &&
                str_among(soname_stem(*name), "libtinfo libtinfow libncursesw libssl libcrypto libffi libstdc++ libz "
                                              "libcurl libc libreadline libkrb5"))
                return true;
    }
    return false;
}

/* What starts the program that was checked. */
static const char *start_command(const struct remedy *r)
{
    const struct target *target = r->plan->targets.len ? r->plan->targets.items : &(struct target){0};
    if (!r->plan->python)
        return target->kind == TARGET_PROGRAM ? shell_word(r->plan, target->name) : "";
    const char *python = shell_word(r->plan, r->plan->python->executable);
    return target->kind == TARGET_SCRIPT ? text_format(r->arena, "%s %s", python, shell_word(r->plan, target->name))
                                         : python;
}

static void offer_search_path(const struct remedy *r, struct finding *finding, substitute_list cure)
{
    const char *variable = search_variable(r->plan), *old = environment_nonempty(r->plan->environment, variable);
    names directories = cure_directories(r, cure);
    const char *added = names_join(r->arena, directories, ":");
    if (!directories.len || !cures_with(r, finding, variable, old ? text_format(r->arena, "%s:%s", added, old) : added))
        return;
    const char *setting =
        text_format(r->arena, "%s=%s${%s:+:$%s}", variable, shell_word(r->plan, added), variable, variable);
    const char *program = start_command(r);
    if (!hides_system_libraries(r, directories) || !*program)
        offer(r, finding, "set this wherever the program is started", text_format(r->arena, "export %s", setting))
            ->verified = true;
    else
        offer(r, finding, "start it like this; exported, that directory would break other programs",
              text_format(r->arena, "%s %s", setting, program))
            ->verified = true;
}

void offer_without_entry(const struct remedy *r, struct finding *finding, const char *entry)
{
    const char *variable = search_variable(r->plan);
    const char *list = entry ? variable_without(r->plan, variable, entry) : NULL;
    if (!entry || text_eq(list, environment_get(r->plan->environment, variable)) ||
        (finding->cause->problems.len && !cures_with(r, finding, variable, list)))
        return;
    offer(r, finding,
          text_format(r->arena, "take %s out of %s, here and where it is set",
                      *entry ? fs_spelt(r->fs, entry) : "the empty entry", variable),
          shell_set(r->plan, variable, list))
        ->verified = finding->cause->problems.len;
}

void offer_preload(const struct remedy *r, struct finding *finding, const char *summary, const char *path)
{
    const char *old = environment_nonempty(r->plan->environment, "LD_PRELOAD");
    const char *list = old ? text_format(r->arena, "%s:%s", path, old) : path;
    offer(r, finding, summary, text_format(r->arena, "LD_PRELOAD=%s %s", shell_word(r->plan, list), start_command(r)))
        ->verified = cures_with(r, finding, "LD_PRELOAD", list);
}

/* True if the system has its own remedies for a search that goes wrong. */
static bool offer_outside_linux(const struct remedy *r, struct finding *finding, substitute_list cure)
{
    if (run_on_windows(r->run))
        offer_windows_search(r, finding, cure);
    else if (on_macos(r))
        offer_macos_search(r, finding, cure);
    return run_on_windows(r->run) || on_macos(r);
}

static void offer_linux_search(const struct remedy *r, struct finding *finding, substitute_list cure)
{
    offer_preload_rule_of(r, finding, cure);
    offer_search_path(r, finding, cure);
    offer_system_packages(r, finding, (names){0});
    if (!finding->fixes.len && cure.len)
        offer(r, finding,
              text_format(r->arena, "reinstall what %s belongs to, so that it has its proper name and place",
                          cure.items[0].path),
              NULL);
    advise_against(r, finding,
                   "copying the files into a system directory: they go stale there, and other programs pick them up");
}

static bool cures_first(const struct remedy *r, const struct finding *finding, const char *module)
{
    struct plan plan = *r->plan;
    plan.replays = (replay_list){0};
    /* A problem that only a trial has seen is gone from any scan. */
    if (text_eq(plan.targets.items[0].name, module) ||
        (r->plan->replays.len && what_if_cures(r->prover, plan, finding->cause->problems)))
        return false;
    plan.targets = (target_list){0};
    vec_push(r->arena, &plan.targets, {.kind = TARGET_MODULE, .name = module});
    vec_each (target, r->plan->targets)
        vec_push(r->arena, &plan.targets, *target);
    return what_if_cures(r->prover, plan, finding->cause->problems);
}

/* The package that holds the right copy loads it, and so does the affected package if it comes before the others. */
static void offer_order(const struct remedy *r, struct finding *finding, substitute_list cure)
{
    if (!r->plan->python || !r->plan->targets.len || !cure.len || !finding->cause->problems.len ||
        finding->at_first_use)
        return;
    const struct package *holder = packages_distribution(r->plan->packages, cure.items[0].path);
    const struct import *affected = finding->cause->problems.items[0]->step->at.module;
    names modules = holder && !vendor_has_wheel(holder->key)
                        ? package_modules(r->plan->python, (struct package *)holder)
                        : (names){0};
    modules.len = modules.len > 1 ? 1 : modules.len;
    if (finding->code == CODE_LIBRARY_SHADOWED && affected && !import_is_users(affected))
        names_add_once(r->arena, &modules, module_top_name(r->arena, affected->name));
    vec_each (module, modules)
        if (cures_first(r, finding, *module)) {
            offer(r, finding, text_format(r->arena, "put `import %s` first, before the other imports", *module), NULL)
                ->verified = true;
            return;
        }
}

void remedy_library_off_path(const struct remedy *r, struct finding *finding, const struct stray_library *cause)
{
    if (cause->variable) {
        offer(r, finding, "set this wherever the program is started",
              shell_set(r->plan, cause->variable, cause->cure.items[0].path));
        return;
    }
    if (cause->stale_cache)
        offer_as_root(r, finding, "have the system's list of libraries made again", "ldconfig");
    offer_order(r, finding, cause->cure);
    if (!offer_outside_linux(r, finding, cause->cure))
        offer_linux_search(r, finding, cause->cure);
    if (cause->call)
        offer(r, finding, text_format(r->arena, "call %s before making a session", cause->call), NULL);
}

void remedy_library_shadowed(const struct remedy *r, struct finding *finding, const struct shadowed_library *cause)
{
    substitute_list cure = cause->rival.cure;
    if (offer_outside_linux(r, finding, cure))
        return;
    if (cause->other_preloads) {
        offer(r, finding, "take it out of LD_PRELOAD, here and where that is set",
              shell_set(r->plan, "LD_PRELOAD", *cause->other_preloads ? cause->other_preloads : NULL))
            ->verified = true;
        return;
    }
    offer_without_entry(r, finding, cause->rival.entry);
    bool by_variable = finding->fixes.len;
    if (!by_variable)
        offer_order(r, finding, cure);
    offer_preload_rule_of(r, finding, cure);
    if (!by_variable)
        offer_search_path(r, finding, cure);
    if (!finding->fixes.len && cure.len)
        offer_preload(r, finding, "start it with the right one loaded first", cure.items[0].path);
    advise_against(
        r, finding,
        "deleting the other copy, or adding more directories to the search path: other programs depend on both");
}
