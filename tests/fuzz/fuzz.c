/*
 * libFuzzer's entry. WHYLOAD_FUZZ names the parser, and the working directory is the root of a small machine that
 * run.py has made. Every input goes through its parser. Some then stand in for a file of that machine under a whole
 * command.
 */
#include "base/quote.h"
#include "binary/amd/bundle.h"
#include "binary/cython.h"
#include "binary/demangle.h"
#include "binary/ld_cache.h"
#include "binary/zip.h"
#include "cli/cli.h"
#include "diagnose/snapshot.h"
#include "explain/decode.h"
#include "explain/explain.h"
#include "host/access_list.h"
#include "host/app_alias.h"
#include "host/container/container.h"
#include "install/project.h"
#include "install/requirements_file.h"
#include "install/swap.h"
#include "launch/privacy.h"
#include "launch/shell.h"
#include "machine/nvidia/kernels.h"
#include "packages/origins.h"
#include "packages/registry.h"
#include "python/scan/scan.h"
#include "trial/observed.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A table can claim, and a loop can take, far more than is worth a run. */
enum { WALK = 256, STEPS = 10000 };

/* The sanitizer sees a slice that is out of range only when it is read. */
static uint32_t touch(struct str s)
{
    return elf_key(s).gnu_hash;
}

static bool fuzz_elf(struct fs *fs, struct str input)
{
    struct elf elf;
    elf_read(fs->arena, input, &elf);
    elf_machine_name(fs->arena, &elf);
    touch(bytes_str(elf_note(elf_section(&elf, ".note.ABI-tag"), "GNU", 1, 4)));
    if (elf.damage)
        return true;
    elf_defines_version(&elf, "V1");
    elf_symbol_undefined(&elf, elf_import_bound(&elf));
    for (uint32_t i = 0, count = elf_symbol_count(&elf); i < count && i < WALK; i++) {
        struct elf_symbol symbol = elf_symbol(&elf, i);
        elf_exports(&elf, text_copy(fs->arena, symbol.name), NULL);
        elf_pointer(&elf, symbol.value);
    }
    for (uint64_t i = 0; i < elf_relocation_count(&elf) && i < WALK; i++)
        elf_symbol(&elf, elf_relocation(&elf, i).symbol);
    return true;
}

static bool fuzz_pe(struct fs *fs, struct str input)
{
    struct pe pe = {0};
    struct pe_export found;
    pe_read(fs->arena, input, &pe);
    pe_machine_name(fs->arena, &pe);
    pe_file_version(fs->arena, &pe);
    touch(bytes_str(pe_section(&pe, ".rdata")));
    for (uint32_t i = 0; i < pe.export_name_count && i < WALK; i++)
        if (pe_exports(&pe, text_copy(fs->arena, pe_exported_name(&pe, i)), &found))
            touch(found.forward.name);
    pe_exports_ordinal(&pe, 1, &found);
    const pe_import_list lists[] = {pe.imports, pe.delay_imports};
    for (size_t list = 0, walked = 0; list < countof(lists); list++)
        vec_each (import, lists[list])
            for (uint32_t i = 0; i < import->count && walked++ < WALK; i++)
                pe_find_export(&pe, pe_imported(&pe, import, i), &found);
    return true;
}

static bool fuzz_macho(struct fs *fs, struct str input)
{
    const uint32_t processors[] = {MACHO_ANY_CPU, MACHO_ARM64};
    for (size_t each = 0; each < countof(processors); each++) {
        struct macho macho = {0};
        struct macho_export found;
        macho_read(fs->arena, input, processors[each], &macho);
        macho_cpu_name(fs->arena, macho.cpu, macho.subtype);
        touch(bytes_str(macho_section(&macho, "__TEXT", "__cstring")));
        struct macho_imports imports = macho_imports(fs->arena, &macho);
        for (size_t i = 0; i < imports.list.len && i < WALK; i++)
            macho_exports(&macho, imports.list.items[i].name, NULL);
        if (macho_exports(&macho, str_of("_a"), &found))
            touch(found.name);
    }
    return true;
}

static bool fuzz_cython(struct fs *fs, struct str input)
{
    touch(cython_strings(bytes_of(input), &(struct buffer){.arena = fs->arena}));
    return true;
}

static bool fuzz_zip(struct fs *fs, struct str input)
{
    struct map members = zip_index(fs->arena, input);
    for (uint32_t i = 0; i < members.cap; i++)
        if (members.slots[i].key)
            touch(zip_read(fs->arena, members.slots[i].value, 1 << 16));
    return true;
}

static bool fuzz_sightings(struct fs *fs, struct str input)
{
    struct watch watch = {.arena = fs->arena, .fs = fs};
    bool died = input.len % 2;
    observed_read(fs, input);
    for (struct str line; str_line(&input, &line);)
        watch_line(&watch, line);
    watch_finish(&watch, died);
    return true;
}

static bool fuzz_fatbin(struct fs *fs, struct str input)
{
    struct fatbin fatbin = fatbin_read(fs->arena, bytes_of(input), SIZE_MAX);
    fatbin_toolkit(bytes_of(input));
    vec_each (group, fatbin.groups)
        kernels_fit(group->codes, 86, "12.4", NULL);
    return true;
}

static bool fuzz_bundle(struct fs *fs, struct str input)
{
    names targets = {0};
    bundle_read(fs->arena, bytes_of(input), SIZE_MAX, &targets);
    return true;
}

static bool fuzz_cache(struct fs *fs, struct str input)
{
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        struct ld_cache cache = ld_cache_read(input, big_endian);
        for (uint32_t i = 0; i < cache.count && i < WALK / 8; i++)
            ld_cache_find(&cache, ld_cache_entry(&cache, i).name);
    }
    return true;
}

static bool fuzz_symbol(struct fs *fs, struct str input)
{
    demangle_across_abis(fs->arena, text_copy(fs->arena, input));
    return true;
}

static void fail_some_loads(void *context, struct event *event)
{
    event->failed |= event->kind <= STEP_LIBRARY && text_has(event->name, "b");
}

static bool lose_some(void *context, const struct module *top, names directories, struct str name)
{
    return str_has(name, "b");
}

static bool decline_call(void *context, struct scan *scan, struct module *module, struct str function,
                         const char *argument)
{
    return false;
}

static void ignore_import(void *context, struct scan *scan, const char *name)
{
}

static bool fuzz_python(struct fs *fs, struct str input)
{
    struct image image = {0};
    struct python python = {.fs = fs,
                            .image = &image,
                            .series = "3.11",
                            .version = "3.11.2",
                            .prefix = "/",
                            .base_prefix = "/",
                            .executable = "/python",
                            .source.arena = fs->arena};
    struct scan_hooks hooks = {
        .event = fail_some_loads, .call = decline_call, .importing = ignore_import, .is_lost = lose_some};
    struct scan *scan = scan_start(fs->arena, &python, NULL, hooks, "/site", NULL);
    scan->steps_left = STEPS;
    scan_script(scan, outline_of_text(&python, "/input.py", (struct str){text_copy(fs->arena, input), input.len}));
    scan_finish(scan);
    return scan->steps_left;
}

static bool fuzz_requirement(struct fs *fs, struct str input)
{
    struct python python = {.fs = fs, .image = &(struct image){0}, .series = "3.11", .version = "3.11.2"};
    const char *version = text_copy(fs->arena, str_cut(&input, '\n'));
    struct requirement read, again;
    if (!requirement_parse(fs->arena, text_copy(fs->arena, input), &read))
        return true;
    marker_holds(&python, read.marker, "gpu");
    if (!requirement_parse(fs->arena, requirement_text(fs->arena, &read), &again) ||
        requirement_allows(fs->arena, &read, version) != requirement_allows(fs->arena, &again, version))
        abort();
    return true;
}

static bool fuzz_access(struct fs *fs, struct str input)
{
    posix_list_names_writer(input, 1, 2);
    nfs4_list_names_writer(input);
    touch(app_alias_target(input));
    return true;
}

/* The first line is the value of a private variable, and the rest a text that may quote it. */
static bool fuzz_privacy(struct fs *fs, struct str input)
{
    const char *value = text_copy(fs->arena, str_cut(&input, '\n')), *text = text_copy(fs->arena, input);
    struct launch launch = {.request.fs = fs, .environment = environment_set(fs->arena, NULL, "KEY", value)};
    touch(str_of(privacy_withhold(&launch, names_of(fs->arena, "torch"), text)));
    touch(str_of(privacy_mask(fs->arena, text)));
    url_may_be_shown(text);
    return true;
}

static void write_file(const char *path, struct str content)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(content.ptr, 1, content.len, file) != content.len || fclose(file))
        abort();
}

/* A swap's list must name nothing outside its environment. */
static bool fuzz_record(struct fs *fs, struct str input)
{
    struct journal journal = {.arena = fs->arena};
    struct swap swap;
    write_file("list.json", input);
    if (!swap_open(&journal, &(struct change){.path = "."}, &swap))
        vec_each (file, swap.files)
            if (!text_starts(path_tidy(fs->arena, text_format(fs->arena, "/in/%s", file->path)), "/in"))
                abort();
    return true;
}

static void read_all_in(struct fs *fs, const char *directory, size_t *left)
{
    names listing = fs_list(fs, directory);
    vec_each (name, listing) {
        const char *path = path_join(fs->arena, directory, *name);
        struct file *file = *left && !fs_link_target(fs, path) ? fs_find(fs, path, NULL) : NULL;
        *left -= file != NULL;
        if (file && fs_status(fs, file)->size < 1 << 20)
            touch(fs_text(fs, path));
        if (file)
            read_all_in(fs, path, left);
    }
}

static bool fuzz_image(struct fs *fs, struct str input)
{
    size_t left = WALK;
    write_file("image", input);
    struct container *container = container_open(fs->arena, "image", NULL, NULL);
    struct launch launch;
    const char *problem;
    struct launch_request request = {fs_open(fs->arena, &container->files->source, "/"), .container = container};
    if (!container->files->problem && launch_from(&request, "image", &launch, &problem))
        read_all_in(request.fs, "/", &left);
    fs_close(request.fs);
    container_close(container);
    return true;
}

static bool fuzz_snapshot(struct fs *fs, struct str input)
{
    struct census census = {fs->arena};
    struct printer printer = {fs->arena, fopen("/dev/null", "w"), input.len % 2 ? FORMAT_JSON : FORMAT_TEXT};
    census_add(&census, "known", fs_text(fs, "/known.json"));
    census_add(&census, "a", input);
    census_add(&census, "b", input);
    struct fleet fleet = census_finish(&census);
    report_fleet(&printer, &fleet);
    fclose(printer.stream);
    return true;
}

/* What installers print, and their lock files. The first line doubles as a package's name and as conda's spec. */
static bool fuzz_installer_output(struct fs *fs, struct str input)
{
    struct str rest = input;
    const char *first = text_copy(fs->arena, str_cut(&rest, '\n'));
    conda_spec_allows(fs->arena, first, "1.2.3", "h0_0");
    uv_classify(fs->arena, (struct resolution){.failure = INSTALL_CONFLICT, .said = input});
    return uv_moves(fs->arena, input).len + lock_entry(fs->arena, input, conda_spec_name(fs->arena, first), "1").len;
}

static bool fuzz_requirements_file(struct fs *fs, struct str input)
{
    write_file("wanted.txt", input);
    requirements_read(fs, &(struct requirement_lines){0}, "/wanted.txt");
    return true;
}

/* A file that passes the schema goes on to a whole command, which finds it through the variable. */
static bool fuzz_package_file(struct fs *fs, struct str input)
{
    setenv("WHYLOAD_DATA", "data", 1);
    struct plan plan = {.machine = machine_open(fs, NULL)};
    const struct framework *framework =
        registry_open(plan.machine, registry_add(plan.machine, "input", "input", input));
    if (!framework)
        return false;
    names bindings = names_words(fs->arena, "version=1.2 jobs=2 package.torch.version=2.8.0");
    package_wheels(&plan, framework, bindings);
    package_source(&plan, framework, bindings);
    package_gpu_build(&plan, &(struct build){.framework = framework}, bindings);
    return true;
}

static bool fuzz_shell(struct fs *fs, struct str input)
{
    struct launch launch = {.request.fs = fs, .environment = environment_set(fs->arena, NULL, "HOME", "/home")};
    struct shell_reader shell = {.launch = &launch, .fs = fs, .arena = fs->arena, .interactive = true};
    shell_spend(&shell, SHELL_STEP_LIMIT - STEPS);
    shell_read(&shell, "/input", input, RUNS_YES);
    return shell_spend(&shell, 0);
}

static bool fuzz_batch(struct fs *fs, struct str input)
{
    struct launch launch = {.request.fs = fs_open_windows(fs->arena, fs->source, "/")};
    write_file("start.bat", input);
    launch_batch(&launch, "/start.bat");
    return true;
}

/* libFuzzer passes no context, so what outlives a run can only be static. */
static const struct machine *machine_with_tables(signature_list *signatures)
{
    static struct arena arena;
    static struct machine *machine;
    static signature_list loaded;
    if (!machine) {
        machine = machine_open(fs_open(&arena, source_directory(&arena, "."), "/"), NULL);
        loaded = signatures_load(machine);
        names tables = names_words(&arena, "cuda nvidia releases system");
        vec_each (name, tables)
            machine_table(machine, *name);
    }
    *signatures = loaded;
    return machine;
}

static bool fuzz_log(struct fs *fs, struct str input)
{
    signature_list signatures;
    struct machine *machine = machine_open(fs, NULL);
    machine->tables = map_copy(fs->arena, &machine_with_tables(&signatures)->tables);
    struct explainer *explainer = explain_start_with(machine, signatures);
    /* Now and then the input lies across the edge of the decoder's block. */
    size_t margin = touch(input) % 64 == 1 && input.len < DECODE_BLOCK ? DECODE_BLOCK - input.len / 2 : 0;
    explain_feed(explainer, (struct str){memset(arena_alloc(fs->arena, margin, 1), '\n', margin), margin});
    explain_feed(explainer, input);
    explain_finish(explainer);
    return true;
}

static const struct parser {
    const char *name;
    bool (*read)(struct fs *fs, struct str input); /* false if it ran out of steps */
    bool mapped;
    unsigned rarity; /* of a whole command, which costs many times more */
} parsers[] = {
    {"elf", fuzz_elf, true, 16},
    {"pe", fuzz_pe, true, 16},
    {"macho", fuzz_macho, true, 16},
    {"fatbin", fuzz_fatbin, true, 0},
    {"bundle", fuzz_bundle, true, 0},
    {"cython", fuzz_cython, true, 0},
    {"cache", fuzz_cache, true, 32},
    {"symbol", fuzz_symbol, false, 0},
    {"python", fuzz_python, false, 32},
    {"shell", fuzz_shell, false, 32},
    {"batch", fuzz_batch, false, 0},
    {"log", fuzz_log, false, 0},
    {"settings", NULL, false, 1},
    {"requirement", fuzz_requirement, false, 0},
    {"access", fuzz_access, false, 0},
    {"privacy", fuzz_privacy, false, 0},
    {"record", fuzz_record, false, 0},
    {"archive", fuzz_zip, true, 16},
    {"sightings", fuzz_sightings, false, 0},
    {"image", fuzz_image, false, 0},
    {"snapshot", fuzz_snapshot, false, 0},
    {"installer_output", fuzz_installer_output, false, 0},
    {"requirements_file", fuzz_requirements_file, false, 0},
    {"package_file", fuzz_package_file, false, 2},
    {"job", NULL, false, 1},
    {"packages", NULL, false, 1},
};

static void run_command(struct cli *c)
{
    static const struct {
        const char *name;
        enum status (*run)(struct cli *c);
    } commands[] = {{"check", command_check}, {"tree", command_tree}, {"why", command_why}, {"list", command_list}};
    c->options.command = c->options.words.items[0];
    c->options.request.targets = c->options.words = names_after(c->options.words, 1);
    c->printer = cli_printer_for(c, &c->engine);
    for (size_t i = 0; i < countof(commands); i++)
        if (text_eq(c->options.command, commands[i].name))
            commands[i].run(c);
}

static void require_printable(struct arena *arena, struct str output)
{
    while (output.len) {
        struct str line = str_cut(&output, '\n');
        if (!str_is(line, quote_terminal(arena, text_copy(arena, line))))
            abort();
    }
}

/* A role is a line of /roles: the file that the input stands in for, and then whyload's arguments. */
static void play_role(struct arena *arena, names role, struct str input, bool mapped)
{
    const char *path = role.items[0];
    char *output;
    size_t len;
    struct cli c = {.arena = arena, .printer = {.arena = arena, .stream = open_memstream(&output, &len)}};
    if (options_parse(arena, names_after(role, 1), &c.options))
        abort();
    c.options.choice.root = ".";
    c.options.choice.job = text_ends(path, ".sbatch") ? path : NULL;
    if (!mapped)
        write_file(path + 1, input);
    if (cli_open(&c, &c.engine, c.options.choice)) {
        /* A real mapping would hide an overrun up to the end of its page. */
        if (mapped)
            fs_find(c.engine.machine->fs, path, NULL)->mapping = input;
        run_command(&c);
    }
    if (c.engine.machine)
        fs_close(c.engine.machine->fs);
    engine_close(&c.engine);
    if (!mapped)
        remove(path + 1);
    fclose(c.printer.stream);
    require_printable(arena, (struct str){output, len});
    free(output);
}

static void fuzz(const struct parser *parser, struct fs *fs, struct str input)
{
    if (parser->read && !parser->read(fs, input))
        return;
    if (!parser->rarity || !input.len || (touch(input) >> 4) % parser->rarity)
        return;
    /* The last byte chooses, as most mutations leave it alone. */
    names roles = names_split(fs->arena, text_copy(fs->arena, fs_text(fs, "/roles")), "\n");
    const char *role = roles.items[(unsigned char)input.ptr[--input.len] % roles.len];
    play_role(fs->arena, names_words(fs->arena, role), input, parser->mapped);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    /* A copy in the arena never starts on a page, so os_forget cannot discard it. */
    struct str input = {memcpy(arena_alloc(&arena, size, 1), data, size), size};
    for (size_t i = 0; i < countof(parsers); i++)
        if (text_eq(getenv("WHYLOAD_FUZZ"), parsers[i].name))
            fuzz(&parsers[i], fs_open(&arena, source_directory(&arena, "."), "/"), input);
    arena_release(&arena);
    return 0;
}
