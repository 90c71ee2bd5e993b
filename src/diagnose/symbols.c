/* The libraries are found, and lack something: library-shadowed, symbol-missing, symbol-version-missing. */
#include "binary/demangle.h"
#include "cuda/origin.h"
#include "diagnose/diagnose.h"

enum { SUSPECT_LIMIT = 64, TRIAL_LIMIT = 3 };

static bool is_symbol_fault(const struct fault *fault)
{
    return !fault->claimed && (fault->failure->kind == FAILURE_SYMBOL || fault->failure->kind == FAILURE_VERSION);
}

static bool supplies(const struct image *image, const struct failure *failure)
{
    if (failure->kind == FAILURE_VERSION)
        return elf_defines_version(&image->elf, failure->version);
    return image_exports(image, failure->symbol);
}

/* A package's private library is not swapped for a namesake from another installation. */
static bool may_replace(struct diagnosis *d, const struct object *object, const char *copy)
{
    const char *real = object->image->file->path;
    return !text_has(real, "-packages/") || text_has(real, "-packages/nvidia/") || !d->plan->python ||
           path_below(copy, fs_real(d->fs, d->plan->python->prefix)) || catalog_product(d->machine, copy);
}

static void show_loser(struct diagnosis *d, struct finding *finding, const struct object *unfit)
{
    const struct need *need = unfit->first_need;
    const char *path = fs_real_folder(d->fs, unfit->path);
    finding_show(d->arena, finding, "in use", text_format(d->arena, "%s, found %s", path, route_of(d, &need->how)),
                 path);
    if (unfit->load != finding->cause.faults.items[0]->failure->load)
        show(d, finding, "loaded for", "%s, which came first; a process holds one library of each name",
             short_path(need->from && need != &unfit->load->need ? need->from->path : unfit->load->request.name));
}

static void report_shadow(struct diagnosis *d, fault_list faults, const struct object *unfit, substitute_list cure)
{
    struct finding *finding = report(d, "library-shadowed", faults.items[0]->severity,
                                     "an unfit %s from %s is loaded in place of the right one", object_name(unfit),
                                     path_folder(d->arena, fs_real_folder(d->fs, unfit->path)));
    claim(d, finding, faults);
    finding->libraries = names_of(d->arena, object_name(unfit));
    show_loser(d, finding, unfit);
    finding_show(d->arena, finding, "right one", NULL, cure.items[0].path);
    finding->cause.cure = cure;
    finding->cause.path = unfit->path;
    finding->cause.wanted = unfit->first_need->how.via == VIA_LD_LIBRARY_PATH ? unfit->first_need->how.entry : NULL;
}

/* Nothing can be loaded before a preload, so the only cure is to do without it. */
static bool try_without_preload(struct diagnosis *d, fault_list faults, const struct object *suspect)
{
    const char *list = environment_get(d->plan->environment, "LD_PRELOAD");
    names kept = {0}, entries = names_split(d->arena, list ? list : "", " :");
    vec_each (entry, entries)
        if (**entry && !text_eq(*entry, suspect->first_need->name))
            vec_push(d->arena, &kept, *entry);
    struct plan plan = *d->plan;
    plan.environment = environment_set(d->arena, plan.environment, "LD_PRELOAD", names_join(d->arena, kept, ":"));
    if (!what_if_cures(d, plan, faults))
        return false;
    const char *name = image_soname(suspect->image) ? image_soname(suspect->image) : object_name(suspect);
    struct finding *finding = report(d, "library-shadowed", faults.items[0]->severity,
                                     "LD_PRELOAD puts an unfit %s in place of the right one", name);
    claim(d, finding, faults);
    finding->libraries = names_of(d->arena, name);
    finding_show(d->arena, finding, "in use", NULL, suspect->path);
    finding->cause.path = suspect->path;
    finding->cause.preloads = names_join(d->arena, kept, ":");
    return true;
}

/* The suspect either lacks what is wanted of it, or is itself a stray copy that wants what its peers do not have. */
static bool try_suspect(struct diagnosis *d, fault_list faults, const struct object *suspect)
{
    const struct failure *failure = faults.items[0]->failure;
    const char *name = object_name(suspect);
    if (suspect->first_need->how.via == VIA_PRELOAD)
        return try_without_preload(d, faults, suspect);
    if (loader_owns(name) || strchr(suspect->first_need->name, '/'))
        return false;
    names copies = copies_fit(d, name, failure->object->path, cuda_wanted(d, faults.items[0]));
    unsigned trials = 0;
    vec_each (copy, copies) {
        const struct image *image = image_open(&d->machine->images, *copy);
        if (image_same_file(image, suspect->image) || !may_replace(d, suspect, *copy) ||
            (suspect != failure->object && !supplies(image, failure)) || trials++ >= TRIAL_LIMIT)
            continue;
        substitute_list cure = {0};
        vec_push(d->arena, &cure, {suspect->first_need->name, *copy});
        if (what_if_substituted(d, &cure, faults)) {
            report_shadow(d, faults, suspect, cure);
            return true;
        }
    }
    return false;
}

static bool find_shadow(struct diagnosis *d, fault_list faults)
{
    const struct failure *failure = faults.items[0]->failure;
    if (failure->provider)
        return try_suspect(d, faults, failure->provider) || try_suspect(d, faults, failure->object);
    object_list suspects = process_tree(d->run->process, (struct object *)failure->object);
    for (size_t i = 1; i < suspects.len && i < SUSPECT_LIMIT; i++)
        if (try_suspect(d, faults, suspects.items[i]))
            return true;
    return try_suspect(d, faults, failure->object);
}

struct twin {
    const struct object *object;
    const char *symbol;
    bool other_abi;
};

static size_t shared_start(const char *a, struct str b)
{
    size_t len = 0;
    while (len < b.len && a[len] == b.ptr[len])
        len++;
    return len;
}

/* A function of the same name and other parameters shows which library has changed. */
static struct twin find_twin(struct diagnosis *d, const struct failure *failure)
{
    struct twin twin = {0};
    const char *wanted = demangle_across_abis(d->arena, failure->symbol);
    size_t name_len = strcspn(wanted, "("), best = strlen("_ZN3c10") - 1, tried = 0;
    object_list scope = process_tree(d->run->process, (struct object *)failure->object);
    for (size_t i = 1; i < scope.len && i < SUSPECT_LIMIT && text_starts(failure->symbol, "_Z"); i++) {
        const struct elf *elf = &scope.items[i]->image->elf;
        for (uint32_t index = 1, count = elf->damage ? 0 : elf_symbol_count(elf); index < count; index++) {
            struct elf_symbol symbol = elf_symbol(elf, index);
            size_t shared = symbol.exported ? shared_start(failure->symbol, symbol.name) : 0;
            if (shared < best || tried++ > 20000)
                continue;
            best = shared;
            twin.object = twin.symbol ? twin.object : scope.items[i];
            const char *name = text_copy(d->arena, symbol.name), *other = demangle_across_abis(d->arena, name);
            if (text_eq(other, wanted))
                return (struct twin){scope.items[i], name, true};
            if (!strncmp(other, wanted, name_len + 1))
                twin = (struct twin){scope.items[i], name, false};
        }
    }
    return twin;
}

static struct package *distribution_of(struct diagnosis *d, const struct object *object)
{
    return object && d->plan->packages ? packages_distribution(d->plan->packages, fs_real_folder(d->fs, object->path))
                                       : NULL;
}

static void show_symbols(struct diagnosis *d, struct finding *finding, fault_list faults)
{
    names symbols = {0};
    vec_each (fault, faults)
        names_add_once(d->arena, &symbols, demangle(d->arena, fault_subject(*fault)));
    show(d, finding, "missing", "%s", text_list(d->arena, symbols, 3));
}

static void report_symbols(struct diagnosis *d, fault_list faults)
{
    const struct failure *failure = faults.items[0]->failure;
    enum severity severity = faults.items[0]->severity;
    struct twin twin = severity == SEVERITY_NOTE ? (struct twin){0} : find_twin(d, failure);
    const struct object *provider = failure->provider ? failure->provider : twin.object;
    const char *who = owner_label(d, failure->object->path), *other = provider ? owner_label(d, provider->path) : NULL;
    struct finding *finding;
    if (text_starts(failure->symbol, "Py") || text_starts(failure->symbol, "_Py"))
        finding = report(d, "python-abi-mismatch", severity, "%s was built for another version of Python", who);
    else if (twin.other_abi)
        finding =
            report(d, "symbol-missing", severity, "%s was built with the %s C++ string ABI, and %s with the other", who,
                   text_has(failure->symbol, "cxx11") ? "new" : "old", other);
    else if (other && !text_eq(who, other))
        finding = report(d, "symbol-missing", severity, "%s was built for another version of %s", who, other);
    else
        finding = report(d, "symbol-missing", severity, "%s uses %s, which nothing in the process provides", who,
                         demangle(d->arena, failure->symbol));
    claim(d, finding, faults);
    show_symbols(d, finding, faults);
    if (twin.symbol)
        finding_show(d->arena, finding, "instead",
                     text_format(d->arena, "%s has %s", path_name(twin.object->path), demangle(d->arena, twin.symbol)),
                     twin.object->path);
    else if (failure->provider)
        show_loser(d, finding, failure->provider);
    finding->cause.package = distribution_of(d, failure->object);
    finding->cause.companion = distribution_of(d, provider);
    finding->cause.path = failure->object->path;
    if (twin.other_abi)
        finding->cause.wanted =
            text_has(failure->symbol, "cxx11") ? "-D_GLIBCXX_USE_CXX11_ABI=0" : "-D_GLIBCXX_USE_CXX11_ABI=1";
}

static const char *newest_version(const struct elf *elf, const char *like)
{
    const char *newest = NULL;
    size_t stem = strcspn(like, "0123456789");
    vec_each (version, elf->versions)
        if (!version->file && !strncmp(version->name, like, stem) && is_digit(version->name[stem]) &&
            (!newest || version_compare(version->name + stem, newest + stem) > 0))
            newest = version->name;
    return newest;
}

static void report_versions(struct diagnosis *d, fault_list faults)
{
    const struct failure *failure = faults.items[0]->failure;
    const char *wanted = failure->version, *who = owner_label(d, failure->object->path);
    size_t stem = strcspn(wanted, "0123456789");
    vec_each (fault, faults)
        if (!strncmp((*fault)->failure->version, wanted, stem) &&
            version_compare((*fault)->failure->version + stem, wanted + stem) > 0)
            wanted = (*fault)->failure->version;
    const char *has = newest_version(&failure->provider->image->elf, wanted);
    struct finding *finding =
        text_starts(wanted, "GLIBC_") && has
            ? report(d, "symbol-version-missing", faults.items[0]->severity,
                     "%s needs glibc %s, and this system has %s", who, wanted + stem,
                     d->run->process->loader->version ? d->run->process->loader->version : has + stem)
            : report(d, "symbol-version-missing", faults.items[0]->severity,
                     "%s needs a newer %s than any that would load here", who, object_name(failure->provider));
    claim(d, finding, faults);
    show(d, finding, "missing", "%s%s%s", wanted, has ? "; the copy in use goes up to " : "", has ? has : "");
    show_loser(d, finding, failure->provider);
    finding->cause.package = distribution_of(d, failure->object);
    finding->cause.path = failure->provider->path;
    finding->cause.wanted = wanted;
}

static bool share_a_cause(const struct fault *a, const struct fault *b)
{
    if (a->failure->kind != b->failure->kind || a->severity != b->severity)
        return false;
    return a->failure->provider || b->failure->provider ? a->failure->provider == b->failure->provider
                                                        : a->failure->object == b->failure->object;
}

/* The same cure often serves faults in several files. */
static void claim_cured(struct diagnosis *d, struct finding *finding)
{
    struct plan plan = *d->plan;
    struct arena scratch = {0};
    bool more = false;
    vec_each (fault, d->faults)
        more |= is_symbol_fault(*fault);
    plan.substitutes = finding->cause.cure;
    if (finding->cause.preloads)
        plan.environment = environment_set(d->arena, plan.environment, "LD_PRELOAD", finding->cause.preloads);
    fault_list left = more ? faults_of(run_plan(&scratch, plan)) : (fault_list){0};
    vec_each (fault, d->faults) {
        bool stays = !is_symbol_fault(*fault);
        vec_each (other, left)
            stays |= faults_alike(*fault, *other);
        (*fault)->claimed |= !stays;
    }
    arena_release(&scratch);
}

void diagnose_symbols(struct diagnosis *d)
{
    vec_each (first, d->faults) {
        if (!is_symbol_fault(*first))
            continue;
        fault_list faults = {0};
        vec_each (next, d->faults)
            if (is_symbol_fault(*next) && share_a_cause(*first, *next))
                vec_push(d->arena, &faults, *next);
        if ((*first)->failure->deferred)
            (*first)->severity = SEVERITY_NOTE;
        if ((*first)->severity != SEVERITY_NOTE && find_shadow(d, faults))
            claim_cured(d, vec_last(d->findings));
        else if ((*first)->failure->kind == FAILURE_VERSION)
            report_versions(d, faults);
        else
            report_symbols(d, faults);
    }
}
