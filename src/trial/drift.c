#include "trial/drift.h"

#include "python/naming.h"

/* Errors that a change of version can bring. The others are about files, the network or the machine. */
#define OF_VERSIONS "ImportError AttributeError TypeError LookupError ValueError RuntimeError AssertionError Exception"

static const struct package *package_at(const struct plan *plan, const char *path)
{
    return packages_distribution(plan->packages, path);
}

static bool is_pythons_own(const struct plan *plan, const struct raised_frame *frame)
{
    return python_in_stdlib(plan->python, frame->path) && !package_at(plan, frame->path);
}

/* The innermost frame outside Python's own modules, or NULL. */
static const struct raised_frame *raiser_of(const struct plan *plan, const struct raised *error)
{
    for (size_t i = error->frames.len; i--;)
        if (!is_pythons_own(plan, &error->frames.items[i]))
            return &error->frames.items[i];
    return NULL;
}

/* The code that asked `provider` for something. NULL if the provider failed in the course of its own import. */
static const struct raised_frame *caller_of(const struct plan *plan, const struct raised *error,
                                            const struct package *provider)
{
    for (size_t i = error->frames.len; i--;) {
        const struct raised_frame *frame = &error->frames.items[i];
        if (is_pythons_own(plan, frame))
            continue;
        if (package_at(plan, frame->path) != provider)
            return frame;
        if (!frame->called)
            break;
    }
    return NULL;
}

static struct drift between(const struct plan *plan, const struct raised *error, const struct package *provider,
                            enum drift_kind kind)
{
    const struct raised_frame *caller = provider ? caller_of(plan, error, provider) : NULL;
    return caller ? (struct drift){kind, package_at(plan, caller->path), provider} : (struct drift){0};
}

/* The name in quotes that follows `words`, or NULL. */
static const char *quoted_after(struct arena *arena, const char *text, const char *words)
{
    struct str rest = str_after(str_of(text), words);
    if (!str_starts(rest, "'"))
        return NULL;
    rest = str_drop(rest, 1);
    const char *name = text_copy(arena, str_cut(&rest, '\''));
    return is_module_name(name) ? name : NULL;
}

static struct lack lack_in(struct arena *arena, const struct raised *error)
{
    const char *name = NULL, *text = error->text;
    if (text_eq(error->kind, "ImportError") && (name = quoted_after(arena, text, "cannot import name ")))
        return (struct lack){WANTED_NAME, error->holder, name};
    if (text_eq(error->kind, "ImportError") && text_has(name = quoted_after(arena, text, "No module named "), "."))
        return (struct lack){WANTED_MODULE, name, NULL};
    if (text_eq(error->kind, "AttributeError") && (name = quoted_after(arena, text, "has no attribute ")))
        return (struct lack){WANTED_ATTRIBUTE, error->holder, name};
    return (struct lack){0};
}

static struct drift drift_of_lack(const struct plan *plan, const struct raised *error)
{
    struct lack lack = lack_in(plan->machine->arena, error);
    if (!lack.module || text_has(error->text, "partially initialized"))
        return (struct drift){0};
    struct drift drift = between(plan, error, package_at(plan, error->holder_path), DRIFT_LACK);
    drift.wanted = lack;
    return drift;
}

/* As CPython words a call that does not fit: "mark() missing 1 required positional argument". */
static struct drift drift_of_call(const struct plan *plan, const struct raised *error)
{
    struct arena *arena = plan->machine->arena;
    struct str rest = str_after(str_of(error->text), "() ");
    const char *function = text_copy(arena, (struct str){error->text, strcspn(error->text, "(")});
    if (!text_eq(error->kind, "TypeError") || !rest.len || !str_among(str_cut(&rest, ' '), "got missing takes"))
        return (struct drift){0};
    const struct raised_frame *raiser = raiser_of(plan, error);
    /* A decorator of the provider's may stand between the caller and the function. */
    const char *path = error->holder_path ? error->holder_path : raiser ? raiser->path : NULL;
    struct drift drift = between(plan, error, package_at(plan, path), DRIFT_CALL);
    drift.wanted.name = is_module_name(function) ? function : NULL;
    return drift.importer ? drift : (struct drift){0};
}

static names words_in(struct arena *arena, const char *text)
{
    names words = {0}, pieces = names_split(arena, text, " \t'\"`()[]<>=!~,:;");
    vec_each (piece, pieces) {
        struct str word = str_of(*piece);
        word.len -= str_ends(word, ".");
        if (word.len)
            vec_push(arena, &words, text_copy(arena, word));
    }
    return words;
}

/* In full, or as its first two numbers. */
static bool has_version(struct arena *arena, names words, const struct package *package)
{
    return names_has(&words, package->version) || names_has(&words, version_head(arena, package->version, 2));
}

static const struct requirement *unmet_bound(const struct plan *plan, const struct package *by,
                                             const struct package *installed)
{
    requirement_list all = package_requirements(plan->machine->fs, by);
    vec_each (requirement, all)
        if (text_eq(requirement->key, installed->key) &&
            marker_holds(plan->python, requirement->marker, ANY_EXTRA) != HOLDS_NOT &&
            !requirement_allows(plan->machine->arena, requirement, installed->version))
            return requirement;
    return NULL;
}

/* A package's own error names another one, with the version that is installed or against a declared bound. */
static struct drift drift_of_version_test(const struct plan *plan, const struct raised *error)
{
    struct arena *arena = plan->machine->arena;
    const struct raised_frame *raiser = raiser_of(plan, error);
    const struct package *tester = raiser ? package_at(plan, raiser->path) : NULL;
    names words = tester ? words_in(arena, error->text) : (names){0};
    bool has_number = version_in(arena, str_of(error->text), 2);
    struct drift drift = {0};
    vec_each (word, words) {
        const struct package *named = packages_named(plan->packages->python, package_key(arena, *word));
        const struct requirement *bound = named && named != tester ? unmet_bound(plan, tester, named) : NULL;
        if (bound && has_number)
            return (struct drift){DRIFT_VERSION_TEST, tester, named, .requirement = bound};
        if (named && named != tester && !drift.kind && has_version(arena, words, named))
            drift = (struct drift){DRIFT_VERSION_TEST, tester, named};
    }
    return drift;
}

/* A package cannot handle an object of one that it requires, so that object may have changed. */
static struct drift drift_of_argument(const struct plan *plan, const struct raised *error, const struct package *raiser)
{
    if (raiser && text_among(error->kind, "AttributeError TypeError"))
        vec_each (path, error->arguments) {
            const struct package *provider = package_at(plan, *path);
            if (provider && provider != raiser && package_requirement(plan->python, raiser, provider->key))
                return (struct drift){DRIFT_SUSPECTED, raiser, provider};
        }
    return (struct drift){0};
}

static struct drift drift_of_error(const struct plan *plan, const struct raised *error)
{
    if (!text_among(error->kind, OF_VERSIONS))
        return (struct drift){0};
    struct drift drift = drift_of_lack(plan, error);
    drift = drift.kind ? drift : drift_of_call(plan, error);
    drift = drift.kind ? drift : drift_of_version_test(plan, error);
    if (drift.kind)
        return drift;
    const struct raised_frame *raiser = raiser_of(plan, error);
    const struct package *package = raiser ? package_at(plan, raiser->path) : NULL;
    drift = between(plan, error, package, DRIFT_SUSPECTED);
    return drift.importer ? drift : drift_of_argument(plan, error, package);
}

/* Of a chain of errors, the first to be raised is the one that the importer's authors expected to work. */
struct drift trial_drift(const struct plan *plan, const struct trial *trial)
{
    struct drift best = {0};
    vec_each (error, trial->seen.errors) {
        struct drift drift = drift_of_error(plan, error);
        if (drift_is_proved(drift) || (drift.kind && !drift_is_proved(best)))
            best = drift;
        /* An error that was only being handled may be one that the code expects. */
        if (!error->has_cause && drift_is_proved(best))
            break;
    }
    return best;
}

package_list trial_culprits(const struct plan *plan, const struct trial *trial)
{
    package_list culprits = {0};
    for (size_t i = trial->seen.errors.len; i--;) {
        const struct raised *error = &trial->seen.errors.items[i];
        for (size_t j = text_among(error->kind, OF_VERSIONS) ? error->frames.len : 0; j--;) {
            struct package *package = packages_distribution(plan->packages, error->frames.items[j].path);
            if (package && !packages_named(culprits, package->key))
                vec_push(plan->machine->arena, &culprits, package);
        }
    }
    return culprits;
}
