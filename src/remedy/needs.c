/* The remedy that a package file gives for something that the package needs. */
#include "remedy/offers.h"

bool offer_provider(const struct remedy *r, struct finding *finding)
{
    const struct purpose *purpose = finding->cause->step ? finding->cause->step->mark.purpose : NULL;
    /* A real import may have tried other names before those that the package's file lists. */
    vec_each (step, r->run->log.steps)
        if (!purpose && (*step)->failed && (*step)->name && names_has(&finding->libraries, (*step)->name))
            purpose = (*step)->mark.purpose;
    if (!purpose || !purpose->requirement)
        return false;
    offer_installation(r, finding, text_format(r->arena, "install %s, which provides it", purpose->requirement),
                       installation_of_wheels(r->plan, names_of(r->arena, purpose->requirement), purpose->index));
    return true;
}
