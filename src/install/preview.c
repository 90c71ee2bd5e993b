#include "install/preview.h"

#include "install/backend.h"

static bool mentions(struct arena *arena, struct str said, const char *key)
{
    names words = names_split(arena, text_copy(arena, said), " \r\n()`,<>=!~[;");
    vec_each (word, words)
        if (text_eq(package_key(arena, *word), key))
            return true;
    return false;
}

/* Drops the line that leads to a package with no wheel. False if none does. */
static bool leave_source_out(struct arena *arena, struct requirement_lines *wanted, const struct resolution *failed)
{
    const char *name = failed->subject ? failed->subject : "a dependency";
    struct str said = failed->said,
               places[] = {str_of(name), str_has(said, "error:") ? said : str_find(said, "ERROR:"), said};
    for (size_t place = 0; place < countof(places); place++) {
        for (size_t i = wanted->lines.len; i--;) {
            struct requirement asked;
            if (!requirement_parse(arena, wanted->lines.items[i], &asked) || !mentions(arena, places[place], asked.key))
                continue;
            vec_push(arena, &wanted->sources, place ? text_format(arena, "%s, for %s,", name, asked.name) : asked.name);
            wanted->lines.items[i] = vec_last(wanted->lines);
            wanted->lines.len--;
            return true;
        }
    }
    return false;
}

struct preview preview_lay_over(struct install_session *s, struct requirement_lines wanted, struct source *overlay)
{
    struct resolution resolution;
    do
        resolution = installer_resolve(
            s, &(struct order){.requirements = wanted.lines, .options = wanted.options, .hold = HOLD_AS_TYPED});
    while (wheels_need_build(s, &resolution) && leave_source_out(s->arena, &wanted, &resolution));
    struct preview preview = {resolution.moves, wanted.sources, resolution.obstacle};
    if (preview.problem || !preview.moves.len)
        return preview;
    struct staged staged = installer_stage(s, &resolution);
    if (!(preview.problem = staged.obstacle))
        installer_lay_over(s, &staged, overlay);
    return preview;
}
