/* A CPython installation, worked out from its files. */
#ifndef WHYLOAD_PYTHON_INTERPRETER_H
#define WHYLOAD_PYTHON_INTERPRETER_H

#include "binary/image.h"
#include "launch/environment.h"

/* An `import` line of a .pth file, which Python runs at start-up. */
struct startup_line {
    const char *path, *code;
};

struct python {
    struct fs *fs;
    const char *executable;    /* as it would be started: links are not resolved */
    const struct image *image; /* of the program that runs; for a venv on Windows, the base interpreter */
    const char *series;        /* 3.11 */
    const char *version;       /* 3.11.7 where the files tell, else the series */
    const char *library_name;  /* python3.11, or python3.13t */
    const char *prefix, *base_prefix, *stdlib;
    const char *lasting_prefix; /* `prefix`, or under `uv run --with` the environment that it is laid over */
    bool virtual_environment, system_site_packages, made_by_uv;
    bool conda;     /* `prefix` is a conda environment */
    names suffixes; /* of extension modules, in the order tried */

    names path; /* sys.path, less the script's directory */
    names stdlib_directories, site_directories, python_path;
    const char *stdlib_extensions; /* the embeddable build keeps these beside the program, among other files */
    const char *user_site;         /* NULL where it is switched off */
    VEC(struct startup_line) startup_lines;
    struct map editables;           /* the file of each module that an editable install serves from outside sys.path */
    names supplied;                 /* modules that a known hook serves, and that are not read */
    names doubts;                   /* about whether it starts as worked out, in words */
    names preload_rule_directories; /* the site directories whose preload rules are started */

    struct map builtin_modules;
    struct map zip_places;
    size_t unpacked;      /* from those, in bytes */
    struct map outlines;  /* of the source files read so far, by path */
    struct buffer source; /* these are reused for each file that is read */
    struct line *line_room;
    size_t line_room_size;
};

/* locate.c. `wanted` is an interpreter, an environment's directory, a command name or NULL. On NULL, `*problem` says
 * why. */
const char *python_locate(struct images *images, const struct environment *environment, const char *wanted,
                          const char **problem);
/* Those that it may be without a requirement, of which python_locate takes the first. */
names python_choices(struct fs *fs, const struct environment *environment, const char **problem);
/* Those in the working directory, and in the registry. */
names python_others(struct fs *fs);
bool python_is_for_windows(struct fs *fs, const char *wanted);
/* The interpreter whose site-packages holds `path`, or NULL. */
const char *python_owning(struct fs *fs, const char *path);
/* The first program of that name on PATH, or NULL. */
const char *find_program(struct fs *fs, const struct environment *environment, const char *name);

/* interpreter.c */
struct python *python_open(struct images *images, const struct environment *environment, const char *executable,
                           const char **problem);
/* Takes the table of built-in modules from `image`, if that is the interpreter or its libpython. */
void python_learn_builtins(struct python *python, const struct image *image);
bool python_at_least(const struct python *python, const char *series);
/* The later version of Python that first has this standard module, or NULL. */
const char *python_needed_for(const struct python *python, const char *module);
/* The version, this one or an earlier, in which the standard module lost that name, or NULL. */
const char *python_dropped(const struct python *python, const char *module, struct str name);
bool python_in_stdlib(const struct python *python, const char *path);

/* layout_windows.c */
/* The program that really runs: a venv's python.exe only starts the one in `home`, which may be NULL, as may the
 * interpreter that made it. */
const char *windows_python_program(struct fs *fs, const char *executable, const char *home, const char *vendor);
/* "3.11" from python311.dll, else NULL. */
const char *windows_python_series(struct arena *arena, const char *dll);
names windows_python_suffixes(const struct python *python);
void windows_python_builtins(struct python *python, const struct pe *pe);
/* The ._pth file that replaces sys.path, as in the embeddable build, or NULL. */
const char *windows_python_path_file(const struct python *python);
/* The flags that it loads extensions with. */
unsigned windows_python_flags(const struct python *python, const struct environment *environment);
/* The DLL directories that it adds by itself. */
names windows_python_directories(const struct python *python);

/* layout_macos.c */
/* The slice of a universal interpreter that runs. `prefix` may be NULL. */
const struct image *macos_python_slice(struct images *images, const struct image *image, const char *prefix);
/* The framework's directory for this version, such as Python.framework/Versions/3.11, or NULL. */
const char *macos_python_framework(struct fs *fs, const struct image *image);

/* editables.c. True if `line`, of a .pth file in `site`, starts the finder of an editable install, which is then read.
 */
bool editables_read(struct python *python, const char *site, const char *line);

/* site.c */
void python_build_path(struct python *python, const struct environment *environment);

#endif
