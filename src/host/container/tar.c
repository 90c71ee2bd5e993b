/* A tar file's members, through libarchive. Whiteouts are as in the OCI's layer.md. */
#include "base/path.h"
#include "base/unpack.h"
#include "host/container/container.h"

#include <archive.h>
#include <archive_entry.h>

enum { BLOCK = 512, PLAIN_CHUNK = 1 << 14, PACKED_CHUNK = 1 << 18, LINK_LIMIT = 4096 };

struct tar {
    struct members *into;
    struct extent archive;
    struct meter *meter;
    struct unpacker *unpacker; /* NULL where the members can be read where they lie */
    uint64_t at, given;
    char chunk[PACKED_CHUNK];
};

static struct str next_chunk(struct tar *tar)
{
    uint64_t left = tar->archive.size - tar->at, most = tar->unpacker ? PACKED_CHUNK : PLAIN_CHUNK;
    struct str chunk = {tar->chunk, (size_t)(left < most ? left : most)};
    if (!handle_read(tar->archive.file, tar->archive.offset + tar->at, tar->chunk, chunk.len))
        chunk.len = members_fail(tar->into, "the file cannot be read to its end");
    tar->at += chunk.len;
    meter_add(tar->meter, tar->unpacker ? chunk.len : 0);
    return chunk;
}

static struct str next_piece(struct tar *tar)
{
    struct str piece = tar->unpacker ? unpack_next(tar->unpacker) : next_chunk(tar);
    while (tar->unpacker && !piece.len && tar->at < tar->archive.size && !tar->into->problem &&
           !unpack_problem(tar->unpacker)) {
        unpack_feed(tar->unpacker, next_chunk(tar));
        piece = unpack_next(tar->unpacker);
    }
    tar->given += piece.len;
    if (tar->unpacker && tar->given >> 30 >= UNPACKED_GB_LIMIT)
        piece.len = members_fail(tar->into, "the image unpacks to over 256 GB, which is more than whyload reads");
    return piece;
}

/* Some tools leave out the padding of the last member. */
static la_ssize_t give(struct archive *archive, void *context, const void **bytes)
{
    static const char padding[BLOCK];
    struct tar *tar = context;
    struct str piece = next_piece(tar);
    if (!piece.len) {
        piece = (struct str){padding, (size_t)(-tar->given % BLOCK)};
        tar->given += piece.len;
    }
    *bytes = piece.ptr;
    return (la_ssize_t)piece.len;
}

static la_int64_t skip(struct archive *archive, void *context, la_int64_t wanted)
{
    struct tar *tar = context;
    uint64_t left = tar->unpacker ? 0 : tar->archive.size - tar->at,
             count = (uint64_t)wanted < left ? (uint64_t)wanted : left;
    tar->at += count;
    tar->given += count;
    return (la_int64_t)count;
}

static bool take_data(struct tar *tar, struct archive *archive, struct archive_entry *entry, struct extent *data)
{
    uint64_t at = (uint64_t)archive_filter_bytes(archive, 0), size = (uint64_t)archive_entry_size(entry);
    if (!tar->unpacker && !archive_entry_sparse_count(entry)) {
        *data = (struct extent){tar->archive.file, tar->archive.offset + at, size};
        return (at <= tar->archive.size && size <= tar->archive.size - at) ||
               members_fail(tar->into, "the file is truncated");
    }
    const void *bytes;
    size_t count;
    la_int64_t offset;
    int status = members_reserve(tar->into, size, data) ? ARCHIVE_OK : ARCHIVE_FATAL;
    while (status == ARCHIVE_OK && (status = archive_read_data_block(archive, &bytes, &count, &offset)) == ARCHIVE_OK)
        status = members_write(tar->into, *data, (uint64_t)offset, (struct str){bytes, count}) ? status : ARCHIVE_FATAL;
    return status == ARCHIVE_EOF;
}

static bool take_hard_link(struct members *into, struct str path, const char *target)
{
    const struct member *first = members_find(into, str_of(target));
    if (!first || first->kind == FILE_DIRECTORY)
        return members_fail(into, "the image is damaged: a hard link in it leads nowhere");
    struct member *member = members_add(into, path, first->kind), same = *first;
    if (member) {
        same.parent = member->parent;
        same.layer = member->layer;
        *member = same;
    }
    return member;
}

static bool take_whiteout(struct members *into, const char *path)
{
    const char *name = path_name(path);
    struct str directory = {path, (size_t)(name - path)};
    if (text_eq(name, ".wh..wh..opq"))
        members_hide_all_in(into, directory);
    else
        members_hide(into, str_of(text_concat(into->arena, directory, "", str_of(name + strlen(".wh.")))));
    return ++into->count <= MEMBER_LIMIT || members_add(into, str_of(name), FILE_REGULAR);
}

static bool take_entry(struct tar *tar, struct archive *archive, struct archive_entry *entry)
{
    const char *path = archive_entry_pathname(entry), *link = archive_entry_symlink(entry);
    unsigned type = archive_entry_filetype(entry);
    if (!path || (type == AE_IFLNK && (!link || strlen(link) >= LINK_LIMIT)))
        return false;
    if (tar->into->layer && text_starts(path_name(path), ".wh."))
        return take_whiteout(tar->into, path);
    if (archive_entry_hardlink(entry))
        return take_hard_link(tar->into, str_of(path), archive_entry_hardlink(entry));
    struct member *member = members_add(tar->into, str_of(path),
                                        type == AE_IFREG   ? FILE_REGULAR
                                        : type == AE_IFDIR ? FILE_DIRECTORY
                                        : type == AE_IFLNK ? FILE_LINK
                                                           : FILE_SPECIAL);
    if (!member)
        return false;
    member->mode = (uint16_t)archive_entry_perm(entry);
    member->owner = (uint32_t)archive_entry_uid(entry);
    member->group = (uint32_t)archive_entry_gid(entry);
    member->link = type == AE_IFLNK ? text_copy(tar->into->arena, str_of(link)) : NULL;
    return type != AE_IFREG || take_data(tar, archive, entry, &member->data);
}

/* A warning is about a name in another script, which is then left as its bytes. */
static const char *take_entries(struct tar *tar)
{
    struct archive *archive = archive_read_new();
    struct archive_entry *entry;
    archive_read_support_format_tar(archive);
    archive_read_support_format_empty(archive);
    int status = archive_read_open2(archive, tar, NULL, give, skip, NULL);
    bool opened = status == ARCHIVE_OK;
    while (status == ARCHIVE_OK || status == ARCHIVE_WARN)
        if ((status = archive_read_next_header(archive, &entry)) == ARCHIVE_OK || status == ARCHIVE_WARN)
            status = take_entry(tar, archive, entry) ? ARCHIVE_OK : ARCHIVE_FATAL;
    archive_read_free(archive);
    return status == ARCHIVE_EOF        ? NULL
           : opened || tar->into->layer ? "the file is damaged or truncated"
                                        : "this is not an image or a directory";
}

bool tar_read(struct members *into, struct extent archive, struct meter *meter)
{
    struct arena scratch = {0};
    struct tar *tar = arena_new(&scratch, struct tar);
    tar->into = into;
    tar->archive = archive;
    tar->meter = meter;
    tar->unpacker = unpack_is_packed(next_chunk(tar)) ? unpack_start(&scratch) : NULL;
    tar->at = 0;
    const char *problem = take_entries(tar);
    /* The checksum comes last. */
    while (tar->unpacker && !problem && next_piece(tar).len)
        continue;
    const char *packing = tar->unpacker ? unpack_problem(tar->unpacker) : NULL,
               *ending = tar->unpacker ? unpack_finish(tar->unpacker) : NULL;
    meter_add(meter, tar->unpacker ? 0 : archive.size);
    members_fail(into, packing ? packing : problem ? problem : ending);
    arena_release(&scratch);
    return !into->problem;
}
