/* One library: who wants it, each place tried, and the other copies. */
#include "report/report.h"

static void write_json(const struct printer *p, struct verdict *verdict, const struct story *story)
{
    struct json_object *document = json_document(p, (verdict_list){verdict, 1, 1});
    struct json_object *list = json_add_array(document, "wanted"), *copies = json_add_array(document, "copies");
    vec_each (wanted, story->wanted) {
        struct json_object *row = json_add_object(list, NULL);
        json_add_path(p, row, "name", wanted->name);
        json_add_path(p, row, "needed_by", wanted->needed_by_path);
        json_add_path(p, row, "path", wanted->path);
        json_add_text(p, row, "via", wanted->via);
        struct json_object *tried = json_add_array(row, "tried");
        vec_each (place, wanted->tried) {
            struct json_object *entry = json_add_object(tried, NULL);
            json_add_path(p, entry, "path", place->path);
            json_add_text(p, entry, "via", place->via);
            json_add_text(p, entry, "outcome", place->outcome);
        }
    }
    vec_each (copy, story->copies) {
        struct json_object *row = json_add_object(copies, NULL);
        json_add_path(p, row, "path", copy->path);
        json_add_text(p, row, "state", copy->state);
    }
    json_print(p, document);
}

static void write_wanted(const struct printer *p, const struct story *story, const struct wanted *wanted)
{
    names others = {0};
    vec_each (other, story->wanted)
        if (other != wanted && text_eq(other->name, wanted->name) && other->needed_by_path)
            names_add_once(p->arena, &others, path_name(other->needed_by_path));
    print_text(p, BOLD, "%s ", path_name(wanted->name));
    print_text(p, wanted->path ? GREEN : RED, "%s%s", wanted->path ? "loads from " : "is not found",
               wanted->path ? spelt(p, wanted->real_path) : "");
    print_line(p);
    if (wanted->needed_by_path)
        print_row(p, "wanted by", spelt(p, path_in_site(wanted->real_needed_by_path)));
    if (others.len)
        print_row(p, "and by", text_list(p->arena, others, 6));
    vec_each (place, wanted->tried) {
        const char *path = path_tidy(p->arena, place->path);
        bool quiet = place->plain || place->taken;
        print_row(p,
                  place->plain   ? "not in"
                  : place->taken ? "taken from"
                                 : "tried",
                  text_format(p->arena, "%s [%s]%s%s", spelt(p, place->plain ? path_directory(p->arena, path) : path),
                              place->via, quiet ? "" : ": ", quiet ? "" : place->outcome));
    }
    print_line(p);
}

void report_why(const struct printer *p, struct verdict *verdict, const struct story *story)
{
    if (p->format == FORMAT_JSON) {
        write_json(p, verdict, story);
        return;
    }
    vec_each (wanted, story->wanted)
        if (!wanted->repeats)
            write_wanted(p, story, wanted);
    if (!story->wanted.len)
        print_wrapped(p, BOLD, 0, 0,
                      text_format(p->arena, "Nothing that %s loads asks for %s.", verdict->subject, story->library));
    print_wrapped(p, BOLD, 0, 0,
                  story->copies.len ? "Copies on this machine"
                                    : "There is no copy, in any version, in the usual places.");
    vec_each (copy, story->copies) {
        print_text(p, PLAIN, "  %s", spelt(p, copy->path));
        print_text(p, DIM, " (%s)", copy->state);
        print_line(p);
    }
}
