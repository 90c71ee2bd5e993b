/* The causes that only a vendor of GPUs has. Its own directory has them, and vendors.c what they share. */
#ifndef WHYLOAD_DIAGNOSE_VENDOR_H
#define WHYLOAD_DIAGNOSE_VENDOR_H

#include "diagnose/family.h"
#include "machine/compilers.h"

/* An attempt to build with the machine's compilers. */
struct compilation {
    struct build *build; /* NULL for a plain extension in C */
    struct recipe recipe;
    const char *who;
    struct host_compiler host;
    enum severity severity;
};

/* Any of these may be NULL. */
struct vendor_causes {
    /* Families: before the others, after those about symbols, and near the end. */
    void (*driver)(struct diagnosis *d);
    void (*libraries)(struct diagnosis *d);
    void (*gpu)(struct diagnosis *d);
    /* Its compiler has been found at `path`; NULL where the recipe runs none. */
    void (*toolchain)(struct diagnosis *d, const struct compilation *c, const char *path);
    /* A root of its toolkit that would serve `c`, or NULL. */
    const char *(*other_toolkit)(struct diagnosis *d, const struct compilation *c);
    /* Libraries of one of its products that `who` lacks. `others` are the copies in other versions. */
    void (*report_absent)(struct diagnosis *d, load_problem_list problems, names others, const char *who);
    /* What `problems` lack, in a word or two, given a `copy` that would cure the first. */
    const char *(*name_wanted)(struct diagnosis *d, load_problem_list problems, const char *copy);
    /* Whether the distribution holds the library that `problem` lacks, in the version that it wants. */
    bool (*provides)(struct diagnosis *d, const struct requirement *requirement, const struct load_problem *problem);
    /* By a distribution's name: above 1 for a build that runs here, the newer the more; below 0 for one that does not.
     */
    long (*variant_fit)(struct diagnosis *d, const char *key);
    /* Why the library at `path` cannot run on this machine, to follow its name; or NULL. */
    const char *(*misfit)(struct diagnosis *d, const char *path);
    /* Variables that people set for its tools in vain. */
    void (*check_settings)(struct diagnosis *d, const struct environment *environment);
    /* The real driver would not start, and said `error`. */
    void (*report_refusal)(struct diagnosis *d, const char *error);
    /* Adds what it has to the first two sections, and to the records. */
    void (*list)(const struct plan *plan, struct machine_listing *listing);
};

#define CAUSES_DECLARED(name) extern const struct vendor_causes causes_of_##name;
VENDORS(CAUSES_DECLARED)

/* vendors.c */
const struct vendor_causes *causes_of(const struct vendor *vendor);
void diagnose_drivers(struct diagnosis *d);
void diagnose_gpu_libraries(struct diagnosis *d);
void diagnose_gpus(struct diagnosis *d);
/* Reports what keeps the process from the GPUs, and gives those that it would use. `control` is a device file that
 * serves them all, or NULL. */
struct view check_view(struct diagnosis *d, const struct vendor *vendor, const char *control);
/* `effect` follows "is set to '…', which". `meant` is a better value, or NULL. */
struct finding *report_hidden(struct diagnosis *d, const struct vendor *vendor, const char *variable, const char *meant,
                              enum severity severity, const char *effect);
/* Whether an error already says that the build is not for this machine, so that its parts need not be judged. */
bool build_is_condemned(const struct diagnosis *d);
/* An error for the GPU, unless programs would take another: one that ranks first, or one that fits beside a minor
 * one. */
enum severity severity_for(struct view view, const struct gpu *gpu, bool another_fits);

/* macos.c. Late, since it is only the background to what else is wrong. */
void diagnose_translation(struct diagnosis *d);

/* toolchain.c */
void diagnose_toolchains(struct diagnosis *d);
PRINTF_LIKE(4)
struct finding *report_toolchain(struct diagnosis *d, const struct compilation *c, struct cause cause,
                                 const char *format, ...);

/* listing.c */
enum { SECTION_GPUS, SECTION_TOOLKITS };
void listing_add(struct arena *arena, struct machine_listing *listing, size_t section, const char *label,
                 const char *text);
/* Each copy of `library`, as a release of the toolkit. `release` may be NULL. */
void listing_add_toolkits(const struct plan *plan, struct machine_listing *listing, const struct vendor *vendor,
                          const char *library, const char *(*release)(struct machine *machine, const char *path));
labelled_list record_of(struct arena *arena, const struct labelled *fields);
#define RECORD(...) record_of(arena, (const struct labelled[]){__VA_ARGS__, {0}})

#endif
