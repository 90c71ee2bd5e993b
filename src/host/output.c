/* What becomes of a started program's output, on any system. */
#include "host/change.h"

#include <stdio.h>

enum { OUTPUT_LIMIT = 4 << 20 };

bool program_take_output(const struct program *program, struct buffer *kept, struct str text)
{
    if (program->streams == STREAMS_WATCHED) {
        fwrite(text.ptr, 1, text.len, stderr);
        fflush(stderr);
    }
    if (kept->len > 2 * (size_t)OUTPUT_LIMIT) {
        memmove(kept->ptr, kept->ptr + kept->len - OUTPUT_LIMIT, OUTPUT_LIMIT);
        kept->len = OUTPUT_LIMIT;
    }
    buffer_add(kept, text);
    return program->heartbeat && str_has(text, program->heartbeat);
}
