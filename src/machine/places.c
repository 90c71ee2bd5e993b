#include "machine/places.h"

#include "binary/soname.h"

enum { DIRECTORY_LIMIT = 3000, CHILD_LIMIT = 200, CONFIG_DEPTH_LIMIT = 4 };

static bool is_for_this_system(const struct machine *machine, const struct row *row)
{
    return text_among(machine->fs->windows ? "windows"
                      : machine->fs->macos ? "macos"
                                           : "linux",
                      row_get(row, "systems"));
}

static const char *patterns_of(struct machine *machine, const char *kind)
{
    vec_each (row, *machine_table(machine, "places"))
        if (text_eq(row_get(row, "kind"), kind) && is_for_this_system(machine, row))
            return row_get(row, "patterns");
    return "";
}

static void add_directory(struct machine *machine, const char *path)
{
    struct places *places = machine->places;
    const struct file *directory = places->directories.len < DIRECTORY_LIMIT ? fs_find(machine->fs, path, NULL) : NULL;
    places->partial |= places->directories.len == DIRECTORY_LIMIT;
    if (directory && directory->status.kind == FILE_DIRECTORY &&
        map_add(machine->arena, &places->seen, directory->path))
        vec_push(machine->arena, &places->directories, directory->path);
}

static names matches(struct machine *machine, const char *directory, const char *patterns)
{
    names found = {0}, each = names_words(machine->arena, patterns);
    vec_each (pattern, each) {
        names more = fs_glob(machine->fs, directory, *pattern);
        if (more.len > CHILD_LIMIT && machine->places)
            machine->places->partial = true;
        more.len = more.len < CHILD_LIMIT ? more.len : CHILD_LIMIT;
        names_extend(machine->arena, &found, more);
    }
    return found;
}

static void add_directories(struct machine *machine, const char *directory, const char *patterns)
{
    names found = matches(machine, directory, patterns);
    vec_each (path, found)
        add_directory(machine, *path);
}

static void add_root(struct machine *machine, const char *root)
{
    if (!root || !fs_is_directory(machine->fs, root) ||
        !map_add(machine->arena, &machine->places->seen_roots, fs_real(machine->fs, root)))
        return;
    root = fs_real(machine->fs, root);
    vec_push(machine->arena, &machine->places->roots, root);
    add_directories(machine, root, patterns_of(machine, "in-root"));
    if (fs_is_directory(machine->fs, path_join(machine->arena, root, "conda-meta")))
        vec_push(machine->arena, &machine->places->conda_prefixes, root);
}

static void add_roots(struct machine *machine, const char *directory, const char *patterns)
{
    names found = directory ? matches(machine, directory, patterns) : (names){0};
    vec_each (root, found)
        add_root(machine, *root);
}

/* A directory listed here that the cache does not know means that ldconfig has not run since. */
static void add_configured(struct machine *machine, const char *path, unsigned depth)
{
    for (struct str rest = fs_text(machine->fs, path), line; str_line(&rest, &line);) {
        const char *entry = text_copy(machine->arena, str_trim(str_cut(&line, '#')));
        if (*entry == '/') {
            add_directory(machine, entry);
            vec_push(machine->arena, &machine->places->configured, fs_real(machine->fs, entry));
        }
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
    names variables = list_of(machine->arena, "pointing");
    vec_each (name, variables) {
        names entries = variable_entries(machine, *name);
        vec_each (entry, entries) {
            add_directory(machine, *entry);
            add_root(machine,
                     text_among(path_name(*entry), "lib lib64") ? path_directory(machine->arena, *entry) : *entry);
        }
    }
    names programs = variable_entries(machine, "PATH");
    vec_each (entry, programs)
        if (!text_starts(*entry, "/mnt/") && !text_among(*entry, "/bin /sbin /usr/bin /usr/sbin"))
            add_root(machine, path_directory(machine->arena, *entry));
}

static names conda_installations(struct machine *machine)
{
    static const char usual[] = "*conda* *mamba* *forge* .conda .mamba .local/share/mamba";
    names found = machine->home ? matches(machine, machine->home, usual) : (names){0};
    names_extend(machine->arena, &found, matches(machine, "/opt", usual));
    names_extend(machine->arena, &found, variable_entries(machine, "MAMBA_ROOT_PREFIX"));
    names programs = variable_entries(machine, "CONDA_EXE");
    vec_each (program, programs)
        vec_push(machine->arena, &found, path_directory(machine->arena, path_directory(machine->arena, *program)));
    return found;
}

static void add_conda(struct machine *machine)
{
    names installations = conda_installations(machine);
    const char *list = machine->home ? path_join(machine->arena, machine->home, ".conda/environments.txt") : NULL;
    for (struct str rest = list ? fs_text(machine->fs, list) : (struct str){0}, line; str_line(&rest, &line);)
        if ((str_starts(line, "/") || (machine->fs->windows && line.len)) &&
            machine->places->roots.len < DIRECTORY_LIMIT)
            add_root(machine, text_copy(machine->arena, str_trim(line)));
    vec_each (installation, installations) {
        add_root(machine, *installation);
        add_roots(machine, *installation, "envs/*");
    }
    vec_each (installation, installations)
        add_directories(machine, *installation, patterns_of(machine, "in-cache"));
}

static void add_row(struct machine *machine, const struct row *row)
{
    const char *kind = row_get(row, "kind"), *below = row_get(row, "below"), *patterns = row_get(row, "patterns");
    below = text_eq(below, "~") ? machine->home : below;
    if (text_eq(kind, "root"))
        add_roots(machine, below, patterns);
    else if (text_eq(kind, "folder"))
        add_directories(machine, below, patterns);
    else if (text_eq(kind, "configured"))
        add_configured(machine, path_join(machine->arena, below, patterns), 0);
}

const struct places *places_of(struct machine *machine)
{
    if (machine->places)
        return machine->places;
    machine->places = arena_new(machine->arena, struct places);
    add_from_variables(machine);
    names programs = machine->fs->windows ? variable_entries(machine, "PATH") : (names){0};
    vec_each (entry, programs)
        add_directory(machine, *entry);
    vec_each (row, *machine_table(machine, "places"))
        if (is_for_this_system(machine, row))
            add_row(machine, row);
    add_conda(machine);
    return machine->places;
}

names places_in_site(struct machine *machine, const char *site)
{
    return matches(machine, site, patterns_of(machine, "in-site"));
}

names places_in_prefixes(struct machine *machine, const char *prefix, const char *base_prefix)
{
    names directories = {0}, patterns = names_words(machine->arena, patterns_of(machine, "in-prefix"));
    vec_each (pattern, patterns) {
        names_extend(machine->arena, &directories, fs_glob(machine->fs, prefix, *pattern));
        names_extend(machine->arena, &directories, fs_glob(machine->fs, base_prefix, *pattern));
    }
    return directories;
}

names places_with_python(struct machine *machine, const char *first)
{
    names found = first ? names_of(machine->arena, first) : (names){0},
          more = fs_glob(machine->fs, "/usr", "bin/python[23]");
    names_extend(machine->arena, &more, fs_glob(machine->fs, "/usr/local", "bin/python[23]"));
    vec_each (prefix, places_of(machine)->roots)
        names_extend(machine->arena, &more,
                     fs_glob(machine->fs, *prefix, machine->fs->windows ? "python.exe" : "bin/python"));
    if (machine->home)
        names_extend(machine->arena, &more, fs_glob(machine->fs, machine->home, ".pyenv/versions/*/bin/python"));
    vec_each (path, more)
        names_add_once(machine->arena, &found, *path);
    return found;
}

names places_find(struct machine *machine, names directories, const char *name)
{
    struct str stem = soname_stem(path_name(name));
    names found = {0};
    vec_each (directory, directories) {
        names listing = fs_list(machine->fs, *directory);
        vec_each (file, listing)
            if (machine->fs->windows ? soname_is_dll(*file) && soname_same_but_case(soname_stem(*file), stem)
                                     : !strncmp(*file, stem.ptr, stem.len) && soname_is_library(*file) &&
                                           str_eq(soname_stem(*file), stem))
                vec_push(machine->arena, &found, path_join(machine->arena, *directory, *file));
    }
    return found;
}

bool place_is_cache(const char *path)
{
    return text_has(path, "/pkgs/");
}
