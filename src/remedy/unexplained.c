/* Remedies for what has no named cause. */
#include "remedy/offers.h"

void remedy_undecided(const struct remedy *r, struct finding *finding, const struct open_question *cause)
{
    if (cause->script && !text_ends(cause->script, ".ipynb"))
        offer(r, finding, "run it under watch",
              text_format(r->arena, "whyload run -- %s %s", shell_word(r->plan, r->plan->python->executable),
                          shell_word(r->plan, cause->script)));
    else if (r->fix_command && !cause->script && !r->plan->replays.len)
        offer(r, finding, "try the real import, which changes nothing",
              text_format(r->arena, "whyload test%s", r->arguments));
}

void remedy_import_failed(const struct remedy *r, struct finding *finding, const struct failed_task *cause)
{
    if (cause->ending == ENDED_BETWEEN_PACKAGES)
        offer_search(r, finding);
    offer(r, finding,
          cause->ending == ENDED_BY_HANG      ? "if the disk is slow, allow more time with --timeout"
          : cause->ending == ENDED_BY_SYNTAX  ? "correct the script, or give it to the Python that it was written for"
          : cause->ending == ENDED_BY_WARNING ? "if you use that part, install a build of the package that has it"
          : cause->ending == ENDED_BY_DIRECTORY
              ? "install what belongs in that directory, or another version of the package"
          : cause->ending == ENDED_BY_INSTRUCTION
              ? "use a build that does not need this processor's missing instructions (AVX)"
              : "its libraries load, so report this to the package's authors",
          NULL);
}

void remedy_harmless(const struct remedy *r, struct finding *finding, const struct nothing *cause)
{
}

/* An installer reports these two, and their fixes are worded where its output is read. */
void remedy_wheel_missing(const struct remedy *r, struct finding *finding, const struct nothing *cause)
{
}

void remedy_build_failed(const struct remedy *r, struct finding *finding, const struct nothing *cause)
{
}
