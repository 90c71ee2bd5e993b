#include "python/pins.h"

#include <stdlib.h>

const char *stored_encode(struct arena *arena, const char *text)
{
    struct buffer encoded = {.arena = arena};
    for (; text && *text; text++) {
        if (*text >= ' ' && *text <= '~' && !strchr("%\"'\\", *text))
            buffer_put(&encoded, *text);
        else
            buffer_format(&encoded, "%%%02X", (unsigned char)*text);
    }
    return buffer_text(&encoded);
}

/* NULL for an empty string too. */
const char *stored_text(struct arena *arena, struct json_object *string)
{
    struct buffer text = {.arena = arena};
    for (const char *at = json_text(arena, string); at && *at; at++) {
        bool escape = *at == '%' && at[1] && at[2];
        buffer_put(&text, (char)(escape ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at));
        at += escape ? 2 : 0;
    }
    return text.len ? buffer_text(&text) : NULL;
}

names stored_texts(struct arena *arena, struct json_object *array)
{
    names texts = {0};
    for (size_t i = 0; i < json_count(array); i++) {
        const char *text = stored_text(arena, json_object_array_get_idx(array, i));
        if (text)
            vec_push(arena, &texts, text);
    }
    return texts;
}

struct json_object *stored_array(struct arena *arena, names texts)
{
    struct json_object *array = json_object_new_array();
    vec_each (text, texts)
        json_object_array_add(array, json_object_new_string(stored_encode(arena, *text)));
    return array;
}

static void judge_pin(const struct python *python, struct pin *pin)
{
    struct fs *fs = python->fs;
    pin->foreign = !pin->prefix || !text_eq(fs_real(fs, pin->prefix), fs_real(fs, python->prefix));
    if (pin->foreign)
        pin->aside =
            text_format(fs->arena, "it belongs to the Python in %s", pin->prefix ? pin->prefix : "another folder");
    else if (pin->package && !fs_exists(fs, pin->package))
        pin->aside = text_format(fs->arena, "it was made for %s, which is no longer installed",
                                 text_replace(fs->arena, path_name(pin->package), ".dist-info", ""));
}

static void read_pins(const struct python *python, const char *path, pin_list *pins)
{
    struct arena *arena = python->fs->arena;
    struct str rest = str_after(fs_text(python->fs, path), "\nSTORED = ");
    struct json_object *stored = json_read(str_cut(&rest, '\n')), *list = json_member(stored, "pins");
    bool known = json_object_get_int(json_member(stored, "format")) == PINS_FORMAT;
    for (size_t i = 0; known && i < json_count(list); i++) {
        struct json_object *entry = json_object_array_get_idx(list, i);
        struct pin pin = {.prefix = stored_text(arena, json_member(entry, "prefix")),
                          .package = stored_text(arena, json_member(entry, "package")),
                          .triggers = stored_texts(arena, json_member(entry, "triggers")),
                          .libraries = stored_texts(arena, json_member(entry, "libraries")),
                          .folders = stored_texts(arena, json_member(entry, "folders")),
                          .cuda_data = stored_text(arena, json_member(entry, "cuda_data"))};
        judge_pin(python, &pin);
        vec_push(arena, pins, pin);
    }
    json_object_put(stored);
}

pin_list pins_installed(const struct python *python)
{
    pin_list pins = {0};
    /* Python imports the module once, from the first folder that has it. */
    if (python->pin_folders.len)
        read_pins(python, path_join(python->fs->arena, python->pin_folders.items[0], PINS_MODULE ".py"), &pins);
    return pins;
}

const char *pins_folder(const struct python *python)
{
    struct fs *fs = python->fs;
    if (python->user_site && fs_exists(fs, path_join(fs->arena, python->user_site, PINS_MODULE ".py")))
        return python->user_site;
    vec_each (folder, python->site_folders)
        if (!text_eq(*folder, python->user_site) && !text_starts(*folder, "/usr/lib") && fs_may_write(fs, *folder))
            return *folder;
    return python->user_site;
}

const char *pins_literal(struct arena *arena, pin_list pins)
{
    struct json_object *stored = json_object_new_object(), *list = json_object_new_array();
    json_object_object_add(stored, "format", json_object_new_int(PINS_FORMAT));
    json_object_object_add(stored, "pins", list);
    vec_each (pin, pins) {
        struct json_object *entry = json_object_new_object();
        json_object_array_add(list, entry);
        json_object_object_add(entry, "prefix", json_object_new_string(stored_encode(arena, pin->prefix)));
        json_object_object_add(entry, "package", json_object_new_string(stored_encode(arena, pin->package)));
        json_object_object_add(entry, "triggers", stored_array(arena, pin->triggers));
        json_object_object_add(entry, "libraries", stored_array(arena, pin->libraries));
        json_object_object_add(entry, "folders", stored_array(arena, pin->folders));
        json_object_object_add(entry, "cuda_data", json_object_new_string(stored_encode(arena, pin->cuda_data)));
    }
    const char *text = json_object_to_json_string_ext(stored, JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);
    text = text_copy(arena, str_of(text));
    json_object_put(stored);
    return text;
}
