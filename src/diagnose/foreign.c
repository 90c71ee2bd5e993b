/* Causes that exist only on Windows and macOS. */
#include "diagnose/foreign.h"

void show_foreign_search(struct diagnosis *d, struct finding *finding, const struct fault *fault, const char *copy)
{
    if (d->run->process->loader->kind == LOADER_WINDOWS)
        show_windows_search(d, finding, fault, copy);
    else
        show_macos_search(d, finding, fault);
}

const char *foreign_flaw(struct diagnosis *d, const struct attempt *attempt)
{
    static const char *const systems[] = {[IMAGE_ELF] = "Linux", [IMAGE_PE] = "Windows", [IMAGE_MACHO] = "macOS"};
    const struct image *image = attempt->image;
    if (image->format == IMAGE_OTHER)
        return "is not a library";
    if (image->format != d->run->process->loader->native->format)
        return text_format(d->arena, "is built for %s", systems[image->format]);
    if (image->pe ? image->pe->damage == PE_CUT_SHORT : image->macho->damage == MACHO_CUT_SHORT)
        return "is cut short";
    if (image->pe ? image->pe->damage == PE_PAST_LIMITS : image->macho->damage == MACHO_PAST_LIMITS)
        return "has more or longer entries than whyload reads";
    return image_is_sound(image) ? text_format(d->arena, "is refused: %s", attempt->refusal) : "is damaged";
}

void diagnose_foreign(struct diagnosis *d)
{
    if (d->run->process->loader->kind == LOADER_WINDOWS)
        diagnose_windows(d);
    else if (d->run->process->loader->kind == LOADER_DYLD)
        diagnose_macos(d);
}
