/* What the families of causes share. Each has a file, and claims the problems that it can explain. */
#ifndef WHYLOAD_DIAGNOSE_FAMILY_H
#define WHYLOAD_DIAGNOSE_FAMILY_H

#include "diagnose/copies.h"
#include "diagnose/diagnose.h"

/* How many of the libraries below a broken one are looked into. A finding says so where there are more. */
enum { SUSPECT_LIMIT = 512 };

/* claims.c. Takes the problems, and all that repeat them, and shows what Python says and how it got there. */
void finding_claim(struct diagnosis *d, struct finding *finding, load_problem_list problems);
void finding_claim_one(struct diagnosis *d, struct finding *finding, struct load_problem *problem);

/* evidence.c */
PRINTF_LIKE(4)
void show_line(struct diagnosis *d, struct finding *finding, enum evidence_kind kind, const char *format, ...);
void show_file(struct diagnosis *d, struct finding *finding, enum evidence_kind kind, const char *path);
/* The message that another program gives, as in "CUDA says". */
PRINTF_LIKE(4)
void show_said(struct diagnosis *d, struct finding *finding, const char *program, const char *format, ...);
void show_program(struct diagnosis *d, struct finding *finding, const char *program, const char *path);
/* From site-packages on. */
void show_file_briefly(struct diagnosis *d, struct finding *finding, enum evidence_kind kind, const char *path);
/* With the rule that chose it. */
void show_file_found(struct diagnosis *d, struct finding *finding, enum evidence_kind kind, const char *path,
                     const struct attempt *how);
void show_problem(struct diagnosis *d, struct finding *finding, const struct load_problem *problem);
/* The copy in use, and how it came to be. */
void show_loser(struct diagnosis *d, struct finding *finding, const struct object *incompatible);
/* Of its literals, those are shown that are a part of `subject`, which may be NULL. */
void show_import(struct diagnosis *d, struct finding *finding, struct statement at, const char *subject);
/* The same, for the step that the finding is about. */
void show_step(struct diagnosis *d, struct finding *finding, const struct step *step);
/* Where `path` is one of the libraries that a framework loads for others, says so. */
bool show_sharer(struct diagnosis *d, struct finding *finding, const char *path);

/* absent.c. The first few directories that hold them. */
void show_other_versions(struct diagnosis *d, struct finding *finding, names others);
/* shadows.c. True if another copy of some library cures these symbol problems, which it has then claimed. */
bool diagnose_shadow(struct diagnosis *d, load_problem_list problems);
/* damage.c */
/* As ncclCommSplit does that of libnccl. */
bool symbol_bears_name(struct arena *arena, const char *symbol, const char *library);
struct finding *report_damaged(struct diagnosis *d, const struct listed_file *file, enum severity severity);
void show_damage(struct diagnosis *d, struct finding *finding, const struct listed_file *file);
/* requirements.c */
/* True if an unmet requirement explains these symbol problems, which it has then claimed. */
bool diagnose_strain(struct diagnosis *d, load_problem_list problems);
/* lacks.c. `importer` is NULL for the user's own code. */
struct finding *report_lack(struct diagnosis *d, const struct package *importer, const struct package *provider,
                            struct lack lack, enum severity severity);
/* windows.c and macos.c. Why the search for what `problem` lacks does not reach the copy. */
void show_windows_search(struct diagnosis *d, struct finding *finding, const struct load_problem *problem,
                         const char *copy);
void show_macos_search(struct diagnosis *d, struct finding *finding, const struct load_problem *problem);

/* The families, which diagnose.c lists. */
void diagnose_preload_rules(struct diagnosis *d);
void diagnose_windows(struct diagnosis *d);
void diagnose_macos(struct diagnosis *d);
void diagnose_collisions(struct diagnosis *d);
void diagnose_damage(struct diagnosis *d);
void diagnose_modules(struct diagnosis *d);
void diagnose_needs(struct diagnosis *d);
void diagnose_labels(struct diagnosis *d);
void diagnose_unusable(struct diagnosis *d);
void diagnose_off_path(struct diagnosis *d);
void diagnose_absent(struct diagnosis *d);
void diagnose_symbols(struct diagnosis *d);
void diagnose_mismatches(struct diagnosis *d);
void diagnose_limits(struct diagnosis *d);
void diagnose_runtimes(struct diagnosis *d);
void diagnose_builds(struct diagnosis *d);
void diagnose_foreign_code(struct diagnosis *d);
void diagnose_stock(struct diagnosis *d);
void diagnose_lacks(struct diagnosis *d);
void diagnose_requirements(struct diagnosis *d);
void diagnose_undecided(struct diagnosis *d);

#endif
