/* From the user's choice to what every command works with: the machine and the launcher. */
#include "engine/engine.h"
#include "host/container/container.h"

bool engine_refuse(struct engine *e, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    e->problem = text_vformat(e->arena, format, args);
    va_end(args);
    return false;
}

void engine_notice(struct engine *e, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = text_vformat(e->arena, format, args);
    va_end(args);
    if (!names_has(&e->said, text))
        e->listener.notice(e->arena, text);
    names_add_once(e->arena, &e->said, text);
}

const char *engine_python(const struct engine *e)
{
    return e->choice.python ? e->choice.python : e->launch.python;
}

static struct fs *open_files(struct engine *e)
{
    const struct machine_choice *o = &e->choice;
    bool shares_directory = !o->root || (e->container && e->container->kind == CONTAINER_APPTAINER);
    struct fs *fs = fs_open(e->arena, e->source, shares_directory ? e->here->cwd : "/");
    if (o->root && !fs->windows && o->python && python_is_for_windows(fs, o->python))
        fs = fs_open_windows(e->arena, fs->source, "/");
    if (o->cwd && !fs_is_directory(fs, o->cwd))
        return NULL;
    fs->cwd = o->cwd ? fs_real(fs, o->cwd) : fs->cwd;
    return fs;
}

static void enter_directory(struct engine *e, struct fs *fs)
{
    if (e->launch.cwd && (!e->choice.cwd || e->launch.job) && fs_is_directory(fs, e->launch.cwd))
        fs->cwd = fs_real(fs, e->launch.cwd);
}

static void open_machine(struct engine *e, struct fs *fs, struct assumed_hardware assumed)
{
    enter_directory(e, fs);
    if (e->machine && e->machine->fs != fs)
        fs->earlier = e->machine->fs;
    e->machine = machine_open(fs, &e->launch);
    e->machine->host = e->host;
    engine_assume(e, assumed);
}

/* Earlier verdicts keep the directory that they were given in. */
void engine_enter(struct engine *e, const struct launch *launch, struct assumed_hardware assumed)
{
    struct fs *fs = e->machine->fs;
    e->launch = *launch;
    if (launch->cwd && !text_eq(fs_real(fs, launch->cwd), fs->cwd))
        e->launch.request.fs = fs = fs_twin(e->arena, fs, NULL);
    open_machine(e, fs, assumed);
}

/* In an image, its own variables are the current ones. */
bool engine_refresh(struct engine *e)
{
    const struct machine_choice *o = &e->choice;
    struct fs *fs = open_files(e);
    if (!fs)
        return engine_refuse(e, "--cwd %s is not a directory", o->cwd);
    const char *problem, *source = o->job ? text_format(e->arena, "slurm:%s", o->job) : o->env_from;
    struct launch_request request = {fs, o->root ? NULL : e->own, o->assignments, e->container, e->own};
    if (e->container && launch_from(&request, "image", &e->launch, &problem)) {
        request.current = e->launch.environment;
        enter_directory(e, fs);
    }
    if ((source || !e->container) && !launch_from(&request,
                                                  source    ? source
                                                  : o->root ? "empty"
                                                            : "current",
                                                  &e->launch, &problem))
        return engine_refuse(e, "%s", problem);
    open_machine(e, fs, e->assumed);
    return true;
}

bool engine_open(struct engine *e, struct arena *arena, struct machine_choice choice, struct listener listener)
{
    const char *directory = os_working_directory(arena);
    *e = (struct engine){.arena = arena,
                         .listener = listener,
                         .choice = choice,
                         .own = environment_assign(arena, NULL, os_environment(arena)),
                         .source = source_directory(arena, "")};
    e->here = fs_open(arena, e->source, directory ? directory : "/");
    return (!choice.root || engine_open_root(e)) && engine_refresh(e) && engine_read_assumed(e);
}

void engine_close(struct engine *e)
{
    if (e->container)
        container_close(e->container);
}
