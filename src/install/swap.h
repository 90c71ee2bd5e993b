/*
 * Every installation is recorded as a swap of files: what was there is backed up, and what took its place is marked.
 * Rolling it back moves the files again, which needs neither the installer nor an index.
 *
 * pip and uv lay the new files out in a directory of ours, and we move them in. conda and pixi can only work in place,
 * so their backups are hard links, made beforehand.
 */
#ifndef WHYLOAD_INSTALL_SWAP_H
#define WHYLOAD_INSTALL_SWAP_H

#include "install/journal.h"
#include "trial/reach.h"

#define SWAP_STAGE "new"
/* For a file that an installer wrote while whyload was cut off. It matches no content. */
#define MARK_UNKNOWN "unknown"

/* Paths are relative to the journal's `base`. */
struct swapped_file {
    const char *path;
    const char *package; /* NULL for an installer's own log, which a later change may add to */
    names sharers;       /* other packages whose old version had the file too */
    size_t backup;       /* what was there is kept under this number, less 1; or 0 */
    const char *mark;    /* of the content that took its place, or NULL if none did */
};

struct emptied_directory {
    const char *path;
    uint32_t mode;
};

struct swap {
    const char *directory; /* that holds this list and the backups */
    const char *staged;    /* stands for `base` among the new files; not stored */
    move_list moves;
    VEC(struct swapped_file) files;
    names made; /* directories, outermost first */
    VEC(struct emptied_directory) emptied;
    bool half_done; /* it was being made or rolled back, so a missing file is not the user's doing */
    bool unmarked;  /* an installer was at work in place, and what it wrote has not been listed */
    names staying;  /* the packages that a rollback, since cut off, chose to leave */
    names before;   /* as installed_now gave them */
};

/* swap_list.c */
/* Records the change, and makes its directory. */
const char *swap_begin(struct journal *journal, move_list moves, struct swap *swap);
/* As half done. */
const char *swap_save(const struct journal *journal, const struct swap *swap);
const char *swap_set_half_done(const struct journal *journal, const struct swap *swap, bool half_done);
/* A swap that had not begun, or is wholly undone, has no moves. */
const char *swap_open(const struct journal *journal, const struct change *change, struct swap *swap);
const char *swap_save_staying(const struct journal *journal, const struct swap *swap, names staying);
/* Deletes the list and all the backups. */
void swap_discard(struct arena *arena, const char *directory);
/* NULL if nothing is there. */
const char *swap_mark(struct arena *arena, const char *path);
const char *swap_whole(const struct journal *journal, const char *path);
/* NULL if the file has none. */
const char *swap_backup_path(const struct journal *journal, const struct swap *swap, const struct swapped_file *file);

/* swap_files.c. What lists the files of a swap. */
struct lister {
    const struct journal *journal;
    struct swap *swap;
    struct arena *arena;
    struct fs *fs;
    struct map listed; /* by real path, so that lib64 and lib count once; each value is its index, plus 1 */
    struct map listings;
};

struct lister lister_open(const struct journal *journal, struct swap *swap);
/* Its entry, which is new unless the path is listed already. Good until the next is added. */
struct swapped_file *lister_add(struct lister *l, const char *path, const char *package);
/* A file that is there now and is to be backed up. */
void lister_add_old(struct lister *l, const char *path, const char *package);
void lister_add_bytecode(struct lister *l);
void lister_add_old_directories(struct lister *l);
/* conda's packages and then Python's, read afresh. */
package_list packages_now(const struct journal *journal, struct fs *fs);
/* The key that a move of it has. */
const char *package_move_key(const struct package *package);
/* As NAME==VERSION, or for conda NAME=VERSION=BUILD. */
const char *package_title(struct arena *arena, const struct package *package);
names installed_now(const struct journal *journal);
/* The version that such titles give for a package, or NULL. */
const char *version_among(struct arena *arena, names titles, const char *key, bool conda);
/* Its files and its record's. None for a package in a directory that the journal does not cover. */
names package_paths(const struct journal *journal, struct fs *fs, const struct package *package);
/* The file that lists its files, and so differs for each installation of it. Or NULL, as above. */
const char *package_list_path(const struct journal *journal, struct fs *fs, const struct package *package);
/* The bytecode that Python has written for a source file. `listings` is a cache, empty at first. */
names swap_bytecode_of(const struct journal *journal, struct map *listings, const char *path);

/* swap_plan.c. From the staged files to the list of what must move. */
/* Why the staged files cannot go in, or NULL. Adds what they would change to `touch`. */
const char *swap_inspect(const struct journal *journal, struct swap *swap, struct touch *touch);
void swap_list_files(const struct journal *journal, struct swap *swap);

/* swap_in_place.c */
struct in_place {
    move_list moves;
    names written; /* the paths that the installer will write */
    bool unknown;  /* it may write any */
    names loose;   /* its own logs */
};

const char *in_place_begin(struct journal *journal, struct in_place what, struct swap *swap);
/* Lists what the installer wrote. Gives `problem`, which is the installer's, or else its own. */
const char *in_place_end(const struct journal *journal, struct swap *swap, const char *problem);
/* After a kill: lists what the installer may have written. */
void in_place_recover(const struct journal *journal, struct swap *swap);

/* since.c. What has become of the packages since a swap, and so what a rollback must leave. */
struct since {
    struct map staying;   /* the keys of the swap's packages that stay as they are */
    struct map later;     /* those of the packages that the user has installed */
    struct map present;   /* those of all that are installed */
    struct map protected; /* the paths that the later packages list */
    struct map whole;     /* the keys of those that stay and are as the swap installed them */
    struct map marks;     /* by path, of the files that have been read */
    names kept, left;     /* in words: as in the journal */
    const char *obstacle; /* why no rollback is safe, or NULL */
};

/* With `forced`, only another installation makes a package stay. The packages in `going` are rolled back before. */
struct since since_swap(const struct journal *journal, const struct swap *swap, bool forced, names going);
const char *since_mark(struct arena *arena, struct since *since, const char *path);

/* swap.c */
const char *swap_in(const struct journal *journal, const struct swap *swap);
/* Can be repeated after a kill. */
const char *swap_out(struct journal *journal, const struct swap *swap, struct since *since);

/* undo_packages.c. Formats 1 and 2 backed nothing up under conda, nor format 1 under pip and uv. */
struct swap swap_of_packages(const struct journal *journal, const struct change *change);
/* Asks the installer for the old versions. */
const char *undo_packages(struct journal *journal, const struct swap *swap, const struct since *since);
const char *undo_environment(struct journal *journal, const struct change *change);

#endif
