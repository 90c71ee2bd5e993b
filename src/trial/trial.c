#include "trial/trial.h"

#include "base/table.h"
#include "host/change.h"
#include "launch/privacy.h"

#include <stdlib.h>

static const char mark[] = "@whyload\t";

/* Gives the task that runs from here on, or NULL. */
static struct task *read_mark(struct arena *arena, struct trial *trial, struct str fields)
{
    struct str word = str_cut(&fields, '\t');
    size_t number = str_is(word, "object") ? SIZE_MAX : strtoul(text_copy(arena, str_cut(&fields, '\t')), NULL, 10);
    struct task *task = number < trial->tasks.len ? &trial->tasks.items[number] : NULL;
    if (str_is(word, "object"))
        vec_push(arena, &trial->objects, text_copy(arena, fields));
    if (!task || str_is(word, "start"))
        return task;
    task->state = str_is(word, "passed") ? TASK_PASSED : str_is(word, "failed") ? TASK_FAILED : TASK_NOT_RUN;
    task->error = task->state == TASK_FAILED ? text_copy(arena, str_trim(fields)) : NULL;
    return NULL;
}

static void read_report(const struct plan *plan, struct trial *trial, const struct ending *ending)
{
    struct arena *arena = plan->machine->arena;
    struct watch watch = {.arena = arena, .fs = plan->machine->fs}, unwatched = watch;
    struct buffer printed = {.arena = arena};
    /* With no report at all, the interpreter itself did not start. */
    bool begun = str_has(ending->output, mark);
    struct task *running = begun ? NULL : trial->tasks.items;
    for (struct str rest = ending->output, line; str_line(&rest, &line);) {
        if (str_starts(line, mark)) {
            running = read_mark(arena, trial, str_drop(line, strlen(mark)));
            printed = (struct buffer){.arena = arena};
        } else if (!watch_line(begun && running && task_is_import(running) ? &watch : &unwatched, line) && running &&
                   line.len) {
            buffer_add(&printed, line);
            buffer_put(&printed, '\n');
            running->output = (struct str){printed.ptr, printed.len};
        }
    }
    trial->seen = watch_finish(&watch, running);
    if (running) {
        running->state = ending->timed_out ? TASK_HUNG : TASK_CRASHED;
        running->error = ending->timed_out ? "no answer in time"
                         : ending->signal  ? os_signal_name(ending->signal)
                                           : text_format(arena, "exit status %d", ending->status);
    }
}

static names variables_to_redirect(const struct plan *plan, const struct environment *environment)
{
    struct machine *machine = plan->machine;
    names variables = list_of(machine->arena, "caches"), others = list_of(machine->arena, "caches-unless");
    names_extend(machine->arena, &variables, frameworks_test_variables(machine, false));
    vec_each (other, others) {
        struct str usual = str_of(*other);
        const char *name = text_copy(machine->arena, str_cut(&usual, '='));
        if (!environment_nonempty(environment, name) &&
            !(machine->home && fs_exists(machine->fs, path_join(machine->arena, machine->home, usual.ptr))))
            vec_push(machine->arena, &variables, name);
    }
    return variables;
}

/* Frameworks write caches and settings as they start; those go into a directory that is thrown away. */
static struct program program_for(const struct plan *plan, const struct trial *trial, const char *scratch,
                                  struct trial_setup setup)
{
    struct arena *arena = plan->machine->arena;
    const struct environment *environment = trial->environment;
    names caches = scratch ? variables_to_redirect(plan, environment) : (names){0};
    vec_each (name, caches)
        environment = environment_set(arena, environment, *name, setup.caches ? setup.caches : scratch);
    environment = environment_assign(arena, environment, list_of(arena, "trial"));
    environment = environment_assign(arena, environment, frameworks_test_variables(plan->machine, true));
    names staged = {0};
    vec_each (site, setup.staged)
        vec_push(arena, &staged, fs_spelt(plan->machine->fs, *site));
    environment =
        environment_set(arena, environment, "WHYLOAD_STAGED",
                        staged.len ? names_join(arena, staged, plan->machine->fs->windows ? ";" : ":") : NULL);
    environment = environment_set(arena, environment, "WHYLOAD_BYTECODE",
                                  setup.caches ? fs_spelt(plan->machine->fs, setup.caches) : NULL);
    if (!trial->title && plan_loader(plan)->kind == LOADER_GLIBC)
        environment =
            environment_set(arena, environment_set(arena, environment, "LD_DEBUG_OUTPUT", NULL), "LD_DEBUG", "files");
    for (size_t i = 0; i < trial->tasks.len; i++)
        if (trial->tasks.items[i].value)
            environment = environment_set(arena, environment, text_format(arena, "WHYLOAD_VALUE_%zu", i),
                                          trial->tasks.items[i].value);
    struct program program = {.arguments = names_of(arena, plan->python->executable),
                              .environment = environment_list(arena, environment),
                              .directory = trial->aloof && scratch ? scratch : plan->machine->fs->cwd,
                              .seconds = setup.seconds,
                              .heartbeat = mark};
    vec_push(arena, &program.arguments, "-c");
    vec_push(arena, &program.arguments, embedded_text("python/probe"));
    vec_push(arena, &program.arguments, embedded_text("python/observer"));
    vec_push(arena, &program.arguments, text_format(arena, "PATH %s", list_text(arena, "loading")));
    vec_each (target, plan->targets)
        if (target->kind == TARGET_SCRIPT)
            vec_push(arena, &program.arguments, target->name);
    vec_push(arena, &program.arguments, "--");
    vec_each (task, trial->tasks) {
        vec_push(arena, &program.arguments, task->kind);
        vec_push(arena, &program.arguments, task->what);
    }
    return program;
}

static void withhold_secrets(const struct plan *plan, struct trial *trial)
{
    struct arena *arena = plan->machine->arena;
    names known = {0};
    vec_each (package, plan->packages->python)
        vec_push(arena, &known, (*package)->key);
    vec_each (task, trial->tasks)
        vec_push(arena, &known, text_copy(arena, (struct str){task->what, strcspn(task->what, ". ")}));
    vec_each (task, trial->tasks)
        if (task->state == TASK_FAILED)
            task->error = privacy_withhold(&plan->machine->launch, known, task->error);
}

/* The simulation has the staged files where they will be, so the report must too. */
static struct str as_if_installed(const struct plan *plan, names staged, struct str output)
{
    struct arena *arena = plan->machine->arena;
    struct fs *fs = plan->machine->fs;
    if (!staged.len || !preload_rules_directory(plan->python))
        return output;
    struct buffer whole = {.arena = arena};
    for (size_t i = 0; i < output.len; i++)
        buffer_put(&whole, output.ptr[i] ? output.ptr[i] : ' ');
    const char *text = buffer_text(&whole);
    vec_each (site, staged)
        text = text_replace(arena, text, fs_spelt(fs, *site), fs_spelt(fs, preload_rules_directory(plan->python)));
    return str_of(text);
}

void trials_run_with(const struct plan *plan, trial_list trials, struct trial_setup setup)
{
    struct arena *arena = plan->machine->arena;
    bool held_here = os_hold_interrupts();
    const char *scratch = os_temporary_directory(arena);
    struct program *programs = arena_array(arena, struct program, trials.len);
    for (size_t i = 0; i < trials.len; i++)
        programs[i] = program_for(plan, &trials.items[i], scratch, setup);
    struct ending *ending = os_run_all(arena, programs, trials.len);
    os_remove_tree(arena, scratch);
    if (held_here)
        os_release_interrupts();
    vec_each (trial, trials) {
        trial->problem = os_interrupted() ? "interrupted"
                         : ending->problem
                             ? text_format(arena, "%s cannot be started: %s", plan->python->executable, ending->problem)
                             : NULL;
        ending->output = as_if_installed(plan, setup.staged, ending->output);
        read_report(plan, trial, ending++);
        withhold_secrets(plan, trial);
    }
}

void trials_run(const struct plan *plan, trial_list trials, unsigned seconds)
{
    trials_run_with(plan, trials, (struct trial_setup){.seconds = seconds});
}
