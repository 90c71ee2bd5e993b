#include "cli/cli.h"

enum { NODE_SECONDS = 60 };

enum status command_fleet(struct cli *c)
{
    const struct options *o = &c->options;
    struct request request = o->request;
    struct fleet fleet;
    if (!!o->nodes.slurm + !!o->nodes.ssh + !!o->nodes.from != 1 || o->choice.root || o->choice.likes.len)
        return cli_refuse(c, "fleet takes one of --slurm PARTITION, --ssh HOST,... and --from DIR");
    request.seconds = o->timeout ? request.seconds : NODE_SECONDS;
    if (!engine_fleet(&c->engine, request, o->nodes, o->strict, &fleet))
        return cli_refuse(c, c->engine.problem);
    c->printer.home = NULL;
    report_fleet(&c->printer, &fleet);
    return fleet_is_ok(&fleet) ? STATUS_OK : STATUS_FOUND;
}
