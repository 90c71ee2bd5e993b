/* Whom an image's USER stands for, as the OCI's config.md resolves it. */
#include "host/container/container.h"
#include "host/fs.h"

#include <stdlib.h>

/* The fields of the line that has this name or number. */
static names entry_for(struct fs *fs, const char *path, const char *name)
{
    for (struct str rest = fs_text(fs, path), line; str_line(&rest, &line);) {
        names fields = str_has(line, name) ? names_split(fs->arena, text_copy(fs->arena, line), ":") : (names){0};
        if (fields.len > 3 && (text_eq(fields.items[0], name) || text_eq(fields.items[2], name)))
            return fields;
    }
    return (names){0};
}

static uint32_t number_of(const char *text)
{
    return (uint32_t)strtoul(text, NULL, 10);
}

static void add_groups_of(struct members *files, struct fs *fs, const char *user)
{
    for (struct str rest = fs_text(fs, "/etc/group"), line; str_line(&rest, &line);) {
        names fields = str_has(line, user) ? names_split(fs->arena, text_copy(fs->arena, line), ":,") : (names){0},
              members = names_after(fields, 3);
        if (names_has(&members, user))
            vec_push(files->arena, &files->groups, number_of(fields.items[2]));
    }
}

void container_become_user(struct container *container)
{
    struct members *files = container->files;
    struct fs *fs = fs_open(files->arena, &files->source, "/");
    struct str rest = str_of(container->user ? container->user : "");
    const char *user = text_copy(files->arena, str_cut(&rest, ':')), *group = text_copy(files->arena, rest);
    if (!*user)
        return;
    names account = entry_for(fs, "/etc/passwd", user),
          chosen = *group ? entry_for(fs, "/etc/group", group) : (names){0};
    vec_push(files->arena, &files->groups,
             number_of(chosen.len               ? chosen.items[2]
                       : *group || !account.len ? group
                                                : account.items[3]));
    if (account.len && !*group)
        add_groups_of(files, fs, account.items[0]);
    files->user = number_of(account.len ? account.items[2] : user);
}
