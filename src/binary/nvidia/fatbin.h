/* The GPU code in a library: NVIDIA's fat binary containers, one for each object file that was linked in. */
#ifndef WHYLOAD_BINARY_NVIDIA_FATBIN_H
#define WHYLOAD_BINARY_NVIDIA_FATBIN_H

#include "base/vec.h"
#include "binary/bytes.h"
#include "binary/image.h"

/* Code for one compute capability, which is written as major * 10 + minor. */
struct gpu_code {
    unsigned capability;
    bool ptx;
    char suffix;          /* `a` for that GPU alone, `f` for its family, or 0 */
    unsigned ptx_version; /* major * 10 + minor, or 0 if it is not known */
};

typedef VEC(struct gpu_code) gpu_code_list;

/* Neighbouring objects that have the same kinds of code. A kernel runs only if its own object has code for the GPU. */
struct fatbin_group {
    gpu_code_list codes;
    size_t objects;
    uint64_t ptx_size; /* unpacked */
};

struct fatbin {
    VEC(struct fatbin_group) groups; /* in the order of linking, without the objects that hold no function */
    bool whole;                      /* all were read */
};

/* Its containers; empty if it has none. */
struct bytes fatbin_section(const struct image *image);
/* Stops after `most` objects. */
struct fatbin fatbin_read(struct arena *arena, struct bytes section, size_t most);
/* The CUDA version that compiled its first objects, as major * 10 + minor; 0 if they do not tell. */
unsigned fatbin_toolkit(struct bytes section);
void gpu_code_add(struct arena *arena, gpu_code_list *codes, struct gpu_code code);

#endif
