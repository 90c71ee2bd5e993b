/* CTranslate2, under faster-whisper: cublas_stub.cc opens cuBLAS by name, and nothing looks in NVIDIA's wheels. */
#include "machine/nvidia/catalog.h"
#include "packages/model.h"

static const char *blas_name(const struct plan *plan, const struct build *build)
{
    struct machine *machine = plan->machine;
    names found =
        fs_glob(machine->fs, path_folder(machine->arena, build->folder),
                machine->fs->windows ? "ctranslate2/ctranslate2.dll" : "ctranslate2.libs/libctranslate2*.so*");
    const struct image *image = found.len ? image_open(&machine->images, found.items[0]) : NULL;
    found =
        image ? image_strings(machine->arena, image, machine->fs->windows ? "cublas64_" : "libcublas.so.") : (names){0};
    return found.len ? found.items[0] : NULL;
}

static void describe(const struct plan *plan, struct build *build)
{
    const char *blas = blas_name(plan, build);
    if (blas) {
        build_is_for(build, &maker_nvidia);
        build->toolkit = catalog_number(plan->machine, blas);
    }
}

/* It sets the toolkit's folder as the DLL directory first. */
static void first_use_on_windows(const struct model *m, struct build *build)
{
    struct object *library = run_object(m->run, "ctranslate2.dll");
    const char *toolkit = run_getenv(m->run, "CUDA_PATH");
    build->kernels = library;
    if (toolkit)
        run_step(m->run, (struct step){.kind = STEP_DLL_DIRECTORY,
                                       .source = STEP_MODELLED,
                                       .name = path_join(m->arena, toolkit, "bin"),
                                       .mark = m->mark});
    if (library)
        model_open(m, text_format(m->arena, "cublas64_%s.dll", build->toolkit), library, FATE_FATAL, false);
}

static void first_use(const struct model *m, struct build *build)
{
    if (m->fs->windows) {
        first_use_on_windows(m, build);
        return;
    }
    struct object *library = run_object(m->run, "libctranslate2*.so*");
    build->kernels = library;
    if (library)
        model_open(m, text_format(m->arena, "libcublas.so.%s", build->toolkit), library, FATE_FATAL, false);
}

const struct framework framework_ctranslate2 = {
    .module = "ctranslate2",
    .title = "CTranslate2",
    .says = "RuntimeError: Library {name} is not found or cannot be loaded",
    .describe = describe,
    .first_use = first_use,
};
