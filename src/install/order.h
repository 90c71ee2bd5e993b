/* What is asked of an installer, and what it would do about that. Plain data. */
#ifndef WHYLOAD_INSTALL_ORDER_H
#define WHYLOAD_INSTALL_ORDER_H

#include "base/text.h"

/* What becomes of the installed packages that an order does not name. */
enum holding_back {
    HOLD_IF_POSSIBLE, /* they stay; failing that, as HOLD_NONE */
    HOLD_ALL,
    HOLD_NONE,     /* they move where a requirement needs it, within what their dependents allow */
    HOLD_AS_TYPED, /* as a plain `pip install` would have it. Only to look at: it cannot be applied */
};

/* Names are those of Python distributions. One that conda installed is moved by conda. */
struct order {
    names requirements;       /* PEP 508. A bare name frees an installed package: it moves only if it has to */
    names constraints;        /* NAME and bounds. They install nothing */
    names removals;           /* keys */
    names reinstalls;         /* keys, or "conda:NAME": the same version again, past every cache */
    names keep;               /* keys of the packages that must not move */
    names asked;              /* keys of those that the user wants, which a project lists even if they are installed */
    names conda_requirements; /* in conda's own names and syntax */
    const char *index;        /* another index, or NULL. It serves only the packages that the configured ones lack */
    const char *site;         /* of a package's authors, below which `index` or a requirement's address lies; or NULL */
    names options;            /* lines of the user's own requirements file, such as --find-links */
    const char *new_conda_environment; /* `conda_requirements` go into a new environment in this directory; or NULL */
    enum holding_back hold;
    bool frees_dependents; /* a package whose requirement stands in the way may move too */
};

struct move {
    const char *key;
    const char *from, *to; /* versions; NULL where there was or will be none */
    const char *address;   /* of a wheel that is not from an index, or NULL. May hold a credential: never show it */
    uint64_t bytes;        /* to download, or 0 if that is not known */
    bool by_conda;         /* then `key` is conda's name for it */
    const char *from_build, *to_build; /* conda's */
    /* Where the wheel is, if the installer's own settings do not say. */
    const char *links, *index; /* a page of links; the index that a lock file names */
    names hashes;
    bool other_build; /* of the same version, from `index` */
};

typedef VEC(struct move) move_list;

enum install_failure {
    INSTALL_OK,
    INSTALL_CONFLICT,    /* the requirements cannot all hold; another order may do */
    INSTALL_NO_WHEEL,    /* `subject` is in no index, or has no wheel for this Python and system */
    INSTALL_UNSUPPORTED, /* whyload leaves this change to the user; another order may do */
    INSTALL_NO_CONSENT,  /* see installer_allow */
    /* No other order will fare better after these. */
    INSTALL_UNREACHABLE, /* an index or a download */
    INSTALL_BROKEN,      /* the installer does not start, or a file cannot be written */
    INSTALL_INTERRUPTED,
};

struct resolution {
    struct order order;
    move_list moves;
    uint64_t download_bytes; /* 0 unless it is known for every move */
    enum install_failure failure;
    const char *obstacle; /* the failure in words that may be shown, or NULL */
    const char *subject;  /* the key of the package that stands in the way, where that is known */
    const char *objector; /* the key of the installed package whose requirement on `subject` does; or NULL */
    bool needs_build;     /* the package without a wheel is known to have a source distribution */
    struct str said;      /* by the installer, and not fit to be shown */
    struct order managed; /* the part that conda or the project is given */
};

/* order.c */
const struct move *move_of(move_list moves, const char *key);
/* "move NAME from 2.4.6 to 1.26.4", and so on. */
const char *move_text(struct arena *arena, const struct move *move);
/* With `to` as the version and its build, in conda's or pip's syntax. */
const char *move_requirement(struct arena *arena, const struct move *move);
bool is_same_version(struct arena *arena, const char *a, const char *b);
/* NULL if the text is no requirement. */
const char *requirement_key(struct arena *arena, const char *text);
bool order_requires(struct arena *arena, const struct order *order, const char *key);
PRINTF_LIKE(3)
struct resolution resolution_failed(struct arena *arena, enum install_failure failure, const char *format, ...);

#endif
