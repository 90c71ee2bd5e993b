/* A directory as a target: a job of one step, with the application's own Python and its entry point. */
#include "base/table.h"
#include "launch/launcher.h"
#include "launch/plugin.h"

/* A portable application keeps its code one level down, beside its Python. */
static const char *host_below(struct fs *fs, const char *directory)
{
    const char *host = plugin_host_in(fs, directory);
    names listing = fs_list(fs, directory);
    vec_each (name, listing)
        if (!host && fs_is_directory(fs, path_join(fs->arena, directory, *name)))
            host = plugin_host_in(fs, path_join(fs->arena, directory, *name));
    return host;
}

/* The script that loads the plug-ins in `directory`, or NULL. */
static const char *host_above(struct fs *fs, const char *directory)
{
    const char *host = plugin_host_in(fs, path_directory(fs->arena, directory));
    names entries = host ? plugin_entries(fs, host) : (names){0};
    return entries.len && path_below(entries.items[0], directory) ? host : NULL;
}

static const char *entry_point_of(struct fs *fs, const char *directory)
{
    const struct plugin *plugin = plugin_at(fs, directory);
    names usual = list_of(fs->arena, "entry-points");
    if (plugin || host_above(fs, directory))
        return plugin ? plugin->file : host_above(fs, directory);
    vec_each (name, usual)
        if (fs_is_file(fs, path_join(fs->arena, directory, *name)))
            return path_join(fs->arena, directory, *name);
    return host_below(fs, directory);
}

/* A bare name may be a module's, and then only a directory with a Python or plug-ins of its own is meant. */
bool launch_is_application(struct fs *fs, const char *word)
{
    if (!fs_is_directory(fs, word))
        return false;
    const char *directory = fs_real(fs, word);
    bool is_name = true;
    for (const char *at = word; *at; at++)
        is_name &= is_name_char(*at) || *at == '-';
    if (!is_name || plugin_at(fs, word))
        return true;
    if (fs_is_file(fs, path_join(fs->arena, directory, "__init__.py")))
        return false;
    return launch_python_in(fs, directory) || launch_pythons_in(fs, directory).len || plugin_host_in(fs, directory) ||
           host_above(fs, directory);
}

/* Its start script knows the environment variables too. One that cannot be followed is passed over. */
static bool take_start_script(struct launch *launch, const char *directory)
{
    struct fs *fs = launch->request.fs;
    names patterns = fs->windows ? list_of(fs->arena, "start-scripts") : (names){0}, listing = fs_list(fs, directory);
    vec_each (pattern, patterns) {
        vec_each (name, listing) {
            struct launch started = *launch;
            if (!text_matches(text_lower(fs->arena, *name), *pattern) ||
                launch_batch(&started, path_join(fs->arena, directory, *name)) || !started.job->steps.len)
                continue;
            bool usable = true;
            vec_each (step, started.job->steps)
                usable &= step->python && fs_is_file(fs, step->python);
            if (usable) {
                *launch = started;
                return true;
            }
        }
    }
    return false;
}

bool launch_has_start_script(const struct launch_request *request, const char *directory)
{
    return take_start_script(&(struct launch){.request = *request}, directory);
}

const char *launch_application(struct launch *launch, const char *directory)
{
    struct fs *fs = launch->request.fs;
    const char *entry = entry_point_of(fs, directory), *own = launch_python_in(fs, directory);
    const struct plugin *plugin = entry ? plugin_at(fs, entry) : NULL;
    if (!plugin && take_start_script(launch, directory))
        return NULL;
    struct job *job = arena_new(fs->arena, struct job);
    const char *top = plugin ? plugin->application : entry ? path_directory(fs->arena, entry) : directory;
    job->for_desktop = true;
    job->pythons = launch_pythons_in(fs, top);
    if (!job->pythons.len)
        job->pythons = launch_pythons_in(fs, directory);
    if (!job->pythons.len)
        job->pythons =
            own ? names_of(fs->arena, own) : launch_pythons_near(fs, top, launch_home(&launch->request), true);
    launch->job = job;
    launch->cwd = top;
    launch->environment = environment_assign(fs->arena, launch->request.current, launch->request.assignments);
    launch->environment = fs->windows ? environment_fold(fs->arena, launch->environment) : launch->environment;
    launch->python = job->pythons.len ? job->pythons.items[0] : NULL;
    launch->python_source = fs_spelt(fs, directory);
    launch->arguments = entry ? names_of(fs->arena, entry) : (names){0};
    vec_push(fs->arena, &job->steps, *launch);
    return NULL;
}
