/* Between Windows's spelling of a path and whyload's own. */
#include "host/fs.h"

enum { NAME_LIMIT = 255 };

static bool has_drive(const char *path)
{
    return (unsigned)((path[0] | 0x20) - 'a') < 26 && path[1] == ':';
}

const char *fs_path(struct fs *fs, const char *path)
{
    if (!fs->windows || !path || (!strchr(path, '\\') && !has_drive(path)))
        return path;
    bool network = text_starts(path, "\\\\");
    path = text_replace(fs->arena, path, "\\", "/");
    if (text_starts(path, "//?/UNC/"))
        return text_format(fs->arena, "/UNC:%s", path + strlen("//?/UNC"));
    if (text_starts(path, "//?/") || text_starts(path, "//./"))
        path += strlen("//?/");
    else if (network)
        return text_format(fs->arena, "/UNC:%s", path + 1);
    if (!has_drive(path))
        return path;
    const char *rest = path + 2 + strspn(path + 2, "/");
    char drive = (char)(path[0] & ~0x20);
    return drive == 'C' ? text_format(fs->arena, "/%s", rest) : text_format(fs->arena, "/%c:/%s", drive, rest);
}

names fs_path_list(struct fs *fs, const char *list)
{
    names entries = list ? names_split(fs->arena, list, fs->windows ? ";" : ":") : (names){0}, paths = {0};
    if (!fs->windows)
        return entries;
    vec_each (entry, entries)
        if (**entry)
            vec_push(fs->arena, &paths, fs_path(fs, text_replace(fs->arena, *entry, "\"", "")));
    return paths;
}

/* As "Program Files/": capitalised words, up to a slash. */
static bool is_title(struct str name)
{
    for (size_t i = 0; i < name.len; i++)
        if (name.ptr[i] != ' ' ? !is_name_char(name.ptr[i]) : name.ptr[i + 1] < 'A' || name.ptr[i + 1] > 'Z')
            return false;
    return name.ptr[name.len] == '/';
}

/* A name may hold blanks, so the longest that `folder` has is taken; failing that, a title or one word. */
static struct str name_at(struct fs *fs, struct file **folder, const char *text)
{
    size_t most = strcspn(text, "/\n"), word = strcspn(text, "/ \t\n\"',;");
    for (size_t len = most < NAME_LIMIT ? most : NAME_LIMIT; *folder && len >= word && len; len--) {
        struct str name = {text, len};
        struct file *found = strchr("/ \t\n\"',;:.)", text[len]) ? fs_find_in(fs, *folder, name, NULL) : NULL;
        if (found) {
            *folder = found;
            return name;
        }
    }
    *folder = NULL;
    return (struct str){text, is_title((struct str){text, most}) ? most : word};
}

/* Gives what follows the path. */
static const char *show_path(struct fs *fs, struct buffer *shown, const char *text)
{
    struct file *folder = &fs->top;
    if (text_starts(text, "/UNC:/") || has_drive(text + 1)) {
        struct str drive = {text + 1, strcspn(text, ":")};
        buffer_add(shown, str_is(drive, "UNC:") ? str_of("\\") : drive);
        folder = fs_find_in(fs, folder, drive, NULL);
        text += 1 + drive.len;
    } else {
        buffer_add(shown, str_of("C:"));
    }
    while (*text == '/') {
        struct str name = name_at(fs, &folder, text + 1);
        buffer_put(shown, '\\');
        buffer_add(shown, name);
        text += 1 + name.len;
    }
    return text;
}

const char *fs_shown(struct fs *fs, const char *text)
{
    if (!fs || !fs->windows || !text || !strchr(text, '/'))
        return text;
    struct buffer shown = {.arena = fs->arena};
    for (const char *at = text; *at;) {
        bool starts = *at == '/' && (at == text || strchr(" \t\n\"'([=;", at[-1]));
        if (starts && (at[1] ? !strchr("/ ", at[1]) : at == text))
            at = show_path(fs, &shown, at);
        else
            buffer_put(&shown, *at++);
    }
    return buffer_text(&shown);
}
