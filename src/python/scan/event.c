/* Loads and failures, and what the code around each would make of it. */
#include "python/scan/frame.h"

struct doubt doubt_begin(struct scan *scan)
{
    struct doubt saved = {scan->context, scan->frame->doubt};
    scan->context.doubt = scan->context.doubt_nearby = scan->frame->doubt = true;
    scan->context.last_resort = false;
    return saved;
}

void doubt_end(struct scan *scan, struct doubt saved)
{
    scan->context = saved.context;
    scan->frame->doubt = saved.in_frame;
    if (scan->raising) {
        scan->frame->risks++;
        scan->frame->import_risks += scan->exception <= EXCEPTION_NO_MODULE;
    }
    scan->raising = false;
}

unsigned escaping(const struct scan *scan)
{
    const struct context *context = &scan->context;
    return context->doubt || context->deferred || context->guessed ? 0 : ALL_EXCEPTIONS & ~context->caught;
}

unsigned escaping_nearby(const struct scan *scan)
{
    return scan->context.doubt_nearby ? 0 : ALL_EXCEPTIONS & ~scan->context.caught_nearby;
}

static enum exception exception_of(const struct scan *scan, const struct event *event)
{
    if (event->kind == STEP_NO_MODULE)
        return python_at_least(scan->python, "3.6") ? EXCEPTION_NO_MODULE : EXCEPTION_IMPORT;
    return event->kind == STEP_EXTENSION ? EXCEPTION_IMPORT : EXCEPTION_OS;
}

/* One doubt leaves the answer open. A doubt within a guess is too remote to trouble anyone with. */
static enum reachability reachability_uncaught(const struct context *context)
{
    if (context->deferred || (context->guessed && context->doubt))
        return REACH_DEFERRED;
    return context->guessed || context->doubt ? REACH_MAYBE : REACH_FATAL;
}

static enum reachability reachability_here(const struct scan *scan, enum exception exception)
{
    enum reachability reachability = reachability_uncaught(&scan->context);
    return reachability != REACH_DEFERRED && scan->context.caught & 1u << exception ? REACH_CAUGHT : reachability;
}

struct event *event_record(struct scan *scan, struct event wanted)
{
    struct event *event = arena_new(scan->arena, struct event);
    *event = wanted;
    vec_push(scan->arena, &scan->events, event);
    scan->effects++;
    event->failed = event->kind == STEP_NO_MODULE;
    scan->hooks.event(scan->hooks.context, event);
    return event;
}

struct event *event_note(struct scan *scan, enum step_kind kind, const char *name)
{
    return event_record(scan, (struct event){.kind = kind,
                                             .name = name,
                                             .site = scan->site,
                                             .reachability = reachability_here(scan, EXCEPTION_OTHER)});
}

void event_set(struct scan *scan, enum step_kind kind, const char *name, const char *value)
{
    event_record(scan, (struct event){.kind = kind,
                                      .name = name,
                                      .value = value,
                                      .site = scan->site,
                                      .reachability = reachability_uncaught(&scan->context),
                                      .doubtful = scan->context.doubt});
}

static void add_effect(struct scan *scan, struct event *event)
{
    if (escaping_nearby(scan) & 1u << exception_of(scan, event))
        vec_push(scan->arena, &scan->site.module->effects, {.event = event});
}

/* A failure that nothing catches is not raised: the scan goes on, to find what lies behind it. */
static void throw_if_caught(struct scan *scan, struct event *event)
{
    enum exception exception = exception_of(scan, event);
    if (scan->context.caught & 1u << exception) {
        scan->raising = true;
        scan->exception = exception;
        scan->cause = event;
    }
}

struct event *event_attempt(struct scan *scan, struct event wanted)
{
    wanted.site = scan->site;
    wanted.reachability = reachability_here(scan, exception_of(scan, &wanted));
    wanted.doubtful = scan->context.doubt || scan->context.guessed;
    struct event *event = event_record(scan, wanted);
    if (scan->context.last_resort && event->kind == STEP_EXTENSION && event->reachability == REACH_MAYBE &&
        !scan->context.guessed)
        weigh_last_resort(scan, event);
    add_effect(scan, event);
    /* The module is wanted only as a fallback, so the cause is what it was to stand in for. */
    if (event->kind == STEP_NO_MODULE && event->reachability == REACH_FATAL && scan->fallback_for &&
        !scan->fallback_for->doubtful) {
        scan->fallback_for->reachability = REACH_FATAL;
        event->superseded = true;
    }
    if (event->crashes && event->reachability == REACH_CAUGHT)
        event->reachability = reachability_uncaught(&scan->context);
    else if (event->failed)
        throw_if_caught(scan, event);
    return event;
}

struct event *scan_open_library(struct scan *scan, const char *name, bool global, bool caught)
{
    struct event wanted = {.kind = STEP_LIBRARY, .name = name, .global = global};
    if (!caught)
        return event_attempt(scan, wanted);
    wanted.site = scan->site;
    wanted.reachability = scan->context.deferred || scan->context.guessed ? REACH_DEFERRED : REACH_CAUGHT;
    return event_record(scan, wanted);
}

void scan_fail(struct scan *scan, struct event *event)
{
    event->reachability = reachability_here(scan, EXCEPTION_OS);
    add_effect(scan, event);
    throw_if_caught(scan, event);
}

void event_replay(struct scan *scan, struct module *module, unsigned escapes)
{
    /* Code often turns an OSError into an ImportError, and steps do not record that. */
    if (!(escapes & 1u << EXCEPTION_IMPORT))
        escapes &= ~(1u << EXCEPTION_OS);
    escapes &= ~module->escapes;
    if (!escapes || scan->depth >= SCAN_DEPTH_LIMIT)
        return;
    module->escapes |= escapes;
    scan->depth++;
    vec_each (effect, module->effects) {
        if (effect->module) {
            event_replay(scan, effect->module, module->escapes & effect->escapes);
        } else if (effect->event->reachability != REACH_FATAL &&
                   (effect->event->crashes || escapes & 1u << exception_of(scan, effect->event))) {
            struct event again = *effect->event;
            again.reachability = REACH_FATAL;
            effect->event = event_record(scan, again);
        }
    }
    scan->depth--;
}

uint32_t origin_new(struct scan *scan, struct value_origin origin)
{
    vec_push(scan->arena, &scan->origins, origin);
    return (uint32_t)scan->origins.len;
}

/* A value from a digest's scope has the numbering of an earlier scan. */
const struct value_origin *origin_at(const struct scan *scan, uint32_t origin)
{
    return origin && origin <= scan->origins.len ? &scan->origins.items[origin - 1] : NULL;
}

static void refuse_version(struct scan *scan, const struct value_origin *origin)
{
    scan->site.module->lacks_something = true;
    event_record(scan, (struct event){.kind = STEP_REFUSAL,
                                      .name = origin->package ? origin->package : origin->module,
                                      .module_name = origin->module,
                                      .site = scan->site});
}

/* A `raise` in a handler, or later in a module that caught a failure, is put down to that failure. */
void event_raise(struct scan *scan, enum exception exception)
{
    enum reachability reachability = reachability_here(scan, exception);
    struct event *cause = scan->handling;
    const struct value_origin *tested = cause ? NULL : origin_at(scan, scan->context.tested);
    struct event *earlier = tested ? NULL : scan->site.module->caught;
    scan->raised_at = scan->site.line;
    if (scan->test && scan->context.tested == scan->test->origin && !(scan->context.caught & 1u << exception))
        scan->test->raises = true;
    if (tested && tested->event && (!tested->event->doubtful || reachability != REACH_FATAL) &&
        (reachability == REACH_FATAL || !scan->frame->doubt))
        cause = tested->event;
    if (!cause && reachability == REACH_FATAL && earlier &&
        (scan->frame->module == scan->site.module || earlier->site.file == scan->site.file))
        cause = earlier;
    /* Code that is given None for a library, and raises at once, may have its error caught and raised again. */
    if (!cause && earlier && earlier->kind == STEP_SOUGHT && scan->last_search == scan->events.len &&
        !scan->frame->doubt)
        cause = earlier;
    if (cause && reachability < cause->reachability)
        cause->reachability = reachability;
    if (!cause && tested && !tested->event && escaping(scan) == ALL_EXCEPTIONS)
        refuse_version(scan, tested);
    else if (!cause && reachability == REACH_FATAL && !scan->frame->module->in_stdlib)
        event_note(scan, STEP_RAISE, NULL);
    scan->raising = reachability != REACH_FATAL;
    scan->exception = exception;
    scan->cause = cause;
}

void event_raise_for(struct scan *scan, enum exception exception, struct event *cause)
{
    struct event *outer = scan->handling;
    scan->handling = cause;
    event_raise(scan, exception);
    scan->handling = outer;
}
