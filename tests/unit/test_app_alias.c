#include "host/app_alias.h"

#include <stdio.h>

int main(void)
{
    static const char point[] = "\x1b\0\0\x80\x14\0\0\0\3\0\0\0p\0\0\0a\0\0\0C\0:\0\0\x4e\0\0"
                                "0\0\0";
    const size_t target_ends = 28;
    int failures = 0;
    for (size_t len = 0; len <= sizeof point; len++) {
        struct str expected = len >= target_ends ? (struct str){"C\0:\0\0\x4e", 6} : (struct str){0};
        if (!str_eq(app_alias_target((struct str){point, len}), expected))
            failures += printf("wrong target in the first %zu bytes\n", len);
    }
    return failures || app_alias_target((struct str){point + 1, sizeof point - 1}).len;
}
