/* Getting NVIDIA's libraries, and builds that use them, on Windows. */
#include "remedy/nvidia/remedies.h"

/* Before CUDA 12, not every release has wheels for Windows. */
static void offer_wheels(const struct remedy *r, struct finding *finding, const char *cuda)
{
    names requirements = {0};
    if (!r->plan->python || !cuda || version_field(cuda, 0) < 12 || is_from_conda(r->plan, NULL))
        return;
    vec_each (name, finding->libraries) {
        const char *product = catalog_product(r->machine, *name);
        const char *wheel = catalog_wheel(r->machine, catalog_library(r->machine, *name), cuda);
        if (!wheel || !text_among(product, "CUDA cuDNN"))
            return;
        if (text_eq(product, "cuDNN") && !text_eq(catalog_number(r->machine, *name), "9"))
            return;
        names_add_once(r->arena, &requirements,
                       text_eq(product, "cuDNN") ? text_format(r->arena, "%s==9.*", wheel) : wheel);
    }
    offer_installation_and_fix(r, finding, "install the missing libraries into this environment",
                               installation_like(r->plan, NULL, requirements, NULL));
}

void nvidia_offer_on_windows(const struct remedy *r, struct finding *finding, const char *cuda)
{
    const char *name = finding->libraries.items[0], *product = catalog_product(r->machine, name);
    if (cuda && !catalog_driver_runs(r->machine, r->driver, cuda))
        offer(r, finding, "first upgrade the NVIDIA driver; this one is too old for that CUDA", NULL)->needs_root =
            true;
    else
        offer_wheels(r, finding, cuda);
    if (text_eq(product, "CUDA"))
        offer(r, finding,
              text_format(r->arena,
                          "install the CUDA Toolkit%s%s from NVIDIA's archive, without its driver; several versions "
                          "can be installed together",
                          cuda ? " " : "", cuda ? cuda : ""),
              r->fix_command)
            ->needs_root = true;
    else
        offer(r, finding,
              text_format(r->arena, "download %s %s%s%s from NVIDIA's archive and unpack it into %s", product,
                          catalog_number(r->machine, name), cuda ? " for CUDA " : "", cuda ? cuda : "",
                          fs_spelt(r->fs, r->machine->home ? path_join(r->arena, r->machine->home, "cuda-extra")
                                                           : "/cuda-extra")),
              r->fix_command);
}

bool offer_way_off_windows(const struct remedy *r, struct finding *finding)
{
    const struct build *build = finding->cause->build;
    const struct row *last = NULL, *newest = NULL;
    vec_each (row, *machine_table(r->machine, "releases"))
        if (text_eq(row_get(row, "project"), build->framework->project) &&
            text_eq(row_get(row, "vendor"), vendor_nvidia.name)) {
            newest = row;
            last = text_among("windows", row_get(row, "platforms")) ? row : last;
        }
    const char *series = last ? version_head(r->arena, row_get(last, "version"), 2) : NULL,
               *title = build->framework->title;
    if (!last || !build->version || version_compare_series(build->version, series) <= 0 ||
        !version_compare_series(row_get(newest, "version"), series))
        return false;
    offer(r, finding,
          text_format(r->arena, "run it in WSL2: %s's GPU support on Windows itself ended with %s", title, series),
          NULL);
    if (version_compare(r->plan->python->series, strchr(row_get(last, "python"), '-') + 1) <= 0)
        offer(r, finding,
              text_format(r->arena, "go back to %s %s, with CUDA %s and cuDNN %s", title, series,
                          row_get(last, "toolkit"), row_get(last, "cudnn")),
              NULL);
    return true;
}
