/* A systemd service with its drop-ins: systemd.exec(5). Nothing in a unit's variables is expanded. */
#include "launch/shell.h"

struct unit {
    struct launch *launch;
    const struct environment *base;
    names files; /* EnvironmentFile=, which override Environment= wherever they stand */
};

static names unit_words(struct arena *arena, struct str text)
{
    names words = {0};
    struct buffer word = {.arena = arena};
    char quote = '\0';
    for (size_t i = 0; i <= text.len; i++) {
        char c = (char)(i < text.len ? text.ptr[i] : ' ');
        if (quote ? c == quote : c == '"' || c == '\'') {
            quote = (char)(quote ? '\0' : c);
        } else if (quote || (c != ' ' && c != '\t')) {
            buffer_put(&word, c);
        } else if (word.len) {
            vec_push(arena, &words, buffer_text(&word));
            word = (struct buffer){.arena = arena};
        }
    }
    return words;
}

/* An entry-point script names its interpreter in its first line. */
static const char *interpreter_of(struct fs *fs, names command)
{
    const char *program = command.len ? command.items[0] + strspn(command.items[0], "-@+!:") : "";
    struct str start = *program == '/' && !text_starts(path_name(program), "python")
                           ? str_take(fs_text(fs, program), 512)
                           : (struct str){0};
    if (str_starts(start, "#!"))
        program = text_copy(fs->arena, str_trim(str_drop(str_cut(&start, '\n'), 2)));
    return text_starts(path_name(program), "python") ? program : NULL;
}

static void read_setting(struct unit *unit, struct str key, const char *value, const char *path, size_t line)
{
    struct launch *launch = unit->launch;
    struct fs *fs = launch->request.fs;
    names words = unit_words(fs->arena, str_of(value));
    if (str_is(key, "Environment")) {
        launch->environment = words.len ? launch->environment : unit->base;
        vec_each (word, words)
            if (strchr(*word, '='))
                launch_set(launch, text_copy(fs->arena, (struct str){*word, strcspn(*word, "=")}),
                           strchr(*word, '=') + 1, path, line);
    } else if (str_is(key, "EnvironmentFile")) {
        unit->files.len = *value ? unit->files.len : 0;
        if (*value)
            vec_push(fs->arena, &unit->files, value + (*value == '-'));
    } else if (str_is(key, "WorkingDirectory")) {
        launch->cwd = value + (*value == '-');
    } else if (str_is(key, "ExecStart")) {
        launch->python = interpreter_of(fs, words);
        launch->python_source = path;
    }
}

static void read_unit(struct unit *unit, const char *path)
{
    struct fs *fs = unit->launch->request.fs;
    const char *home = launch_home(&unit->launch->request);
    struct str rest = fs_text(fs, path), line;
    for (size_t number = 1; str_line(&rest, &line); number++) {
        struct buffer whole = {.arena = fs->arena};
        size_t first = number;
        for (; str_ends(line, "\\") && rest.len; number++) {
            buffer_format(&whole, "%.*s ", (int)line.len - 1, line.ptr);
            str_line(&rest, &line);
        }
        buffer_add(&whole, line);
        struct str value = str_of(text_replace(fs->arena, buffer_text(&whole), "%h", home ? home : "/root")),
                   key = str_trim(str_cut(&value, '='));
        read_setting(unit, key, text_copy(fs->arena, str_trim(value)), path, first);
    }
}

const char *launch_systemd(struct launch *launch, const char *name)
{
    struct fs *fs = launch->request.fs;
    const char *home = launch_home(&launch->request), *found = strchr(name, '/') ? name : NULL;
    const char *file =
        text_ends(name, ".service") ? path_name(name) : text_format(fs->arena, "%s.service", path_name(name));
    const char *template =
        strchr(file, '@') ? text_format(fs->arena, "%.*s@.service", (int)strcspn(file, "@"), file) : file;
    names folders = home ? names_of(fs->arena, path_join(fs->arena, home, ".config/systemd/user")) : (names){0},
          drop_ins = {0};
    names_extend(fs->arena, &folders,
                 names_words(fs->arena, "/etc/systemd/system /run/systemd/system /usr/lib/systemd/system "
                                        "/lib/systemd/system /etc/systemd/user /usr/lib/systemd/user"));
    struct map by_name = {0};
    vec_each (folder, folders) {
        for (int shared = 0; shared < 2; shared++) {
            const char *path = path_join(fs->arena, *folder, shared ? template : file);
            names more = fs_glob(fs, text_format(fs->arena, "%s.d", path), "*.conf");
            found = !found && fs_is_file(fs, path) ? path : found;
            vec_each (drop_in, more)
                if (!map_get(&by_name, str_of(path_name(*drop_in)))) {
                    *map_at(fs->arena, &by_name, str_of(path_name(*drop_in))) = (void *)*drop_in;
                    vec_push(fs->arena, &drop_ins, path_name(*drop_in));
                }
        }
    }
    if (!found || !fs_is_file(fs, found))
        return "there is no such unit";
    launch->cwd = "/";
    launch_set(launch, "PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin", NULL, 0);
    struct unit unit = {launch, launch->environment, {0}};
    read_unit(&unit, found);
    names_sort(&drop_ins);
    vec_each (drop_in, drop_ins)
        read_unit(&unit, map_get(&by_name, str_of(*drop_in)));
    vec_each (path, unit.files)
        launch_read_assignments(launch, *path, false);
    return NULL;
}
