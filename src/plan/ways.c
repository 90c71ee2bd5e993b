/* The constraints that a finding gives, the likeliest and gentlest first. */
#include "install/commands.h"
#include "plan/advice.h"
#include "plan/bounds.h"
#include "plan/problem.h"
#include "result/one_cause.h"
#include "trial/drift.h"

enum { IMPORTER_SERIES = 5 };

struct ways {
    struct arena *arena; /* that outlasts the diagnosis */
    const struct diagnosis *d;
    way_list list;
};

static names joined(struct arena *arena, names first, names second)
{
    names all = {0};
    vec_each (text, first)
        names_add_once(arena, &all, text_copy(arena, str_of(*text)));
    vec_each (text, second)
        names_add_once(arena, &all, text_copy(arena, str_of(*text)));
    return all;
}

static const char *either(struct arena *arena, const char *first, const char *second)
{
    return first || second ? text_copy(arena, str_of(first ? first : second)) : NULL;
}

struct order orders_joined(struct arena *arena, const struct order *first, const struct order *second)
{
    struct order both = *first;
    both.requirements = joined(arena, first->requirements, second->requirements);
    both.constraints = joined(arena, first->constraints, second->constraints);
    both.removals = joined(arena, first->removals, second->removals);
    both.reinstalls = joined(arena, first->reinstalls, second->reinstalls);
    both.conda_requirements = joined(arena, first->conda_requirements, second->conda_requirements);
    both.keep = joined(arena, first->keep, second->keep);
    both.asked = joined(arena, first->asked, second->asked);
    both.options = joined(arena, first->options, second->options);
    both.site = either(arena, first->site, second->site);
    both.index = either(arena, first->index, second->index);
    both.new_conda_environment = either(arena, first->new_conda_environment, second->new_conda_environment);
    return both;
}

names order_lines(struct arena *arena, const struct order *order)
{
    names index = order->index ? names_of(arena, text_format(arena, "--extra-index-url %s", order->index)) : (names){0};
    return order->conda_requirements.len ? (names){0} : joined(arena, index, order->requirements);
}

static void add_order(struct ways *w, const char *summary, const struct order *order)
{
    vec_push(w->arena, &w->list,
             {.summary = text_copy(w->arena, str_of(summary)),
              .order = orders_joined(w->arena, order, &(struct order){.index = NULL})});
}

static struct way *add_move(struct ways *w, const struct package *package, enum direction direction,
                            const struct package *dependent)
{
    const struct requirement *bounds =
        dependent ? package_requirement(w->d->plan->python, dependent, package->key) : NULL;
    vec_push(w->arena, &w->list,
             {.summary = text_format(w->arena, "move to %s %s", direction == DIRECTION_LATER ? "a later" : "an earlier",
                                     package->name),
              .package = text_copy(w->arena, str_of(package->key)),
              .direction = direction,
              .bounds = bounds ? text_copy(w->arena, str_of(requirement_bounds(w->d->arena, bounds))) : NULL});
    package_list unmet = {0};
    struct requirement asked = bounds_on(w->d->plan, package, &unmet);
    vec_last(w->list).is_pinned = !unmet.len && requirement_version(&asked, COMPARE_EQUAL);
    return &vec_last(w->list);
}

/* Nothing says which of the two is the older. One look at the provider's newest version mostly tells. */
static void add_pair(struct ways *w, const struct package *importer, const struct package *provider)
{
    add_move(w, provider, DIRECTION_LATER, importer)->only_if_last_helps = true;
    add_move(w, provider, DIRECTION_EARLIER, importer);
    if (!importer)
        return;
    add_move(w, importer, DIRECTION_LATER, NULL);
    add_move(w, provider, DIRECTION_LATER, importer);
    /* Far enough back, any package imports, and is of no use. */
    add_move(w, importer, DIRECTION_EARLIER, NULL)->most_series = IMPORTER_SERIES;
}

/* The search finds the nearest version that works, where such a command would take the newest. */
static bool takes_newest_of(struct arena *arena, const struct order *order, const struct package *package)
{
    struct requirement named;
    return package && !order->site && requirements_name(arena, order->requirements, package->key, &named) &&
           !requirement_version(&named, COMPARE_EQUAL);
}

/* From a known error message, whose remedy may be to install some requirements. */
static bool is_plain(struct arena *arena, const struct plan *plan, names arguments)
{
    struct requirement named;
    vec_each (argument, arguments)
        if (!requirement_parse(arena, *argument, &named) || !named.clauses.len ||
            !packages_named(plan->packages->python, named.key))
            return false;
    return arguments.len;
}

static void add_remedies(struct ways *w, const struct finding *finding, const struct package *importer)
{
    vec_each (fix, finding->fixes) {
        const struct installation *installation = fix->installation;
        if (is_plain(w->d->arena, w->d->plan, fix->installer_arguments))
            add_order(w, fix->summary, &(struct order){.requirements = fix->installer_arguments});
        if (!installation || installation->by_hand || takes_newest_of(w->d->arena, &installation->order, importer))
            continue;
        if (installation->narrower)
            add_order(w, fix->summary, &installation->narrower->order);
        add_order(w, fix->summary, &installation->order);
    }
}

/* No command was printed for this, as it takes other packages along. */
static void add_older_interface(struct ways *w, const struct interface *interface)
{
    struct arena *arena = w->d->arena;
    names below = names_of(arena, text_format(arena, "%s<%ld", interface->key, interface->major));
    add_order(w, text_format(arena, "hold %s below %ld", interface->title, interface->major),
              &(struct order){.requirements = below});
}

static void add_declared(struct ways *w)
{
    struct order order = {0};
    vec_each (unmet, w->d->run->log.stack.unmet)
        if (!unmet->requirement->url && !unmet->of_packager)
            vec_push(w->d->arena, &order.requirements, requirement_text(w->d->arena, unmet->requirement));
    if (order.requirements.len)
        add_order(w, "meet the declared requirements again", &order);
}

/* The error has no proved cause. One that no version could explain has no culprit either. */
static void add_suspects(struct ways *w, const struct finding *finding, const struct trial *trial)
{
    package_list culprits = trial_culprits(w->d->plan, trial);
    struct drift drift = trial_drift(w->d->plan, trial);
    if (culprits.len)
        add_declared(w);
    if (drift.kind)
        add_pair(w, drift.importer, drift.provider);
    else if (culprits.len && finding->code == CODE_PACKAGE_MISMATCH)
        add_move(w, culprits.items[0], DIRECTION_LATER, NULL);
}

/* Other versions of a package are built for other GPUs and drivers. The adviser knows those of the frameworks. */
static void add_other_builds(struct ways *w, const struct finding *finding)
{
    const struct package *package =
        finding->package ? packages_named(w->d->plan->packages->python, finding->package) : NULL;
    if (!package || w->list.len)
        return;
    if (finding->code == CODE_GPU_ARCH_UNSUPPORTED)
        add_move(w, package, DIRECTION_LATER, NULL)->only_if_last_helps = true;
    add_move(w, package, DIRECTION_EARLIER, NULL);
}

/* Only another index has what the package needs, and the user may decline that. An earlier version did without. */
static void add_earlier_importer(struct ways *w, const struct finding *finding)
{
    const struct installation *remedy = finding->fixes.len ? finding->fixes.items[0].installation : NULL;
    if (!remedy || !remedy->order.index || !finding->cause->build)
        return;
    struct way *way = add_move(w, finding->cause->module_missing.importer, DIRECTION_EARLIER, NULL);
    way->most_series = IMPORTER_SERIES;
    way->is_last_resort = true;
}

static void add_offer(struct ways *w, const char *project, const struct release_offer *offer)
{
    if (offer && !offer->needs.len && offer->fix.installation)
        add_order(w, text_format(w->d->arena, "install %s %s", project, offer->fix.summary),
                  &offer->fix.installation->order);
}

/* Many packages leave the choice of a framework's build to the user, and so do not declare it. */
static void add_framework(struct ways *w, const struct framework *framework)
{
    struct machine *machine = w->d->plan->machine;
    if (!framework || !framework->project || w->list.len)
        return;
    if (!hardware_has_gpu(hardware_of(machine, hardware_vendor(machine)))) {
        add_order(w, text_format(w->d->arena, "install %s", framework->project),
                  &(struct order){.requirements = names_of(w->d->arena, framework->project)});
        return;
    }
    struct recommendation best = recommendation_for(w->d->plan, framework);
    add_offer(w, framework->project, best.recommended);
    vec_each (offer, best.alternatives)
        add_offer(w, framework->project, offer);
}

way_list ways_for(struct arena *arena, const struct diagnosis *d, const struct finding *finding,
                  const struct trial *trial)
{
    struct ways w = {arena, d};
    struct mismatched_pair pair = finding_pair(finding);
    const struct cause *cause = finding->cause;
    bool grave = finding->severity == SEVERITY_ERROR;
    if (!d->plan->python)
        return w.list;
    if (grave && cause && cause->code == CODE_PACKAGE_MISMATCH && cause->package_mismatch.interface &&
        finding->fixes.len && finding->fixes.items[0].searches)
        add_older_interface(&w, cause->package_mismatch.interface);
    add_remedies(&w, finding, pair.provider && grave ? pair.importer : NULL);
    if (grave && cause && cause->code == CODE_MODULE_MISSING && cause->step && cause->step->at.file)
        add_framework(&w, framework_named(d->plan->machine, cause->module_missing.name));
    if (pair.provider && grave) {
        add_pair(&w, pair.importer, pair.provider);
        add_declared(&w);
    } else if (trial && (!cause || cause->code == CODE_IMPORT_FAILED)) {
        add_suspects(&w, finding, trial);
    } else if (grave && cause && cause->code == CODE_MODULE_MISSING && cause->module_missing.importer) {
        /* It came with another dependency once. A later version declares it, or does without. */
        if (!cause->module_missing.standard || !w.list.len)
            add_move(&w, cause->module_missing.importer, DIRECTION_LATER, NULL)->only_if_last_helps = true;
        add_earlier_importer(&w, finding);
    } else if (grave && (finding->code == CODE_GPU_ARCH_UNSUPPORTED || finding->code == CODE_DRIVER_TOO_OLD)) {
        add_other_builds(&w, finding);
    } else if (grave && finding->code == CODE_CUDNN_MISMATCH && cause->build && cause->build->package &&
               finding->fixes.len && finding->fixes.items[0].searches) {
        /* A library is too old for this build, and cannot move. */
        add_move(&w, cause->build->package, DIRECTION_EARLIER, NULL)->most_series = IMPORTER_SERIES;
    }
    /* A load that failed in silence was only guessed to be the cause. */
    if (trial && cause && cause->step && cause->step->blamed)
        add_suspects(&w, finding, trial);
    vec_each (way, w.list) {
        struct requirement named;
        if (pair.provider && requirements_name(d->arena, way->order.requirements, pair.provider->key, &named) &&
            !requirement_allows(d->arena, &named, pair.provider->version))
            way->moved_provider = text_copy(arena, str_of(pair.provider->key));
    }
    return w.list;
}
