/* Which kind of image a file is. */
#include "host/container/container.h"

#include "base/unpack.h"
#include "host/thread.h"

/* The Singularity Image Format: a header, and then descriptors of the parts. */
enum { SIF_MARK_AT = 32, SIF_COUNT_AT = 88, SIF_TABLE_AT = 96, SIF_HEADER = 104 };
enum { PART_SIZE = 585, PART_LIMIT = 4096, PART_PARTITION = 0x4004, PART_USED_AT = 4, PART_OFFSET_AT = 17 };
enum { PART_LENGTH_AT = 25, PART_SYSTEM_AT = 201, PART_ROLE_AT = 205, SYSTEM_SQUASHFS = 1, ROLE_PRIMARY = 2 };

void meter_add(struct meter *meter, uint64_t bytes)
{
    enum { WORTH_SHOWING = 64 << 20 };
    if (meter->monitor)
        monitor_enter(meter->monitor);
    uint64_t before = meter->done;
    meter->done += bytes;
    if (meter->progress && meter->total >= WORTH_SHOWING &&
        meter->done * 100 / meter->total != before * 100 / meter->total)
        meter->progress((unsigned)(meter->done * 100 / meter->total));
    if (meter->monitor)
        monitor_leave(meter->monitor);
}

static uint64_t number_at(const char *bytes, size_t at, size_t size)
{
    uint64_t number = 0;
    memcpy(&number, bytes + at, size);
    return number;
}

static bool read_sif(struct container *container, struct extent file, const char *header)
{
    char part[PART_SIZE];
    uint64_t count = number_at(header, SIF_COUNT_AT, 8), table = number_at(header, SIF_TABLE_AT, 8);
    container->kind = CONTAINER_APPTAINER;
    for (uint64_t i = 0; i < count && i < PART_LIMIT && table < file.size; i++) {
        if (!handle_read(file.file, table + i * PART_SIZE, part, sizeof part))
            break;
        struct extent partition = {file.file, number_at(part, PART_OFFSET_AT, 8), number_at(part, PART_LENGTH_AT, 8)};
        if (number_at(part, 0, 4) != PART_PARTITION || !part[PART_USED_AT] ||
            number_at(part, PART_ROLE_AT, 4) != ROLE_PRIMARY)
            continue;
        if (number_at(part, PART_SYSTEM_AT, 4) != SYSTEM_SQUASHFS)
            return members_fail(container->files, "the image is encrypted, or does not use SquashFS");
        if (partition.offset > file.size || partition.size > file.size - partition.offset)
            return members_fail(container->files, "the file is truncated");
        return squashfs_read(container, partition);
    }
    return members_fail(container->files, "the image is damaged, or has no system partition");
}

/* With no digest and no checksum, only its closing block of zeros tells that a tar file is whole. */
static bool is_whole(struct extent file)
{
    char start[8], end[512], zeros[sizeof end] = {0};
    return file.size >= sizeof end && handle_read(file.file, 0, start, sizeof start) &&
           handle_read(file.file, file.size - sizeof end, end, sizeof end) &&
           (unpack_is_packed((struct str){start, sizeof start}) || !memcmp(end, zeros, sizeof end));
}

static bool read_archive(struct container *container, struct extent file, const char *choice)
{
    struct meter meter = {container->progress, 0, file.size};
    if (!tar_read(container->files, file, &meter))
        return false;
    if (!oci_is_store(&container->files->source)) {
        if (!members_find(container->files, str_of("/etc")) && !members_find(container->files, str_of("/usr")))
            return members_fail(container->files, "this archive is neither an image nor a root file system");
        return is_whole(file) || members_fail(container->files, "the file is truncated");
    }
    container->outer = container->files;
    container->files = members_new(container->outer->arena);
    return oci_read(container, &container->outer->source, NULL, choice);
}

static bool read_file(struct container *container, const char *path, const char *choice)
{
    struct extent file;
    char header[SIF_HEADER] = {0};
    enum file_error error = handle_open(path, &file);
    if (error)
        return members_fail(container->files, file_error_text(error));
    vec_push(container->files->arena, &container->files->held, file.file);
    handle_read(file.file, 0, header, sizeof header);
    if (!memcmp(header + SIF_MARK_AT, "SIF_MAGIC", strlen("SIF_MAGIC")))
        return read_sif(container, file, header);
    return memcmp(header, "hsqs", 4) ? read_archive(container, file, choice) : squashfs_read(container, file);
}

bool container_is_directory(struct arena *arena, const char *path)
{
    return oci_is_store(source_directory(arena, path));
}

struct container *container_open(struct arena *arena, const char *path, const char *choice, progress_hook progress)
{
    struct container *container = arena_new(arena, struct container);
    *container = (struct container){.files = members_new(arena), .progress = progress};
    if (container_is_directory(arena, path))
        oci_read(container, source_directory(arena, path), path, choice);
    else
        read_file(container, path, choice);
    if (progress)
        progress(100);
    return container;
}

void container_close(struct container *container)
{
    squashfs_close(container->squashed);
    members_close(container->files);
    if (container->outer)
        members_close(container->outer);
}
