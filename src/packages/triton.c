/* Triton: knobs.py and backends/nvidia/driver.py. It builds a small C module, and runs a ptxas of its own. */
#include "packages/model.h"

static void describe(const struct plan *plan, struct build *build)
{
    struct fs *fs = plan->machine->fs;
    if (fs_exists(fs, build_path(plan, build, "backends/nvidia")) ||
        fs_exists(fs, build_path(plan, build, "third_party/cuda")))
        build_is_for(build, maker_of_torch(plan));
    else if (fs_exists(fs, build_path(plan, build, "backends/amd")))
        build_is_for(build, &maker_amd);
}

static const char *existing(const struct model *m, const struct build *build, const char *variable,
                            const char *patterns)
{
    struct fs *fs = m->fs;
    const char *chosen = run_getenv(m->run, variable);
    if (chosen && fs_is_file(fs, chosen))
        return chosen;
    names each = names_words(m->arena, patterns);
    vec_each (pattern, each)
        if (fs_is_file(fs, build_path(m->plan, build, *pattern)))
            return build_path(m->plan, build, *pattern);
    return NULL;
}

static void first_use(const struct model *m, struct build *build)
{
    if (build->maker != &maker_nvidia)
        return;
    struct str chooser =
        str_take(str_after(build_text(m->plan, build, "backends/nvidia/compiler.py"), "def get_ptxas("), 400);
    const char *from =
        version_in(m->arena, str_after(chooser, str_has(chooser, "arch < ") ? "arch < " : "arch >= "), 1);
    struct compiler *compiler = &build->compiler;
    *compiler = (struct compiler){
        .roots = names_of(m->arena, build_path(m->plan, build, "backends/nvidia")),
        .libdevice = existing(m, build, "TRITON_LIBDEVICE_PATH",
                              "backends/nvidia/lib/libdevice.10.bc "
                              "third_party/cuda/lib/libdevice.10.bc language/libdevice.10.bc"),
        .ptxas = existing(m, build, "TRITON_PTXAS_PATH", "backends/nvidia/bin/ptxas third_party/cuda/bin/ptxas"),
        .newer_ptxas = fs_exists(m->fs, build_path(m->plan, build, "backends/nvidia/bin/ptxas-blackwell"))
                           ? existing(m, build, "TRITON_PTXAS_BLACKWELL_PATH", "backends/nvidia/bin/ptxas-blackwell")
                           : NULL,
        .newer_from = from ? (unsigned)version_field(from, 0) : 100,
        .wants_libdevice = true,
        .wants_ptxas = true,
        .essential = true,
        .shipped = true,
    };
    if (!compiler->ptxas && m->plan->python->conda)
        compiler->ptxas = find_program(m->fs, m->plan->environment, "ptxas");
}

/* runtime/build.py */
static struct recipe recipe(const struct run *run, const struct build *build)
{
    struct fs *fs = run->plan.machine->fs;
    bool clang = !find_program(fs, run->variables, "gcc") && find_program(fs, run->variables, "clang");
    return (struct recipe){.product = "its first kernel",
                           .host = run_getenv(run, "CC") ? run_getenv(run, "CC")
                                   : clang               ? "clang"
                                                         : "gcc",
                           .host_variable = "CC",
                           .python_headers = true,
                           .driver_variable = build->maker == &maker_nvidia ? "TRITON_LIBCUDA_PATH" : NULL};
}

const struct framework framework_triton = {
    .module = "triton",
    .title = "Triton",
    .linux_only = true,
    .describe = describe,
    .first_use = first_use,
    .always_builds = true,
    .recipe = recipe,
};
