#include "remedy/remedy.h"

static void remedy_undecided(const struct remedy *r, struct finding *finding)
{
    if (r->fix_command && !finding->cause.advice)
        finding_offer(r->arena, finding, "try the real import, which changes nothing",
                      text_format(r->arena, "whyload test%s", r->fix_command + strlen("whyload fix")));
}

static void remedy_pin(const struct remedy *r, struct finding *finding)
{
    finding_offer(r->arena, finding, "take the old fix back, and fix again if that is still needed",
                  text_format(r->arena, "whyload undo --python %s", shell_word(r->plan, r->plan->python->executable)));
}

static const struct {
    const char *code;
    void (*propose)(const struct remedy *r, struct finding *finding);
} remedies[] = {
    {"library-missing", remedy_absent},        {"library-wrong-version", remedy_absent},
    {"library-off-path", remedy_off_path},     {"library-unusable", remedy_unusable},
    {"library-shadowed", remedy_shadowed},     {"library-mislabelled", remedy_mislabelled},
    {"symbol-missing", remedy_symbol},         {"symbol-version-missing", remedy_symbol_version},
    {"runtime-duplicated", remedy_runtimes},   {"exec-stack", remedy_exec_stack},
    {"static-tls", remedy_static_tls},         {"python-abi-mismatch", remedy_python_abi},
    {"module-missing", remedy_module_missing}, {"module-shadowed", remedy_module_shadowed},
    {"packages-collide", remedy_collision},    {"package-damaged", remedy_damaged},
    {"package-mismatch", remedy_mismatch},     {"driver-missing", remedy_driver_missing},
    {"driver-too-old", remedy_driver_old},     {"driver-mismatch", remedy_driver_wrong},
    {"driver-stub", remedy_driver_wrong},      {"gpu-arch-unsupported", remedy_build},
    {"cpu-only-build", remedy_build},          {"gpu-hidden", remedy_hidden},
    {"cudnn-mismatch", remedy_cudnn},          {"libdevice-missing", remedy_compiler},
    {"ptxas-unfit", remedy_compiler},          {"pin-inactive", remedy_pin},
    {"undecided", remedy_undecided},
};

void remedy_all(struct diagnosis *d, const char *fix_command)
{
    struct remedy r = {d, d->arena, d->plan, fix_command};
    vec_each (each, d->findings) {
        struct finding *finding = *each;
        bool settled = finding->severity == SEVERITY_NOTE || remedy_foreign(&r, finding);
        for (size_t i = 0; i < countof(remedies) && !settled; i++)
            if (text_eq(finding->code, remedies[i].code))
                remedies[i].propose(&r, finding);
        if (finding->cause.advice)
            finding_offer(d->arena, finding, finding->cause.advice, NULL);
    }
}

void remedy_differs(struct diagnosis *d, struct diagnosis *elsewhere, const char *fix_command)
{
    struct remedy r = {elsewhere, d->arena, elsewhere->plan, fix_command};
    vec_each (finding, d->findings)
        vec_each (other, elsewhere->findings) {
            if (!text_eq((*finding)->code, "env-differs") || (*finding)->fixes.len || !(*other)->cause.faults.len ||
                (*other)->severity == SEVERITY_NOTE)
                continue;
            remedy_by_pin(&r, *other);
            if ((*other)->fixes.len)
                vec_push(d->arena, &(*finding)->fixes, (*other)->fixes.items[0]);
        }
}

static enum shell shell_of(const struct plan *plan)
{
    return plan_loader(plan)->kind == LOADER_WINDOWS ? SHELL_POWERSHELL : SHELL_POSIX;
}

const char *shell_word(const struct plan *plan, const char *word)
{
    return quote_word(plan->machine->arena, shell_of(plan), fs_shown(plan->machine->fs, word));
}

const char *shell_set(const struct plan *plan, const char *name, const char *value)
{
    struct arena *arena = plan->machine->arena;
    if (shell_of(plan) == SHELL_POSIX)
        return value ? text_format(arena, "export %s=%s", name, quote_word(arena, SHELL_POSIX, value))
                     : text_format(arena, "unset %s", name);
    if (!value)
        return text_format(arena, "Remove-Item Env:%s", name);
    const char *quoted = quote_word(arena, SHELL_POWERSHELL, value);
    return text_format(arena, *quoted == '\'' ? "$env:%s = %s" : "$env:%s = '%s'", name, quoted);
}

names installation_commands(const struct plan *plan, const struct installation *installation)
{
    struct arena *arena = plan->machine->arena;
    names commands = {0};
    vec_each (step, installation->steps) {
        names words = {0};
        vec_each (word, *step)
            vec_push(arena, &words, fs_shown(plan->machine->fs, *word));
        vec_push(arena, &commands, quote_command(arena, shell_of(plan), words));
    }
    return commands;
}

void avoid(const struct remedy *r, struct finding *finding, const char *text)
{
    vec_push(r->arena, &finding->avoid, text);
}

struct fix *offer_installation(const struct remedy *r, struct finding *finding, const char *summary,
                               const struct installation *installation)
{
    struct fix *fix = finding_offer(r->arena, finding, summary, NULL);
    fix->commands = installation_commands(r->plan, installation);
    fix->installation = installation;
    return fix;
}
