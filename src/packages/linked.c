/* The toolkit that the needs of a binary point to. */
#include "machine/nvidia/catalog.h"
#include "packages/framework.h"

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
