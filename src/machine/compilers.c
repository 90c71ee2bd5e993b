#include "machine/compilers.h"
#include "base/version.h"
#include "python/interpreter.h"

enum { WRAPPER_LIMIT = 4 };

static struct str script_text(struct fs *fs, const char *path)
{
    struct file *file = fs_find(fs, path, NULL);
    struct str start = file && !fs_map(fs, file) ? str_take(file->mapping, 4096) : (struct str){0};
    return str_starts(start, "#!") ? start : (struct str){0};
}

const char *program_behind(struct fs *fs, const char *path)
{
    const char *ending = text_format(fs->arena, "/%s", path_name(path));
    for (unsigned depth = 0; depth < WRAPPER_LIMIT; depth++) {
        path = fs_real(fs, path);
        names words = names_split(fs->arena, text_copy(fs->arena, script_text(fs, path)), " \t\r\n\"'=)}");
        const char *next = NULL;
        vec_each (word, words) {
            /* Before it may stand a command that gives the script's own directory. */
            const char *beside = text_format(fs->arena, "%s%s", path_directory(fs->arena, path), *word);
            if (**word == '/' && text_has(*word, ending))
                next = fs_is_file(fs, *word) ? *word : fs_is_file(fs, beside) ? beside : next;
        }
        if (!next)
            break;
        path = next;
    }
    return fs_real(fs, path);
}

static bool is_cache(const char *name)
{
    return text_among(path_name(name), "ccache sccache distcc icecc");
}

/* A cache that has taken the compiler's name starts the next of that name. */
static const char *locate(struct fs *fs, const struct environment *environment, const char *name)
{
    if (strchr(name, '/'))
        return fs_is_file(fs, name) ? name : NULL;
    const char *list = environment_get(environment, "PATH");
    names directories = fs_path_list(fs, list ? list : "/usr/local/bin:/usr/bin:/bin");
    vec_each (directory, directories) {
        const char *path = find_program(fs, environment_set(fs->arena, environment, "PATH", *directory), name);
        if (path && !is_cache(fs_real(fs, path)))
            return path;
    }
    return NULL;
}

static const char *newest_in(struct fs *fs, const char *prefix, const char *pattern, unsigned up)
{
    names found = fs_glob(fs, prefix, pattern), versions = {0};
    vec_each (path, found) {
        const char *directory = up ? path_directory(fs->arena, *path) : *path;
        if (is_digit(*path_name(directory)))
            vec_push(fs->arena, &versions, path_name(directory));
    }
    versions_sort(&versions);
    return versions.len ? vec_last(versions) : NULL;
}

static const char *gcc_part(struct fs *fs, const char *prefix, const char *major, const char *part)
{
    const char *found = newest_in(fs, prefix, text_format(fs->arena, "libexec/gcc/*linux*/%s*/%s", major, part), 1);
    return found ? found : newest_in(fs, prefix, text_format(fs->arena, "lib*/gcc/*linux*/%s*/%s", major, part), 1);
}

struct host_compiler host_compiler_named(struct fs *fs, const struct environment *environment, const char *command)
{
    names words = names_words(fs->arena, command);
    size_t first = words.len > 1 && is_cache(words.items[0]);
    struct host_compiler compiler = {.path = fs_is_file(fs, command) && strchr(command, '/') ? command
                                             : words.len ? locate(fs, environment, words.items[first])
                                                         : NULL};
    const char *real = compiler.path ? program_behind(fs, compiler.path) : NULL;
    if (!real || script_text(fs, real).len)
        return compiler;
    const char *name = path_name(real), *dash = strrchr(name, '-'), *major = dash && is_digit(dash[1]) ? dash + 1 : "";
    compiler.prefix = path_directory(fs->arena, path_directory(fs->arena, real));
    if (text_has(name, "clang")) {
        compiler.kind = COMPILER_CLANG;
        compiler.version = *major ? major : newest_in(fs, compiler.prefix, "lib*/clang/*", 0);
        return compiler;
    }
    const char *version = gcc_part(fs, compiler.prefix, major, "cc1");
    if (version || text_has(name, "gcc") || text_has(name, "g++")) {
        compiler.kind = COMPILER_GCC;
        compiler.version = version ? version : *major ? major : NULL;
        compiler.lacks_cxx = version && !gcc_part(fs, compiler.prefix, version, "cc1plus");
    }
    return compiler;
}

names host_compilers_all(struct fs *fs, const struct environment *environment)
{
    names found = {0}, directories = fs_path_list(fs, environment_get(environment, "PATH")),
          patterns = names_words(fs->arena, "g++ g++-[0-9]* *-conda-linux-gnu-g++ clang++ clang++-[0-9]*");
    struct map seen = {0};
    vec_each (pattern, patterns)
        vec_each (directory, directories) {
            names paths = fs_glob(fs, *directory, *pattern);
            vec_each (path, paths)
                if (map_add(fs->arena, &seen, fs_real(fs, *path)))
                    vec_push(fs->arena, &found, *path);
        }
    return found;
}

bool host_compiler_finds_header(struct fs *fs, const struct environment *environment,
                                const struct host_compiler *compiler, const char *header)
{
    names directories = names_words(fs->arena, "/usr/include /usr/local/include"),
          variables = names_words(fs->arena, "CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH");
    vec_each (variable, variables)
        names_extend(fs->arena, &directories, fs_path_list(fs, environment_nonempty(environment, *variable)));
    if (compiler->prefix)
        names_extend(fs->arena, &directories, fs_glob(fs, compiler->prefix, "*-linux-*/sysroot/usr/include"));
    vec_each (directory, directories)
        if (fs_exists(fs, path_join(fs->arena, *directory, header)))
            return true;
    return false;
}

const char *host_compiler_label(struct arena *arena, const struct host_compiler *compiler)
{
    return compiler->kind && compiler->version
               ? text_format(arena, "%s %ld", compiler->kind == COMPILER_GCC ? "gcc" : "clang",
                             version_field(compiler->version, 0))
               : path_name(compiler->path);
}
