/* A library is opened, and if it lacks one of NVIDIA's, those are preloaded from their wheels and it is tried again.
 * This is PyTorch's _load_global_deps, whose handling of errors the scan cannot follow. */
#include "packages/loads.h"

static const char *find_in_wheels(const struct model *m, const struct build *build, const char *directory,
                                  const char *pattern)
{
    names entries = scan_sys_path(m->scan);
    names places = names_words(m->arena, text_format(m->arena, "nvidia/%s nvidia/cu%ld %s", directory,
                                                     build->toolkit ? version_field(build->toolkit, 0) : 0, directory));
    vec_each (entry, entries)
        vec_each (place, places) {
            names found = fs_glob(m->fs, *entry, text_format(m->arena, "%s/lib/%s", *place, pattern));
            if (found.len)
                return found.items[0];
        }
    return NULL;
}

/* Pairs of a wheel's directory and a file pattern, in the order of the source. */
static names preload_list(const struct model *m, struct str source)
{
    names pairs = {0}, texts = literals_quoted(m->arena, source);
    for (size_t i = 1; i < texts.len; i++) {
        if (!text_matches(texts.items[i], "lib*.so.[*]*") || text_has(texts.items[i - 1], " ") ||
            names_has(&pairs, texts.items[i]))
            continue;
        vec_push(m->arena, &pairs, texts.items[i - 1]);
        vec_push(m->arena, &pairs, texts.items[i]);
    }
    return pairs;
}

/* False if a library is absent or fails, at which point the real code raises. */
static bool preload(const struct model *m, const struct build *build, names pairs, bool required)
{
    for (size_t i = 0; i < pairs.len; i += 2) {
        const char *path = find_in_wheels(m, build, pairs.items[i], pairs.items[i + 1]);
        if (path ? scan_open_library(m->scan, path, false, true)->failed : required && !text_eq(pairs.items[i], "nvtx"))
            return false;
    }
    return true;
}

static bool mentions_listed(struct arena *arena, const struct event *failed, names pairs)
{
    for (size_t i = 1; i < pairs.len; i += 2)
        if (text_has(load_error(failed->logged->load)->message,
                     text_copy(arena, (struct str){pairs.items[i], strcspn(pairs.items[i], ".")})))
            return true;
    return false;
}

/* The code looks for a text in /proc/self/maps, to see whether the runtime came from a wheel. */
static bool maps_call_for_preload(const struct model *m, struct str code)
{
    names texts = str_has(code, "/proc/self/maps") ? literals_quoted(m->arena, code) : (names){0};
    const struct object *runtime = run_object(m->run, "libcudart.so*");
    vec_each (text, texts)
        if (runtime && text_ends(*text, "libcudart.so") && text_has(runtime->image->file->path, *text))
            return true;
    return false;
}

/* Each of the two branches lists its own libraries, or else calls a function that lists them all. */
static names branch_list(const struct model *m, struct str branch, struct str source)
{
    names own = preload_list(m, branch);
    return own.len ? own : preload_list(m, source);
}

void retry_after_preload(const struct model *m, const struct build *build, const char *path, struct str source,
                         struct str function)
{
    struct str handler = str_find(function, "except OSError"), attempt = str_take(function, function.len - handler.len);
    struct event *first = scan_open_library(m->scan, path, true, true);
    if (!first->failed) {
        scan_open_library(m->scan, path, true, false);
        if (maps_call_for_preload(m, attempt))
            preload(m, build, branch_list(m, attempt, source), !str_has(attempt, "required=False"));
        return;
    }
    names pairs = branch_list(m, handler, source);
    first->superseded = true;
    bool retried = mentions_listed(m->arena, first, pairs) && preload(m, build, pairs, true);
    struct event *second = scan_open_library(m->scan, path, true, false);
    /* The real code stops with the first error, even if what it preloaded before giving up would have been enough. */
    if (!retried && !second->failed) {
        first->superseded = false;
        scan_fail(m->scan, first);
    }
}
