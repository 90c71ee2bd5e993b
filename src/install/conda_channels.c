/* Which channels conda is given. */
#include "install/backend.h"
#include "launch/privacy.h"

#define COMMUNITY_CHANNEL "conda-forge"

/* As `-c` takes it. NULL if it is not known, or its address may hold a credential. */
static const char *channel_of(const struct plan *plan, const struct package *package)
{
    struct arena *arena = plan->machine->arena;
    struct str rest = str_after(str_after(fs_text(plan->machine->fs, package->record), "\"channel\""), "\"");
    const char *channel = text_copy(arena, str_cut(&rest, '"'));
    if (text_eq(path_name(channel), "noarch") || text_starts(path_name(channel), "linux-") ||
        text_starts(path_name(channel), "osx-") || text_starts(path_name(channel), "win-"))
        channel = path_directory(arena, channel);
    if (text_eq(path_name(channel), COMMUNITY_CHANNEL) || text_ends(channel, "pkgs/main"))
        return text_ends(channel, "main") ? "defaults" : COMMUNITY_CHANNEL;
    return is_name_char(*channel) && !text_has(channel, "/t/") && !text_eq(channel, "pypi") &&
                   (!text_has(channel, "://") || url_may_be_shown(channel))
               ? channel
               : NULL;
}

/* Each package stays with its channel. A new one in conda's own name is from our tables, which hold conda-forge's. */
names conda_channels(const struct plan *plan, const struct order *order)
{
    struct arena *arena = plan->machine->arena;
    if (order->new_conda_environment)
        return names_of(arena, COMMUNITY_CHANNEL);
    names channels = {0}, specs = {0};
    names_extend(arena, &specs, order->requirements);
    names_extend(arena, &specs, order->reinstalls);
    /* Other channels hold only their own packages, and stand on the one that Python came from. */
    if (specs.len)
        vec_push(arena, &specs, "python");
    vec_each (spec, specs) {
        const struct package *package =
            packages_named(plan->packages->conda, package_key(arena, conda_spec_name(arena, *spec)));
        const char *channel = package ? channel_of(plan, package) : NULL;
        if (channel || (!package && names_has(&order->conda_requirements, *spec)))
            names_add_once(arena, &channels, channel ? channel : COMMUNITY_CHANNEL);
    }
    return channels;
}

static bool has_used_community_channel(const struct plan *plan)
{
    struct arena *arena = plan->machine->arena;
    names files = names_words(arena, ".condarc .mambarc .conda/.condarc .config/conda/.condarc /etc/conda/.condarc");
    /* These two programs have no other default. */
    if (text_has(path_name(conda_program(plan)), "mamba") ||
        text_has(environment_get(plan->environment, "CONDA_CHANNELS"), COMMUNITY_CHANNEL))
        return true;
    vec_push(arena, &files, path_join(arena, path_directory(arena, conda_program(plan)), "../.condarc"));
    vec_each (file, files)
        if (str_has(
                fs_text(plan->machine->fs, path_join(arena, plan->machine->home ? plan->machine->home : "/", *file)),
                COMMUNITY_CHANNEL))
            return true;
    vec_each (package, plan->packages->conda)
        if (text_eq(channel_of(plan, *package), COMMUNITY_CHANNEL))
            return true;
    return false;
}

const char *conda_new_channel(const struct plan *plan, const struct order *order)
{
    names channels = conda_channels(plan, order);
    return names_has(&channels, COMMUNITY_CHANNEL) && !has_used_community_channel(plan) ? COMMUNITY_CHANNEL : NULL;
}
