/* What the start of one piece of GPU machine code tells. It is an ELF file, plain or compressed. */
#ifndef WHYLOAD_BINARY_NVIDIA_CUBIN_H
#define WHYLOAD_BINARY_NVIDIA_CUBIN_H

#include "binary/bytes.h"

enum cubin_packing { CUBIN_PLAIN, CUBIN_LZ4, CUBIN_ZSTD };

struct cubin {
    struct bytes payload;
    enum cubin_packing packing;
    uint64_t size; /* once unpacked */
};

/* True only if it surely holds no function, like the one that nvcc adds as it links. */
bool cubin_is_empty(struct cubin cubin);
/* The CUDA version that compiled it, as major * 10 + minor; 0 if its start does not tell. */
unsigned cubin_toolkit(struct cubin cubin);

#endif
