/* Running an installer: its environment variables, its progress, and what its failure means. */
#include "explain/explain.h"
#include "host/program.h"
#include "install/backend.h"
#include "launch/privacy.h"

#include <stdlib.h>

enum { SILENT_SECONDS = 1800, COMPLAINT_LIMIT = 400, LINE_LIMIT = 1000 };

/* What pip, uv, conda, mamba, Poetry and pixi say when a server cannot be reached or refuses. */
#define NETWORK_SIGNS                                                                                          \
    "Retrying (Retry|Max retries exceeded|Could not fetch URL|HTTP error |Client Error: |Server Error: |"      \
    "ReadTimeoutError|ProtocolError|IncompleteRead|incomplete-download|Connection broken|ailed to fetch|"      \
    "Failed to download|Request failed|Failed to read `--find-links`|error sending request|CondaHTTPError|"    \
    "UnavailableInvalidChannel|Download error|Multiple errors occurred|not loaded|Transfer finalized, status|" \
    "All attempts to connect|Authorization error|DO NOT MATCH THE HASHES|Hash mismatch|Could not install packages due"
#define BUILD_SIGNS "The build backend returned an error|subprocess-exited-with-error|Failed to build "
#define DISK_SIGNS "No space left on device|Disk quota exceeded|not enough space on the disk"

void command_add(struct arena *arena, names *command, const char *words)
{
    names_extend(arena, command, names_words(arena, words));
}

struct str tool_flatten(struct arena *arena, struct str said)
{
    struct buffer flat = {.arena = arena};
    for (size_t i = 0; i < said.len; i++) {
        /* uv and pixi draw a tree in the margin. */
        bool drawing = str_starts(str_drop(said, i), "\xe2\x94") || str_starts(str_drop(said, i), "\xe2\x95") ||
                       str_starts(str_drop(said, i), "\xe2\x96");
        if (!drawing && (unsigned char)said.ptr[i] > ' ')
            buffer_put(&flat, said.ptr[i]);
        else if (flat.len && flat.ptr[flat.len - 1] != ' ')
            buffer_put(&flat, ' ');
        i += drawing ? 2 : 0;
    }
    return str_trim(str_of(buffer_text(&flat)));
}

const char *tool_complaint(struct install_session *s, const char *who, struct str said)
{
    names marks = names_split(s->arena,
                              "ERROR:|error:|error libmamba|\u00d7|ImportError:|The conflict is caused by:|"
                              "when resolving dependencies:|when resolving dependencies cause:",
                              "|"),
          ends = names_split(s->arena, "To fix this|Additionally, some| hint:|critical libmamba", "|"), known = {0};
    said = tool_flatten(s->arena, said);
    size_t whole = said.len;
    vec_each (mark, marks)
        said = str_has(said, *mark) ? str_after(said, *mark) : said;
    /* With no such mark, the reason comes last. */
    if (said.len == whole && whole > COMPLAINT_LIMIT)
        said = str_after(str_drop(said, whole - COMPLAINT_LIMIT), " ");
    vec_each (end, ends)
        said.len -= str_find(said, *end).len;
    vec_each (package, s->plan->packages->python)
        vec_push(s->arena, &known, (*package)->key);
    const char *text = privacy_withhold(&s->plan->machine->launch, known, text_copy(s->arena, str_trim(said)));
    return text_format(s->arena, "%s says: %.*s", who, COMPLAINT_LIMIT, *text ? text : "nothing");
}

static const char *first_sign(struct arena *arena, struct str said, const char *signs)
{
    names each = names_split(arena, signs, "|");
    vec_each (sign, each)
        if (str_has(said, *sign))
            return *sign;
    return NULL;
}

struct hearing {
    struct install_session *session;
    struct buffer line;
    const char *download;
    unsigned long long percent;
};

/* pip says "Downloading FILE (SIZE)" and then "Progress N of M"; uv and Poetry say "Downloading NAME (SIZE)". */
static void hear_line(struct hearing *h, struct str line)
{
    struct arena *arena = h->session->arena;
    if (str_starts(line, "Downloading ") && str_ends(line, "B)") && !str_has(line, ".metadata")) {
        struct str rest = str_after(line, " "), name = str_cut(&rest, ' ');
        while (str_has(name, "/"))
            name = str_after(name, "/");
        name = str_has(name, ".whl") ? str_cut(&name, '-') : name;
        h->download = text_format(arena, "downloading %.*s %.*s", STR_ARG(name), STR_ARG(rest));
        h->percent = 0;
        session_progress(h->session, "%s", h->download);
    } else if (h->download && str_starts(line, "Progress ") && str_has(line, " of ")) {
        unsigned long long done = strtoull(str_after(line, " ").ptr, NULL, 10),
                           all = strtoull(str_after(line, " of ").ptr, NULL, 10), percent = done / (all / 100 + 1);
        if (percent > h->percent && percent < 100)
            session_progress(h->session, "%s, %llu%%", h->download, h->percent = percent);
    }
}

static void hear(void *context, struct str output)
{
    struct hearing *h = context;
    for (size_t i = 0; i < output.len; i++) {
        if (output.ptr[i] == '\n' || output.ptr[i] == '\r') {
            buffer_put(&h->line, '\0');
            hear_line(h, str_trim(str_of(h->line.ptr)));
            h->line.len = 0;
        } else if (h->line.len < LINE_LIMIT) {
            buffer_put(&h->line, output.ptr[i]);
        }
    }
}

static names environment_for(struct install_session *s, names settings)
{
    const struct environment *environment = s->plan->machine->fs->windows ? environment_fold(s->arena, NULL) : NULL;
    environment = environment_assign(s->arena, environment, os_environment(s->arena));
    environment = environment_set(s->arena, environment, "NO_COLOR", "1");
    vec_each (setting, settings)
        environment = strchr(*setting, '=') ? environment_assign(s->arena, environment, names_of(s->arena, *setting))
                                            : environment_set(s->arena, environment, *setting, NULL);
    return environment_list(s->arena, environment);
}

/* The cause lies somewhere in a long log. */
static struct resolution build_failure(struct install_session *s, struct str log, const char *complaint)
{
    struct explainer *explainer = explain_start(s->plan->machine);
    explain_feed(explainer, log);
    finding_list findings = explain_finish(explainer).findings;
    return resolution_failed(s->arena, INSTALL_BROKEN, "a build from source failed: %s",
                             findings.len ? findings.items[0]->message : complaint);
}

static struct resolution failure_of(struct install_session *s, const char *who, struct ending ending)
{
    struct arena *arena = s->arena;
    if (os_interrupted())
        return resolution_failed(arena, INSTALL_INTERRUPTED, "interrupted");
    if (ending.problem)
        return resolution_failed(arena, INSTALL_BROKEN, "%s cannot be started: %s", who, ending.problem);
    if (ending.timed_out)
        return resolution_failed(arena, INSTALL_BROKEN, "%s gave no answer in half an hour", who);
    if (ending.signal)
        return resolution_failed(arena, INSTALL_BROKEN, "%s was ended by %s", who, os_signal_name(ending.signal));
    struct str flat = tool_flatten(arena, ending.output);
    const char *complaint = tool_complaint(s, who, flat);
    if (first_sign(arena, flat, DISK_SIGNS))
        return resolution_failed(arena, INSTALL_BROKEN, "the disk is full. %s", complaint);
    if (s->builds.len && first_sign(arena, flat, BUILD_SIGNS))
        return build_failure(s, ending.output, complaint);
    if (first_sign(arena, flat, NETWORK_SIGNS))
        return resolution_failed(arena, INSTALL_UNREACHABLE,
                                 "a download failed; check the network and the settings of %s. %s", who, complaint);
    bool crashed = first_sign(arena, flat, "Traceback (most recent|unexpected argument|no such option");
    return resolution_failed(arena, crashed ? INSTALL_BROKEN : INSTALL_CONFLICT, "%s", complaint);
}

struct resolution tool_run(struct install_session *s, struct tool_call call)
{
    struct hearing hearing = {.session = s, .line.arena = s->arena};
    struct program program = {.arguments = names_of(s->arena, call.command.items[0]),
                              .environment = environment_for(s, call.settings),
                              .directory = call.directory,
                              .streams = call.only_output ? STREAMS_ANSWER : STREAMS_CAPTURED,
                              .seconds = call.downloads ? 0 : SILENT_SECONDS,
                              .heartbeat = "Progress ",
                              .heard = s->listener.progress ? hear : NULL,
                              .context = &hearing,
                              .despite_interrupt = call.despite_interrupt,
                              .tidies_up = true};
    for (size_t i = 1; i < call.command.len; i++)
        vec_push(s->arena, &program.arguments, fs_spelt(s->plan->machine->fs, call.command.items[i]));
    struct ending ending = os_run(s->arena, &program);
    struct resolution result =
        ending.status || ending.signal || ending.problem ? failure_of(s, call.who, ending) : (struct resolution){0};
    result.said = ending.output;
    return result;
}
