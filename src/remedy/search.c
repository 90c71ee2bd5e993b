/* Remedies that change what the search finds: library-off-path and library-shadowed. */
#include "binary/soname.h"
#include "remedy/remedy.h"

static const char *search_variable(const struct plan *plan)
{
    enum loader_kind kind = plan_loader(plan)->kind;
    return kind == LOADER_WINDOWS ? "PATH" : kind == LOADER_DYLD ? "DYLD_LIBRARY_PATH" : "LD_LIBRARY_PATH";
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
    names folders = cure_folders(r, finding);
    const char *added = names_join(r->arena, folders, ":");
    if (!folders.len || plan_loader(r->plan)->kind == LOADER_WINDOWS ||
        !cures_with(r, finding, variable, old ? text_format(r->arena, "%s:%s", added, old) : added))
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

void offer_without_entry(const struct remedy *r, struct finding *finding)
{
    const char *entry = finding->cause.entry, *variable = search_variable(r->plan);
    const char *list = entry ? variable_without(r->plan, variable, entry) : NULL;
    if (!entry || text_eq(list, environment_get(r->plan->environment, variable)) ||
        (finding->cause.faults.len && !cures_with(r, finding, variable, list)))
        return;
    finding_offer(r->arena, finding,
                  text_format(r->arena, "take %s out of %s, here and where it is set",
                              *entry ? entry : "the empty entry", variable),
                  shell_set(r->plan, variable, list))
        ->verified = finding->cause.faults.len;
}

void offer_preload(const struct remedy *r, struct finding *finding, const char *summary, const char *path)
{
    const char *old = environment_nonempty(r->plan->environment, "LD_PRELOAD");
    const char *list = old ? text_format(r->arena, "%s:%s", path, old) : path;
    finding_offer(r->arena, finding, summary, text_format(r->arena, "LD_PRELOAD=%s", shell_word(r->plan, list)))
        ->verified = cures_with(r, finding, "LD_PRELOAD", list);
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
    offer_without_entry(r, finding);
    if (finding->fixes.len == before)
        offer_search_path(r, finding);
    if (!finding->fixes.len && finding->cause.cure.len)
        offer_preload(r, finding,
                      "load the right one first, by putting this before the command that starts the program",
                      finding->cause.cure.items[0].path);
    avoid(r, finding,
          "deleting the other copy, or adding more folders to the search path: other programs depend on both");
}
