/* What the commands share: the machine, the launcher, and a check from end to end. */
#include "cli/cli.h"
#include "diagnose/launchers.h"
#include "remedy/remedy.h"

enum status session_refuse(struct session *s, const char *problem)
{
    print_problem(s->arena, "%s", problem);
    return STATUS_UNABLE;
}

static struct fs *open_files(struct session *s, const char **problem)
{
    const struct options *o = &s->options;
    const char *here = os_working_folder(s->arena);
    struct fs *fs = fs_open(s->arena, "", here ? here : "/");
    if (o->root) {
        *problem = text_format(s->arena, "--root %s is not a folder", o->root);
        if (!fs_is_folder(fs, o->root))
            return NULL;
        const char *root = fs_real(fs, o->root);
        fs = fs_open(s->arena, root[1] ? root : "/.", "/");
    }
    if (o->cwd) {
        *problem = text_format(s->arena, "--cwd %s is not a folder", o->cwd);
        if (!fs_is_folder(fs, o->cwd))
            return NULL;
        fs->cwd = fs_real(fs, o->cwd);
    }
    return fs;
}

bool session_refresh(struct session *s)
{
    const struct options *o = &s->options;
    const char *problem = NULL;
    struct fs *fs = open_files(s, &problem);
    if (!fs)
        return !session_refuse(s, problem);
    const struct environment *own = o->root ? NULL : environment_assign(s->arena, NULL, os_environment(s->arena));
    struct launch_request request = {.fs = fs, .current = own, .assignments = o->assignments};
    if (!launch_from(&request, o->env_from ? o->env_from : o->root ? "empty" : "current", &s->launch, &problem))
        return !session_refuse(s, problem);
    if (s->launch.cwd && !o->cwd && fs_is_folder(fs, s->launch.cwd))
        fs->cwd = fs_real(fs, s->launch.cwd);
    s->machine = machine_open(fs, &s->launch);
    s->machine->assumed_gpu = o->gpu;
    s->machine->assumed_driver = o->driver;
    s->printer.fs = fs;
    s->printer.home = s->machine->home;
    return true;
}

bool session_open(struct session *s)
{
    const struct options *o = &s->options;
    const struct environment *own = environment_assign(s->arena, NULL, os_environment(s->arena));
    struct printer *p = &s->printer;
    p->format = o->json ? FORMAT_JSON : o->markdown ? FORMAT_MARKDOWN : FORMAT_TEXT;
    p->width = os_terminal_width();
    p->colour = p->width && !environment_nonempty(own, "NO_COLOR") && !text_eq(environment_get(own, "TERM"), "dumb");
    p->verbose = o->verbose;
    p->strict = o->strict;
    if (!session_refresh(s))
        return false;
    if (o->gpu && !gpu_capability(s->machine, o->gpu))
        return !session_refuse(
            s,
            text_format(s->arena, "the GPU '%s' is not known; give its compute capability, as in --gpu sm_86", o->gpu));
    return true;
}

bool session_plan(struct session *s, names targets, struct plan *plan)
{
    const char *problem = NULL, *python = s->options.python ? s->options.python : s->launch.python;
    *plan = (struct plan){.machine = s->machine, .environment = s->launch.environment};
    if (plan_make(plan, targets, python, &problem))
        return true;
    if (!s->options.python && s->launch.python)
        problem = text_format(s->arena, "%s (it is the interpreter that %s names)", problem, s->launch.python_source);
    return !session_refuse(s, problem);
}

struct verdict session_check(struct session *s, struct plan plan, names targets)
{
    struct diagnosis *d = diagnose(run_plan(s->arena, plan));
    struct diagnosis *desktop = diagnose_launch(d);
    remedy_all(d, options_repeat(s, "fix", targets));
    if (desktop)
        remedy_differs(d, desktop, options_repeat(s, "fix", targets));
    return verdict_of(d);
}

bool session_check_all(struct session *s, names targets, verdict_list *verdicts)
{
    struct plan plan;
    if (!session_plan(s, targets, &plan))
        return false;
    names modules = targets.len ? (names){0} : frameworks_gpu_modules(&plan);
    if (!targets.len && !modules.len)
        return !session_refuse(
            s, text_format(s->arena, "no GPU package is installed for %s; name what to check, or another --python",
                           plan.python->executable));
    if (targets.len)
        vec_push(s->arena, verdicts, session_check(s, plan, targets));
    vec_each (module, modules) {
        plan.targets = (target_list){0};
        vec_push(s->arena, &plan.targets, {TARGET_MODULE, *module, NULL});
        vec_push(s->arena, verdicts, session_check(s, plan, names_of(s->arena, *module)));
    }
    return true;
}

enum status session_finish(struct session *s, verdict_list verdicts)
{
    report_verdicts(&s->printer, verdicts);
    return verdicts_ok(&s->printer, verdicts) ? STATUS_OK : STATUS_FOUND;
}

unsigned session_seconds(const struct session *s)
{
    return s->options.timeout ? (unsigned)version_field(s->options.timeout, 0) : 120;
}

listed_objects session_list_loaded(struct session *s, names paths)
{
    listed_objects objects = {0};
    vec_each (path, paths)
        vec_push(s->arena, &objects, {.name = path_name(*path), .path = *path, .when = "import"});
    return objects;
}
