/* The values that a signature's texts and conditions can name. */
#include "base/version.h"
#include "binary/demangle.h"
#include "explain/libraries.h"
#include "explain/words.h"
#include "machine/system.h"
#include "python/requirement.h"

const char *topic_slot(const struct topic *topic, enum slot slot)
{
    vec_each (hit, topic->hits)
        if ((*hit)->slots[slot])
            return (*hit)->slots[slot];
    return NULL;
}

static const char *file_of(const char *path)
{
    return path ? file_name_of(str_of(path)).ptr : NULL;
}

names topic_libraries(const struct topic *topic)
{
    names libraries = {0};
    vec_each (hit, topic->hits)
        if ((*hit)->slots[SLOT_LIB])
            names_add_once(topic->machine->arena, &libraries, file_of((*hit)->slots[SLOT_LIB]));
    const char *name = topic_slot(topic, SLOT_NAME);
    if (!libraries.len && name && text_eq(signature_field(topic->signature, "install"), "by name"))
        return names_of(topic->machine->arena,
                        text_format(topic->machine->arena, text_starts(name, "lib") ? "%s.so" : "lib%s.so",
                                    text_lower(topic->machine->arena, name)));
    return libraries;
}

static const char *get_libs(const struct topic *topic)
{
    names libraries = topic_libraries(topic);
    return libraries.len ? text_list(topic->machine->arena, libraries, 3) : NULL;
}

static const char *get_path(const struct topic *topic)
{
    const char *path = topic_slot(topic, SLOT_LIB);
    return path != file_of(path) ? path : NULL;
}

static const char *get_module(const struct topic *topic)
{
    vec_each (hit, topic->hits)
        if ((*hit)->traceback.module)
            return (*hit)->traceback.module;
    return topic->speaker ? topic->speaker : signature_field(topic->signature, "module");
}

static const char *get_framework(const struct topic *topic)
{
    const char *module = get_module(topic);
    return module && table_match(machine_table(topic->machine, "releases"), "project", module) ? module : NULL;
}

/* A module's name is no safe guess at its package's. */
static const char *get_distribution(const struct topic *topic)
{
    const char *format = topic->hits.items[0]->signature->name;
    const char *module = text_eq(format, "no-module")    ? topic_slot(topic, SLOT_NAME)
                         : text_eq(format, "no-version") ? topic_slot(topic, SLOT_SPEC)
                                                         : get_module(topic);
    return module ? row_get(table_match(machine_table(topic->machine, "modules"), "module", module), "requirement")
                  : NULL;
}

/* macOS puts one more underscore before every symbol. */
static const char *get_function(const struct topic *topic)
{
    const char *symbol = topic_slot(topic, SLOT_SYMBOL);
    return symbol ? demangle(topic->machine->arena, symbol + text_starts(symbol, "__Z")) : NULL;
}

static const char *get_near(const struct topic *topic)
{
    return topic->hits.items[0]->near;
}

static const char *get_package(const struct topic *topic)
{
    const char *name = file_of(topic_slot(topic, SLOT_LIB));
    return name && system_knows(topic->machine, name) ? name : NULL;
}

/* A symbol such as __nvJitLinkCreate_12_4 ends in the release that brought it. */
static const char *get_since(const struct topic *topic)
{
    struct arena *arena = topic->machine->arena;
    const char *symbol = topic_slot(topic, SLOT_SYMBOL);
    return symbol ? version_in(arena, str_of(text_replace(arena, symbol, "_", ".")), 2) : NULL;
}

static const struct frames *frames_of(const struct topic *topic)
{
    return &topic->hits.items[0]->traceback.frames;
}

static uint64_t distance(const struct topic *topic, const struct hit *hit)
{
    uint64_t own = topic->hits.items[0]->offset;
    return own > hit->offset ? own - hit->offset : hit->offset - own;
}

static bool reaches(const struct hit *hit, const struct topic *topic)
{
    return hit->offset <= topic->hits.items[0]->offset || !signature_field(hit->signature, "reach");
}

/* From the nearest message whose signature `gives` it. */
static const char *given(const struct topic *topic, struct str name)
{
    const char *value = map_get(&topic->setting->known, name);
    uint64_t least = value ? 0 : UINT64_MAX;
    vec_each (hit, topic->setting->hits)
        vec_each (row, (*hit)->signature->gifts) {
            struct str text = str_of(*row);
            if (!str_eq(str_cut(&text, ' '), name) || distance(topic, *hit) >= least || !reaches(*hit, topic))
                continue;
            struct topic giver = {topic->machine, topic->setting, (*hit)->signature, {hit, 1, 1}};
            least = distance(topic, *hit);
            value = topic_fill(&giver, text.ptr, false);
        }
    return value;
}

static const char *get_system(const struct topic *topic)
{
    const char *name = topic_slot(topic, SLOT_LIB), *system = frames_of(topic)->system;
    if (name) {
        name = text_lower(topic->machine->arena, name);
        if (text_ends(name, ".dll") || text_ends(name, ".pyd"))
            return "windows";
        if (text_ends(name, ".dylib") || text_has(name, ".framework/") || text_starts(name, "@") ||
            text_has(name, "-darwin"))
            return "macos";
        return text_eq(system, "macos") ? system : "linux";
    }
    system = system ? system : given(topic, str_of("system"));
    vec_each (hit, topic->setting->hits)
        system = system ? system : (*hit)->traceback.frames.system;
    return system;
}

bool topic_allows(const struct topic *topic, const char *system)
{
    const char *known = get_system(topic);
    return !known || text_eq(known, system);
}

static const char *get_search_path(const struct topic *topic)
{
    return topic_allows(topic, "linux")   ? "LD_LIBRARY_PATH"
           : topic_allows(topic, "macos") ? "DYLD_LIBRARY_PATH"
                                          : "PATH";
}

/* The package that lacks what was asked for: the first part of the value that the message's signature names. */
static const char *get_provider(const struct topic *topic)
{
    const char *field = signature_field(topic->hits.items[0]->signature, "provider");
    const char *name = field ? topic_value(topic, str_of(field)) : frames_of(topic)->raiser;
    return name ? text_copy(topic->machine->arena, str_take(str_of(name), strcspn(name, ".<>=!~["))) : NULL;
}

static const char *get_importer(const struct topic *topic)
{
    const struct frames *frames = frames_of(topic);
    if (frames->in_users_code && frames->plugin)
        return frames->plugin;
    return frames->in_users_code || frames->typed         ? "your code"
           : text_eq(frames->raiser, get_provider(topic)) ? frames->caller
                                                          : frames->raiser;
}

/* Who asked, as a word for conditions. */
static const char *get_asker(const struct topic *topic)
{
    const struct frames *frames = frames_of(topic);
    return frames->in_users_code                          ? "user"
           : !frames->raiser                              ? "unknown"
           : text_eq(frames->raiser, get_provider(topic)) ? "itself"
                                                          : "another";
}

static const char *get_phase(const struct topic *topic)
{
    return frames_of(topic)->building ? "build" : frames_of(topic)->importing ? "import" : "later";
}

static const char *get_innermost(const struct topic *topic)
{
    return frames_of(topic)->typed ? "prompt" : frames_of(topic)->in_python ? "python" : NULL;
}

static const char *get_hider(const struct topic *topic)
{
    return frames_of(topic)->hider;
}

static const char *get_within(const struct topic *topic)
{
    return frames_of(topic)->within;
}

static const char *get_statement(const struct topic *topic)
{
    return frames_of(topic)->statement;
}

static const char *get_file(const struct topic *topic)
{
    return frames_of(topic)->file;
}

static const char *get_raiser(const struct topic *topic)
{
    return frames_of(topic)->raiser;
}

/* Python 2 leaves the module out of its messages, but the line of code has it. */
static const char *get_from(const struct topic *topic)
{
    const struct frames *frames = frames_of(topic);
    const char *attribute = topic_slot(topic, SLOT_OTHER);
    if (frames->from || !frames->statement || !attribute)
        return frames->from ? frames->from : frames->within;
    struct arena *arena = topic->machine->arena;
    struct str use = str_find(str_of(frames->statement), text_format(arena, ".%s", attribute)), name;
    struct cursor before = {str_of(frames->statement), use.len ? (size_t)(use.ptr - frames->statement) : 0, true};
    return take_name(&before, &name) ? text_copy(arena, name) : NULL;
}

/* The user's file, where it has the name of the package that it asks for. */
static const char *get_namesake(const struct topic *topic)
{
    const struct frames *frames = frames_of(topic);
    struct str from = str_of(frames->from ? frames->from : "");
    if (text_has(get_near(topic), "-packages"))
        return NULL;
    return frames->script &&
                   (text_eq(frames->script, get_provider(topic)) || str_is(str_cut(&from, '.'), frames->script))
               ? frames->script
               : NULL;
}

/* Python 2 names a module from its first missing part onward. This is the package before that part. */
static const char *get_parent(const struct topic *topic)
{
    struct arena *arena = topic->machine->arena;
    const char *from = frames_of(topic)->from, *name = topic_slot(topic, SLOT_NAME);
    return from && name && text_ends(from, text_format(arena, ".%s", name))
               ? text_copy(arena, str_take(str_of(from), strcspn(from, ".")))
               : NULL;
}

static const char *get_place(const struct topic *topic)
{
    const struct hit *hit = topic->hits.items[0];
    return text_ends(hit->quote, hit->matched) ? "end" : "middle";
}

static const char *get_said(const struct topic *topic)
{
    return topic->hits.items[0]->matched;
}

static const char *get_line(const struct topic *topic)
{
    return topic->hits.items[0]->quote;
}

static const char *get_exception(const struct topic *topic)
{
    const char *matched = topic->hits.items[0]->matched;
    return text_copy(topic->machine->arena, str_take(str_of(matched), strcspn(matched, ": (")));
}

static const char *get_target(const struct topic *topic)
{
    return frames_of(topic)->target ? frames_of(topic)->target : given(topic, str_of("target"));
}

/* pip says "Processing" of a local directory, and of a local wheel. */
static const char *get_origin(const struct topic *topic)
{
    const char *said = given(topic, str_of("processing"));
    struct str path = str_after(str_of(said ? said : ""), "Processing ");
    path = str_cut(&path, ' ');
    bool local = str_starts(path, ".") || str_starts(path, "/") || str_has(path, ":\\");
    return local && !str_has(path, ".whl") ? "checkout" : given(topic, str_of("source"));
}

/* What is built from a checkout may share its name with a stranger's package, so the log must show the index's. */
static const char *get_published(const struct topic *topic)
{
    struct arena *arena = topic->machine->arena;
    const char *name = given(topic, str_of("building"));
    name = name ? name : given(topic, str_of("collected"));
    if (!name || get_origin(topic))
        return NULL;
    vec_each (hit, topic->setting->hits)
        if (names_has(&(*hit)->signature->gifts, "fetched {name}") && (*hit)->slots[SLOT_NAME] &&
            text_eq(package_key(arena, (*hit)->slots[SLOT_NAME]), package_key(arena, name)))
            return name;
    return NULL;
}

/* Python ends "cannot import name" with the file that it looked in. */
static const char *get_home(const struct topic *topic)
{
    const struct hit *hit = topic->hits.items[0];
    struct str rest = str_drop(str_of(hit->near), strlen(hit->matched)), before = str_cut(&rest, '(');
    struct str path = str_take(rest, strcspn(rest.len ? rest.ptr : "", ")"));
    return before.len <= 2 && str_ends(path, ".py") ? text_copy(topic->machine->arena, path) : NULL;
}

/* Of the four ways in which Python says that a module lacks a name, each keeps the two in other slots. */
static const char *get_holder(const struct topic *topic)
{
    const char *field = signature_field(topic->hits.items[0]->signature, "provider");
    return field ? topic_value(topic, str_of(field)) : NULL;
}

static const char *get_lacked(const struct topic *topic)
{
    return topic_slot(topic, text_has(get_said(topic), "attribute") ? SLOT_OTHER : SLOT_NAME);
}

/* The version of Python that brought or removed the missing name. */
static const char *standard_version(const struct topic *topic, const char *column)
{
    const char *whole = topic_fill(topic, "{holder}.{lacked}", false);
    return whole ? row_get(table_match(machine_table(topic->machine, "standard"), "module", whole), column) : NULL;
}

static const char *get_removed(const struct topic *topic)
{
    return standard_version(topic, "until");
}

static const char *get_added(const struct topic *topic)
{
    return standard_version(topic, "since");
}

/* pip lists the versions that it could install here, oldest first. */
static const char *get_oldest(const struct topic *topic)
{
    struct str list = str_after(str_of(get_near(topic)), "from versions: ");
    list = str_cut(&list, ')');
    return list.len && is_digit(list.ptr[0]) ? text_copy(topic->machine->arena, str_cut(&list, ',')) : NULL;
}

static const char *get_newest(const struct topic *topic)
{
    const char *last = strrchr(topic->hits.items[0]->ending, ' ');
    return get_oldest(topic) && last && is_digit(last[1]) && text_ends(last, ")")
               ? text_copy(topic->machine->arena, str_take(str_of(last + 1), strlen(last) - 2))
               : NULL;
}

/* Where the version that was asked for stands in that list. */
static const char *get_asked(const struct topic *topic)
{
    struct arena *arena = topic->machine->arena;
    const char *spec = topic_slot(topic, SLOT_SPEC), *oldest = get_oldest(topic), *newest = get_newest(topic);
    struct requirement requirement;
    if (!spec || !oldest || !requirement_parse(arena, spec, &requirement))
        return NULL;
    struct release first = release_parse(arena, str_of(oldest)),
                   last = release_parse(arena, str_of(newest ? newest : ""));
    if (newest && release_is_pre(&last) && requirement_allows(arena, &requirement, newest))
        return "pre-release";
    vec_each (clause, requirement.clauses) {
        enum comparator is = clause->comparator;
        bool floor = is != COMPARE_AT_MOST && is != COMPARE_BELOW && is != COMPARE_UNEQUAL;
        if (floor && newest && !clause_allows(clause, &last) && release_compare(&clause->release, &last) >= 0)
            return "newer";
        if (!clause_allows(clause, &first) && is != COMPARE_ABOVE && release_compare(&clause->release, &first) <= 0)
            return "older";
    }
    return NULL;
}

const char *topic_value(const struct topic *topic, struct str name)
{
    static const struct {
        const char *name;
        const char *(*get)(const struct topic *);
    } derived[] = {
        {"libs", get_libs},           {"distribution", get_distribution},
        {"path", get_path},           {"module", get_module},
        {"function", get_function},   {"near", get_near},
        {"package", get_package},     {"since", get_since},
        {"system", get_system},       {"framework", get_framework},
        {"provider", get_provider},   {"importer", get_importer},
        {"asker", get_asker},         {"phase", get_phase},
        {"target", get_target},       {"search_path", get_search_path},
        {"within", get_within},       {"place", get_place},
        {"namesake", get_namesake},   {"parent", get_parent},
        {"said", get_said},           {"statement", get_statement},
        {"raiser", get_raiser},       {"from", get_from},
        {"exception", get_exception}, {"published", get_published},
        {"origin", get_origin},       {"home", get_home},
        {"line", get_line},           {"innermost", get_innermost},
        {"hider", get_hider},         {"file", get_file},
        {"removed", get_removed},     {"added", get_added},
        {"holder", get_holder},       {"lacked", get_lacked},
        {"oldest", get_oldest},       {"newest", get_newest},
        {"asked", get_asked},
    };
    enum slot slot = slot_named(name);
    if (slot != SLOT_COUNT)
        return file_of(topic_slot(topic, slot));
    for (size_t i = 0; i < countof(derived); i++)
        if (str_is(name, derived[i].name))
            return derived[i].get(topic);
    if (str_among(name, "linux macos windows"))
        return topic_allows(topic, text_copy(topic->machine->arena, name)) ? "" : NULL;
    const char *value = vendor_topic_value(topic, name);
    return value ? value : given(topic, name);
}

const char *topic_fill(const struct topic *topic, const char *text, bool command)
{
    struct buffer filled = {.arena = topic->machine->arena};
    for (struct str rest = str_of(text); rest.len;) {
        buffer_add(&filled, str_cut(&rest, '{'));
        if (!rest.len)
            break;
        struct str fallback = str_cut(&rest, '}');
        if (str_starts(fallback, "?") || str_starts(fallback, "!")) {
            if (!topic_value(topic, str_drop(fallback, 1)) == str_starts(fallback, "?"))
                return NULL;
            continue;
        }
        bool optional = str_has(fallback, "|");
        const char *value = topic_value(topic, str_cut(&fallback, '|'));
        if (value && command && !is_plain_name(value))
            value = NULL;
        if (!value && !optional)
            return NULL;
        buffer_add(&filled, value ? str_of(value) : fallback);
    }
    return text_copy(filled.arena, str_trim(str_of(buffer_text(&filled))));
}
