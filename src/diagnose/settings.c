/* Problems in the lines that set variables. */
#include "diagnose/launchers.h"
#include "diagnose/vendor.h"

void show_setting(struct diagnosis *d, struct finding *finding, enum evidence_kind kind,
                  const struct environment *setting)
{
    const char *text = setting->statement
                           ? setting->statement
                           : text_format(d->arena, "%s=%s", setting->name, setting->value ? setting->value : "");
    finding_show(d->arena, finding, kind, text, setting->file);
    vec_last(finding->evidence).line = setting->line;
}

void report_setting(struct diagnosis *d, struct cause cause, const struct environment *setting, const char *message)
{
    vec_each (finding, d->findings)
        if (text_eq((*finding)->message, message))
            return;
    show_setting(d, diagnosis_add(d, cause, SEVERITY_WARNING, "%s", message),
                 setting->file ? EVIDENCE_SET_BY : EVIDENCE_SET_TO, setting);
}

const struct environment *first_setting_with(struct diagnosis *d, const struct environment *setting, const char *entry)
{
    const struct environment *first = NULL;
    for (; setting; setting = environment_find(setting->earlier, setting->name)) {
        names entries = environment_entries(d->arena, setting);
        if (!names_has(&entries, entry))
            break;
        first = setting;
    }
    return first;
}

static void check_list(struct diagnosis *d, const struct environment *environment, const char *name)
{
    const struct environment *last = environment_find(environment, name), *setting;
    if (!last || !last->value || last->unknown)
        return;
    if ((setting = first_setting_with(d, last, name)))
        report_setting(d, CAUSE(env_typo, .setting = setting, .fixing = REPAIR_LIST), setting,
                       text_format(d->arena, "a $ is missing before %s, so the line discards the old value", name));
    if ((setting = first_setting_with(d, last, text_format(d->arena, "$%s", name))) ||
        (setting = first_setting_with(d, last, text_format(d->arena, "${%s}", name))))
        report_setting(d, CAUSE(env_typo, .setting = setting, .fixing = REPAIR_LIST), setting,
                       text_format(d->arena, "$%s is not expanded there, and stays in the value as text", name));
    if (!text_eq(name, "LD_LIBRARY_PATH"))
        return;
    if (last->file && strchr(last->value, '\r'))
        report_setting(d, CAUSE(env_typo, .setting = last, .fixing = REPAIR_LINE_ENDS), last,
                       "a startup file has Windows line ends, so a carriage return is part of LD_LIBRARY_PATH");
    if ((setting = first_setting_with(d, last, "")))
        report_setting(
            d, CAUSE(env_empty_entry, .setting = setting, .fixing = REPAIR_LIST), setting,
            "LD_LIBRARY_PATH has an empty entry, so every program loads libraries from the working directory");
}

static void check_export(struct diagnosis *d, const struct environment *setting)
{
    if (setting && setting->unexported && setting->value && setting->statement && !setting->unknown)
        report_setting(d, CAUSE(env_not_exported, .setting = setting, .fixing = REPAIR_EXPORT), setting,
                       text_format(d->arena, "%s is set without export, so no program sees it", setting->name));
}

/* Whether one letter added, dropped or changed, or two swapped, turns one into the other. */
static bool one_slip_apart(const char *a, const char *b)
{
    while (*a && *a == *b) {
        a++;
        b++;
    }
    if (!*a || !*b)
        return strlen(a) + strlen(b) == 1;
    return text_eq(a + 1, b) || text_eq(a, b + 1) || text_eq(a + 1, b + 1) ||
           (a[0] == b[1] && a[1] == b[0] && text_eq(a + 2, b + 2));
}

/* A name such as OLD_LIBRARY_PATH or LD_LIBRARY_PATH2 is the user's own variable. */
static void check_name(struct diagnosis *d, const struct environment *setting, names proper)
{
    vec_each (name, proper)
        if (one_slip_apart(setting->name, *name) && *setting->name == **name && !text_ends(setting->name, "_") &&
            !is_digit(setting->name[strlen(setting->name) - 1]))
            report_setting(d, CAUSE(env_typo, .setting = setting, .fixing = REPAIR_NAME, .name = *name), setting,
                           text_format(d->arena, "nothing reads %s; the variable is called %s", setting->name, *name));
}

static void check_python_path(struct diagnosis *d, const struct environment *last)
{
    names entries = environment_entries(d->arena, last);
    vec_each (entry, entries) {
        if (**entry != '/' || !fs_glob(d->fs, *entry, "lib*.so.*").len || fs_glob(d->fs, *entry, "*.py").len ||
            fs_glob(d->fs, *entry, "*/__init__.py").len || fs_glob(d->fs, *entry, "*.cpython-*").len)
            continue;
        const struct environment *setting = first_setting_with(d, last, *entry);
        report_setting(
            d, CAUSE(env_ignored, setting, REPAIR_BY_ENTRY, "LD_LIBRARY_PATH", *entry), setting,
            text_format(d->arena,
                        "%s is on PYTHONPATH, which is for Python modules; libraries are not looked for there",
                        *entry));
    }
}

void diagnose_settings(struct diagnosis *d, const struct environment *environment)
{
    names lists = names_words(d->arena, "LD_LIBRARY_PATH PATH PYTHONPATH"), exported = list_of(d->arena, "set-by-hand");
    struct map seen = {0};
    vec_each (name, lists)
        check_list(d, environment, *name);
    vec_each (name, exported)
        check_export(d, environment_find(environment, *name));
    for (const struct environment *setting = environment; setting; setting = setting->earlier)
        if (map_add(d->arena, &seen, setting->name) && setting->value && *setting->name)
            check_name(d, setting, exported);
    if (causes_of(d->run->vendor)->check_settings)
        causes_of(d->run->vendor)->check_settings(d, environment);
    check_python_path(d, environment_find(environment, "PYTHONPATH"));
}

/* A script that sets it and then starts itself anew knows what it is doing. */
void diagnose_late_settings(struct diagnosis *d)
{
    if (!d->plan->python || d->run->process->loader->kind == LOADER_WINDOWS)
        return;
    vec_each (each, d->run->log.steps) {
        const struct step *assignment = *each;
        const struct statement *site = &assignment->at;
        if (assignment->kind != STEP_VARIABLE ||
            !text_among(assignment->name, "LD_LIBRARY_PATH LD_PRELOAD DYLD_LIBRARY_PATH") || !site->file ||
            text_has(site->file->path, "-packages/"))
            continue;
        struct str source = fs_text(d->fs, site->file->path);
        if (str_has(source, "os.exec") || str_has(source, "subprocess"))
            continue;
        const char *value = assignment->doubtful ? NULL : assignment->value;
        struct finding *finding =
            diagnosis_add(d, CAUSE(env_set_too_late, assignment->name, value), SEVERITY_WARNING,
                          "%s is set from inside Python, which is too late to have any effect", assignment->name);
        show_import(d, finding, *site, value);
        vec_last(finding->evidence).kind = EVIDENCE_SET_BY;
        return;
    }
}
