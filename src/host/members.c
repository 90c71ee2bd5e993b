#include "host/members.h"

#include "host/thread.h"

enum { LINK_LIMIT = 40, PATH_LIMIT = 4096, DEPTH_LIMIT = 256 };

#define NO_ROOM "there is no room to unpack the image; set TMPDIR to a directory with free space, or raise `ulimit -f`"

bool members_fail(struct members *members, const char *problem)
{
    members->problem = members->problem ? members->problem : problem;
    return false;
}

static bool is_too_deep(const struct member *member)
{
    unsigned depth = 0;
    for (; member->parent != member; member = member->parent)
        depth++;
    return depth >= DEPTH_LIMIT;
}

struct member *members_add_in(struct members *members, struct member *directory, struct str name, enum file_kind kind)
{
    struct member *member = map_get(&directory->children, name);
    if (++members->count > MEMBER_LIMIT || (kind == FILE_DIRECTORY && is_too_deep(directory)))
        members_fail(
            members,
            "the image has over 1,500,000 files or 256 levels of directories, which is more than whyload reads");
    if (members->problem)
        return NULL;
    if (!member || member->kind != FILE_DIRECTORY || kind != FILE_DIRECTORY) {
        member = arena_new(members->arena, struct member);
        *member = (struct member){.parent = directory, .inode = members->count, .mode = 0755, .kind = (uint8_t)kind};
        *map_at(members->arena, &directory->children, str_of(text_copy(members->arena, name))) = member;
    }
    for (struct member *at = member; at->layer != members->layer; at = at->parent)
        at->layer = members->layer;
    return member;
}

/* With `makes`, a directory that is not there is made, as tar does. `..` stops at the top. */
static struct member *directory_at(struct members *members, struct member *at, struct str path, bool makes, int *links)
{
    at = str_starts(path, "/") ? &members->top : at;
    while (at && path.len) {
        struct str name = str_cut(&path, '/');
        struct member *next = !name.len || str_is(name, ".") ? at
                              : str_is(name, "..")           ? at->parent
                                                             : map_get(&at->children, name);
        if (next && next->kind == FILE_LINK && ++*links <= LINK_LIMIT)
            at = directory_at(members, at, str_of(next->link), makes, links);
        else if (next && next->kind == FILE_DIRECTORY)
            at = next;
        else
            at = makes ? members_add_in(members, at, name, FILE_DIRECTORY) : NULL;
    }
    return at;
}

/* Leaves the last name in `*path`, or nothing where the path can only be a directory's. */
static struct member *holder_of(struct members *members, struct str *path, bool makes)
{
    int links = 0;
    while (str_ends(*path, "/"))
        path->len--;
    size_t start = path->len;
    while (start && path->ptr[start - 1] != '/')
        start--;
    start = str_among(str_drop(*path, start), ". ..") ? path->len : start;
    struct member *directory = directory_at(members, &members->top, str_take(*path, start), makes, &links);
    *path = str_drop(*path, start);
    return directory;
}

struct member *members_find(struct members *members, struct str path)
{
    struct member *directory = holder_of(members, &path, false);
    return directory && path.len ? map_get(&directory->children, path) : directory;
}

struct member *members_add(struct members *members, struct str path, enum file_kind kind)
{
    struct member *directory = path.len < PATH_LIMIT ? holder_of(members, &path, true) : NULL;
    if (!directory || (!path.len && kind != FILE_DIRECTORY))
        members_fail(members, "the image is damaged: a file in it has an impossible name");
    return members->problem || !directory ? NULL
           : path.len                     ? members_add_in(members, directory, path, kind)
                                          : directory;
}

static void hide_children(struct members *members, struct member *directory);

static void hide(struct members *members, void **place)
{
    struct member *member = *place;
    if (member && member->layer < members->layer)
        *place = NULL;
    else if (member)
        hide_children(members, member);
}

static void hide_children(struct members *members, struct member *directory)
{
    for (uint32_t i = 0; i < directory->children.cap && directory->emptied_in != members->layer; i++)
        hide(members, &directory->children.slots[i].value);
    directory->emptied_in = members->layer;
}

void members_hide(struct members *members, struct str path)
{
    struct member *directory = holder_of(members, &path, false);
    if (directory && map_get(&directory->children, path))
        hide(members, map_at(members->arena, &directory->children, path));
}

void members_hide_all_in(struct members *members, struct str directory)
{
    struct member *member = members_add(members, directory, FILE_DIRECTORY);
    if (member)
        hide_children(members, member);
}

bool members_reserve(struct members *members, uint64_t size, struct extent *room)
{
    struct extent *scratch = &members->scratch;
    if (size > ((uint64_t)UNPACKED_GB_LIMIT << 30) - scratch->size)
        return members_fail(members, "the image unpacks to over 256 GB, which is more than whyload reads");
    if (scratch->file < 0)
        return members_fail(members, NO_ROOM);
    *room = (struct extent){scratch->file, scratch->size, size};
    scratch->size += size;
    return !members->problem && (!size || handle_write(room->file, scratch->size - 1, (struct str){"", 1}) ||
                                 members_fail(members, NO_ROOM));
}

/* Zeros are left as holes, so a small archive of them cannot fill the disk. */
bool members_write(struct members *members, struct extent room, uint64_t at, struct str bytes)
{
    if (at > room.size || bytes.len > room.size - at)
        return members_fail(members, "the image is damaged: a file in it is longer than it says");
    if (!bytes.len || (!*bytes.ptr && !memcmp(bytes.ptr, bytes.ptr + 1, bytes.len - 1)))
        return true;
    return handle_write(room.file, room.offset + at, bytes) || members_fail(members, NO_ROOM);
}

enum { MAY_READ = 4, MAY_PASS = 1 };

/* The engine makes the top directory itself. */
static bool allows(const struct members *members, const struct member *member, unsigned right)
{
    unsigned shift = 0;
    vec_each (group, members->groups)
        shift = *group == member->group ? 3 : shift;
    shift = members->user == member->owner ? 6 : shift;
    return !members->user || member == &members->top || member->mode >> shift & right;
}

static enum file_error member_status(const struct source *source, const char *path, struct file_status *status)
{
    const struct member *member = members_find((struct members *)source, str_of(path));
    if (!member)
        return FILE_ABSENT;
    if (!allows((const struct members *)source, member->parent, MAY_PASS))
        return FILE_DENIED;
    *status = (struct file_status){.kind = member->kind,
                                   .device = (uintptr_t)source,
                                   .inode = member->inode,
                                   .size = member->data.size,
                                   .owner = member->owner,
                                   .mode = member->mode,
                                   .executable = member->mode & 0111};
    return FILE_OK;
}

static const char *member_link(const struct source *source, struct arena *arena, const char *path)
{
    const struct member *member = members_find((struct members *)source, str_of(path));
    return member ? member->link : NULL;
}

static enum file_error member_list(const struct source *source, struct arena *arena, const char *path, size_t limit,
                                   os_entries *entries)
{
    const struct member *directory = members_find((struct members *)source, str_of(path));
    const struct members *members = (const struct members *)source;
    if (directory && (!allows(members, directory, MAY_READ) || !allows(members, directory, MAY_PASS)))
        return FILE_DENIED;
    for (uint32_t i = 0; directory && i < directory->children.cap && entries->len <= limit; i++) {
        const struct member *child = directory->children.slots[i].value;
        if (child)
            vec_push(arena, entries, {directory->children.slots[i].key, child->kind});
    }
    return !directory ? FILE_ABSENT : entries->len > limit ? FILE_TOO_LARGE : FILE_OK;
}

static enum file_error data_of(const struct source *source, const char *path, uint64_t limit, struct extent *data)
{
    struct members *members = (struct members *)source;
    struct member *member = members_find(members, str_of(path));
    if (!member || member->kind != FILE_REGULAR || member->data.size > limit)
        return !member ? FILE_ABSENT : member->kind != FILE_REGULAR ? FILE_IS_SPECIAL : FILE_TOO_LARGE;
    if (!allows(members, member, MAY_READ))
        return FILE_DENIED;
    monitor_enter(members->monitor);
    if (member->packed && members_reserve(members, member->data.size, data) &&
        (members->unpack(members, member->data.offset, *data) ||
         members_fail(members, "the image is damaged: a file in it cannot be unpacked"))) {
        member->data.file = data->file;
        member->data.offset = data->offset;
        member->packed = false;
    }
    bool ready = !member->packed;
    *data = member->data;
    monitor_leave(members->monitor);
    return ready ? FILE_OK : FILE_IO_ERROR;
}

static enum file_error member_read(const struct source *source, const char *path, size_t limit, struct buffer *into)
{
    struct extent data = {0};
    enum file_error error = data_of(source, path, limit, &data);
    if (error)
        return error;
    into->len = 0;
    buffer_reserve(into, data.size + 1);
    into->ptr[into->len = data.size] = '\0';
    return handle_read(data.file, data.offset, into->ptr, into->len) ? FILE_OK : FILE_IO_ERROR;
}

static enum file_error member_map(const struct source *source, const char *path, struct str *bytes,
                                  struct file_status *status)
{
    struct extent data = {0};
    enum file_error error = data_of(source, path, UINT64_MAX, &data);
    return error ? error : member_status(source, path, status) ? FILE_ABSENT : handle_map(data, bytes);
}

struct members *members_new(struct arena *arena)
{
    struct members *members = arena_new(arena, struct members);
    *members = (struct members){
        .source = {member_status, member_link, member_list, member_read, member_map, source_unmap, source_forget},
        .arena = arena,
        .top = {.parent = &members->top, .mode = 0755, .kind = FILE_DIRECTORY},
        .monitor = monitor_new(arena)};
    /* Made now, as a later thread may not use the arena. An archive that is not packed never needs it. */
    if (handle_scratch(arena, &members->scratch.file))
        vec_push(arena, &members->held, members->scratch.file);
    else
        members->scratch.file = -1;
    return members;
}

void members_close(struct members *members)
{
    vec_each (file, members->held)
        handle_close(*file);
}
