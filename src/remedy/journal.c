#include "remedy/journal.h"

#include "host/change.h"

enum { JOURNAL_FORMAT = 1 };

static const char *const kind_names[] = {"folder", "file", "link", "packages", "environment"};
static const char *const installer_names[] = {"pip", "uv", "conda"};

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

static bool read_change(struct journal *journal, struct json_object *entry)
{
    struct arena *arena = journal->arena;
    size_t kind = index_of(kind_names, countof(kind_names), json_text(arena, json_member(entry, "kind")));
    struct change change = {
        .kind = (enum change_kind)kind,
        .fix = (unsigned)json_object_get_int(json_member(entry, "fix")),
        .prefix = stored_text(arena, json_member(entry, "prefix")),
        .path = stored_text(arena, json_member(entry, "path")),
        .before = stored_text(arena, json_member(entry, "before")),
        .after = stored_text(arena, json_member(entry, "after")),
        .removed = stored_texts(arena, json_member(entry, "packages_before")),
        .added = stored_texts(arena, json_member(entry, "packages_after")),
        .installer = (enum installer)(
            index_of(installer_names, countof(installer_names), json_text(arena, json_member(entry, "installer"))) %
            countof(installer_names)),
    };
    vec_push(arena, &journal->changes, change);
    journal->fix = change.fix + 1;
    /* A record is only ever about its own folder, or the folders that were made to hold it. */
    const char *tidy = change.path ? path_tidy(arena, change.path) : "";
    bool inside = path_below(tidy, journal->folder) ||
                  (kind == CHANGE_FOLDER && (text_eq(tidy, journal->folder) || path_below(journal->folder, tidy)));
    return kind < countof(kind_names) && change.prefix && change.path && (kind >= CHANGE_PACKAGES || inside);
}

/* The record lives in the folder. While it is not there, a mark beside the outermost new folder stands for it. */
static const char *mark_for(const struct journal *journal, const char *folder)
{
    return text_format(journal->arena, "%s" OS_TEMPORARY_SUFFIX, folder);
}

const char *journal_mark(const struct journal *journal)
{
    const struct change *first = journal->changes.len ? journal->changes.items : NULL;
    bool outside = first && first->kind == CHANGE_FOLDER && strlen(first->path) <= strlen(journal->folder);
    return outside ? mark_for(journal, first->path) : NULL;
}

/* Takes over the folders of a run that was cut off. */
static bool adopt_folders(struct journal *journal, const char *folder)
{
    struct file_status status;
    bool marked = folder[1] && (adopt_folders(journal, path_folder(journal->arena, folder)) ||
                                !os_status(mark_for(journal, folder), &status));
    if (marked)
        vec_push(journal->arena, &journal->changes,
                 {.kind = CHANGE_FOLDER, .prefix = journal->plan->python->prefix, .path = folder});
    return marked;
}

const char *journal_open(struct journal *journal, const struct plan *plan)
{
    struct arena *arena = plan->machine->arena;
    const char *folder = pins_folder(plan->python);
    *journal = (struct journal){.plan = plan, .arena = arena, .folder = folder ? path_tidy(arena, folder) : NULL};
    if (!folder)
        return "this Python's packages cannot be changed by this user, and it does not read the user's own site folder";
    const char *path = path_join(arena, folder, JOURNAL_NAME), *text = journal_read_file(journal, path);
    struct json_object *stored = text ? json_read(str_of(text)) : NULL, *changes = json_member(stored, "changes");
    int format = json_object_get_int(json_member(stored, "format"));
    bool sound = !text || format == JOURNAL_FORMAT;
    for (size_t i = 0; sound && i < json_count(changes); i++)
        sound = read_change(journal, json_object_array_get_idx(changes, i));
    json_object_put(stored);
    if (!text)
        adopt_folders(journal, journal->folder);
    return sound ? NULL
                 : text_format(arena, "%s %s", path,
                               format > JOURNAL_FORMAT ? "was written by a later whyload"
                                                       : "is damaged, or was moved from another folder");
}

static void add_text(const struct journal *journal, struct json_object *entry, const char *key, const char *text)
{
    if (text)
        json_object_object_add(entry, key, json_object_new_string(stored_encode(journal->arena, text)));
}

const char *journal_save(struct journal *journal)
{
    const char *path = path_join(journal->arena, journal->folder, JOURNAL_NAME);
    struct json_object *stored = json_object_new_object(), *changes = json_object_new_array();
    json_object_object_add(stored, "format", json_object_new_int(JOURNAL_FORMAT));
    json_object_object_add(stored, "changes", changes);
    vec_each (change, journal->changes) {
        struct json_object *entry = json_object_new_object();
        json_object_array_add(changes, entry);
        json_object_object_add(entry, "fix", json_object_new_int((int)change->fix));
        add_text(journal, entry, "kind", kind_names[change->kind]);
        add_text(journal, entry, "prefix", change->prefix);
        add_text(journal, entry, "path", change->path);
        add_text(journal, entry, "before", change->before);
        add_text(journal, entry, "after", change->after);
        if (change->kind != CHANGE_PACKAGES)
            continue;
        add_text(journal, entry, "installer", installer_names[change->installer]);
        json_object_object_add(entry, "packages_before", stored_array(journal->arena, change->removed));
        json_object_object_add(entry, "packages_after", stored_array(journal->arena, change->added));
    }
    const char *text = json_object_to_json_string_ext(stored, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_NOSLASHESCAPE);
    const char *problem = os_write(journal->arena, path, str_of(text));
    json_object_put(stored);
    if (!problem && journal_mark(journal))
        os_remove(journal_mark(journal));
    return problem ? text_format(journal->arena, "cannot write %s: %s", path, problem) : NULL;
}
