/* PyCUDA. Its extension links what it needs, and SourceModule runs the nvcc that is on PATH. */
#include "packages/model.h"

static void describe(const struct plan *plan, struct build *build)
{
    names extensions =
        fs_glob(plan->machine->fs, build->folder, plan->machine->fs->windows ? "_driver*.pyd" : "_driver*.so");
    build_is_for(build, &maker_nvidia);
    build->toolkit = extensions.len ? toolkit_linked(plan, extensions.items[0]) : NULL;
}

static struct recipe recipe(const struct run *run, const struct build *build)
{
    return (struct recipe){.product = "a kernel", .gpu_compiler = "nvcc"};
}

const struct framework framework_pycuda = {
    .module = "pycuda",
    .title = "PyCUDA",
    .describe = describe,
    .always_builds = true,
    .recipe = recipe,
};
