/* Remedies for sound libraries that do not fit into the process. */
#include "remedy/offers.h"

void remedy_exec_stack(const struct remedy *r, struct finding *finding, const struct refused_library *cause)
{
    const char *path = shell_word(r->plan, cause->path);
    if (cause->package)
        offer_installation(r, finding, "upgrade the package; most projects have fixed this",
                           installation_later(r->plan, cause->package, NULL));
    /* Installers hard-link to their cache, so the change goes into a new file. */
    offer(
        r, finding,
        "clear the file's executable-stack flag, which is nearly always an oversight, with patchelf 0.18 or later",
        text_format(r->arena, "patchelf --clear-execstack --output %s.new %s && mv %s.new %s", path, path, path, path));
    advise_against(r, finding, "downgrading glibc, or allowing executable stacks for every program");
}

void remedy_static_tls(const struct remedy *r, struct finding *finding, const struct refused_library *cause)
{
    substitute_list cure = {0};
    vec_push(r->arena, &cure, {finding->libraries.items[0], cause->path});
    offer_preload_rule_of(r, finding, cure);
    offer_preload(r, finding, "preload that file when you start the program", cause->path);
    advise_against(r, finding, "exporting LD_PRELOAD for every program");
}
