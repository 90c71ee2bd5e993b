#include "report/launchers.h"

static const char *outcome_of(const struct launcher_row *row)
{
    return row->problem ? "could not be checked" : verdict_words(&row->verdict);
}

static void text_row(const struct printer *p, const struct launcher_row *row)
{
    names variables = names_words(p->arena, LOADING_VARIABLES);
    bool fails = row->problem || findings_count(row->verdict.findings, SEVERITY_ERROR);
    print(p, BOLD, "%s: ", row->source);
    print_wrapped(p, fails ? RED : GREEN, strlen(row->source) + 2, 4, outcome_of(row));
    if (row->python)
        print_row(p, "Python", row->python);
    if (fails)
        print_row(p, "because", row->problem ? row->problem : row->verdict.findings.items[0]->message);
    vec_each (name, variables) {
        const struct environment *setting = environment_find(row->environment, *name);
        if (!setting || setting->unexported || (!setting->value && !setting->unknown))
            continue;
        print_row(p, "sets",
                  text_format(p->arena, "%s=%s%s", *name, setting->value ? setting->value : "",
                              setting->unknown ? " (and perhaps more)" : ""));
        bool decides = row->deciding && text_eq(row->deciding->name, *name);
        setting = decides ? row->deciding : setting;
        if (setting->file)
            print_row(p, "",
                      text_format(p->arena, "in %s:%zu%s", setting->file, setting->line,
                                  decides ? ", which decides it" : ""));
    }
    print_line(p);
}

static void json_row(const struct printer *p, struct json_object *object, const struct launcher_row *row)
{
    names variables = names_words(p->arena, LOADING_VARIABLES);
    json_add_text(p, object, "source", row->source);
    json_add_text(p, object, "python", row->python);
    json_add_bool(object, "ok", !row->problem && !findings_count(row->verdict.findings, SEVERITY_ERROR));
    json_add_text(p, object, "verdict", outcome_of(row));
    json_add_text(p, object, "problem", row->problem);
    struct json_object *list = json_add_array(object, "variables");
    vec_each (name, variables) {
        const struct environment *setting = environment_find(row->environment, *name);
        if (!setting || setting->unexported || (!setting->value && !setting->unknown))
            continue;
        struct json_object *entry = json_add_object(list, NULL);
        bool decides = row->deciding && text_eq(row->deciding->name, *name);
        json_add_text(p, entry, "name", *name);
        json_add_text(p, entry, "value", setting->value);
        json_add_bool(entry, "known", !setting->unknown);
        json_add_bool(entry, "decides", decides);
        setting = decides ? row->deciding : setting;
        json_add_text(p, entry, "path", setting->file);
        json_object_object_add(entry, "line", setting->line ? json_object_new_int64((int64_t)setting->line) : NULL);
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
    print_wrapped(p, BOLD, 0, 0, text_format(p->arena, "%s, under each way of starting it", verdict->subject));
    print_line(p);
    vec_each (row, rows)
        text_row(p, row);
    vec_each (finding, verdict->findings)
        if ((*finding)->severity != SEVERITY_NOTE || p->verbose) {
            text_finding(p, *finding);
            print_line(p);
        }
}
