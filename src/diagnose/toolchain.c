/* Whether the machine's compilers would build for a framework: compiler-missing, compiler-unfit, headers-missing. */
#include "diagnose/vendor.h"

struct finding *report_toolchain(struct diagnosis *d, const struct compilation *c, struct cause cause,
                                 const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct finding *finding = diagnosis_add(d, cause, c->severity, "%s", text_vformat(d->arena, format, args));
    va_end(args);
    finding->cause->build = c->build;
    finding->cause->vendor = c->build ? c->build->vendor : NULL;
    finding->at_first_use = true;
    show_line(d, finding, EVIDENCE_WHEN, "%s builds %s", c->who, c->recipe.product);
    return finding;
}

/* The first releases that take -std=c++17 and -std=c++20 with a library to match. */
static bool knows_standard(const struct host_compiler *host, unsigned standard)
{
    long least = standard >= 20 ? 10 : standard >= 17 && host->kind == COMPILER_GCC ? 7 : standard >= 17 ? 5 : 0;
    return !host->kind || !host->version || version_field(host->version, 0) >= least;
}

static const char *other_host(struct diagnosis *d, const struct compilation *c)
{
    names all = c->recipe.standard ? host_compilers_all(d->fs, d->run->variables) : (names){0};
    vec_each (path, all) {
        struct host_compiler other = host_compiler_named(d->fs, d->run->variables, *path);
        if (other.version && !other.lacks_cxx && knows_standard(&other, c->recipe.standard))
            return *path;
    }
    return NULL;
}

static void check_host(struct diagnosis *d, const struct compilation *c)
{
    const struct recipe *recipe = &c->recipe;
    bool chosen = run_getenv(d->run, recipe->host_variable),
         absent = !c->host.path || (recipe->standard && c->host.lacks_cxx);
    const char *other = absent || !knows_standard(&c->host, recipe->standard) ? other_host(d, c) : NULL;
    struct unready_compiler lack = {.need = recipe->standard ? NEED_CXX : NEED_C,
                                    .variable = other || chosen ? recipe->host_variable : NULL,
                                    .value = other};
    if (absent && chosen)
        report_toolchain(d, c, (struct cause){CODE_COMPILER_MISSING, .compiler_missing = lack},
                         "%s names %s, which is no %s compiler here", recipe->host_variable, recipe->host,
                         recipe->standard ? "C++" : "C");
    else if (absent)
        report_toolchain(d, c, (struct cause){CODE_COMPILER_MISSING, .compiler_missing = lack},
                         "%s needs a %s compiler, and there is no %s on PATH", c->who, recipe->standard ? "C++" : "C",
                         recipe->host);
    else if (!knows_standard(&c->host, recipe->standard))
        show_file(d,
                  report_toolchain(d, c, (struct cause){CODE_COMPILER_UNFIT, .compiler_unfit = lack},
                                   "%s needs C++%u, which %s is too old for", c->who, recipe->standard,
                                   host_compiler_label(d->arena, &c->host)),
                  EVIDENCE_COMPILER, c->host.path);
    else if (!host_compiler_finds_header(d->fs, d->run->variables, &c->host, "stdlib.h") &&
             !fs_exists(d->fs, "/nix/store"))
        report_toolchain(d, c, CAUSE(headers_missing, NEED_C_HEADERS),
                         "the C library's headers, such as stdlib.h, are not installed");
}

/* The embeddable Python has neither the headers nor the library that the linker needs. */
static void check_python_files_on_windows(struct diagnosis *d, const struct compilation *c)
{
    const struct python *python = d->plan->python;
    const char *header = path_join(d->arena, python->base_prefix, "Include/Python.h");
    bool has_header = fs_exists(d->fs, header),
         has_library = fs_glob(d->fs, path_join(d->arena, python->base_prefix, "libs"), "python3*.lib").len ||
                       fs_glob(d->fs, path_join(d->arena, python->prefix, "libs"), "python3*.lib").len;
    if (has_header && has_library)
        return;
    struct finding *finding =
        report_toolchain(d, c, CAUSE(headers_missing, NEED_PYTHON_HEADERS),
                         "%s compiles code as it runs, and this Python lacks the files for that", c->who);
    if (!has_header)
        show_file(d, finding, EVIDENCE_MISSING, header);
    if (!has_library)
        show_file(d, finding, EVIDENCE_MISSING, path_join(d->arena, python->base_prefix, "libs/python3.lib"));
    show_line(d, finding, EVIDENCE_MAY_SAY,
              has_header ? "Failed to find Python libs" : "include file 'Python.h' not found");
}

static void check_python_headers(struct diagnosis *d, const struct compilation *c)
{
    const struct python *python = d->plan->python;
    const char *directory = text_format(d->arena, "%s/include/%s", python->base_prefix, python->library_name);
    if (!fs_exists(d->fs, path_join(d->arena, directory, "Python.h")) &&
        !fs_exists(d->fs, text_format(d->arena, "%sm/Python.h", directory)) &&
        !host_compiler_finds_header(d->fs, d->run->variables, &c->host, "Python.h"))
        show_file(d,
                  report_toolchain(d, c, CAUSE(headers_missing, NEED_PYTHON_HEADERS),
                                   "this Python is installed without its headers"),
                  EVIDENCE_MISSING, path_join(d->arena, directory, "Python.h"));
}

/* A compiler also finds the headers of its own toolkit, wherever the framework takes the root to be. */
static bool has_header(struct diagnosis *d, const struct compilation *c, const char *compiler, const char *header)
{
    names roots = c->recipe.root ? names_of(d->arena, c->recipe.root) : (names){0};
    if (compiler)
        vec_push(d->arena, &roots, path_directory(d->arena, path_directory(d->arena, program_behind(d->fs, compiler))));
    vec_each (root, roots)
        if (fs_exists(d->fs, text_format(d->arena, "%s/include/%s", *root, header)) ||
            fs_glob(d->fs, *root, text_format(d->arena, "targets/*/include/%s", header)).len)
            return true;
    return host_compiler_finds_header(d->fs, d->run->variables, &c->host, header);
}

static names absent_headers(struct diagnosis *d, const struct compilation *c, const char *compiler, const char *headers)
{
    names absent = {0}, each = names_words(d->arena, headers ? headers : "");
    vec_each (header, each)
        if (!has_header(d, c, compiler, *header))
            vec_push(d->arena, &absent, *header);
    return absent;
}

static bool has_link_name(struct diagnosis *d, const struct compilation *c)
{
    names directories = fs_path_list(d->fs, run_getenv(d->run, "LIBRARY_PATH"));
    vec_push(d->arena, &directories,
             path_join(d->arena, c->recipe.root,
                       fs_exists(d->fs, path_join(d->arena, c->recipe.root, "lib64")) ? "lib64" : "lib"));
    names_extend(d->arena, &directories, fs_glob(d->fs, "/usr/lib", "*-linux-*"));
    names_extend(d->arena, &directories, names_words(d->arena, "/usr/lib64 /usr/lib /usr/local/lib"));
    vec_each (directory, directories)
        if (fs_exists(d->fs, path_join(d->arena, *directory, c->recipe.link_name)))
            return true;
    return false;
}

static struct unready_compiler other_toolkit(struct diagnosis *d, const struct compilation *c)
{
    const struct vendor_causes *causes = causes_of(c->build->vendor);
    const char *root = causes->other_toolkit ? causes->other_toolkit(d, c) : NULL;
    return (struct unready_compiler){.need = NEED_TOOLKIT,
                                     .variable = !root                     ? NULL
                                                 : c->recipe.root_variable ? c->recipe.root_variable
                                                                           : "PATH",
                                     .value = root};
}

static void check_toolkit_files(struct diagnosis *d, const struct compilation *c, const char *compiler)
{
    const struct recipe *recipe = &c->recipe;
    names needed = absent_headers(d, c, compiler, recipe->headers),
          usual = absent_headers(d, c, compiler, recipe->usual_headers);
    bool unlinkable = recipe->link_name && !has_link_name(d, c);
    if (!needed.len && !usual.len && !unlinkable)
        return;
    struct finding *finding =
        report_toolchain(d, c, (struct cause){CODE_HEADERS_MISSING, .headers_missing = other_toolkit(d, c)},
                         needed.len   ? "the toolkit in %s lacks %s"
                         : unlinkable ? "the toolkit in %s lacks %s, the name that the linker asks for"
                                      : "the toolkit in %s lacks %s, which most extensions include",
                         recipe->root,
                         needed.len   ? text_list(d->arena, needed, 3)
                         : unlinkable ? recipe->link_name
                                      : text_list(d->arena, usual, 3));
    if (!needed.len && !unlinkable)
        finding_revise(finding, REVISION_NOT_ESSENTIAL);
}

static void check_gpu_compiler(struct diagnosis *d, const struct compilation *c)
{
    const struct recipe *recipe = &c->recipe;
    const struct vendor *vendor = c->build->vendor;
    const char *name = recipe->gpu_compiler,
               *path = name && *name ? host_compiler_named(d->fs, d->run->variables, name).path : NULL;
    if (name && !path) {
        struct finding *finding =
            report_toolchain(d, c, (struct cause){CODE_COMPILER_MISSING, .compiler_missing = other_toolkit(d, c)},
                             "%s finds no compiler of %s's for GPU code", c->who, vendor->toolkit);
        show_line(d, finding, EVIDENCE_LOOKED_FOR, "%s",
                  !*name              ? text_format(d->arena, "%s, PATH and the usual directory", recipe->root_variable)
                  : strchr(name, '/') ? name
                                      : text_format(d->arena, "%s on PATH", name));
        return;
    }
    size_t before = d->findings.len;
    if (causes_of(vendor)->toolchain)
        causes_of(vendor)->toolchain(d, c, path);
    if (recipe->root && path &&
        (before == d->findings.len || vec_last(d->findings)->cause->compiler_unfit.need != NEED_TOOLKIT))
        check_toolkit_files(d, c, path);
}

static void check_recipe(struct diagnosis *d, struct build *build, struct recipe recipe)
{
    struct compilation c = {build,
                            recipe,
                            build ? build_label(d->arena, build) : "Python",
                            {0},
                            d->plan->compiles || (recipe.needed == COMPILES_ALWAYS && build->wanted &&
                                                  hardware_has_gpu(run_hardware(d->run)))
                                ? SEVERITY_ERROR
                                : SEVERITY_WARNING};
    if (run_on_windows(d->run)) {
        if (recipe.python_headers)
            check_python_files_on_windows(d, &c);
        return;
    }
    if (recipe.host) {
        c.host = host_compiler_named(d->fs, d->run->variables, recipe.host);
        check_host(d, &c);
    }
    if (recipe.python_headers)
        check_python_headers(d, &c);
    if (recipe.ninja && !find_program(d->fs, d->run->variables, "ninja"))
        show_line(d,
                  report_toolchain(d, &c, CAUSE(compiler_missing, NEED_NINJA),
                                   "%s needs ninja, and there is none on PATH", c.who),
                  EVIDENCE_NOTE, "a setup.py does without it, slowly; what is compiled as the program runs does not");
    if (build && build->vendor)
        check_gpu_compiler(d, &c);
}

void diagnose_toolchains(struct diagnosis *d)
{
    bool judged = d->run->process->loader->kind <= LOADER_MUSL, any = false;
    if (!d->plan->python)
        return;
    if (!judged && d->plan->compiles)
        diagnosis_add(d, CAUSE(undecided, 0), SEVERITY_WARNING, "compilers are judged from their files only on Linux");
    if (!judged && !run_on_windows(d->run))
        return;
    vec_each (build, d->run->all_builds) {
        struct recipe recipe = d->plan->compiles || (*build)->framework->builds_unasked ? build_recipe(d->run, *build)
                                                                                        : (struct recipe){0};
        any |= recipe.product || (*build)->compiler.essential;
        if (recipe.product && (d->plan->compiles || recipe.needed))
            check_recipe(d, *build, recipe);
    }
    if (d->plan->compiles && !any)
        check_recipe(d, NULL,
                     (struct recipe){.product = "an extension",
                                     .host = run_getenv(d->run, "CC") ? run_getenv(d->run, "CC") : "gcc",
                                     .host_variable = "CC",
                                     .python_headers = true});
}
