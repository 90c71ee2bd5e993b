/* Python finds no module, or the wrong one: module-missing, module-shadowed, python-abi-mismatch. */
#include "diagnose/family.h"
#include "python/naming.h"

enum { MISSING_LIMIT = 256 };

static const char *last_part(const char *name)
{
    return strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
}

static void show_error(struct diagnosis *d, struct finding *finding, const struct step *step)
{
    const char *last = last_part(step->name);
    if (step->kind == STEP_NO_FILE && step->at.line && text_starts(step->at.line->text, "from ") &&
        !str_has(line_text(step->at.line), step->name))
        show_line(d, finding, EVIDENCE_PYTHON_SAYS, "ImportError: cannot import name '%s' from '%.*s'", last,
                  (int)(last - step->name - 1), step->name);
    else if (python_at_least(d->plan->python, "3.6"))
        show_line(d, finding, EVIDENCE_PYTHON_SAYS, "ModuleNotFoundError: No module named '%s'", step->name);
    else
        show_line(d, finding, EVIDENCE_PYTHON_SAYS, "ImportError: No module named %s", step->name);
    show_step(d, finding, step);
    finding->stops_import = finding->severity == SEVERITY_ERROR;
}

/* Where the same user keeps it for another Python. */
static void show_elsewhere(struct diagnosis *d, struct finding *finding, const char *name)
{
    struct machine *machine = d->machine;
    names found = {0}, roots = names_words(d->arena, ".venv venv env");
    const char *pattern = text_format(d->arena, "lib/python%c*/*-packages/%s", *d->plan->python->series, name);
    vec_push(d->arena, &roots, name);
    vec_each (root, roots)
        names_extend(d->arena, &found, fs_glob(d->fs, path_join(d->arena, d->fs->cwd, *root), pattern));
    names_extend(d->arena, &found, fs_glob(d->fs, "/usr/local", pattern));
    roots = names_words(
        d->arena,
        machine->home
            ? ".local *conda*/envs/* *forge*/envs/* *mamba*/envs/* .conda/envs/* .virtualenvs/* .pyenv/versions/* *env*"
            : "");
    vec_each (root, roots)
        names_extend(d->arena, &found, fs_glob(d->fs, machine->home, text_format(d->arena, "%s/%s", *root, pattern)));
    roots = list_of(d->arena, "windows-sites");
    vec_each (root, roots)
        if (d->fs->windows && machine->home)
            names_extend(d->arena, &found, fs_glob(d->fs, machine->home, path_join(d->arena, *root, name)));
    for (size_t i = 0; i < found.len && i < 3; i++)
        show_file(d, finding, EVIDENCE_ELSEWHERE, found.items[i]);
    finding->cause->module_missing.other_python = found.len ? python_owning(d->fs, found.items[0]) : NULL;
}

/* With a ._pth file, Python looks in none of the usual places unless that file lists them. */
static bool report_unlisted(struct diagnosis *d, const struct step *step)
{
    const struct python *python = d->plan->python;
    const char *path_file = d->fs->windows && !strchr(step->name, '.') ? windows_python_path_file(python) : NULL;
    names usual = fs_path_list(d->fs, environment_nonempty(d->plan->environment, "PYTHONPATH"));
    vec_each (target, d->plan->targets)
        if (target->kind == TARGET_SCRIPT && !target->plugin)
            vec_push(d->arena, &usual, target_directory(d->fs, target));
    vec_push(d->arena, &usual, path_join(d->arena, python->prefix, "Lib/site-packages"));
    struct module_file file = path_file ? finder_find(python, usual, str_of(step->name)) : (struct module_file){0};
    if (!file.kind || !file.entry)
        return false;
    struct finding *finding =
        diagnosis_add(d, CAUSE(module_missing, .name = step->name, .unlisted = file.entry), SEVERITY_ERROR,
                      "%s is in %s, where this Python does not look", step->name, fs_spelt(d->fs, file.entry));
    show_error(d, finding, step);
    show_line(d, finding, EVIDENCE_BECAUSE, "an embedded Python looks only in the directories that %s lists",
              path_name(path_file));
    return true;
}

static void report_shadow(struct diagnosis *d, const struct import *module, struct module_file hidden, bool fails)
{
    const char *path = module->file.directories.len ? module->file.directories.items[0] : module->file.path;
    enum route route = names_has(&d->plan->python->python_path, module->file.entry) ? ROUTE_PYTHONPATH
                       : text_eq(module->file.entry, d->plan->python->user_site)    ? ROUTE_USER_SITE
                                                                                    : ROUTE_FIRST_ENTRY;
    struct finding *finding = diagnosis_add(
        d, CAUSE(module_shadowed, path, module->file.entry, route), fails ? SEVERITY_ERROR : SEVERITY_WARNING,
        "Python imports %s in place of the installed %s", fs_spelt(d->fs, path), module->name);
    load_problem_list problems = {0};
    vec_each (problem, d->problems)
        if (fails && (*problem)->severity == SEVERITY_ERROR && !(*problem)->claimed &&
            text_starts((*problem)->step->name, path))
            vec_push(d->arena, &problems, *problem);
    if (problems.len)
        finding_claim(d, finding, problems);
    static const char *const routes[] = {[ROUTE_FIRST_ENTRY] = "the current directory or the script's directory",
                                         [ROUTE_PYTHONPATH] = "PYTHONPATH",
                                         [ROUTE_USER_SITE] = "your user site-packages (pip install --user)"};
    finding_show(d->arena, finding, EVIDENCE_IN_USE,
                 text_format(d->arena, "%s, through %s", fs_spelt(d->fs, path), routes[route]), path);
    show_file(d, finding, EVIDENCE_HIDDEN, hidden.path);
    finding->stops_import = fails;
}

/* A submodule is asked of a plain file, which has the name of a package further down sys.path. */
static bool report_hidden_package(struct diagnosis *d, const struct step *step)
{
    const struct import *top = log_module(&d->run->log, module_top_name(d->arena, step->name));
    if (!top || !top->file.entry || top->file.directories.len || !strchr(step->name, '.'))
        return false;
    names rest = {0};
    vec_each (directory, step->searched)
        if (!text_eq(*directory, top->file.entry))
            vec_push(d->arena, &rest, *directory);
    struct module_file hidden = finder_find(d->plan->python, rest, str_of(top->name));
    if (!hidden.directories.len)
        return false;
    hidden.path = hidden.directories.items[0];
    report_shadow(d, top, hidden, true);
    show_step(d, vec_last(d->findings), step);
    return true;
}

static void report_not_installed(struct diagnosis *d, const struct step *step)
{
    const struct python *python = d->plan->python;
    const struct import *importer = step->at.module;
    const struct row *row = table_match(machine_table(d->machine, "standard"), "module", step->name);
    const char *later = python_needed_for(python, step->name);
    bool standard = !later && (importer->in_stdlib || row);
    struct cause cause = CAUSE(module_missing, .name = step->name, .standard = standard,
                               .importer = packages_distribution(d->plan->packages, importer->file.path));
    struct finding *finding =
        later ? diagnosis_add(d, cause, SEVERITY_ERROR, "%s needs Python %s or later, and this is Python %s",
                              step->name, later, python->series)
              : diagnosis_add(d, cause, SEVERITY_ERROR,
                              standard ? "this Python was built without its module %s"
                                       : "%s is not installed for this Python",
                              step->name);
    show_error(d, finding, step);
    show_file(d, finding, EVIDENCE_PYTHON, python->executable);
    if (!standard && !strchr(step->name, '.') && !finding->cause->module_missing.importer)
        show_elsewhere(d, finding, step->name);
    if (import_is_users(importer) && !strchr(step->name, '.'))
        finding->cause->module_missing.meant = module_meant(python, d->plan->packages, step->name);
}

static bool holds_any(struct diagnosis *d, const struct import *top, const char *patterns)
{
    names each = names_words(d->arena, patterns);
    vec_each (pattern, each)
        if (fs_glob(d->fs, top->file.directories.items[0], *pattern).len)
            return true;
    return false;
}

/* Any directory passes for a namespace package where the real one is not installed. */
static bool is_one_directory(const struct import *top)
{
    return top && top->file.kind == MODULE_NAMESPACE && top->file.directories.len == 1;
}

/* This reads every package's list of files, so it is asked last. */
static bool is_installed(struct diagnosis *d, const struct import *top)
{
    vec_each (package, d->plan->packages->python) {
        names tops = package_top_names(d->fs, *package);
        if (names_has(&tops, top->name))
            return true;
    }
    return false;
}

/* Of an installation that failed, or was removed. */
static bool is_leftover(struct diagnosis *d, const struct import *top)
{
    return names_has(&d->plan->python->site_directories, top->file.entry) &&
           !holds_any(d, top, "*.py* *.so */*.py */*.pyd */*.so");
}

/* The module of which `step` wants a part, if that looks like a mere directory. Or NULL. */
static const struct import *directory_asked(struct diagnosis *d, const struct step *step)
{
    if ((step->kind != STEP_NO_MODULE && (step->kind != STEP_NO_FILE || !step->unsure)) || step->superseded ||
        step->reachability != REACH_FATAL || !strchr(step->name, '.') || d->plan->all_imported)
        return NULL;
    const struct import *top = log_module(&d->run->log, module_top_name(d->arena, step->name));
    return is_one_directory(top) && (is_leftover(d, top) || framework_named(d->machine, top->name)) ? top : NULL;
}

/* Its import works, but whoever names a package does not mean a checkout or an environment of that name. */
static const struct import *directory_named(struct diagnosis *d, const struct target *target)
{
    const struct import *top =
        target->kind == TARGET_MODULE && !strchr(target->name, '.') ? log_module(&d->run->log, target->name) : NULL;
    return is_one_directory(top) && (is_leftover(d, top) || framework_named(d->machine, top->name) ||
                                     holds_any(d, top, "setup.py pyproject.toml pyvenv.cfg"))
               ? top
               : NULL;
}

/* `step` may be NULL. */
static void report_directory(struct diagnosis *d, const struct import *top, const struct step *step, names *explained)
{
    if (!top || names_has(explained, top->name) || is_installed(d, top))
        return;
    vec_push(d->arena, explained, top->name);
    const char *directory = fs_spelt(d->fs, top->file.directories.items[0]);
    struct package *importer = step ? packages_distribution(d->plan->packages, step->at.module->file.path) : NULL;
    struct finding *finding =
        diagnosis_add(d, CAUSE(module_missing, .name = top->name, .importer = importer, .imports_empty = !step),
                      SEVERITY_ERROR, "%s is not installed for this Python", top->name);
    if (step)
        show_error(d, finding, step);
    finding->stops_import = true;
    show_line(d, finding, EVIDENCE_BECAUSE,
              is_leftover(d, top) ? "%s holds no code, and is left from a failed or removed installation"
                                  : "%s is only a directory of that name, which Python imports as an empty package",
              directory);
    if (!importer)
        show_elsewhere(d, finding, top->name);
}

static void report_missing(struct diagnosis *d, const struct step *step)
{
    const struct python *python = d->plan->python;
    names for_others = finder_other_extensions(python, step->searched, str_of(last_part(step->name)));
    enum severity severity = step->reachability == REACH_FATAL ? SEVERITY_ERROR : SEVERITY_NOTE;
    if (for_others.len) {
        struct finding *finding = diagnosis_add(
            d, CAUSE(python_abi_mismatch, packages_owner(d->plan->packages, for_others.items[0])), severity,
            "%s was built for another version of Python, and this is Python %s", step->name, python->series);
        show_error(d, finding, step);
        show_file(d, finding, EVIDENCE_FOUND, for_others.items[0]);
        show_line(d, finding, EVIDENCE_WANTED, "%s%s", last_part(step->name), python->suffixes.items[0]);
    } else if (severity == SEVERITY_ERROR && !report_unlisted(d, step) && !report_hidden_package(d, step)) {
        report_not_installed(d, step);
    }
}

static size_t count_failures(const struct run *run)
{
    size_t count = 0;
    vec_each (step, run->log.steps)
        count += (*step)->source == STEP_SCANNED && (*step)->reachability == REACH_FATAL &&
                 ((*step)->failed || (*step)->kind == STEP_NO_FILE);
    return count;
}

/* It takes a name from itself while it is being imported, or is asked for a submodule. */
static bool is_taken_for_package(const struct run *run, const struct import *module)
{
    vec_each (each, run->log.steps) {
        const struct step *step = *each;
        if (step->kind == STEP_ASKED ? step->symbol && step->at.module == module && text_eq(step->name, module->name)
                                     : step->kind == STEP_NO_MODULE && step->reachability == REACH_FATAL &&
                                           text_eq(module_top_name(run->arena, step->name), module->name))
            return !module->file.directories.len;
    }
    return false;
}

/* Python refuses the file, and so never comes to the package behind it. */
static bool is_no_python(const struct run *run, const struct import *module)
{
    vec_each (step, run->log.steps)
        if ((*step)->kind == STEP_UNREAD && (*step)->reachability == REACH_FATAL && (*step)->at.module == module)
            return outline_of_file(run->plan.python, module->file.path)->flaw;
    return false;
}

/* True if a shadow explains failures, which are then not reported one by one. */
static bool check_shadow(struct diagnosis *d, const struct import *module)
{
    const struct python *python = d->plan->python;
    bool in_site =
        names_has(&python->site_directories, module->file.entry) && !text_eq(module->file.entry, python->user_site);
    if (strchr(module->name, '.') || !module->file.entry || in_site || module->in_stdlib || !module->reached)
        return false;
    names rest = {0};
    vec_each (directory, python->site_directories)
        if (!text_eq(fs_real(d->fs, *directory), fs_real(d->fs, module->file.entry)))
            vec_push(d->arena, &rest, *directory);
    struct module_file hidden = finder_find(python, rest, str_of(module->name));
    if (!hidden.path)
        return false;
    struct arena scratch = {0};
    struct plan plan = *d->plan;
    plan.replays = (replay_list){0};
    size_t before = count_failures(d->plan->replays.len ? run_plan(&scratch, plan) : d->run);
    plan.hidden_entry = module->file.entry;
    bool fails = !d->plan->all_imported && (is_taken_for_package(d->run, module) || is_no_python(d->run, module) ||
                                            (before && count_failures(run_plan(&scratch, plan)) < before));
    arena_release(&scratch);
    /* A lone file in place of a package is a script that was given the package's name. */
    if (fails || (!module->file.directories.len && hidden.directories.len))
        report_shadow(d, module, hidden, fails);
    return fails;
}

/* Of several that were really tried in turn, one that is gone is the cause, and failing that the last. */
static bool is_fallback(struct diagnosis *d, const struct step *step)
{
    if (!step->replay || step->reachability != REACH_FATAL)
        return false;
    const struct import *top = log_module(&d->run->log, module_top_name(d->arena, step->name));
    bool other = false;
    vec_each (file, d->run->log.stack.flawed)
        other |= (*file)->condition == CONDITION_GONE && top && top->file.directories.len &&
                 path_below((*file)->path, fs_real(d->fs, top->file.directories.items[0]));
    vec_each (replay, d->plan->replays)
        other |= replay->kind == STEP_NO_MODULE && replay->fatal &&
                 (replay > step->replay || map_get(&d->lost_modules, str_of(replay->name)));
    return other && !finder_other_extensions(d->plan->python, step->searched, str_of(last_part(step->name))).len;
}

/* Other packages may make submodules that have no file. An installed namespace has no code to do that. */
static bool is_absent(struct diagnosis *d, const struct step *step)
{
    if (step->kind != STEP_NO_FILE || !step->unsure || step->reachability != REACH_FATAL || d->plan->all_imported)
        return step->kind == STEP_NO_MODULE;
    struct str name = {step->name, (size_t)(last_part(step->name) - step->name - 1)};
    const struct import *parent = map_get(&d->run->log.modules, name);
    const struct import *top = log_module(&d->run->log, module_top_name(d->arena, step->name));
    return parent && top && parent->file.kind == MODULE_NAMESPACE && top->file.kind == MODULE_NAMESPACE &&
           text_has(step->searched.items[0], "-packages");
}

void diagnose_modules(struct diagnosis *d)
{
    if (!d->plan->python)
        return;
    names explained = {0};
    struct map seen = {0};
    vec_each (module, d->run->log.imports)
        if (check_shadow(d, *module))
            vec_push(d->arena, &explained, (*module)->name);
    vec_each (step, d->run->log.steps)
        report_directory(d, directory_asked(d, *step), *step, &explained);
    vec_each (target, d->plan->targets)
        report_directory(d, directory_named(d, target), NULL, &explained);
    for (enum reachability reachability = REACH_FATAL; reachability <= REACH_CAUGHT; reachability += REACH_CAUGHT)
        vec_each (each, d->run->log.steps) {
            const struct step *step = *each;
            if (is_absent(d, step) && step->reachability == reachability && !step->superseded &&
                !is_fallback(d, step) && seen.len < MISSING_LIMIT && map_add(d->arena, &seen, step->name) &&
                !map_get(&d->lost_modules, str_of(step->name)) &&
                !names_has(&explained, module_top_name(d->arena, step->name)) &&
                !names_has(&explained, module_top_name(d->arena, step->at.module->name)))
                report_missing(d, step);
        }
}
