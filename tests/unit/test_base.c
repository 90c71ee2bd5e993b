#include "base/path.h"
#include "base/quote.h"
#include "base/version.h"
#include "binary/demangle.h"
#include "binary/ld_cache.h"
#include "binary/soname.h"
#include "host/access_list.h"
#include "machine/nvidia/kernels.h"
#include "python/stored.h"

#include <stdio.h>

#define EXPECT(condition) (failures += !(condition) && fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition))

static int test_text(struct arena *arena)
{
    int failures = 0;
    EXPECT(text_eq(path_tidy(arena, "/a/./b/../c//d/"), "/a/c/d"));
    EXPECT(!path_below("/ab/c", "/a") && text_eq(path_below("/a/b/c", "/a"), "b/c"));
    EXPECT(version_compare("450.80.02", "450.9") > 0 && !version_compare_series("10.1.243", "10.1"));
    EXPECT(text_matches("libcublas.so.12", "libcublas.so.*[0-9]") && !text_matches("libcublas.so", "libcublas.so.*"));
    EXPECT(text_eq(quote_word(arena, SHELL_POSIX, "it's"), "'it'\\''s'"));
    EXPECT(text_eq(quote_word(arena, SHELL_POSIX, "a\nb"), "$'a\\x0ab'"));
    EXPECT(text_eq(quote_word(arena, SHELL_POWERSHELL, "it's $x"), "'it''s $x'"));
    EXPECT(text_eq(quote_terminal(arena, "\xc3\xa9\xc3(\xc0\xaf"), "\xc3\xa9\\xc3(\\xc0\\xaf"));
    EXPECT(text_eq(stored_encode(arena, "/a b'%\n"), "/a b%27%25%0A"));
    return failures;
}

static int test_search(void)
{
    int failures = 0;
    char text[80] = {0};
    for (size_t len = 3; len < sizeof text; len++)
        for (size_t at = 0; at + 3 <= len; at++) {
            memset(text, 'a', len);
            text[at + 1] = 'b';
            EXPECT(str_find((struct str){text, len}, "aba").ptr == text + at);
            EXPECT(!str_has((struct str){text, at + 2}, "aba") && !str_has((struct str){text, len}, "aca"));
        }
    return failures;
}

static int test_names(struct arena *arena)
{
    int failures = 0;
    EXPECT(str_is(soname_stem("libgomp-a34b3233.so.1"), "libgomp") &&
           text_eq(soname_version("libcublas.so.10.0"), "10.0"));
    EXPECT(soname_extends("libfoo.so.1.2", "libfoo.so.1") && !soname_extends("libfoo.so.12", "libfoo.so.1"));
    EXPECT(text_eq(demangle(arena, "_ZN3c104cuda9SetDeviceEi"), "c10::cuda::SetDevice(int)"));
    EXPECT(ld_cache_compare(str_of("libx.so.10"), str_of("libx.so.9")) > 0);
    EXPECT(ld_cache_read(str_of("glibc-ld.so.cache1.1\xff\xff\xff\xff"), false).count == 0);
    return failures;
}

static int test_kernels(struct arena *arena)
{
    int failures = 0;
    gpu_code_list codes = kernels_parse(arena, "6.2 8.6 9.0+PTX", "12.4"), exact = {0};
    vec_push(arena, &exact, {.capability = 90, .ptx = true, .suffix = 'a'});
    EXPECT(kernels_fit(codes, 89, NULL, NULL) == FIT_NATIVE && kernels_fit(codes, 80, NULL, NULL) == FIT_NONE);
    EXPECT(kernels_fit(codes, 120, NULL, "12.8") == FIT_PTX &&
           kernels_fit(codes, 120, NULL, "12.2") == FIT_PTX_TOO_NEW);
    EXPECT(kernels_fit(exact, 90, NULL, NULL) == FIT_PTX && kernels_fit(exact, 100, NULL, NULL) == FIT_NONE);
    EXPECT(
        !fatbin_read(arena, bytes_of((struct str){"\x50\xed\x55\xba\1\0\x10\0\xff\xff\xff\xff\xff\xff\xff\xff", 16}), 9)
             .whole);
    return failures;
}

#define BYTES(literal) ((struct str){(literal), sizeof(literal) - 1})
#define NFS4_ENTRY(type, flags, rights) "\0\0\0\1\0\0\0" type "\0\0\0" flags "\0\0\0" rights "\0\0\0\6"

static int test_access_lists(void)
{
    int failures = 0;
    EXPECT(posix_list_names_writer(BYTES("\2\0\0\0\2\0\6\0\7\0\0\0"), 1, 2));
    EXPECT(!posix_list_names_writer(BYTES("\2\0\0\0\2\0\6\0\7\0\0\0"), 7, 2));
    EXPECT(!posix_list_names_writer(BYTES("\2\0\0\0\2\0\4\0\7\0\0\0"), 1, 2));
    EXPECT(posix_list_names_writer(BYTES("\2\0\0\0\2\0"), 1, 2));
    EXPECT(nfs4_list_names_writer(BYTES(NFS4_ENTRY("\0", "\0", "\2") "mary@h\0\0")));
    EXPECT(!nfs4_list_names_writer(BYTES(NFS4_ENTRY("\0", "\0", "\2") "OWNER@\0\0")));
    EXPECT(!nfs4_list_names_writer(BYTES(NFS4_ENTRY("\1", "\0", "\2") "mary@h\0\0")));
    EXPECT(!nfs4_list_names_writer(BYTES(NFS4_ENTRY("\0", "\10", "\2") "mary@h\0\0")));
    EXPECT(!nfs4_list_names_writer(BYTES(NFS4_ENTRY("\0", "\0", "\1") "mary@h\0\0")));
    EXPECT(nfs4_list_names_writer(BYTES("\0\0\0\2")) && !nfs4_list_names_writer(BYTES("")));
    return failures;
}

int main(void)
{
    struct arena arena = {0};
    int failures = test_text(&arena) + test_search() + test_names(&arena) + test_kernels(&arena) + test_access_lists();
    arena_release(&arena);
    return failures != 0;
}
