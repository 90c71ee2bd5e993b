/* Windows hands a program one line of text, and leaves finding the program and splitting the line to convention. */
#include "host/win32.h"

const char *win32_native_word(struct arena *arena, const char *word)
{
    struct file_status status;
    /* Shorter ones are switches, such as cmd's /c. */
    bool is_path = word[0] == '/' && strlen(word) > 2 && word[1] != '/' && !os_status(word, &status);
    return is_path ? win32_native_path(arena, word) : word;
}

static const char *with_extension(struct arena *arena, const char *path)
{
    static const char *const extensions[] = {".com", ".exe", ".bat", ".cmd"};
    for (size_t i = 0; i < countof(extensions); i++) {
        struct file_status status;
        bool given = text_ends(text_lower(arena, path), extensions[i]);
        const char *candidate = given ? path : text_format(arena, "%s%s", path, extensions[i]);
        if (!os_status(candidate, &status) && status.kind != FILE_DIRECTORY)
            return win32_native_path(arena, candidate);
    }
    return NULL;
}

/* As PowerShell does it: a bare name is never taken from the working directory. */
static const char *find_application(struct arena *arena, const char *name, const char *search_path)
{
    if (strpbrk(name, "/\\:"))
        return with_extension(arena, name);
    const char *found = NULL;
    names directories = names_split(arena, text_replace(arena, search_path, "\"", ""), ";");
    vec_each (directory, directories)
        if (!found && **directory)
            found = with_extension(arena, text_format(arena, "%s\\%s", *directory, name));
    return found;
}

/* The C runtime's rule: backslashes are doubled only where a quotation mark follows them. */
static void add_word(struct buffer *line, const char *word, const char *needs_quotes)
{
    if (*word && !strpbrk(word, needs_quotes)) {
        buffer_add(line, str_of(word));
        return;
    }
    buffer_put(line, '"');
    for (; *word; word++) {
        char after_backslashes = word[strspn(word, "\\")];
        if (after_backslashes == '"' || !after_backslashes)
            buffer_put(line, '\\');
        buffer_put(line, *word);
    }
    buffer_put(line, '"');
}

static const char *join_words(struct arena *arena, const char *application, names arguments, const char *needs_quotes)
{
    struct buffer line = {.arena = arena};
    add_word(&line, application, needs_quotes);
    for (size_t i = 1; i < arguments.len; i++) {
        buffer_put(&line, ' ');
        add_word(&line, win32_native_word(arena, arguments.items[i]), needs_quotes);
    }
    return buffer_text(&line);
}

/* A batch file, such as conda's, is run by cmd, to which `numpy<2` is a redirection and some text cannot be quoted. */
static struct command_line through_cmd(struct arena *arena, const char *script, names arguments)
{
    struct wide_path system;
    if (strpbrk(names_join(arena, arguments, " "), "\"%\r\n") || strchr(script, '%'))
        return (struct command_line){.problem = "A batch file cannot be given a quotation mark, a % or a line break"};
    GetSystemDirectoryW(system.text, WIDE_PATH_LIMIT);
    const char *words = join_words(arena, script, arguments, " \t&|<>^(),;=!");
    return (struct command_line){.application = text_format(arena, "%s\\cmd.exe", win32_narrow(arena, system.text)),
                                 .text = text_format(arena, "cmd.exe /d /v:off /s /c \"%s\"", words)};
}

struct command_line win32_command_line(struct arena *arena, names arguments, const char *search_path)
{
    const char *application = find_application(arena, arguments.items[0], search_path);
    if (!application)
        return (struct command_line){.problem = win32_error_text(ERROR_FILE_NOT_FOUND)};
    const char *lower = text_lower(arena, application);
    if (text_ends(lower, ".bat") || text_ends(lower, ".cmd"))
        return through_cmd(arena, application, arguments);
    return (struct command_line){.application = application,
                                 .text = join_words(arena, application, arguments, " \t\r\n\v\"")};
}
