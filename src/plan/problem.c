#include "plan/problem.h"

#include "install/commands.h"
#include "result/one_cause.h"

static const char *kept(struct arena *arena, const char *text)
{
    return text ? text_copy(arena, str_of(text)) : NULL;
}

const char *target_id(struct arena *arena, const struct plan *plan)
{
    names words = {0};
    vec_each (target, plan->targets)
        names_add_once(arena, &words, target->package ? target->package->key : target->name);
    return kept(arena, names_join(arena, words, ", "));
}

const char *rule_id(struct arena *arena, const struct fix *fix)
{
    const struct preload_rule *rule = fix->rule ? fix->rule : fix->drops;
    if (!rule)
        return NULL;
    return text_format(arena, "%s %s; %s; %s; %s", fix->rule ? "add" : "drop", names_join(arena, rule->triggers, " "),
                       names_join(arena, rule->libraries, " "), names_join(arena, rule->directories, " "),
                       rule->compiler_data ? rule->compiler_data : "");
}

static bool has_rule_first(struct arena *arena, const struct finding *finding, names spent_rules)
{
    vec_each (fix, finding->fixes) {
        if (rule_id(arena, fix) && !names_has(&spent_rules, rule_id(arena, fix)))
            return true;
        if (fix->installation && !fix->installation->by_hand)
            return false;
    }
    return false;
}

/* Versions and addresses in an error's text change from one trial to the next. */
static const char *without_numbers(struct arena *arena, const char *text)
{
    struct buffer plain = {.arena = arena};
    for (; text && *text && *text != '/'; text++)
        if (!is_digit(*text) && *text != '.')
            buffer_put(&plain, *text);
    return buffer_text(&plain);
}

static const char *error_in(const struct trial *trial)
{
    for (size_t i = 0; trial && i < trial->tasks.len; i++)
        if (trial->tasks.items[i].state > TASK_PASSED)
            return trial->tasks.items[i].error;
    return NULL;
}

static const char *key_of(struct arena *arena, const struct finding *finding, const struct trial *trial)
{
    const struct cause *cause = finding->cause;
    if (cause && cause->code == CODE_PACKAGE_MISMATCH) {
        struct lack wanted = cause->package_mismatch.wanted;
        const char *name = wanted.name ? wanted.name : wanted.module;
        return name ? text_format(arena, "%s %s", finding->key, name) : kept(arena, finding->key);
    }
    if (error_in(trial) && (!cause || cause->code == CODE_IMPORT_FAILED))
        return text_format(arena, "%s %s", code_name(finding->code), without_numbers(arena, error_in(trial)));
    return kept(arena, finding->key);
}

static const char *wanted_name(const struct finding *finding)
{
    const struct cause *cause = finding->cause;
    struct lack lack =
        cause && cause->code == CODE_PACKAGE_MISMATCH ? cause->package_mismatch.wanted : (struct lack){0};
    const char *name = !lack.kind ? NULL : lack.name ? lack.name : lack.module;
    return text_has(name, ".") ? strrchr(name, '.') + 1 : name;
}

static const char *package_of_target(struct arena *arena, const struct diagnosis *d)
{
    const struct target *target = d->plan->targets.items;
    const struct import *module = target ? log_module(&d->run->log, target->name) : NULL;
    const struct package *package = target && target->package ? target->package
                                    : module ? packages_distribution(d->plan->packages, module->file.path)
                                             : NULL;
    return package ? kept(arena, package->key) : NULL;
}

/* The libraries for a GPU are a large download, which a machine without one does not need. */
static bool is_harmless(const struct diagnosis *d, const struct finding *finding)
{
    bool for_absent_gpu = (finding->code == CODE_LIBRARY_MISSING || finding->code == CODE_LIBRARY_WRONG_VERSION) &&
                          finding->at_first_use && d->uses_gpu &&
                          !hardware_has_gpu(hardware_of(d->machine, d->run->vendor));
    return finding->severity == SEVERITY_WARNING &&
           (for_absent_gpu || (finding->code == CODE_PACKAGE_MISMATCH && finding->doubtful));
}

struct problem problem_of(struct arena *arena, const struct diagnosis *d, const struct finding *finding,
                          const struct trial *trial, names spent_rules)
{
    struct mismatched_pair pair = finding_pair(finding);
    struct problem problem = {
        .key = key_of(arena, finding, trial),
        .target = target_id(arena, d->plan),
        .target_package = package_of_target(arena, d),
        .message = kept(arena, finding->message),
        .error = kept(arena, error_in(trial) ? error_in(trial) : finding->message),
        .importer = pair.importer ? kept(arena, pair.importer->key) : NULL,
        .provider = pair.provider ? kept(arena, pair.provider->key) : NULL,
        .wanted = kept(arena, wanted_name(finding)),
        .code = finding->code,
        .severity = finding->severity,
        .stops_import = finding->stops_import,
        .by_rule = has_rule_first(d->arena, finding, spent_rules),
        .harmless = is_harmless(d, finding),
        .ways = ways_for(arena, d, finding, trial),
    };
    /* A finding that has lost some of its libraries has another key, and yet is nothing new. */
    vec_each (library, finding->libraries)
        vec_push(arena, &problem.aliases, text_format(arena, "%s %s", code_name(finding->code), *library));
    vec_push(arena, &problem.aliases, problem.key);
    return problem;
}

static bool counts(const struct finding *finding)
{
    bool has_order = finding->fixes.len && finding->fixes.items[0].installation && !finding->ignored;
    return finding->severity == SEVERITY_NOTE ? finding->code == CODE_PACKAGES_COLLIDE && has_order
                                              : finding->code != CODE_UNDECIDED;
}

void outlook_add_check(struct arena *arena, struct outlook *outlook, const struct verdict *verdict, names spent_rules)
{
    if (!verdict->diagnosis)
        return;
    names_add_once(arena, &outlook->checked, target_id(arena, verdict->diagnosis->plan));
    if (verdict->gpu == GPU_NONE)
        vec_push(arena, &outlook->off_gpu, target_id(arena, verdict->diagnosis->plan));
    vec_each (finding, verdict->findings) {
        if (!counts(*finding))
            continue;
        vec_push(arena, &outlook->problems, problem_of(arena, verdict->diagnosis, *finding, NULL, spent_rules));
        vec_last(outlook->problems).in_files = true;
    }
}

static bool has_imported(const struct trial *trial)
{
    vec_each (task, trial->tasks)
        if (task_is_import(task) && task->state != TASK_PASSED)
            return false;
    return true;
}

void outlook_add_trial(struct arena *arena, struct outlook *outlook, const struct verdict *verdict,
                       const struct trial *trial, names spent_rules)
{
    const char *target = target_id(arena, verdict->diagnosis->plan);
    struct outlook checked = *outlook;
    outlook->problems = (problem_list){0};
    /* What really stopped the import comes first. */
    for (int seen = 1; seen >= 0; seen--)
        vec_each (finding, verdict->findings) {
            if (!counts(*finding) || seen != ((*finding)->stops_import && !(*finding)->unseen))
                continue;
            struct problem problem = problem_of(arena, verdict->diagnosis, *finding, seen ? trial : NULL, spent_rules);
            problem.in_files = outlook_has(&checked, &problem);
            vec_push(arena, &outlook->problems, problem);
        }
    vec_each (problem, checked.problems)
        if (!text_eq(problem->target, target) || names_has(&checked.tried, target))
            vec_push(arena, &outlook->problems, *problem);
    names_add_once(arena, &outlook->tried, target);
    if (has_imported(trial))
        names_add_once(arena, &outlook->imported, target);
}

bool outlook_has(const struct outlook *outlook, const struct problem *problem)
{
    vec_each (other, outlook->problems)
        if (other->severity <= problem->severity && text_eq(other->key, problem->key) &&
            text_eq(other->target, problem->target))
            return true;
    return false;
}

bool outlook_knows(const struct outlook *outlook, const struct problem *problem)
{
    vec_each (other, outlook->problems)
        if (other->severity <= problem->severity && names_has(&other->aliases, problem->aliases.items[0]))
            return true;
    return false;
}

const struct problem *outlook_stop(const struct outlook *outlook, const char *target)
{
    vec_each (problem, outlook->problems)
        if (problem->stops_import && text_eq(problem->target, target))
            return problem;
    return NULL;
}
