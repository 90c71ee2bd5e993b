/* Remedies for Windows. */
#include "loader/windows.h"
#include "remedy/desktop.h"

static void offer_path(const struct remedy *r, struct finding *finding, substitute_list cure)
{
    const char *added = names_join(r->arena, cure_directories(r, cure), ";"),
               *old = environment_get(r->plan->environment, "PATH");
    if (*added && cures_with(r, finding, "PATH", text_format(r->arena, "%s;%s", added, old ? old : "")))
        offer(r, finding, "set this wherever the program is started", shell_prepend(r->plan, "PATH", added))->verified =
            true;
}

static void offer_added_directories(const struct remedy *r, struct finding *finding, substitute_list cure)
{
    names calls = {0}, directories = cure_directories(r, cure);
    vec_each (directory, directories)
        vec_push(r->arena, &calls, text_format(r->arena, "os.add_dll_directory(r\"%s\")", *directory));
    if (calls.len && r->plan->python && python_at_least(r->plan->python, "3.8") &&
        !finding->cause->problems.items[0]->step->mark.later)
        offer(r, finding, text_format(r->arena, "call %s before the import", names_join(r->arena, calls, " and ")),
              NULL);
}

void offer_windows_search(const struct remedy *r, struct finding *finding, substitute_list cure)
{
    offer_preload_rule_of(r, finding, cure);
    if (!finding->cause->problems.len)
        return;
    size_t before = finding->fixes.len;
    offer_path(r, finding, cure);
    if (finding->fixes.len == before && finding->code == CODE_LIBRARY_OFF_PATH)
        offer_added_directories(r, finding, cure);
    if (!finding->fixes.len && cure.len)
        offer(r, finding,
              text_format(r->arena, "load %s before anything else loads the other copy",
                          fs_spelt(r->fs, cure.items[0].path)),
              NULL);
    advise_against(r, finding, "copying DLLs into System32: they go stale there, and other programs pick them up");
}

void offer_windows_library(const struct remedy *r, struct finding *finding, const struct absent_library *cause)
{
    const char *name = finding->libraries.items[0];
    const char *source =
        row_get(table_match(machine_table(r->machine, "dlls"), "name", text_lower(r->arena, name)), "fix");
    if (windows_is_visual_cpp(name))
        offer_visual_cpp(r, finding, cause->too_old);
    else if (vendor_product(r->machine, name))
        remedies_of(vendor_of_library(r->machine, name))->for_absent(r, finding, cause->toolkit);
    else if (!offer_suite(r, finding))
        offer(r, finding,
              source ? source : text_format(r->arena, "install the program or package that provides %s", name), NULL);
    advise_against(r, finding, "renaming another version's DLL, or taking one from a site that offers single DLLs");
}

bool offer_windows_runtime(const struct remedy *r, struct finding *finding)
{
    const struct failure *failure = finding->cause->problems.len ? finding->cause->problems.items[0]->failure : NULL;
    if (!windows_is_visual_cpp(finding->libraries.items[0]))
        return false;
    offer_visual_cpp(r, finding, failure && failure->provider ? failure->provider->path : NULL);
    return true;
}

bool offer_windows_repair(const struct remedy *r, struct finding *finding, const struct unusable_library *cause)
{
    if (cause->flaw != FLAW_UNSIGNED)
        return false;
    offer(r, finding, "if Windows blocks a file, run the program in WSL2", NULL);
    offer(r, finding,
          "turn off Smart App Control, under Windows Security, App & browser control; some versions of Windows cannot "
          "turn it on again",
          NULL)
        ->needs_root = true;
    advise_against(r, finding, "reinstalling the package: most Python packages are not signed");
    return true;
}
