/* Which file answers to an install name. A candidate that fails for any reason is passed over. */
#include "loader/dyld.h"

enum { SDK_WITHOUT_FALLBACKS = 14 << 16, CHAIN_LIMIT = 256 };

struct search {
    struct process *process;
    struct arena *arena;
    struct fs *fs;
    struct need *need;
    const char *framework; /* the name from X.framework on, or NULL */
    bool linked;
};

/* Since macOS 11 the system's libraries are in no file. A name that only a search has made up must be a known one. */
static bool in_shared_cache(const struct search *s, const char *path)
{
    const struct loader *loader = s->process->loader;
    if (!dyld_owns(path) || (!dyld_at_least(loader, "11") && fs_exists(s->fs, "/usr/lib/libSystem.B.dylib")))
        return false;
    if (text_has(path, "/Python.framework/") || text_starts(path_name(path), "libpython"))
        return !dyld_at_least(loader, "12.3") && text_has(path, "2.7");
    return text_eq(path, s->need->name) || text_starts(path, "/usr/lib/swift/libswift") ||
           (!s->linked && s->framework) ||
           text_among(path, "/usr/lib/libc++.1.dylib /usr/lib/libz.1.dylib /usr/lib/libiconv.2.dylib") ||
           text_among(path, "/usr/lib/libSystem.B.dylib /usr/lib/libc++abi.dylib /usr/lib/libobjc.A.dylib") ||
           (!s->linked && text_among(path_name(path), "libSystem.dylib libc.dylib libm.dylib libdl.dylib libz.dylib "
                                                      "libobjc.dylib libc++.dylib libpthread.dylib libproc.dylib"));
}

static const char *refusal_of(const struct search *s, const struct image *image)
{
    const struct macho *macho = image->macho;
    if (!macho || macho->damage)
        return macho ? "malformed mach-o file" : "not a mach-o file";
    if (macho->type != MACHO_DYLIB && s->linked)
        return "cannot link against a file that is not a dylib";
    if (macho->platform != MACHO_NO_PLATFORM && macho->platform != MACHO_MACOS && macho->platform != MACHO_CATALYST)
        return "incompatible platform";
    return macho->cpu == MACHO_ARM64 && !macho->has_signature ? "missing code signature" : NULL;
}

static enum outcome judge(const struct search *s, struct attempt *attempt)
{
    const struct loader *loader = s->process->loader;
    struct file *file = process_hides(s->process, attempt->path) ? NULL : fs_find(s->fs, attempt->path, NULL);
    if (!file)
        return !fs_exists(s->fs, attempt->path) && fs_link_target(s->fs, attempt->path) ? OUTCOME_DANGLING
                                                                                        : OUTCOME_ABSENT;
    const struct image *image = attempt->image = image_slice(loader->images, file, loader->native->macho->cpu);
    if (image->error == FILE_DENIED)
        return OUTCOME_DENIED;
    if (image->macho && image_is_sound(image) && !image_same_processor(image, loader->native))
        return OUTCOME_OTHER_PROCESSOR;
    attempt->refusal = refusal_of(s, image);
    return attempt->refusal ? OUTCOME_REFUSED : OUTCOME_TAKEN;
}

static bool try_file(struct search *s, const char *path, struct attempt attempt)
{
    attempt.path = fs_absolute(s->fs, path);
    attempt.outcome = judge(s, &attempt);
    if (!attempt.image && in_shared_cache(s, attempt.path)) {
        s->need->how = (struct attempt){.path = attempt.path, .via = VIA_SYSTEM};
        return true;
    }
    vec_push(s->arena, &s->need->attempts, attempt);
    if (attempt.outcome == OUTCOME_TAKEN)
        s->need->how = attempt;
    return attempt.outcome == OUTCOME_TAKEN;
}

static bool try_list(struct search *s, const char *list, enum via via)
{
    names directories = fs_path_list(s->fs, list);
    vec_each (directory, directories)
        if (**directory &&
            try_file(s, path_join(s->arena, *directory, s->framework ? s->framework : path_name(s->need->name)),
                     (struct attempt){.via = via, .entry = *directory}))
            return true;
    return false;
}

static const char *variable(const struct search *s, const char *library, const char *framework)
{
    return s->process->secure ? NULL : environment_get(s->process->environment, s->framework ? framework : library);
}

/* Unlike on Linux, an image's directory is that of its real path. */
static const char *expand(const struct search *s, const char *path, const struct object *holder)
{
    const char *rest = path_below(path, "@loader_path");
    if (!rest && (rest = path_below(path, "@executable_path")))
        holder = s->process->program;
    return rest && holder ? text_format(s->arena, "%s/%s", holder->image->file->parent->path, rest) : path;
}

/* The chain goes on through each dlopen to its caller, and so up to the program. */
static bool try_run_paths(struct search *s, const char *rest)
{
    const struct object *owner = s->need->from;
    for (unsigned depth = 0; owner && depth < CHAIN_LIMIT; depth++, owner = owner->first_need->from)
        vec_each (entry, owner->image->macho->rpaths)
            if (try_file(s, path_join(s->arena, expand(s, *entry, owner), rest),
                         (struct attempt){.via = VIA_RPATH, .owner = owner, .entry = *entry}))
                return true;
    return false;
}

static bool try_name(struct search *s)
{
    const char *name = s->need->name, *rest = path_below(name, "@rpath");
    if (rest)
        return try_run_paths(s, rest);
    if (!s->linked && *name != '/' && *name != '@' &&
        (try_run_paths(s, name) ||
         try_file(s, path_join(s->arena, "/usr/lib", name), (struct attempt){.via = VIA_DEFAULT})))
        return true;
    return try_file(s, expand(s, name, s->need->from), (struct attempt){.via = VIA_PATH});
}

static const char *default_fallbacks(const struct search *s)
{
    const struct loader *loader = s->process->loader;
    const char *home = dyld_at_least(loader, "12") ? NULL : environment_nonempty(s->process->environment, "HOME");
    if (dyld_at_least(loader, "13") && s->need->from && s->need->from->image->macho->sdk >= SDK_WITHOUT_FALLBACKS)
        return NULL;
    if (s->framework)
        return text_format(s->arena, "%s%s/Library/Frameworks:/System/Library/Frameworks", home ? home : "",
                           home ? "/Library/Frameworks:" : "");
    return s->process->secure
               ? "/usr/lib"
               : text_format(s->arena, "%s%s/usr/local/lib:/usr/lib", home ? home : "", home ? "/lib:" : "");
}

static bool try_fallbacks(struct search *s)
{
    const char *list = variable(s, "DYLD_FALLBACK_LIBRARY_PATH", "DYLD_FALLBACK_FRAMEWORK_PATH");
    if (!s->linked && !s->framework && strchr(s->need->name, '/'))
        return false;
    return try_list(s, list ? list : default_fallbacks(s), VIA_FALLBACK);
}

static bool try_loaded(struct search *s)
{
    const char *name = s->need->name;
    if (!s->linked && !strchr(name, '/'))
        name = text_format(s->arena, "@rpath/%s", name);
    struct object *object =
        text_starts(name, "@rpath/") || (*name == '/' && s->linked) ? process_find(s->process, name) : NULL;
    if (object) {
        s->need->to = object;
        s->need->how = (struct attempt){.path = object->path, .via = VIA_LOADED, .image = object->image};
    }
    return object;
}

/* X.framework/X or X.framework/Versions/A/X. */
static const char *framework_part(struct arena *arena, const char *name)
{
    const char *directory = text_format(arena, "/%s.framework/", path_name(name)), *found = strstr(name, directory);
    return found ? found + 1 : text_starts(name, directory + 1) ? name : NULL;
}

void dyld_search(struct process *process, struct need *need, bool linked)
{
    struct search s = {
        process, process->arena, process->loader->images->fs, need, framework_part(process->arena, need->name), linked};
    const char *substitute = process_substitute(process, need->name);
    if (substitute)
        try_file(&s, substitute, (struct attempt){.via = VIA_WHAT_IF});
    else if (!try_loaded(&s) &&
             !try_list(&s, variable(&s, "DYLD_LIBRARY_PATH", "DYLD_FRAMEWORK_PATH"), VIA_DYLD_VARIABLE) &&
             !try_name(&s))
        try_fallbacks(&s);
}
