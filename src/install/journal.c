#include "install/journal.h"

#include "host/change.h"
#include "python/stored.h"

static const char *const kind_names[] = {"folder", "file", "link", "swap", "packages", "environment", "project"};

static size_t index_of(const char *const *list, size_t count, const char *name)
{
    size_t index = 0;
    while (index < count && !text_eq(list[index], name))
        index++;
    return index;
}

const char *journal_read_file(const struct journal *journal, const char *path)
{
    struct buffer text = {.arena = journal->arena};
    return os_read(path, FS_TEXT_LIMIT, &text) ? NULL : buffer_text(&text);
}

const char *journal_cannot_write(const struct journal *journal, const char *path, const char *problem)
{
    return problem
               ? text_format(journal->arena, "cannot write %s: %s", fs_spelt(journal->plan->machine->fs, path), problem)
               : NULL;
}

const char *journal_rescue(struct journal *journal, const char *kind, const char *path, const char *file)
{
    struct arena *arena = journal->arena;
    const char *to = NULL;
    for (unsigned number = 1; !to || os_exists(to); number++) {
        const char *directory = text_format(arena, "%s/" BACKUPS_NAME "/kept-%u", journal->directory, number);
        bool taken = os_exists(directory) && !text_eq(directory, journal->undone.rescued);
        to = taken ? NULL : text_format(arena, "%s/%s/%s", directory, kind, path_in_site(path));
        journal->undone.rescued = to ? directory : journal->undone.rescued;
    }
    const char *problem = os_make_directories(arena, path_directory(arena, to));
    return journal_cannot_write(journal, to, problem ? problem : os_move(arena, file, to));
}

/* A record inside an environment is about that environment, wherever it has been moved and however it is reached. */
static void follow_move(const struct journal *journal, struct change *change)
{
    const struct python *python = journal->plan->python;
    const char *prefix = python->lasting_prefix, *below = path_below(change->path, change->prefix);
    if (change->kind == CHANGE_PROJECT) {
        struct project project = project_of(journal->plan);
        if (project.tool && path_below(change->prefix, path_directory(journal->arena, change->path)))
            change->path = path_join(journal->arena, project.directory, path_name(change->path));
    } else if (below && path_below(journal->directory, prefix) && change->kind != CHANGE_ENVIRONMENT)
        change->path = path_join(journal->arena, prefix, below);
    else if (!path_below(change->path, journal->directory) &&
             path_below(change->path, fs_real(python->fs, journal->directory)))
        change->path = path_join(journal->arena, journal->directory,
                                 path_below(change->path, fs_real(python->fs, journal->directory)));
    if (path_below(journal->directory, prefix))
        change->prefix = prefix;
}

static bool read_change(struct journal *journal, struct json_object *entry)
{
    struct arena *arena = journal->arena;
    size_t kind = index_of(kind_names, countof(kind_names), stored_text(arena, entry, "kind"));
    struct change change = {
        .kind = (enum change_kind)kind,
        .fix = (unsigned)json_object_get_int(json_member(entry, "fix")),
        .prefix = stored_text(arena, entry, "prefix"),
        .path = stored_text(arena, entry, "path"),
        .before = stored_text(arena, entry, "before"),
        .after = stored_text(arena, entry, "after"),
        .packages_before = stored_texts(arena, entry, "packages_before"),
        .packages_after = stored_texts(arena, entry, "packages_after"),
        .installer = stored_text(arena, entry, "installer"),
    };
    if (kind == countof(kind_names) || !change.prefix || !change.path)
        return false;
    change.path = path_tidy(arena, change.path);
    follow_move(journal, &change);
    vec_push(arena, &journal->changes, change);
    journal->fix = change.fix + 1;
    /* A record is only ever about its own directory, or the directories that were made to hold it. */
    if (kind == CHANGE_SWAP)
        return path_below(change.path, path_join(arena, journal->directory, BACKUPS_NAME));
    return kind >= CHANGE_PACKAGES || path_below(change.path, journal->directory) ||
           (kind == CHANGE_DIRECTORY &&
            (text_eq(change.path, journal->directory) || path_below(journal->directory, change.path)));
}

/* The record lives in the directory. While it is not there, a mark beside the outermost new directory stands for it. */
static const char *mark_for(const struct journal *journal, const char *directory)
{
    return text_format(journal->arena, "%s" OS_TEMPORARY_SUFFIX, directory);
}

const char *journal_mark(const struct journal *journal)
{
    const struct change *first = journal->changes.len ? journal->changes.items : NULL;
    bool outside = first && first->kind == CHANGE_DIRECTORY && strlen(first->path) <= strlen(journal->directory);
    return outside ? mark_for(journal, first->path) : NULL;
}

/* Takes over the directories of a run that was cut off. */
static bool adopt_directories(struct journal *journal, const char *directory)
{
    bool marked = directory[1] && (adopt_directories(journal, path_directory(journal->arena, directory)) ||
                                   os_exists(mark_for(journal, directory)));
    if (marked)
        vec_push(journal->arena, &journal->changes,
                 {.kind = CHANGE_DIRECTORY, .prefix = journal->plan->python->lasting_prefix, .path = directory});
    return marked;
}

/* The user's site directory is BASE/lib/pythonX.Y/site-packages, and on Windows BASE/PythonXY/site-packages. */
const char *environment_base(const struct python *python)
{
    struct arena *arena = python->fs->arena;
    const char *directory = preload_rules_directory(python);
    if (!text_eq(directory, python->user_site))
        return python->lasting_prefix;
    directory = path_directory(arena, path_directory(arena, directory));
    return python->image->pe ? directory : path_directory(arena, directory);
}

/* Format 1 has no swaps, and nothing pending. */
const char *journal_open(struct journal *journal, const struct plan *plan)
{
    struct arena *arena = plan->machine->arena;
    const char *directory = preload_rules_directory(plan->python);
    *journal = (struct journal){.plan = plan, .arena = arena, .directory = directory};
    if (!directory)
        return "this Python's packages cannot be changed by this user, and it does not read the user's own site "
               "directory";
    journal->base = environment_base(plan->python);
    const char *path = path_join(arena, directory, JOURNAL_NAME), *text = journal_read_file(journal, path);
    struct json_object *stored = text ? json_read(str_of(text)) : NULL, *changes = json_member(stored, "changes"),
                       *pending = json_member(stored, "pending");
    int format = json_object_get_int(json_member(stored, "format"));
    bool sound = !text || (format >= 1 && format <= JOURNAL_FORMAT);
    for (size_t i = 0; sound && i < json_count(changes); i++)
        sound = read_change(journal, json_object_array_get_idx(changes, i));
    size_t from = (size_t)json_object_get_int64(json_member(pending, "from"));
    journal->settled = pending && from < journal->changes.len ? from : journal->changes.len;
    for (size_t i = journal->settled; i < journal->changes.len; i++)
        journal->changes.items[i].was_pending = true;
    json_object_put(stored);
    if (!text)
        adopt_directories(journal, directory);
    return sound ? NULL
                 : text_format(arena, "%s %s", fs_spelt(plan->machine->fs, path),
                               format > JOURNAL_FORMAT ? "was written by a later whyload"
                                                       : "is damaged, or was moved from another directory");
}

static void write_change(struct arena *arena, struct json_object *entry, const struct change *change)
{
    json_object_object_add(entry, "fix", json_object_new_int((int)change->fix));
    stored_add_text(arena, entry, "kind", kind_names[change->kind]);
    stored_add_text(arena, entry, "prefix", change->prefix);
    stored_add_text(arena, entry, "path", change->path);
    if (change->before)
        stored_add_text(arena, entry, "before", change->before);
    if (change->after)
        stored_add_text(arena, entry, "after", change->after);
    if (change->kind == CHANGE_PACKAGES || change->kind == CHANGE_SWAP)
        stored_add_texts(arena, entry, "packages_before", change->packages_before);
    if (change->kind == CHANGE_PACKAGES) {
        stored_add_texts(arena, entry, "packages_after", change->packages_after);
        stored_add_text(arena, entry, "installer", change->installer);
    }
}

const char *journal_save(struct journal *journal)
{
    const char *path = path_join(journal->arena, journal->directory, JOURNAL_NAME);
    struct json_object *stored = json_object_new_object(), *changes = json_object_new_array();
    json_object_object_add(stored, "format", json_object_new_int(JOURNAL_FORMAT));
    if (journal->settled < journal->changes.len) {
        struct json_object *pending = json_object_new_object();
        json_object_object_add(pending, "from", json_object_new_int64((int64_t)journal->settled));
        json_object_object_add(stored, "pending", pending);
    }
    json_object_object_add(stored, "changes", changes);
    vec_each (change, journal->changes)
        write_change(journal->arena, stored_add_entry(changes), change);
    const char *text = json_object_to_json_string_ext(stored, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_NOSLASHESCAPE);
    const char *problem = os_write(journal->arena, path, str_of(text));
    json_object_put(stored);
    if (!problem && journal_mark(journal))
        os_remove(journal_mark(journal));
    return journal_cannot_write(journal, path, problem);
}

static void add_change(struct journal *journal, struct change change)
{
    change.fix = journal->fix;
    change.prefix = journal->plan->python->lasting_prefix;
    vec_push(journal->arena, &journal->changes, change);
}

const char *journal_record(struct journal *journal, struct change change)
{
    add_change(journal, change);
    return journal_save(journal);
}

const char *journal_settle(struct journal *journal)
{
    size_t settled = journal->settled;
    journal->settled = journal->changes.len;
    const char *problem = journal_save(journal);
    journal->settled = problem ? settled : journal->settled;
    return problem;
}

const char *journal_make_directory(struct journal *journal, const char *path)
{
    if (os_exists(path) || !path[1])
        return NULL;
    const char *problem = journal_make_directory(journal, path_directory(journal->arena, path));
    struct change change = {.kind = CHANGE_DIRECTORY, .path = path};
    if (problem)
        return problem;
    if (strlen(path) > strlen(journal->directory)) {
        problem = journal_record(journal, change);
    } else {
        add_change(journal, change);
        const char *mark = journal_mark(journal);
        problem = mark ? journal_cannot_write(journal, path, os_make_directory(mark)) : NULL;
    }
    return problem ? problem : journal_cannot_write(journal, path, os_make_directory(path));
}
