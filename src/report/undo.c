#include "report/undo.h"

static const char *size_text(struct arena *arena, uint64_t bytes)
{
    return bytes < 1000000      ? text_format(arena, "%.0f kB", (double)(bytes + 499) / 1e3)
           : bytes < 1000000000 ? text_format(arena, "%.0f MB", (double)bytes / 1e6)
                                : text_format(arena, "%.1f GB", (double)bytes / 1e9);
}

static struct json_object *document_of(const struct printer *p, const struct rollback_view *view)
{
    struct json_object *document = json_document(p, (verdict_list){0});
    json_add_bool(document, "ok", !view->kept.len);
    json_add_texts(p, document, "undone", view->steps);
    struct json_object *list = json_add_array(document, "kept");
    vec_each (text, view->kept)
        json_add_path(p, list, NULL, *text);
    json_add_texts(p, document, "left", view->left);
    json_add_path(p, document, "saved", view->rescued);
    return document;
}

static const char *headline(const struct rollback_view *view)
{
    if (!view->kept.len && !view->left.len)
        return !view->steps.len ? "There is no fix to undo for"
               : view->dry_run  ? "Would undo the last fix for"
                                : "Undid the last fix for";
    if (!view->steps.len)
        return view->dry_run ? "Would roll nothing back for" : "Rolled nothing back for";
    return view->dry_run ? "Would undo part of the last fix for" : "Undid part of the last fix for";
}

void report_rollback(const struct printer *p, const struct rollback_view *view)
{
    if (p->format == FORMAT_JSON) {
        json_print(p, document_of(p, view));
        return;
    }
    print_wrapped(p, BOLD, 0, 0, text_format(p->arena, "%s %s", headline(view), spelt(p, view->python)));
    vec_each (step, view->steps)
        print_wrapped(p, PLAIN, 0, 4, text_format(p->arena, "  %s", *step));
    vec_each (text, view->kept)
        print_wrapped(
            p, YELLOW, 0, 4,
            text_format(p->arena, **text == '/' ? "  kept %s, since you edited it" : "  kept %s", spelt(p, *text)));
    vec_each (text, view->left)
        print_wrapped(p, YELLOW, 0, 4, text_format(p->arena, "  left %s", *text));
    if (!view->rescued)
        return;
    print_wrapped(p, PLAIN, 0, 0,
                  text_format(p->arena, "Files that may hold your own changes are saved in %s. To delete all backups:",
                              spelt(p, view->rescued)));
    print_command(p, 4, view->forget);
}

void report_forget_question(const struct printer *p, uint64_t held)
{
    print_wrapped(p, PLAIN, 0, 0,
                  text_format(p->arena,
                              "This deletes %s of backups. No installation by whyload can be undone after that.",
                              size_text(p->arena, held)));
    print_raw(p, "Go ahead? [y/N] ");
    fflush(p->stream);
}

void report_forgotten(const struct printer *p, uint64_t held, bool dry_run)
{
    if (p->format == FORMAT_JSON) {
        struct json_object *document = document_of(p, &(struct rollback_view){0});
        json_object_object_add(document, "freed", json_object_new_int64((int64_t)held));
        json_print(p, document);
        return;
    }
    print_wrapped(p, BOLD, 0, 0,
                  text_format(p->arena,
                              dry_run ? "Would delete %s of backups, and keep the installed packages"
                                      : "Deleted %s of backups. The installed packages stay",
                              size_text(p->arena, held)));
}
