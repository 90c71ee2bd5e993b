/* What a library's file name tells, on Linux, Windows or macOS, and who provides it. */
#ifndef WHYLOAD_EXPLAIN_LIBRARIES_H
#define WHYLOAD_EXPLAIN_LIBRARIES_H

#include "explain/topic.h"
#include "machine/vendor.h"
#include "result/finding.h"

/* The packages that hold some libraries, for each installer. */
struct order {
    struct machine *machine;
    names pip, conda, apt;
    const char *toolkit;    /* the release to ask for */
    bool exact;             /* no other minor release would do */
    const char *pip_caveat; /* what pip's packages are good for, where the names leave that open; or NULL */
    names archived;         /* too old for conda-forge */
};

/* offers.c */
/* `package` may be NULL. */
void order_add(struct order *order, names *list, const char *package);
/* Adds the commands that install the finding's libraries. */
void libraries_offer(const struct topic *topic, struct finding *finding, bool any_version);

/* The rest is in the vendor's directory. */
/* An empty order, for the release of the toolkit that suits `libraries`. */
struct order vendor_order_for(struct machine *machine, names libraries);
/* False if the library is not the vendor's. */
bool vendor_order_library(struct order *order, const char *name);
void vendor_offer_archive(const struct order *order, struct finding *finding);
/* "CUDA 10.0 and cuDNN 7"; NULL if none is the vendor's. */
const char *libraries_meaning(struct machine *machine, names libraries);
/* Adds what the numbers in the finding's libraries mean. */
void libraries_describe(struct machine *machine, struct finding *finding);
/* As topic_value, for the names that only it knows. */
const char *vendor_topic_value(const struct topic *topic, struct str name);

#endif
