/* What `whyload test` does with a package beyond importing it. */
#include "packages/query.h"

test_list build_tests(const struct run *run, const struct build *build)
{
    test_list tests = {0};
    struct query q = query_start(run->arena, &run->plan, build, run);
    node_list entries = node_items(node_get(build->framework->file, "tests"));
    vec_each (entry, entries) {
        const char *needs = node_text(entry, "needs");
        struct package_test test = {node_text(entry, "name"), node_text(entry, "run"),
                                    text_eq(needs, "mps")       ? NEEDS_MPS
                                    : text_eq(needs, "nothing") ? NEEDS_NOTHING
                                    : text_eq(needs, "compile") ? NEEDS_COMPILERS
                                                                : NEEDS_GPU};
        if ((test.needs != NEEDS_GPU || !build->switched_off) && query_applies(&q, entry))
            vec_push(run->arena, &tests, test);
    }
    return tests;
}

names frameworks_test_variables(struct machine *machine, bool settings)
{
    const char *key = settings ? "test_variables" : "caches";
    framework_list frameworks = registry_with(machine, key);
    names all = {0};
    vec_each (framework, frameworks)
        names_extend(machine->arena, &all, node_texts(machine->arena, node_get((*framework)->file, key)));
    return all;
}

bool framework_warns(const struct framework *framework, const char *line)
{
    node_list patterns = node_items(node_get(framework->file, "import_warnings"));
    vec_each (pattern, patterns)
        if (text_matches(line, pattern->text))
            return true;
    return false;
}
