/* What an application loads by its path from a directory of plug-ins. data/plugins.tsv names those directories. */
#ifndef WHYLOAD_LAUNCH_PLUGIN_H
#define WHYLOAD_LAUNCH_PLUGIN_H

#include "host/fs.h"

struct plugin {
    const char *label;       /* the directory of plug-ins, and its name there */
    const char *file;        /* that is run */
    const char *directory;   /* NULL for a single file */
    const char *application; /* the directory of the script that loads it */
    names path, first;       /* what that has added to sys.path, and imported, by then */
};

/* `path` is an entry of such a directory, or the __init__.py of one. NULL for anything else. */
const struct plugin *plugin_at(struct fs *fs, const char *path);
/* The entries that `script` would load. Some may be directories with no __init__.py, which are no plug-ins. */
names plugin_entries(struct fs *fs, const char *script);
/* The script in `directory` that loads plug-ins, or NULL. */
const char *plugin_host_in(struct fs *fs, const char *directory);

#endif
