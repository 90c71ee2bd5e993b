/* Where frameworks look for ROCm's compiler. */
#include "packages/model.h"

const char *amd_root(const struct run *run)
{
    struct fs *fs = run->plan.machine->fs;
    const char *root = run_getenv(run, run_getenv(run, "ROCM_HOME") ? "ROCM_HOME" : "ROCM_PATH"),
               *hipcc = find_program(fs, run->variables, "hipcc");
    names wheels = names_words(run->arena, "_rocm_sdk_devel _rocm_sdk_core");
    vec_each (wheel, wheels) {
        names folders = finder_find(run->plan.python, run->plan.python->path, str_of(*wheel)).folders;
        root = root || !folders.len ? root : folders.items[0];
    }
    if (root || !hipcc)
        return root ? root : fs_exists(fs, "/opt/rocm") ? "/opt/rocm" : NULL;
    root = path_folder(run->arena, path_folder(run->arena, fs_real(fs, hipcc)));
    return text_eq(path_name(root), "hip") ? path_folder(run->arena, root) : root;
}
