/*
 * What a real process did goes into the log first, and then settles what the scan has made of the rest. A scanned step
 * gives way to its observed twin. One that a module really got past no longer counts, and those behind the real failure
 * stay. Where the final error names no load, the last failure that the package swallowed is blamed, as not certain.
 */
#ifndef WHYLOAD_SIMULATE_REPLAYING_H
#define WHYLOAD_SIMULATE_REPLAYING_H

#include "packages/model.h"

void replaying_run(struct run *run);
/* After the targets: has the scan follow the imports that failed, in case it has missed them. */
void replaying_guide(struct run *run, struct scan *scan);
void replaying_settle(struct run *run);

#endif
