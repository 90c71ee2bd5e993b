#include "install/compiling.h"

#include "host/thread.h"

#include <stdlib.h>

/* Where the memory is not known. A compiler that is killed for lack of it tells nobody why. */
enum { USUAL_GIGABYTES = 16, KILOBYTES_IN_GIGABYTE = 1 << 20 };

/* A container or a job may be allowed less than the machine has. */
static double usable_gigabytes(struct fs *fs)
{
    struct str total = str_take(str_after(fs_text(fs, "/proc/meminfo"), "MemTotal:"), 32),
               limit = str_take(fs_text(fs, "/sys/fs/cgroup/memory.max"), 32);
    double machine = total.len ? strtod(text_copy(fs->arena, total), NULL) / KILOBYTES_IN_GIGABYTE : USUAL_GIGABYTES,
           allowed = strtod(text_copy(fs->arena, limit), NULL) / KILOBYTES_IN_GIGABYTE / 1024;
    return allowed > 0 && allowed < machine ? allowed : machine;
}

names compiling_bindings(const struct plan *plan, const struct framework *framework, names bindings)
{
    struct arena *arena = plan->machine->arena;
    const struct source_build *source = package_source(plan, framework, bindings);
    double fitting = usable_gigabytes(plan->machine->fs) /
                     (source && source->gigabytes_per_job >= 1 ? source->gigabytes_per_job : 1);
    size_t jobs = fitting >= (double)thread_capacity() ? thread_capacity() : fitting >= 1 ? (size_t)fitting : 1;
    names all = names_of(arena, text_format(arena, "jobs=%zu", jobs));
    names_extend(arena, &all, bindings);
    return all;
}

/* A wheel that was cached for another framework, or without GPU support, must not serve. */
static names install_command(const struct plan *plan, const struct source_build *source, names requirements,
                             bool replaces)
{
    struct arena *arena = plan->machine->arena;
    names command = wheel_install_command(plan);
    names_extend(arena, &command,
                 names_words(arena, replaces ? "--force-reinstall --no-deps --no-cache-dir" : "--no-cache-dir"));
    if (!source->isolation)
        vec_push(arena, &command, "--no-build-isolation");
    vec_each (setting, source->settings)
        vec_push(arena, &command, text_format(arena, "--config-settings=%s", *setting));
    vec_each (requirement, requirements)
        if (requirement_key(arena, *requirement) && !text_has(*requirement, "://"))
            vec_push(arena, &command, text_format(arena, "--no-binary=%s", requirement_key(arena, *requirement)));
    names_extend(arena, &command, requirements);
    return command;
}

names compiling_commands(const struct plan *plan, const struct source_build *source, names requirements, bool replaces)
{
    struct arena *arena = plan->machine->arena;
    names lacking = {0}, commands = {0};
    vec_each (text, source->requires) {
        struct requirement wanted;
        const struct package *package =
            requirement_parse(arena, *text, &wanted) ? packages_named(plan->packages->python, wanted.key) : NULL;
        if (!package || !requirement_allows(arena, &wanted, package->version))
            vec_push(arena, &lacking, *text);
    }
    if (lacking.len)
        commands = installation_commands(plan, installation_of_wheels(plan, lacking, NULL));
    vec_each (variable, source->variables) {
        struct str value = str_of(*variable), name = str_cut(&value, '=');
        vec_push(arena, &commands, shell_set(plan, text_copy(arena, name), text_copy(arena, value)));
    }
    vec_push(arena, &commands,
             shell_line(plan, install_command(plan, source, source->url ? names_of(arena, source->url) : requirements,
                                              replaces)));
    return commands;
}
