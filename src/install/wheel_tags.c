#include "install/wheel_tags.h"

#include "base/version.h"

enum { SYSTEMS_SHOWN = 6, LONGEST_FILE_NAME = 255, MOST_TAGS = 64 };

static const char *system_of(struct arena *arena, const char *platform)
{
    static const char *const systems[][2] = {
        {"musllinux", "Alpine Linux"}, {"linux", "Linux"}, {"macosx", "macOS"}, {"win", "Windows"}};
    static const char *const processors[] = {"x86_64", "amd64", "aarch64", "arm64", "i686", "ppc64le", "s390x", "32"};
    for (size_t i = 0; i < countof(systems); i++) {
        if (!text_has(platform, systems[i][0]))
            continue;
        for (size_t k = 0; k < countof(processors); k++)
            if (text_ends(platform, processors[k]))
                return text_format(arena, "%s %s%s", systems[i][1], processors[k],
                                   is_digit(*processors[k]) ? "-bit" : "");
        return systems[i][1];
    }
    return "any system";
}

/* NULL for a tag that names no single version. */
static const char *python_of(struct arena *arena, const char *tag, const char *abi)
{
    return text_matches(tag, "cp[0-9][0-9]*") && !text_eq(abi, "abi3")
               ? text_format(arena, "%c.%ld", tag[2], version_field(tag + 3, 0))
               : NULL;
}

static struct str file_name_before(struct str listing, size_t end)
{
    size_t start = end;
    while (start && end - start < LONGEST_FILE_NAME && !strchr("/\\ \n", listing.ptr[start - 1]))
        start--;
    return (struct str){listing.ptr + start, end - start};
}

const char *wheel_tags_pythons(struct arena *arena, names pythons)
{
    versions_sort(&pythons);
    bool unbroken = pythons.len > 2 && version_field(pythons.items[0], 0) == version_field(vec_last(pythons), 0) &&
                    version_field(vec_last(pythons), 1) - version_field(pythons.items[0], 1) == (long)pythons.len - 1;
    return unbroken ? text_format(arena, "Python %s to %s", pythons.items[0], vec_last(pythons))
                    : text_format(arena, "Python %s", text_list(arena, pythons, MOST_TAGS));
}

const char *wheel_tags_describe(struct arena *arena, struct str listing, const struct requirement *requirement)
{
    names pythons = {0}, systems = {0};
    for (struct str rest = listing; (rest = str_find(rest, ".whl")).len; rest = str_drop(rest, 1)) {
        const char *file = text_copy(arena, file_name_before(listing, (size_t)(rest.ptr - listing.ptr)));
        names parts = names_split(arena, text_replace(arena, file, "%2B", "+"), "-");
        if (parts.len < 5 || pythons.len == MOST_TAGS ||
            !text_eq(package_key(arena, parts.items[0]), requirement->key) ||
            !requirement_allows(arena, requirement, parts.items[1]))
            continue;
        const char *python = python_of(arena, parts.items[parts.len - 3], parts.items[parts.len - 2]);
        if (python)
            names_add_once(arena, &pythons, python);
        names_add_once(arena, &systems, system_of(arena, vec_last(parts)));
    }
    if (!systems.len)
        return NULL;
    const char *where = text_list(arena, systems, SYSTEMS_SHOWN);
    return pythons.len ? text_format(arena, "%s, on %s", wheel_tags_pythons(arena, pythons), where) : where;
}
