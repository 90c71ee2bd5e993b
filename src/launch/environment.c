#include "launch/environment.h"

const char *environment_get(const struct environment *environment, const char *name)
{
    for (; environment; environment = environment->earlier)
        if (text_eq(environment->name, name))
            return environment->value;
    return NULL;
}

const char *environment_nonempty(const struct environment *environment, const char *name)
{
    const char *value = environment_get(environment, name);
    return value && *value ? value : NULL;
}

const struct environment *environment_set(struct arena *arena, const struct environment *environment, const char *name,
                                          const char *value)
{
    struct environment *changed = arena_new(arena, struct environment);
    *changed = (struct environment){name, value, environment};
    return changed;
}

const struct environment *environment_assign(struct arena *arena, const struct environment *environment,
                                             names assignments)
{
    vec_each (assignment, assignments) {
        struct str value = str_of(*assignment), name = str_cut(&value, '=');
        environment = environment_set(arena, environment, text_copy(arena, name), value.ptr);
    }
    return environment;
}
