/* The values of a signature's texts that are about NVIDIA's products. */
#include "base/version.h"
#include "explain/nvidia/libraries.h"

static const char *get_product(const struct topic *topic)
{
    const char *name = topic_value(topic, str_of("lib"));
    return name ? library_identify(topic->machine, name).product : NULL;
}

static const char *get_meaning(const struct topic *topic)
{
    return libraries_meaning(topic->machine, topic_libraries(topic));
}

static const char *get_wheel(const struct topic *topic)
{
    const char *name = topic_value(topic, str_of("lib"));
    return name ? library_wheel(topic->machine, name) : NULL;
}

/* The driver reports CUDA 11.4 as 11040. */
static const char *get_cuda(const struct topic *topic)
{
    const char *number = topic_slot(topic, SLOT_NUMBER);
    long packed = number ? version_field(number, 0) : 0;
    return packed >= 1000 ? text_format(topic->machine->arena, "%ld.%ld", packed / 1000, packed % 1000 / 10) : NULL;
}

/* cuDNN reports 7.6.5 as 7605, and 9.1.0 as 90100. */
static const char *unpack_cudnn(struct arena *arena, const char *version)
{
    long packed = version && version_fields(version) == 1 ? version_field(version, 0) : 0;
    long major = packed >= 10000 ? 10000 : 1000;
    return packed < 1000 ? version
                         : text_format(arena, "%ld.%ld.%ld", packed / major, packed % major / 100, packed % 100);
}

static const char *get_cudnn(const struct topic *topic)
{
    return unpack_cudnn(topic->machine->arena, topic_slot(topic, SLOT_VERSION));
}

static const char *get_cudnn_wanted(const struct topic *topic)
{
    return unpack_cudnn(topic->machine->arena, topic_slot(topic, SLOT_WANTED));
}

/* The driver's functions are `cu` and a capital; cuFile is the one library that names its own so. */
static const char *get_symbol_owner(const struct topic *topic)
{
    const char *symbol = topic_slot(topic, SLOT_SYMBOL);
    return symbol && text_matches(symbol, "cu[A-Z]*") && !text_starts(symbol, "cuFile") ? "driver" : NULL;
}

const char *vendor_topic_value(const struct topic *topic, struct str name)
{
    static const struct {
        const char *name;
        const char *(*get)(const struct topic *);
    } derived[] = {
        {"product", get_product},
        {"meaning", get_meaning},
        {"wheel", get_wheel},
        {"cuda", get_cuda},
        {"cudnn", get_cudnn},
        {"cudnn_wanted", get_cudnn_wanted},
        {"symbol_owner", get_symbol_owner},
    };
    for (size_t i = 0; i < countof(derived); i++)
        if (str_is(name, derived[i].name))
            return derived[i].get(topic);
    return NULL;
}
