#include "diagnose/snapshot.h"

#include "launch/privacy.h"

enum { SAMPLE = 1 << 16, NOTE_BUILD_ID = 3, BUILD_ID_LIMIT = 32 };

/* The linker's own mark, where there is one. Reading a whole library would take seconds. */
static const char *identity_of(struct machine *machine, const char *path)
{
    struct file *file = fs_find(machine->fs, path, NULL);
    const struct image *image = file ? image_of(&machine->images, file) : NULL;
    if (!image || image->error)
        return NULL;
    struct bytes mark = image->format == IMAGE_ELF && image_is_sound(image)
                            ? elf_note(elf_section(&image->elf, ".note.gnu.build-id"), "GNU", NOTE_BUILD_ID, 4)
                            : (struct bytes){0};
    struct buffer text = {.arena = machine->arena};
    for (size_t i = 0; i < mark.len && i < BUILD_ID_LIMIT; i++)
        buffer_format(&text, "%02x", mark.ptr[i]);
    if (!mark.len)
        buffer_format(&text, "%016llx", (unsigned long long)str_checksum(str_take(file->mapping, SAMPLE)));
    buffer_format(&text, "-%zu", file->mapping.len);
    return buffer_text(&text);
}

static void involve(struct arena *arena, struct finding *finding, enum aspect aspect, const char *name)
{
    if (name)
        names_add_once(arena, &finding->involves, text_format(arena, "%s:%s", aspect_name(aspect), name));
}

static void involve_package(struct arena *arena, struct finding *finding, const struct package *package)
{
    involve(arena, finding, ASPECT_PACKAGE, package ? package->key : NULL);
}

static void involve_needs(struct machine *machine, struct finding *finding, const char *path)
{
    const struct image *image = path ? image_open(&machine->images, path) : NULL;
    names needs = image ? image_needs(machine->arena, image) : (names){0};
    vec_each (need, needs)
        involve(machine->arena, finding, ASPECT_LIBRARY, loader_owns(*need) ? NULL : path_name(*need));
}

static void involve_by_code(struct machine *machine, struct finding *finding, const struct cause *cause)
{
    struct arena *arena = machine->arena;
    switch (cause->code) {
    case CODE_DRIVER_MISSING:
    case CODE_DRIVER_MISMATCH:
    case CODE_DRIVER_UNUSABLE: involve(arena, finding, ASPECT_DRIVER, "driver"); return;
    case CODE_DRIVER_TOO_OLD: involve(arena, finding, ASPECT_DRIVER, "driver"); break;
    case CODE_CPU_ONLY_BUILD:
    case CODE_GPU_ARCH_UNSUPPORTED: involve(arena, finding, ASPECT_GPU, "gpu"); break;
    case CODE_PYTHON_ABI_MISMATCH: involve(arena, finding, ASPECT_PYTHON, "python"); break;
    case CODE_PACKAGE_MISMATCH: involve_package(arena, finding, cause->package_mismatch.companion); break;
    case CODE_PACKAGES_COLLIDE: involve_package(arena, finding, cause->packages_collide.drop); break;
    case CODE_SYMBOL_MISSING:
        involve_package(arena, finding, cause->symbol_missing.provider);
        involve_needs(machine, finding, cause->symbol_missing.provider ? NULL : cause->symbol_missing.needed_by);
        break;
    case CODE_SYMBOL_VERSION_MISSING:
        if (cause->symbol_version_missing.provider)
            involve(arena, finding, ASPECT_LIBRARY, path_name(cause->symbol_version_missing.provider));
        break;
    case CODE_MODULE_MISSING:
        involve(arena, finding, cause->module_missing.standard ? ASPECT_PYTHON : ASPECT_PACKAGE,
                cause->module_missing.standard ? "python" : package_key(arena, cause->module_missing.name));
        return;
    case CODE_MODULE_SHADOWED: involve(arena, finding, ASPECT_VARIABLE, "PYTHONPATH"); return;
    default: return;
    }
    involve(arena, finding, ASPECT_PACKAGE, finding->package);
}

/* Lines of Python and of shell keep their place and lose their text. */
static struct finding *stored_finding(struct machine *machine, const struct finding *finding, labelled_list variables)
{
    struct arena *arena = machine->arena;
    struct finding *stored = arena_new(arena, struct finding);
    *stored = *finding;
    stored->evidence.len = stored->evidence.cap = 0;
    vec_each (row, finding->evidence)
        vec_push(arena, &stored->evidence,
                 {row->kind, row->line ? "..." : privacy_mask(arena, row->for_public ? row->for_public : row->text),
                  row->path, row->line, .name = row->name});
    stored->message = privacy_mask(arena, finding->message);
    stored->fixes.len = stored->fixes.cap = 0;
    vec_each (fix, finding->fixes) {
        vec_push(arena, &stored->fixes, *fix);
        vec_last(stored->fixes).commands = (names){0};
        vec_each (command, fix->commands)
            vec_push(arena, &vec_last(stored->fixes).commands, privacy_mask(arena, *command));
    }
    vec_each (library, finding->libraries)
        involve(arena, stored, ASPECT_LIBRARY, path_name(*library));
    vec_each (variable, variables) {
        bool named = text_has(finding->message, variable->label);
        vec_each (row, finding->evidence)
            named |= text_has(row->text, variable->label) && row->kind != EVIDENCE_NOTE;
        involve(arena, stored, ASPECT_VARIABLE, named ? variable->label : NULL);
    }
    if (finding->cause)
        involve_by_code(machine, stored, finding->cause);
    return stored;
}

static struct verdict stored_verdict(const struct plan *plan, struct verdict verdict, labelled_list variables)
{
    struct arena *arena = plan->machine->arena;
    finding_list findings = verdict.findings;
    verdict.findings = (finding_list){0};
    vec_each (finding, findings)
        vec_push(arena, &verdict.findings, stored_finding(plan->machine, *finding, variables));
    vec_each (object, verdict.objects) {
        const struct package *owner = object->path ? packages_owner(plan->packages, object->path) : NULL;
        object->identity = object->path ? identity_of(plan->machine, object->path) : NULL;
        object->package = owner ? owner->key : NULL;
    }
    return verdict;
}

static void describe_machine(struct machine *machine, struct snapshot *snapshot)
{
    struct arena *arena = machine->arena;
    struct str name = str_trim(fs_text(machine->fs, "/proc/sys/kernel/hostname")),
               system = str_after(fs_text(machine->fs, "/etc/os-release"), "PRETTY_NAME=");
    gpu_list gpus = hardware_usable(machine);
    snapshot->node = name.len ? text_copy(arena, name) : NULL;
    snapshot->system =
        system.len ? text_replace(arena, text_copy(arena, str_trim(str_cut(&system, '\n'))), "\"", "") : NULL;
    snapshot->driver = hardware_of(machine, vendors[0])->driver;
    snapshot->home = machine->home;
    vec_each (gpu, gpus) {
        labelled_list record = {0};
        vec_push(arena, &record, {"name", gpu->name});
        vec_push(arena, &record, {"maker", gpu->vendor->name});
        vec_push(arena, &record, {"target", gpu->target});
        vec_push(arena, &snapshot->gpus, record);
    }
}

static void describe_python(const struct plan *plan, struct snapshot *snapshot)
{
    struct arena *arena = plan->machine->arena;
    const package_list lists[] = {plan->packages->python, plan->packages->conda};
    struct map seen = {0};
    snapshot->python = plan->python->version;
    snapshot->python_path = plan->python->executable;
    snapshot->prefix = plan->python->prefix;
    for (size_t i = 0; i < countof(lists); i++)
        vec_each (package, lists[i])
            if (map_add(arena, &seen, (*package)->key))
                vec_push(arena, &snapshot->packages, {(*package)->key, (*package)->version});
}

struct snapshot snapshot_of(const struct plan *plan, names targets, verdict_list verdicts)
{
    struct arena *arena = plan->machine->arena;
    struct snapshot snapshot = {.targets = targets};
    names variables = environment_list(arena, plan->environment);
    names_sort(&variables);
    vec_each (variable, variables) {
        struct str value = str_of(*variable);
        const char *name = text_copy(arena, str_cut(&value, '='));
        if (variable_may_be_shown(name) && !list_has("whereabouts", str_of(name)))
            vec_push(arena, &snapshot.variables, {name, privacy_mask(arena, text_copy(arena, value))});
    }
    describe_machine(plan->machine, &snapshot);
    if (plan->python)
        describe_python(plan, &snapshot);
    vec_each (verdict, verdicts)
        vec_push(arena, &snapshot.verdicts, stored_verdict(plan, *verdict, snapshot.variables));
    return snapshot;
}
