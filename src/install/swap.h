/*
 * An installation by pip or uv is a swap of files. The installer lays the new ones out in a folder of ours. We move
 * what they replace aside and move them in, so the installer never touches the environment, and moving the files back
 * needs neither it nor an index.
 */
#ifndef WHYLOAD_INSTALL_SWAP_H
#define WHYLOAD_INSTALL_SWAP_H

#include "install/journal.h"
#include "install/resolve.h"

/* Paths are relative to the journal's `base`. */
struct swapped_file {
    const char *path, *package;
    bool aside;       /* what was there is kept, under this entry's number */
    const char *mark; /* of the content that took its place, or NULL if none did */
};

struct emptied_folder {
    const char *path;
    uint32_t mode;
};

struct swap {
    const char *folder; /* that holds this list and the files set aside */
    const char *staged; /* stands for `base` among the new files; not stored */
    move_list moves;
    VEC(struct swapped_file) files;
    names made; /* folders, outermost first */
    VEC(struct emptied_folder) emptied;
};

/* swap_plan.c. Records the change, has the installer fetch the files, and lists what must move. */
const char *swap_prepare(struct journal *journal, const struct installation *installation, move_list moves,
                         struct swap *swap);

/* swap_list.c */
const char *swap_save(const struct journal *journal, const struct swap *swap);
/* A swap that had not begun, or is wholly undone, has no files. */
const char *swap_open(const struct journal *journal, const struct change *change, struct swap *swap);
/* Deletes the list and all that was set aside. */
void swap_discard(struct arena *arena, const char *folder);
/* NULL if nothing is there. */
const char *swap_mark(struct arena *arena, const char *path);

/* swap.c */
const char *swap_in(const struct journal *journal, const struct swap *swap);
/* Can be repeated after a kill. `staying` holds the keys of the packages, and the paths, that are to be left alone. */
const char *swap_out(struct journal *journal, const struct swap *swap, const struct map *staying);
/* The bytecode that Python has written for a source file. `listings` is a cache, empty at first. */
names swap_bytecode_of(const struct journal *journal, struct map *listings, const char *path);

#endif
