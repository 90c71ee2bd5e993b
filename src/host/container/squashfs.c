/*
 * A squashfs, through squashfuse. The names are read at once, and a file only when it is wanted. The library trusts the
 * offsets and sizes that it reads, so each is held against its block here before the library follows it.
 */
#include "host/container/container.h"

#include <squashfuse/dir.h>
#include <squashfuse/file.h>
#include <squashfuse/fs.h>
#include <squashfuse/nonstd.h>

enum { LEAST_BLOCK = 4096, NAME_ROOM = (1 << 16) + 1, LINK_LIMIT = 4096 };

struct squashed {
    sqfs fs;
    progress_hook progress;
    char name[NAME_ROOM];
};

ssize_t sqfs_pread(sqfs_fd_t file, void *into, size_t size, sqfs_off_t offset)
{
    return handle_read((handle)file, (uint64_t)offset, into, size) ? (ssize_t)size : -1;
}

static bool lies_in_block(sqfs *fs, sqfs_md_cursor cursor)
{
    sqfs_block *block;
    if (sqfs_md_cache(fs, &cursor.block, &block))
        return false;
    bool inside = cursor.offset < block->size;
    sqfs_block_dispose(block);
    return inside;
}

static bool read_inode(sqfs *fs, sqfs_inode_id id, sqfs_inode *inode)
{
    sqfs_md_cursor cursor;
    sqfs_md_cursor_inode(&cursor, id, (sqfs_off_t)fs->sb.inode_table_start);
    return lies_in_block(fs, cursor) && !sqfs_inode_get(fs, inode, id);
}

static bool unpack_tail(struct members *members, sqfs *fs, const sqfs_inode *inode, struct extent room)
{
    struct squashfs_fragment_entry entry;
    sqfs_block *block;
    size_t at = inode->xtra.reg.frag_idx * sizeof entry, size = room.size % fs->sb.block_size,
           start = inode->xtra.reg.frag_off;
    if (inode->xtra.reg.frag_idx >= fs->sb.fragments)
        return inode->xtra.reg.frag_idx == SQUASHFS_INVALID_FRAG;
    sqfs_md_cursor cursor = {(sqfs_off_t)fs->frag_table.blocks[at / SQUASHFS_METADATA_SIZE],
                             at % SQUASHFS_METADATA_SIZE};
    if (!lies_in_block(fs, cursor) || sqfs_md_read(fs, &cursor, &entry, sizeof entry) ||
        (entry.size & ~SQUASHFS_COMPRESSED_BIT_BLOCK) > fs->sb.block_size ||
        sqfs_data_cache(fs, &fs->frag_cache, (sqfs_off_t)entry.start_block, entry.size, &block))
        return false;
    bool sound = start <= block->size && size <= block->size - start &&
                 members_write(members, room, room.size - size, (struct str){(char *)block->data + start, size});
    sqfs_block_dispose(block);
    return sound;
}

static bool unpack_file(struct members *members, uint64_t ticket, struct extent room)
{
    struct squashed *squashed = members->context;
    sqfs *fs = &squashed->fs;
    struct meter meter = {squashed->progress, 0, room.size};
    sqfs_inode inode;
    sqfs_blocklist list = {0};
    bool sound = read_inode(fs, ticket, &inode);
    if (sound)
        sqfs_blocklist_init(fs, &inode, &list);
    while (sound && list.remain) {
        sqfs_block *block = NULL;
        sound = !sqfs_blocklist_next(&list) && list.input_size <= fs->sb.block_size &&
                (!list.input_size || !sqfs_data_block_read(fs, (sqfs_off_t)list.block, list.header, &block));
        if (block) {
            sound = members_write(members, room, list.pos, (struct str){block->data, block->size});
            meter_add(&meter, block->size);
            sqfs_block_dispose(block);
        }
    }
    meter_add(&meter, room.size - meter.done);
    return sound && unpack_tail(members, fs, &inode, room);
}

static enum file_kind kind_of(const sqfs_inode *inode)
{
    switch (inode->base.inode_type) {
    case SQUASHFS_DIR_TYPE:
    case SQUASHFS_LDIR_TYPE: return FILE_DIRECTORY;
    case SQUASHFS_REG_TYPE:
    case SQUASHFS_LREG_TYPE: return FILE_REGULAR;
    case SQUASHFS_SYMLINK_TYPE:
    case SQUASHFS_LSYMLINK_TYPE: return FILE_LINK;
    default: return FILE_SPECIAL;
    }
}

static bool read_directory(struct members *members, sqfs_inode *inode, struct member *directory);

static bool read_entry(struct members *members, struct member *directory, struct str name, sqfs_inode_id id)
{
    sqfs *fs = &((struct squashed *)members->context)->fs;
    sqfs_inode inode;
    bool named = name.len <= SQUASHFS_NAME_LEN && !memchr(name.ptr, 0, name.len) && !memchr(name.ptr, '/', name.len);
    struct member *member =
        named && read_inode(fs, id, &inode) ? members_add_in(members, directory, name, kind_of(&inode)) : NULL;
    if (!member)
        return false;
    member->mode = inode.base.mode & 07777;
    member->inode = inode.base.inode_number;
    if ((member->packed = member->kind == FILE_REGULAR))
        member->data = (struct extent){.offset = id, .size = inode.xtra.reg.file_size};
    if (member->kind != FILE_LINK)
        return member->kind != FILE_DIRECTORY || read_directory(members, &inode, member);
    size_t size = inode.xtra.symlink_size < LINK_LIMIT ? inode.xtra.symlink_size : 0;
    member->link = arena_array(members->arena, char, size + 1);
    return size && !sqfs_md_read(fs, &inode.next, (char *)member->link, size);
}

static bool read_directory(struct members *members, sqfs_inode *inode, struct member *directory)
{
    struct squashed *squashed = members->context;
    sqfs_dir listing;
    sqfs_dir_entry entry;
    sqfs_err error = kind_of(inode) == FILE_DIRECTORY ? sqfs_dir_open(&squashed->fs, inode, &listing, 0) : SQFS_ERR;
    if (error || (listing.total && !lies_in_block(&squashed->fs, listing.cur)))
        return false;
    sqfs_dentry_init(&entry, squashed->name);
    while (sqfs_dir_next(&squashed->fs, &listing, &entry, &error))
        if (!read_entry(members, directory, (struct str){entry.name, entry.name_size}, entry.inode))
            return false;
    return !error;
}

bool squashfs_read(struct container *container, struct extent partition)
{
    struct members *files = container->files;
    struct squashed *squashed = arena_new(files->arena, struct squashed);
    struct squashfs_super_block head;
    sqfs_inode top;
    if (!handle_read(partition.file, partition.offset, &head, sizeof head) || head.bytes_used > partition.size ||
        head.block_size < LEAST_BLOCK || head.block_size > SQUASHFS_FILE_MAX_SIZE || head.inodes > partition.size * 8 ||
        head.fragments > partition.size)
        return members_fail(files, "the file is damaged or truncated");
    sqfs_err error = sqfs_init(&squashed->fs, (sqfs_fd_t)partition.file, partition.offset);
    sqfs_table_destroy(&squashed->fs.xattr_table);
    if (error)
        return members_fail(files,
                            error == SQFS_BADCOMP
                                ? "the image is compressed with xz, LZO or LZ4, and whyload unpacks only gzip and zstd"
                                : "the image is damaged");
    squashed->progress = container->progress;
    files->context = container->squashed = squashed;
    files->unpack = unpack_file;
    if (!read_inode(&squashed->fs, head.root_inode, &top) || !read_directory(files, &top, &files->top))
        return members_fail(files, "the image is damaged");
    if (members_find(files, str_of("/.singularity.d")))
        container->kind = CONTAINER_APPTAINER;
    return true;
}

void squashfs_close(struct squashed *squashed)
{
    if (squashed)
        sqfs_destroy(&squashed->fs);
}
