/* What is left to do about a wanted package that has no wheel for this machine. */
#include "engine/fixer.h"
#include "install/compiling.h"
#include "launch/privacy.h"
#include "plan/bounds.h"

static const char *command_for(struct fixer *f, const char *command, names words)
{
    return text_format(f->arena, "whyload %s%s", command,
                       repeat_arguments(f->e->machine->fs, f->e->choice, request_for(f->request.request, words)));
}

static void add_option(struct fixer *f, names *words, const char *option, names values)
{
    vec_each (value, values) {
        vec_push(f->arena, words, option);
        vec_push(f->arena, words, *value);
    }
}

/* With all that the user asked for, and with one more word unless that is NULL. */
static const char *command_again(struct fixer *f, const char *command, const char *more)
{
    names words = {0};
    vec_each (word, f->typed)
        vec_push(f->arena, &words, text_has(*word, "://") && !url_may_be_shown(*word) ? "ADDRESS" : *word);
    if (more)
        vec_push(f->arena, &words, more);
    add_option(f, &words, "-r", f->request.files);
    add_option(f, &words, "--keep", f->request.keep);
    if (f->request.output && text_eq(command, f->command))
        add_option(f, &words, "-o", names_of(f->arena, f->request.output));
    if (f->request.may_build)
        vec_push(f->arena, &words, "--build");
    return command_for(f, command, words);
}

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
            command_for(f, "install", names_of(f->arena, host->project)));
        return;
    }
    finding_list problems = host ? compiler_problems(f, host) : (finding_list){0};
    size_t before = verdict->findings.len;
    names commands = {0};
    vec_each (problem, problems) {
        const struct cause *cause = (*problem)->cause;
        if (cause->code == CODE_COMPILER_UNFIT && cause->compiler_unfit.need == NEED_SETTING &&
            cause->compiler_unfit.value && !cause->compiler_unfit.also)
            vec_push(f->arena, &commands, shell_set(plan, cause->compiler_unfit.variable, cause->compiler_unfit.value));
        else
            vec_push(f->arena, &verdict->findings, *problem);
    }
    names built = compiling_commands(plan, source, names_of(f->arena, wanted->requirement), false);
    vec_each (command, built)
        names_add_once(f->arena, &commands, *command);
    if (verdict->findings.len > before)
        finding_offer(f->arena, finding, "to compile it, fix the compiler as shown below, and then repeat this command",
                      NULL);
    else
        finding_offer(f->arena, finding,
                      host ? "compile it for this GPU; the compilers have passed whyload's check"
                           : text_format(f->arena, "compile it for this GPU, which needs %s and a C++ compiler",
                                         hardware_vendor(plan->machine)->toolkit),
                      NULL)
            ->commands = commands;
}

/* False if the package's file has no way. */
static bool offer_builds(struct fixer *f, struct verdict *verdict)
{
    const struct unpublished *wanted = &f->planner.unpublished;
    struct finding *finding = verdict->findings.items[0];
    size_t before = finding->fixes.len;
    if (!wanted->framework)
        return false;
    if (wanted->other_host)
        finding_offer(f->arena, finding,
                      text_format(f->arena,
                                  "its authors have no build for the installed %s; move to a version that has one",
                                  published_host(&f->now.plan, wanted->framework)->title),
                      command_again(f, "install", wanted->other_host));
    if (wanted->unasked)
        finding_offer(
            f->arena, finding,
            text_format(f->arena, "its authors publish builds at %s; this asks before it looks there", wanted->unasked),
            command_again(f, "install", NULL));
    offer_to_compile(f, verdict, wanted);
    return finding->fixes.len > before;
}

/* `asked` is the user's own requirement on the package, or NULL where another package brings it. */
static void offer_nearest(struct fixer *f, struct finding *finding, const struct requirement *asked, bool has_source)
{
    struct install_session *session = f->planner.session;
    const char *key = f->refusal.subject, *elsewhere = asked ? installer_wheels_elsewhere(session, asked) : NULL;
    names others = asked ? installer_versions(session, key).versions : (names){0};
    if (elsewhere)
        finding_offer(f->arena, finding,
                      text_format(f->arena, "use an environment that it has a wheel for: %s", elsewhere), NULL);
    if (has_source && names_has(&f->declined, key))
        finding_offer(f->arena, finding, "build it from source, which runs its code and may need a compiler",
                      command_again(f, f->command, "--build"));
    else if (has_source || f->refusal.needs_build)
        finding_offer(f->arena, finding, "build it from source with your installer", NULL);
    if (others.len)
        finding_offer(f->arena, finding,
                      text_format(f->arena, "take a version that has a wheel here: %s has them from %s to %s", key,
                                  others.items[0], vec_last(others)),
                      NULL);
    if (!finding->fixes.len)
        finding_offer(f->arena, finding, "check the spelling and the index, or use another Python", NULL);
}

void fixer_offer_wheels(struct fixer *f, struct verdict *verdict)
{
    struct finding *finding = verdict->findings.items[0];
    struct requirement asked;
    const char *key = f->refusal.subject;
    bool is_asked = key && requirements_name(f->arena, f->planner.wanted.requirements, key, &asked) && !asked.url,
         has_source = key && (names_has(&f->declined, key) || installer_could_build(f->planner.session, &f->refusal));
    bool has_wheels = (is_asked || has_source) && installer_versions(f->planner.session, key).versions.len;
    /* Where a wheel would do, another package's requirement has ruled it out, and the installer's words say which. */
    if (is_asked ? (has_source || has_wheels) && !installer_newest_wheel(f->planner.session, &asked)
                 : has_source && !has_wheels)
        finding->message = text_format(f->arena, "%s%s has no wheel for Python %s on this system%s",
                                       is_asked ? requirement_bounds(f->arena, &asked) : key,
                                       is_asked ? "" : ", which another package requires,", f->now.plan.python->series,
                                       has_source ? ", only its source" : "");
    if (!offer_builds(f, verdict))
        offer_nearest(f, finding, is_asked ? &asked : NULL, has_source);
}
