/*
 * A source whose files are the members of archives. Their names stay in memory, and their bytes where they lie or else
 * in one scratch file, so no member's name ever reaches the disk.
 */
#ifndef WHYLOAD_HOST_MEMBERS_H
#define WHYLOAD_HOST_MEMBERS_H

#include "base/map.h"
#include "host/handle.h"
#include "host/source.h"

enum { MEMBER_LIMIT = 1500000, UNPACKED_GB_LIMIT = 256 };

struct member {
    struct map children; /* one that has been removed is NULL */
    struct member *parent;
    const char *link;
    struct extent data;
    uint32_t inode, owner, group;
    uint16_t mode;
    uint16_t layer, emptied_in; /* the latest that touched it, and that hid what lower ones put in it */
    uint8_t kind;
    bool packed; /* `data.offset` is a ticket for `unpack` */
};

struct members {
    struct source source;
    struct arena *arena;
    struct member top;
    uint32_t count;
    uint16_t layer;
    struct extent scratch; /* its size is what is taken */
    VEC(handle) held;      /* closed with it */
    struct monitor *monitor;
    uint32_t user; /* who reads the files; 0 may read all */
    VEC(uint32_t) groups;
    /* Writes a packed member to `room`, with members_write. False if it is damaged. */
    bool (*unpack)(struct members *members, uint64_t ticket, struct extent room);
    void *context;
    const char *problem; /* the first; after it nothing is added */
};

struct members *members_new(struct arena *arena);
void members_close(struct members *members);
/* Always false. */
bool members_fail(struct members *members, const char *problem);

/* Links are followed inside the tree, but in the last place. NULL if it is not there. */
struct member *members_find(struct members *members, struct str path);
/* A directory over a directory is the same one; anything else replaces what was there. NULL once there is a problem. */
struct member *members_add(struct members *members, struct str path, enum file_kind kind);
struct member *members_add_in(struct members *members, struct member *directory, struct str name, enum file_kind kind);
/* These take away only what lower layers have put there. */
void members_hide(struct members *members, struct str path);
void members_hide_all_in(struct members *members, struct str directory);

/* A part of the scratch file, which reads as zeros. False once there is a problem. */
bool members_reserve(struct members *members, uint64_t size, struct extent *room);
bool members_write(struct members *members, struct extent room, uint64_t at, struct str bytes);

#endif
