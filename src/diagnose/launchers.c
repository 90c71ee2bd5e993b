#include "diagnose/launchers.h"

bool is_library_failure(const struct finding *finding)
{
    return finding->severity != SEVERITY_NOTE && finding->cause->problems.len &&
           code_about(finding->code) <= ABOUT_SYMBOL;
}

bool is_module_failure(const struct finding *finding)
{
    return finding->severity == SEVERITY_ERROR &&
           (finding->code == CODE_MODULE_MISSING || finding->code == CODE_PACKAGE_MISMATCH);
}

static size_t count_failures(const struct diagnosis *d)
{
    size_t count = 0;
    vec_each (finding, d->findings)
        count += is_library_failure(*finding);
    return count;
}

static const char *entry_in_use(const struct diagnosis *d)
{
    vec_each (object, d->run->process->objects)
        if ((*object)->first_need->how.via == VIA_LD_LIBRARY_PATH && (*object)->when != WHEN_OPTIONAL &&
            !vendor_is_driver(d->machine, object_name(*object)))
            return (*object)->first_need->how.entry;
    return NULL;
}

static const struct environment *setting_of_entry(struct diagnosis *d, const struct environment *environment,
                                                  const char *entry)
{
    return first_setting_with(d, environment_find(environment, "LD_LIBRARY_PATH"), entry);
}

const struct environment *deciding_setting(struct diagnosis *d, const struct environment *environment)
{
    const char *entry = entry_in_use(d);
    return entry ? setting_of_entry(d, environment, entry) : NULL;
}

static struct diagnosis *diagnose_under(struct diagnosis *d, const struct launch *other)
{
    struct plan plan = *d->plan;
    const char *here = environment_get(plan.environment, "LD_LIBRARY_PATH"),
               *there = environment_get(other->environment, "LD_LIBRARY_PATH");
    plan.environment = other->environment;
    return here == there || text_eq(here, there) ? NULL : diagnose(run_plan(d->arena, plan));
}

/* The entry that does the harm was set in a startup file, or by a cluster's module. */
static void trace_entries(struct diagnosis *d, const struct launch *terminal)
{
    vec_each (each, d->findings) {
        struct finding *finding = *each;
        const char *entry = cause_entry(finding->cause);
        if (!entry)
            continue;
        const char *module = launch_module_of(d->fs, d->plan->environment, entry);
        const struct environment *setting = setting_of_entry(d, d->plan->environment, entry);
        if (!setting || (!setting->file && !setting->statement))
            setting = setting_of_entry(d, terminal->environment, entry);
        bool placed = setting && (setting->file || setting->statement);
        if (module && !(placed && d->machine->launch.job))
            show_line(d, finding, EVIDENCE_SET_BY, "the loaded module %s; `module unload %s` removes it", module,
                      module);
        else if (placed)
            show_setting(d, finding, EVIDENCE_SET_BY, setting);
    }
}

void diagnose_undecided_by(struct diagnosis *d, bool (*concerns)(const struct finding *finding),
                           const struct environment *place, const char *message)
{
    bool any = false;
    vec_each (finding, d->findings) {
        if (!concerns(*finding))
            continue;
        finding_revise(*finding, REVISION_MAY_BE_CURED);
        any = true;
    }
    if (any)
        show_setting(d, diagnosis_add(d, CAUSE(undecided, 0), SEVERITY_WARNING, "%s", message), EVIDENCE_NOT_FOLLOWED,
                     place);
}

/* Python itself ignores PATH as it imports, but the native code that loads more at first use does not. */
static bool is_later_library_failure(const struct finding *finding)
{
    return is_library_failure(finding) && finding->at_first_use;
}

static bool is_missing_module(const struct finding *finding)
{
    return is_module_failure(finding) && finding->code == CODE_MODULE_MISSING;
}

/* What a startup file does by code that cannot be read may be just what is missing. */
static void weigh_unknown(struct diagnosis *d, const char *name, bool (*concerns)(const struct finding *finding))
{
    const struct environment *setting = environment_find(d->plan->environment, name);
    while (setting && setting->unknown && environment_find(setting->earlier, name) &&
           environment_find(setting->earlier, name)->unknown)
        setting = environment_find(setting->earlier, name);
    if (setting && setting->unknown)
        diagnose_undecided_by(
            d, concerns, setting,
            text_format(d->arena, "code that whyload cannot follow may set %s, which may fix this", name));
}

void diagnose_unknown_settings(struct diagnosis *d)
{
    if (d->run->process->loader->kind <= LOADER_MUSL)
        weigh_unknown(d, "LD_LIBRARY_PATH", is_library_failure);
    else if (run_on_windows(d->run))
        weigh_unknown(d, "PATH", is_later_library_failure);
    weigh_unknown(d, "PYTHONPATH", is_missing_module);
}

static void compare_with_terminal(struct diagnosis *d, const struct launch *terminal)
{
    struct diagnosis *there = diagnose_under(d, terminal);
    const struct environment *setting =
        there && count_failures(there) < count_failures(d) ? deciding_setting(there, terminal->environment) : NULL;
    vec_each (finding, d->findings) {
        if (!setting || !is_library_failure(*finding))
            continue;
        show_line(d, *finding, EVIDENCE_NOTE,
                  "the import works in a new terminal, because a terminal reads this line:");
        show_setting(d, *finding, EVIDENCE_CONTINUED, setting);
    }
}

static void compare_with_desktop(struct diagnosis *d, const struct launch *launch, const struct launch *terminal)
{
    struct launch desktop;
    const char *problem;
    const struct environment *setting = deciding_setting(d, terminal->environment);
    /* In a container the image's own variables reach every process. */
    if ((!setting || !setting->file) && machine_in_container(d->machine))
        return;
    struct diagnosis *there =
        launch_from(&launch->request, "desktop", &desktop, &problem) ? diagnose_under(d, &desktop) : NULL;
    const struct environment *theirs = environment_find(desktop.environment, "LD_LIBRARY_PATH");
    if (!there || !count_failures(there) || (theirs && theirs->unknown))
        return;
    struct finding *finding =
        diagnosis_add(d, CAUSE(env_differs, .there = there), SEVERITY_WARNING,
                      "the import works in this terminal, but will fail in an IDE, a notebook or a service");
    vec_each (other, there->findings)
        if (is_library_failure(*other))
            names_extend(d->arena, &finding->libraries, (*other)->libraries);
    show_line(d, finding, EVIDENCE_DEPENDS_ON, "the entry %s of LD_LIBRARY_PATH, for %s", entry_in_use(d),
              text_list(d->arena, finding->libraries, 3));
    const char *module = launch_module_of(d->fs, d->plan->environment, entry_in_use(d));
    if (module)
        show_line(d, finding, EVIDENCE_SET_BY, "the loaded module %s", module);
    else if (setting && setting->file)
        show_setting(d, finding, EVIDENCE_SET_BY, setting);
}

static bool may_rest_on_settings(const struct finding *finding)
{
    return finding->severity != SEVERITY_NOTE &&
           (finding->code == CODE_DRIVER_STUB || finding->code == CODE_DRIVER_MISMATCH ||
            finding->code == CODE_CUDNN_MISMATCH || cause_entry(finding->cause) ||
            finding->code == CODE_LIBDEVICE_MISSING);
}

/* Startup files are read only where something that loads, or fails to, could depend on them. */
static void diagnose_variables(struct diagnosis *d)
{
    const struct launch *launch = &d->machine->launch;
    bool fails = count_failures(d), relies = entry_in_use(d),
         from_shell = text_among(launch->source, "current terminal");
    vec_each (finding, d->findings)
        fails |= may_rest_on_settings(*finding);
    diagnose_late_settings(d);
    if (run_on_windows(d->run))
        diagnose_windows_launch(d, launch);
    if ((!fails && !relies) || d->run->process->loader->kind > LOADER_MUSL)
        return;
    const struct launch *terminal = machine_terminal(d->machine);
    trace_entries(d, terminal);
    if (count_failures(d) && terminal->source && !text_eq(launch->source, "terminal"))
        compare_with_terminal(d, terminal);
    if (relies && !count_failures(d) && from_shell && d->plan->python)
        compare_with_desktop(d, launch, terminal);
    diagnose_settings(d, terminal->environment);
    diagnose_settings(d, launch->environment);
}

void diagnose_launch(struct diagnosis *d)
{
    diagnose_variables(d);
    diagnose_unknown_settings(d);
    diagnose_job(d);
}
