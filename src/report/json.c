/* Findings for programs. docs/schema.json describes every document. */
#include "base/map.h"
#include "base/quote.h"
#include "report/report.h"

enum { SCHEMA = 1 };

static struct json_object *add(struct json_object *object, const char *key, struct json_object *value)
{
    if (key)
        json_object_object_add(object, key, value);
    else
        json_object_array_add(object, value);
    return value;
}

void json_add_text(const struct printer *p, struct json_object *object, const char *key, const char *text)
{
    add(object, key, text ? json_object_new_string(quote_utf8(p->arena, text)) : NULL);
}

void json_add_path(const struct printer *p, struct json_object *object, const char *key, const char *path)
{
    json_add_text(p, object, key, spelt(p, path));
}

void json_add_record(const struct printer *p, struct json_object *object, labelled_list record)
{
    vec_each (field, record)
        json_add_text(p, object, field->label, field->text);
}

void json_add_texts(const struct printer *p, struct json_object *object, const char *key, names texts)
{
    struct json_object *array = json_add_array(object, key);
    vec_each (text, texts)
        json_add_text(p, array, NULL, *text);
}

void json_add_bool(struct json_object *object, const char *key, bool value)
{
    add(object, key, json_object_new_boolean(value));
}

struct json_object *json_add_array(struct json_object *object, const char *key)
{
    return add(object, key, json_object_new_array());
}

struct json_object *json_add_object(struct json_object *object, const char *key)
{
    return add(object, key, json_object_new_object());
}

static void add_finding(const struct printer *p, struct json_object *object, const struct finding *finding)
{
    json_add_text(p, object, "code", code_name(finding->code));
    struct json_object *others = finding->other_codes.len ? json_add_array(object, "or") : NULL;
    vec_each (code, finding->other_codes)
        json_add_text(p, others, NULL, code_name(*code));
    json_add_text(p, object, "severity", severity_name(finding->severity));
    json_add_bool(object, "certain", !finding->doubtful);
    json_add_text(p, object, "package", finding->package);
    json_add_text(p, object, "key", finding->key);
    json_add_text(p, object, "message", finding->message);
    json_add_texts(p, object, "libraries", finding->libraries);
    struct json_object *rows = json_add_array(object, "evidence"), *fixes = json_add_array(object, "fixes");
    vec_each (evidence, finding->evidence) {
        struct json_object *row = json_add_object(rows, NULL);
        json_add_text(p, row, "label", evidence_label(p->arena, finding, evidence));
        json_add_text(p, row, "text", evidence->text ? evidence->text : spelt(p, evidence->path));
        json_add_path(p, row, "path", evidence->path);
        add(row, "line", evidence->line ? json_object_new_int64((int64_t)evidence->line) : NULL);
    }
    vec_each (fix, finding->fixes) {
        struct json_object *row = json_add_object(fixes, NULL);
        json_add_text(p, row, "summary", fix->summary);
        json_add_text(p, row, "command",
                      fix->commands.len ? command_as_typed(p, names_join(p->arena, fix->commands, "\n")) : NULL);
        json_add_bool(row, "needs_root", fix->needs_root);
        json_add_bool(row, "verified", fix->verified);
    }
    json_add_texts(p, object, "avoid", finding->avoid);
    if (finding->involves.len)
        json_add_texts(p, object, "involves", finding->involves);
}

void json_add_findings(const struct printer *p, struct json_object *object, finding_list findings)
{
    struct json_object *array = json_add_array(object, "findings");
    vec_each (finding, findings)
        add_finding(p, json_add_object(array, NULL), *finding);
}

static void add_objects(const struct printer *p, struct json_object *array, verdict_list verdicts)
{
    struct map seen = {0};
    vec_each (verdict, verdicts) {
        vec_each (object, verdict->objects) {
            if (!map_add(p->arena, &seen, object->path ? object->path : object->name))
                continue;
            struct json_object *row = json_add_object(array, NULL);
            json_add_text(p, row, "name", object->name);
            json_add_path(p, row, "path", object->path);
            json_add_path(p, row, "needed_by", object->needed_by);
            json_add_text(p, row, "via", object->via);
            json_add_text(p, row, "when", object->when);
            if (object->identity) {
                json_add_text(p, row, "identity", object->identity);
                json_add_text(p, row, "package", object->package);
            }
        }
    }
}

static void add_target(const struct printer *p, struct json_object *row, const struct verdict *verdict)
{
    static const char *const uses[] = {
        [GPU_UNCHECKED] = "unchecked", [GPU_USABLE] = "usable", [GPU_UNUSABLE] = "unusable", [GPU_NONE] = "none"};
    json_add_text(p, row, "subject", verdict->subject);
    json_add_text(p, row, "verdict",
                  verdict->untried ? text_format(p->arena, "%s. The import was not run", verdict->words)
                                   : verdict->words);
    json_add_path(p, row, "python", verdict->python);
    json_add_bool(row, "gpu_checked", verdict->gpu_checked);
    json_add_text(p, row, "gpu", uses[verdict->gpu]);
}

struct json_object *json_document(const struct printer *p, verdict_list verdicts)
{
    struct json_object *document = json_object_new_object();
    add(document, "schema", json_object_new_int(SCHEMA));
    json_add_bool(document, "ok", verdicts_ok(verdicts, p->strict));
    struct json_object *checked = json_add_array(document, "checked");
    vec_each (verdict, verdicts)
        if (verdict->words)
            add_target(p, json_add_object(checked, NULL), verdict);
    json_add_findings(p, document, verdicts_findings(p->arena, verdicts));
    add_objects(p, json_add_array(document, "objects"), verdicts);
    return document;
}

const char *json_finish(const struct printer *p, struct json_object *document)
{
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    const char *text =
        text_format(p->arena, "%s\n", quote_json(p->arena, json_object_to_json_string_ext(document, style)));
    json_object_put(document);
    return text;
}

void json_print(const struct printer *p, struct json_object *document)
{
    fputs(json_finish(p, document), p->stream);
}

void report_refusal(const struct printer *p, const char *problem)
{
    struct json_object *document = json_document(p, (verdict_list){0});
    json_add_bool(document, "ok", false);
    json_add_text(p, document, "error", problem);
    json_print(p, document);
}
