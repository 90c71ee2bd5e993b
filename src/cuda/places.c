#include "cuda/places.h"

#include "binary/soname.h"

enum { FOLDER_LIMIT = 3000, CHILD_LIMIT = 200, CONFIG_DEPTH_LIMIT = 4 };

static void add_folder(struct machine *machine, const char *path)
{
    struct places *places = machine->places;
    const struct file *folder = places->folders.len < FOLDER_LIMIT ? fs_find(machine->fs, path, NULL) : NULL;
    places->partial |= places->folders.len == FOLDER_LIMIT;
    if (folder && folder->status.kind == FILE_FOLDER && map_add(machine->arena, &places->seen, folder->path))
        vec_push(machine->arena, &places->folders, folder->path);
}

static names matches(struct machine *machine, const char *folder, const char *patterns)
{
    names found = {0}, each = names_words(machine->arena, patterns);
    vec_each (pattern, each) {
        names more = fs_glob(machine->fs, folder, *pattern);
        if (more.len > CHILD_LIMIT && machine->places)
            machine->places->partial = true;
        more.len = more.len < CHILD_LIMIT ? more.len : CHILD_LIMIT;
        names_extend(machine->arena, &found, more);
    }
    return found;
}

static void add_folders(struct machine *machine, const char *folder, const char *patterns)
{
    names found = matches(machine, folder, patterns);
    vec_each (path, found)
        add_folder(machine, *path);
}

static void add_root(struct machine *machine, const char *root)
{
    if (!root || !fs_is_folder(machine->fs, root) ||
        !map_add(machine->arena, &machine->places->seen_roots, fs_real(machine->fs, root)))
        return;
    root = fs_real(machine->fs, root);
    vec_push(machine->arena, &machine->places->roots, root);
    add_folders(machine, root,
                machine->fs->windows
                    ? ". bin bin/x64 bin/[0-9]* Library/bin Library/bin/x64 extras/CUPTI/lib64 nvvm/bin lib dll_x64"
                    : "lib64 lib targets/*/lib extras/CUPTI/lib64 nvvm/lib64 compat cuda-compat");
    if (fs_is_folder(machine->fs, path_join(machine->arena, root, "conda-meta")))
        vec_push(machine->arena, &machine->places->conda_prefixes, root);
}

static void add_roots(struct machine *machine, const char *folder, const char *patterns)
{
    names found = folder ? matches(machine, folder, patterns) : (names){0};
    vec_each (root, found)
        add_root(machine, *root);
}

/* A folder listed here that the cache does not know means that ldconfig has not run since. */
static void add_configured(struct machine *machine, const char *path, unsigned depth)
{
    for (struct str rest = fs_text(machine->fs, path), line; str_line(&rest, &line);) {
        const char *entry = text_copy(machine->arena, str_trim(str_cut(&line, '#')));
        if (*entry == '/')
            add_folder(machine, entry);
        if (!text_starts(entry, "include") || depth == CONFIG_DEPTH_LIMIT)
            continue;
        const char *pattern = path_join(machine->arena, "/etc", text_copy(machine->arena, str_trim(str_of(entry + 7))));
        names included = matches(machine, "/", pattern + 1);
        vec_each (file, included)
            if (map_add(machine->arena, &machine->places->seen, *file))
                add_configured(machine, *file, depth + 1);
    }
}

/* Where the user's terminal would look is a good place to look, under any launcher. */
static names variable_entries(struct machine *machine, const char *name)
{
    const char *own = environment_nonempty(machine->launch.environment, name);
    const struct environment *setting = environment_find(machine_terminal(machine)->environment, name);
    names entries = {0}, all = fs_path_list(machine->fs, own);
    if (setting && setting->value && setting->file && !text_eq(own, setting->value))
        names_extend(machine->arena, &all, fs_path_list(machine->fs, setting->value));
    vec_each (entry, all)
        if (**entry == '/')
            vec_push(machine->arena, &entries, *entry);
    return entries;
}

static void add_from_variables(struct machine *machine)
{
    names variables = names_words(machine->arena, "CUDA_HOME CUDA_PATH CUDA_ROOT CUDA_DIR CUDNN_PATH CUDNN_HOME "
                                                  "EBROOTCUDA CONDA_PREFIX LD_LIBRARY_PATH LIBRARY_PATH PYTHONPATH "
                                                  "DYLD_LIBRARY_PATH DYLD_FALLBACK_LIBRARY_PATH");
    vec_each (name, variables) {
        names entries = variable_entries(machine, *name);
        vec_each (entry, entries) {
            add_folder(machine, *entry);
            add_root(machine,
                     text_among(path_name(*entry), "lib lib64") ? path_folder(machine->arena, *entry) : *entry);
        }
    }
    names programs = variable_entries(machine, "PATH");
    vec_each (entry, programs)
        if (!text_starts(*entry, "/mnt/") && !text_among(*entry, "/bin /sbin /usr/bin /usr/sbin"))
            add_root(machine, path_folder(machine->arena, *entry));
}

static names conda_installations(struct machine *machine)
{
    static const char usual[] = "*conda* *mamba* *forge* .conda .mamba .local/share/mamba";
    names found = machine->home ? matches(machine, machine->home, usual) : (names){0};
    names_extend(machine->arena, &found, matches(machine, "/opt", usual));
    names_extend(machine->arena, &found, variable_entries(machine, "MAMBA_ROOT_PREFIX"));
    names programs = variable_entries(machine, "CONDA_EXE");
    vec_each (program, programs)
        vec_push(machine->arena, &found, path_folder(machine->arena, path_folder(machine->arena, *program)));
    return found;
}

static void add_conda(struct machine *machine)
{
    names installations = conda_installations(machine);
    const char *list = machine->home ? path_join(machine->arena, machine->home, ".conda/environments.txt") : NULL;
    for (struct str rest = list ? fs_text(machine->fs, list) : (struct str){0}, line; str_line(&rest, &line);)
        if ((str_starts(line, "/") || (machine->fs->windows && line.len)) && machine->places->roots.len < FOLDER_LIMIT)
            add_root(machine, text_copy(machine->arena, str_trim(line)));
    vec_each (installation, installations) {
        add_root(machine, *installation);
        add_roots(machine, *installation, "envs/*");
    }
    vec_each (installation, installations)
        add_folders(machine, *installation, "pkgs/cud*/lib pkgs/libcu*/lib pkgs/nccl*/lib");
}

static void add_windows(struct machine *machine)
{
    names programs = variable_entries(machine, "PATH");
    vec_each (entry, programs)
        add_folder(machine, *entry);
    add_roots(machine, "/Program Files/NVIDIA GPU Computing Toolkit", "CUDA/v* *cudnn* TensorRT*");
    add_roots(machine, "/Program Files/NVIDIA", "CUDNN/v*");
    add_roots(machine, "/", "cuda* cudnn* tools/cud* TensorRT* zlib* ProgramData/*conda* ProgramData/*conda*/envs/*");
    add_roots(machine, machine->home, "cuda* cudnn* Downloads/cud* Downloads/cud*/cud* Downloads/zlib*");
    add_folder(machine, "/Windows/System32");
    add_conda(machine);
}

/* Homebrew for Arm and for Intel, MacPorts and Fink. */
static void add_macos(struct machine *machine)
{
    add_roots(machine, "/Developer/NVIDIA", "CUDA-*");
    add_folders(machine, "/",
                "opt/homebrew/lib opt/homebrew/opt/*/lib usr/local/opt/*/lib opt/homebrew/lib/gcc/* "
                "usr/local/lib/gcc/* opt/local/lib opt/local/lib/libomp opt/local/lib/libgcc sw/lib");
}

const struct places *places_of(struct machine *machine)
{
    if (machine->places)
        return machine->places;
    machine->places = arena_new(machine->arena, struct places);
    add_from_variables(machine);
    if (machine->fs->windows) {
        add_windows(machine);
        return machine->places;
    }
    if (machine->fs->macos)
        add_macos(machine);
    add_roots(machine, "/usr/local", "cuda* cudnn* [Tt]ensor[Rr][Tt]* nvidia");
    add_roots(machine, "/opt", "cuda* cuda/[0-9]* nvidia/hpc_sdk/*/*/cuda/[0-9]* nvidia/hpc_sdk/*/*/math_libs/[0-9]*");
    add_roots(machine, "/usr/lib", "cuda nvidia-cuda-toolkit");
    add_configured(machine, "/etc/ld.so.conf", 0);
    add_folders(machine, "/usr", "lib/*-linux-* lib64 lib local/lib local/lib64 lib/wsl/lib lib/nvidia* lib64/nvidia*");
    add_folders(machine, "/usr",
                "lib/*-linux-*/nvidia/* lib/*-linux-*/libcu*/* lib/*-linux-*/*mpi*/lib lib64/*mpi*/lib");
    add_folders(machine, "/", "lib/*-linux-* lib64 lib run/opengl-driver/lib");
    add_roots(machine, "/opt", "* */cuda*");
    add_folders(machine, "/opt", "*/*/lib */*/lib64");
    add_folders(machine, "/usr/local", "*/lib */lib64");
    /* macOS asks the user before a program may look into Desktop, Documents or Downloads. */
    add_roots(machine, machine->home,
              machine->fs->macos
                  ? "cuda* cudnn* . .local local opt/*"
                  : "cuda* cudnn* . .local local opt/* .local/cuda* software/* * Downloads/cud* */cuda*");
    add_conda(machine);
    return machine->places;
}

names places_in_site(struct machine *machine, const char *site)
{
    if (machine->fs->windows)
        return matches(machine, site, "nvidia/*/bin nvidia/*/bin/x86_64 nvidia/*/nvvm/bin torch/lib tensorrt_libs");
    return matches(machine, site,
                   "nvidia/*/lib nvidia/*/nvvm/lib64 torch/lib tensorrt_libs cusparselt/lib cutensor/lib");
}

names places_find(struct machine *machine, names folders, const char *name)
{
    struct str stem = soname_stem(path_name(name));
    names found = {0};
    vec_each (folder, folders) {
        names listing = fs_list(machine->fs, *folder);
        vec_each (file, listing)
            if (machine->fs->windows ? soname_is_dll(*file) && soname_same_but_case(soname_stem(*file), stem)
                                     : !strncmp(*file, stem.ptr, stem.len) && soname_is_library(*file) &&
                                           str_eq(soname_stem(*file), stem))
                vec_push(machine->arena, &found, path_join(machine->arena, *folder, *file));
    }
    return found;
}

bool place_is_cache(const char *path)
{
    return text_has(path, "/pkgs/");
}
