/* Getting a version of a suite such as FFmpeg that fits, on Windows and macOS. Linux has a table of its own. */
#include "machine/suites.h"
#include "remedy/desktop.h"

/* A package may hold a build for each version, and any of them will do. */
static names libraries_that_fit(const struct remedy *r, const struct finding *finding)
{
    names libraries = {0};
    const struct object *needer =
        finding->cause->problems.len ? finding->cause->problems.items[0]->failure->object : NULL;
    names_extend(r->arena, &libraries, finding->libraries);
    vec_each (problem, r->prover->known) {
        const struct failure *failure = (*problem)->failure;
        if (needer && failure->need && failure->object &&
            failure->object->image->file->parent == needer->image->file->parent)
            vec_push(r->arena, &libraries, failure->need->name);
    }
    return libraries;
}

static void offer_winget(const struct remedy *r, struct finding *finding, const struct row *suite, names libraries)
{
    names versions = suite_versions(r->machine, suite, libraries);
    names known = names_words(r->arena, row_get(suite, "winget") ? row_get(suite, "winget") : "");
    const char *command = NULL;
    vec_each (version, versions)
        for (size_t i = 1; i < known.len; i++)
            if (!version_compare_series(known.items[i], *version))
                command = text_format(r->arena, "winget install %s --version %s", known.items[0], known.items[i]);
    struct fix *fix =
        offer(r, finding,
              text_format(r->arena, "install a shared build (one with DLLs) of %s, and open a new terminal",
                          suite_label(r->machine, libraries)),
              command);
    /* Python does not search PATH for DLLs. */
    if (r->fix_command)
        vec_push(r->arena, &fix->commands, r->fix_command);
    advise_against(r, finding, "a static build: it has only the programs, and no DLLs");
}

bool offer_suite(const struct remedy *r, struct finding *finding)
{
    const struct row *suite = suite_of(r->machine, finding->libraries.items[0]);
    names libraries = libraries_that_fit(r, finding),
          versions = suite ? suite_versions(r->machine, suite, libraries) : (names){0};
    if (!versions.len)
        return false;
    const char *title = row_get(suite, "title"), *newest = vec_last(versions);
    if (r->plan->python && r->plan->python->conda && row_get(suite, "conda"))
        offer_installation_and_fix(
            r, finding,
            text_format(r->arena, "install %s %s, with its shared libraries, into this environment", title, newest),
            installation_of_conda(r->plan,
                                  names_of(r->arena, text_format(r->arena, "%s=%s", row_get(suite, "conda"), newest))));
    if (run_on_windows(r->run)) {
        offer_winget(r, finding, suite, libraries);
        return true;
    }
    struct fix *fix = offer_brew(r, finding, text_format(r->arena, "install %s %s with Homebrew", title, newest),
                                 text_format(r->arena, "%s@%s", row_get(suite, "brew"), newest));
    if (r->fix_command)
        vec_push(r->arena, &fix->commands, r->fix_command);
    return true;
}
