/* What a library's file name tells, on Linux, Windows or macOS: its product, its release and who provides it. */
#ifndef WHYLOAD_EXPLAIN_LIBRARIES_H
#define WHYLOAD_EXPLAIN_LIBRARIES_H

#include "diagnose/finding.h"
#include "explain/topic.h"

struct library {
    const struct row *row;
    const char *product;
    const char *soname; /* the name that it has on Linux; a DLL's number is not always the same there */
    const char *major;  /* NULL if the name has no number */
    bool dll;
};

struct library library_identify(struct machine *machine, const char *name);
/* The CUDA releases that have it, or all of them. */
names library_releases(struct machine *machine, const char *name);
names libraries_releases(struct machine *machine, names libraries);
/* As in nvidia.tsv. NULL for another maker's library, and for no name. */
const char *library_product(struct machine *machine, const char *name);
/* "CUDA 10.0 and cuDNN 7"; NULL if none is NVIDIA's. */
const char *libraries_meaning(struct machine *machine, names libraries);
/* Adds what the numbers in the finding's libraries mean. */
void libraries_describe(struct machine *machine, struct finding *finding);

/* offers.c */
/* The pip package that holds a library, or NULL if there is none. */
const char *library_wheel(struct machine *machine, const char *name);
/* Adds the commands that install them. */
void libraries_offer(struct machine *machine, struct finding *finding);

#endif
