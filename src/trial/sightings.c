#include "trial/sightings.h"
#include <stdlib.h>

/* A program that polls for a library in a thread would fill the log. */
enum { REPLAY_LIMIT = 200000, PENDING_LIMIT = 64 };
enum { OPEN_LAZY = 1, OPEN_NO_LOAD = 4, OPEN_GLOBAL = 0x100, MACOS_NO_LOAD = 0x10, MACOS_GLOBAL = 8 };

static const char *take_text(struct watch *w, struct str *fields)
{
    struct str field = str_cut(fields, '\t');
    return field.len ? text_copy(w->arena, field) : NULL;
}

static size_t take_number(struct watch *w, struct str *fields)
{
    const char *text = take_text(w, fields);
    return text ? strtoul(text, NULL, 10) : 0;
}

/* The fields end with the place in the source. */
static size_t add_replay(struct watch *w, struct replay replay, struct str fields)
{
    replay.importer = take_text(w, &fields);
    replay.path = fs_path(w->fs, take_text(w, &fields));
    replay.line = take_number(w, &fields);
    if (!replay.name)
        replay = (struct replay){.kind = STEP_OPAQUE_LOAD};
    vec_push(w->arena, &w->seen.replays, replay);
    return w->seen.replays.len - 1;
}

static void take_opening(struct watch *w, struct str word, struct str fields)
{
    struct replay replay = {.kind = str_is(word, "extension") ? STEP_EXTENSION : STEP_LIBRARY};
    replay.name = fs_path(w->fs, take_text(w, &fields));
    replay.module_name = take_text(w, &fields);
    size_t flags = take_number(w, &fields);
    if (str_is(word, "cffi")) {
        vec_each (earlier, w->seen.replays)
            replay.caller = text_eq(earlier->module_name, "_cffi_backend") ? earlier->name : replay.caller;
    }
    replay.global = !w->fs->windows && flags & (w->fs->macos ? MACOS_GLOBAL : OPEN_GLOBAL);
    replay.lazy = !w->fs->windows && (flags & 3) == OPEN_LAZY;
    if (!w->fs->windows && flags & (w->fs->macos ? MACOS_NO_LOAD : OPEN_NO_LOAD))
        replay.name = NULL;
    vec_push(w->arena, &w->loads, add_replay(w, replay, fields));
}

static void take_outcome(struct watch *w, struct str word, struct str fields)
{
    if (!w->loads.len)
        return;
    size_t place = w->loads.items[--w->loads.len];
    struct replay *replay = &w->seen.replays.items[place];
    replay->worked = str_is(word, "opened");
    if (!replay->worked) {
        vec_push(w->arena, &w->failures, {take_number(w, &fields), place});
        replay->said = take_text(w, &fields);
    }
}

static void take_import_end(struct watch *w, struct str word, struct str fields)
{
    if (!w->imports.len)
        return;
    size_t place = w->imports.items[--w->imports.len], error = take_number(w, &fields);
    w->seen.replays.items[place].worked = str_is(word, "imported");
    if (str_is(word, "absent"))
        place =
            add_replay(w, (struct replay){.kind = STEP_NO_MODULE, .name = w->seen.replays.items[place].name}, fields);
    if (error)
        vec_push(w->arena, &w->failures, {error, place});
}

static void take_failed_search(struct watch *w, struct str word, struct str fields)
{
    const char *name = take_text(w, &fields);
    if (str_is(word, "sought")) {
        bool short_name = name && !strchr(name, '/') && !w->fs->windows && !w->fs->macos;
        add_replay(
            w,
            (struct replay){.kind = STEP_SOUGHT, .name = short_name ? text_format(w->arena, "lib%s.so", name) : NULL},
            fields);
        return;
    }
    const char *symbol = take_text(w, &fields);
    size_t error = take_number(w, &fields);
    vec_push(w->arena, &w->failures,
             {error, add_replay(w,
                                (struct replay){.kind = STEP_LIBRARY,
                                                .name = symbol ? fs_path(w->fs, name) : NULL,
                                                .symbol = symbol,
                                                .lazy = true},
                                fields)});
}

static void take_error(struct watch *w, struct str fields)
{
    struct raised error = {.kind = take_text(w, &fields)};
    error.has_cause = take_number(w, &fields);
    error.holder = take_text(w, &fields);
    error.holder_path = fs_path(w->fs, take_text(w, &fields));
    error.text = text_copy(w->arena, fields);
    vec_push(w->arena, &w->seen.errors, error);
}

static void take_frame(struct watch *w, struct str fields)
{
    const char *module = take_text(w, &fields), *path = fs_path(w->fs, take_text(w, &fields));
    if (module)
        vec_push(w->arena, &w->seen.through, module);
    if (path && w->seen.errors.len)
        vec_push(w->arena, &vec_last(w->seen.errors).frames, {path, take_number(w, &fields)});
}

static void take_sighting(struct watch *w, struct str fields)
{
    struct str word = str_cut(&fields, '\t');
    if (str_is(word, "import")) {
        w->seen.of_imports = true;
        vec_push(w->arena, &w->imports,
                 add_replay(w, (struct replay){.kind = STEP_ASKED, .name = take_text(w, &fields)}, (struct str){0}));
    } else if (str_among(word, "imported unimported absent")) {
        take_import_end(w, word, fields);
    } else if (str_among(word, "extension library cffi")) {
        take_opening(w, word, fields);
    } else if (str_among(word, "opened refused")) {
        take_outcome(w, word, fields);
    } else if (str_among(word, "sought symbol")) {
        take_failed_search(w, word, fields);
    } else if (str_is(word, "variable")) {
        const char *name = take_text(w, &fields), *value = text_copy(w->arena, str_cut(&fields, '\t'));
        add_replay(w, (struct replay){.kind = STEP_VARIABLE, .name = name, .value = value}, fields);
    } else if (str_is(word, "folder")) {
        add_replay(w, (struct replay){.kind = STEP_ADD_DLL_DIRECTORY, .name = fs_path(w->fs, take_text(w, &fields))},
                   fields);
    } else if (str_is(word, "text")) {
        w->seen.text = text_copy(w->arena, fields);
    } else if (str_is(word, "cause")) {
        vec_push(w->arena, &w->causes, take_number(w, &fields));
    } else if (str_is(word, "error")) {
        take_error(w, fields);
    } else if (str_is(word, "argument") && fields.len && w->seen.errors.len) {
        vec_push(w->arena, &vec_last(w->seen.errors).arguments, fs_path(w->fs, text_copy(w->arena, fields)));
    } else if (str_is(word, "through")) {
        take_frame(w, fields);
    }
}

/* LD_DEBUG=files, from elf/dl-load.c and elf/dl-open.c. It names no failure, so the simulation is left to find those.
 */
static void take_loaders_line(struct watch *w, struct str text)
{
    struct str name = str_after(text, "file="), caller = str_after(text, ";  dynamically loaded by ");
    name.len -= str_find(name, " [").len;
    caller.len -= str_find(caller, " [").len;
    if (caller.len && name.len &&
        !(w->loads.len &&
          str_is(name, w->seen.replays.items[vec_last(w->loads)].name ? w->seen.replays.items[vec_last(w->loads)].name
                                                                      : ""))) {
        const char *importing = w->imports.len ? w->seen.replays.items[vec_last(w->imports)].name : NULL;
        struct str importer = str_of(importing ? importing : "");
        w->natives.len = w->natives.len < PENDING_LIMIT ? w->natives.len : 0;
        vec_push(w->arena, &w->natives,
                 add_replay(w,
                            (struct replay){.kind = STEP_LIBRARY,
                                            .name = text_copy(w->arena, name),
                                            .caller = text_copy(w->arena, caller)},
                            importer));
    }
    for (size_t i = str_starts(text, "opening file=") ? w->natives.len : 0; i--;) {
        struct replay *replay = &w->seen.replays.items[w->natives.items[i]];
        if (str_ends(name, path_name(replay->name))) {
            replay->worked = true;
            w->natives.len = i;
            return;
        }
    }
}

bool watch_line(struct watch *w, struct str line)
{
    struct str rest = line, first = str_trim(str_cut(&rest, '\t'));
    bool loaders = first.len > 1 && str_ends(first, ":") && first.len + 1 <= line.len && str_has(line, ":\t");
    for (size_t i = 0; loaders && i + 1 < first.len; i++)
        loaders = is_digit(first.ptr[i]);
    if (loaders && w->seen.replays.len < REPLAY_LIMIT && !w->seen.text)
        take_loaders_line(w, rest);
    else if (str_is(first, "@seen") && (w->seen.replays.len < REPLAY_LIMIT || str_starts(rest, "text")))
        take_sighting(w, rest);
    return loaders || str_is(first, "@seen");
}

/* An extension that fails as it imports a module passes that error on, and has itself been loaded. */
static void mark_causes(struct watch *w)
{
    bool by_loader = false;
    VEC(struct replay *) absent = {0};
    vec_each (cause, w->causes) {
        bool passed_on = false;
        vec_each (failure, w->failures) {
            struct replay *replay = &w->seen.replays.items[failure->place];
            if (failure->error != *cause)
                continue;
            if (replay->kind == STEP_NO_MODULE)
                vec_push(w->arena, &absent, replay);
            replay->fatal = replay->kind != STEP_NO_MODULE;
            by_loader |= !passed_on && (replay->kind == STEP_EXTENSION || replay->kind == STEP_LIBRARY);
            passed_on = true;
        }
    }
    /* A module that is sought as a fallback, after a load has failed, is not the cause. */
    vec_each (replay, absent)
        (*replay)->fatal = !by_loader;
}

/* A program often tries a bare name and then a path, or tries again once it has loaded what was lacking. */
static void forget_retried(struct watch *w)
{
    struct map loaded = {0};
    for (size_t i = w->seen.replays.len; i--;) {
        struct replay *replay = &w->seen.replays.items[i];
        if ((replay->kind != STEP_EXTENSION && replay->kind != STEP_LIBRARY) || replay->symbol)
            continue;
        const char *key = replay->module_name ? replay->module_name : path_name(replay->name);
        if (replay->worked)
            map_add(w->arena, &loaded, key);
        else if (map_get(&loaded, str_of(key)))
            *replay = (struct replay){.kind = STEP_OPAQUE_LOAD};
    }
}

struct sightings watch_finish(struct watch *w, bool died)
{
    replay_list *replays = &w->seen.replays;
    mark_causes(w);
    if (died) {
        vec_each (place, w->imports)
            replays->items[*place].fatal = true;
        size_t last = w->loads.len ? vec_last(w->loads) : SIZE_MAX;
        if (w->natives.len && vec_last(w->natives) == replays->len - 1)
            last = replays->len - 1;
        if (last < replays->len) {
            replays->items[last].fatal = true;
            w->seen.loading = replays->items[last].name;
        }
    }
    forget_retried(w);
    size_t kept = 0;
    vec_each (replay, *replays) {
        if (replay->kind == STEP_ASKED && replay->fatal)
            vec_push(w->arena, &w->seen.through, replay->name);
        if (replay->kind != STEP_OPAQUE_LOAD)
            replays->items[kept++] = *replay;
    }
    replays->len = kept;
    return w->seen;
}
