#include "binary/nvidia/cubin.h"
#include <zstd.h>

enum { START_SIZE = 1 << 14, EMPTY_LIMIT = 4096, OS_ABI = 7, OLD_OS_ABI = 0x33, VERSION = 20 };

static uint64_t lz4_length(struct bytes in, uint64_t *at, uint64_t length)
{
    for (unsigned more = length == 15 ? 255 : 0; more == 255 && length < START_SIZE; length += more)
        more = bytes_u8(in, (*at)++);
    return length;
}

/* A bare LZ4 block is a series of literals, each followed by a copy of earlier output. */
static size_t lz4_start(struct bytes in, unsigned char *out, size_t room)
{
    size_t len = 0;
    for (uint64_t at = 0; at < in.len && len < room;) {
        unsigned token = bytes_u8(in, at++);
        for (uint64_t left = lz4_length(in, &at, token >> 4); left && at < in.len && len < room; left--)
            out[len++] = bytes_u8(in, at++);
        size_t back = bytes_u16(in, at);
        at += 2;
        if (!back || back > len)
            break;
        for (uint64_t left = lz4_length(in, &at, token & 15) + 4; left && len < room; left--, len++)
            out[len] = out[len - back];
    }
    return len;
}

static size_t zstd_start(struct bytes in, void *out, size_t room)
{
    ZSTD_DStream *stream = ZSTD_createDStream();
    ZSTD_inBuffer from = {in.ptr, (size_t)in.len, 0};
    ZSTD_outBuffer to = {out, room, 0};
    if (stream)
        ZSTD_decompressStream(stream, &to, &from);
    ZSTD_freeDStream(stream);
    return to.pos;
}

/* Empty unless it is an ELF file. */
static struct bytes start_of(struct cubin cubin, unsigned char out[START_SIZE])
{
    size_t room = cubin.size < START_SIZE ? (size_t)cubin.size : START_SIZE;
    struct bytes start = cubin.packing == CUBIN_PLAIN ? bytes_slice(cubin.payload, 0, room)
                         : cubin.packing == CUBIN_LZ4 ? (struct bytes){out, lz4_start(cubin.payload, out, room)}
                                                      : (struct bytes){out, zstd_start(cubin.payload, out, room)};
    return str_starts(bytes_str(start), "\177ELF") ? start : (struct bytes){0};
}

/* Each function has a section of its own, named .text.FUNCTION. */
bool cubin_is_empty(struct cubin cubin)
{
    unsigned char out[START_SIZE];
    struct bytes start = cubin.size <= EMPTY_LIMIT ? start_of(cubin, out) : (struct bytes){0};
    return start.len && start.len == cubin.size && !str_has(bytes_str(start), ".text.");
}

/* The older kind of file has the number in place of ELF's version. The newer quotes the assembler in a note. */
unsigned cubin_toolkit(struct cubin cubin)
{
    unsigned char out[START_SIZE];
    struct bytes start = start_of(cubin, out);
    if (bytes_u8(start, OS_ABI) == OLD_OS_ABI)
        return bytes_u32(start, VERSION) >= 70 && bytes_u32(start, VERSION) < 1000 ? bytes_u32(start, VERSION) : 0;
    struct str said = str_after(bytes_str(start), "Cuda compilation tools, release ");
    if (said.len < 4 || !is_digit(said.ptr[0]) || !is_digit(said.ptr[1]) || said.ptr[2] != '.' ||
        !is_digit(said.ptr[3]))
        return 0;
    return (unsigned)((said.ptr[0] - '0') * 100 + (said.ptr[1] - '0') * 10 + (said.ptr[3] - '0'));
}
