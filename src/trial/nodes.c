#include "trial/nodes.h"

#include "base/quote.h"
#include "host/program.h"
#include "launch/privacy.h"

enum { WAIT_FOR_NODE = 5, COMPLAINT_LIMIT = 200 };

#define MARK "whyload-answers:"

/*
 * whyload comes on standard input. Its file loses its name before it is filled, so nothing stays on the node, whatever
 * stops it. A node of another kind needs a whyload of its own on PATH.
 */
#define RECEIVE                                                                                                       \
    "for d in \"${TMPDIR:-/tmp}\" /dev/shm \"$HOME\"; do f=$(mktemp \"$d/whyload-XXXXXX\" 2>/dev/null) || continue; " \
    "chmod 700 \"$f\"; [ -x \"$f\" ] && exec 3<\"$f\" 4>\"$f\" && d=; rm -f \"$f\"; [ -z \"$d\" ] && break; done; "   \
    "[ -z \"$d\" ] && cat >&4; exec 4>&-; w=/proc/self/fd/3; $w -V >/dev/null 2>&1 || w=whyload; echo " MARK "; "

struct round {
    const struct errand *errand;
    struct arena *arena;
    names nodes;
    VEC(struct program) programs;
};

static struct program program_of(const struct round *round, names arguments)
{
    return (struct program){.arguments = arguments,
                            .environment = round->programs.len ? round->programs.items[0].environment
                                                               : os_environment(round->arena),
                            .seconds = round->errand->seconds};
}

static void add_node(struct round *round, const char *node, names arguments)
{
    struct program program = program_of(round, arguments);
    program.tidies_up = program.reads_us = true;
    vec_push(round->arena, &round->nodes, node);
    vec_push(round->arena, &round->programs, program);
}

static const char *complaint(const struct round *round, const char *program, const struct ending *ending)
{
    struct str last = str_of("the node gave no answer");
    if (ending->problem || ending->timed_out)
        return ending->problem ? text_format(round->arena, "%s cannot be started: %s", program, ending->problem)
                               : text_format(round->arena, "no answer in %u s", round->errand->seconds);
    for (struct str rest = ending->output, line; str_line(&rest, &line) && !str_has(last, "error:");)
        last = str_trim(line).len && !str_has(line, MARK) ? str_trim(line) : last;
    if (str_has(last, "Unable to allocate resources"))
        return text_format(round->arena, "busy:%.*s",
                           STR_ARG(str_take(str_after(last, "resources:"), COMPLAINT_LIMIT)));
    return privacy_withhold(round->errand->launch, round->nodes,
                            text_copy(round->arena, str_take(last, COMPLAINT_LIMIT)));
}

static void hear(void *context, size_t index, const struct ending *ending)
{
    const struct round *round = context;
    struct str answer = ending->timed_out ? (struct str){0} : str_find(str_after(ending->output, MARK), "{");
    round->errand->heard(round->errand->context, round->nodes.items[index], answer,
                         answer.len ? NULL : complaint(round, round->programs.items[index].arguments.items[0], ending));
}

static const char *script_of(const struct round *round, const char *first)
{
    return text_format(round->arena, RECEIVE "%sexec $w %s", first,
                       quote_command(round->arena, SHELL_POSIX, round->errand->arguments));
}

/* Each node has an srun of its own, since one that is busy would make a common one wait. A GPU must be asked for. */
const char *nodes_ask_slurm(const struct errand *errand, const char *partition)
{
    struct arena *arena = errand->launch->request.fs->arena;
    struct round round = {errand, arena};
    struct map seen = {0};
    const char *script = script_of(&round, ""), *among = text_format(arena, "--partition=%s", partition);
    struct program listing = program_of(&round, names_words(arena, "sinfo --noheader --Node --format=%N|%t|%G"));
    vec_push(arena, &listing.arguments, among);
    struct ending ending = os_run(arena, &listing);
    if (ending.status)
        return text_format(arena, "Slurm does not list its nodes: %s", complaint(&round, "sinfo", &ending));
    for (struct str line; str_line(&ending.output, &line);) {
        const char *node = text_copy(arena, str_cut(&line, '|')), *state = text_copy(arena, str_cut(&line, '|'));
        if (!*state || !map_add(arena, &seen, node))
            continue;
        if (!text_among(state, "idle mix alloc comp plnd resv mix- idle~ alloc+")) {
            errand->heard(errand->context, node, (struct str){0},
                          text_format(arena, "its state in Slurm is %s", state));
            continue;
        }
        names command = names_words(
            arena,
            text_format(arena, "srun -N1 -n1 -J whyload --export=ALL --immediate=%d --time=%u --nodelist=%s %s",
                        WAIT_FOR_NODE, errand->seconds / 60 + 1, node, str_has(line, "gpu") ? "--gres=gpu:1" : ""));
        vec_push(arena, &command, among);
        names_extend(arena, &command, names_words(arena, "/bin/sh -c"));
        vec_push(arena, &command, script);
        add_node(&round, node, command);
    }
    os_run_many(arena, round.programs.items, round.programs.len, hear, &round);
    return seen.len ? NULL : text_format(arena, "Slurm has no nodes in a partition called %s", partition);
}

/* Where the hosts share this machine's disk, they start in the same directory and environment. */
static const char *as_here(const struct round *round)
{
    const struct launch *launch = round->errand->launch;
    struct buffer text = {.arena = round->arena};
    names active = names_words(round->arena, "VIRTUAL_ENV CONDA_PREFIX");
    buffer_format(&text, "cd %s 2>/dev/null; ", quote_word(round->arena, SHELL_POSIX, launch->request.fs->cwd));
    vec_each (name, active) {
        const char *directory = environment_nonempty(launch->environment, *name);
        if (directory)
            buffer_format(&text, "d=%s; [ -d \"$d\" ] && export %s=\"$d\"; ",
                          quote_word(round->arena, SHELL_POSIX, directory), *name);
    }
    return buffer_text(&text);
}

const char *nodes_ask_ssh(const struct errand *errand, names hosts)
{
    struct arena *arena = errand->launch->request.fs->arena;
    struct round round = {errand, arena};
    struct map seen = {0};
    const char *script =
        text_format(arena, "sh -c %s", quote_word(arena, SHELL_POSIX, script_of(&round, as_here(&round))));
    vec_each (host, hosts) {
        if (!**host || !map_add(arena, &seen, *host))
            continue;
        names command = names_words(arena, "ssh -T -o BatchMode=yes --");
        vec_push(arena, &command, *host);
        vec_push(arena, &command, script);
        add_node(&round, *host, command);
    }
    os_run_many(arena, round.programs.items, round.programs.len, hear, &round);
    return seen.len ? NULL : "--ssh takes a comma-separated list of hosts";
}
