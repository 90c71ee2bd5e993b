/* Making a fix. The order of writes leaves a working interpreter after each. */
#include "base/table.h"
#include "host/change.h"
#include "remedy/journal.h"

static const char *record(struct journal *journal, struct change change)
{
    change.fix = journal->fix;
    change.prefix = journal->plan->python->prefix;
    vec_push(journal->arena, &journal->changes, change);
    return journal_save(journal);
}

static const char *about(const struct journal *journal, const char *path, const char *problem)
{
    return problem ? text_format(journal->arena, "cannot write %s: %s", path, problem) : NULL;
}

static const char *make_folders(struct journal *journal, const char *path)
{
    struct file_status status;
    if (!os_status(path, &status) || !path[1])
        return NULL;
    const char *problem = make_folders(journal, path_folder(journal->arena, path));
    struct change change = {
        .kind = CHANGE_FOLDER, .fix = journal->fix, .prefix = journal->plan->python->prefix, .path = path};
    if (problem)
        return problem;
    if (strlen(path) > strlen(journal->folder)) {
        problem = record(journal, change);
    } else {
        vec_push(journal->arena, &journal->changes, change);
        const char *mark = journal_mark(journal);
        problem = mark ? about(journal, path, os_make_folder(mark)) : NULL;
    }
    return problem ? problem : about(journal, path, os_make_folder(path));
}

static const char *write_file(struct journal *journal, const char *name, const char *text)
{
    const char *path = path_join(journal->arena, journal->folder, name), *before = journal_read_file(journal, path),
               *ours = NULL;
    vec_each (change, journal->changes)
        ours = change->kind == CHANGE_FILE && text_eq(change->path, path) ? change->after : ours;
    if (text_eq(before, text))
        return NULL;
    if (before && !text_eq(before, ours))
        return text_format(journal->arena, "%s has been changed since whyload wrote it; move it away first", path);
    const char *problem =
        record(journal, (struct change){.kind = CHANGE_FILE, .path = path, .before = before, .after = text});
    return problem ? problem : about(journal, path, os_write(journal->arena, path, str_of(text)));
}

static const char *make_link(struct journal *journal, const char *path, const char *target)
{
    const char *before = os_link_target(journal->arena, path),
               *problem = make_folders(journal, path_folder(journal->arena, path));
    problem = problem ? problem
                      : record(journal,
                               (struct change){.kind = CHANGE_LINK, .path = path, .before = before, .after = target});
    problem = problem || !before ? problem : os_remove(path);
    return problem ? problem : about(journal, path, os_make_link(path, target));
}

/* Python tells stale bytecode by the source's size and its time in seconds, which two quick fixes may share. */
void forget_bytecode(const struct journal *journal)
{
    const char *cache = path_join(journal->arena, journal->folder, "__pycache__");
    os_entries entries = {0};
    os_list(journal->arena, cache, FS_FOLDER_LIMIT, &entries);
    vec_each (entry, entries)
        if (text_starts(entry->name, PINS_MODULE "."))
            os_remove(path_join(journal->arena, cache, entry->name));
    os_remove(path_join(journal->arena, journal->folder, PINS_MODULE ".pyc"));
}

static const char *module_text(const struct journal *journal, const struct pin *pin)
{
    pin_list pins = {0};
    vec_each (old, journal->plan->pins)
        vec_push(journal->arena, &pins, *old);
    vec_push(journal->arena, &pins, *pin);
    struct str program = str_of(embedded_text("python/pins")), rest = str_find(program, "\nSTORED = ");
    return text_format(journal->arena, "%.*s\nSTORED = %s%s", (int)(program.len - rest.len), program.ptr,
                       pins_literal(journal->arena, pins), strchr(rest.ptr + 1, '\n'));
}

/* Compiling the module takes milliseconds, at every start if PYTHONDONTWRITEBYTECODE is set, as in many images. */
static void write_bytecode(const struct journal *journal)
{
    struct program program = {.arguments = names_of(journal->arena, journal->plan->python->executable),
                              .environment = os_environment(journal->arena),
                              .folder = journal->folder,
                              .seconds = 60};
    names_extend(journal->arena, &program.arguments, names_words(journal->arena, "-B -E -S -c"));
    vec_push(journal->arena, &program.arguments,
             "import sys; del sys.path[0]; import py_compile; py_compile.compile('" PINS_MODULE ".py')");
    os_run(journal->arena, &program);
}

const char *apply_pin(struct journal *journal, const struct pin *pin)
{
    const char *problem = make_folders(journal, journal->folder);
    vec_each (link, pin->links)
        problem =
            problem ? problem : make_link(journal, path_join(journal->arena, pin->cuda_data, link->name), link->target);
    if (python_at_least(journal->plan->python, "3"))
        problem = problem ? problem : make_folders(journal, path_join(journal->arena, journal->folder, "__pycache__"));
    problem = problem ? problem : write_file(journal, PINS_MODULE ".py", module_text(journal, pin));
    forget_bytecode(journal);
    if (!problem)
        write_bytecode(journal);
    return problem ? problem : write_file(journal, PINS_STARTER, "import " PINS_MODULE "\n");
}

names installed_packages(const struct plan *plan, enum installer installer)
{
    struct arena *arena = plan->machine->arena;
    struct fs *fs = fs_open(arena, "", "/");
    names found = {0},
          folders = installer == INSTALLER_CONDA ? names_of(arena, plan->python->prefix) : plan->python->site_folders;
    vec_each (folder, folders) {
        package_list packages =
            installer == INSTALLER_CONDA ? packages_in_conda(fs, *folder) : packages_in_site(fs, *folder);
        vec_each (package, packages)
            vec_push(arena, &found,
                     (*package)->build
                         ? text_format(arena, "%s=%s=%s", (*package)->name, (*package)->version, (*package)->build)
                         : text_format(arena, "%s==%s", (*package)->key, (*package)->version));
    }
    return found;
}

const char *run_installer(const struct plan *plan, names command, bool is_conda)
{
    struct arena *arena = plan->machine->arena;
    struct program program = {.environment = os_environment(arena), .streams = STREAMS_SHOWN};
    names_extend(arena, &program.arguments, command);
    if (is_conda)
        vec_push(arena, &program.arguments, "-y");
    struct ending ending = os_run(arena, &program);
    if (ending.problem)
        return text_format(arena, "%s cannot be started: %s", command.items[0], ending.problem);
    return ending.status ? text_format(arena, "%s failed with status %d", quote_command(arena, SHELL_POSIX, command),
                                       ending.status)
                         : NULL;
}

const char *apply_installation(struct journal *journal, const struct installation *installation)
{
    const struct plan *plan = journal->plan;
    struct change change = {
        .kind = CHANGE_PACKAGES, .path = plan->python->prefix, .installer = installation->installer};
    if (installation->new_folder)
        change = (struct change){.kind = CHANGE_ENVIRONMENT,
                                 .path = installation->new_folder,
                                 .after = installation->steps.items[0].items[0]};
    else
        change.removed = installed_packages(plan, installation->installer);
    const char *problem = make_folders(journal, journal->folder);
    problem = problem ? problem : record(journal, change);
    vec_each (step, installation->steps)
        problem = problem ? problem : run_installer(plan, *step, installation->installer == INSTALLER_CONDA);
    if (problem || installation->new_folder)
        return problem;
    vec_last(journal->changes).added = installed_packages(plan, installation->installer);
    return journal_save(journal);
}
