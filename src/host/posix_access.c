/* Who else can change a file: by owning it, by its mode, or by an access list. */
#include "host/change.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LIST_LIMIT = 1 << 16, ACCOUNTS_LIMIT = 16 << 20 };

#ifdef __linux__
#include "host/access_list.h"

#include <sys/xattr.h>

static struct str attribute(char *room, const char *path, const char *name)
{
    ssize_t len = lgetxattr(path, name, room, LIST_LIMIT);
    return (struct str){room, len > 0 ? (size_t)len : 0};
}

/* With a POSIX list, the group's bits are the most that any entry gives. */
static bool list_names_writer(const char *path, mode_t mode, uint32_t trusted)
{
    char room[LIST_LIMIT];
    return (mode & S_IWGRP &&
            posix_list_names_writer(attribute(room, path, "system.posix_acl_access"), geteuid(), trusted)) ||
           nfs4_list_names_writer(attribute(room, path, "system.nfs4_acl"));
}
#else
#include <sys/acl.h>

static bool list_names_writer(const char *path, mode_t mode, uint32_t trusted)
{
    const acl_permset_mask_t changes =
        ACL_WRITE_DATA | ACL_APPEND_DATA | ACL_DELETE | ACL_DELETE_CHILD | ACL_WRITE_SECURITY | ACL_CHANGE_OWNER;
    acl_t list = acl_get_link_np(path, ACL_TYPE_EXTENDED);
    acl_entry_t entry;
    bool found = false;
    for (int which = ACL_FIRST_ENTRY; list && acl_get_entry(list, which, &entry) == 0; which = ACL_NEXT_ENTRY) {
        acl_tag_t tag;
        acl_permset_mask_t rights;
        found |= acl_get_tag_type(entry, &tag) || acl_get_permset_mask_np(entry, &rights) ||
                 (tag == ACL_EXTENDED_ALLOW && rights & changes);
    }
    if (list)
        acl_free(list);
    return found;
}
#endif

static bool is_trusted(uint32_t user, uint32_t trusted)
{
    return !user || user == geteuid() || user == trusted;
}

/* A static program cannot ask the name service, so only the files are read. */
static struct str accounts(struct arena *arena, const char *path)
{
    struct buffer text = {.arena = arena};
    return os_read(path, ACCOUNTS_LIMIT, &text) ? (struct str){0} : (struct str){text.ptr, text.len};
}

static uint32_t number_in(names fields, size_t index)
{
    return index < fields.len ? (uint32_t)strtoul(fields.items[index], NULL, 10) : UINT32_MAX;
}

/* Many systems give each user a group of their own, with the same number, and a umask that lets it write. */
static bool group_is_private(struct arena *arena, const struct stat *file, uint32_t trusted)
{
    names members = {0};
    size_t harmless = 0;
    for (struct str rest = accounts(arena, "/etc/group"), line; str_line(&rest, &line);) {
        names fields = names_split(arena, text_copy(arena, line), ":");
        if (fields.len > 3 && number_in(fields, 2) == file->st_gid)
            names_extend(arena, &members, names_words(arena, text_replace(arena, fields.items[3], ",", " ")));
    }
    for (struct str rest = accounts(arena, "/etc/passwd"), line; str_line(&rest, &line);) {
        names fields = names_split(arena, text_copy(arena, line), ":");
        if (is_trusted(number_in(fields, 2), trusted))
            harmless += names_has(&members, fields.items[0]);
        else if (number_in(fields, 3) == file->st_gid)
            return false;
    }
    return file->st_gid == file->st_uid && harmless >= members.len;
}

bool os_others_may_write(struct arena *arena, const char *path, uint32_t trusted, bool only_passed)
{
    struct stat file;
    if (lstat(path, &file) != 0 || !is_trusted(file.st_uid, trusted))
        return true;
    /* A link's mode means nothing. A sticky directory, such as /tmp, protects what is in it; the bit protects no file.
     */
    if (S_ISLNK(file.st_mode) || (S_ISDIR(file.st_mode) && file.st_mode & S_ISVTX && only_passed))
        return false;
    return file.st_mode & S_IWOTH || (file.st_mode & S_IWGRP && !group_is_private(arena, &file, trusted)) ||
           list_names_writer(path, file.st_mode, trusted);
}
