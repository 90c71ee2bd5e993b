/* Remedies for libdevice-missing and ptxas-unfit, and for NVIDIA's compilers. */
#include "remedy/gpu_builds.h"
#include "remedy/nvidia/remedies.h"

/* A root that already has the layout that XLA wants needs no directory of links. */
static const char *common_root(const struct remedy *r, substitute_list cure)
{
    const char *root = NULL;
    vec_each (part, cure) {
        if (!text_ends(part->path, part->name))
            return NULL;
        const char *own = text_copy(r->arena, (struct str){part->path, strlen(part->path) - strlen(part->name) - 1});
        if (root && !text_eq(root, own))
            return NULL;
        root = own;
    }
    return root;
}

static const char *xla_flags(const struct remedy *r, const char *root)
{
    const char *old = environment_nonempty(r->plan->environment, "XLA_FLAGS");
    root = text_replace(r->arena, fs_spelt(r->fs, root), "\\", "/");
    return text_format(r->arena,
                       strchr(root, ' ') ? "%s%s--xla_gpu_cuda_data_dir=\"%s\"" : "%s%s--xla_gpu_cuda_data_dir=%s",
                       old ? old : "", old ? " " : "", root);
}

static void offer_compiler_package(const struct remedy *r, struct finding *finding, const struct build *build)
{
    bool conda = is_from_conda(r->plan, build->package);
    long major = build->toolkit ? version_field(build->toolkit, 0) : 12;
    if (build->compiler.shipped && build->package) {
        offer_installation(r, finding,
                           text_format(r->arena, "reinstall %s, which ships its own", build->framework->title),
                           installation_again(r->plan, build->package, NULL, NULL));
        return;
    }
    if (major < 11)
        return;
    const char *requirement = conda && major >= 12 ? text_format(r->arena, "cuda-nvcc-tools=%ld", major)
                              : major >= 13        ? text_format(r->arena, "nvidia-cuda-nvcc==%ld.*", major)
                                                   : text_format(r->arena, "nvidia-cuda-nvcc-cu%ld", major);
    struct fix *fix = offer_installation(r, finding, "install NVIDIA's compiler parts for this environment",
                                         conda && major >= 12
                                             ? installation_of_conda(r->plan, names_of(r->arena, requirement))
                                             : installation_of_wheels(r->plan, names_of(r->arena, requirement), NULL));
    if (r->fix_command && build->compiler.xla)
        vec_push(r->arena, &fix->commands, r->fix_command);
}

/* The newest toolkit whose PTX the driver reads, and that knows the GPUs. */
static const char *toolkit_for_driver(const struct remedy *r)
{
    const char *cuda = r->driver ? catalog_driver_least_cuda(r->machine, r->driver) : NULL;
    return !cuda || (predates_turing(r->plan) && version_field(cuda, 0) >= 13) ? "12" : cuda;
}

bool nvidia_offer_for_ptx(const struct remedy *r, struct finding *finding)
{
    if (!finding->cause->build || !finding->cause->build->compiler.hands_ptx)
        return false;
    const char *cuda = toolkit_for_driver(r);
    if (r->plan->python->conda && version_field(cuda, 0) >= 12)
        offer_installation(
            r, finding, text_format(r->arena, "install CUDA %s's compiler into this environment", cuda),
            installation_of_conda(
                r->plan,
                names_words(r->arena,
                            text_format(r->arena, "cuda-nvcc-impl cuda-nvrtc cuda-cudart cuda-version=%s", cuda))));
    else
        offer_gpu_build(r, finding, "install the build that takes its compiler from NVIDIA's wheels");
    offer(r, finding,
          text_format(r->arena, "install the CUDA %s toolkit without its driver, and set CUDA_HOME to its directory",
                      cuda),
          NULL);
    advise_against(r, finding, "installing only NVIDIA's wheels: this version does not look in them");
    return true;
}

static void offer_parts(const struct remedy *r, struct finding *finding, substitute_list cure)
{
    const struct build *build = finding->cause->build;
    const char *root = cure.len ? common_root(r, cure) : NULL;
    if (cure.len && preload_rules_directory(r->plan->python)) {
        struct preload_rule *rule = new_preload_rule(r, finding);
        rule->triggers = names_of(r->arena, build->framework->module);
        rule->compiler_data =
            root ? root : path_join(r->arena, preload_rules_directory(r->plan->python), "_whyload_cuda");
        vec_each (part, cure) {
            vec_push(r->arena, &rule->reached, part->path);
            if (!root)
                vec_push(r->arena, &rule->links, {part->name, part->path});
        }
        if (root)
            vec_push(r->arena, &rule->reached, root);
        offer_preload_rule(r, finding, rule, "tell XLA where it is, for this Python only");
    }
    if (root)
        offer(r, finding, "set this wherever the program is started",
              shell_set(r->plan, "XLA_FLAGS", xla_flags(r, root)))
            ->like_preload_rule = true;
    if (!finding->fixes.len && !nvidia_offer_for_ptx(r, finding))
        offer_compiler_package(r, finding, build);
}

void remedy_libdevice_missing(const struct remedy *r, struct finding *finding, const struct compiler_part *cause)
{
    offer_parts(r, finding, cause->cure);
    if (finding->cause->build->compiler.xla)
        advise_against(
            r, finding,
            "setting CUDA_DIR, which does nothing, or copying nvvm into the working directory, which helps only there");
}

void remedy_ptxas_unfit(const struct remedy *r, struct finding *finding, const struct compiler_part *cause)
{
    offer_parts(r, finding, cause->cure);
}

/* The framework's own release, unless the GPU or the driver rules that out. */
static const char *release_to_get(const struct remedy *r, const struct build *build)
{
    const char *cuda = build && build->toolkit ? build->toolkit : "13";
    return version_field(cuda, 0) >= 13 &&
                   (predates_turing(r->plan) || !catalog_driver_runs(r->machine, r->driver, cuda))
               ? "12"
               : cuda;
}

/* The wheels of CUDA 12 have no nvcc, and those of 13 no names for the linker, so a whole toolkit comes from conda. */
void nvidia_offer_toolkit(const struct remedy *r, struct finding *finding, const struct unready_compiler *cause)
{
    const char *cuda = release_to_get(r, finding->cause->build);
    if (cause->need == NEED_RUN_TIME && nvidia_offer_for_ptx(r, finding))
        return;
    if (cause->need == NEED_RUN_TIME) {
        names incompatible = finding->libraries;
        finding->libraries =
            names_of(r->arena,
                     text_format(r->arena, "%.*s.so", (int)strcspn(incompatible.items[0], "."), incompatible.items[0]));
        nvidia_offer_libraries(r, finding, cuda);
        finding->libraries = incompatible;
        return;
    }
    if (version_field(cuda, 0) < 12) {
        offer(r, finding,
              text_format(r->arena, "install the CUDA %s toolkit from NVIDIA's archive, without its driver", cuda),
              NULL);
        return;
    }
    names packages = names_words(r->arena, text_format(r->arena, "cuda-nvcc cuda-libraries-dev cuda-version=%s", cuda));
    struct installation *installation =
        r->plan->python->conda ? installation_of_conda(r->plan, packages)
                               : installation_beside(r->plan, text_format(r->arena, "cuda-%s", cuda), packages);
    const char *root = installation->new_directory ? installation->new_directory : r->plan->python->prefix;
    installation->by_hand = true;
    struct fix *fix = offer_installation(
        r, finding, text_format(r->arena, "add CUDA %s's compiler for this environment only", cuda), installation);
    vec_push(r->arena, &fix->commands,
             text_format(
                 r->arena, "%s CPATH=%s/include${CPATH:+:$CPATH} PATH=\"$PATH\":%s/bin",
                 shell_set(r->plan, "CUDA_HOME", root),
                 shell_word(r->plan, text_format(r->arena, "%s/targets/%s-linux", root,
                                                 r->run->process->loader->native->elf.machine == ELF_X86_64 ? "x86_64"
                                                                                                            : "sbsa")),
                 shell_word(r->plan, root)));
}
