/* The commands of pip and uv for an order. */
#include "install/backend.h"
#include "install/requirements_file.h"
#include "launch/privacy.h"
#include "python/finder.h"

static bool has_file(const struct plan *plan, const char *directory, const char *name)
{
    return fs_exists(plan->machine->fs, path_join(plan->machine->arena, directory, name));
}

names wheel_install_command(const struct plan *plan)
{
    return wheel_tool_of(plan)->command(plan, "install");
}

const char *wheel_install_line(const struct plan *plan, const char *arguments)
{
    names command = wheel_install_command(plan);
    names_extend(plan->machine->arena, &command, option_words(plan->machine->arena, arguments));
    return shell_line(plan, command);
}

bool is_externally_managed(const struct plan *plan)
{
    const struct python *python = plan->python;
    return !python->virtual_environment && !python->conda && has_file(plan, python->stdlib, "EXTERNALLY-MANAGED");
}

/* A reinstall in the user's own site directory touches nothing of the distribution's. */
bool order_needs_own_environment(const struct plan *plan, const struct order *order)
{
    if (order->new_conda_environment || !is_externally_managed(plan))
        return false;
    vec_each (key, order->reinstalls) {
        const struct package *package = packages_named(plan->packages->python, *key);
        if (!package || !text_eq(package->directory, plan->python->user_site))
            return true;
    }
    return order->requirements.len;
}

static bool lacks_pip(const struct plan *plan)
{
    const struct python *python = plan->python;
    return (python->virtual_environment || python->conda) && !packages_named(plan->packages->python, "pip") &&
           !finder_find(python, python->path, str_of("pip")).kind && has_file(plan, python->stdlib, "ensurepip");
}

/*
 * A package's own page of links leaves every other package to the configured indexes. Some builds need further packages
 * from their index, whose names only resolving can tell: there the whole index is added to the configured ones.
 */
static void add_index(const struct plan *plan, const struct order *order, const char *extra_index_option,
                      names *command)
{
    struct arena *arena = plan->machine->arena;
    const char *index = order_index(plan, order);
    const char *variant = index ? path_name(index) : "";
    if (index && !index_is_page(index) && !text_eq(variant, "cpu") && !text_starts(variant, "cu")) {
        vec_push(arena, command, extra_index_option);
        vec_push(arena, command, index);
        return;
    }
    names served = order_served(plan, order, index);
    vec_each (key, served) {
        if (names_has(command, index_page(arena, index, *key)))
            continue;
        vec_push(arena, command, "--find-links");
        vec_push(arena, command, index_page(arena, index, *key));
    }
}

/* An option's value may be an address with a password, which the user's own file holds. */
static void add_options(struct arena *arena, const struct order *order, names *command)
{
    vec_each (line, order->options) {
        names words = option_words(arena, *line);
        vec_each (word, words)
            vec_push(arena, command, text_has(*word, "://") && !url_may_be_shown(*word) ? "ADDRESS" : *word);
    }
}

static void add_requirements(struct arena *arena, const struct order *order, names *command)
{
    vec_each (text, order->requirements) {
        struct requirement wanted;
        bool named = requirement_parse(arena, *text, &wanted);
        const char *url = named ? wanted.url : text_has(*text, "://") ? *text : NULL;
        vec_push(arena, command,
                 !url || url_may_be_shown(url) || (order->site && text_starts(url, order->site)) ? *text
                 : named ? text_format(arena, "%s @ ADDRESS", wanted.name)
                         : "ADDRESS");
    }
}

/* pip refuses to change a Python that the distribution manages, and overriding that can break the system. */
static argv_list into_new_environment(const struct plan *plan, const struct order *order)
{
    struct arena *arena = plan->machine->arena;
    const char *cwd = plan->machine->fs->cwd,
               *directory = path_join(arena, cwd, has_file(plan, cwd, ".venv") ? ".venv-system" : ".venv");
    names create = names_of(arena, plan->python->executable),
          install = names_of(arena, path_join(arena, directory, "bin/python")), activate = names_of(arena, ".");
    /* It must see the package that has the need. */
    command_add(arena, &create, "-m venv --system-site-packages");
    vec_push(arena, &create, directory);
    command_add(arena, &install,
                order->reinstalls.len ? "-m pip install --ignore-installed --no-deps" : "-m pip install");
    add_requirements(arena, order, &install);
    vec_each (key, order->reinstalls) {
        const struct package *package = package_of_order_key(plan, *key);
        if (package)
            vec_push(arena, &install, text_format(arena, "%s==%s", package->name, package->version));
    }
    add_index(plan, order, pip_tool.extra_index_option, &install);
    vec_push(arena, &activate, path_join(arena, directory, "bin/activate"));
    argv_list steps = {0};
    vec_push(arena, &steps, create);
    vec_push(arena, &steps, install);
    vec_push(arena, &steps, activate);
    return steps;
}

/* An address that may hold a credential is not printed: the command reads it from where pip keeps it. */
static names with_address_filled_in(const struct plan *plan, const struct package *package, names command)
{
    struct arena *arena = plan->machine->arena;
    if (!text_has(vec_last(command), WITHHELD_ADDRESS))
        return command;
    names wrapped = names_of(arena, lasting_python(plan));
    vec_push(arena, &wrapped, "-Ic");
    vec_push(arena, &wrapped,
             python_snippet(plan, "import json, subprocess, sys; url = json.load(open(sys.argv[1]))['url']; "
                                  "exit(subprocess.call([word.replace('" WITHHELD_ADDRESS
                                  "', url) for word in sys.argv[2:]]))"));
    vec_push(arena, &wrapped, path_join(arena, package->record, "direct_url.json"));
    names_extend(arena, &wrapped, command);
    return wrapped;
}

static names reinstall_command(const struct plan *plan, const struct order *order, const struct package *package)
{
    struct arena *arena = plan->machine->arena;
    const struct wheel_tool *tool = wheel_tool_of(plan);
    names command = tool->command(plan, "install"), source = direct_source(plan, package);
    command_add(arena, &command, tool->reinstall_options);
    command_add(arena, &command,
                tool == &pip_tool && is_externally_managed(plan) ? "--user --break-system-packages" : "");
    add_options(arena, order, &command);
    if (source.len) {
        names_extend(arena, &command, source);
        return with_address_filled_in(plan, package, command);
    }
    vec_push(arena, &command, text_format(arena, "%s==%s", package->name, package->version));
    add_index(plan,
              &(struct order){.reinstalls = names_of(arena, package->key), .index = order->site ? order->index : NULL},
              tool->extra_index_option, &command);
    return command;
}

argv_list wheels_render(const struct plan *plan, const struct order *order)
{
    struct arena *arena = plan->machine->arena;
    const struct wheel_tool *tool = wheel_tool_of(plan);
    argv_list steps = {0};
    if (order_needs_own_environment(plan, order))
        return into_new_environment(plan, order);
    if (tool == &pip_tool && lacks_pip(plan) && order->removals.len + order->requirements.len + order->reinstalls.len) {
        vec_push(arena, &steps, names_of(arena, lasting_python(plan)));
        command_add(arena, &vec_last(steps), "-m ensurepip");
    }
    if (order->removals.len) {
        vec_push(arena, &steps, tool->command(plan, tool->uninstall));
        names_extend(arena, &vec_last(steps), order->removals);
    }
    struct requirement wanted;
    if (order_names_build_by_index(plan, order, &wanted)) {
        vec_push(arena, &steps, tool->command(plan, "install"));
        command_add(arena, &vec_last(steps), tool->reinstall_options);
        vec_push(arena, &vec_last(steps), requirement_bounds(arena, &wanted));
        vec_push(arena, &vec_last(steps), tool->only_index_option);
        vec_push(arena, &vec_last(steps), order->index);
    }
    if (order->requirements.len) {
        vec_push(arena, &steps, tool->command(plan, "install"));
        add_options(arena, order, &vec_last(steps));
        add_requirements(arena, order, &vec_last(steps));
        add_index(plan, order, tool->extra_index_option, &vec_last(steps));
    }
    vec_each (key, order->reinstalls)
        if (package_of_order_key(plan, *key))
            vec_push(arena, &steps, reinstall_command(plan, order, package_of_order_key(plan, *key)));
    return steps;
}
