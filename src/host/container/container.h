/* A saved container image: Docker's, an OCI directory or archive, Apptainer's, or a bare file system. */
#ifndef WHYLOAD_HOST_CONTAINER_CONTAINER_H
#define WHYLOAD_HOST_CONTAINER_CONTAINER_H

#include "host/members.h"

/* Told how far a long job is, and last of all with 100. */
typedef void (*progress_hook)(unsigned percent);

struct container {
    struct members *files; /* whose `problem` is the image's, and can arise as late as a file is read */
    struct members *outer; /* the archive that holds the layers, or NULL */
    enum { CONTAINER_BARE, CONTAINER_OCI, CONTAINER_APPTAINER } kind;
    names variables, entrypoint, command;
    const char *directory, *user; /* each may be NULL */
    progress_hook progress;
    struct squashed *squashed;
};

/* container.c. `path` is the host's, with no link. `choice` is a tag or a processor, or NULL. */
bool container_is_directory(struct arena *arena, const char *path);
struct container *container_open(struct arena *arena, const char *path, const char *choice, progress_hook progress);
void container_close(struct container *container);

/* For this directory. Each says false once `files` has a problem. */
struct meter {
    progress_hook progress;
    uint64_t done, total;
    struct monitor *monitor; /* while threads share it; or NULL */
};

void meter_add(struct meter *meter, uint64_t bytes);
/* tar.c. A tar file that may be packed. Whiteouts count from layer 1 on. */
bool tar_read(struct members *into, struct extent archive, struct meter *meter);
/* oci.c. The layers and settings that `store` describes. `directory` is the host's, if the store is one. */
bool oci_is_store(const struct source *store);
bool oci_read(struct container *container, const struct source *store, const char *directory, const char *choice);
/* digest.c. `digest` is as in sha256:HEX. One of an unknown algorithm, or NULL, fits anything. */
bool digest_fits_text(const char *digest, struct str text);
bool digest_fits_file(const char *digest, struct extent file, struct meter *meter);
/* user.c. From now on the files are those that the image's USER may read. */
void container_become_user(struct container *container);
/* squashfs.c */
bool squashfs_read(struct container *container, struct extent partition);
void squashfs_close(struct squashed *squashed);

#endif
