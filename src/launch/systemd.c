/* A systemd service with its drop-ins: systemd.exec(5). Nothing in a unit's variables is expanded. */
#include "launch/shell.h"

struct unit {
    struct launch *launch;
    const struct environment *base;
    names files; /* EnvironmentFile=, which override Environment= wherever they stand */
    names unset, command;
    const char *user, *command_file;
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
        unit->command = words;
        unit->command_file = path;
    } else if (str_is(key, "UnsetEnvironment")) {
        unit->unset.len = words.len ? unit->unset.len : 0;
        names_extend(fs->arena, &unit->unset, words);
    } else if (str_is(key, "User")) {
        unit->user = value;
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

/* With no HOME, Python asks the password database, which comes to the same. */
static void start_service(struct unit *unit)
{
    struct launch *launch = unit->launch;
    struct fs *fs = launch->request.fs;
    if (!environment_find(launch->environment, "HOME"))
        launch_set(launch, "HOME", launch_home_of(fs, unit->user ? unit->user : "root"), NULL, 0);
    if (text_eq(launch->cwd, "~"))
        launch->cwd = environment_get(launch->environment, "HOME");
    vec_each (path, unit->files)
        launch_read_assignments(launch, *path, false);
    vec_each (word, unit->unset) {
        struct str value = str_of(*word);
        const char *name = text_copy(fs->arena, str_cut(&value, '='));
        if (!value.len || text_eq(environment_get(launch->environment, name), value.ptr))
            launch->environment = environment_set(fs->arena, launch->environment, name, NULL);
    }
    if (unit->command.len)
        unit->command.items[0] += strspn(unit->command.items[0], "-@+!:");
    launch_follow(launch, unit->command, unit->command_file);
}

const char *launch_systemd(struct launch *launch, const char *name)
{
    struct fs *fs = launch->request.fs;
    const char *home = launch_home(&launch->request), *found = strchr(name, '/') ? name : NULL;
    const char *file =
        text_ends(name, ".service") ? path_name(name) : text_format(fs->arena, "%s.service", path_name(name));
    const char *template =
        strchr(file, '@') ? text_format(fs->arena, "%.*s@.service", (int)strcspn(file, "@"), file) : file;
    names directories = home ? names_of(fs->arena, path_join(fs->arena, home, ".config/systemd/user")) : (names){0},
          drop_ins = {0};
    names_extend(fs->arena, &directories,
                 names_words(fs->arena, "/etc/systemd/system /run/systemd/system /usr/lib/systemd/system "
                                        "/lib/systemd/system /etc/systemd/user /usr/lib/systemd/user"));
    struct map by_name = {0};
    vec_each (directory, directories) {
        for (int shared = 0; shared < 2; shared++) {
            const char *path = path_join(fs->arena, *directory, shared ? template : file);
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
    if (text_has(found, "/systemd/user/")) {
        launch_set(launch, "HOME", launch->cwd = home, NULL, 0);
        launch_read_environment_d(launch);
    }
    struct unit unit = {.launch = launch, .base = launch->environment};
    read_unit(&unit, found);
    names_sort(&drop_ins);
    vec_each (drop_in, drop_ins)
        read_unit(&unit, map_get(&by_name, str_of(*drop_in)));
    start_service(&unit);
    return NULL;
}
