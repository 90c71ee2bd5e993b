#include "cli/cli.h"

#define FLAG(field) "", TAKES_NOTHING, offsetof(struct options, field)
#define ONE(value, field) value, TAKES_ONE, offsetof(struct options, field)
#define MANY(value, field) value, TAKES_MANY, offsetof(struct options, field)

const struct option all_options[] = {
    {"--python", ONE("PATH", choice.python), NULL, "an interpreter, or an environment's directory"},
    {"--env-from", ONE("SOURCE", choice.env_from), NULL,
     "current, empty, terminal, desktop, cron, sudo, pid:N,\nfile:PATH, kernel:NAME, ide:DIR, systemd:UNIT "
     "or\nslurm:FILE"},
    {"--env", MANY("NAME=VALUE", choice.assignments), NULL, "set an environment variable as well"},
    {"--gpu", MANY("NAME,...", choice.gpus), NULL, "assume these GPUs, such as A100, sm_86 or MI300X"},
    {"--driver", ONE("VERSION", choice.driver), NULL, "assume this driver"},
    {"--like", MANY("SNAPSHOT", choice.likes), NULL, "assume the GPUs and driver of that machine"},
    {"--root", ONE("DIR|IMAGE", choice.root), NULL, "examine a saved image, or the machine whose / is DIR"},
    {"--cwd", ONE("DIR", choice.cwd), NULL, "the working directory of the process"},
    {"--compile", FLAG(request.compile), NULL, "check that extensions will compile"},
    {"--json", FLAG(json), NULL, "output for programs"},
    {"--strict", FLAG(strict), NULL, "warnings fail too"},
    {"--ignore", MANY("CODE[:PACKAGE]", request.ignored), NULL, "accept a known finding"},
    {"--all", FLAG(request.all), "check fix test snapshot diff fleet", "all packages\nwith native code"},
    {"--markdown", FLAG(markdown), "check test", "a report for a bug tracker"},
    {"-y --yes", FLAG(yes), "fix install undo", "do not ask"},
    {"--dry-run", FLAG(dry_run), "fix install undo", "show the plan and stop"},
    {"--install", FLAG(install), "fix", "with --yes, allow installing packages"},
    {"--keep", MANY("PACKAGE", keep), "fix install advise", "do not move it"},
    {"--build", FLAG(build), "install advise", "build what has no wheel"},
    {"--forget", FLAG(forget), "undo", "keep what was installed, and free the disk"},
    {"--timeout", ONE("SECONDS", timeout), "fix install test fleet", "step (120) or node (60)"},
    {"--text-only", FLAG(text_only), "explain", "do not look at this machine"},
    {"--no-symbols", FLAG(request.no_symbols), "tree", "only find the files, which is quicker"},
    {"-r --requirement", MANY("FILE", files), "install advise preview", "a requirements file"},
    {"-o --output", ONE("FILE", output), "snapshot advise", "the file to write"},
    {"--slurm", ONE("PARTITION", nodes.slurm), "fleet", "start whyload on each node through srun"},
    {"--ssh", ONE("HOST,...", nodes.ssh), "fleet", "or through ssh"},
    {"--from", ONE("DIR", nodes.from), "fleet", "or read snapshots, each called NODE.json"},
    {"-v --verbose", FLAG(verbose), NULL, "show all findings, fixes and proof"},
    {"-h --help", FLAG(help), NULL, "also after a command"},
    {"-V --version", FLAG(version), NULL, "show the version"},
    {"--notices", FLAG(notices), NULL, "show the notices of the libraries linked in"},
    {0},
};

static const struct option *option_named(struct str name)
{
    const struct option *option = all_options;
    while (option->names && !str_among(name, option->names))
        option++;
    return option->names ? option : NULL;
}

static void set_option(struct arena *arena, struct options *o, const struct option *option, const char *value)
{
    void *field = (char *)o + option->field;
    vec_push(arena, &o->given, option);
    if (option->takes == TAKES_NOTHING)
        *(bool *)field = true;
    else if (option->takes == TAKES_ONE)
        *(const char **)field = value;
    else
        vec_push(arena, (names *)field, value);
}

static const char *check_values(struct arena *arena, const struct options *o)
{
    vec_each (assignment, o->choice.assignments)
        if (!strchr(*assignment, '=') || **assignment == '=')
            return "--env takes NAME=VALUE";
    vec_each (ignored, o->request.ignored)
        if (code_named((struct str){*ignored, strcspn(*ignored, ":")}) == CODE_COUNT)
            return text_format(
                arena, "--ignore takes a finding's code, as in --ignore library-missing:PACKAGE, not '%s'", *ignored);
    if (o->choice.driver && (!text_matches(o->choice.driver, "[1-9][0-9][0-9]*") ||
                             o->choice.driver[strspn(o->choice.driver, "0123456789.")]))
        return text_format(arena, "--driver takes the driver's own version, such as 550.54.14, not '%s'",
                           o->choice.driver);
    if (o->timeout &&
        (version_field(o->timeout, 0) < 1 || strlen(o->timeout) > 6 || o->timeout[strspn(o->timeout, "0123456789")]))
        return "--timeout takes a number of seconds";
    return o->json && o->markdown ? "choose one of --json and --markdown" : NULL;
}

const char *options_parse(struct arena *arena, names arguments, struct options *o)
{
    for (size_t i = 0; i < arguments.len; i++) {
        const char *word = arguments.items[i];
        bool starts_program = o->words.len == 1 && text_eq(o->words.items[0], "run") && *word != '-';
        if (text_eq(word, "--") || starts_program) {
            i += !starts_program;
            o->program = (names){arguments.items + i, arguments.len - i, 0};
            break;
        }
        if (*word != '-' || !word[1]) {
            vec_push(arena, &o->words, word);
            continue;
        }
        struct str name = {word, strcspn(word, "=")};
        const struct option *option = option_named(name);
        if (!option || (option->takes == TAKES_NOTHING && word[name.len]))
            return text_format(arena, "there is no option %.*s", STR_ARG(name));
        const char *value = option->takes == TAKES_NOTHING ? NULL
                            : word[name.len]               ? word + name.len + 1
                            : i + 1 < arguments.len        ? arguments.items[++i]
                                                           : "";
        if (value && !*value)
            return text_format(arena, "%.*s needs a value", STR_ARG(name));
        set_option(arena, o, option, value);
    }
    return check_values(arena, o);
}
