#include "report/fixes.h"

void report_plan(const struct printer *p, const struct journal *journal, const struct finding *finding,
                 const struct fix *fix)
{
    const struct plan *plan = journal->plan;
    const struct pin *pin = fix->pin;
    print_wrapped(p, BOLD, 0, 4, text_format(p->arena, "%s: %s", finding->code, finding->message));
    print_row(p, "plan", fix->summary);
    if (pin) {
        vec_each (path, pin->libraries)
            print_row(p, path == pin->libraries.items ? "loads" : "", *path);
        vec_each (path, pin->folders)
            print_row(p, "searches", *path);
        vec_each (link, pin->links)
            print_row(p, "links", link->target);
        if (pin->cuda_data)
            print_row(p, "XLA looks in", pin->cuda_data);
        print_row(p, "when",
                  pin->triggers.len
                      ? text_format(p->arena, "just before %s is imported", names_join(p->arena, pin->triggers, " or "))
                      : "as Python starts");
        print_row(
            p, "writes",
            text_format(p->arena, PINS_STARTER ", " PINS_MODULE ".py and " JOURNAL_NAME " in %s", journal->folder));
    } else {
        names commands = installation_commands(plan, fix->installation);
        vec_each (command, commands)
            print_command(p, 4, *command);
    }
    if (environment_is_shared(plan))
        print_wrapped(p, YELLOW, 0, 2, "  Other users may use this Python too, and the change would reach them.");
}

void report_verification(const struct printer *p, struct verification result)
{
    if (result.problem) {
        print_row(p, "taken back", result.problem);
    } else if (result.unverified) {
        print_row(p, "done", "this cause is gone; `whyload undo` takes the change back");
        print_row(p, "unverified",
                  text_format(p->arena, "%s fails before and after, for another reason: %s",
                              path_name(result.unverified->what), result.unverified->error));
    } else {
        print_row(p, "done", "verified with the real interpreter; `whyload undo` takes it back");
    }
}

void report_alternative(const struct printer *p, const struct finding *finding, const struct fix *chosen)
{
    vec_each (fix, finding->fixes)
        if (chosen->pin && !fix->pin && fix->commands.len && (fix->verified || fix->like_pin)) {
            print_row(p, "elsewhere", "no lock file holds a pin; in a job script or a Dockerfile, this does the same:");
            print_command(p, 16, fix->commands.items[0]);
            break;
        }
    print_line(p);
}

void report_undo(const struct printer *p, const char *python, names steps, names kept, bool dry_run)
{
    if (p->format == FORMAT_JSON) {
        struct json_object *document = json_document(p, (verdict_list){0});
        json_add_bool(document, "ok", !kept.len);
        json_add_texts(p, document, "undone", steps);
        json_add_texts(p, document, "kept", kept);
        json_print(p, document);
        return;
    }
    print_wrapped(p, BOLD, 0, 0,
                  text_format(p->arena,
                              !steps.len ? "There is no fix to undo for %s"
                              : dry_run  ? "Would undo the last fix for %s"
                                         : "Undid the last fix for %s",
                              python));
    vec_each (step, steps)
        print_wrapped(p, PLAIN, 0, 4, text_format(p->arena, "  %s", *step));
    vec_each (path, kept)
        print_wrapped(p, YELLOW, 0, 4,
                      text_format(p->arena, "  left %s as it is: it has been changed since whyload wrote it", *path));
}
