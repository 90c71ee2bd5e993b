/* `install` and `advise`: the planner with new requirements. */
#include "engine/fixer.h"
#include "install/requirements_file.h"
#include "plan/bounds.h"

static const char *read_requirements(struct fixer *f, struct requirement_lines *read)
{
    struct fs *fs = f->e->machine->fs;
    const char *problem = NULL;
    vec_each (word, f->request.request.targets)
        problem = problem ? problem : requirements_add(fs, read, *word, fs->cwd);
    vec_each (file, f->request.files)
        problem = problem ? problem : requirements_read(fs, read, *file);
    if (!problem && read->sources.len)
        return text_format(f->arena,
                           "%s would have to be built from a directory, an archive or a repository; install the other "
                           "requirements first, and then that with pip",
                           text_list(f->arena, read->sources, 3));
    return problem ? problem : read->lines.len ? NULL : "name what to install, or give a requirements file with -r";
}

/* A wheel's file name begins with that of its package. */
static const char *key_in(struct arena *arena, const char *line)
{
    struct requirement named;
    if (requirement_parse(arena, line, &named) && (named.url || !text_ends(named.name, ".whl")))
        return named.key;
    struct str file = str_of(path_name(line));
    return str_has(file, ".whl") ? package_key(arena, text_copy(arena, str_cut(&file, '-'))) : NULL;
}

static bool begin(struct fixer *f, const char *command)
{
    struct requirement_lines read = {.environment = f->e->own};
    if (f->e->choice.root)
        return engine_refuse(f->e, "%s starts the installer, so run it on that machine itself", command);
    const char *problem = read_requirements(f, &read);
    if (problem)
        return engine_refuse(f->e, "%s", problem);
    vec_each (line, read.lines) {
        const char *key = key_in(f->arena, *line);
        if (!key)
            return engine_refuse(f->e, "'%s' is no requirement", text_has(*line, "://") ? "an address" : *line);
        names_add_once(f->arena, &f->planner.requested, key);
    }
    f->planner.wanted = (struct order){
        .requirements = read.lines, .options = read.options, .asked = f->planner.requested, .hold = HOLD_NONE};
    f->command = command;
    f->typed = f->request.request.targets;
    f->request.may_install = true;
    f->request.request.targets = (names){0};
    return fixer_begin(f);
}

/* The nearest candidate is not installed, so nothing in it can be fixed or installed again. */
static void drop_repairs(struct finding *finding)
{
    size_t kept = 0;
    vec_each (fix, finding->fixes)
        if (!fix->searches && !(fix->installation && fix->installation->order.reinstalls.len))
            finding->fixes.items[kept++] = *fix;
    finding->fixes.len = kept;
}

static void keep_what_fails(struct fixer *f)
{
    verdict_list failing = {0};
    vec_each (verdict, f->failed) {
        vec_each (finding, verdict->findings)
            drop_repairs(*finding);
        if (!verdicts_ok((verdict_list){verdict, 1, 1}, false))
            vec_push(f->arena, &failing, *verdict);
    }
    if (!failing.len)
        return;
    f->failed = failing;
    names obstacles = names_of(f->arena, "even the nearest versions have the errors below, so nothing is installed");
    names_extend(f->arena, &obstacles, f->planner.obstacles);
    f->planner.obstacles = obstacles;
}

/* The installer's refusal, as a finding. */
static void explain_refusal(struct fixer *f)
{
    const struct resolution *refusal = &f->refusal;
    if (!f->outcome->fulfilled)
        keep_what_fails(f);
    if (f->outcome->fulfilled || (refusal->failure != INSTALL_NO_WHEEL && refusal->failure != INSTALL_CONFLICT)) {
        if (!f->outcome->fulfilled && refusal->obstacle)
            names_add_once(f->arena, &f->planner.obstacles, refusal->obstacle);
        return;
    }
    struct verdict verdict = engine_remark(
        f->now.plan, text_list(f->arena, f->planner.requested, 4),
        refusal->failure == INSTALL_NO_WHEEL ? CAUSE(wheel_missing, 0) : CAUSE(package_mismatch, 0), refusal->obstacle);
    verdict.findings.items[0]->package = refusal->subject;
    if (refusal->failure == INSTALL_NO_WHEEL)
        fixer_offer_wheels(f, &verdict);
    else
        finding_offer(f->arena, verdict.findings.items[0],
                      "loosen one of these requirements, or use an environment of its own", NULL);
    f->failed = (verdict_list){0};
    vec_push(f->arena, &f->failed, verdict);
}

bool engine_install(struct engine *e, struct fix_request request, struct fix_listener listener,
                    struct fix_outcome *outcome)
{
    struct fixer f = {e, e->arena, request, listener, outcome, .runs_code = true};
    if (!begin(&f, "install"))
        return os_interrupted();
    fixer_take_steps(&f);
    explain_refusal(&f);
    fixer_end(&f);
    return true;
}

static void add_needs(const struct plan *plan, const struct package *package, const char *extra, requirement_list *open)
{
    requirement_list all = package_requirements(plan->machine->fs, package);
    vec_each (requirement, all)
        if (marker_holds(plan->python, requirement->marker, extra) == HOLDS)
            vec_push(plan->machine->arena, open, *requirement);
}

/* The packages of `plan` that these requirements bring, by key. */
static names closure_of(const struct plan *plan, names requirements)
{
    struct arena *arena = plan->machine->arena;
    struct map seen = {0};
    requirement_list open = {0};
    names keys = {0};
    struct requirement named;
    vec_each (text, requirements)
        if (requirement_parse(arena, *text, &named) && marker_holds(plan->python, named.marker, NULL) != HOLDS_NOT)
            vec_push(arena, &open, named);
    for (size_t i = 0; i < open.len; i++) {
        named = open.items[i];
        const struct package *package = packages_named(plan->packages->python, named.key);
        if (package && map_add(arena, &seen, named.key)) {
            vec_push(arena, &keys, named.key);
            add_needs(plan, package, NULL, &open);
        }
        vec_each (extra, named.extras)
            if (package && map_add(arena, &seen, text_format(arena, "%s[%s]", named.key, *extra)))
                add_needs(plan, package, *extra, &open);
    }
    return keys;
}

/* The user's own line, for a wheel that is named by a path or an address. */
static const char *line_by_address(struct fixer *f, const char *key)
{
    vec_each (line, f->planner.wanted.requirements)
        if (text_has(*line, ".whl") && text_eq(key_in(f->arena, *line), key))
            return *line;
    return NULL;
}

/* A package's own page serves that package alone. As a second index, uv would take every package that it has from it.
 */
static names lines_for(struct fixer *f, const struct plan *plan, const struct resolution *resolution)
{
    names asked = {0}, lines = {0}, rules = {0};
    names_extend(f->arena, &asked, f->planner.requested);
    names_extend(f->arena, &asked, f->planner.wanted.requirements);
    names_extend(f->arena, &asked, resolution->order.requirements);
    names keys = closure_of(plan, asked);
    names_sort(&keys);
    vec_each (option, f->planner.wanted.options)
        if (!text_starts(*option, "-c ") && !text_starts(*option, "--constraint"))
            vec_push(f->arena, &lines, *option);
    vec_each (key, keys) {
        const char *version = packages_named(plan->packages->python, *key)->version,
                   *index = own_index(plan->machine, *key, version), *own = line_by_address(f, *key);
        const struct move *move = move_of(resolution->moves, *key);
        const char *links = move && move->links ? move->links
                            : index             ? text_format(f->arena, "%s/%s/", index, *key)
                                                : NULL;
        if (links && !own)
            names_add_once(f->arena, &lines, text_format(f->arena, "--find-links %s", links));
        vec_push(f->arena, &rules, own ? own : text_format(f->arena, "%s==%s", *key, version));
    }
    names_extend(f->arena, &lines, rules);
    return lines;
}

bool engine_advise(struct engine *e, struct fix_request request, struct fix_listener listener,
                   struct fix_outcome *outcome)
{
    struct fixer f = {e, e->arena, request, listener, outcome};
    f.request.dry_run = true;
    if (!begin(&f, "advise"))
        return os_interrupted();
    struct solution solution = planner_solve(&f.planner, &f.now.plan, &f.now.outlook, NULL);
    struct plan would_be = f.now.plan;
    f.refusal = solution.resolution;
    outcome->fulfilled = !solution.refused;
    if (solution.staged.len)
        f.failed = f.now.verdicts = fixer_foresee(&f, &solution, &would_be);
    if (outcome->fulfilled) {
        outcome->plan = plan_of_solution(&f, &solution);
        outcome->plan.reaches_others = false;
        if (solution.staged.len || !solution.resolution.moves.len)
            outcome->requirements = lines_for(&f, &would_be, &solution.resolution);
        if (solution.resolution.moves.len)
            listener.show(listener.context, &outcome->plan);
    }
    explain_refusal(&f);
    fixer_end(&f);
    return true;
}
