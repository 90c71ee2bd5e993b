/* `fleet`: many nodes' snapshots, grouped by their answer. */
#include "diagnose/snapshot.h"
#include "engine/engine.h"
#include "trial/nodes.h"

#include <stdlib.h>

static void take_answer(void *context, const char *node, struct str answer, const char *problem)
{
    struct census *census = context;
    if (problem)
        vec_push(census->arena, &census->fleet.unreached, {node, problem});
    else
        census_add(census, node, answer);
}

static const char *read_saved(struct engine *e, struct census *census, const char *directory)
{
    names files = fs_glob(e->here, fs_absolute(e->here, directory), "*.json");
    struct buffer room = {.arena = e->arena};
    vec_each (file, files) {
        struct str text, name = str_of(path_name(*file));
        enum file_error error = fs_read(e->here, *file, &room, &text);
        take_answer(census, text_copy(e->arena, str_take(name, name.len - strlen(".json"))), text,
                    error ? file_error_text(error) : NULL);
    }
    return files.len ? NULL
                     : text_format(e->arena, "%s is not a directory of snapshots, each called NODE.json", directory);
}

static const char *ask_nodes(struct engine *e, struct request request, struct node_choice nodes, struct census *census)
{
    struct errand errand = {&e->launch,
                            names_words(e->arena, request.all ? "snapshot --json --all" : "snapshot --json"),
                            request.seconds, take_answer, census};
    names_extend(e->arena, &errand.arguments, repeat_words(e->arena, e->choice, request));
    return nodes.slurm ? nodes_ask_slurm(&errand, nodes.slurm)
                       : nodes_ask_ssh(&errand, names_split(e->arena, nodes.ssh, ","));
}

static int by_label(const void *a, const void *b)
{
    return strcmp(((const struct labelled *)a)->label, ((const struct labelled *)b)->label);
}

bool engine_fleet(struct engine *e, struct request request, struct node_choice nodes, bool strict, struct fleet *fleet)
{
    struct census census = {e->arena, request.ignored, strict, nodes.from ? request.targets : (names){0}};
    const char *problem = nodes.from ? read_saved(e, &census, nodes.from) : ask_nodes(e, request, nodes, &census);
    if (problem)
        return engine_refuse(e, "%s", problem);
    *fleet = census_finish(&census);
    if (fleet->unreached.len)
        qsort(fleet->unreached.items, fleet->unreached.len, sizeof *fleet->unreached.items, by_label);
    return true;
}
