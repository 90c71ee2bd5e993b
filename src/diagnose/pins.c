/* What has become of the pins that `whyload fix` made. */
#include "diagnose/diagnose.h"

void diagnose_pins(struct diagnosis *d)
{
    vec_each (pin, d->plan->pins) {
        if (!pin->aside)
            continue;
        struct finding *finding = report(d, "pin-inactive", pin->foreign ? SEVERITY_NOTE : SEVERITY_WARNING,
                                         "an earlier fix has stepped aside: %s", pin->aside);
        if (pin->libraries.len)
            finding_show(d->arena, finding, "pinned", NULL, pin->libraries.items[0]);
    }
    vec_each (fault, d->faults) {
        if (!(*fault)->use->pin || (*fault)->claimed)
            continue;
        struct finding *finding =
            report(d, "pin-inactive", SEVERITY_WARNING, "a library that an earlier fix pinned no longer loads");
        show(d, finding, "fails with", "%s", (*fault)->failure->message);
        vec_each (other, d->faults)
            (*other)->claimed |= (*other)->use->pin == (*fault)->use->pin;
    }
}
