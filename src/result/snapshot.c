/* Reading a snapshot, which may come from any machine and any later release. */
#include "result/snapshot.h"

#include "base/json.h"

#define json_each(item, array)                                                \
    for (struct json_object *all_ = (array), *item = all_; all_; all_ = NULL) \
        for (size_t i_ = 0; i_ < json_count(all_) && (item = json_object_array_get_idx(all_, i_), true); i_++)

const char *aspect_name(enum aspect aspect)
{
    static const char *const words[] = {"variable", "driver", "gpu", "package", "library", "python"};
    return words[aspect];
}

static const char *text_in(struct arena *arena, struct json_object *object, const char *key)
{
    const char *text = json_field(arena, object, key);
    return text ? text : "";
}

static labelled_list pairs_in(struct arena *arena, struct json_object *object)
{
    labelled_list pairs = {0};
    names keys = json_keys(arena, object);
    vec_each (key, keys)
        vec_push(arena, &pairs, {*key, json_field(arena, object, *key)});
    return pairs;
}

/* A code of a later release keeps its severity and its message. */
static void read_finding(struct arena *arena, struct json_object *object, finding_list *findings)
{
    enum code code = code_named(str_of(text_in(arena, object, "code")));
    const char *severity = text_in(arena, object, "severity");
    struct finding *finding = finding_new(arena, findings, code == CODE_COUNT ? CODE_UNDECIDED : code,
                                          text_eq(severity, "note")      ? SEVERITY_NOTE
                                          : text_eq(severity, "warning") ? SEVERITY_WARNING
                                                                         : SEVERITY_ERROR,
                                          text_in(arena, object, "message"));
    finding->key = text_in(arena, object, "key");
    finding->package = json_field(arena, object, "package");
    finding->doubtful = !json_object_get_boolean(json_member(object, "certain"));
    finding->libraries = json_texts(arena, json_member(object, "libraries"));
    finding->involves = json_texts(arena, json_member(object, "involves"));
    finding->avoid = json_texts(arena, json_member(object, "avoid"));
    json_each(row, json_member(object, "evidence"))
    {
        int line = json_object_get_int(json_member(row, "line"));
        finding_show(arena, finding, EVIDENCE_NAMED, text_in(arena, row, "text"), json_field(arena, row, "path"));
        vec_last(finding->evidence).name = text_in(arena, row, "label");
        vec_last(finding->evidence).line = line > 0 ? (size_t)line : 0;
    }
    json_each(row, json_member(object, "fixes"))
    {
        const char *commands = json_field(arena, row, "command");
        struct fix *fix = finding_offer(arena, finding, text_in(arena, row, "summary"), NULL);
        fix->commands = commands ? names_split(arena, commands, "\n") : (names){0};
        fix->needs_root = json_object_get_boolean(json_member(row, "needs_root"));
        fix->verified = json_object_get_boolean(json_member(row, "verified"));
    }
}

/* The findings and the objects of all are kept with the first. */
static verdict_list read_verdicts(struct arena *arena, struct json_object *document)
{
    verdict_list verdicts = {0};
    json_each(row, json_member(document, "checked"))
        vec_push(arena, &verdicts,
                 {.subject = text_in(arena, row, "subject"),
                  .words = text_in(arena, row, "verdict"),
                  .python = json_field(arena, row, "python"),
                  .gpu_checked = json_object_get_boolean(json_member(row, "gpu_checked"))});
    if (!verdicts.len)
        vec_push(arena, &verdicts, {0});
    json_each(row, json_member(document, "findings")) read_finding(arena, row, &verdicts.items[0].findings);
    json_each(row, json_member(document, "objects"))
        vec_push(arena, &verdicts.items[0].objects,
                 {text_in(arena, row, "name"), json_field(arena, row, "path"), NULL, json_field(arena, row, "via"),
                  text_in(arena, row, "when"), json_field(arena, row, "identity"), json_field(arena, row, "package")});
    return verdicts;
}

static void read_whole(struct arena *arena, struct json_object *document, struct snapshot *snapshot)
{
    struct json_object *machine = json_member(document, "machine"), *python = json_member(document, "python");
    *snapshot = (struct snapshot){.node = json_field(arena, machine, "name"),
                                  .system = json_field(arena, machine, "system"),
                                  .driver = json_field(arena, machine, "driver"),
                                  .home = json_field(arena, machine, "home"),
                                  .python = json_field(arena, python, "version"),
                                  .python_path = json_field(arena, python, "executable"),
                                  .prefix = json_field(arena, python, "prefix"),
                                  .targets = json_texts(arena, json_member(document, "targets")),
                                  .packages = pairs_in(arena, json_member(document, "packages")),
                                  .variables = pairs_in(arena, json_member(document, "variables")),
                                  .verdicts = read_verdicts(arena, document)};
    json_each(gpu, json_member(machine, "gpus"))
    {
        labelled_list record = {0};
        vec_push(arena, &record, {"name", text_in(arena, gpu, "name")});
        vec_push(arena, &record, {"maker", json_field(arena, gpu, "maker")});
        vec_push(arena, &record, {"target", json_field(arena, gpu, "target")});
        vec_push(arena, &snapshot->gpus, record);
    }
}

const char *snapshot_read(struct arena *arena, struct str text, struct snapshot *snapshot)
{
    struct json_object *document = json_read(text);
    int format = json_object_get_int(json_member(document, "snapshot"));
    const char *problem = json_field(arena, document, "error");
    if (!problem && format > SNAPSHOT_FORMAT)
        problem = "the snapshot is from a later whyload; upgrade whyload to read it";
    else if (!problem && (format < 1 || !json_object_is_type(json_member(document, "findings"), json_type_array) ||
                          !json_object_is_type(json_member(document, "machine"), json_type_object)))
        problem = "this is not a snapshot, or it is truncated";
    if (!problem)
        read_whole(arena, document, snapshot);
    json_object_put(document);
    return problem;
}

/* A snapshot with no targets has a verdict for each package that it chose, whose subject starts with the name. */
static bool tells_of(struct arena *arena, const struct snapshot *snapshot, const char *target)
{
    const char *wanted = text_replace(arena, text_lower(arena, target), "-", "_");
    vec_each (verdict, snapshot->verdicts) {
        struct str subject = str_of(verdict->subject ? verdict->subject : "");
        const char *name = text_lower(arena, text_copy(arena, str_cut(&subject, ' ')));
        if (text_eq(wanted, text_replace(arena, name, "-", "_")))
            return true;
    }
    return names_has(&snapshot->targets, target);
}

const char *snapshot_silence(struct arena *arena, const struct snapshot *snapshot, names targets)
{
    if (!snapshot->python && !snapshot->verdicts.items[0].words)
        return "no Python was found there, so nothing was checked";
    vec_each (target, targets)
        if (!tells_of(arena, snapshot, *target))
            return text_format(arena, "the snapshot did not check %s; take one there with: whyload snapshot %s",
                               *target, *target);
    return NULL;
}
