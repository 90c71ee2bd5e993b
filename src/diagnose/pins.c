/* What has become of the pins that `whyload fix` made, and of calls that a framework counts on. */
#include "diagnose/diagnose.h"

static void check_reliance(struct diagnosis *d, struct build *build)
{
    substitute_list cure = {0};
    vec_each (use, d->run->uses)
        if ((*use)->build == build && (*use)->event->fate == FATE_CAUGHT && !(*use)->event->failed)
            vec_push(d->arena, &cure, {path_name((*use)->event->name), (*use)->event->name});
    if (!cure.len)
        return;
    struct finding *finding = report(d, "library-off-path", SEVERITY_WARNING,
                                     "%s finds NVIDIA's wheels only if the program calls %s or imports torch first",
                                     build_label(d, build), build->relies_on);
    vec_each (substitute, cure)
        vec_push(d->arena, &finding->libraries, substitute->name);
    show(d, finding, "otherwise", "%s %s", build->framework->title, build->framework->outcome);
    finding->cause =
        (struct cause){.build = build,
                       .cure = cure,
                       .advice = text_format(d->arena, "call %s before making a session", build->relies_on)};
}

void diagnose_pins(struct diagnosis *d)
{
    vec_each (pin, d->plan->pins) {
        if (!pin->aside)
            continue;
        struct finding *finding =
            report(d, "pin-inactive", text_has(pin->aside, "belongs") ? SEVERITY_NOTE : SEVERITY_WARNING,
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
    vec_each (build, d->run->builds)
        if ((*build)->relies_on)
            check_reliance(d, *build);
}
