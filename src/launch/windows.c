/* What Windows gives a program that is started from the desktop. */
#include "host/registry.h"
#include "launch/launcher.h"

/* Logging on sets these, and neither list in the registry holds them. */
static const char session_variables[] = "SystemRoot SystemDrive ProgramFiles ProgramFiles(x86) ProgramData USERPROFILE "
                                        "USERNAME HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA COMPUTERNAME";

/* An unknown %NAME% stays as it is. */
static const char *expand(struct arena *arena, const struct environment *environment, struct str text)
{
    struct buffer expanded = {.arena = arena};
    while (str_has(str_after(text, "%"), "%")) {
        buffer_add(&expanded, str_cut(&text, '%'));
        const char *name = text_copy(arena, str_cut(&text, '%')), *value = environment_get(environment, name);
        buffer_format(&expanded, value ? "%s" : "%%%s%%", value ? value : name);
    }
    buffer_add(&expanded, text);
    return buffer_text(&expanded);
}

/* The user's PATH follows the machine's. Any other variable of the user's replaces the machine's. */
static void add_scope(struct launch *launch, enum registry_scope scope)
{
    struct arena *arena = launch->request.fs->arena;
    names variables = registry_variables(arena, scope);
    const struct environment *known = environment_assign(arena, launch->environment, variables);
    vec_each (variable, variables) {
        struct str text = str_of(*variable);
        const char *name = text_copy(arena, str_cut(&text, '=')), *value = expand(arena, known, text);
        const char *earlier =
            text_eq(text_lower(arena, name), "path") ? environment_get(launch->environment, name) : NULL;
        /* A value may name a variable of its own list, which has not been expanded yet. */
        value = expand(arena, known, str_of(value));
        launch->environment = environment_set(arena, launch->environment, name,
                                              earlier ? text_format(arena, "%s;%s", earlier, value) : value);
    }
}

const char *launch_windows(struct launch *launch)
{
    struct arena *arena = launch->request.fs->arena;
    if (!launch->request.fs->source->here)
        return "another machine's registry is not read; give its environment variables with --env or --env-from "
               "file:PATH";
    const struct environment *current = environment_fold(arena, launch->request.current);
    names kept = names_words(arena, session_variables);
    launch->environment = environment_fold(arena, NULL);
    vec_each (name, kept)
        launch->environment = environment_set(arena, launch->environment, *name, environment_get(current, *name));
    add_scope(launch, REGISTRY_MACHINE);
    add_scope(launch, REGISTRY_USER);
    return NULL;
}
