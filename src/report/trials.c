#include "report/trials.h"

static const char *const state_names[] = {"not run", "passed", "failed", "crashed", "hung"};

static const char *step_name(const struct printer *p, const struct trial_step *step)
{
    const char *verb = text_eq(step->kind, "import")   ? "import"
                       : text_eq(step->kind, "driver") ? "start"
                       : text_eq(step->kind, "gpu")    ? "on the GPU:"
                                                       : "load";
    return text_format(p->arena, "%s %s", verb, path_name(step->what));
}

void report_trials(const struct printer *p, verdict_list verdicts, trial_list trials)
{
    struct json_object *document = p->format == FORMAT_JSON ? json_document(p, verdicts) : NULL;
    struct json_object *steps = document ? json_add_array(document, "steps") : NULL;
    vec_each (trial, trials)
        vec_each (step, trial->steps) {
            if (text_eq(step->kind, "path") || p->format == FORMAT_MARKDOWN)
                continue;
            if (document) {
                struct json_object *row = json_add_object(steps, NULL);
                json_add_text(p, row, "step", step_name(p, step));
                json_add_text(p, row, "state", state_names[step->state]);
                json_add_text(p, row, "error", step->error);
            } else if (step->state != STEP_PASSED || !text_eq(step->kind, "later") || p->verbose) {
                print(p,
                      step->state == STEP_PASSED ? GREEN
                      : step->state              ? RED
                                                 : DIM,
                      "%-8s", state_names[step->state]);
                print_wrapped(p, PLAIN, 8, 8, step_name(p, step));
            }
        }
    if (document) {
        json_print(p, document);
        return;
    }
    if (p->format == FORMAT_TEXT)
        print_line(p);
    report_verdicts(p, verdicts);
}
