#include "machine/nvidia/catalog.h"
#include "packages/query.h"
#include "packages/reader.h"

enum { TEXT_LENGTH_LIMIT = 4096 };

static const char parts[] = "major minor patch series public";

/* Gives the value, or NULL. */
typedef const char *placeholder(struct query *q, const char *name);

static const char *system_name(struct query *q, const char *name)
{
    return q->fs->windows                                                       ? "windows"
           : q->fs->macos || (q->plan->python && q->plan->python->image->macho) ? "macos"
                                                                                : "linux";
}

static const char *by_system(struct query *q, const char *for_linux, const char *for_windows, const char *for_macos)
{
    return q->fs->windows ? for_windows : text_eq(system_name(q, NULL), "macos") ? for_macos : for_linux;
}

static const char *of_system(struct query *q, const char *name)
{
    return text_eq(name, "lib")   ? by_system(q, "lib", "", "lib")
           : text_eq(name, "so")  ? by_system(q, ".so", ".dll", ".dylib")
           : text_eq(name, "ext") ? by_system(q, ".so", ".pyd", ".so")
                                  : by_system(q, "", ".exe", "");
}

static const char *processor(struct query *q, const char *name)
{
    const char *spelt =
        q->plan->python ? text_lower(q->arena, image_processor(q->arena, q->plan->python->image)) : NULL;
    return text_among(spelt, "x86-64 x86_64")                       ? "x86_64"
           : text_has(spelt, "aarch64") || text_has(spelt, "arm64") ? "aarch64"
                                                                    : spelt;
}

static const char *of_python(struct query *q, const char *name)
{
    const struct python *python = q->plan->python;
    if (!python)
        return NULL;
    if (text_among(name, "python.tag python.abi"))
        return text_format(q->arena, "cp%s%s", text_replace(q->arena, python->series, ".", ""),
                           text_eq(name, "python.abi") && text_ends(python->library_name, "t") ? "t" : "");
    return text_eq(name, "python")         ? python->series
           : text_eq(name, "python.conda") ? (python->conda ? "yes" : "no")
           : text_eq(name, "prefix")       ? python->prefix
           : text_eq(name, "base_prefix")  ? python->base_prefix
                                           : python->user_site;
}

static const char *of_build(struct query *q, const char *name)
{
    const struct build *build = q->build;
    if (text_among(name, "distribution installer"))
        return !build->package ? NULL : *name == 'd' ? build->package->key : package_installer(q->fs, build->package);
    return text_eq(name, "version")     ? build->version
           : text_eq(name, "directory") ? build->directory
           : text_eq(name, "site")      ? build->site
           : text_eq(name, "toolkit")   ? build->toolkit
                                        : build->cudnn;
}

static const char *vendor(struct query *q, const char *name)
{
    return q->build->vendor                              ? text_lower(q->arena, q->build->vendor->name)
           : q->build->accelerator == ACCELERATOR_NONE   ? "cpu"
           : q->build->accelerator == ACCELERATOR_OTHER  ? "other"
           : q->build->accelerator == ACCELERATOR_UNUSED ? "unused"
                                                         : "unknown";
}

static const char *gpu_code(struct query *q, const char *name)
{
    struct reading reading = q->build->package ? reader_package(q->plan, q->build->package) : (struct reading){0};
    return reading.vendor ? "yes" : reading.complete ? "no" : NULL;
}

static const char *of_gpu(struct query *q, const char *name)
{
    struct machine *machine = q->plan->machine;
    if (text_eq(name, "gpu.vendor"))
        return text_lower(q->arena, hardware_vendor(machine)->name);
    gpu_list gpus = hardware_usable(machine);
    unsigned capability = gpus.len ? gpus.items[0].capability : 0;
    if (text_eq(name, "gpu.target"))
        return gpus.len ? gpus.items[0].target : NULL;
    return capability ? text_format(q->arena, "%u.%u", capability / 10, capability % 10) : NULL;
}

static const char *driver_toolkit(struct query *q, const char *name)
{
    const char *driver = hardware_of(q->plan->machine, &vendor_nvidia)->driver;
    return driver ? catalog_driver_least_cuda(q->plan->machine, driver) : NULL;
}

static const char *variable(struct query *q, const char *name)
{
    return environment_nonempty(q->run ? q->run->variables : q->plan->environment, name + strlen("env."));
}

static const char *release_cell(struct query *q, const char *name)
{
    const struct build *build = q->build;
    const char *series = build->version ? version_head(q->arena, build->version, 2) : NULL;
    vec_each (row, *machine_table(q->plan->machine, "releases"))
        if (series && text_eq(row_get(row, "project"), build->framework->project) &&
            !version_compare_series(row_get(row, "version"), series))
            return row_get(row, name + strlen("release."));
    return NULL;
}

static const char *library_name(struct query *q, const char *name)
{
    const char *stem = name + strlen("cuda."), *cudnn = q->build->cudnn;
    if (text_eq(stem, "cudnn"))
        return cudnn ? catalog_cudnn_name(q->plan->machine, version_field(cudnn, 0)) : NULL;
    return catalog_soname(q->plan->machine, q->build->toolkit, stem);
}

static const struct built_in {
    const char *names; /* one that ends in a dot is the start of many */
    placeholder *value;
} built_ins[] = {
    {"version distribution installer directory site toolkit cudnn", of_build},
    {"vendor", vendor},
    {"gpu_code", gpu_code},
    {"os", system_name},
    {"cpu", processor},
    {"lib so ext exe", of_system},
    {"python python.tag python.abi python.conda prefix base_prefix user_site", of_python},
    {"gpu.vendor gpu.target gpu.capability", of_gpu},
    {"driver.toolkit", driver_toolkit},
    {"env.", variable},
    {"release.", release_cell},
    {"cuda.", library_name},
    {"sites sys.path argument jobs it package.", NULL},
};

static const struct built_in *built_in_named(const char *name)
{
    struct str family = str_take(str_of(name), strcspn(name, ".") + 1);
    bool member = str_ends(family, ".") && name[family.len];
    for (size_t i = 0; i < countof(built_ins); i++)
        if (member ? text_among(name, built_ins[i].names) || str_among(family, built_ins[i].names)
                   : !text_ends(name, ".") && text_among(name, built_ins[i].names))
            return &built_ins[i];
    return NULL;
}

bool placeholder_is_built_in(const char *stem)
{
    return built_in_named(stem);
}

const char *placeholder_stem(struct arena *arena, const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && text_among(dot + 1, parts) ? text_copy(arena, (struct str){name, (size_t)(dot - name)}) : name;
}

static const char *part_of(struct arena *arena, const char *version, const char *part)
{
    if (!is_digit(*version))
        return NULL;
    if (text_eq(part, "public"))
        return text_copy(arena, (struct str){version, strcspn(version, "+")});
    if (text_eq(part, "series"))
        return version_head(arena, version, 2);
    size_t field = text_eq(part, "major") ? 0 : text_eq(part, "minor") ? 1 : 2;
    /* A toolkit of which only the major is known is not version 0 of it. */
    return field == 1 && version_fields(version) < 2 ? NULL : text_format(arena, "%ld", version_field(version, field));
}

/* Those of "package.MODULE.NAME=value", as "NAME=value". */
static names bindings_for(struct query *q, const char *module)
{
    const char *start = text_format(q->arena, "package.%s.", module);
    names own = {0};
    vec_each (binding, q->bindings)
        if (text_starts(*binding, start))
            vec_push(q->arena, &own, *binding + strlen(start));
        else if (text_starts(*binding, "gpu.") || text_starts(*binding, "driver."))
            vec_push(q->arena, &own, *binding);
    return own;
}

/* The installed files say nothing of another version that is being planned. */
static const struct build *build_meant(struct query *q, const struct framework *framework, names bindings)
{
    const struct build *build = q->run ? run_build(q->run, framework->module) : NULL;
    build = build ? build : build_find(q->arena, q->plan, framework, q->depth + 1);
    vec_each (binding, bindings) {
        const char *version = text_starts(*binding, "version=") ? strchr(*binding, '=') + 1 : NULL;
        if (!version || (build && build->version && !version_compare(version, build->version)))
            continue;
        struct build *planned = arena_new(q->arena, struct build);
        planned->framework = framework;
        return planned;
    }
    return build;
}

static struct query *query_about(struct query *q, const char *module)
{
    struct query *other = map_get(&q->others, str_of(module));
    const struct framework *framework = framework_named(q->plan->machine, module);
    if (other || !framework || q->depth >= QUERY_DEPTH_LIMIT)
        return other;
    names bindings = bindings_for(q, module);
    other = arena_new(q->arena, struct query);
    *other = query_start(q->arena, q->plan, build_meant(q, framework, bindings), q->run);
    other->depth = q->depth + 1;
    other->bindings = bindings;
    *map_at(q->arena, &q->others, str_of(module)) = other;
    return other;
}

static names of_other_package(struct query *q, const char *name)
{
    struct str rest = str_of(name + strlen("package."));
    struct query *other = query_about(q, text_copy(q->arena, str_cut(&rest, '.')));
    return other && other->build ? query_placeholder(other, text_copy(q->arena, rest)) : (names){0};
}

static names named_value(struct query *q, const char *name)
{
    const struct node *node = node_get(node_get(q->build->framework->file, "values"), name);
    names *known = node ? map_get(&q->values, str_of(node->key)) : NULL;
    if (node && !known) {
        known = arena_new(q->arena, names);
        *map_at(q->arena, &q->values, str_of(node->key)) = known;
        *known = query_value(q, node, AS_TEXT);
    }
    return known ? (names){known->items, known->len, known->len} : (names){0};
}

static names values_of(struct query *q, const char *name)
{
    for (size_t i = q->bindings.len; i--;)
        if (text_starts(q->bindings.items[i], name) && q->bindings.items[i][strlen(name)] == '=') {
            const char *value = q->bindings.items[i] + strlen(name) + 1;
            return *value ? names_of(q->arena, value) : (names){0};
        }
    const struct built_in *built_in = built_in_named(name);
    if (!built_in)
        return named_value(q, name);
    if (text_starts(name, "package."))
        return of_other_package(q, name);
    if (text_among(name, "sites sys.path") && q->plan->python)
        return text_eq(name, "sites") ? q->plan->python->site_directories : q->sys_path;
    const char *value = built_in->value ? built_in->value(q, name) : NULL;
    return value ? names_of(q->arena, value) : (names){0};
}

names query_placeholder(struct query *q, const char *name)
{
    const char *stem = placeholder_stem(q->arena, name);
    names values = values_of(q, stem), pieces = {0};
    if (stem == name)
        return values;
    vec_each (value, values) {
        const char *piece = part_of(q->arena, *value, strrchr(name, '.') + 1);
        if (piece)
            vec_push(q->arena, &pieces, piece);
    }
    return pieces;
}

struct str placeholder_in(const char *text)
{
    const char *start = strchr(text, '{');
    size_t depth = 0;
    for (const char *at = start; at && *at; at++) {
        depth += *at == '{';
        depth -= *at == '}';
        if (!depth)
            return (struct str){start + 1, (size_t)(at - start - 1)};
    }
    return (struct str){0};
}

static const char *without_wildcards(struct arena *arena, const char *text)
{
    if (!strpbrk(text, "*?["))
        return text;
    struct buffer plain = {.arena = arena};
    for (; *text; text++)
        buffer_format(&plain, strchr("*?[", *text) ? "[%c]" : "%c", *text);
    return buffer_text(&plain);
}

static names fill_in(struct query *q, const char *text, bool pattern, bool path)
{
    names starts = names_of(q->arena, "");
    for (struct str name; starts.len && (name = placeholder_in(text)).ptr; text = name.ptr + name.len + 1) {
        names spelt =
            ++q->nesting < QUERY_NESTING_LIMIT ? fill_in(q, text_copy(q->arena, name), false, false) : (names){0};
        names values = spelt.len ? query_placeholder(q, spelt.items[0]) : (names){0}, longer = {0};
        q->nesting--;
        vec_each (start, starts)
            vec_each (each, values) {
                if (++q->work > QUERY_WORK_LIMIT)
                    return (names){0};
                const char *value = path ? fs_path(q->fs, *each) : *each;
                if (longer.len < QUERY_RESULT_LIMIT && strlen(*start) + strlen(value) < TEXT_LENGTH_LIMIT)
                    vec_push(q->arena, &longer,
                             text_format(q->arena, "%s%.*s%s", *start, (int)(name.ptr - 1 - text), text,
                                         pattern ? without_wildcards(q->arena, value) : value));
            }
        starts = longer;
    }
    vec_each (start, starts)
        *start = **start ? text_format(q->arena, "%s%s", *start, text) : text;
    return starts;
}

static void add_paths(struct query *q, const char *text, bool wild, enum text_use use, names *paths)
{
    const char *directory = q->build->directory;
    if (!*text || (!directory && *text != '/'))
        return;
    const char *path = *text == '/' ? text : path_join(q->arena, directory, text);
    if (wild)
        names_extend(q->arena, paths, fs_glob(q->fs, directory ? directory : "/", text));
    else if (!strchr(text, '/') && (use == AS_NAME || (use == AS_LIBRARY && !fs_exists(q->fs, path))))
        vec_push(q->arena, paths, text);
    else
        vec_push(q->arena, paths, text_has(path, "/..") ? path_tidy(q->arena, path) : path);
}

names query_expand(struct query *q, const char *text, enum text_use use)
{
    bool wild = use != AS_TEXT && strpbrk(text, "*?["), path = use >= AS_PATH;
    names texts = fill_in(q, text, wild || use == AS_PATTERN, path), paths = {0};
    if (!path)
        return texts;
    vec_each (each, texts)
        if (paths.len < QUERY_RESULT_LIMIT)
            add_paths(q, *each, wild, use, &paths);
    return paths;
}
