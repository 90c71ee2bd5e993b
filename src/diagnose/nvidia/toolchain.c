/* nvcc against its host compiler, glibc, the framework and the GPU. */
#include "diagnose/nvidia/causes.h"
#include "machine/nvidia/origin.h"
#include "machine/places.h"

struct toolkit {
    const char *nvcc, *version;
    struct str host_config;
};

static struct str header_of(struct diagnosis *d, const char *nvcc, const char *name)
{
    const char *root = path_directory(d->arena, path_directory(d->arena, program_behind(d->fs, nvcc)));
    names found = fs_glob(d->fs, root, text_format(d->arena, "targets/*/include/%s", name));
    const char *own = text_format(d->arena, "%s/include/%s", root, name);
    return fs_text(d->fs, found.len               ? found.items[0]
                          : fs_exists(d->fs, own) ? own
                                                  : path_join(d->arena, "/usr/include", name));
}

static struct toolkit toolkit_at(struct diagnosis *d, const char *nvcc)
{
    return (struct toolkit){nvcc, origin_of_tool(d->machine, nvcc), header_of(d, nvcc, "crt/host_config.h")};
}

/* The #if before the #error of each kind has the limit. 0 if the header states none. */
static long newest_allowed(struct arena *arena, const struct toolkit *toolkit, bool clang)
{
    struct str rest = toolkit->host_config, test = {0};
    for (struct str line; str_line(&rest, &line);) {
        test = str_starts(line, "#if") ? line : test;
        if (!str_starts(line, clang ? "#error -- unsupported clang" : "#error -- unsupported GNU"))
            continue;
        const char *number = version_in(arena, str_after(test, ">"), 1);
        return number ? version_field(number, 0) - str_starts(str_after(test, ">"), "=") : 0;
    }
    return 0;
}

/* A row of PyTorch's tables is '12.4': (LEAST, (14, 0)), and the second is the first that it refuses. */
static long newest_accepted(struct arena *arena, const struct compilation *c, const struct toolkit *toolkit, bool clang)
{
    struct str rows = str_after(c->recipe.bounds, clang ? "\nCUDA_CLANG_VERSIONS" : "\nCUDA_GCC_VERSIONS");
    struct str row =
        toolkit->version
            ? str_after(str_cut(&rows, '}'), text_format(arena, "'%s': (", version_head(arena, toolkit->version, 2)))
            : (struct str){0};
    const char *number = version_in(arena, str_after(str_cut(&row, '\n'), ", ("), 1);
    return number ? version_field(number, 0) - 1 : 0;
}

static const char *flags_of(struct diagnosis *d)
{
    const char *before = run_getenv(d->run, "NVCC_PREPEND_FLAGS"), *after = run_getenv(d->run, "NVCC_APPEND_FLAGS");
    return text_format(d->arena, "%s %s", before ? before : "", after ? after : "");
}

/* nvcc ignores CC and CXX. The last -ccbin counts, and it may name a directory. */
static const char *host_command(struct diagnosis *d, const struct compilation *c)
{
    struct str flag = str_trim(str_drop(str_after(str_of(flags_of(d)), "-ccbin"), 1));
    const char *command = c->recipe.gpu_host ? c->recipe.gpu_host
                          : flag.len         ? text_copy(d->arena, str_cut(&flag, ' '))
                                             : run_getenv(d->run, "NVCC_CCBIN");
    return !command ? "gcc" : fs_is_directory(d->fs, command) ? path_join(d->arena, command, "gcc") : command;
}

static bool exceeds(const struct host_compiler *host, long newest)
{
    return host->kind && host->version && newest && version_field(host->version, 0) > newest;
}

static bool suits(struct diagnosis *d, const struct compilation *c, const struct toolkit *toolkit,
                  const struct host_compiler *host)
{
    bool clang = host->kind == COMPILER_CLANG;
    return host->version && !host->lacks_cxx && !exceeds(host, newest_allowed(d->arena, toolkit, clang)) &&
           !exceeds(host, newest_accepted(d->arena, c, toolkit, clang)) &&
           version_field(host->version, 0) >= (c->recipe.standard >= 20 ? 10 : 7);
}

static struct unready_compiler other_host(struct diagnosis *d, const struct compilation *c,
                                          const struct toolkit *toolkit)
{
    long allowed = newest_allowed(d->arena, toolkit, false), accepted = newest_accepted(d->arena, c, toolkit, false);
    struct unready_compiler lack = {NEED_CXX, .newest_gcc = accepted && accepted < allowed ? accepted : allowed};
    names all = host_compilers_all(d->fs, d->run->variables);
    vec_each (path, all) {
        struct host_compiler host = host_compiler_named(d->fs, d->run->variables, *path);
        lack.value = !lack.value && suits(d, c, toolkit, &host) ? *path : lack.value;
    }
    lack.variable = c->recipe.host_variable ? c->recipe.host_variable : "NVCC_CCBIN";
    lack.also = c->recipe.host_variable ? "CC" : NULL;
    return lack;
}

static void check_host(struct diagnosis *d, const struct compilation *c, const struct toolkit *toolkit)
{
    struct host_compiler host = host_compiler_named(d->fs, d->run->variables, host_command(d, c));
    long allowed = text_has(flags_of(d), "allow-unsupported-compiler")
                       ? 0
                       : newest_allowed(d->arena, toolkit, host.kind == COMPILER_CLANG);
    long accepted = newest_accepted(d->arena, c, toolkit, c->host.kind == COMPILER_CLANG);
    const char *release = toolkit->version ? version_head(d->arena, toolkit->version, 2) : "here";
    struct finding *finding = NULL;
    if ((!host.path || host.lacks_cxx) && (!c->recipe.host || (c->host.path && !c->host.lacks_cxx)))
        report_toolchain(d, c, (struct cause){CODE_COMPILER_MISSING, .compiler_missing = other_host(d, c, toolkit)},
                         "nvcc needs a C++ compiler, and %s is missing or is not one", host_command(d, c));
    else if (exceeds(&host, allowed))
        finding = report_toolchain(
            d, c, (struct cause){CODE_COMPILER_UNFIT, .compiler_unfit = other_host(d, c, toolkit)},
            "the nvcc of CUDA %s takes %s up to %ld, and would run %s", release,
            host.kind == COMPILER_CLANG ? "clang" : "gcc", allowed, host_compiler_label(d->arena, &host));
    else if (exceeds(&c->host, accepted))
        finding = report_toolchain(
            d, c, (struct cause){CODE_COMPILER_UNFIT, .compiler_unfit = other_host(d, c, toolkit)},
            "with CUDA %s, %s takes %s up to %ld in a setup.py, and would run %s", release, c->who,
            c->host.kind == COMPILER_CLANG ? "clang" : "gcc", accepted, host_compiler_label(d->arena, &c->host));
    if (finding) {
        show_file(d, finding, EVIDENCE_COMPILER, exceeds(&host, allowed) ? host.path : c->host.path);
        show_program(d, finding, "nvcc", toolkit->nvcc);
    }
}

/* Newer glibc declares these too, with noexcept. The header says whether it has been fixed. */
static const char *clash_with_glibc(struct diagnosis *d, const struct toolkit *toolkit)
{
    const struct loader *loader = d->run->process->loader;
    const char *clashes[][2] = {{"2.41", "cospi"}, {"2.42", "rsqrt"}};
    for (size_t i = 0; i < countof(clashes); i++)
        if (loader->kind == LOADER_GLIBC && loader->version && version_compare(loader->version, clashes[i][0]) >= 0 &&
            str_has(header_of(d, toolkit->nvcc, "crt/math_functions.h"),
                    text_format(d->arena, " %s(double x);", clashes[i][1])))
            return clashes[i][1];
    return NULL;
}

static gpu_list gpus_meant(struct diagnosis *d, const struct compilation *c)
{
    const char *list = c->recipe.targets_variable ? run_getenv(d->run, c->recipe.targets_variable) : NULL;
    if (!list || text_eq(list, "native"))
        return hardware_view(d->machine, &vendor_nvidia, d->run->variables).gpus;
    gpu_list gpus = {0};
    names entries = names_split(d->arena, list, "; ");
    vec_each (entry, entries)
        if (is_digit(**entry))
            vec_push(d->arena, &gpus,
                     {.capability = (unsigned)(version_field(*entry, 0) * 10 + version_field(*entry, 1))});
    return gpus;
}

/* Why this toolkit will not do whatever the host compiler is, or NULL. */
static const char *flaw_of(struct diagnosis *d, const struct compilation *c, const struct toolkit *toolkit)
{
    const char *wanted = c->build->toolkit, *version = toolkit->version, *clash = clash_with_glibc(d, toolkit);
    const char *flaw = version ? toolkit_flaw(d, version, gpus_meant(d, c)) : NULL;
    if (version && wanted && c->recipe.same_major && version_field(version, 0) != version_field(wanted, 0))
        return text_format(d->arena, "and it was built for CUDA %s", wanted);
    if (version && c->recipe.standard >= 20 && version_field(version, 0) < 12)
        return "which does not support C++20";
    return flaw || !clash ? flaw
                          : text_format(d->arena, "whose headers clash with glibc %s over %s",
                                        d->run->process->loader->version, clash);
}

const char *nvidia_other_toolkit(struct diagnosis *d, const struct compilation *c)
{
    names found = find_tool(d, c->build, "bin/nvcc");
    vec_each (nvcc, found) {
        struct toolkit toolkit = toolkit_at(d, *nvcc);
        const char *root = path_directory(d->arena, path_directory(d->arena, *nvcc));
        if (!text_eq(root, c->recipe.root) && toolkit.version && !flaw_of(d, c, &toolkit) &&
            header_of(d, *nvcc, "cuda_runtime.h").len &&
            (!c->recipe.link_name || fs_glob(d->fs, root, path_join(d->arena, "lib*", c->recipe.link_name)).len))
            return root;
    }
    return NULL;
}

static void check_targets(struct diagnosis *d, const struct compilation *c)
{
    const char *variable = c->recipe.targets_variable, *list = run_getenv(d->run, variable);
    const struct hardware *hardware = nvidia_hardware(d->machine);
    names named = {0}, entries = list && !text_eq(list, "native") ? names_split(d->arena, list, "; ") : (names){0};
    vec_each (gpu, hardware->gpus)
        if (gpu->capability)
            names_add_once(d->arena, &named, capability_text(d->arena, gpu->capability));
    struct cause cause =
        CAUSE(compiler_unfit, NEED_SETTING, variable, named.len ? names_join(d->arena, named, ";") : "8.0;8.6;9.0");
    /* What is compiled at first use is compiled where the GPU is. */
    if (!entries.len && d->plan->compiles &&
        (hardware->assumed || !hardware_view(d->machine, &vendor_nvidia, d->run->variables).gpus.len))
        show_line(
            d,
            report_toolchain(d, c, cause, "no GPU is visible here, and %s does not say which to compile for", variable),
            EVIDENCE_FAILS_WITH, "IndexError: list index out of range");
    vec_each (entry, entries) {
        const char *plain = text_replace(d->arena, *entry, "+PTX", "");
        if (c->recipe.known_targets.len &&
            (is_digit(**entry) ? !names_has(&c->recipe.known_targets, plain) : !text_matches(*entry, "[A-Z]*"))) {
            report_toolchain(d, c, cause, "%s holds '%s', which %s does not know", variable, *entry, c->who);
            return;
        }
    }
}

static void check_searched_headers(struct diagnosis *d, const struct compilation *c)
{
    const char *patterns =
        text_format(d->arena, "include/%s targets/*/include/%s", c->recipe.headers, c->recipe.headers);
    if (find_tool(d, c->build, patterns).len ||
        fs_exists(d->fs, path_join(d->arena, "/usr/include", c->recipe.headers)))
        return;
    struct finding *finding = report_toolchain(d, c, CAUSE(headers_missing, NEED_RUN_TIME),
                                               "%s cannot find CUDA's headers, such as %s", c->who, c->recipe.headers);
    finding->libraries = names_of(d->arena, "libcudart.so");
}

static void check_driver_link(struct diagnosis *d, const struct compilation *c)
{
    const struct object *driver = run_object(d->run, "libcuda.so*");
    enum via via = driver ? driver->first_need->how.via : VIA_CACHE;
    if (via == VIA_CACHE || via == VIA_LD_LIBRARY_PATH || run_getenv(d->run, c->recipe.driver_variable) ||
        (via == VIA_DEFAULT && !fs_exists(d->fs, "/etc/ld.so.cache")))
        return;
    show_file(
        d,
        report_toolchain(
            d, c,
            CAUSE(compiler_missing, NEED_SETTING, c->recipe.driver_variable, path_directory(d->arena, driver->path)),
            "%s links to the driver, and looks for the driver only in ld.so.cache and on LD_LIBRARY_PATH", c->who),
        EVIDENCE_FOUND, driver->path);
}

void nvidia_check_toolchain(struct diagnosis *d, const struct compilation *c, const char *path)
{
    if (c->recipe.headers_by_search)
        check_searched_headers(d, c);
    if (c->recipe.driver_variable)
        check_driver_link(d, c);
    if (!path)
        return;
    struct toolkit toolkit = toolkit_at(d, path);
    const char *flaw = flaw_of(d, c, &toolkit), *other = flaw ? nvidia_other_toolkit(d, c) : NULL;
    if (c->recipe.targets_variable)
        check_targets(d, c);
    if (!flaw) {
        check_host(d, c, &toolkit);
        return;
    }
    show_program(d,
                 report_toolchain(d, c,
                                  CAUSE(compiler_unfit, NEED_TOOLKIT,
                                        !other                    ? NULL
                                        : c->recipe.root_variable ? c->recipe.root_variable
                                                                  : "PATH",
                                        other),
                                  "%s would run the nvcc of CUDA %s, %s", c->who,
                                  toolkit.version ? version_head(d->arena, toolkit.version, 2) : "here", flaw),
                 "nvcc", path);
}
