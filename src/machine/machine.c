#include "machine/machine.h"

struct machine *machine_open(struct fs *fs, const struct launch *launch)
{
    struct machine *machine = arena_new(fs->arena, struct machine);
    *machine = (struct machine){.arena = fs->arena, .fs = fs, .images = {.fs = fs}, .assumed_from = "assumed"};
    machine->launch = launch ? *launch : (struct launch){.request = {.fs = fs}};
    machine->home = environment_nonempty(machine->launch.environment, "HOME");
    if (!machine->home)
        machine->home = launch_home(&machine->launch.request);
    return machine;
}

const struct launch *machine_terminal(struct machine *machine)
{
    const char *problem;
    if (text_eq(machine->launch.source, "terminal"))
        return &machine->launch;
    if (!machine->terminal) {
        machine->terminal = arena_new(machine->arena, struct launch);
        if (!machine->fs->windows && launch_home(&machine->launch.request))
            launch_from(&machine->launch.request, "terminal", machine->terminal, &problem);
    }
    return machine->terminal;
}

const table *machine_table(struct machine *machine, const char *name)
{
    table *rows = map_get(&machine->tables, str_of(name));
    if (!rows) {
        rows = arena_new(machine->arena, table);
        *rows = table_open(machine->arena, name);
        *map_at(machine->arena, &machine->tables, str_of(name)) = rows;
    }
    return rows;
}
