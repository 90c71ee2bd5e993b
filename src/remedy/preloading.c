/* Working out a preload rule from a cure, and proving it by simulation. */
#include "machine/places.h"
#include "remedy/offers.h"

enum { CHAIN_LIMIT = 256 };

/* A file that the preloaded one finds by itself, from any launcher, needs no preload rule of its own. */
static bool needs_preload_rule(const struct object *object)
{
    const struct need *need = object->first_need;
    if (need->how.via == VIA_RPATH || need->how.via == VIA_RUNPATH)
        return need->how.owner != need->from;
    if (object->image->pe)
        return need->how.via != VIA_DEFAULT && need->how.via != VIA_PRELOAD_RULE && object->load->objects_before;
    if (need->how.via == VIA_DYLD_VARIABLE)
        return true;
    return need->how.via == VIA_WHAT_IF || need->how.via == VIA_LD_LIBRARY_PATH || need->how.via == VIA_PATH;
}

static void add_in_order(const struct remedy *r, struct preload_rule *rule, struct map *seen,
                         const struct object *object, unsigned depth)
{
    const char *path = fs_real_directory(r->fs, fs_absolute(r->fs, object->path));
    if (depth > CHAIN_LIMIT || object->load->request.name == NULL ||
        !map_add(r->arena, seen, text_copy(r->arena, str_of(path))))
        return;
    vec_each (need, object->needs)
        if ((*need)->to && !loader_owns(object_name((*need)->to)) && !vendor_is_driver(r->machine, (*need)->name))
            add_in_order(r, rule, seen, (*need)->to, depth + 1);
    if (needs_preload_rule(object))
        vec_push(r->arena, &rule->libraries, text_copy(r->arena, str_of(path)));
    else if (object->first_need->how.via == VIA_RPATH || object->first_need->how.via == VIA_RUNPATH)
        vec_push(r->arena, &rule->reached, text_copy(r->arena, str_of(path)));
}

/* A namespace, or a package that several distributions fill, as pkgutil and pkg_resources allow. */
static bool is_shared(const struct remedy *r, const char *name)
{
    const struct import *module = log_module(&r->run->log, name);
    if (!module || module->file.kind == MODULE_NAMESPACE || module->file.directories.len > 1)
        return true;
    struct str start = module->file.path ? fs_text(r->fs, module->file.path) : (struct str){0};
    if (str_has(start, "extend_path(") || str_has(start, "declare_namespace("))
        return true;
    size_t owners = 0;
    vec_each (package, r->plan->packages->python)
        owners += module->file.directories.len && package_lists(r->fs, *package, fs_real(r->fs, module->file.path));
    return owners > 1;
}

/* The outermost package that is this one's own, so that its siblings in a namespace are left alone. */
static void add_trigger(const struct remedy *r, struct preload_rule *rule, const char *module)
{
    if (!module || text_eq(module, "__main__"))
        return;
    const char *name = module_top_name(r->arena, module);
    while (module[strlen(name)] && is_shared(r, name))
        name = text_copy(r->arena, (struct str){module, strlen(name) + 1 + strcspn(module + strlen(name) + 1, ".")});
    names_add_once(r->arena, &rule->triggers, name);
}

/* A script's own modules are never run in a trial, so a preload rule that waited for one could not be verified. */
static bool is_part_of_script(const struct remedy *r, const struct import *module)
{
    vec_each (target, r->plan->targets)
        if (target->kind == TARGET_SCRIPT && import_is_users(module))
            return true;
    return false;
}

static void add_triggers_of(const struct remedy *r, struct preload_rule *rule, const struct step *step, bool *at_start)
{
    size_t before = rule->triggers.len;
    const struct import *module = step->at.module;
    if (step->mark.build)
        add_trigger(r, rule, step->mark.build->framework->module);
    else if (module && !module->in_stdlib && !is_part_of_script(r, module))
        add_trigger(r, rule, module->name);
    *at_start |= !before && !rule->triggers.len;
}

/* Anything may load a rival of these, so only start-up is early enough. */
static bool is_everyones(const char *name)
{
    return text_starts(name, "libstdc++") || text_starts(name, "libgomp") || text_starts(name, "libgcc_s") ||
           text_starts(name, "libiomp");
}

static void choose_triggers(const struct remedy *r, const struct finding *finding, struct preload_rule *rule,
                            const struct run *cured)
{
    bool at_start = false;
    vec_each (problem, finding->cause->problems)
        add_triggers_of(r, rule, (*problem)->step, &at_start);
    if (finding->cause->build)
        add_trigger(r, rule, finding->cause->build->framework->module);
    vec_each (step, cured->log.loads)
        vec_each (object, (*step)->load->tree)
            if ((*object)->first_need->how.via == VIA_WHAT_IF && (*object)->load == (*step)->load)
                add_triggers_of(r, rule, *step, &at_start);
    vec_each (path, rule->libraries)
        at_start |= is_everyones(path_name(*path));
    rule->triggers.len = at_start ? 0 : rule->triggers.len;
}

struct preload_rule *new_preload_rule(const struct remedy *r, const struct finding *finding)
{
    struct preload_rule *rule = arena_new(r->arena, struct preload_rule);
    const struct step *step = finding->cause->problems.len ? finding->cause->problems.items[0]->step : NULL;
    const struct package *package = finding->cause->build ? finding->cause->build->package : NULL;
    const char *file = step && step->at.module ? step->at.module->file.path : NULL;
    if (!package && step && step->kind == STEP_EXTENSION)
        package = packages_distribution(r->plan->packages, step->name);
    if (!package && file)
        package = packages_distribution(r->plan->packages, file);
    const struct package *owner = package && file ? packages_owner(r->plan->packages, file) : NULL;
    if (finding->cause->build && finding->cause->build->package)
        owner = packages_owner(r->plan->packages, path_join(r->arena, finding->cause->build->directory, "__init__.py"));
    rule->prefix = r->plan->python->lasting_prefix;
    rule->package = package ? package->record : NULL;
    rule->version =
        package && *package->version && !text_has(package->record, package->version) ? package->version : NULL;
    rule->build = owner && owner->build ? owner->record : NULL;
    return rule;
}

static struct plan with_preload_rule(const struct remedy *r, const struct preload_rule *rule)
{
    struct plan plan = *r->plan;
    plan.rules = preload_rules_changed(r->arena, plan.rules, rule, NULL);
    return plan;
}

bool finding_goes(const struct remedy *r, const struct finding *finding, struct plan plan)
{
    struct arena scratch = {0};
    struct diagnosis *after = diagnose(run_plan(&scratch, plan));
    bool gone = findings_count(after->findings, SEVERITY_ERROR) <= r->errors;
    vec_each (other, after->findings)
        gone &= (*other)->severity == SEVERITY_NOTE || (*other)->code != finding->code;
    vec_each (problem, after->problems)
        gone &= !(*problem)->step->mark.rule;
    arena_release(&scratch);
    return gone;
}

void offer_preload_rule(const struct remedy *r, struct finding *finding, const struct preload_rule *rule,
                        const char *summary)
{
    struct plan plan = with_preload_rule(r, rule);
    if (!(finding->cause->problems.len ? what_if_cures(r->prover, plan, finding->cause->problems)
                                       : finding_goes(r, finding, plan)))
        return;
    struct fix *fix = offer(r, finding, summary, r->fix_command);
    fix->rule = rule;
    fix->verified = true;
}

void offer_preload_rule_of(const struct remedy *r, struct finding *finding, substitute_list cure)
{
    if (!r->plan->python || !r->fix_command || !cure.len || (finding->cause->problems.len && !what_ifs_left(r->prover)))
        return;
    struct preload_rule *rule = new_preload_rule(r, finding);
    struct arena scratch = {0};
    struct map seen = {0};
    struct plan plan = *r->plan;
    plan.substitutes = cure;
    const struct run *cured = run_plan(&scratch, plan);
    vec_each (object, cured->process->objects) {
        bool chosen = (*object)->first_need->how.via == VIA_WHAT_IF;
        vec_each (substitute, plan.substitutes)
            chosen |= text_eq(substitute->path, (*object)->path);
        if (chosen)
            add_in_order(r, rule, &seen, *object, 0);
    }
    choose_triggers(r, finding, rule, cured);
    arena_release(&scratch);
    bool lasting = rule->libraries.len;
    vec_each (path, rule->libraries)
        lasting &= !place_is_cache(*path);
    if (lasting)
        offer_preload_rule(r, finding, rule,
                           text_format(r->arena, "have this Python load %s first, however it is started",
                                       cure.len > 1 ? "those files" : "that file"));
}

void remedy_pin_inactive(const struct remedy *r, struct finding *finding, const struct stale_preload_rule *cause)
{
    offer(r, finding, "remove the old preload rule, and write a new one if it is still needed",
          r->fix_command
              ? r->fix_command
              : text_format(r->arena, "whyload fix --python %s", shell_word(r->plan, r->plan->python->executable)))
        ->drops = cause->rule;
}
