/* The pins that `whyload fix` leaves in an environment, as they are stored. docs/fixes.md gives the format. */
#ifndef WHYLOAD_PYTHON_PINS_H
#define WHYLOAD_PYTHON_PINS_H

#include "base/json.h"
#include "python/interpreter.h"

#define PINS_MODULE "_whyload_pins"
#define PINS_STARTER "00-whyload.pth"

enum { PINS_FORMAT = 1 };

struct pin_link {
    const char *name, *target;
};

struct pin {
    const char *prefix;         /* sys.prefix of the interpreter that it belongs to */
    const char *package;        /* the record of the release that it was made for, or NULL */
    names triggers;             /* it fires just before the first of these is imported; with none, at start-up */
    names libraries;            /* loaded in this order */
    names folders;              /* added as DLL directories, on Windows */
    const char *cuda_data;      /* for --xla_gpu_cuda_data_dir, or NULL */
    VEC(struct pin_link) links; /* to make below `cuda_data`; not stored */
    const char *aside;          /* why it does not apply here; NULL if it does */
    bool foreign;               /* the reason is that it is another interpreter's */
};

typedef VEC(struct pin) pin_list;

pin_list pins_installed(const struct python *python);
/* Where this user's pins go: the environment, or else the user's site folder. NULL if there is no such place. */
const char *pins_folder(const struct python *python);
/* One line that is both JSON and a Python literal. */
const char *pins_literal(struct arena *arena, pin_list pins);

/* Stored text is percent-encoded, so that any bytes are plain ASCII in both languages. */
const char *stored_encode(struct arena *arena, const char *text);
const char *stored_text(struct arena *arena, struct json_object *string);
names stored_texts(struct arena *arena, struct json_object *array);
struct json_object *stored_array(struct arena *arena, names texts);

#endif
