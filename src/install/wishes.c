/*
 * Both installers build a folder or a repository that a requirements file names, whatever they are told about wheels.
 * So such lines are taken out here, and the rest is passed on as it stands.
 */
#include "install/preview.h"
#include "launch/privacy.h"

enum { LINE_LIMIT = 20000, NESTING_LIMIT = 16 };

static const char *read_file(struct fs *fs, struct wishes *wishes, const char *path, unsigned depth);

static const char *located(struct fs *fs, const char *value, const char *folder)
{
    const char *path = path_join(fs->arena, folder, fs_path(fs, value));
    return !text_has(value, "://") && fs_exists(fs, path) ? fs_spelt(fs, path) : value;
}

static void set_aside(struct fs *fs, struct wishes *wishes, const char *line)
{
    names words = names_words(fs->arena, line);
    const char *first = words.len ? words.items[0] : "";
    vec_push(fs->arena, &wishes->sources, !text_has(first, "://") || url_may_be_shown(first) ? first : "an address");
}

static const char *add_option(struct fs *fs, struct wishes *wishes, const char *line, const char *folder,
                              unsigned depth)
{
    struct str name = {line, line[1] == '-' ? strcspn(line, "= \t")
                             : line[1]      ? 2
                                            : 1},
               rest = str_trim(str_of(line + name.len + (line[name.len] == '=')));
    const char *value = text_replace(fs->arena, text_copy(fs->arena, rest), "\"", "");
    if (str_among(name, "-r --requirement"))
        return text_has(value, "://") ? "it names a requirements file by an address; save that beside it"
                                      : read_file(fs, wishes, path_join(fs->arena, folder, value), depth + 1);
    if (str_among(name, "-e --editable"))
        set_aside(fs, wishes, value);
    else if (str_among(name, "-c --constraint -f --find-links"))
        vec_push(fs->arena, str_among(name, "-c --constraint") ? &wishes->lines : &wishes->options,
                 text_format(fs->arena, strchr(located(fs, value, folder), ' ') ? "%.*s \"%s\"" : "%.*s %s",
                             STR_ARG(name), located(fs, value, folder)));
    else if (!str_among(name, "--no-binary --only-binary --require-hashes"))
        vec_push(fs->arena, &wishes->options, line);
    return NULL;
}

static const char *add_line(struct fs *fs, struct wishes *wishes, const char *line, const char *folder, unsigned depth)
{
    if (wishes->lines.len + wishes->options.len + wishes->sources.len > LINE_LIMIT)
        return "it has over 20,000 lines, which is more than whyload reads";
    if (*line == '-')
        return add_option(fs, wishes, line, folder, depth);
    struct str whole = str_of(line), hashes = str_find(whole, " --");
    whole.len -= hashes.len;
    struct requirement requirement = {0};
    const char *bare = text_copy(fs->arena, str_trim(whole));
    bool named = requirement_parse(fs->arena, bare, &requirement), wheel = text_has(bare, ".whl"),
         archive = text_matches(bare, "*.tar.*") || text_ends(bare, ".zip") || text_ends(bare, ".tgz");
    if (!wheel && (archive || (named ? requirement.url != NULL : strpbrk(bare, "/\\") || *bare == '.')))
        set_aside(fs, wishes, named && requirement.url ? requirement.name : bare);
    else if (*bare)
        vec_push(fs->arena, &wishes->lines, wheel ? located(fs, bare, fs->cwd) : bare);
    return NULL;
}

const char *wishes_add(struct fs *fs, struct wishes *wishes, const char *line, const char *folder)
{
    return strpbrk(line, "\r\n") ? "a requirement is one line" : add_line(fs, wishes, line, folder, 0);
}

/* PowerShell's `pip freeze >` writes UTF-16, which the installers read. */
static struct str decoded(struct arena *arena, struct str text)
{
    if (!str_starts(text, "\xff\xfe") && !str_starts(text, "\xfe\xff"))
        return text;
    char *room = arena_array(arena, char, text.len * 2);
    struct str units = str_drop(text, 2);
    return (struct str){room, os_from_utf16(&units, *text.ptr == '\xfe', room)};
}

static const char *read_file(struct fs *fs, struct wishes *wishes, const char *path, unsigned depth)
{
    struct buffer room = {.arena = fs->arena}, joined = {.arena = fs->arena};
    struct str rest;
    enum file_error error = fs_read(fs, path, &room, &rest);
    const char *problem = error                   ? file_error_text(error)
                          : depth > NESTING_LIMIT ? "it includes itself"
                          : text_ends(path, ".toml") || text_ends(path, ".lock") || text_matches(path, "*.y*ml")
                              ? "give a requirements file, such as `uv export` writes"
                              : NULL;
    if (problem)
        return text_format(fs->arena, "%s: %s", path, problem);
    rest = decoded(fs->arena, rest);
    for (struct str line; !problem && str_line(&rest, &line);) {
        line.len -= str_starts(str_trim(line), "#") ? line.len : str_find(line, " #").len;
        bool goes_on = str_ends(line, "\\");
        buffer_add(&joined, str_take(line, line.len - goes_on));
        if (goes_on && rest.len)
            continue;
        problem = add_line(fs, wishes, text_copy(fs->arena, str_trim(str_of(buffer_text(&joined)))),
                           path_folder(fs->arena, path), depth);
        joined.len = 0;
    }
    return problem;
}

const char *wishes_read(struct fs *fs, struct wishes *wishes, const char *path)
{
    return read_file(fs, wishes, fs_absolute(fs, path), 0);
}
