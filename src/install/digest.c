#include "install/backend.h"

#include <libmd/sha2.h>

struct digest digest_of(struct arena *arena, struct str bytes)
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    uint8_t sum[SHA256_DIGEST_LENGTH + 1] = {0};
    struct buffer base64 = {.arena = arena}, hex = {.arena = arena};
    SHA2_CTX context;
    SHA256Init(&context);
    SHA256Update(&context, (const uint8_t *)bytes.ptr, bytes.len);
    SHA256Final(sum, &context);
    for (size_t bit = 0; bit < SHA256_DIGEST_LENGTH * (size_t)8; bit += 6)
        buffer_put(&base64, letters[(unsigned)(sum[bit / 8] << 8 | sum[bit / 8 + 1]) >> (10 - bit % 8) & 63]);
    for (size_t i = 0; i < SHA256_DIGEST_LENGTH; i++)
        buffer_format(&hex, "%02x", sum[i]);
    return (struct digest){buffer_text(&base64), buffer_text(&hex)};
}
