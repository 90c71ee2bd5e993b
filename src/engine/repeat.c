/* The arguments with which a printed command repeats this check. */
#include "base/quote.h"
#include "engine/engine.h"
#include "launch/privacy.h"

names repeat_words(struct arena *arena, struct machine_choice choice, struct request request)
{
    const char *settings[][2] = {{"--python", choice.python},
                                 {"--env-from", choice.env_from},
                                 {"--cwd", choice.cwd},
                                 {"--driver", choice.driver}};
    names words = {0};
    names_extend(arena, &words, choice.job ? names_of(arena, choice.job) : request.targets);
    for (size_t i = 0; i < countof(settings); i++) {
        if (!settings[i][1] || (choice.root && text_among(settings[i][0], "--env-from --cwd")))
            continue;
        vec_push(arena, &words, settings[i][0]);
        vec_push(arena, &words, settings[i][1]);
    }
    vec_each (gpu, choice.gpus) {
        vec_push(arena, &words, "--gpu");
        vec_push(arena, &words, *gpu);
    }
    vec_each (like, choice.likes) {
        vec_push(arena, &words, "--like");
        vec_push(arena, &words, *like);
    }
    if (request.compile)
        vec_push(arena, &words, "--compile");
    vec_each (ignored, request.ignored) {
        vec_push(arena, &words, "--ignore");
        vec_push(arena, &words, *ignored);
    }
    for (size_t i = 0; i < choice.assignments.len && !choice.root; i++) {
        struct str value = str_of(choice.assignments.items[i]);
        if (!variable_may_be_shown(text_copy(arena, str_cut(&value, '='))))
            continue;
        vec_push(arena, &words, "--env");
        vec_push(arena, &words, choice.assignments.items[i]);
    }
    return words;
}

const char *repeat_arguments(struct fs *fs, struct machine_choice choice, struct request request)
{
    struct arena *arena = fs->arena;
    names words = repeat_words(arena, choice, request);
    struct buffer text = {.arena = arena};
    vec_each (word, words)
        buffer_format(&text, " %s", quote_word(arena, fs->windows ? SHELL_POWERSHELL : SHELL_POSIX, *word));
    return buffer_text(&text);
}
