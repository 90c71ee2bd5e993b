#include "cuda/machine.h"

struct machine *machine_open(struct fs *fs, const struct environment *environment)
{
    struct machine *machine = arena_new(fs->arena, struct machine);
    *machine = (struct machine){.arena = fs->arena,
                                .fs = fs,
                                .images = {.fs = fs},
                                .environment = environment,
                                .home = environment_nonempty(environment, "HOME")};
    return machine;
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
