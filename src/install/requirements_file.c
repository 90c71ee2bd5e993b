/*
 * Both installers build a directory or a repository that a requirements file names, whatever they are told about
 * wheels. So such lines are taken out here, and the rest is passed on as it stands.
 */
#include "install/requirements_file.h"

#include "launch/privacy.h"
#include "python/requirement.h"

enum { LINE_LIMIT = 20000, NESTING_LIMIT = 16 };

#define OPTIONS_WITH_VALUE                                                                                         \
    "-r --requirement -e --editable -c --constraint -f --find-links -i --index-url --extra-index-url --no-binary " \
    "--only-binary --trusted-host --use-feature"

static const char *read_file(struct fs *fs, struct requirement_lines *into, const char *path, unsigned depth);

names option_words(struct arena *arena, const char *line)
{
    names words = {0};
    for (const char *at = line; *(at += strspn(at, " \t"));) {
        struct buffer word = {.arena = arena};
        for (char quote = 0; *at && (quote || !strchr(" \t", *at)); at++) {
            /* Unlike pip, this keeps the backslashes of a Windows path, which pip would lose. */
            if (*at == '\\' && quote != '\'' && at[1] && strchr(quote ? "\"" : " \"'", at[1]))
                buffer_put(&word, *++at);
            else if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = quote ? '\0' : *at;
            else
                buffer_put(&word, *at);
        }
        vec_push(arena, &words, buffer_text(&word));
    }
    return words;
}

/* With `/`, which both installers take on Windows too. */
static const char *located(struct fs *fs, const char *value, const char *directory)
{
    const char *path = path_join(fs->arena, directory, fs_path(fs, value));
    if (text_has(value, "://") || !fs_exists(fs, path))
        return value;
    return fs->windows ? text_replace(fs->arena, fs_spelt(fs, path), "\\", "/") : path;
}

static void add_source(struct fs *fs, struct requirement_lines *into, const char *line)
{
    names words = names_words(fs->arena, line);
    const char *first = words.len ? words.items[0] : "";
    vec_push(fs->arena, &into->sources, !text_has(first, "://") || url_may_be_shown(first) ? first : "an address");
}

static const char *add_option(struct fs *fs, struct requirement_lines *into, const char *name, const char *value,
                              const char *directory, unsigned depth)
{
    if (text_among(name, "-r --requirement"))
        return text_has(value, "://")
                   ? "it names a requirements file by an address; save that file beside it"
                   : read_file(fs, into, path_join(fs->arena, directory, fs_path(fs, value)), depth + 1);
    value = text_among(name, "-c --constraint -f --find-links") ? located(fs, value, directory) : value;
    if (text_among(name, "-e --editable"))
        add_source(fs, into, value);
    else if (!text_among(name, "--no-binary --only-binary --require-hashes"))
        names_add_once(fs->arena, &into->options,
                       !*value ? name
                               : text_format(fs->arena, strpbrk(value, " '") ? "%s \"%s\"" : "%s %s", name, value));
    return NULL;
}

static const char *add_options(struct fs *fs, struct requirement_lines *into, const char *line, const char *directory,
                               unsigned depth)
{
    names words = option_words(fs->arena, line);
    const char *problem = NULL;
    for (size_t i = 0; i < words.len && !problem; i++) {
        const char *word = words.items[i];
        size_t len = text_starts(word, "--") || *word != '-' || !word[1] ? strcspn(word, "=") : 2;
        const char *name = text_copy(fs->arena, (struct str){word, len}), *value = word + len + (word[len] == '=');
        if (!*value && text_among(name, OPTIONS_WITH_VALUE) && i + 1 < words.len)
            value = words.items[++i];
        if (*name == '-')
            problem = add_option(fs, into, name, value, directory, depth);
    }
    return problem;
}

static const char *add_line(struct fs *fs, struct requirement_lines *into, const char *line, const char *directory,
                            unsigned depth)
{
    if (into->lines.len + into->options.len + into->sources.len > LINE_LIMIT)
        return "it has over 20,000 lines, which is more than whyload reads";
    if (*line == '-')
        return add_options(fs, into, line, directory, depth);
    struct str whole = str_of(text_replace(fs->arena, line, "\t", " ")), hashes = str_find(whole, " --");
    whole.len -= hashes.len;
    struct requirement requirement = {0};
    const char *bare = text_copy(fs->arena, str_trim(whole));
    bool named = requirement_parse(fs->arena, bare, &requirement), wheel = text_has(bare, ".whl"),
         archive = text_matches(bare, "*.tar.*") || text_ends(bare, ".zip") || text_ends(bare, ".tgz");
    if (!wheel && (archive || (named ? requirement.url != NULL : strpbrk(bare, "/\\") || *bare == '.')))
        add_source(fs, into, named && requirement.url ? requirement.name : bare);
    else if (*bare)
        vec_push(fs->arena, &into->lines, wheel ? located(fs, bare, fs->cwd) : bare);
    return NULL;
}

const char *requirements_add(struct fs *fs, struct requirement_lines *into, const char *line, const char *directory)
{
    return strpbrk(line, "\r\n") ? "a requirement is one line" : add_line(fs, into, line, directory, 0);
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

/* pip ends a line at CR too. */
static struct str next_line(struct str *rest)
{
    size_t len = 0;
    while (len < rest->len && rest->ptr[len] != '\n' && rest->ptr[len] != '\r')
        len++;
    struct str line = str_take(*rest, len);
    *rest = str_drop(*rest, len + (str_starts(str_drop(*rest, len), "\r\n") ? 2 : 1));
    return line;
}

/* A comment begins the line or follows a blank. ${NAME} stays as it is where that variable is unset or empty. */
static const char *cleaned(struct arena *arena, const struct environment *environment, struct str line)
{
    struct buffer text = {.arena = arena};
    for (size_t i = 0; i < line.len && (line.ptr[i] != '#' || (i && !strchr(" \t", line.ptr[i - 1]))); i++) {
        size_t end = i + 2;
        while (str_starts(str_drop(line, i), "${") && end < line.len && is_name_char(line.ptr[end]))
            end++;
        const char *value =
            end > i + 2 && str_starts(str_drop(line, end), "}")
                ? environment_nonempty(environment, text_copy(arena, str_drop(str_take(line, end), i + 2)))
                : NULL;
        buffer_add(&text, value && !strpbrk(value, "\r\n") ? str_of(value)
                                                           : str_take(str_drop(line, i), value ? end + 1 - i : 1));
        i = value ? end : i;
    }
    return text_copy(arena, str_trim(str_of(buffer_text(&text))));
}

static const char *read_file(struct fs *fs, struct requirement_lines *into, const char *path, unsigned depth)
{
    struct buffer room = {.arena = fs->arena}, joined = {.arena = fs->arena};
    struct str rest;
    if (!map_add(fs->arena, &into->files, fs_real_directory(fs, path)))
        return NULL;
    enum file_error error = fs_read(fs, path, &room, &rest);
    const char *problem = error                   ? file_error_text(error)
                          : depth > NESTING_LIMIT ? "requirements files include each other more than 16 deep"
                          : text_ends(path, ".toml") || text_ends(path, ".lock") || text_matches(path, "*.y*ml")
                              ? "give a requirements file, such as `uv export` writes"
                              : NULL;
    if (problem)
        return text_format(fs->arena, "%s: %s", fs_spelt(fs, path), problem);
    for (rest = decoded(fs->arena, rest); !problem && rest.len;) {
        struct str line = next_line(&rest);
        bool comment = str_starts(str_trim(line), "#"), goes_on = !comment && str_ends(line, "\\");
        buffer_add(&joined, str_take(line, comment ? 0 : line.len - goes_on));
        if (goes_on && rest.len)
            continue;
        if (joined.len)
            problem = add_line(fs, into, cleaned(fs->arena, into->environment, (struct str){joined.ptr, joined.len}),
                               path_directory(fs->arena, path), depth);
        joined.len = 0;
    }
    return problem;
}

const char *requirements_read(struct fs *fs, struct requirement_lines *into, const char *path)
{
    return read_file(fs, into, fs_absolute(fs, path), 0);
}
