#include "machine/system.h"
#include "base/quote.h"
#include "base/version.h"
#include "binary/soname.h"
#include "machine/suites.h"

static const char *release_value(struct machine *machine, const char *key)
{
    const char *path = fs_exists(machine->fs, "/etc/os-release") ? "/etc/os-release" : "/usr/lib/os-release";
    for (struct str rest = fs_text(machine->fs, path), line; str_line(&rest, &line);)
        if (str_is(str_cut(&line, '='), key))
            return text_replace(machine->arena, text_copy(machine->arena, line), "\"", "");
    return "";
}

enum manager system_manager(struct machine *machine)
{
    static const struct {
        enum manager manager;
        const char *ids, *file;
    } known[] = {{MANAGER_APT, "debian ubuntu", "/etc/debian_version"},
                 {MANAGER_DNF, "fedora rhel centos amzn azurelinux", "/etc/redhat-release"},
                 {MANAGER_ZYPPER, "suse opensuse sles", "/etc/zypp"},
                 {MANAGER_APK, "alpine wolfi", "/etc/alpine-release"},
                 {MANAGER_PACMAN, "arch", "/etc/arch-release"}};
    names ids = names_words(machine->arena, text_format(machine->arena, "%s %s", release_value(machine, "ID"),
                                                        release_value(machine, "ID_LIKE")));
    vec_each (id, ids)
        for (size_t i = 0; i < countof(known); i++)
            if (text_among(*id, known[i].ids))
                return known[i].manager;
    for (size_t i = 0; i < countof(known); i++)
        if (fs_exists(machine->fs, known[i].file))
            return known[i].manager;
    return machine->fs->macos ? MANAGER_BREW : MANAGER_UNKNOWN;
}

const char *system_as_root(struct machine *machine)
{
    bool root = machine->fs->source->here ? !os_user() : !fs_exists(machine->fs, "/usr/bin/sudo");
    return root ? "" : "sudo ";
}

/* Images are shipped without apt's lists. */
const char *system_install(struct machine *machine, enum manager manager, names packages)
{
    struct fs *fs = machine->fs;
    bool own = manager == system_manager(machine);
    const char *root = own ? system_as_root(machine) : "sudo ", *list = quote_command(fs->arena, SHELL_POSIX, packages);
    switch (manager) {
    case MANAGER_APT:
        return own && fs_glob(fs, "/var/lib/apt/lists", "*Packages*").len
                   ? text_format(fs->arena, "%sapt-get install -y %s", root, list)
                   : text_format(fs->arena, "%sapt-get update && %sapt-get install -y %s", root, root, list);
    case MANAGER_DNF:
        return text_format(fs->arena, "%s%s install -y %s", root,
                           !own || fs_exists(fs, "/usr/bin/dnf") ? "dnf"
                           : fs_exists(fs, "/usr/bin/microdnf")  ? "microdnf"
                           : fs_exists(fs, "/usr/bin/yum")       ? "yum"
                                                                 : "dnf",
                           list);
    case MANAGER_ZYPPER: return text_format(fs->arena, "%szypper install -y %s", root, list);
    case MANAGER_APK: return text_format(fs->arena, "%sapk add %s", root, list);
    case MANAGER_PACMAN: return text_format(fs->arena, "%spacman -S %s", root, list);
    case MANAGER_BREW: return text_format(fs->arena, "brew install %s", list);
    case MANAGER_UNKNOWN: break;
    }
    return NULL;
}

/* Debian's number. What is built from its unstable branch, as Ubuntu is, lies just before the release that it names. */
static long debian_release(struct machine *machine, bool *before)
{
    const char *version = text_copy(machine->arena, str_trim(fs_text(machine->fs, "/etc/debian_version")));
    names titles = names_words(machine->arena, "buster bullseye bookworm trixie forky");
    *before = !is_digit(*version) && *version;
    for (size_t i = 0; i < titles.len; i++)
        if (text_starts(version, titles.items[i]))
            return 10 + (long)i;
    return *version ? version_field(version, 0) : 12;
}

static const char *in_debian(struct arena *arena, const struct row *row, long release)
{
    const char *cell = release >= 11 && release <= 13 ? row_get(row, text_format(arena, "debian%ld", release)) : NULL;
    return text_eq(cell, "=") ? in_debian(arena, row, release - 1) : cell;
}

/* For a release with no column of its own, a name is trusted only if the library is the same in those around it. */
static const char *apt_package(struct machine *machine, const struct row *row)
{
    bool between;
    long release = debian_release(machine, &between), near = release < 11 ? 11 : release > 13 ? 13 : release;
    bool steady = (!between && near == release) || in_debian(machine->arena, row, near == 11 ? 12 : near - 1);
    return steady ? in_debian(machine->arena, row, near) : NULL;
}

/* The rows that would answer one stem of the requirement, the newest first. */
static table rows_for(struct machine *machine, struct wanted_library wanted, struct str stem)
{
    table found = {0};
    const table *rows = machine_table(machine, "system");
    for (size_t i = rows->len; i--;) {
        const char *soname = rows->items[i].cells.items[0];
        if (str_starts(str_of(soname), "lib") && str_eq(soname_stem(soname), stem) &&
            (wanted.any_version || names_has(&wanted.sonames, soname) ||
             names_has(&wanted.sonames, text_format(machine->arena, "%.*s.so", STR_ARG(stem)))))
            vec_push(machine->arena, &found, rows->items[i]);
    }
    return found;
}

/* RPM and apk install by the library's own name, so they need no table. */
static const char *package_for(struct machine *machine, enum manager manager, struct wanted_library wanted,
                               const char *soname)
{
    bool link = wanted.headers || (!wanted.any_version && text_ends(soname, ".so")),
         exact = !link && !wanted.any_version;
    vec_each (other, wanted.sonames)
        exact &= text_eq(*other, soname) || !str_eq(soname_stem(*other), soname_stem(soname));
    if (manager == MANAGER_BREW)
        return row_get(suite_of(machine, soname), "brew");
    if (manager != MANAGER_APT)
        return !exact || manager == MANAGER_PACMAN
                   ? NULL
                   : text_format(machine->arena, manager == MANAGER_APK ? "so:%s" : "%s()(64bit)", soname);
    table rows = rows_for(machine, wanted, soname_stem(soname));
    vec_each (row, rows)
        if (apt_package(machine, row))
            return link && !text_eq(row->cells.items[0], soname) ? row_get(row, "dev") : apt_package(machine, row);
    return NULL;
}

static const char *search_for(struct machine *machine, enum manager manager, const char *soname, bool any)
{
    struct arena *arena = machine->arena;
    const char *stem = text_copy(arena, soname_stem(soname)), *name = any ? text_format(arena, "%s.so", stem) : soname,
               *root = system_as_root(machine);
    switch (manager) {
    case MANAGER_APT:
        return text_format(arena, "%s && %sapt-file update && apt-file search %s",
                           system_install(machine, manager, names_of(arena, "apt-file")), root,
                           quote_word(arena, SHELL_POSIX, name));
    case MANAGER_DNF:
        return text_format(arena, "dnf provides %s", quote_word(arena, SHELL_POSIX, text_format(arena, "*/%s*", name)));
    case MANAGER_ZYPPER: return text_format(arena, "zypper search --provides %s", quote_word(arena, SHELL_POSIX, name));
    case MANAGER_APK:
        return text_format(arena, "apk search %s", quote_word(arena, SHELL_POSIX, text_format(arena, "so:%s*", name)));
    case MANAGER_PACMAN: return text_format(arena, "%spacman -Fy %s", root, quote_word(arena, SHELL_POSIX, name));
    case MANAGER_BREW:
        return text_format(arena, "brew search %s",
                           quote_word(arena, SHELL_POSIX, stem + (text_starts(stem, "lib") ? 3 : 0)));
    case MANAGER_UNKNOWN: break;
    }
    return NULL;
}

/* One for each stem. */
static names distinct(struct arena *arena, names sonames)
{
    enum { STEM_LIMIT = 64 };
    names firsts = {0};
    struct map seen = {0};
    vec_each (soname, sonames)
        if (firsts.len < STEM_LIMIT && map_add(arena, &seen, text_copy(arena, soname_stem(*soname))))
            vec_push(arena, &firsts, *soname);
    return firsts;
}

struct system_order system_order(struct machine *machine, enum manager manager, struct wanted_library wanted)
{
    struct system_order order = {0};
    names packages = {0}, firsts = distinct(machine->arena, wanted.sonames);
    vec_each (soname, firsts) {
        const char *package = manager && **soname != '-' ? package_for(machine, manager, wanted, *soname) : NULL;
        names_add_once(machine->arena, package ? &packages : &order.left, package ? package : *soname);
    }
    order.install = packages.len ? system_install(machine, manager, packages) : NULL;
    if (order.left.len && *order.left.items[0] != '-')
        order.search =
            search_for(machine, manager, order.left.items[0], wanted.any_version || firsts.len < wanted.sonames.len);
    return order;
}

names system_conda_packages(struct machine *machine, struct wanted_library wanted)
{
    names packages = {0}, firsts = distinct(machine->arena, wanted.sonames);
    vec_each (soname, firsts) {
        table rows = rows_for(machine, wanted, soname_stem(*soname));
        const char *package = NULL;
        vec_each (row, rows)
            package = package ? package : row_get(row, "conda");
        if (!package)
            return (names){0};
        names_add_once(machine->arena, &packages, package);
    }
    return packages;
}

bool system_knows(struct machine *machine, const char *soname)
{
    return rows_for(machine, (struct wanted_library){.sonames = names_of(machine->arena, soname)}, soname_stem(soname))
        .len;
}

const char *system_title(struct machine *machine, const char *soname)
{
    return row_get(suite_of(machine, soname), "title");
}
