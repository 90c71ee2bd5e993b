/* The graphics cards that the system lists, before any vendor's code has judged them. */
#ifndef WHYLOAD_MACHINE_CARDS_H
#define WHYLOAD_MACHINE_CARDS_H

#include "host/devices.h"
#include "machine/machine.h"

struct pci_card {
    unsigned long vendor, id;
    const char *address, *bound_to; /* on Linux */
    const char *name, *driver;      /* on Windows, where the vendor's own driver has the card */
    bool compute_only;              /* it drives no screen, and need not be a GPU */
};

typedef VEC(struct pci_card) pci_cards;

struct card_list {
    pci_cards all;
    bool complete; /* a card that is not among them is not there */
};

const struct card_list *cards_listed(struct machine *machine);
/* One vendor's display controllers and accelerators. */
pci_cards cards_of(struct machine *machine, unsigned long vendor);
struct pci_card card_at(struct machine *machine, const char *address);
struct card_list cards_from_adapters(struct arena *arena, display_adapters adapters);

/* Linux under Windows, which reaches every GPU through one device and lists none. */
bool machine_is_wsl(struct machine *machine);
/* The newest version among Windows' driver packages that match, as WSL2 shows them; NULL if there is none. */
const char *cards_wsl_driver(struct machine *machine, const char *pattern);

#endif
