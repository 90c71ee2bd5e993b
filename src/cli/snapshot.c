/* `snapshot`, and `diff`, which takes one of each side that is not one already. */
#include "diagnose/snapshot.h"
#include "cli/cli.h"
#include "host/change.h"

/* NULL if it could not be taken. */
static const char *snapshot_json(struct cli *c, struct engine *e, names targets)
{
    struct snapshot snapshot;
    if (!engine_snapshot(e, request_for(c->options.request, targets), &snapshot))
        return NULL;
    struct printer printer = cli_printer_for(c, e);
    return snapshot_text(&printer, &snapshot);
}

enum status command_snapshot(struct cli *c)
{
    const char *path = c->options.output, *text = snapshot_json(c, &c->engine, c->options.request.targets);
    if (text && (!path || text_among(path, "- /dev/stdout")))
        print_raw(&c->printer, text);
    if (!text || !path || text_among(path, "- /dev/stdout"))
        return text ? STATUS_OK : cli_refuse(c, c->engine.problem);
    const char *problem =
        fs_exists(c->engine.here, path) && !fs_is_file(c->engine.here, path)
            ? "the path is not a file"
            : os_write(c->arena, fs_real(c->engine.here, fs_absolute(c->engine.here, path)), str_of(text));
    if (problem)
        return cli_refuse(c, text_format(c->arena, "cannot write %s: %s", path, problem));
    if (c->options.json)
        report_verdicts(&c->printer, (verdict_list){0});
    return STATUS_OK;
}

/* Gives what went wrong, or NULL. */
static const char *snapshot_side(struct cli *c, const char *name, names targets, struct snapshot *snapshot)
{
    struct machine_choice choice = c->options.choice;
    struct engine side;
    *(engine_kind_of_side(&c->engine, name) == SIDE_ROOT ? &choice.root : &choice.python) = name;
    const char *text = cli_open(c, &side, choice) ? snapshot_json(c, &side, targets) : NULL;
    engine_close(&side);
    return text ? snapshot_read(c->arena, str_of(text), snapshot) : side.problem;
}

enum status command_diff(struct cli *c)
{
    struct snapshot snapshots[2] = {0};
    const char *const *sides = c->options.words.items;
    names targets = names_after(c->options.words, 2);
    if (c->options.words.len < 2 || c->options.choice.root)
        return cli_refuse(c, "diff takes two snapshots, environments or images, as in: whyload diff good.json .venv");
    for (size_t i = 0; i < 2; i++) {
        if (engine_kind_of_side(&c->engine, sides[i]) == SIDE_SNAPSHOT &&
            !engine_read_snapshot(&c->engine, sides[i], &snapshots[i]))
            return cli_refuse(c, c->engine.problem);
        const char *silence = snapshots[i].verdicts.len && c->options.words.len > 2
                                  ? snapshot_silence(c->arena, &snapshots[i], targets)
                                  : NULL;
        if (silence)
            return cli_refuse(c, text_format(c->arena, "%s: %s", sides[i], silence));
        targets = targets.len ? targets : snapshots[i].targets;
    }
    for (size_t i = 0; i < 2; i++) {
        const char *problem = snapshots[i].verdicts.len ? NULL : snapshot_side(c, sides[i], targets, &snapshots[i]);
        if (problem)
            return cli_refuse(c, problem);
    }
    if (!text_eq(names_join(c->arena, snapshots[0].targets, " "), names_join(c->arena, snapshots[1].targets, " ")))
        print_problem(
            c->arena,
            "the two sides were checked for different targets, so their libraries differ for that reason too");
    difference_list differences = differences_between(c->arena, &snapshots[0], &snapshots[1]);
    c->printer.home = NULL;
    report_differences(&c->printer, sides, snapshots, differences);
    return differences.len ? STATUS_FOUND : STATUS_OK;
}
