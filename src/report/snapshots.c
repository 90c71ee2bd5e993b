/* A snapshot as it is stored, and what `diff` and `fleet` print. */
#include "report/report.h"

enum { MINOR_SHOWN = 12, NODES_SHOWN = 12 };

const char *snapshot_text(const struct printer *printer, const struct snapshot *snapshot)
{
    /* It is read elsewhere, where whyload is not started as it was here. */
    struct printer plain = *printer, *p = &plain;
    plain.program = NULL;
    struct json_object *document = json_document(p, snapshot->verdicts);
    json_object_object_add(document, "snapshot", json_object_new_int(SNAPSHOT_FORMAT));
    json_add_text(p, document, "whyload", WHYLOAD_VERSION);
    json_add_texts(p, document, "targets", snapshot->targets);
    struct json_object *machine = json_add_object(document, "machine"), *python = json_add_object(document, "python");
    json_add_text(p, machine, "name", snapshot->node);
    json_add_text(p, machine, "system", snapshot->system);
    json_add_path(p, machine, "home", snapshot->home);
    json_add_text(p, machine, "driver", snapshot->driver);
    struct json_object *gpus = json_add_array(machine, "gpus");
    vec_each (gpu, snapshot->gpus)
        json_add_record(p, json_add_object(gpus, NULL), *gpu);
    json_add_text(p, python, "version", snapshot->python);
    json_add_path(p, python, "executable", snapshot->python_path);
    json_add_path(p, python, "prefix", snapshot->prefix);
    json_add_record(p, json_add_object(document, "packages"), snapshot->packages);
    json_add_record(p, json_add_object(document, "variables"), snapshot->variables);
    return json_finish(p, document);
}

static void add_differences(const struct printer *p, struct json_object *object, difference_list differences)
{
    struct json_object *list = json_add_array(object, "differences");
    vec_each (difference, differences) {
        struct json_object *row = json_add_object(list, NULL);
        json_add_text(p, row, "kind", aspect_name(difference->aspect));
        json_add_text(p, row, "name", difference->name);
        json_add_text(p, row, "a", difference->a);
        json_add_text(p, row, "b", difference->b);
        json_add_bool(row, "decisive", difference->decisive);
    }
}

static void print_difference(const struct printer *p, const struct difference *d, const char *const sides[2])
{
    const char *kind = aspect_name(d->aspect), *none = d->aspect == ASPECT_VARIABLE  ? "not set"
                                                       : d->aspect == ASPECT_LIBRARY ? "not loaded"
                                                                                     : "none";
    print_text(p, d->decisive ? BOLD : PLAIN, "  %s%s%s", kind, text_eq(kind, d->name) ? "" : " ",
               text_eq(kind, d->name) ? "" : d->name);
    print_line(p);
    for (size_t side = 0; side < 2; side++) {
        const char *value = side ? d->b : d->a;
        print_text(p, DIM, "    %-*s  ", (int)strlen(sides[strlen(sides[0]) < strlen(sides[1])]), sides[side]);
        print_text(p, PLAIN, "%s%s", value ? value : none, side && text_eq(d->a, d->b) ? " (another build)" : "");
        print_line(p);
    }
}

static void print_differences(const struct printer *p, difference_list all, const char *const sides[2])
{
    size_t minor = 0, left = 0;
    vec_each (each, all) {
        if (!each->decisive && !p->verbose && (each->implied || minor >= MINOR_SHOWN)) {
            left++;
            continue;
        }
        if (each->decisive ? each == all.items : !minor++) {
            print_line(p);
            print_wrapped(p, BOLD, 0, 0,
                          each->decisive          ? "The difference that matters"
                          : all.items[0].decisive ? "What else differs"
                                                  : "What differs, without changing the verdict");
        }
        print_difference(p, each, sides);
    }
    if (left)
        print_wrapped(p, DIM, 0, 2, text_format(p->arena, "  and %zu more, which -v shows", left));
}

static void print_answer(const struct printer *p, const char *who, const struct snapshot *snapshot, bool ok)
{
    const struct verdict *first = snapshot->verdicts.items;
    finding_list findings = first->findings;
    const char *words =
        !first->words ? "nothing to check"
        : snapshot->verdicts.len == 1
            ? text_format(p->arena, "%s%s%s", first->subject, verdict_joint(first), first->words)
            : text_format(p->arena, "%zu checked, with %zu errors and %zu warnings", snapshot->verdicts.len,
                          findings_count(findings, SEVERITY_ERROR), findings_count(findings, SEVERITY_WARNING));
    print_text(p, BOLD, "%s: ", who);
    print_wrapped(p, ok ? GREEN : RED, strlen(who) + 2, 4, words);
}

static void print_findings(const struct printer *p, const struct snapshot *snapshot)
{
    vec_each (finding, snapshot->verdicts.items[0].findings) {
        if ((*finding)->severity == SEVERITY_NOTE)
            continue;
        print_line(p);
        text_finding(p, *finding);
    }
}

void report_differences(const struct printer *p, const char *const sides[2], const struct snapshot snapshots[2],
                        difference_list differences)
{
    static const char *const letters[] = {"A", "B"};
    if (p->format == FORMAT_JSON) {
        struct json_object *document = json_document(p, (verdict_list){0});
        json_add_bool(document, "ok", !differences.len);
        add_differences(p, document, differences);
        struct json_object *list = json_add_array(document, "sides");
        for (size_t side = 0; side < 2; side++) {
            struct json_object *row = json_add_object(list, NULL);
            json_add_text(p, row, "name", sides[side]);
            json_add_bool(row, "ok", verdicts_ok(snapshots[side].verdicts, p->strict));
            json_add_findings(p, row, snapshots[side].verdicts.items[0].findings);
        }
        json_print(p, document);
        return;
    }
    for (size_t side = 0; side < 2; side++)
        print_answer(p, text_format(p->arena, "%s, %s", letters[side], sides[side]), &snapshots[side],
                     verdicts_ok(snapshots[side].verdicts, p->strict));
    if (!differences.len)
        print_wrapped(p, PLAIN, 0, 0, "No difference affects imports or the GPU.");
    print_differences(p, differences, letters);
    for (size_t side = 0; side < 2 && differences.len; side++)
        if (!verdicts_ok(snapshots[side].verdicts, p->strict) && verdicts_ok(snapshots[!side].verdicts, p->strict))
            print_findings(p, &snapshots[side]);
}

bool fleet_is_ok(const struct fleet *fleet)
{
    vec_each (group, fleet->groups)
        if (!(*group)->ok)
            return false;
    return !fleet->unreached.len;
}

static void json_fleet(const struct printer *p, const struct fleet *fleet)
{
    struct json_object *document = json_document(p, (verdict_list){0}), *groups = json_add_array(document, "groups"),
                       *unreached = json_add_array(document, "unreached");
    json_add_bool(document, "ok", fleet_is_ok(fleet));
    vec_each (group, fleet->groups) {
        struct json_object *row = json_add_object(groups, NULL);
        json_add_texts(p, row, "nodes", (*group)->nodes);
        json_add_bool(row, "ok", (*group)->ok);
        json_add_findings(p, row, (*group)->first.verdicts.items[0].findings);
        add_differences(p, row, (*group)->apart);
    }
    vec_each (node, fleet->unreached) {
        struct json_object *row = json_add_object(unreached, NULL);
        json_add_text(p, row, "node", node->label);
        json_add_text(p, row, "why", node->text);
    }
    json_print(p, document);
}

static const char *nodes_in_words(const struct printer *p, names nodes)
{
    return nodes.len == 1 ? nodes.items[0]
                          : text_format(p->arena, "%zu nodes (%s)", nodes.len,
                                        text_list(p->arena, nodes, p->verbose ? SIZE_MAX : NODES_SHOWN));
}

void report_fleet(const struct printer *p, const struct fleet *fleet)
{
    static const char *const sides[] = {"here", "usual"};
    if (p->format == FORMAT_JSON) {
        json_fleet(p, fleet);
        return;
    }
    vec_each (group, fleet->groups)
        print_answer(p, nodes_in_words(p, (*group)->nodes), &(*group)->first, (*group)->ok);
    vec_each (node, fleet->unreached) {
        print_text(p, BOLD, "%s: ", node->label);
        print_wrapped(p, YELLOW, strlen(node->label) + 2, 4, text_format(p->arena, "not checked: %s", node->text));
    }
    vec_each (group, fleet->groups) {
        finding_list findings = (*group)->first.verdicts.items[0].findings;
        if (!(*group)->apart.len && findings.len == findings_count(findings, SEVERITY_NOTE))
            continue;
        print_line(p);
        print_wrapped(p, CYAN, 0, 4, text_format(p->arena, "On %s", nodes_in_words(p, (*group)->nodes)));
        print_differences(p, (*group)->apart, sides);
        print_findings(p, &(*group)->first);
    }
}
