/* Commands for the installer that made the environment. */
#include "base/json.h"
#include "install/commands.h"
#include "launch/privacy.h"
#include "python/finder.h"

#define WITHHELD_ADDRESS "{url}"

static bool has_file(const struct plan *plan, const char *folder, const char *name)
{
    return fs_exists(plan->machine->fs, path_join(plan->machine->arena, folder, name));
}

static void add_words(const struct plan *plan, names *command, const char *words)
{
    names_extend(plan->machine->arena, command, names_words(plan->machine->arena, words));
}

enum installer installer_of(const struct plan *plan, const struct package *package)
{
    const struct python *python = plan->python;
    if (python->conda && package && (package->build || text_eq(package_installer(python->fs, package), "conda")))
        return INSTALLER_CONDA;
    if (packages_named(plan->packages->python, "pip"))
        return INSTALLER_PIP;
    bool has_uv = find_program(python->fs, plan->environment, "uv");
    return has_uv || python->made_by_uv ? INSTALLER_UV : INSTALLER_PIP;
}

static const char *found_conda(const struct plan *plan)
{
    const char *program = environment_nonempty(plan->environment, "CONDA_EXE");
    program = program ? program : environment_nonempty(plan->environment, "MAMBA_EXE");
    names usual = names_words(plan->machine->arena, "conda mamba micromamba");
    vec_each (name, usual)
        if (!program && find_program(plan->machine->fs, plan->environment, *name))
            program = *name;
    return program;
}

bool has_conda(const struct plan *plan)
{
    return found_conda(plan);
}

const char *conda_program(const struct plan *plan)
{
    return has_conda(plan) ? found_conda(plan) : plan->python && plan->python->conda ? "conda" : "micromamba";
}

const char *lasting_python(const struct plan *plan)
{
    const struct python *python = plan->python;
    const char *below = path_below(python->executable, python->prefix);
    return below ? path_join(plan->machine->arena, python->lasting_prefix, below) : python->executable;
}

names installer_command(const struct plan *plan, enum installer installer, const char *verb)
{
    struct arena *arena = plan->machine->arena;
    const struct python *python = plan->python;
    const char *executable = lasting_python(plan);
    names command = names_of(arena, installer == INSTALLER_PIP  ? executable
                                    : installer == INSTALLER_UV ? "uv"
                                                                : conda_program(plan));
    add_words(plan, &command, installer == INSTALLER_PIP ? "-m pip" : installer == INSTALLER_UV ? "pip" : "");
    add_words(plan, &command, verb);
    if (installer != INSTALLER_PIP) {
        vec_push(arena, &command, installer == INSTALLER_UV ? "--python" : "-p");
        vec_push(arena, &command, installer == INSTALLER_UV ? executable : python->prefix);
    }
    return command;
}

names removal_command(const struct plan *plan, enum installer installer)
{
    return installer_command(plan, installer,
                             installer == INSTALLER_CONDA ? "remove"
                             : installer == INSTALLER_PIP ? "uninstall -y"
                                                          : "uninstall");
}

static bool lacks_pip(const struct plan *plan)
{
    const struct python *python = plan->python;
    return (python->virtual_environment || python->conda) && !packages_named(plan->packages->python, "pip") &&
           !finder_find(python, python->path, str_of("pip")).kind && has_file(plan, python->stdlib, "ensurepip");
}

struct installation *installation_by(const struct plan *plan, enum installer installer, names command)
{
    struct installation *installation = arena_new(plan->machine->arena, struct installation);
    installation->installer = installer;
    if (installer == INSTALLER_PIP && lacks_pip(plan)) {
        names first = names_of(plan->machine->arena, lasting_python(plan));
        add_words(plan, &first, "-m ensurepip");
        vec_push(plan->machine->arena, &installation->steps, first);
    }
    vec_push(plan->machine->arena, &installation->steps, command);
    return installation;
}

struct installation *installation_beside(const struct plan *plan, const char *name, names packages)
{
    struct machine *machine = plan->machine;
    const char *folder =
        plan->python && plan->python->virtual_environment
            ? text_format(machine->arena, "%s-%s", plan->python->prefix, name)
            : text_format(machine->arena, "%s/%s", machine->home ? machine->home : machine->fs->cwd, name);
    const char *untaken = folder;
    for (unsigned number = 2; fs_exists(machine->fs, untaken); number++)
        untaken = text_format(machine->arena, "%s-%u", folder, number);
    names command = names_of(machine->arena, conda_program(plan));
    add_words(plan, &command, "create -p");
    vec_push(machine->arena, &command, untaken);
    add_words(plan, &command, "-c conda-forge");
    names_extend(machine->arena, &command, packages);
    struct installation *installation = installation_by(plan, INSTALLER_CONDA, command);
    installation->new_folder = untaken;
    return installation;
}

struct installation *installation_in_place_of(const struct plan *plan, struct installation *installation,
                                              const struct package *old)
{
    struct arena *arena = plan->machine->arena;
    struct project project = project_of(plan);
    names removal = project.kind
                        ? project_command(plan, project, project.kind == PROJECT_PIXI ? "remove --pypi" : "remove")
                        : removal_command(plan, installation->installer);
    if (installation->by_hand && !project.kind)
        return installation;
    vec_push(arena, &removal, old->name);
    installation->removals = names_of(arena, old->key);
    vec_push(arena, &installation->steps, removal);
    size_t at = project.kind ? 0 : installation->steps.len - 2;
    memmove(installation->steps.items + at + 1, installation->steps.items + at,
            (installation->steps.len - 1 - at) * sizeof(names));
    installation->steps.items[at] = removal;
    return installation;
}

static bool is_managed(const struct plan *plan)
{
    const struct python *python = plan->python;
    return !python->virtual_environment && !python->conda && has_file(plan, python->stdlib, "EXTERNALLY-MANAGED");
}

/* pip refuses to change a Python that the distribution manages, and overriding that can break the system. */
static struct installation *into_new_environment(const struct plan *plan, names arguments)
{
    struct arena *arena = plan->machine->arena;
    const char *cwd = plan->machine->fs->cwd,
               *folder = path_join(arena, cwd, has_file(plan, cwd, ".venv") ? ".venv-system" : ".venv");
    names create = names_of(arena, plan->python->executable);
    /* It must see the package that has the need. */
    add_words(plan, &create, "-m venv --system-site-packages");
    vec_push(arena, &create, folder);
    struct installation *installation = installation_by(plan, INSTALLER_PIP, create);
    names command = names_of(arena, path_join(arena, folder, "bin/python")), activate = names_of(arena, ".");
    add_words(plan, &command, "-m pip install");
    names_extend(arena, &command, arguments);
    vec_push(arena, &activate, path_join(arena, folder, "bin/activate"));
    vec_push(arena, &installation->steps, command);
    vec_push(arena, &installation->steps, activate);
    installation->by_hand = true;
    return installation;
}

/* As `-c` takes it. NULL if it is not known, or its address may hold a credential. */
static const char *channel_of(const struct plan *plan, const struct package *package)
{
    struct arena *arena = plan->machine->arena;
    struct str rest = str_after(str_after(fs_text(plan->machine->fs, package->record), "\"channel\""), "\"");
    const char *channel = text_copy(arena, str_cut(&rest, '"'));
    if (text_eq(path_name(channel), "noarch") || text_starts(path_name(channel), "linux-") ||
        text_starts(path_name(channel), "osx-") || text_starts(path_name(channel), "win-"))
        channel = path_folder(arena, channel);
    if (text_eq(path_name(channel), "conda-forge") || text_ends(channel, "pkgs/main"))
        return text_ends(channel, "main") ? "defaults" : "conda-forge";
    return is_name_char(*channel) && !text_has(channel, "/t/") &&
                   (!text_has(channel, "://") || url_may_be_shown(channel))
               ? channel
               : NULL;
}

/* Each package stays with its channel. What is new comes from conda-forge, whose names our tables hold. */
static void add_channels(const struct plan *plan, names *command, names specs)
{
    struct arena *arena = plan->machine->arena;
    names channels = {0};
    vec_each (spec, specs) {
        const char *name = text_copy(arena, (struct str){*spec, strcspn(*spec, "=<>![ ")});
        const struct package *package = packages_named(plan->packages->conda, package_key(arena, name));
        const char *channel = package ? channel_of(plan, package) : NULL;
        names_add_once(arena, &channels, channel ? channel : "conda-forge");
    }
    /* Other channels hold only their own packages, and stand on the one that Python came from. */
    const struct package *python = packages_named(plan->packages->conda, "python");
    if (python && channel_of(plan, python))
        names_add_once(arena, &channels, channel_of(plan, python));
    vec_each (channel, channels) {
        vec_push(arena, command, "-c");
        vec_push(arena, command, *channel);
    }
}

struct installation *installation_of(const struct plan *plan, enum installer installer, names requirements,
                                     const char *index)
{
    struct project project = project_of(plan);
    if (project.kind)
        return project_addition(plan, project, installer, requirements, index);
    names command = installer_command(plan, installer, "install"), arguments = {0};
    if (installer == INSTALLER_CONDA)
        add_channels(plan, &command, requirements);
    names_extend(plan->machine->arena, &arguments, requirements);
    if (index)
        add_words(plan, &arguments, text_format(plan->machine->arena, "--index-url %s", index));
    names_extend(plan->machine->arena, &command, arguments);
    struct installation *installation =
        is_managed(plan) ? into_new_environment(plan, arguments) : installation_by(plan, installer, command);
    installation->requirements = requirements;
    installation->index = index;
    return installation;
}

/* conda's name may be another, and the distribution's own may be that of a C library. */
static const struct package *as_conda_knows(const struct plan *plan, const struct package *package)
{
    const struct package *known = package->build ? package : packages_holder(plan->packages, (struct package *)package);
    if (!known || !known->build)
        known = packages_owner(plan->packages, path_join(plan->machine->arena, package->record, "METADATA"));
    if (!known || !known->build)
        known = packages_named(plan->packages->conda, package->key);
    return known ? known : package;
}

static struct installation *again_by_pixi(const struct plan *plan, const struct package *package)
{
    names command = project_command(plan, project_of(plan), "reinstall");
    add_words(plan, &command, "-e");
    vec_push(plan->machine->arena, &command, path_name(plan->python->lasting_prefix));
    vec_push(plan->machine->arena, &command,
             installer_of(plan, package) == INSTALLER_CONDA ? as_conda_knows(plan, package)->name : package->name);
    struct installation *installation = installation_by(plan, INSTALLER_CONDA, command);
    installation->by_hand = true;
    return installation;
}

/* What to give pip for a package that was installed from a folder, a repository or an address (PEP 610). */
static names direct_source(const struct plan *plan, const struct package *package)
{
    struct arena *arena = plan->machine->arena;
    struct json_object *origin =
        json_read(fs_text(plan->machine->fs, path_join(arena, package->record, "direct_url.json")));
    struct json_object *repository = json_member(origin, "vcs_info");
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
    return installer_of(plan, package) == INSTALLER_CONDA ||
           (text_ends(package->record, ".dist-info") && !direct_source(plan, package).len);
}

const char *reinstall_summary(const struct plan *plan, const struct package *package, const char *summary)
{
    struct arena *arena = plan->machine->arena;
    bool private_build = installer_of(plan, package) != INSTALLER_CONDA && is_from_index(plan, package) &&
                         strchr(package->version, '+') && !own_index(plan->machine, package->key, package->version);
    return private_build
               ? text_format(arena,
                             "%s; PyPI has no such build, so add the --index-url or --find-links that it came from",
                             summary)
               : summary;
}

/* An address that may hold a credential is not printed: the command reads it from where pip keeps it. */
static names with_address_filled_in(const struct plan *plan, const struct package *package, names command)
{
    struct arena *arena = plan->machine->arena;
    if (!text_has(vec_last(command), WITHHELD_ADDRESS))
        return command;
    names wrapped = names_of(arena, lasting_python(plan));
    add_words(plan, &wrapped, "-Ic");
    vec_push(arena, &wrapped,
             "import json, subprocess, sys; url = json.load(open(sys.argv[1]))[\"url\"]; "
             "exit(subprocess.call([word.replace(\"" WITHHELD_ADDRESS "\", url) for word in sys.argv[2:]]))");
    vec_push(arena, &wrapped, path_join(arena, package->record, "direct_url.json"));
    names_extend(arena, &wrapped, command);
    return wrapped;
}

struct installation *installation_again(const struct plan *plan, const struct package *package,
                                        const struct package *remove_first, const char *options)
{
    struct arena *arena = plan->machine->arena;
    if (project_of(plan).kind == PROJECT_PIXI && !remove_first && !options)
        return again_by_pixi(plan, package);
    enum installer installer = installer_of(plan, package);
    names command = installer_command(plan, installer, "install"),
          requirements = names_of(arena, text_format(arena, "%s==%s", package->name, package->version));
    const char *index = own_index(plan->machine, package->key, package->version);
    if (installer == INSTALLER_CONDA) {
        package = as_conda_knows(plan, package);
        add_channels(plan, &command, names_of(arena, package->name));
        vec_push(arena, &command, "--force-reinstall");
        vec_push(arena, &command,
                 text_format(arena, "%s=%s%s%s", package->name, package->version, package->build ? "=" : "",
                             package->build ? package->build : ""));
    } else {
        add_words(plan, &command,
                  installer == INSTALLER_UV ? "--reinstall --no-deps --no-cache"
                                            : "--force-reinstall --no-deps --no-cache-dir");
        /* Only the user's own folder is touched, where the package already is. */
        if (installer == INSTALLER_PIP && is_managed(plan) && text_eq(package->folder, plan->python->user_site))
            add_words(plan, &command, "--user --break-system-packages");
        add_words(plan, &command, options ? options : "");
        names source = direct_source(plan, package);
        names_extend(arena, &command, source.len ? source : requirements);
        add_words(plan, &command, index && !source.len ? text_format(arena, "--index-url %s", index) : "");
        command = with_address_filled_in(plan, package, command);
    }
    if (is_managed(plan) && !text_eq(package->folder, plan->python->user_site)) {
        names arguments = names_words(arena, "--ignore-installed --no-deps");
        names_extend(arena, &arguments, requirements);
        add_words(plan, &arguments, index ? text_format(arena, "--index-url %s", index) : "");
        return into_new_environment(plan, arguments);
    }
    enum installer remover = remove_first ? installer_of(plan, remove_first) : installer;
    names removal = removal_command(plan, remover);
    if (remove_first)
        vec_push(arena, &removal, remove_first->name);
    struct installation *installation = installation_by(plan, installer, remove_first ? removal : command);
    if (remove_first)
        vec_push(arena, &installation->steps, command);
    installation->requirements = requirements;
    installation->removals = remove_first ? names_of(arena, remove_first->key) : (names){0};
    installation->index = index;
    installation->repaired = package;
    /* One change has one installer. */
    installation->by_hand = !is_from_index(plan, package) || remover != installer || is_managed(plan);
    return installation;
}

static struct installation *later_than(const struct plan *plan, const struct package *package,
                                       const struct package *held, const char *limit)
{
    struct arena *arena = plan->machine->arena;
    enum installer installer = installer_of(plan, package);
    const char *name = installer == INSTALLER_CONDA ? as_conda_knows(plan, package)->name : package->name;
    names requirements =
        names_of(arena, text_format(arena, "%s>%s%s", name, release_public(arena, package->version), limit));
    if (held && installer_of(plan, held) == installer)
        vec_push(arena, &requirements, text_format(arena, "%s==%s", held->name, held->version));
    struct installation *installation = installation_of(plan, installer, requirements, NULL);
    installation->by_hand |= !is_from_index(plan, package);
    return installation;
}

struct installation *installation_later(const struct plan *plan, const struct package *package,
                                        const struct package *held)
{
    struct installation *installation = later_than(plan, package, held, "");
    installation->narrower = later_than(
        plan, package, held, text_format(plan->machine->arena, ",<%ld", version_field(package->version, 0) + 1));
    return installation;
}
