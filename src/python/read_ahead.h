/*
 * Reading and outlining source is a third of a large check, and on a network disk most of it. A second thread follows
 * the plain imports of what the scan has read, so that the next files are ready when the scan comes to them.
 */
#ifndef WHYLOAD_PYTHON_READ_AHEAD_H
#define WHYLOAD_PYTHON_READ_AHEAD_H

#include "python/outline.h"

struct read_ahead *read_ahead_new(struct python *python);
/* As outline_of_file. The thread starts once the program has proved large. */
const struct outline *read_ahead_outline(struct read_ahead *ahead, const char *path);
/* Ends the thread. What it has read stays valid. */
void read_ahead_stop(struct read_ahead *ahead);

#endif
