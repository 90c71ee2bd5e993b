/* An index that the user has not configured: which packages need it, and whether it may be contacted. */
#include "install/project.h"

/* Relative to the user's home directory, unless they begin with `/`. */
#define SETTINGS_FILES                                                                                         \
    "/etc/pip.conf|/etc/xdg/pip/pip.conf|.config/pip/pip.conf|.pip/pip.conf|pip/pip.ini|"                      \
    "AppData/Roaming/pip/pip.ini|Library/Application Support/pip/pip.conf|/etc/uv/uv.toml|.config/uv/uv.toml|" \
    "AppData/Roaming/uv/uv.toml"
#define INDEX_VARIABLES "PIP_INDEX_URL PIP_EXTRA_INDEX_URL UV_INDEX UV_DEFAULT_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL"

/* The exact version that a requirement asks for, or NULL. */
static const char *exact_version(const struct requirement *requirement)
{
    const char *version = requirement_version(requirement, COMPARE_EQUAL);
    return version ? version : requirement_version(requirement, COMPARE_SAME_TEXT);
}

/* What the order has installed, as moves with only `key`, and `to` where it is exact. */
static move_list named_builds(const struct plan *plan, const struct order *order)
{
    struct arena *arena = plan->machine->arena;
    move_list builds = {0};
    vec_each (text, order->requirements) {
        struct requirement wanted;
        if (!requirement_parse(arena, *text, &wanted) || wanted.url)
            continue;
        const struct package *package = packages_named(plan->packages->python, wanted.key);
        if (!package || !text_eq(exact_version(&wanted), package->version) || names_has(&order->removals, wanted.key))
            vec_push(arena, &builds, {.key = wanted.key, .to = exact_version(&wanted)});
    }
    vec_each (key, order->reinstalls) {
        const struct package *package = packages_named(plan->packages->python, *key);
        if (package && !is_from_conda(plan, package) && is_from_index(plan, package))
            vec_push(arena, &builds, {.key = *key, .to = package->version});
    }
    return builds;
}

const char *order_index(const struct plan *plan, const struct order *order)
{
    const char *index = order->index;
    move_list builds = index || order->hold == HOLD_AS_TYPED ? (move_list){0} : named_builds(plan, order);
    vec_each (build, builds)
        index = index || !build->to ? index : own_index(plan->machine, build->key, build->to);
    return index;
}

names order_served(const struct plan *plan, const struct order *order, const char *index)
{
    struct arena *arena = plan->machine->arena;
    move_list builds = index ? named_builds(plan, order) : (move_list){0};
    names served = {0}, all = {0};
    vec_each (build, builds) {
        names_add_once(arena, &all, build->key);
        if (text_has(build->to, "+") ||
            own_index(plan->machine, build->key, text_format(arena, "0+%s", path_name(index))))
            names_add_once(arena, &served, build->key);
    }
    return served.len || !all.len ? served : names_of(arena, all.items[0]);
}

bool order_names_build_by_index(const struct plan *plan, const struct order *order, struct requirement *wanted)
{
    names served = order_served(plan, order, order->index);
    vec_each (text, order->requirements)
        if (served.len && requirement_parse(plan->machine->arena, *text, wanted) &&
            text_eq(wanted->key, served.items[0]))
            return !strchr(*text, '+') && !index_is_page(order->index);
    return false;
}

const char *index_of_links(struct arena *arena, const char *address)
{
    return address ? text_format(arena, "%s#", address) : NULL;
}

bool index_is_page(const char *index)
{
    return text_ends(index, "#") || text_ends(index, ".html");
}

const char *index_page(struct arena *arena, const char *index, const char *key)
{
    if (index_is_page(index))
        return text_copy(arena, (struct str){index, strcspn(index, "#")});
    return text_format(arena, "%s%s%s/", index, text_ends(index, "/") ? "" : "/", key);
}

/* As a whole address, and not in a comment. */
static bool names_address(struct str rest, const char *address)
{
    for (struct str line; str_line(&rest, &line);) {
        struct str setting = str_trim(str_cut(&line, '#')), after = str_after(setting, address);
        after = str_drop(after, str_starts(after, "/"));
        if (after.ptr && !str_starts(setting, ";") && (!after.len || strchr(" \t\"',]", *after.ptr)))
            return true;
    }
    return false;
}

static bool is_configured(struct install_session *s, const char *address)
{
    struct fs *fs = s->plan->machine->fs;
    const struct environment *environment = s->plan->machine->launch.request.current;
    const char *home = s->plan->machine->home;
    names variables = names_words(s->arena, INDEX_VARIABLES), files = names_split(s->arena, SETTINGS_FILES, "|"),
          chosen = names_words(s->arena, "PIP_CONFIG_FILE UV_CONFIG_FILE");
    vec_each (name, variables)
        if (environment_get(environment, *name) && names_address(str_of(environment_get(environment, *name)), address))
            return true;
    vec_each (name, chosen)
        if (environment_nonempty(environment, *name))
            vec_push(s->arena, &files, fs_absolute(fs, fs_path(fs, environment_get(environment, *name))));
    vec_push(s->arena, &files, path_join(s->arena, s->plan->python->prefix, fs->windows ? "pip.ini" : "pip.conf"));
    if (s->project.tool)
        vec_push(s->arena, &files, project_manifest(s->plan, s->project));
    vec_each (file, files)
        if (names_address(fs_text(fs, path_join(s->arena, home ? home : "/", *file)), address))
            return true;
    return false;
}

void installer_allow(struct install_session *s, const char *address)
{
    names_add_once(s->arena, &s->allowed, address);
}

bool session_may_contact(struct install_session *s, const char *address)
{
    vec_each (allowed, s->allowed)
        if (text_starts(address, *allowed) && address[strlen(*allowed)] == '/')
            return true;
    return !address || names_has(&s->allowed, address) || (text_has(address, "/") && is_configured(s, address));
}

struct resolution session_lacks_consent(struct install_session *s, const char *address)
{
    return resolution_failed(s->arena, INSTALL_NO_CONSENT, "this needs %s, which is not among your package %s", address,
                             text_has(address, "/") ? "indexes" : "channels");
}

names installer_needs_consent(struct install_session *s, const struct order *order)
{
    struct split_order parts = conda_split(s->plan, order);
    const char *addresses[] = {
        order->site ? order->site : order_index(s->plan, &parts.wheels),
        s->project.tool && !order->new_conda_environment ? NULL : conda_new_channel(s->plan, &parts.conda)};
    names needed = {0};
    for (size_t i = 0; i < countof(addresses); i++)
        if (!session_may_contact(s, addresses[i]))
            vec_push(s->arena, &needed, addresses[i]);
    return needed;
}
