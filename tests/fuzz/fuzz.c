/* libFuzzer's entry. WHYLOAD_FUZZ names the parser; run.py gives each its seeds. */
#include "binary/fatbin.h"
#include "binary/ld_cache.h"
#include "binary/macho.h"
#include "binary/pe.h"
#include "explain/explain.h"
#include "launch/shell.h"
#include "python/scan/scan.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void fuzz_elf(struct fs *fs, struct str input)
{
    struct elf elf = {0};
    elf_read(fs->arena, input, &elf);
    elf_note(elf_section(&elf, ".note"), "GNU", 1, 4);
    for (uint32_t i = 0, count = elf.damage ? 0 : elf_symbol_count(&elf); i < count && i < 256; i++)
        elf_exports(&elf, text_copy(fs->arena, elf_symbol(&elf, i).name), NULL);
    for (uint64_t i = 0; !elf.damage && i < elf_relocation_count(&elf) && i < 256; i++)
        elf_pointer(&elf, elf_relocation(&elf, i).symbol);
}

static void fuzz_pe(struct fs *fs, struct str input)
{
    struct pe pe = {0};
    struct pe_export found;
    pe_read(fs->arena, input, &pe);
    pe_file_version(fs->arena, &pe);
    pe_section(&pe, ".rdata");
    pe_exports(&pe, "PyInit_x", &found);
    vec_each (import, pe.imports)
        pe_find_export(&pe, pe_imported(&pe, import, 0), &found);
}

static void fuzz_macho(struct fs *fs, struct str input)
{
    struct macho macho = {0};
    struct macho_export found;
    macho_read(fs->arena, input, bytes_u32(bytes_of(input), 4), &macho);
    macho_section(&macho, "__TEXT", "__cstring");
    macho_imports(fs->arena, &macho);
    macho_exports(&macho, str_of("_PyInit_x"), &found);
}

static void fuzz_fatbin(struct fs *fs, struct str input)
{
    gpu_code_list codes = {0};
    fatbin_read(fs->arena, bytes_of(input), SIZE_MAX, &codes);
}

static void fuzz_cache(struct fs *fs, struct str input)
{
    struct ld_cache cache = ld_cache_read(input, false);
    for (uint32_t i = 0; i < cache.count && i < 256; i++)
        ld_cache_find(&cache, ld_cache_entry(&cache, i).name);
}

static void fail_load(void *context, struct event *event)
{
    event->failed = true;
}

static bool decline_call(void *context, struct scan *scan, struct module *module, struct str function,
                         const char *argument)
{
    return false;
}

static void ignore_import(void *context, const char *name)
{
}

static void fuzz_python(struct fs *fs, struct str input)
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
    struct scan_hooks hooks = {.load = fail_load, .call = decline_call, .importing = ignore_import};
    struct scan *scan = scan_start(fs->arena, &python, NULL, hooks, "/", NULL);
    scan->steps_left = 100000;
    scan_script(scan, outline_of_text(&python, "/input.py", str_of(text_copy(fs->arena, input))));
    scan_finish(scan);
}

static void fuzz_shell(struct fs *fs, struct str input)
{
    struct launch launch = {.request.fs = fs};
    struct shell_reader shell = {.launch = &launch, .fs = fs, .arena = fs->arena, .interactive = true};
    shell_read(&shell, "/input", input, REACH_YES);
    launch_expand(fs->arena, launch.environment, text_copy(fs->arena, input));
}

static void fuzz_log(struct fs *fs, struct str input)
{
    struct explainer *explainer = explain_start(machine_open(fs, NULL));
    explain_feed(explainer, str_take(input, input.len / 2));
    explain_feed(explainer, str_drop(input, input.len / 2));
    explain_finish(explainer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct {
        const char *name;
        void (*run)(struct fs *fs, struct str input);
    } parsers[] = {{"elf", fuzz_elf},     {"pe", fuzz_pe},         {"macho", fuzz_macho}, {"fatbin", fuzz_fatbin},
                   {"cache", fuzz_cache}, {"python", fuzz_python}, {"shell", fuzz_shell}, {"log", fuzz_log}};
    struct arena arena = {0};
    for (size_t i = 0; i < countof(parsers); i++)
        if (text_eq(getenv("WHYLOAD_FUZZ"), parsers[i].name))
            parsers[i].run(fs_open(&arena, "/nonexistent", "/"), (struct str){(const char *)data, size});
    arena_release(&arena);
    return 0;
}
