/* The libraries are found, and lack something: symbol-missing, symbol-version-missing. */
#include "binary/demangle.h"
#include "diagnose/family.h"

enum { SUSPECTS_SHOWN = 3, SHORTEST_PREFIX = 4, SYMBOLS_TRACED = 8 };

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

static bool takes_from(const struct elf *user, const struct elf *library)
{
    for (uint32_t i = 1, bound = elf_import_bound(user); i < bound; i++) {
        struct elf_symbol wanted = elf_symbol(user, i), found;
        struct elf_key key = elf_key(wanted.name);
        if (wanted.undefined && elf_next_export(library, &key, &(struct elf_cursor){0}, &found))
            return true;
    }
    return false;
}

/* Where a library gives a file nothing, though the file needs it, that is where the symbols should have been. */
static names idle_libraries(struct arena *arena, const struct object *user)
{
    names idle = {0};
    vec_each (need, user->needs) {
        const struct object *library = (*need)->to;
        if (!library || library->image->format != IMAGE_ELF || loader_owns((*need)->name) ||
            text_among((*need)->name, "libgcc_s.so.1 libstdc++.so.6") ||
            takes_from(&user->image->elf, &library->image->elf))
            continue;
        vec_push(arena, &idle, library->path);
    }
    return idle.len <= SUSPECTS_SHOWN ? idle : (names){0};
}

static struct package *distribution_of(struct diagnosis *d, const struct object *object)
{
    return object ? packages_distribution(d->plan->packages, fs_real_directory(d->fs, object->path)) : NULL;
}

static bool exports_with_prefix(const struct elf *elf, struct str prefix)
{
    for (uint32_t index = 1, count = elf->damage ? 0 : elf_symbol_count(elf); index < count; index++) {
        struct elf_symbol symbol = elf_symbol(elf, index);
        if (symbol.exported && symbol.name.len >= prefix.len && !memcmp(symbol.name.ptr, prefix.ptr, prefix.len))
            return true;
    }
    return false;
}

/* A C library's functions share their first word. This finds another package's library that has those of this one. */
static const struct object *find_namesake(struct diagnosis *d, const struct failure *failure)
{
    struct str prefix = {failure->symbol, strcspn(failure->symbol, "_") + 1};
    const struct package *own = distribution_of(d, failure->object);
    if (!own || prefix.len < SHORTEST_PREFIX || prefix.len > strlen(failure->symbol))
        return NULL;
    object_list scope = process_tree(d->run->process, (struct object *)failure->object);
    for (size_t i = 0; i < scope.len && i < SUSPECT_LIMIT; i++) {
        const struct object *library = scope.items[i];
        const struct package *package = distribution_of(d, library);
        if (package && package != own && library->image->format == IMAGE_ELF &&
            takes_from(&failure->object->image->elf, &library->image->elf) &&
            exports_with_prefix(&library->image->elf, prefix))
            return library;
    }
    return NULL;
}

static void show_symbols(struct diagnosis *d, struct finding *finding, load_problem_list problems)
{
    names symbols = {0};
    vec_each (problem, problems)
        names_add_once(d->arena, &symbols, demangle(d->arena, load_problem_subject(*problem)));
    show_line(d, finding, EVIDENCE_MISSING, "%s", text_list(d->arena, symbols, 3));
}

static void report_symbols(struct diagnosis *d, load_problem_list problems)
{
    const struct failure *failure = problems.items[0]->failure;
    enum severity severity = problems.items[0]->severity;
    struct twin twin = severity == SEVERITY_NOTE || failure->looked_up ? (struct twin){0} : find_twin(d, failure);
    const struct object *provider = failure->provider ? failure->provider : twin.object;
    bool searches = severity != SEVERITY_NOTE && !failure->looked_up && failure->object->image->format == IMAGE_ELF;
    for (size_t i = 0; searches && !provider && i < problems.len && i < SYMBOLS_TRACED; i++)
        provider = find_namesake(d, problems.items[i]->failure);
    names idle = provider || severity == SEVERITY_NOTE ? (names){0} : idle_libraries(d->arena, failure->object);
    const char *who = owner_label(d->plan, failure->object->path),
               *other = provider ? owner_label(d->plan, provider->path) : NULL;
    const struct package *package = distribution_of(d, failure->object);
    bool new_strings = text_has(failure->symbol, "cxx11");
    struct cause cause = CAUSE(symbol_missing, failure->object->path, package, distribution_of(d, provider),
                               !twin.other_abi ? STRINGS_AGREE
                               : new_strings   ? STRINGS_NEW
                                               : STRINGS_OLD);
    struct finding *finding;
    if (failure->looked_up && problems.items[0]->step->symbol)
        finding = diagnosis_add(d, cause, severity, "%s lacks %s, which %s asks it for", object_name(failure->object),
                                failure->symbol,
                                problems.items[0]->step->at.module && problems.items[0]->step->at.module->file.path
                                    ? owner_label(d->plan, problems.items[0]->step->at.module->file.path)
                                    : "the program");
    else if (failure->looked_up)
        finding = diagnosis_add(d, cause, severity, "%s is not the module that its name says: it lacks %s",
                                object_name(failure->object), failure->symbol);
    else if (text_starts(failure->symbol, "Py") || text_starts(failure->symbol, "_Py"))
        finding = diagnosis_add(d, CAUSE(python_abi_mismatch, package), severity,
                                "%s was built for another version of Python", who);
    else if (twin.other_abi)
        finding = diagnosis_add(d, cause, severity, "%s was built with the %s C++ string ABI, and %s with the other",
                                who, new_strings ? "new" : "old", other);
    else if (other && !text_eq(who, other))
        finding =
            diagnosis_add(d, cause, severity, "%s was built for a different version than the installed %s", who, other);
    else
        finding = diagnosis_add(d, cause, severity, "%s uses %s, which nothing in the process provides", who,
                                demangle(d->arena, failure->symbol));
    finding_claim(d, finding, problems);
    show_symbols(d, finding, problems);
    if (twin.symbol)
        finding_show(d->arena, finding, EVIDENCE_INSTEAD,
                     text_format(d->arena, "%s has %s", path_name(twin.object->path), demangle(d->arena, twin.symbol)),
                     twin.object->path);
    else if (failure->provider && !failure->looked_up)
        show_loser(d, finding, failure->provider);
    else if (idle.len)
        vec_each (path, idle)
            finding_show(d->arena, finding, EVIDENCE_SUSPECT,
                         text_format(d->arena, "%s, which it needs and which gives it nothing", fs_spelt(d->fs, *path)),
                         *path);
    else if (failure->looked_up)
        show_file_briefly(d, finding, EVIDENCE_FILE, failure->object->path);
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

static void report_versions(struct diagnosis *d, load_problem_list problems)
{
    const struct failure *failure = problems.items[0]->failure;
    const char *wanted = failure->version, *who = owner_label(d->plan, failure->object->path);
    size_t stem = strcspn(wanted, "0123456789");
    vec_each (problem, problems)
        if (!strncmp((*problem)->failure->version, wanted, stem) &&
            version_compare((*problem)->failure->version + stem, wanted + stem) > 0)
            wanted = (*problem)->failure->version;
    struct cause cause =
        CAUSE(symbol_version_missing, wanted, failure->provider->path, distribution_of(d, failure->object));
    const char *has = newest_version(&failure->provider->image->elf, wanted);
    struct finding *finding =
        text_starts(wanted, "GLIBC_") && has
            ? diagnosis_add(d, cause, problems.items[0]->severity, "%s needs glibc %s, and this system has %s", who,
                            wanted + stem,
                            d->run->process->loader->version ? d->run->process->loader->version : has + stem)
            : diagnosis_add(d, cause, problems.items[0]->severity, "%s needs a newer %s than any that would load here",
                            who, object_name(failure->provider));
    finding_claim(d, finding, problems);
    show_line(d, finding, EVIDENCE_MISSING, "%s%s%s", wanted, has ? "; the copy in use goes up to " : "",
              has ? has : "");
    show_loser(d, finding, failure->provider);
}

static bool share_a_cause(const struct load_problem *a, const struct load_problem *b)
{
    if (a->failure->kind != b->failure->kind || a->severity != b->severity)
        return false;
    return a->failure->provider && b->failure->provider ? a->failure->provider->image == b->failure->provider->image
                                                        : a->failure->object->image == b->failure->object->image;
}

void diagnose_symbols(struct diagnosis *d)
{
    vec_each (first, d->problems) {
        if (!load_problem_is_open_symbol(*first))
            continue;
        load_problem_list problems = {0};
        vec_each (next, d->problems)
            if (load_problem_is_open_symbol(*next) && share_a_cause(*first, *next))
                vec_push(d->arena, &problems, *next);
        load_problem_weigh_unexplained(*first);
        if ((*first)->severity != SEVERITY_NOTE && (diagnose_shadow(d, problems) || diagnose_strain(d, problems)))
            continue;
        if ((*first)->failure->kind == FAILURE_VERSION)
            report_versions(d, problems);
        else
            report_symbols(d, problems);
    }
}
