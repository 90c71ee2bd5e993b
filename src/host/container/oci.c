/* From `docker save`'s manifest.json, or the OCI's index.json, to one image's settings and layers. */
#include "base/json.h"
#include "base/unpack.h"
#include "host/container/container.h"
#include "host/fs.h"
#include "host/thread.h"

enum { LAYER_LIMIT = 512, LOOK_LIMIT = 1024, JSON_LIMIT = 4 << 20 };

#if defined(__aarch64__)
#define OWN_PROCESSOR "arm64"
#elif defined(__powerpc64__)
#define OWN_PROCESSOR "ppc64le"
#else
#define OWN_PROCESSOR "amd64"
#endif

struct variant {
    names tags, layers;
    const char *settings, *processor;
};

struct store {
    struct arena *arena;
    struct fs *fs;
    VEC(struct variant) variants;
    size_t looks;
    struct buffer room;
    bool damaged; /* a document differs from its digest */
};

struct layer {
    struct extent data;
    const char *digest; /* of the bytes as they are stored, or NULL */
    bool sound;
};

struct verification {
    struct layer *layers;
    size_t count;
    struct meter *meter;
};

bool oci_is_store(const struct source *store)
{
    struct file_status status;
    return !store->status(store, "/oci-layout", &status) ||
           (!store->status(store, "/manifest.json", &status) && store->status(store, "/etc", &status));
}

/* A blob's name is its digest, and so is that of the settings in Docker's older form. */
static const char *digest_in(struct arena *arena, const char *path)
{
    struct str name = str_of(path_name(path)), stem = str_cut(&name, '.');
    const char *algorithm = path_name(path_directory(arena, path));
    if (text_among(algorithm, "sha256 sha512"))
        return text_format(arena, "%s:%s", algorithm, path_name(path));
    return stem.len == 64 && str_is(name, "json") ? text_format(arena, "sha256:%.*s", STR_ARG(stem)) : NULL;
}

/* Indexes can name each other, so there is an end to looking. */
static struct json_object *document(struct store *store, const char *path)
{
    struct file *file = path && ++store->looks <= LOOK_LIMIT ? fs_find(store->fs, path, NULL) : NULL;
    struct str text;
    if (!file || fs_status(store->fs, file)->size > JSON_LIMIT || fs_read(store->fs, path, &store->room, &text))
        return NULL;
    store->damaged |= !digest_fits_text(digest_in(store->arena, path), text);
    return json_read(text);
}

static const char *blob_of(struct arena *arena, struct json_object *descriptor)
{
    const char *digest = json_field(arena, descriptor, "digest");
    return text_format(arena, "/blobs/%s", digest ? text_replace(arena, digest, ":", "/") : "");
}

/* An attestation has the shape of an image, and "unknown" for its system. */
static void add_variant(struct store *store, struct variant variant)
{
    struct json_object *settings = document(store, variant.settings);
    const char *system = json_field(store->arena, settings, "os");
    variant.processor = json_field(store->arena, settings, "architecture");
    bool usable = settings && !text_among(system, "unknown windows") && json_member(settings, "rootfs");
    json_object_put(settings);
    vec_each (known, store->variants) {
        if (usable && text_eq(known->settings, variant.settings)) {
            names_extend(store->arena, &known->tags, variant.tags);
            return;
        }
    }
    if (usable)
        vec_push(store->arena, &store->variants, variant);
}

static void read_docker_list(struct store *store)
{
    struct json_object *list = document(store, "/manifest.json");
    for (size_t i = 0; i < json_count(list); i++) {
        struct json_object *entry = json_object_array_get_idx(list, i);
        add_variant(store, (struct variant){json_texts(store->arena, json_member(entry, "RepoTags")),
                                            json_texts(store->arena, json_member(entry, "Layers")),
                                            json_field(store->arena, entry, "Config")});
    }
    json_object_put(list);
}

/* A saved index often lists platforms whose blobs were left behind. */
static void read_index(struct store *store, const char *path, const char *tag, unsigned depth)
{
    struct json_object *index = depth ? document(store, path) : NULL, *below = json_member(index, "manifests"),
                       *layers = json_member(index, "layers");
    struct variant variant = {.tags = tag ? names_of(store->arena, tag) : (names){0},
                              .settings = blob_of(store->arena, json_member(index, "config"))};
    for (size_t i = 0; i < json_count(below) && store->looks < LOOK_LIMIT; i++) {
        struct json_object *entry = json_object_array_get_idx(below, i);
        const char *own =
            json_field(store->arena, json_member(entry, "annotations"), "org.opencontainers.image.ref.name");
        read_index(store, blob_of(store->arena, entry), tag ? tag : own, depth - 1);
    }
    for (size_t i = 0; i < json_count(layers) && i <= LAYER_LIMIT; i++)
        vec_push(store->arena, &variant.layers, blob_of(store->arena, json_object_array_get_idx(layers, i)));
    if (variant.layers.len && fs_exists(store->fs, variant.layers.items[0]))
        add_variant(store, variant);
    json_object_put(index);
}

/* app:1.0 is also called app and 1.0, whatever registry stands before it. */
static bool is_called(struct arena *arena, const struct variant *variant, const char *choice)
{
    bool called = text_eq(variant->processor, choice);
    vec_each (tag, variant->tags) {
        struct str version = str_of(path_name(*tag)), name = str_cut(&version, ':');
        called |= text_eq(*tag, choice) || text_ends(*tag, text_format(arena, "/%s", choice)) || str_is(name, choice) ||
                  str_is(version, choice);
    }
    return called;
}

static const struct variant *choose(struct store *store, const char *choice, const char **problem)
{
    const struct variant *any = NULL, *native = NULL;
    size_t anys = 0, natives = 0;
    names offered = {0};
    vec_each (variant, store->variants) {
        names_add_once(store->arena, &offered, variant->tags.len ? variant->tags.items[0] : OWN_PROCESSOR);
        if (variant->processor && !text_eq(variant->processor, store->variants.items[0].processor))
            names_add_once(store->arena, &offered, variant->processor);
        if (choice && !is_called(store->arena, variant, choice))
            continue;
        any = variant;
        anys++;
        native = text_eq(variant->processor, OWN_PROCESSOR) ? variant : native;
        natives += native == variant;
    }
    *problem = !offered.len ? "the image is damaged, or holds no image for Linux"
                            : text_format(store->arena, "the file holds several images, %s; choose one as FILE:NAME",
                                          text_list(store->arena, offered, 8));
    return anys == 1 ? any : natives == 1 ? native : NULL;
}

/* Gives the digests of the layers once they are unpacked. */
static names read_settings(struct container *container, struct store *store, const struct variant *variant)
{
    store->looks = 0;
    struct json_object *whole = document(store, variant->settings), *settings = json_member(whole, "config");
    container->kind = CONTAINER_OCI;
    container->variables = json_texts(store->arena, json_member(settings, "Env"));
    container->entrypoint = json_texts(store->arena, json_member(settings, "Entrypoint"));
    container->command = json_texts(store->arena, json_member(settings, "Cmd"));
    container->directory = json_field(store->arena, settings, "WorkingDir");
    container->user = json_field(store->arena, settings, "User");
    names digests = json_texts(store->arena, json_member(json_member(whole, "rootfs"), "diff_ids"));
    json_object_put(whole);
    return digests;
}

static bool find_layer(struct container *container, struct store *store, const char *directory, const char *path,
                       struct extent *layer)
{
    const struct file *file = fs_find(store->fs, path, NULL);
    if (!file || file->status.kind != FILE_REGULAR ||
        (directory && handle_open(text_format(store->arena, "%s%s", directory, file->path), layer)))
        return members_fail(container->files, "the image is damaged: one of its layers is missing");
    if (directory)
        vec_push(store->arena, &container->files->held, layer->file);
    else
        *layer = members_find(container->outer, str_of(file->path))->data;
    return true;
}

/* Docker's older form gives no digest of a compressed layer, and then the compressor's own checksum must do. */
static const char *digest_of(struct arena *arena, const char *path, struct extent data, const char *unpacked)
{
    char start[8] = {0};
    const char *named = digest_in(arena, path);
    bool packed = data.size >= sizeof start && handle_read(data.file, data.offset, start, sizeof start) &&
                  unpack_is_packed((struct str){start, sizeof start});
    return named || packed ? named : unpacked;
}

static void verify_layer(void *context, size_t index)
{
    struct verification *all = context;
    struct layer *layer = &all->layers[index];
    layer->sound = digest_fits_file(layer->digest, layer->data, all->meter);
}

static void verify_layers(void *context)
{
    struct arena scratch = {0};
    thread_share(&scratch, thread_capacity(), ((struct verification *)context)->count, verify_layer, context);
    arena_release(&scratch);
}

/* The digests are worked out while the layers are unpacked. */
static bool read_layers(struct members *files, struct verification all)
{
    all.meter->monitor = monitor_new(files->arena);
    struct thread *verifier = thread_capacity() > 1 ? thread_start(files->arena, verify_layers, &all) : NULL;
    for (size_t i = 0; i < all.count && !files->problem; i++) {
        files->top.layer = ++files->layer;
        tar_read(files, all.layers[i].data, all.meter);
    }
    if (verifier)
        thread_join(verifier);
    else if (!files->problem)
        verify_layers(&all);
    for (size_t i = 0; i < all.count && !files->problem; i++)
        if (!all.layers[i].sound)
            members_fail(
                files,
                text_format(files->arena,
                            "the image is damaged: layer %zu does not match its digest; save or copy the image again",
                            i + 1));
    return !files->problem;
}

bool oci_read(struct container *container, const struct source *source, const char *directory, const char *choice)
{
    struct members *files = container->files;
    struct store store = {files->arena, fs_open(files->arena, source, "/"), .room.arena = files->arena};
    struct meter meter = {container->progress};
    const char *problem;
    read_docker_list(&store);
    if (!store.variants.len)
        read_index(&store, "/index.json", NULL, 8);
    const struct variant *variant = choose(&store, choice, &problem);
    if (!variant || variant->layers.len > LAYER_LIMIT)
        return members_fail(files,
                            variant ? "the image has over 512 layers, which is more than whyload reads" : problem);
    names unpacked = read_settings(container, &store, variant);
    struct layer *layers = arena_array(files->arena, struct layer, variant->layers.len);
    for (size_t i = 0; i < variant->layers.len; i++) {
        const char *path = variant->layers.items[i];
        if (!find_layer(container, &store, directory, path, &layers[i].data))
            return false;
        layers[i].digest = digest_of(files->arena, path, layers[i].data, i < unpacked.len ? unpacked.items[i] : NULL);
        meter.total += layers[i].data.size * (layers[i].digest ? 2 : 1);
    }
    if (store.damaged)
        return members_fail(files, "the image is damaged: its manifest or its settings do not match their digest");
    if (!read_layers(files, (struct verification){layers, variant->layers.len, &meter}))
        return false;
    container_become_user(container);
    return !files->problem;
}
