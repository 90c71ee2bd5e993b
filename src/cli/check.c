/* `check`, and the two other views of the same run: `tree` and `why`. */
#include "cli/cli.h"

enum status command_check(struct session *s)
{
    verdict_list verdicts = {0};
    return session_check_all(s, s->options.words, &verdicts) ? session_finish(s, verdicts) : STATUS_UNABLE;
}

enum status command_tree(struct session *s)
{
    verdict_list verdicts = {0};
    if (!s->options.words.len)
        return session_refuse(s, "tree needs a module or a file, as in: whyload tree numpy");
    if (!session_check_all(s, s->options.words, &verdicts))
        return STATUS_UNABLE;
    if (s->printer.format == FORMAT_JSON)
        return session_finish(s, verdicts);
    report_tree(&s->printer, verdicts.items);
    return verdicts_ok(&s->printer, verdicts) ? STATUS_OK : STATUS_FOUND;
}

static bool mentions(const struct session *s, const struct verdict *verdict, const char *library)
{
    listed_objects objects = verdict_objects(s->arena, verdict);
    vec_each (object, objects)
        if (text_has(object->name, library))
            return true;
    return false;
}

enum status command_why(struct session *s)
{
    names words = s->options.words;
    verdict_list verdicts = {0};
    struct plan plan;
    if (!words.len)
        return session_refuse(s, "why needs a library, as in: whyload why libcudart.so.12 torch");
    names targets = {words.items + 1, words.len - 1, 0};
    if (!session_plan(s, targets, &plan))
        return STATUS_UNABLE;
    if (targets.len || !frameworks_gpu_modules(&plan).len)
        vec_push(s->arena, &verdicts, session_check(s, plan, targets));
    else if (!session_check_all(s, targets, &verdicts))
        return STATUS_UNABLE;
    const struct verdict *chosen = verdicts.items;
    for (size_t i = verdicts.len; i--;)
        chosen = mentions(s, &verdicts.items[i], path_name(words.items[0])) ? &verdicts.items[i] : chosen;
    return report_why(&s->printer, chosen, words.items[0]) ? STATUS_OK : STATUS_FOUND;
}
