/* A plug-in is loaded by importlib.util.spec_from_file_location, so it is a module that no directory on sys.path holds.
 */
#include "python/scan/frame.h"

static void add_to_path(struct scan *scan, const char *directory)
{
    struct arguments arguments = {.values = {value_text(directory)}, .count = 1};
    method_call(scan, scan->sys_path, str_of("append"), &arguments);
}

void scan_plugin(struct scan *scan, const struct plugin *plugin, const struct outline *source)
{
    add_to_path(scan, plugin->application);
    vec_each (directory, plugin->path)
        add_to_path(scan, *directory);
    /* One that is not installed is the application's own problem. */
    vec_each (name, plugin->first)
        if (module_locate(scan, *name, &(bool){true}).kind)
            scan_script(scan, outline_of_text(scan->python, plugin->application,
                                              str_of(text_format(scan->arena, "import %s", *name))));
    struct module_file file = {.kind = MODULE_SOURCE, .path = plugin->file};
    file.directories = plugin->directory ? names_of(scan->arena, plugin->directory) : file.directories;
    struct module *module = module_new(scan, text_replace(scan->arena, plugin->label, ".", "_"), file);
    module->outline = source;
    module_register(scan, module->name, value_module(module));
    scan->in_script = true;
    module_run(scan, module);
    scan->in_script = false;
    scan->raising = false;
}
