/* Which of the failures in a trace matter. */
#include "binary/soname.h"
#include "explain/explain.h"
#include "trial/trial.h"

/* Frameworks try several names for one library, and a miss counts only if none was found. */
static bool found_later(const struct trace *trace, const char *name)
{
    vec_each (path, trace->objects)
        if (str_eq(soname_stem(path_name(*path)), soname_stem(name)))
            return true;
    return false;
}

bool trace_weigh(struct machine *machine, struct trace *trace)
{
    struct replay *last = NULL;
    bool any = false;
    vec_each (load, trace->loads) {
        const char *product = load->failed ? catalog_product(machine, load->failed) : NULL;
        bool no_gpu = text_eq(product, "driver") && !hardware_has_gpu(hardware_of(machine));
        load->for_gpu = product && !text_eq(product, "TensorRT") && !no_gpu && !found_later(trace, load->failed);
        last = load->failed ? load : last;
        any |= load->for_gpu;
    }
    /* A failure that ended the program is among its last loads; printing the error may load a few more. */
    bool fatal = last && trace->ending.status && (size_t)(&vec_last(trace->loads) - last) < 8 &&
                 !found_later(trace, last->failed);
    if (fatal)
        last->fatal = true;
    return any || fatal || (trace->missing.len && !trace->loads.len);
}

finding_list trace_explain(struct machine *machine, const struct trace *trace)
{
    struct explainer *explainer = explain_start(machine);
    explain_feed(explainer, trace->ending.output);
    vec_each (name, trace->missing)
        if (!found_later(trace, path_name(*name)))
            explain_feed(explainer, str_of(text_format(
                                        machine->arena,
                                        "\n%s: cannot open shared object file: No such file or directory\n", *name)));
    return explain_finish(explainer).findings;
}
