#include "machine/cards.h"

#include "base/version.h"

#include <stdlib.h>

enum { VENDOR_MICROSOFT = 0x1414 };

static const char *attribute(struct machine *machine, const char *address, const char *name)
{
    const char *path = text_format(machine->arena, "/sys/bus/pci/devices/%s/%s", address, name);
    return text_copy(machine->arena, str_trim(fs_text(machine->fs, path)));
}

struct pci_card card_at(struct machine *machine, const char *address)
{
    const char *bound =
        fs_link_target(machine->fs, text_format(machine->arena, "/sys/bus/pci/devices/%s/driver", address));
    return (struct pci_card){.vendor = strtoul(attribute(machine, address, "vendor"), NULL, 16),
                             .id = strtoul(attribute(machine, address, "device"), NULL, 16),
                             .address = address,
                             .bound_to = bound ? path_name(bound) : NULL};
}

/* A card's audio and bridge functions share its vendor, so the class decides. */
static struct card_list cards_on_bus(struct machine *machine)
{
    struct card_list list = {.complete = !machine_is_wsl(machine)};
    names addresses = fs_list(machine->fs, "/sys/bus/pci/devices");
    vec_each (address, addresses) {
        const char *class = attribute(machine, *address, "class");
        if (!text_starts(class, "0x03") && !text_starts(class, "0x12"))
            continue;
        vec_push(machine->arena, &list.all, card_at(machine, *address));
        vec_last(list.all).compute_only = text_starts(class, "0x12");
    }
    return list;
}

static unsigned long field_of(struct arena *arena, const char *instance, const char *name)
{
    return strtoul(text_copy(arena, str_take(str_after(str_of(text_lower(arena, instance)), name), 4)), NULL, 16);
}

/* A virtual machine shows its host's GPU as Microsoft's. A card with no driver of its own has Microsoft's name. */
struct card_list cards_from_adapters(struct arena *arena, display_adapters adapters)
{
    struct card_list list = {0};
    bool virtual = false;
    vec_each (adapter, adapters) {
        bool driven = *adapter->description && !text_has(adapter->description, "Microsoft");
        struct pci_card card = {.vendor = field_of(arena, adapter->instance, "ven_"),
                                .id = field_of(arena, adapter->instance, "dev_"),
                                .name = driven ? adapter->description : NULL,
                                .driver = driven && is_digit(*adapter->driver_version) ? adapter->driver_version : NULL,
                                .compute_only = adapter->compute_only};
        virtual |= card.vendor == VENDOR_MICROSOFT;
        if (card.vendor)
            vec_push(arena, &list.all, card);
    }
    list.complete = list.all.len && !virtual;
    return list;
}

const struct card_list *cards_listed(struct machine *machine)
{
    if (!machine->cards) {
        struct card_list *list = arena_new(machine->arena, struct card_list);
        if (!machine->fs->windows)
            *list = cards_on_bus(machine);
        else if (machine->fs->source->here)
            *list = cards_from_adapters(machine->arena, os_display_adapters(machine->arena));
        machine->cards = list;
    }
    return machine->cards;
}

pci_cards cards_of(struct machine *machine, unsigned long vendor)
{
    pci_cards cards = {0}, all = cards_listed(machine)->all;
    vec_each (card, all)
        if (card->vendor == vendor)
            vec_push(machine->arena, &cards, *card);
    return cards;
}

bool machine_is_wsl(struct machine *machine)
{
    return !machine->fs->windows && fs_exists(machine->fs, "/dev/dxg");
}

/* Old packages linger. An INF file may be in UTF-16, whose letters are found once the zeros are gone. */
const char *cards_wsl_driver(struct machine *machine, const char *pattern)
{
    enum { HEAD = 16384 };
    const char *newest = NULL;
    names files = fs_glob(machine->fs, "/usr/lib/wsl/drivers", pattern);
    vec_each (file, files) {
        struct str head = str_take(fs_text(machine->fs, *file), HEAD);
        struct buffer text = {.arena = machine->arena};
        for (size_t i = 0; i < head.len; i++)
            if (head.ptr[i])
                buffer_put(&text, head.ptr[i]);
        const char *version =
            version_in(machine->arena, str_take(str_after(str_of(buffer_text(&text)), "DriverVer"), 64), 4);
        newest = version && (!newest || version_compare(version, newest) > 0) ? version : newest;
    }
    return newest;
}
