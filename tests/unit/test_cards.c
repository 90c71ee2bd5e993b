/* What only a running system shows of its GPUs: Windows' list of adapters, and a cgroup that denies devices. */
#include "host/change.h"
#include "machine/vendor.h"

#include <stdio.h>
#include <stdlib.h>

#define EXPECT(test) ((test) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #test), exit(1)))

#ifdef _WIN32
int main(void)
{
    return 0;
}
#else
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *denied = "";

/* Takes the place of the C library's, since a test cannot make a cgroup. */
int access(const char *path, int mode) /* NOLINT(readability-inconsistent-declaration-parameter-name) */
{
    errno = EPERM;
    return text_among(path, denied) ? -1 : 0;
}

static void write_file(struct arena *arena, const char *root, const char *name, const char *text)
{
    const char *path = path_join(arena, root, name);
    for (size_t end = strlen(root) + 1; path[end]; end++)
        if (path[end] == '/')
            mkdir(text_copy(arena, (struct str){path, end}), 0700);
    FILE *file = fopen(path, "w");
    EXPECT(file && fputs(text, file) >= 0 && !fclose(file));
}

static struct machine *node_denying(struct arena *arena, const char *root, const char *devices)
{
    struct source *source = (struct source *)source_directory(arena, root);
    source->here = true;
    denied = devices;
    return machine_open(fs_open(arena, source, "/"), NULL);
}

static void test_cgroup(struct arena *arena, const char *root)
{
    write_file(arena, root, "proc/driver/nvidia/gpus/0000:01:00.0/information", "Model: A100\nDevice Minor: 0\n");
    write_file(arena, root, "proc/driver/nvidia/gpus/0000:02:00.0/information", "Model: Tesla T4\nDevice Minor: 1\n");
    write_file(arena, root, "sys/module/nvidia/version", "550.54.14\n");
    write_file(arena, root, "dev/nvidiactl", "");
    EXPECT(hardware_usable(node_denying(arena, root, "")).len == 2);

    const struct environment *first = environment_set(arena, NULL, "CUDA_VISIBLE_DEVICES", "0");
    struct view view = hardware_view(node_denying(arena, root, "/dev/nvidia0"), &vendor_nvidia, first);
    EXPECT(view.gpus.len == 1 && text_eq(view.gpus.items[0].target, "sm_75"));

    struct machine *machine = node_denying(arena, root, "/dev/nvidia0 /dev/nvidia1");
    EXPECT(hardware_of(machine, &vendor_nvidia)->withheld && !hardware_usable(machine).len);
}

static struct machine *windows_with(struct arena *arena, const char *root, const struct display_adapter *adapters)
{
    display_adapters list = {0};
    for (; adapters->instance; adapters++)
        vec_push(arena, &list, *adapters);
    struct machine *machine = machine_open(fs_open_windows(arena, source_directory(arena, root), "/"), NULL);
    struct card_list *cards = arena_new(arena, struct card_list);
    *cards = cards_from_adapters(arena, list);
    machine->cards = cards;
    return machine;
}

#define WINDOWS_WITH(...) windows_with(arena, root, (const struct display_adapter[]){__VA_ARGS__, {0}})

static void test_windows(struct arena *arena, const char *root)
{
    static const struct {
        struct display_adapter adapter;
        const char *target;
        bool usable;
    } cards[] = {
        {{"PCI\\VEN_10DE&DEV_2C05&SUBSYS_1\\4&1", "NVIDIA GeForce RTX 5070 Ti", "32.0.15.7688"}, "sm_120", true},
        {{"PCI\\VEN_10DE&DEV_1C03\\1", "Microsoft Basic Display Adapter", "10.0.19041.868"}, "sm_61", true},
        {{"PCI\\VEN_1002&DEV_744C\\1", "AMD Radeon RX 7900 XTX", "32.0.12011.1036"}, "gfx1100", true},
        {{"PCI\\VEN_1002&DEV_7480\\1", "AMD Radeon(TM) RX 7700S", ""}, "gfx1102", true},
        {{"PCI\\VEN_1002&DEV_15BF\\1", "AMD Radeon(TM) 780M", ""}, "gfx1103", false},
        {{"PCI\\VEN_8086&DEV_E20B\\1", "Intel(R) Arc(TM) B580 Graphics", ""}, "bmg", true},
        {{"PCI\\VEN_8086&DEV_5917\\1", "Intel(R) UHD Graphics 620", ""}, "pre-arc", false},
    };
    for (size_t i = 0; i < countof(cards); i++) {
        struct machine *machine = WINDOWS_WITH(cards[i].adapter);
        size_t found = 0;
        for (size_t vendor = 0; vendor < VENDOR_COUNT; vendor++)
            vec_each (gpu, hardware_of(machine, vendors[vendor])->gpus) {
                struct gpu named;
                found++;
                EXPECT(text_eq(gpu->target, cards[i].target));
                EXPECT(i == 1 || (gpu_named(machine, gpu->name, &named) && text_eq(named.target, gpu->target)));
            }
        EXPECT(found == 1 && hardware_usable(machine).len == cards[i].usable);
        EXPECT(!hardware_of(machine, &vendor_amd)->unseen);
    }
    EXPECT(text_eq(hardware_of(WINDOWS_WITH(cards[0].adapter), &vendor_nvidia)->driver, "576.88"));
    EXPECT(!hardware_of(WINDOWS_WITH(cards[1].adapter), &vendor_nvidia)->driver);
    EXPECT(!hardware_of(WINDOWS_WITH({"PCI\\VEN_1002&DEV_6798\\1", "AMD Radeon HD 7900 Series", ""}), &vendor_amd)
                ->gpus.items[0]
                .target);
    EXPECT(!hardware_of(WINDOWS_WITH({"PCI\\VEN_8086&DEV_7D1D\\1", "Intel(R) AI Boost", "", true}), &vendor_intel)
                ->gpus.len);
    EXPECT(hardware_of(WINDOWS_WITH({"ROOT\\DISPLAY\\0", "Remote Adapter", ""}), &vendor_amd)->unseen);
    EXPECT(hardware_of(WINDOWS_WITH({"PCI\\VEN_1414&DEV_008E\\1", "Virtual", ""}), &vendor_amd)->unseen);
}

int main(void)
{
    struct arena arena = {0};
    const char *root = os_temporary_directory(&arena);
    EXPECT(root);
    test_windows(&arena, root);
    test_cgroup(&arena, root);
    os_remove_tree(&arena, root);
    arena_release(&arena);
    return 0;
}
#endif
