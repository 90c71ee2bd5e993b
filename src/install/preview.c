#include "install/preview.h"

#include "host/change.h"
#include "python/wheel.h"

static const char *write_lines(struct arena *arena, const char *path, names first, names second)
{
    return os_write(arena, path,
                    str_of(text_format(arena, "\xef\xbb\xbf%s\n%s\n", names_join(arena, first, "\n"),
                                       names_join(arena, second, "\n"))));
}

static bool mentions(struct arena *arena, struct str said, const char *key)
{
    names words = names_split(arena, text_copy(arena, said), " \n()`,<>=!~[;");
    vec_each (word, words)
        if (text_eq(package_key(arena, *word), key))
            return true;
    return false;
}

/* Sets aside the line that leads to a package with no wheel. False if the installer's trouble is another. */
static bool set_source_aside(const struct plan *plan, const struct installation *installation, struct wishes *wishes,
                             struct str said)
{
    struct arena *arena = plan->machine->arena;
    const char *name = installer_lacks_wheel(plan, installation, said);
    struct str places[] = {str_of(name ? name : ""), str_has(said, "error:") ? said : str_find(said, "ERROR:"), said};
    for (size_t place = 0; place < countof(places) && name; place++) {
        for (size_t i = wishes->lines.len; i--;) {
            struct requirement asked;
            if (!requirement_parse(arena, wishes->lines.items[i], &asked) || !mentions(arena, places[place], asked.key))
                continue;
            vec_push(arena, &wishes->sources, place ? text_format(arena, "%s, for %s,", name, asked.name) : asked.name);
            wishes->lines.items[i] = "";
            return true;
        }
    }
    return false;
}

static struct resolution resolve_wheels(const struct plan *plan, const struct installation *installation,
                                        struct wishes *wishes, const char *scratch)
{
    struct arena *arena = plan->machine->arena;
    const char *lock = path_join(arena, plan->python->prefix, ".lock");
    struct resolution resolution = {0};
    /* uv leaves this behind even in a dry run. */
    bool was_there = os_exists(lock);
    do {
        bool any = false;
        vec_each (line, wishes->lines)
            any |= **line && **line != '-';
        const char *problem = write_lines(arena, installation->file, wishes->options, wishes->lines);
        resolution = problem || !any ? (struct resolution){.obstacle = problem}
                                     : installer_rehearse(plan, installation, (names){0}, scratch);
    } while (resolution.obstacle && set_source_aside(plan, installation, wishes, resolution.said));
    if (!was_there)
        os_remove(lock);
    return resolution;
}

/* pip's own folder is below the stage as it would be below the root, and uv's as it would be below a venv. */
static void lay_files_over(struct source *overlay, struct fs *fs, const char *stage, const char *top, const char *base)
{
    os_entries tree = os_list_tree(fs->arena, stage);
    struct map folders = {0};
    vec_each (entry, tree) {
        const char *staged = path_join(fs->arena, stage, entry->name), *below = path_below(staged, top);
        if (entry->kind == FILE_FOLDER || text_eq(entry->name, ".lock"))
            continue;
        const char *place = below ? path_join(fs->arena, base, below) : staged + strlen(stage),
                   *folder = path_folder(fs->arena, place), *existing = folder;
        void **real = map_at(fs->arena, &folders, str_of(folder));
        while (!*real && !fs_is_folder(fs, existing))
            existing = path_folder(fs->arena, existing);
        if (!*real)
            *real = (void *)path_join(fs->arena, fs_real(fs, existing), path_below(folder, existing));
        overlay_add(overlay, path_tidy(fs->arena, path_join(fs->arena, *real, path_name(place))), fs->source, staged);
    }
}

struct preview preview_lay_over(struct source *overlay, const struct plan *plan, struct wishes wishes,
                                const char *scratch)
{
    struct arena *arena = plan->machine->arena;
    struct fs *fs = plan->machine->fs;
    const char *stage = path_join(arena, fs_real(fs, scratch), "stage"), *base = plan->python->lasting_prefix, *top;
    struct installation installation = {.installer = installer_of(plan, NULL),
                                        .file = path_join(arena, scratch, "requirements.txt")};
    struct resolution resolution = resolve_wheels(plan, &installation, &wishes, scratch);
    struct preview preview = {resolution.moves, wishes.sources, resolution.obstacle};
    if (preview.problem || !preview.moves.len)
        return preview;
    preview.problem = write_lines(arena, installation.file, wishes.options, (names){0});
    if (preview.problem || (preview.problem = installer_stage(plan, &installation, preview.moves, stage, base, &top)))
        return preview;
    vec_each (move, preview.moves) {
        const struct package *old = packages_named(plan->packages->python, move->key);
        move->from = old ? old->version : NULL;
        overlay_uninstall(overlay, plan->python, plan->packages, move->key);
    }
    lay_files_over(overlay, fs, stage, top, base);
    return preview;
}
