/* Where a package's builds come from, for versions that are only planned. */
#include "packages/origins.h"
#include "packages/registry.h"

#include <stdio.h>
#include <stdlib.h>

#define EXPECT(test) ((test) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #test), exit(1)))

static const char file[] =
    "format: 1\n"
    "title: Fast\n"
    "distributions: [fast-kernels]\n"
    "wheels:\n"
    "  - url: 'https://example.org/{version}/cu{package.torch.toolkit.major}{package.torch.toolkit.minor}"
    "torch{package.torch.version.series}{package.torch.cxx11abi}.whl'\n"
    "  - {when: {package.torch.version: '>=2.7'}, index: 'https://example.org/simple'}\n"
    "source:\n"
    "  - {when: {gpu.vendor: amd}, variables: {HIP: '1'}}\n"
    "  - isolation: false\n"
    "    gigabytes_per_job: 2.5\n"
    "    variables: {JOBS: '{jobs}', ARCH: '{gpu.capability.major}{gpu.capability.minor}'}\n"
    "    settings: {cuda: 'on'}\n"
    "gpu_build: {install: 'fast-kernels=={version.public}', from_source: true}\n";

static void test_wheels(const struct plan *plan, const struct framework *fast)
{
    struct arena *arena = plan->machine->arena;
    published_wheels old = package_wheels(
        plan, fast, names_words(arena, "version=1.0 package.torch.version=2.4.1+cu121 package.torch.toolkit=12.1"));
    EXPECT(old.len == 1 && text_eq(old.items[0].url, "https://example.org/1.0/cu121torch2.4FALSE.whl"));
    published_wheels recent = package_wheels(
        plan, fast, names_words(arena, "version=1.0+x package.torch.version=2.10.0 package.torch.toolkit=13.0"));
    EXPECT(recent.len == 2 && text_ends(recent.items[0].url, "/cu130torch2.10TRUE.whl"));
    EXPECT(recent.items[1].index && text_eq(recent.items[1].requirement, "fast-kernels==1.0"));
    /* No address is made up from what is not known. */
    EXPECT(!package_wheels(plan, fast, names_words(arena, "version=1.0 package.torch.version=2.4.1")).len);
}

static void test_source(const struct plan *plan, const struct framework *fast)
{
    struct arena *arena = plan->machine->arena;
    const struct source_build *source =
        package_source(plan, fast, names_words(arena, "gpu.vendor=nvidia gpu.capability=8.6 jobs=3"));
    EXPECT(!source->isolation && source->gigabytes_per_job == 2.5);
    EXPECT(text_eq(names_join(arena, source->variables, " "), "JOBS=3 ARCH=86"));
    EXPECT(text_eq(names_join(arena, source->settings, " "), "cuda=on"));
    const struct gpu_build *way = package_gpu_build(plan, &(struct build){.framework = fast, .version = "2.1+cpu"},
                                                    names_of(arena, "gpu.vendor=amd"));
    EXPECT(way->from_source && names_has(&way->install, "fast-kernels==2.1"));
    EXPECT(way->source.isolation && names_has(&way->source.variables, "HIP=1"));
}

/* That is why a package that is not imported costs nothing. */
static void test_files_wait_to_be_asked_for(struct machine *machine)
{
    vec_each (each, registry_of(machine)->files)
        EXPECT((*each)->parsed == text_among((*each)->module, "fast torch"));
}

int main(void)
{
    struct arena arena = {0};
    struct plan plan = {.machine = machine_open(fs_open_here(&arena), NULL)};
    const struct framework *fast = registry_open(plan.machine, registry_add(plan.machine, "fast", NULL, str_of(file)));
    EXPECT(fast);
    test_wheels(&plan, fast);
    test_source(&plan, fast);
    test_files_wait_to_be_asked_for(plan.machine);
    EXPECT(framework_of_project(plan.machine, "Fast_Kernels") == fast);
    EXPECT(!framework_of_project(plan.machine, "fast-kernels-too"));
    fs_close(plan.machine->fs);
    arena_release(&arena);
    return 0;
}
