/* The digests by which an image names its parts: descriptor.md of the OCI's image specification. */
#include "host/container/container.h"

#include <libmd/sha2.h>
#include <stdio.h>

enum { CHUNK = 1 << 16 };

struct hasher {
    SHA2_CTX state;
    const char *wanted; /* in hexadecimal; NULL for an algorithm that is not known */
    bool wide;
};

static struct hasher hasher_for(const char *digest)
{
    struct hasher hasher = {.wide = text_starts(digest, "sha512:")};
    if (hasher.wide || text_starts(digest, "sha256:"))
        hasher.wanted = digest + strlen("sha256:");
    (hasher.wide ? SHA512Init : SHA256Init)(&hasher.state);
    return hasher;
}

static void hasher_add(struct hasher *hasher, struct str bytes)
{
    (hasher->wide ? SHA512Update : SHA256Update)(&hasher->state, (const uint8_t *)bytes.ptr, bytes.len);
}

static bool hasher_agrees(struct hasher *hasher)
{
    uint8_t sum[SHA512_DIGEST_LENGTH];
    char text[SHA512_DIGEST_STRING_LENGTH];
    (hasher->wide ? SHA512Final : SHA256Final)(sum, &hasher->state);
    for (size_t i = 0; i < (hasher->wide ? SHA512_DIGEST_LENGTH : SHA256_DIGEST_LENGTH); i++)
        snprintf(text + 2 * i, sizeof "ff", "%02x", sum[i]);
    return !hasher->wanted || text_eq(hasher->wanted, text);
}

bool digest_fits_text(const char *digest, struct str text)
{
    struct hasher hasher = hasher_for(digest);
    hasher_add(&hasher, text);
    return hasher_agrees(&hasher);
}

bool digest_fits_file(const char *digest, struct extent file, struct meter *meter)
{
    struct hasher hasher = hasher_for(digest);
    char chunk[CHUNK];
    for (uint64_t at = 0; hasher.wanted && at < file.size; at += CHUNK) {
        size_t len = file.size - at < CHUNK ? (size_t)(file.size - at) : CHUNK;
        if (!handle_read(file.file, file.offset + at, chunk, len))
            return false;
        hasher_add(&hasher, (struct str){chunk, len});
        meter_add(meter, len);
    }
    return hasher_agrees(&hasher);
}
