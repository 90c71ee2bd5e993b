/* The import scan as a source of steps. */
#ifndef WHYLOAD_SIMULATE_SCANNING_H
#define WHYLOAD_SIMULATE_SCANNING_H

#include "packages/model.h"

/* Runs what Python runs as it starts. From then on the scan drives `run`. */
struct scan *scanning_start(struct run *run);
/* Ends the scan, and writes into the log what it has since learnt of earlier steps. */
void scanning_finish(struct run *run, struct scan *scan);

#endif
