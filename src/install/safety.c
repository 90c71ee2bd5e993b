/* Whether a change would let other users reach this one, or reach them. */
#include "host/change.h"
#include "install/journal.h"

enum { LINK_LIMIT = 40 };

/* Each directory and link on the way counts, as the kernel walks it. */
static const char *open_part(struct arena *arena, const char *path, uint32_t trusted)
{
    const char *at = "/";
    unsigned links = 0;
    for (struct str rest = str_of(path); rest.len;) {
        struct str name = str_cut(&rest, '/');
        const char *next = path_tidy(arena, path_join(arena, at, text_copy(arena, name))),
                   *target = os_link_target(arena, next);
        if (links == LINK_LIMIT || os_others_may_write(arena, next, trusted, rest.len))
            return next;
        if (target) {
            links++;
            rest = rest.len ? str_of(text_concat(arena, str_of(target), "/", rest)) : str_of(target);
        }
        at = !target ? next : *target == '/' ? "/" : at;
    }
    return NULL;
}

/* Whoever owns the interpreter can run code in it anyway. */
const char *preload_rule_unsafe_file(const struct plan *plan, const struct preload_rule *rule)
{
    struct fs *fs = plan->machine->fs;
    uint32_t trusted = fs_status(fs, fs_find(fs, plan->python->lasting_prefix, NULL))->owner;
    names paths = {0};
    names_extend(fs->arena, &paths, rule->libraries);
    names_extend(fs->arena, &paths, rule->directories);
    names_extend(fs->arena, &paths, rule->reached);
    const char *unsafe = NULL;
    vec_each (path, paths)
        unsafe = unsafe || !fs->source->here ? unsafe : open_part(fs->arena, *path, trusted);
    return unsafe;
}

bool environment_is_shared(const struct plan *plan)
{
    struct fs *fs = plan->machine->fs;
    const char *directory = preload_rules_directory(plan->python), *home = plan->machine->home;
    struct file *file = directory ? fs_find(fs, directory, NULL) : NULL;
    return file && ((fs->source->here && os_others_may_write(fs->arena, file->path, os_user(), false)) ||
                    fs_status(fs, file)->owner != os_user() ||
                    (!plan->python->virtual_environment && !(home && path_below(file->path, fs_real(fs, home)))));
}
