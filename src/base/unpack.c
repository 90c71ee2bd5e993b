#include "base/unpack.h"
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { MARK_SIZE = 6, LARGEST_WINDOW = 31 /* as in zstd --long=31 */ };
enum form { FORM_UNKNOWN, FORM_PLAIN, FORM_GZIP, FORM_ZSTD, FORM_REFUSED };

struct unpacker {
    enum form form;
    const char *problem;
    bool whole; /* at the end of a frame */
    bool full;  /* the last piece filled the room, so more may wait inside */
    z_stream gzip;
    ZSTD_DStream *zstd;
    struct str start, rest; /* the input that is left */
    char mark[MARK_SIZE], out[1 << 18];
};

static enum form form_of(struct str start)
{
    bool refused = str_starts(start, "\3757zXZ") || str_starts(start, "PK\3\4") ||
                   (str_starts(start, "BZh") && str_starts(str_drop(start, 4), "1A"));
    /* pzstd begins with a frame that is to be skipped. */
    bool skippable = str_starts(str_drop(start, 1), "\x2a\x4d\x18") && (*start.ptr & 0xf0) == 0x50;
    return str_starts(start, "\x1f\x8b\x08")                    ? FORM_GZIP
           : str_starts(start, "\x28\xb5\x2f\xfd") || skippable ? FORM_ZSTD
           : refused                                            ? FORM_REFUSED
                                                                : FORM_PLAIN;
}

bool unpack_is_packed(struct str start)
{
    return form_of(start) != FORM_PLAIN;
}

struct unpacker *unpack_start(struct arena *arena)
{
    struct unpacker *u = arena_new(arena, struct unpacker);
    u->start.ptr = u->mark;
    return u;
}

void unpack_feed(struct unpacker *u, struct str chunk)
{
    for (u->rest = chunk; !u->form && u->rest.len && u->start.len < MARK_SIZE; u->rest = str_drop(u->rest, 1))
        u->mark[u->start.len++] = *u->rest.ptr;
    if (u->form || (chunk.len && u->start.len < MARK_SIZE))
        return;
    u->form = form_of(u->start);
    if (u->form == FORM_GZIP ? inflateInit2(&u->gzip, MAX_WBITS + 16) != Z_OK
                             : u->form == FORM_ZSTD && !(u->zstd = ZSTD_createDStream()))
        u->problem = "there is no memory to unpack it";
    if (u->zstd)
        ZSTD_DCtx_setParameter(u->zstd, ZSTD_d_windowLogMax, LARGEST_WINDOW);
    if (u->form == FORM_REFUSED)
        u->problem = "it is compressed with xz, bzip2 or zip, and whyload unpacks only gzip and zstd";
}

/* Files that have been joined are several frames. */
static size_t from_gzip(struct unpacker *u, struct str *input)
{
    u->gzip.next_in = (unsigned char *)input->ptr;
    u->gzip.avail_in = (unsigned)input->len;
    u->gzip.next_out = (unsigned char *)u->out;
    u->gzip.avail_out = sizeof u->out;
    int status = inflate(&u->gzip, Z_NO_FLUSH);
    *input = str_drop(*input, input->len - u->gzip.avail_in);
    if ((u->whole = status == Z_STREAM_END))
        inflateReset(&u->gzip);
    else if (status != Z_OK && status != Z_BUF_ERROR)
        u->problem = "its compressed data is damaged";
    return sizeof u->out - u->gzip.avail_out;
}

static size_t from_zstd(struct unpacker *u, struct str *input)
{
    ZSTD_inBuffer in = {input->ptr, input->len, 0};
    ZSTD_outBuffer out = {u->out, sizeof u->out, 0};
    size_t left = ZSTD_decompressStream(u->zstd, &out, &in);
    *input = str_drop(*input, in.pos);
    u->problem = !ZSTD_isError(left)                                       ? NULL
                 : ZSTD_getErrorCode(left) == ZSTD_error_memory_allocation ? "there is no memory to unpack it"
                                                                           : "its compressed data is damaged";
    u->whole = !left;
    return out.pos;
}

struct str unpack_next(struct unpacker *u)
{
    struct str piece = {u->out, 0};
    while (u->form && !u->problem && !piece.len && (u->start.len || u->rest.len || (u->full && !u->whole))) {
        struct str *input = u->start.len ? &u->start : &u->rest;
        if (u->form == FORM_PLAIN) {
            piece = *input;
            input->len = 0;
        } else {
            piece.len = (u->form == FORM_GZIP ? from_gzip : from_zstd)(u, input);
            u->full = piece.len == sizeof u->out;
        }
    }
    return piece;
}

const char *unpack_problem(const struct unpacker *u)
{
    return u->problem;
}

const char *unpack_finish(struct unpacker *u)
{
    if (u->form == FORM_GZIP)
        inflateEnd(&u->gzip);
    ZSTD_freeDStream(u->zstd);
    return u->problem || u->form <= FORM_PLAIN || u->whole ? u->problem : "its compressed data is truncated";
}
