/* How XLA, inside TensorFlow and JAX, finds libdevice and ptxas: cuda_root_path.cc and nvptx_libdevice_path.cc. */
#include "machine/nvidia/origin.h"
#include "packages/model.h"

static const char data_dir_flag[] = "--xla_gpu_cuda_data_dir=";

/* XLA splits the variable at blanks, except in a value that is quoted just after its `=`. The last setting counts. */
static const char *flag_value(struct arena *arena, const char *flags)
{
    const char *value = NULL;
    for (struct str rest = str_of(flags); (rest = str_after(rest, data_dir_flag)).ptr;) {
        bool quoted = str_starts(rest, "\"") || str_starts(rest, "'");
        struct str text = str_drop(rest, quoted);
        value = text_copy(arena, str_trim(str_cut(&text, quoted ? *rest.ptr : ' ')));
    }
    return value;
}

/* The value of --xla_gpu_cuda_data_dir that the process ends up with, or NULL. */
static const char *xla_data_dir(const struct run *run)
{
    const char *flags = run_getenv(run, "XLA_FLAGS"), *value = flags ? flag_value(run->arena, flags) : NULL;
    vec_each (rule, run->fired)
        value = (*rule)->compiler_data ? (*rule)->compiler_data : value;
    return fs_path(run->plan.machine->fs, value);
}

/* subprocess_compilation.cc goes on past a release that is too old or is known to miscompile. */
static bool is_passed_over(const struct model *m, const char *path)
{
    const char *version = origin_of_tool(m->plan->machine, path);
    return version && (version_compare(version, "11.8") < 0 || text_eq(version, "12.3.103"));
}

static const char *choose_ptxas(const struct model *m, names candidates, bool particular)
{
    vec_each (path, candidates)
        if (!particular || candidates.len == 1 || !is_passed_over(m, *path))
            return *path;
    return candidates.len ? candidates.items[0] : NULL;
}

static void add_ptxas_in(const struct model *m, names roots, names *candidates)
{
    struct fs *fs = m->fs;
    const char *program = fs->windows ? "bin/ptxas.exe" : "bin/ptxas";
    vec_each (root, roots)
        if (fs_is_file(fs, path_join(m->arena, *root, program)))
            names_add_once(m->arena, candidates, path_join(m->arena, *root, program));
}

void xla_find_compiler(const struct model *m, struct build *build, enum ptxas_search search)
{
    bool path_first = search == PTXAS_PATH_FIRST;
    struct fs *fs = m->fs;
    struct compiler *compiler = &build->compiler;
    const char *chosen = xla_data_dir(m->run), *directory = ".";
    names roots = names_of(m->arena, chosen ? chosen : "./cuda_sdk_lib"), first = roots;
    /* JAX gives its first root as the flag's default. */
    if (search == PTXAS_ROOT_FIRST && !chosen)
        first = names_of(m->arena, compiler->roots.items[0]);
    names_extend(m->arena, &roots, compiler->roots);
    vec_push(m->arena, &roots, ".");
    compiler->roots = roots;
    compiler->xla = compiler->wants_libdevice = compiler->wants_ptxas = true;

    /* The first root with the directory is taken, even if the file is not in it. */
    for (size_t i = roots.len; i--;)
        if (fs_is_directory(fs, path_join(m->arena, roots.items[i], "nvvm/libdevice")))
            directory = path_join(m->arena, roots.items[i], "nvvm/libdevice");
    names files = fs_glob(fs, directory, "libdevice*.10.bc");
    compiler->libdevice = files.len ? files.items[0] : NULL;

    const char *on_path = find_program(fs, m->plan->environment, "ptxas");
    names candidates = path_first && on_path ? names_of(m->arena, on_path) : (names){0};
    add_ptxas_in(m, first, &candidates);
    if (on_path)
        names_add_once(m->arena, &candidates, on_path);
    add_ptxas_in(m, roots, &candidates);
    compiler->ptxas = choose_ptxas(m, candidates, build->toolkit && version_field(build->toolkit, 0) >= 12);

    /* A preload rule that is only being tried has not made its links yet. */
    vec_each (rule, m->run->fired)
        vec_each (link, (*rule)->links) {
            if (!text_has(link->name, "ptxas"))
                compiler->libdevice = link->target;
            else if (!path_first || !on_path)
                compiler->ptxas = link->target;
        }
}
