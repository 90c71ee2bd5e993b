/* The versions of other packages, which code reads in order to choose a branch, or to refuse to be imported. */
#include "base/version.h"
#include "python/requirement.h"
#include "python/scan/frame.h"

#define NATIVE(name) static struct value name(struct scan *scan, const struct arguments *arguments)

static const char *installed_version(const struct scan *scan, const char *name)
{
    return scan->hooks.version_of(scan->hooks.context, package_key(scan->arena, name));
}

/* What the metadata says. With a name that is not known, it is taken to be the one whose requirement is in hand. */
NATIVE(metadata_version)
{
    const char *name = value_string(argument(arguments, 0, "distribution_name", UNKNOWN));
    const char *version = name ? installed_version(scan, name) : NULL;
    if (version)
        scan->origin = origin_new(scan, (struct value_origin){.package = package_key(scan->arena, name)});
    else if (!name && scan->test)
        scan->origin = scan->test->origin;
    /* PackageNotFoundError is a ModuleNotFoundError. */
    scan->frame->import_risks += !version;
    return value_text(version);
}

NATIVE(metadata_distribution)
{
    struct value version = metadata_version(scan, arguments);
    if (!version.kind)
        return UNKNOWN;
    struct value distribution = {VALUE_INSTANCE, .scope = arena_new(scan->arena, struct scope)};
    version.origin = scan->origin;
    scope_set(scan->arena, distribution.scope, str_of("version"), version, false);
    return distribution;
}

static struct value parse_as(struct scan *scan, const struct arguments *arguments, enum value_kind kind)
{
    struct value given = argument(arguments, 0, "version", UNKNOWN);
    if ((given.kind != VALUE_TEXT && given.kind != VALUE_ROUGH_TEXT) ||
        !release_parse(scan->arena, str_of(given.text)).numbers.len)
        return UNKNOWN;
    return (struct value){given.kind == VALUE_TEXT ? kind : VALUE_ROUGH_VERSION, .text = given.text};
}

NATIVE(parse_version)
{
    return parse_as(scan, arguments, VALUE_VERSION);
}

NATIVE(parse_loosely)
{
    return parse_as(scan, arguments, VALUE_ROUGH_VERSION);
}

const struct native *version_native_named(struct str name)
{
    static const struct native natives[] = {
        {"importlib.metadata.version", metadata_version},
        {"importlib.metadata.distribution", metadata_distribution},
        {"version.Version", parse_version},
        {"version.LooseVersion", parse_loosely},
    };
    for (size_t i = 0; i < countof(natives); i++)
        if (str_is(name, natives[i].name))
            return &natives[i];
    return NULL;
}

static const char PARSER[] = "packaging.version", OLD_TOOLS[] = "pkg_resources"; /* a fixed name */

/* Many packages hold a copy of the parser. */
bool version_function(const struct module *module, struct str name, struct value *value)
{
    const char *native = NULL;
    if (str_is(name, "parse") || str_is(name, "Version")) {
        if (text_ends(module->name, PARSER) || text_ends(module->name, "util.version") ||
            text_ends(module->name, "._pep440"))
            native = "version.Version";
    } else if (str_is(name, "parse_version") || str_is(name, "get_distribution")) {
        if (text_eq(module->name, OLD_TOOLS))
            native = *name.ptr == 'p' ? "version.Version" : "importlib.metadata.distribution";
    } else if (str_is(name, "version") && text_eq(module->name, "importlib_metadata")) {
        native = "importlib.metadata.version";
    }
    if (native)
        *value = value_native(native);
    return native;
}

struct value version_of_module(struct scan *scan, struct module *module, struct str name, struct value value)
{
    if (value.kind == VALUE_MODULE || value.kind == VALUE_FUNCTION || !is_foreign(scan, module) ||
        !str_among(name, "__version__ version VERSION __version_info__ version_info"))
        return value;
    /* Where a function works it out, it is close to what the installer was told. */
    if (!value.kind && str_is(name, "__version__") && module == module->root &&
        text_has(module->file.path, "-packages/") && installed_version(scan, module->name))
        value = (struct value){VALUE_ROUGH_TEXT, .text = installed_version(scan, module->name)};
    value.origin = origin_new(scan, (struct value_origin){.module = module->name});
    return value;
}

static struct value numbers_of(struct scan *scan, const struct release *release)
{
    struct value numbers = value_list(scan->arena);
    numbers.list->tuple = true;
    vec_each (number, release->numbers)
        list_add(scan->arena, numbers.list, value_int(*number));
    return numbers;
}

struct value version_attribute(struct scan *scan, struct value version, struct str name)
{
    struct release release = release_parse(scan->arena, str_of(version.text));
    bool exact = version.kind == VALUE_VERSION;
    if (str_among(name, exact ? "major minor micro" : "major minor")) {
        size_t place = str_is(name, "major") ? 0 : str_is(name, "minor") ? 1 : 2;
        return value_int(place < release.numbers.len ? release.numbers.items[place] : 0);
    }
    if (str_is(name, "base_version") && !release.epoch) {
        const char *base = version_head(scan->arena, version.text, release.numbers.len);
        return (struct value){exact ? VALUE_TEXT : VALUE_ROUGH_TEXT, .text = base};
    }
    if (!exact)
        return UNKNOWN;
    if (str_is(name, "release"))
        return numbers_of(scan, &release);
    if (str_is(name, "public"))
        return value_text(release_public(scan->arena, version.text));
    if (str_is(name, "is_prerelease"))
        return value_bool(release.phase != PHASE_FINAL || release.dev >= 0);
    if (str_is(name, "is_postrelease") || str_is(name, "is_devrelease"))
        return value_bool((str_is(name, "is_devrelease") ? release.dev : release.post) >= 0);
    return UNKNOWN;
}

/* Only its first two numbers can be counted on. */
struct value rough_text_method(struct scan *scan, const char *text, struct str name, const struct arguments *arguments)
{
    const char *separator = str_is(name, "split") ? value_string(argument(arguments, 0, "sep", UNKNOWN)) : NULL;
    struct value parts = value_list(scan->arena);
    if (text_eq(separator, "+")) {
        list_add(scan->arena, parts.list, (struct value){VALUE_ROUGH_TEXT, .text = text});
    } else if (text_eq(separator, ".") && arguments->count == 1 && version_fields(text) > 2) {
        for (size_t i = 0; i < 2; i++)
            list_add(scan->arena, parts.list, value_text(text_format(scan->arena, "%ld", version_field(text, i))));
    } else {
        return UNKNOWN;
    }
    list_add(scan->arena, parts.list, UNKNOWN);
    return parts;
}

bool version_order(struct scan *scan, struct value a, struct value b, int *order)
{
    if (!value_is_version(a) || !value_is_version(b))
        return false;
    struct release left = release_parse(scan->arena, str_of(a.text)),
                   right = release_parse(scan->arena, str_of(b.text));
    if (a.kind == VALUE_VERSION && b.kind == VALUE_VERSION) {
        *order = release_compare(&left, &right);
        return true;
    }
    *order = version_compare(version_head(scan->arena, a.text, 3), version_head(scan->arena, b.text, 3));
    return *order && !left.epoch && !right.epoch && is_digit(*a.text) && is_digit(*b.text);
}

bool version_test_begin(struct scan *scan, struct version_test *test, struct value given)
{
    struct requirement requirement;
    if (scan->test || given.kind != VALUE_TEXT || !strpbrk(given.text, "<>=") || strchr(given.text, ';') ||
        scan->context.deferred || !requirement_parse(scan->arena, given.text, &requirement) || !requirement.clauses.len)
        return false;
    const char *version = installed_version(scan, requirement.key);
    if (!version || requirement_allows(scan->arena, &requirement, version))
        return false;
    *test = (struct version_test){.text = given.text,
                                  .origin = origin_new(scan, (struct value_origin){.package = requirement.key})};
    scan->test = test;
    return true;
}

/* The function has been given a requirement that is not met, has read the installed version, and raises on a test. */
void version_test_end(struct scan *scan, const struct version_test *test)
{
    scan->test = NULL;
    if (!test->raises || test->warns || scan->site.module->escapes != ALL_EXCEPTIONS || scan->context.caught ||
        scan->context.guessed)
        return;
    scan->site.module->lacks_something = true;
    event_record(scan, (struct event){.kind = STEP_REFUSAL,
                                      .name = origin_at(scan, test->origin)->package,
                                      .value = test->text,
                                      .site = scan->site,
                                      .doubtful = scan->context.doubt});
}
