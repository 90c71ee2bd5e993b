/* The outcome for one process, as every format gives it. */
#ifndef WHYLOAD_RESULT_VERDICT_H
#define WHYLOAD_RESULT_VERDICT_H

#include "result/finding.h"

/* A library, as it was wanted or as it really loaded. */
struct listed_object {
    const char *name, *path, *needed_by, *via, *when;
    const char *identity, *package; /* in a snapshot */
};

typedef VEC(struct listed_object) listed_objects;

/* Whether the targets can use the GPU that is present or assumed. */
enum gpu_use { GPU_UNCHECKED, GPU_USABLE, GPU_UNUSABLE, GPU_NONE };

struct verdict {
    const char *subject;
    const char *words;  /* "will not import" and so on; NULL where nothing on this machine was checked */
    const char *python; /* its executable, or NULL */
    names context;      /* the Python, GPU and driver, in words */
    names setting;      /* more of that, in a report for a bug tracker */
    const char *hint;   /* how to check a GPU that is not here, or NULL */
    enum gpu_use gpu;
    bool uses_gpu, gpu_checked;
    bool untried;     /* no error was found, and the import was not run */
    bool one_of_many; /* with nothing to say of it, so text only counts it */
    finding_list findings;
    listed_objects objects;
    struct diagnosis *diagnosis; /* for the stages that go on from here; NULL as `words` is */
};

typedef VEC(struct verdict) verdict_list;

/* What stands between its subject and its words. */
const char *verdict_joint(const struct verdict *verdict);
/* With `strict`, warnings fail too. */
bool verdicts_ok(verdict_list verdicts, bool strict);
/* The findings of all, without repeats. */
finding_list verdicts_findings(struct arena *arena, verdict_list verdicts);
listed_objects listed_paths(struct arena *arena, names paths);

#endif
