/* What is installed, and which package owns a file. Only names are listed at first; files are read on demand. */
#ifndef WHYLOAD_PYTHON_PACKAGES_H
#define WHYLOAD_PYTHON_PACKAGES_H

#include "python/requirement.h"

enum condition {
    CONDITION_UNSEEN,
    CONDITION_AS_LISTED,
    CONDITION_CHANGED, /* of another size, as stripping and patching leave it */
    CONDITION_BROKEN,  /* truncated, or plainly another file */
    CONDITION_GONE,
};

struct listed_file {
    const char *path;
    int64_t size; /* -1 where the list does not give it */
    struct package *owner;
    enum condition condition;
};

typedef VEC(struct listed_file) listed_files;

/* What a package lists, read once. */
struct file_index {
    bool read, conda_read, requirements_read;
    listed_files natives;    /* libraries and extensions */
    struct map by_path;      /* the same */
    VEC(uint64_t) checksums; /* of the other paths, which run to tens of thousands */
    names tops;              /* the first name of each path */
    requirement_list requirements;
    names depends;          /* of a conda package, as keys */
    names distributions;    /* the .dist-info and .egg-info directories that it holds */
    struct package *holder; /* of a distribution, once asked for */
};

struct package {
    const char *name, *version;
    const char *key;       /* the name as PEP 503 normalises it */
    const char *build;     /* conda's build string; NULL for a Python distribution */
    const char *directory; /* that the paths in its list of files start from */
    const char *record;    /* its .dist-info or .egg-info directory, or its file in conda-meta */
    struct file_index *index;
};

typedef VEC(struct package *) package_list;

struct packages {
    struct fs *fs;
    package_list python, conda; /* in the order of sys.path */
    struct map distributions;   /* by the path of a file */
    struct map by_top;          /* those of the first `sorted` that list a path with that first name */
    package_list listless;
    size_t sorted, questions;
    struct libraries_listed {
        bool read;
        struct map by_stem;
    } of_python, of_conda;
};

struct packages *packages_open(const struct python *python);
/* The packages of any conda environment, or of any site-packages directory. */
package_list packages_in_conda(struct fs *fs, const char *prefix);
package_list packages_in_site(struct fs *fs, const char *directory);

struct package *packages_named(package_list list, const char *key);
/* The values of a header of METADATA, such as Requires-Dist. */
names package_headers(struct fs *fs, const struct package *package, const char *header);
/* What its INSTALLER file says: pip, uv, conda; or empty. */
const char *package_installer(struct fs *fs, const struct package *package);
/* Its well-formed Requires-Dist lines, whatever their markers say. NULL has none. */
requirement_list package_requirements(struct fs *fs, const struct package *package);
/* What it asks, on this Python, of a package whose key matches `pattern`; failing that, under some extra. Or NULL. */
const struct requirement *package_requirement(const struct python *python, const struct package *package,
                                              const char *pattern);

/* package_files.c */
listed_files package_natives(struct fs *fs, const struct package *package);
/* `path` holds no link but perhaps its last name. */
bool package_lists(struct fs *fs, const struct package *package, const char *path);
/* The size that RECORD gives for a native file, or -1. */
int64_t package_recorded_size(struct fs *fs, const struct package *package, const char *path);
/* These three read the list anew. */
/* The files that it lists with `needle` in their path, as absolute paths. */
names package_files(struct fs *fs, const struct package *package, const char *needle);
/* What it puts at the top of site-packages, without suffixes. */
names package_top_names(struct fs *fs, const struct package *package);
/* The hashes that RECORD gives, by the path as it is written there. */
struct map package_hashes(struct fs *fs, const struct package *package);

bool is_native_file(struct str path);

/* conda_record.c. Its native files, and what it depends on. */
const struct file_index *conda_record(struct fs *fs, const struct package *package);

/* condition.c */
enum condition listed_condition(struct images *images, struct listed_file *file);
/* Whether the file defines the function by which Python starts the extension module of that name. */
bool extension_has_entry(struct arena *arena, const struct image *image, struct str name);

/* package_owners.c */
/* The package whose list is true of a distribution's files, or NULL if there is none. */
struct package *packages_holder(struct packages *packages, struct package *distribution);
/* The entry for a native file in that list, or in that of a conda package. Or NULL. */
struct listed_file *packages_entry(struct packages *packages, const char *path);
/* The package to reinstall for `path`: conda's, where conda put it there. With no `packages`, these give NULL. */
struct package *packages_owner(struct packages *packages, const char *path);
/* The Python distribution that holds `path`, even where conda installed it. */
struct package *packages_distribution(struct packages *packages, const char *path);
/* The libraries with the stem of `name` that Python distributions list. */
listed_files packages_libraries(struct packages *packages, const char *name);
/* A library of this name that a package lists and that is gone, or NULL. */
const struct listed_file *packages_lost_library(struct packages *packages, const char *name);

#endif
