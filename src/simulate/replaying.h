/* What a real process did goes into the log first, and then settles what the scan has made of the rest. */
#ifndef WHYLOAD_SIMULATE_REPLAYING_H
#define WHYLOAD_SIMULATE_REPLAYING_H

#include "packages/model.h"

void replaying_run(struct run *run);
/* After the targets: has the scan follow the imports that failed, in case it has missed them. */
void replaying_guide(struct run *run, struct scan *scan);
void replaying_settle(struct run *run);

#endif
