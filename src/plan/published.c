#include "plan/published.h"

#include "plan/advice.h"
#include "plan/bounds.h"
#include "plan/search.h"

/* Each try is one request to the authors' site. */
enum { VERSIONS_TRIED = 3, HOSTS_TRIED = 6 };

/* One version of the framework, as a package file's placeholders see it. */
struct host {
    const char *requirement; /* NULL for the one that is installed, or if there is none */
    names bindings;
};

typedef VEC(struct host) host_list;

const struct framework *published_host(const struct plan *plan, const struct framework *framework)
{
    const struct source_build *source = package_source(plan, framework, (names){0});
    names requires = source ? source->requires : (names){0};
    vec_each (text, requires) {
        const char *key = requirement_key(plan->machine->arena, *text);
        const struct framework *host = key ? framework_of_project(plan->machine, key) : NULL;
        if (host && host->project)
            return host;
    }
    return NULL;
}

/* The part of an address that all builds share, and that the user is asked about: it ends before any version. */
static const char *site_of(struct arena *arena, const char *address)
{
    const char *host = strstr(address, "://"), *end = host ? strchr(host + strlen("://"), '/') : NULL;
    for (const char *next; end && (next = strchr(end + 1, '/')) && strcspn(end, "0123456789") > (size_t)(next - end);)
        end = next;
    return end ? text_copy(arena, (struct str){address, (size_t)(end - address)}) : address;
}

struct order published_order(struct arena *arena, const char *key, const struct published_wheel *wheel)
{
    const char *page = wheel->index ? wheel->index : wheel->find_links;
    return (struct order){.requirements =
                              names_of(arena, wheel->url ? text_format(arena, "%s @ %s", key, wheel->url) : key),
                          .index = wheel->index ? wheel->index : index_of_links(arena, wheel->find_links),
                          .site = site_of(arena, page ? page : wheel->url)};
}

/* manylinux_2_28 is the first whose compilers can use the C++11 string ABI, and frameworks changed over with it. */
static struct host host_of(struct arena *arena, const struct adviser *a, const struct build_option *option)
{
    const char *module = a->framework->module, *glibc = row_get(option->release, "glibc");
    return (struct host){
        text_format(arena, "%s==%s", a->framework->project, option->version),
        names_words(
            arena, text_format(
                       arena, "package.%s.version=%s package.%s.toolkit=%s package.%s.vendor=%s package.%s.cxx11abi=%s",
                       module, option->version, module, option->toolkit, module, text_lower(arena, a->vendor->name),
                       module, glibc && version_compare(glibc, "2.28") >= 0 ? "TRUE" : "FALSE"))};
}

/* The installed one first. Then the last of each series that runs here from the configured index, newest first. */
static host_list hosts_for(struct search *s, const struct framework *framework)
{
    struct requirement asked = {0};
    host_list hosts = {0};
    const struct package *installed = framework ? packages_named(s->plan->packages->python, framework->project) : NULL;
    if (framework && !requirements_name(s->arena, s->wanted.requirements, framework->project, &asked))
        asked = (struct requirement){0};
    if (!framework || (installed && requirement_allows(s->arena, &asked, installed->version)))
        vec_push(s->arena, &hosts, {0});
    if (!framework || names_has(&s->planner->wanted.keep, framework->project))
        return hosts;
    const struct vendor *vendor = hardware_vendor(s->plan->machine);
    struct adviser a = adviser_for(s->plan, framework, vendor, NULL);
    build_options options = advice_options(&a);
    const char *series = hosts.len ? version_head(s->arena, installed->version, 2) : NULL, *last = NULL;
    for (size_t i = options.len; i-- && hosts.len < HOSTS_TRIED;) {
        const struct build_option *option = &options.items[i];
        const char *own = version_head(s->arena, option->version, 2);
        if (option->obstacle || option->own_index || text_eq(own, series) || text_eq(own, last) ||
            !requirement_allows(s->arena, &asked, option->version))
            continue;
        vec_push(s->arena, &hosts, host_of(s->arena, &a, option));
        last = own;
    }
    return hosts;
}

/* Newest first. A page of links lists its versions itself, and so is also asked with none. */
static names versions_to_try(struct search *s, const struct requirement *asked)
{
    const char *exact = requirement_version(asked, COMPARE_EQUAL);
    if (exact && !text_has(exact, "*"))
        return names_of(s->arena, exact);
    names all = installer_source_versions(s->planner->session, asked->key), chosen = {0};
    for (size_t i = all.len; i-- && chosen.len < VERSIONS_TRIED;)
        if (requirement_allows(s->arena, asked, all.items[i]))
            vec_push(s->arena, &chosen, all.items[i]);
    return chosen.len ? chosen : names_of(s->arena, "");
}

struct lookup {
    struct search *s;
    const struct framework *host;
    const char *key;
    struct map tried;
    bool over;
};

static bool may_contact(struct lookup *l, const struct order *order)
{
    struct planner *planner = l->s->planner;
    if (!installer_needs_consent(planner->session, &(struct order){.site = order->site}).len)
        return true;
    if (planner->judge.consent(planner->judge.context, order->site,
                               text_format(l->s->arena, "look for the authors' build of %s", l->key))) {
        installer_allow(planner->session, order->site);
        return true;
    }
    planner->unpublished.unasked = order->site;
    return false;
}

/* Gives the user's order with that build in it, if the installer can resolve that. */
static bool resolves(struct lookup *l, const struct host *host, const struct published_wheel *wheel,
                     struct order *whole)
{
    struct search *s = l->s;
    struct order order = published_order(s->arena, l->key, wheel);
    if (!map_add(s->arena, &l->tried,
                 text_format(s->arena, "%s %s", order.requirements.items[0], order.index ? order.index : "")))
        return false;
    if ((l->over = !may_contact(l, &order)))
        return false;
    if (host->requirement)
        vec_push(s->arena, &order.requirements, host->requirement);
    else if (l->host)
        vec_push(s->arena, &order.keep, l->host->project);
    *whole = orders_joined(s->arena, &order, &s->wanted);
    whole->hold = s->wanted.hold;
    s->planner->judge.progress(s->planner->judge.context,
                               text_format(s->arena, "looking for a build of %s at %s", l->key, order.site));
    struct resolution resolution = installer_resolve(s->planner->session, whole);
    if ((l->over = resolution.failure >= INSTALL_UNREACHABLE))
        search_obstruct(s, order.site, resolution.obstacle);
    return !resolution.failure;
}

static bool find_for_host(struct lookup *l, const struct host *host, names versions, struct order *whole)
{
    struct search *s = l->s;
    vec_each (version, versions) {
        names bindings = names_of(s->arena, text_format(s->arena, "version=%s", *version));
        names_extend(s->arena, &bindings, host->bindings);
        published_wheels wheels = package_wheels(s->plan, s->planner->unpublished.framework, bindings);
        vec_each (wheel, wheels)
            if (!l->over && resolves(l, host, wheel, whole))
                return true;
    }
    return false;
}

bool want_published(struct search *s, const char *key)
{
    struct unpublished *found = &s->planner->unpublished;
    struct requirement asked;
    if (!requirements_name(s->arena, s->wanted.requirements, key, &asked))
        requirement_parse(s->arena, key, &asked);
    *found = (struct unpublished){framework_of_project(s->plan->machine, key), requirement_text(s->arena, &asked)};
    if (!found->framework || s->wanted.index)
        return false;
    struct lookup l = {s, published_host(s->plan, found->framework), key};
    host_list hosts = hosts_for(s, l.host);
    names versions = versions_to_try(s, &asked);
    struct order whole;
    vec_each (host, hosts) {
        if (!find_for_host(&l, host, versions, &whole))
            continue;
        /* A framework that is installed moves only if the user names it. */
        if (host->requirement && !hosts.items[0].requirement && !names_has(&s->planner->requested, l.host->project)) {
            found->other_host = host->requirement;
            return false;
        }
        s->wanted = whole;
        return true;
    }
    return false;
}
