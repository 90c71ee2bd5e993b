/* `test`. */
#include "report/report.h"

static const char *const state_names[] = {"not run", "passed", "failed", "crashed", "hung"};

static void write_json(const struct printer *p, verdict_list verdicts, task_rows tasks)
{
    struct json_object *document = json_document(p, verdicts), *list = json_add_array(document, "steps");
    vec_each (task, tasks) {
        struct json_object *row = json_add_object(list, NULL);
        json_add_text(p, row, "step", task->title);
        json_add_text(p, row, "state", state_names[task->state]);
        json_add_text(p, row, "error", task->error);
    }
    json_print(p, document);
}

static void write_tasks(const struct printer *p, task_rows tasks)
{
    vec_each (task, tasks) {
        print_text(p, task->state == TASK_PASSED ? GREEN : task->state ? RED : DIM, "%-8s", state_names[task->state]);
        print_wrapped(p, PLAIN, 8, 8, task->title);
    }
    print_line(p);
}

void report_trials(const struct printer *p, verdict_list verdicts, task_rows tasks)
{
    if (p->format == FORMAT_JSON) {
        write_json(p, verdicts, tasks);
        return;
    }
    if (p->format == FORMAT_TEXT && p->verbose)
        write_tasks(p, tasks);
    report_verdicts(p, verdicts);
}
