#include "report/report.h"

static const char *outcome_of(const struct launcher_row *row)
{
    return row->problem ? "could not be checked" : row->verdict.words;
}

static void text_row(const struct printer *p, const struct launcher_row *row)
{
    bool fails = row->problem || findings_count(row->verdict.findings, SEVERITY_ERROR);
    print_text(p, BOLD, "%s: ", row->source);
    print_wrapped(p, fails ? RED : GREEN, strlen(row->source) + 2, 4, outcome_of(row));
    if (row->python_path)
        print_row(p, "Python", spelt(p, row->python_path));
    if (fails)
        print_row(p, "because", row->problem ? row->problem : row->verdict.findings.items[0]->message);
    vec_each (variable, row->variables) {
        print_row(p, "sets",
                  text_format(p->arena, "%s=%s%s", variable->name, variable->value ? variable->value : "",
                              variable->known ? "" : " (and perhaps more)"));
        if (variable->path)
            print_row(p, "",
                      text_format(p->arena, "in %s:%zu%s", spelt(p, variable->path), variable->line,
                                  variable->decides ? ", which makes the difference" : ""));
    }
    print_line(p);
}

static void json_row(const struct printer *p, struct json_object *object, const struct launcher_row *row)
{
    json_add_text(p, object, "source", row->source);
    json_add_path(p, object, "python", row->python_path);
    json_add_bool(object, "ok", !row->problem && !findings_count(row->verdict.findings, SEVERITY_ERROR));
    json_add_text(p, object, "verdict", outcome_of(row));
    json_add_text(p, object, "problem", row->problem);
    struct json_object *list = json_add_array(object, "variables");
    vec_each (variable, row->variables) {
        struct json_object *entry = json_add_object(list, NULL);
        json_add_text(p, entry, "name", variable->name);
        json_add_text(p, entry, "value", variable->value);
        json_add_bool(entry, "known", variable->known);
        json_add_bool(entry, "decides", variable->decides);
        json_add_path(p, entry, "path", variable->path);
        json_object_object_add(entry, "line", variable->line ? json_object_new_int64((int64_t)variable->line) : NULL);
    }
}

void report_launchers(const struct printer *p, struct verdict *verdict, launcher_rows rows)
{
    if (p->format == FORMAT_JSON) {
        struct json_object *document = json_document(p, (verdict_list){verdict, 1, 1}),
                           *list = json_add_array(document, "launchers");
        vec_each (row, rows)
            json_row(p, json_add_object(list, NULL), row);
        json_print(p, document);
        return;
    }
    print_wrapped(p, BOLD, 0, 0, text_format(p->arena, "%s, for each way of starting Python", verdict->subject));
    print_line(p);
    vec_each (row, rows)
        text_row(p, row);
    vec_each (finding, verdict->findings)
        if ((*finding)->severity != SEVERITY_NOTE || p->verbose) {
            text_finding(p, *finding);
            print_line(p);
        }
}
