/* Where an installed package came from. */
#include "base/json.h"
#include "install/commands.h"
#include "launch/privacy.h"

bool is_from_conda(const struct plan *plan, const struct package *package)
{
    return package && plan->python && plan->python->conda &&
           (package->build || text_eq(package_installer(plan->python->fs, package), "conda"));
}

const char *lasting_python(const struct plan *plan)
{
    const struct python *python = plan->python;
    const char *below = path_below(python->executable, python->prefix);
    return below ? path_join(plan->machine->arena, python->lasting_prefix, below) : python->executable;
}

/* PEP 610. */
static struct json_object *read_origin(const struct plan *plan, const struct package *package)
{
    return json_read(fs_text(plan->machine->fs, path_join(plan->machine->arena, package->record, "direct_url.json")));
}

names direct_source(const struct plan *plan, const struct package *package)
{
    struct arena *arena = plan->machine->arena;
    struct json_object *origin = read_origin(plan, package), *repository = json_member(origin, "vcs_info");
    const char *url = json_field(arena, origin, "url"), *system = json_field(arena, repository, "vcs"),
               *commit = json_field(arena, repository, "commit_id"), *part = json_field(arena, origin, "subdirectory");
    bool editable = json_object_get_boolean(json_member(json_member(origin, "dir_info"), "editable"));
    json_object_put(origin);
    if (!url)
        return (names){0};
    if (!url_may_be_shown(url))
        url = WITHHELD_ADDRESS;
    url = system && commit ? text_format(arena, "%s+%s@%s", system, url, commit) : url;
    url = part ? text_format(arena, "%s#subdirectory=%s", url, part) : url;
    names words = editable ? names_of(arena, "-e") : (names){0};
    vec_push(arena, &words, editable ? url : text_format(arena, "%s @ %s", package->name, url));
    return words;
}

/* An egg is what `setup.py install` leaves. */
bool is_from_index(const struct plan *plan, const struct package *package)
{
    return is_from_conda(plan, package) ||
           (text_ends(package->record, ".dist-info") && !direct_source(plan, package).len);
}

bool is_from_directory(const struct plan *plan, const struct package *package)
{
    struct json_object *origin = read_origin(plan, package);
    bool found = json_member(origin, "dir_info") && !is_from_conda(plan, package);
    json_object_put(origin);
    return found;
}
