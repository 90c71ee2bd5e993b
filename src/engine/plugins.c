/* One verdict for each plug-in of an application. */
#include "engine/engine.h"
#include "launch/plugin.h"

/* A full check of one plug-in takes up to 100 MB, and an application may have a hundred. */
enum { FULL_CHECKS_MEMORY = 768 << 20 };

/* What only keeps the application's framework from the GPU has been said once, of the application. */
static struct verdict without_repeats(struct verdict verdict, const struct verdict *application)
{
    struct diagnosis *d = verdict.diagnosis;
    size_t kept = 0, count = d->findings.len;
    vec_each (finding, d->findings) {
        bool repeats = false;
        vec_each (known, application->findings)
            repeats |= text_eq((*known)->key, (*finding)->key) && (*known)->severity <= (*finding)->severity;
        if (!repeats || (*finding)->stops_import)
            d->findings.items[kept++] = *finding;
    }
    d->findings.len = kept;
    d->uses_gpu &= kept == count;
    return kept < count ? verdict_of(d, NULL) : verdict;
}

/* Unpacking a download often leaves one directory too many. A directory with no Python in it may just hold data. */
static void note_misplaced(struct engine *e, struct plan plan, const char *entry, verdict_list *verdicts)
{
    struct fs *fs = e->machine->fs;
    names inner = fs_glob(fs, entry, "*/__init__.py");
    if (!fs_glob(fs, entry, "*.py").len && !fs_glob(fs, entry, "*/*.py").len && !fs_glob(fs, entry, "*/*/*.py").len)
        return;
    struct verdict verdict =
        engine_remark(plan, path_name(entry), CAUSE(module_missing, .name = path_name(entry)),
                      text_format(e->arena, "%s has no __init__.py, so it cannot be loaded", fs_spelt(fs, entry)));
    verdict.words = "will not import";
    finding_offer(e->arena, verdict.findings.items[0],
                  inner.len == 1 && fs_list(fs, entry).len == 1
                      ? text_format(e->arena, "move the files in %s up by one directory",
                                    fs_spelt(fs, path_directory(e->arena, inner.items[0])))
                      : "install it as its own instructions say, or move it out of this directory",
                  NULL);
    vec_push(e->arena, verdicts, verdict);
}

static bool is_proved(const struct finding *finding, verdict_list verdicts)
{
    vec_each (verdict, verdicts)
        vec_each (known, verdict->findings)
            if (text_eq((*known)->key, finding->key) && (*known)->severity <= finding->severity)
                return true;
    return false;
}

/* Once memory is short, the quick look must do, and it may name only the problems that a full check has found. */
static struct verdict check_plugin(struct engine *e, struct request request, struct plan plan, struct map *digests,
                                   verdict_list earlier, bool in_full)
{
    bool unproved = false;
    struct verdict verdict = engine_check_among_many(e, request, plan, digests, in_full ? NULL : &unproved);
    vec_each (finding, verdict.findings)
        if (unproved && (*finding)->severity == SEVERITY_ERROR && !is_proved(*finding, earlier))
            return engine_remark(
                plan, verdict.subject, CAUSE(undecided, 0),
                "too many plug-ins have problems; fix the others first, or name one plug-in's directory");
    return verdict;
}

void engine_check_plugins(struct engine *e, struct request request, struct plan plan, verdict_list *verdicts)
{
    const struct target *script = plan.targets.len == 1 ? plan.targets.items : NULL;
    names entries = script && script->kind == TARGET_SCRIPT ? plugin_entries(e->machine->fs, script->name) : (names){0};
    struct verdict application = vec_last(*verdicts);
    struct map digests = {0};
    size_t limit = e->arena->total + FULL_CHECKS_MEMORY;
    vec_each (entry, entries) {
        const struct plugin *plugin = plugin_at(e->machine->fs, *entry);
        plan.targets = (target_list){0};
        const char *problem = plugin ? plan_add_plugin(&plan, plugin) : NULL;
        if (!plugin)
            note_misplaced(e, plan, *entry, verdicts);
        else if (problem)
            vec_push(e->arena, verdicts, engine_remark(plan, plugin->label, CAUSE(undecided, 0), problem));
        else
            vec_push(e->arena, verdicts,
                     without_repeats(check_plugin(e, request, plan, &digests, *verdicts, e->arena->total < limit),
                                     &application));
    }
}
