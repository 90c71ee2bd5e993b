#include "machine/nvidia/catalog.h"
#include "packages/model.h"
#include "python/token.h"

const char *build_path(const struct plan *plan, const struct build *build, const char *relative)
{
    return path_tidy(plan->machine->arena, path_join(plan->machine->arena, build->folder, relative));
}

struct str build_text(const struct plan *plan, const struct build *build, const char *relative)
{
    return fs_text(plan->machine->fs, build_path(plan, build, relative));
}

const char *quoted_after(struct arena *arena, struct str source, const char *key)
{
    struct str rest = str_after(source, key);
    struct str line = str_cut(&rest, '\n');
    if (str_starts(line, ":") && str_has(line, "="))
        line = str_after(line, "=");
    struct lexer lexer = lexer_start(line);
    while (lexer.token.kind == TOKEN_OPERATOR && str_among(lexer.token.text, "= , :"))
        lexer_take(&lexer);
    const char *value = lexer.token.kind == TOKEN_STRING ? token_string(arena, lexer.token) : NULL;
    return value && *value ? value : NULL;
}

names quoted_texts(struct arena *arena, struct str source)
{
    names texts = {0};
    for (struct lexer lexer = lexer_start(source); lexer.token.kind != TOKEN_END; lexer_take(&lexer)) {
        const char *text = lexer.token.kind == TOKEN_STRING ? token_string(arena, lexer.token) : NULL;
        if (text)
            vec_push(arena, &texts, text);
    }
    return texts;
}

struct object *open_own(const struct model *m, const struct build *build, const char *pattern, bool global)
{
    struct object *first = NULL;
    names paths = fs_glob(m->fs, path_folder(m->arena, build->folder), pattern);
    vec_each (path, paths) {
        const struct step *step = model_open(m, *path, NULL, FATE_FATAL, global);
        first = first ? first : step->load->need.to;
    }
    return first;
}

void open_toolkit(const struct model *m, const struct build *build, const char *stems, struct object *caller)
{
    names each = names_words(m->arena, stems);
    vec_each (stem, each) {
        const char *name = catalog_soname(m->plan->machine, build->toolkit, *stem);
        if (name)
            model_open(m, name, caller, FATE_FATAL, false);
    }
}

static const char *release_linked(struct machine *machine, const char *path)
{
    const struct image *image = image_open(&machine->images, path);
    names needs = image ? image_needs(machine->arena, image) : (names){0};
    names releases = catalog_releases(machine, needs);
    if (!releases.len || version_field(releases.items[0], 0) != version_field(vec_last(releases), 0))
        return NULL;
    return releases.len == 1 ? releases.items[0] : version_head(machine->arena, releases.items[0], 1);
}

/* It is asked once for each library that the file lacks. */
const char *toolkit_linked(const struct plan *plan, const char *path)
{
    struct machine *machine = plan->machine;
    const char *release = map_get(&machine->toolkits_linked, str_of(path));
    if (!release) {
        release = release_linked(machine, path);
        release = release ? release : "";
        *map_at(machine->arena, &machine->toolkits_linked, str_of(text_copy(machine->arena, str_of(path)))) =
            (void *)release;
    }
    return *release ? release : NULL;
}
