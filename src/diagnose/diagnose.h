/* From a run to findings, and from those to what is printed. */
#ifndef WHYLOAD_DIAGNOSE_DIAGNOSE_H
#define WHYLOAD_DIAGNOSE_DIAGNOSE_H

#include "diagnose/load_problems.h"
#include "diagnose/what_if.h"
#include "machine/vendor.h"
#include "result/views.h"
#include "simulate/simulate.h"

struct diagnosis {
    struct arena *arena;
    struct machine *machine;
    struct fs *fs;
    const struct run *run;
    const struct plan *plan;
    load_problem_list problems;
    finding_list findings;
    const char *driver;    /* the version that programs would meet, or NULL */
    bool uses_gpu;         /* something in the process is built for a GPU */
    const char *arguments; /* that repeat this check on the command line, or NULL */
    struct prover prover;
    struct map lost_modules; /* that a damaged package accounts for */
};

/* diagnose.c */
/* With no findings yet. */
struct diagnosis *diagnosis_start(const struct run *run);
struct diagnosis *diagnose(const struct run *run);
PRINTF_LIKE(4)
struct finding *diagnosis_add(struct diagnosis *d, struct cause cause, enum severity severity, const char *format, ...);
/* An error with a GPU of that vendor, and a warning without. */
enum severity gpu_severity(const struct diagnosis *d, const struct vendor *vendor);

/* conclude.c. Once all findings are in: names the package and the key of each, and makes notes of those that the plan
 * ignores. */
void diagnosis_conclude(struct diagnosis *d);

/* evidence.c */
/* The package that holds `path`, as "name version", or else the file's name. */
const char *owner_label(const struct plan *plan, const char *path);
const char *build_label(struct arena *arena, const struct build *build);

/* verdict.c. `tried` is NULL without a trial, and else what that has shown of the GPU, in words, if anything. */
struct verdict verdict_of(struct diagnosis *d, const char *tried);
const char *verdict_subject(const struct run *run);
/* public.c. For a bug tracker: with its setting, and without the names of the user, the home directory and the host. */
struct verdict verdict_for_public(struct verdict verdict);

/* listing.c. `plan->python` may be NULL. */
struct machine_listing listing_of(const struct plan *plan);

/* tree.c and why.c. With `all`, the C library and Python's own modules too. */
branch_list tree_of(const struct run *run, bool all);
struct story story_of(const struct run *run, const char *library);

#endif
