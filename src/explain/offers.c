/* The commands that would install the libraries that a log names. */
#include "explain/libraries.h"
#include "machine/system.h"

void order_add(struct order *order, names *list, const char *package)
{
    if (package)
        names_add_once(order->machine->arena, list, package);
}

static void offer(struct arena *arena, struct finding *finding, const char *summary, const char *command, names list)
{
    if (list.len)
        finding_offer(arena, finding, summary, text_format(arena, "%s %s", command, names_join(arena, list, " ")))
            ->needs_root = text_starts(command, "sudo");
}

static void offer_system(struct machine *machine, struct finding *finding, const char *summary, enum manager manager,
                         struct wanted_library wanted)
{
    const char *command = system_order(machine, manager, wanted).install;
    if (command)
        finding_offer(machine->arena, finding, summary, command)->needs_root = manager != MANAGER_BREW;
}

/* The log may come from any machine. */
void libraries_offer(const struct topic *topic, struct finding *finding, bool any_version)
{
    struct machine *machine = topic->machine;
    bool on_linux = topic_allows(topic, "linux");
    struct arena *arena = machine->arena;
    struct order order = vendor_order_for(machine, finding->libraries);
    struct wanted_library wanted = {.any_version = any_version};
    vec_each (name, finding->libraries) {
        if (text_ends(*name, ".dylib"))
            return;
        if (!vendor_order_library(&order, *name) && system_knows(machine, *name))
            vec_push(arena, &wanted.sonames, *name);
    }
    offer(arena, finding,
          text_format(arena, "if it is absent, install it with pip%s", order.pip_caveat ? order.pip_caveat : ""),
          "python -m pip install", order.pip);
    if (order.pip.len)
        vec_last(finding->fixes).installer_arguments = order.pip;
    vendor_offer_archive(&order, finding);
    if (on_linux) {
        offer_system(machine, finding, "on Debian or Ubuntu", MANAGER_APT, wanted);
        offer_system(machine, finding, "on Fedora or Red Hat", MANAGER_DNF, wanted);
    }
    names_extend(arena, &order.conda, system_conda_packages(machine, wanted));
    offer(arena, finding, "in a conda environment (no root)", "conda install -c conda-forge", order.conda);
    offer(arena, finding, text_format(arena, "for the whole system, from %s's repository", vendors[0]->name),
          "sudo apt-get install", on_linux ? order.apt : (names){0});
}
