/* What is left to do about a wanted package that has no wheel for this machine. */
#include "engine/fixer.h"
#include "install/compiling.h"

/* The errors that `whyload --compile` gives for the framework. */
static finding_list compiler_problems(struct fixer *f, const struct framework *host)
{
    struct request request = request_for(f->request.request, names_of(f->arena, host->module));
    verdict_list verdicts = {0};
    finding_list problems = {0};
    request.compile = true;
    engine_check_targets(f->e, request, &verdicts);
    vec_each (verdict, verdicts)
        vec_each (finding, verdict->findings)
            if ((*finding)->severity == SEVERITY_ERROR && code_about((*finding)->code) == ABOUT_COMPILER)
                vec_push(f->arena, &problems, *finding);
    return problems;
}

static void offer_to_compile(struct fixer *f, struct verdict *verdict, const struct unpublished *wanted)
{
    const struct plan *plan = &f->now.plan;
    struct finding *finding = verdict->findings.items[0];
    const struct source_build *source =
        package_source(plan, wanted->framework, compiling_bindings(plan, wanted->framework, (names){0}));
    const struct framework *host = published_host(plan, wanted->framework);
    if (!source)
        return;
    if (host && !packages_named(plan->packages->python, host->project)) {
        finding_offer(
            f->arena, finding,
            text_format(f->arena, "to compile it, install %s first, and then repeat this command", host->title),
            text_format(f->arena, "whyload install %s", host->project));
        return;
    }
    finding_list problems = host ? compiler_problems(f, host) : (finding_list){0};
    vec_each (problem, problems)
        vec_push(f->arena, &verdict->findings, *problem);
    if (problems.len)
        finding_offer(f->arena, finding, "to compile it, fix the compiler as shown below, and then repeat this command",
                      NULL);
    else
        finding_offer(f->arena, finding,
                      host ? "compile it for this GPU; the compilers have passed whyload's check"
                           : text_format(f->arena, "compile it for this GPU, which needs %s and a C++ compiler",
                                         hardware_vendor(plan->machine)->toolkit),
                      NULL)
            ->commands = compiling_commands(plan, source, names_of(f->arena, wanted->requirement), false);
}

bool fixer_offer_builds(struct fixer *f, struct verdict *verdict)
{
    const struct unpublished *wanted = &f->planner.unpublished;
    struct finding *finding = verdict->findings.items[0];
    size_t before = finding->fixes.len;
    if (!wanted->framework)
        return false;
    const char *again = text_format(f->arena, "whyload install %s", shell_word(&f->now.plan, wanted->requirement));
    if (wanted->other_host)
        finding_offer(f->arena, finding,
                      text_format(f->arena,
                                  "its authors have no build for the installed %s; move to a version that has one",
                                  published_host(&f->now.plan, wanted->framework)->title),
                      text_format(f->arena, "%s %s", again, shell_word(&f->now.plan, wanted->other_host)));
    if (wanted->unasked)
        finding_offer(
            f->arena, finding,
            text_format(f->arena, "its authors publish builds at %s; this asks before it looks there", wanted->unasked),
            again);
    offer_to_compile(f, verdict, wanted);
    return finding->fixes.len > before;
}
