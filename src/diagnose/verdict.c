/* What every format says about a run. */
#include "diagnose/gpu_use.h"

static const char *target_label(const struct run *run, const struct target *target)
{
    if (target->package)
        return text_format(run->arena, "%s %s%s", target->package->name, target->package->version,
                           text_eq(package_key(run->arena, target->name), target->package->key)
                               ? ""
                               : text_format(run->arena, " (%s)", target->name));
    if (target->kind != TARGET_MODULE)
        return target->plugin ? target->plugin->label : path_name(target->name);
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
    return d->uses_gpu && !gpus_in_question(d).len && !findings_count(d->findings, SEVERITY_ERROR) && !is_undecided(d);
}

static const char *words_for_errors(const struct diagnosis *d, const char *tried, struct gpu_answer *gpu)
{
    const struct target *first = d->plan->targets.items;
    bool only_compiling = d->plan->compiles, module = first && (first->kind == TARGET_MODULE || first->plugin),
         stops = false, sure = false, absent = false,
         for_gpu = d->uses_gpu || d->run->builds.len || gpu->use == GPU_UNUSABLE;
    vec_each (finding, d->findings) {
        stops |= (*finding)->stops_import;
        if ((*finding)->severity != SEVERITY_ERROR)
            continue;
        enum code code = (*finding)->code;
        absent |= code == CODE_MODULE_MISSING && (*finding)->cause->module_missing.imports_empty;
        only_compiling &= code_about(code) == ABOUT_COMPILER;
        sure |= !(*finding)->doubtful || code == CODE_PACKAGE_MISMATCH;
        for_gpu &= (!(*finding)->doubtful || finding_is_about_gpu(d, *finding)) && code != CODE_PACKAGE_MISMATCH &&
                   code != CODE_PACKAGE_DAMAGED && !finding_is_for_any_device(*finding);
    }
    if (!stops && !findings_count(d->findings, SEVERITY_ERROR))
        return NULL;
    if (stops || (!only_compiling && (for_gpu || sure)))
        *gpu = (struct gpu_answer){gpu->use == GPU_NONE && (stops || !for_gpu) ? GPU_NONE
                                   : gpu->present                              ? GPU_UNUSABLE
                                                                               : GPU_UNCHECKED};
    if (absent && d->plan->targets.len == 1)
        return "is not installed";
    if (stops)
        return module                                    ? "will not import"
               : !first || first->kind != TARGET_LIBRARY ? "will not start"
                                                         : "will not load";
    return text_format(d->arena, "%s%s",
                       !tried   ? ""
                       : module ? "imports, but "
                                : "loads, but ",
                       only_compiling ? "cannot compile here"
                       : for_gpu      ? "cannot use the GPU"
                       : sure         ? "will not work"
                                      : "has a part that cannot load");
}

static bool is_binary(const struct plan *plan)
{
    return !plan->python || (plan->targets.len && plan->targets.items[0].kind >= TARGET_LIBRARY);
}

static const char *count_of(struct arena *arena, size_t count, const char *noun)
{
    return text_format(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

/* Files do not show what Python code will do, so only a trial says "imports". */
static const char *words_for_success(const struct diagnosis *d, const char *tried)
{
    size_t warnings = findings_count(d->findings, SEVERITY_WARNING), ignored = 0;
    vec_each (finding, d->findings)
        ignored += (*finding)->ignored;
    bool script = d->plan->targets.len && d->plan->targets.items[0].kind == TARGET_SCRIPT;
    names parts = names_of(d->arena, d->plan->no_symbols   ? "finds its libraries; symbols not checked"
                                     : is_binary(d->plan)  ? "loads"
                                     : tried               ? script ? "its imports work" : "imports"
                                     : warnings || ignored ? "no errors"
                                                           : "no problems found");
    if (tried && *tried)
        vec_push(d->arena, &parts, text_format(d->arena, "and %s", tried));
    if (warnings)
        vec_push(d->arena, &parts, count_of(d->arena, warnings, "warning"));
    if (ignored)
        vec_push(d->arena, &parts, count_of(d->arena, ignored, "ignored problem"));
    return text_format(d->arena, "%s%s", names_join(d->arena, parts, ", "),
                       d->plan->compiles && !(tried && *tried) ? ". It has what it needs to compile" : "");
}

static const char *words_for(const struct diagnosis *d, const char *tried, struct gpu_answer *gpu)
{
    const char *words = words_for_errors(d, tried, gpu);
    if (!words && is_undecided(d)) {
        *gpu = (struct gpu_answer){GPU_UNCHECKED, gpu->words ? "GPU not checked" : NULL};
        words = "could not be fully checked";
    }
    words = words ? words : words_for_success(d, tried);
    return gpu->words ? text_format(d->arena, "%s. %s", words, gpu->words) : words;
}

static names context_of(const struct diagnosis *d)
{
    const struct python *python = d->plan->python;
    const char *lent = text_format(d->arena, " (%s)", d->machine->assumed_from);
    names parts = {0};
    if (python) {
        vec_push(d->arena, &parts, text_format(d->arena, "Python %s", python->version));
        vec_push(d->arena, &parts,
                 fs_spelt(d->fs, python->virtual_environment || python->conda ? python->prefix : python->executable));
    }
    gpu_list gpus = gpus_in_question(d);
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
    vec_each (problem, d->problems)
        if (load_problem_is_absence(*problem) && map_add(d->arena, &seen, load_problem_subject(*problem)))
            vec_push(d->arena, &objects, listed((*problem)->failure->need, (*problem)->failure->load->request.when));
    return objects;
}

struct verdict verdict_of(struct diagnosis *d, const char *tried)
{
    struct gpu_answer gpu = gpu_use_of(d, tried);
    const char *words = words_for(d, tried, &gpu);
    return (struct verdict){
        .subject = verdict_subject(d->run),
        .words = words,
        .python = d->plan->python ? d->plan->python->executable : NULL,
        .context = context_of(d),
        .hint = !(tried && *tried) && lacks_only_gpu(d) ? text_format(d->arena, "no %s GPU (to assume one: %s)",
                                                                      d->run->vendor->name, d->run->vendor->example)
                                                        : NULL,
        .untried =
            !tried && !is_binary(d->plan) && d->plan->targets.len && !findings_count(d->findings, SEVERITY_ERROR),
        .gpu = gpu.use,
        .uses_gpu = d->uses_gpu,
        .gpu_checked = d->uses_gpu && hardware_has_gpu(run_hardware(d->run)),
        .findings = findings_sorted(d->arena, d->findings),
        .objects = objects_of(d),
        .diagnosis = d,
    };
}
