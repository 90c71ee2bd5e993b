#include "install/order.h"

#include "python/requirement.h"

const struct move *move_of(move_list moves, const char *key)
{
    vec_each (move, moves)
        if (text_eq(move->key, key))
            return move;
    return NULL;
}

const char *move_text(struct arena *arena, const struct move *move)
{
    if (!move->from || !move->to)
        return text_format(arena, "%s %s %s", move->to ? "add" : "remove", move->key, move->to ? move->to : move->from);
    if (!text_eq(move->from, move->to))
        return text_format(arena, "move %s from %s to %s", move->key, move->from, move->to);
    if (move->from_build && move->to_build && !text_eq(move->from_build, move->to_build))
        return text_format(arena, "move %s %s from build %s to %s", move->key, move->to, move->from_build,
                           move->to_build);
    return text_format(arena, "reinstall %s %s", move->key, move->to);
}

/* `==` would take 1.0+cu128 for 1.0. */
const char *move_requirement(struct arena *arena, const struct move *move)
{
    if (move->by_conda)
        return move->to_build ? text_format(arena, "%s=%s=%s", move->key, move->to, move->to_build)
                              : text_format(arena, "%s==%s", move->key, move->to);
    return move->address ? text_format(arena, "%s @ %s", move->key, move->address)
                         : text_format(arena, "%s===%s", move->key, move->to);
}

bool is_same_version(struct arena *arena, const char *a, const char *b)
{
    if (!a || !b)
        return false;
    struct release first = release_parse(arena, str_of(a)), second = release_parse(arena, str_of(b));
    return first.numbers.len ? !release_compare(&first, &second) : text_eq(a, b);
}

const char *requirement_key(struct arena *arena, const char *text)
{
    struct requirement parsed;
    return requirement_parse(arena, text, &parsed) ? parsed.key : NULL;
}

bool order_requires(struct arena *arena, const struct order *order, const char *key)
{
    vec_each (text, order->requirements)
        if (text_eq(requirement_key(arena, *text), key))
            return true;
    return false;
}

struct resolution resolution_failed(struct arena *arena, enum install_failure failure, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *obstacle = text_vformat(arena, format, args);
    va_end(args);
    return (struct resolution){.failure = failure, .obstacle = obstacle};
}
