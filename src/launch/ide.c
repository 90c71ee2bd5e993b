/* An IDE that was started from the desktop, with a project's settings on top: VS Code, PyCharm, Eclipse with PyDev. */
#include "base/json.h"
#include "base/xml.h"
#include "launch/launcher.h"
#include "launch/privacy.h"

struct project {
    struct launch *launch;
    struct fs *fs;
    struct arena *arena;
    const char *directory, *home;
};

static const char *in_project(const struct project *p, const char *name)
{
    return path_join(p->arena, p->directory, name);
}

static const char *fill_in(const struct project *p, const char *text)
{
    const char *words[][2] = {{"${workspaceFolder}", p->directory},
                              {"${workspaceRoot}", p->directory},
                              {"$PROJECT_DIR$", p->directory},
                              {"$MODULE_DIR$", p->directory},
                              {"${userHome}", p->home},
                              {"$USER_HOME$", p->home},
                              {"${env_var:", "${env:"},
                              {"${workspaceFolderBasename}", path_name(p->directory)},
                              {"${pathSeparator}", "/"},
                              {"${/}", "/"},
                              {"${cwd}", p->directory}};
    for (size_t i = 0; text && i < countof(words); i++)
        text = text_replace(p->arena, text, words[i][0], words[i][1]);
    /* None of them expands a bare $NAME as a shell would. */
    return text_has(text, "${") ? launch_expand(p->arena, p->launch->environment, text) : text;
}

static void set_python(const struct project *p, const char *python, const char *file)
{
    if (!python || !*python || text_has(python, "${command:"))
        return;
    python = text_starts(python, "~/") ? path_join(p->arena, p->home, python + 2) : fill_in(p, python);
    p->launch->python = strchr(python, '/') ? in_project(p, python) : python;
    p->launch->python_source = file;
}

/* What a command, an input or another setting gives is not known. */
static void set_variables(const struct project *p, struct json_object *variables, const char *path, struct str text)
{
    names keys = json_keys(p->arena, variables);
    /* The editor fills in its own variables, not those that stand above in the same block. */
    struct launch before = *p->launch;
    struct project outer = {&before, p->fs, p->arena, p->directory, p->home};
    vec_each (key, keys) {
        const char *value = json_field(p->arena, variables, *key);
        size_t line = variable_may_be_shown(*key) ? launch_line_of(text, text_format(p->arena, "\"%s\"", *key)) : 0;
        launch_set(p->launch, *key, fill_in(&outer, value), path, line);
        if (text_eq(*key, "LD_LIBRARY_PATH") &&
            (text_has(value, "${command:") || text_has(value, "${config:") || text_has(value, "${input:")))
            launch_unknown(p->launch, path, line, NULL);
    }
}

static void read_debug_configuration(const struct project *p, struct json_object *configuration, const char *path)
{
    const char *file = json_field(p->arena, configuration, "envFile");
    if (file)
        launch_read_assignments(p->launch, in_project(p, fill_in(p, file)), true);
    set_variables(p, json_member(configuration, "env"), path, fs_text(p->fs, path));
    set_python(p, json_field(p->arena, configuration, "python"), path);
}

/* VS Code allows comments in more places than json-c does. Lines keep their numbers. */
static struct str without_comments(struct arena *arena, struct str text)
{
    struct buffer kept = {.arena = arena};
    for (bool quoted = false; text.len;) {
        bool block = !quoted && str_starts(text, "/*"), comment = block || (!quoted && str_starts(text, "//"));
        size_t len = comment ? text.len - (block ? str_after(str_drop(text, 2), "*/") : str_find(text, "\n")).len
                             : 1 + (size_t)(quoted && *text.ptr == '\\' && text.len > 1);
        quoted ^= *text.ptr == '"';
        for (size_t i = 0; i < len; i++)
            buffer_put(&kept, (char)(comment && text.ptr[i] != '\n' ? ' ' : text.ptr[i]));
        text = str_drop(text, len);
    }
    return (struct str){kept.ptr, kept.len};
}

static const char *read_vscode(const struct project *p)
{
    const char *files[] = {path_join(p->arena, p->home,
                                     p->fs->windows ? "AppData/Roaming/Code/User/settings.json"
                                     : p->fs->macos ? "Library/Application Support/Code/User/settings.json"
                                                    : ".config/Code/User/settings.json"),
                           in_project(p, ".vscode/settings.json"), in_project(p, ".vscode/launch.json")};
    const char *variables = ".env", *terminal = p->fs->windows ? "terminal.integrated.env.windows"
                                                : p->fs->macos ? "terminal.integrated.env.osx"
                                                               : "terminal.integrated.env.linux";
    struct json_object *read[countof(files)];
    const char *problem = NULL;
    for (size_t i = 0; i < countof(files); i++) {
        struct str text = without_comments(p->arena, fs_text(p->fs, files[i]));
        read[i] = json_read(text);
        problem = !read[i] && str_trim(text).len
                      ? text_format(p->arena, "%s is not valid JSON, or holds more than whyload reads", files[i])
                      : problem;
        set_python(p, json_text(p->arena, json_member(read[i], "python.pythonPath")), files[i]);
        set_python(p, json_text(p->arena, json_member(read[i], "python.defaultInterpreterPath")), files[i]);
        const char *named = json_text(p->arena, json_member(read[i], "python.envFile"));
        variables = named ? fill_in(p, named) : variables;
        set_variables(p, json_member(read[i], terminal), files[i], text);
    }
    launch_read_assignments(p->launch, in_project(p, variables), true);
    struct json_object *configurations = json_member(read[2], "configurations");
    for (size_t i = 0; i < json_count(configurations); i++) {
        struct json_object *configuration = json_object_array_get_idx(configurations, i);
        if (text_among(json_field(p->arena, configuration, "type"), "python debugpy")) {
            read_debug_configuration(p, configuration, files[2]);
            break;
        }
    }
    for (size_t i = 0; i < countof(files); i++)
        json_object_put(read[i]);
    return problem;
}

static xml_elements parse_xml(const struct project *p, const char *path, struct str text)
{
    bool past_limits;
    xml_elements elements = xml_read(p->arena, text, &past_limits);
    if (past_limits)
        launch_not_read(p->launch, path, elements.len ? vec_last(elements).line : 1);
    return elements;
}

static xml_elements read_xml(const struct project *p, const char *path)
{
    return parse_xml(p, path, fs_text(p->fs, path));
}

/* A project names its interpreter, and the IDE's own table says where that is. */
static void find_jetbrains_python(const struct project *p, const char *name)
{
    names tables = fs_glob(p->fs, p->home, ".config/JetBrains/*/options/jdk.table.xml");
    names_extend(p->arena, &tables,
                 fs_glob(p->fs, p->home, "Library/Application Support/JetBrains/*/options/jdk.table.xml"));
    vec_each (path, tables) {
        xml_elements elements = read_xml(p, *path);
        bool inside = false;
        vec_each (element, elements) {
            inside = text_eq(element->name, "name") ? text_eq(xml_attribute(element, "value"), name) : inside;
            if (inside && text_eq(element->name, "homePath"))
                set_python(p, xml_attribute(element, "value"), *path);
        }
    }
}

static void read_pycharm(const struct project *p)
{
    names files = names_of(p->arena, in_project(p, ".idea/misc.xml")),
          patterns = names_words(p->arena, ".idea/*.iml .idea/workspace.xml .idea/runConfigurations/*.xml .run/*.xml");
    vec_each (pattern, patterns)
        names_extend(p->arena, &files, fs_glob(p->fs, p->directory, *pattern));
    size_t configurations = 0;
    vec_each (path, files) {
        xml_elements elements = read_xml(p, *path);
        bool first = false;
        vec_each (element, elements) {
            const char *sdk =
                xml_attribute(element, text_eq(element->name, "orderEntry") ? "jdkName" : "project-jdk-name");
            if (sdk)
                find_jetbrains_python(p, sdk);
            if (text_eq(element->name, "configuration"))
                first = text_eq(xml_attribute(element, "type"), "PythonConfigurationType") &&
                        !text_eq(xml_attribute(element, "default"), "true") && !configurations++;
            if (first && text_eq(element->name, "env"))
                launch_set(p->launch, xml_attribute(element, "name"), fill_in(p, xml_attribute(element, "value")),
                           *path, element->line);
            if (first && text_eq(xml_attribute(element, "name"), "SDK_HOME"))
                set_python(p, xml_attribute(element, "value"), *path);
        }
    }
}

/* PyDev keeps its interpreters as XML inside one value of a Java properties file. The first is the default. */
static void read_pydev_interpreter(const struct project *p, const char *path)
{
    struct str text = fs_text(p->fs, path), rest = str_after(text, "INTERPRETER_PATH_NEW=");
    struct str value = str_cut(&rest, '\n');
    struct buffer xml = {.arena = p->arena};
    for (size_t i = 0; i < value.len; i++) {
        bool escaped = value.ptr[i] == '\\' && i + 1 < value.len;
        i += escaped;
        buffer_put(&xml, (char)(escaped && strchr("nrt", value.ptr[i]) ? ' ' : value.ptr[i]));
    }
    xml_elements elements = parse_xml(p, path, str_of(buffer_text(&xml)));
    vec_each (element, elements) {
        struct str setting = str_of(element->text);
        const char *name = text_copy(p->arena, str_cut(&setting, '='));
        if (text_eq(element->name, "executable"))
            set_python(p, element->text, path);
        else if (text_eq(element->name, "env_var"))
            launch_set(p->launch, name, fill_in(p, text_copy(p->arena, setting)), path,
                       launch_line_of(text, "INTERPRETER_PATH_NEW="));
    }
}

static void read_eclipse(const struct project *p)
{
    const char *workspace =
        fs_is_directory(p->fs, in_project(p, ".metadata")) ? p->directory : path_directory(p->arena, p->directory);
    const char *plugins = path_join(p->arena, workspace, ".metadata/.plugins");
    read_pydev_interpreter(p,
                           path_join(p->arena, plugins, "org.eclipse.core.runtime/.settings/org.python.pydev.prefs"));
    names launches = fs_glob(p->fs, plugins, "org.eclipse.debug.core/.launches/*.launch");
    vec_each (path, launches) {
        struct str text = fs_text(p->fs, *path);
        if (!str_has(text, "org.python.pydev") ||
            (workspace != p->directory && !str_has(text, path_name(p->directory))))
            continue;
        xml_elements elements = parse_xml(p, *path, text);
        bool inside = false;
        vec_each (element, elements) {
            inside = text_eq(element->name, "mapEntry")
                         ? inside
                         : text_ends(xml_attribute(element, "key"), ".environmentVariables");
            if (inside && text_eq(element->name, "mapEntry"))
                launch_set(p->launch, xml_attribute(element, "key"), fill_in(p, xml_attribute(element, "value")), *path,
                           element->line);
        }
        return;
    }
}

bool launch_is_project(struct fs *fs, const char *directory)
{
    names marks = names_words(fs->arena, ".vscode .idea .pydevproject .metadata");
    vec_each (mark, marks)
        if (fs_exists(fs, path_join(fs->arena, directory, *mark)))
            return true;
    return false;
}

const char *launch_ide(struct launch *launch, const char *directory)
{
    struct fs *fs = launch->request.fs;
    const char *home = launch_home(&launch->request);
    struct project p = {launch, fs, fs->arena, fs_real(fs, fs_absolute(fs, directory)), home ? home : "/"};
    if (!launch_is_project(fs, p.directory))
        return "the directory has no settings for VS Code, PyCharm or Eclipse";
    bool other = fs_exists(fs, in_project(&p, ".idea")) || fs_exists(fs, in_project(&p, ".pydevproject"));
    bool code = fs_exists(fs, in_project(&p, ".vscode/settings.json")) ||
                fs_exists(fs, in_project(&p, ".vscode/launch.json")) ||
                (fs_exists(fs, in_project(&p, ".vscode")) && !other);
    /* VS Code adopts the variables of an interactive login shell, and so do JetBrains' IDEs on macOS. */
    if (code || (fs->macos && fs_exists(fs, in_project(&p, ".idea"))))
        launch_terminal(launch, NULL);
    else
        launch_desktop(launch, NULL);
    launch->cwd = p.directory;
    if (code)
        return read_vscode(&p);
    if (fs_exists(fs, in_project(&p, ".idea")))
        read_pycharm(&p);
    else
        read_eclipse(&p);
    return NULL;
}
