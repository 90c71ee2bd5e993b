/* The messages that share one cause, and the values that they give to a signature's texts. */
#ifndef WHYLOAD_EXPLAIN_TOPIC_H
#define WHYLOAD_EXPLAIN_TOPIC_H

#include "explain/hit.h"

/* What holds for the whole log. */
struct setting {
    hit_list hits;
    struct map known; /* values by name, which count before what the text suggests */
};

struct topic {
    struct machine *machine;
    const struct setting *setting;
    const struct signature *signature;
    hit_list hits;
    hit_list effects;    /* messages that only follow from these */
    bool survived;       /* the program warned of this, and something else stopped it */
    const char *speaker; /* the module whose wording they have, or NULL */
};

typedef VEC(struct topic) topic_list;

/* In the order of the log. */
topic_list topics_of(struct machine *machine, signature_list signatures, const struct setting *setting);

/* The file names of the libraries that its messages are about. */
names topic_libraries(const struct topic *topic);
/* These give NULL if the log does not tell. */
const char *topic_slot(const struct topic *topic, enum slot slot);
const char *topic_value(const struct topic *topic, struct str name);
/* Whether the log may come from that system. */
bool topic_allows(const struct topic *topic, const char *system);
/* Fills in each {value} or {value|fallback}. NULL if one is not known or, for a command, is not a plain name. */
const char *topic_fill(const struct topic *topic, const char *text, bool command);

#endif
