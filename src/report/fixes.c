#include "report/fixes.h"

#include "base/quote.h"

enum { COMMAND_INDENT = 16, ACTIVITY_WIDTH = 78, OBSTACLES_SHOWN = 4, ADDITIONS_LISTED = 8 };

static const char *size_text(struct arena *arena, uint64_t bytes)
{
    return bytes < 1000000      ? text_format(arena, "%.0f kB", (double)(bytes + 499) / 1e3)
           : bytes < 1000000000 ? text_format(arena, "%.0f MB", (double)bytes / 1e6)
                                : text_format(arena, "%.1f GB", (double)bytes / 1e9);
}

static void print_step(const struct printer *p, const struct planned_step *step)
{
    if (step->cause)
        print_wrapped(p, BOLD, 0, 4, step->cause);
    print_row(p, "plan", step->summary);
    vec_each (detail, step->details)
        print_row(p, detail->label, detail->text);
    if (step->by_hand) {
        print_row(p, "elsewhere", "in a job script or a Dockerfile, this does the same as the preload rule:");
        print_command(p, COMMAND_INDENT, step->by_hand);
    }
}

/* A line for each of a hundred new packages would hide the few installed ones that move. */
static void print_changes(const struct printer *p, const struct fix_plan *plan)
{
    names added = {0}, lines = {0};
    vec_each (change, plan->changes)
        if (!change->from)
            vec_push(p->arena, &added, text_format(p->arena, "%s %s", change->package, change->to));
    bool together = added.len > ADDITIONS_LISTED && !p->verbose;
    if (together)
        vec_push(p->arena, &lines,
                 text_format(p->arena, "add %zu packages: %s", added.len, names_join(p->arena, added, ", ")));
    vec_each (change, plan->changes)
        if (change->from || !together)
            vec_push(p->arena, &lines, change->text);
    vec_each (line, lines)
        print_row(p, line == lines.items ? "changes" : "", *line);
}

void report_plan(const struct printer *p, const struct fix_plan *plan)
{
    vec_each (step, plan->steps)
        print_step(p, step);
    print_changes(p, plan);
    vec_each (line, plan->held_back)
        print_row(p, line == plan->held_back.items ? "held back" : "", *line);
    vec_each (path, plan->edited)
        print_row(p, "replaces",
                  text_format(p->arena, "%s, which you have edited; undo brings it back", spelt(p, *path)));
    if (plan->download_bytes)
        print_row(p, "download", size_text(p->arena, plan->download_bytes));
    if (plan->verified)
        print_row(p, "tried", "the import works with these versions, in a temporary directory");
    if (plan->runner_up)
        print_row(p, "second choice", plan->runner_up);
    if (plan->commands.len)
        print_row(p, "by hand", "this does the same:");
    vec_each (command, plan->commands)
        print_command(p, COMMAND_INDENT, *command);
    if (plan->reaches_others)
        print_wrapped(p, YELLOW, 0, 2, "  Other users may use this Python too, and the change would reach them.");
    fflush(p->stream);
}

void report_event(const struct printer *p, enum fix_event event, const char *text)
{
    switch (event) {
    case FIX_ALSO_TRIES: print_row(p, "also tries", text_format(p->arena, "%s, before and after", text)); break;
    case FIX_NOT_MADE: print_row(p, "not made", text); break;
    case FIX_PENDING: print_row(p, "so far", text); break;
    case FIX_ROLLED_BACK: print_row(p, "rolled back", text); break;
    case FIX_NOT_ROLLED_BACK: print_row(p, "not undone", text); break;
    case FIX_UNSAFE:
        print_wrapped(p, YELLOW, 0, 0,
                      text_format(p->arena,
                                  "No preload rule: another user can write to %s, and could then run code as you.",
                                  text));
        break;
    case FIX_OTHER_ADDRESS: print_wrapped(p, YELLOW, 0, 0, text); break;
    }
    fflush(p->stream);
}

void report_obstacles(const struct printer *p, names obstacles)
{
    if (obstacles.len)
        print_wrapped(p, BOLD, 0, 0, "whyload found no plan that fixes everything");
    for (size_t i = 0; i < obstacles.len && (i < OBSTACLES_SHOWN || p->verbose); i++)
        print_row(p, i ? "" : "because", obstacles.items[i]);
}

void report_activity(struct arena *arena, const char *text)
{
    text = text ? quote_terminal(arena, text) : "";
    fprintf(stderr, "\r%-*.*s\r", ACTIVITY_WIDTH, ACTIVITY_WIDTH, text);
}

void report_kept(const struct printer *p, uint64_t backed_up, const char *arguments)
{
    print_row(p, "done", "verified with the real interpreter; `whyload undo` rolls it back");
    if (backed_up) {
        print_row(p, "backed up",
                  text_format(p->arena, "%s of old files, for undo. To keep the change for good and free them:",
                              size_text(p->arena, backed_up)));
        print_command(p, COMMAND_INDENT, text_format(p->arena, "whyload undo --forget%s", arguments));
    }
    fflush(p->stream);
}

static void add_plan(const struct printer *p, struct json_object *object, const struct fix_plan *plan)
{
    struct json_object *changes = json_add_array(object, "changes");
    vec_each (change, plan->changes) {
        struct json_object *row = json_add_object(changes, NULL);
        json_add_text(p, row, "package", change->package);
        json_add_text(p, row, "from", change->from);
        json_add_text(p, row, "to", change->to);
        json_add_text(p, row, "why", change->why);
    }
    json_add_texts(p, object, "commands", plan->commands);
    if (plan->download_bytes)
        json_object_object_add(object, "download_bytes", json_object_new_int64((int64_t)plan->download_bytes));
    json_add_bool(object, "verified", plan->verified);
    json_add_texts(p, object, "held_back", plan->held_back);
    json_add_texts(p, object, "obstacles", plan->obstacles);
}

void report_fix_as_json(const struct printer *p, const struct fix_outcome *outcome, bool ok)
{
    struct json_object *document = json_document(p, outcome->verdicts);
    json_add_bool(document, "ok", ok);
    json_add_texts(p, document, "applied", outcome->applied);
    add_plan(p, json_add_object(document, "plan"), &outcome->plan);
    json_print(p, document);
}
