/* What every format says about a run. */
#include "diagnose/diagnose.h"

static const char *target_label(const struct run *run, const struct target *target)
{
    if (target->package)
        return text_format(run->arena, "%s %s%s", target->package->name, target->package->version,
                           text_eq(package_key(run->arena, target->name), target->package->key)
                               ? ""
                               : text_format(run->arena, " (%s)", target->name));
    if (target->kind != TARGET_MODULE)
        return path_name(target->name);
    const struct build *build = run_build(run, target->name);
    const struct import *module = log_module(&run->log, target->name);
    if (build && build->package)
        return build_label(run->arena, build);
    const struct package *package =
        module && !strchr(target->name, '.') ? packages_distribution(run->plan.packages, module->file.path) : NULL;
    return package ? text_format(run->arena, "%s %s", package->name, package->version) : target->name;
}

const char *verdict_subject(const struct run *run)
{
    names labels = {0};
    vec_each (target, run->plan.targets)
        if (!target->package || target == run->plan.targets.items || target[-1].package != target->package)
            vec_push(run->arena, &labels, target_label(run, target));
    return labels.len ? names_join(run->arena, labels, ", then ") : "Python";
}

static bool is_undecided(const struct diagnosis *d)
{
    vec_each (finding, d->findings)
        if ((*finding)->code == CODE_UNDECIDED && (*finding)->severity != SEVERITY_NOTE)
            return true;
    return false;
}

static bool lacks_only_gpu(const struct diagnosis *d)
{
    return d->uses_gpu && !hardware_has_gpu(run_hardware(d->run)) && !findings_count(d->findings, SEVERITY_ERROR) &&
           !is_undecided(d);
}

static const char *words_for_errors(const struct diagnosis *d, const char *tried)
{
    const struct target *first = d->plan->targets.items;
    bool only_compiling = true, module = first && first->kind == TARGET_MODULE,
         for_gpu = d->uses_gpu || d->run->builds.len, sure = false;
    vec_each (finding, d->findings) {
        if ((*finding)->stops_import)
            return module                                    ? "will not import"
                   : !first || first->kind != TARGET_LIBRARY ? "will not start"
                                                             : "will not load";
        if ((*finding)->severity != SEVERITY_ERROR)
            continue;
        enum code code = (*finding)->code;
        only_compiling &= code_about(code) == ABOUT_COMPILER;
        sure |= !(*finding)->doubtful || code == CODE_PACKAGE_MISMATCH;
        for_gpu &= !(*finding)->doubtful && code != CODE_PACKAGE_MISMATCH && code != CODE_PACKAGE_DAMAGED;
    }
    if (!findings_count(d->findings, SEVERITY_ERROR))
        return NULL;
    return text_format(d->arena, "%s%s",
                       !tried   ? ""
                       : module ? "imports, but "
                                : "loads, but ",
                       only_compiling ? "cannot compile here"
                       : for_gpu      ? "cannot use the GPU"
                       : sure         ? "will not work"
                                      : "has a part that cannot load");
}

/* Files do not show what Python code will do, so only a trial says "imports". */
static const char *words_for(const struct diagnosis *d, const char *tried)
{
    const struct target *first = d->plan->targets.items;
    const char *broken = words_for_errors(d, tried);
    if (broken || is_undecided(d))
        return broken ? broken : "could not be fully checked";
    if (d->plan->no_symbols)
        return "finds its libraries; symbols not checked";
    bool warned = false, binary = !d->plan->python || (first && first->kind >= TARGET_LIBRARY);
    vec_each (finding, d->findings)
        warned |= (*finding)->severity == SEVERITY_WARNING || (*finding)->ignored;
    const char *start = binary   ? "loads"
                        : tried  ? first && first->kind == TARGET_SCRIPT ? "has imports that work" : "imports"
                        : warned ? "has no sure fault in its files"
                                 : "has no fault in its files";
    if (tried && *tried)
        return text_format(d->arena, "%s; %s", start, tried);
    if (d->plan->compiles)
        return text_format(d->arena, "%s, and has what it needs to compile%s", start,
                           d->uses_gpu && lacks_only_gpu(d) ? "; GPU not checked" : "");
    if (!d->uses_gpu)
        return start;
    if (lacks_only_gpu(d))
        return text_format(d->arena, "%s; GPU not checked", start);
    const struct maker *maker = d->run->maker;
    const char *unchecked = maker->unchecked ? maker->unchecked : d->driver ? NULL : "driver";
    vec_each (gpu, run_hardware(d->run)->gpus)
        if (!gpu->target && !gpu->minor)
            return text_format(d->arena, "%s, and finds its GPU libraries; to check the GPU's model too, give --gpu",
                               start);
    return text_format(d->arena, "%s, and %s%s", start,
                       warned ? "can use the GPU, with warnings" : "has what it needs for the GPU",
                       unchecked ? text_format(d->arena, "; %s not checked", unchecked) : "");
}

static names context_of(const struct diagnosis *d)
{
    const struct python *python = d->plan->python;
    const char *lent = text_format(d->arena, " (%s)", d->machine->lender);
    names parts = {0};
    if (python) {
        vec_push(d->arena, &parts, text_format(d->arena, "Python %s", python->version));
        vec_push(d->arena, &parts,
                 fs_spelt(d->fs, python->virtual_environment || python->conda ? python->prefix : python->executable));
    }
    gpu_list gpus = !d->uses_gpu && !d->run->builds.len
                        ? (gpu_list){0}
                        : hardware_view(d->machine, d->run->maker, d->run->variables).gpus;
    gpus = gpus.len || (!d->uses_gpu && !d->run->builds.len) ? gpus : hardware_usable(d->machine);
    if (gpus.len)
        vec_push(d->arena, &parts,
                 text_format(d->arena, "%s%s%s", gpus.items[0].name,
                             gpus.len > 1 ? text_format(d->arena, " and %zu more", gpus.len - 1) : "",
                             d->machine->assumed_gpus.len ? lent : ""));
    if (d->driver)
        vec_push(d->arena, &parts,
                 text_format(d->arena, "driver %s%s", d->driver, d->machine->assumed_driver ? lent : ""));
    return parts;
}

static struct listed_object listed(const struct need *need, enum when when)
{
    return (struct listed_object){.name = path_name(need->name),
                                  .path = need->to ? need->to->path : NULL,
                                  .needed_by = need->from ? need->from->path : NULL,
                                  .via = via_name(need->how.via),
                                  .when = when_name(when)};
}

static listed_objects objects_of(const struct diagnosis *d)
{
    listed_objects objects = {0};
    struct map seen = {0};
    vec_each (object, d->run->process->objects)
        vec_push(d->arena, &objects, listed((*object)->first_need, (*object)->when));
    vec_each (step, d->run->log.loads)
        if ((*step)->source == STEP_LISTED && !(*step)->failed)
            vec_each (object, (*step)->load->tree)
                if ((*object)->load == (*step)->load)
                    vec_push(d->arena, &objects, listed((*object)->first_need, WHEN_OPTIONAL));
    vec_each (fault, d->faults)
        if (fault_is_absence(*fault) && map_add(d->arena, &seen, fault_subject(*fault)))
            vec_push(d->arena, &objects, listed((*fault)->failure->need, (*fault)->failure->load->request.when));
    return objects;
}

struct verdict verdict_of(struct diagnosis *d, const char *tried)
{
    return (struct verdict){
        .subject = verdict_subject(d->run),
        .words = words_for(d, tried),
        .python = d->plan->python ? d->plan->python->executable : NULL,
        .context = context_of(d),
        .hint = !(tried && *tried) && lacks_only_gpu(d)
                    ? text_format(d->arena, "No %s GPU here; to check for one, add: %s", d->run->maker->name,
                                  d->run->maker->example)
                    : NULL,
        .uses_gpu = d->uses_gpu,
        .gpu_checked = d->uses_gpu && hardware_has_gpu(run_hardware(d->run)),
        .findings = findings_sorted(d->arena, d->findings),
        .objects = objects_of(d),
        .diagnosis = d,
    };
}
