#include "explain/explain.h"

#include "base/table.h"
#include "explain/decode.h"
#include "explain/libraries.h"
#include "explain/scanner.h"
#include "launch/privacy.h"

enum { QUOTES_SHOWN = 3, SCREEN_LINES = 50 };

struct explainer {
    struct machine *machine;
    signature_list signatures;
    struct scanner *scanner;
    struct setting setting;
    struct decoder decoder;
};

struct explainer *explain_start(struct machine *machine)
{
    return explain_start_with(machine, signatures_load(machine));
}

struct explainer *explain_start_with(struct machine *machine, signature_list signatures)
{
    struct explainer *explainer = arena_new(machine->arena, struct explainer);
    explainer->machine = machine;
    explainer->signatures = signatures;
    explainer->scanner = scanner_start(machine->arena, explainer->signatures);
    return explainer;
}

void explain_know(struct explainer *explainer, const char *name, const char *value)
{
    *map_at(explainer->machine->arena, &explainer->setting.known, str_of(name)) = (void *)value;
}

void explain_feed(struct explainer *explainer, struct str chunk)
{
    while (chunk.len)
        scanner_add(explainer->scanner, decode_some(&explainer->decoder, &chunk));
}

static const char *quote_of(const struct machine *machine, const struct hit *hit, const char *text)
{
    names named = hit->slots[SLOT_NAME] ? names_of(machine->arena, hit->slots[SLOT_NAME]) : (names){0};
    return privacy_withhold(&machine->launch, named, text);
}

/* One line is often found by several patterns. */
static void show_quotes(const struct machine *machine, struct finding *finding, enum evidence_kind kind, hit_list hits,
                        hit_list *shown)
{
    struct arena *arena = machine->arena;
    size_t most = shown->len ? shown->len + 1 : QUOTES_SHOWN;
    vec_each (hit, hits) {
        bool repeats = false;
        vec_each (earlier, *shown)
            repeats = repeats || (*earlier)->line == (*hit)->line || text_has((*earlier)->quote, (*hit)->quote);
        if (repeats || shown->len == most)
            continue;
        vec_push(arena, shown, *hit);
        const char *place =
            (*hit)->line > SCREEN_LINES ? text_format(arena, " (line %llu)", (unsigned long long)(*hit)->line) : "";
        finding_show(arena, finding, kind,
                     text_concat(arena, str_of(quote_of(machine, *hit, (*hit)->quote)), "", str_of(place)), NULL);
        vec_last(finding->evidence).for_public = quote_of(machine, *hit, (*hit)->matched);
    }
}

/* Of several rows of these kinds, the first that can be filled in. */
static const char *first_filled(const struct topic *topic, const char *field)
{
    const char *text = NULL;
    vec_each (row, topic->signature->rows)
        if (!text && text_eq(row->field, field))
            text = topic_fill(topic, row->text, false);
    return text;
}

/* A command counts as being for the system whose programs it names. */
static bool suits_system(const struct topic *topic, const char *command)
{
    struct arena *arena = topic->machine->arena;
    names systems = names_words(arena, "linux macos windows"), words = names_words(arena, command);
    vec_each (system, systems)
        vec_each (word, words)
            if (list_has(text_format(arena, "programs:%s", *system), str_of(*word)) && !topic_allows(topic, *system))
                return false;
    return true;
}

static const char *with_their_pip(const struct topic *topic, const char *command)
{
    const char *pip = topic_value(topic, str_of("pip"));
    return pip ? text_replace(topic->machine->arena, command, "python -m pip", pip) : command;
}

/* Empty unless the row, which `command` was filled in from, has pip install something. */
static names pip_arguments(struct arena *arena, const char *row, const char *command)
{
    const char *rest = text_starts(row, "python -m pip install ") ? strstr(command, " install ") : NULL;
    return names_after(names_words(arena, rest ? text_replace(arena, rest, "\"", "") : ""), 1);
}

static void add_advice(const struct topic *topic, struct finding *finding)
{
    struct arena *arena = topic->machine->arena;
    enum evidence_kind rank = signature_field(topic->signature, "ranked") ? EVIDENCE_MAY_BE : EVIDENCE_LIKELY;
    bool fix_open = false;
    vec_each (row, topic->signature->rows) {
        if (!text_among(row->field, "note cause fix run install avoid"))
            continue;
        const char *text = topic_fill(topic, row->text, text_eq(row->field, "run"));
        if (text_eq(row->field, "fix"))
            fix_open = text;
        if (!text)
            continue;
        if (text_eq(row->field, "note")) {
            finding_show(arena, finding, EVIDENCE_NOTE, text, NULL);
        } else if (text_eq(row->field, "cause")) {
            finding_show(arena, finding, rank, text, NULL);
            rank = EVIDENCE_OR_ELSE;
        } else if (text_eq(row->field, "fix")) {
            finding_offer(arena, finding, text, NULL);
        } else if (text_eq(row->field, "install")) {
            libraries_offer(topic, finding, text_eq(text, "by name"));
        } else if (text_eq(row->field, "avoid")) {
            vec_push(arena, &finding->avoid, text);
        } else if (fix_open && !suits_system(topic, text)) {
            finding->fixes.len--;
            fix_open = false;
        } else if (fix_open) {
            vec_push(arena, &vec_last(finding->fixes).commands, text);
            vec_last(finding->fixes).needs_root |= text_starts(text, "sudo ");
            vec_last(finding->fixes).installer_arguments = pip_arguments(arena, row->text, text);
        }
    }
}

/* With no target, a check looks at the GPU, its frameworks and the compilers, and may find all of them well. */
static bool any_check_sees(enum code code)
{
    const char *name = code_name(code);
    return text_starts(name, "driver-") || text_starts(name, "gpu-") || code == CODE_CPU_ONLY_BUILD ||
           code_about(code) == ABOUT_COMPILER;
}

static void offer_check(const struct topic *topic, struct finding *finding)
{
    const char *settle = signature_field(topic->signature, "settle");
    if (text_eq(settle, "none"))
        return;
    settle = settle ? settle : "whyload {module|}";
    const char *check = topic_fill(topic, settle, true);
    bool past_import = topic_value(topic, str_of("raiser")) && text_eq(topic_value(topic, str_of("phase")), "later");
    if (text_has(settle, "{module|}") && !any_check_sees(finding->code) && !topic_value(topic, str_of("framework")) &&
        (past_import || !topic_value(topic, str_of("module"))))
        check = NULL;
    finding_offer(topic->machine->arena, finding,
                  check ? "find the cause for certain: run this where it failed, in the same environment"
                        : "to look further, repeat the command that failed with `whyload run --` before it",
                  check)
        ->looks_further = true;
}

static void add_finding(const struct topic *topic, finding_list *findings)
{
    struct arena *arena = topic->machine->arena;
    const char *level = signature_field(topic->signature, "severity"), *message = first_filled(topic, "message");
    enum severity severity = !level ? SEVERITY_ERROR : text_eq(level, "note") ? SEVERITY_NOTE : SEVERITY_WARNING;
    if (topic->survived && !level)
        severity = SEVERITY_WARNING;
    names codes = names_words(arena, signature_field(topic->signature, "codes"));
    struct finding *finding =
        finding_new(arena, findings, code_named(str_of(codes.items[0])), severity,
                    message ? message : quote_of(topic->machine, topic->hits.items[0], topic->hits.items[0]->matched));
    for (size_t i = 1; i < codes.len; i++)
        vec_push(arena, &finding->other_codes, code_named(str_of(codes.items[i])));
    finding->libraries = topic_libraries(topic);
    finding->doubtful = true;

    hit_list shown = {0};
    show_quotes(topic->machine, finding, EVIDENCE_THE_LOG_SAYS, topic->hits, &shown);
    show_quotes(topic->machine, finding, EVIDENCE_AND_SO, topic->effects, &shown);
    if (finding->libraries.len > QUOTES_SHOWN)
        finding_show(arena, finding, EVIDENCE_LIBRARIES, names_join(arena, finding->libraries, ", "), NULL);
    vec_each (hit, topic->hits)
        if ((*hit)->left_out)
            finding_show(arena, finding, EVIDENCE_LEFT_OUT,
                         text_format(arena,
                                     "%llu more such messages, before line %llu; only the first and the last are read",
                                     (unsigned long long)(*hit)->left_out, (unsigned long long)(*hit)->line),
                         NULL);
    if (signature_field(topic->signature, "install"))
        libraries_describe(topic->machine, finding);
    add_advice(topic, finding);
    vec_each (fix, finding->fixes)
        vec_each (command, fix->commands)
            *command = with_their_pip(topic, *command);
    if (severity != SEVERITY_NOTE)
        offer_check(topic, finding);
}

/* That of the first error that has one; failing that, of a warning. */
static struct traceback traceback_of(topic_list topics)
{
    struct traceback found = {0};
    vec_each (topic, topics) {
        const char *level = signature_field(topic->signature, "severity");
        vec_each (hit, topic->hits) {
            if ((*hit)->traceback.module && !level)
                return (*hit)->traceback;
            if (!found.module && text_eq(level, "warning"))
                found = (*hit)->traceback;
        }
    }
    return found;
}

struct explanation explain_finish(struct explainer *explainer)
{
    scanner_add(explainer->scanner, decode_rest(&explainer->decoder));
    explainer->setting.hits = scanner_finish(explainer->scanner);
    const char *first_error = scanner_first_error(explainer->scanner), *requirement = NULL;
    if (first_error)
        explain_know(explainer, "first_error", privacy_withhold(&explainer->machine->launch, (names){0}, first_error));
    topic_list topics = topics_of(explainer->machine, explainer->signatures, &explainer->setting);
    finding_list findings = {0};
    vec_each (topic, topics) {
        add_finding(topic, &findings);
        if (!requirement && vec_last(findings)->code == CODE_WHEEL_MISSING)
            requirement = topic_slot(topic, SLOT_SPEC);
    }
    struct traceback traceback = traceback_of(topics);
    return (struct explanation){findings_sorted(explainer->machine->arena, findings), traceback.site_packages,
                                traceback.module, requirement};
}

static bool leaves_open(const struct finding *guess, enum code code)
{
    vec_each (other, guess->other_codes)
        if (*other == code)
            return true;
    return false;
}

bool explanation_confirmed(const struct explanation *log, finding_list proved)
{
    vec_each (finding, proved)
        vec_each (guess, log->findings) {
            if ((*finding)->severity == SEVERITY_NOTE || (*guess)->severity == SEVERITY_NOTE)
                continue;
            if (!(*guess)->libraries.len &&
                ((*guess)->code == (*finding)->code || leaves_open(*guess, (*finding)->code)))
                return true;
            vec_each (library, (*guess)->libraries)
                if (names_has(&(*finding)->libraries, *library) ||
                    (leaves_open(*guess, (*finding)->code) && code_about((*guess)->code) != ABOUT_LIBRARY))
                    return true;
        }
    return false;
}
