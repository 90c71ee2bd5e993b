/* What Apptainer lets in from the host: the directories that it binds, and with a GPU the driver's libraries. */
#include "machine/mounts.h"

#include "binary/ld_cache.h"
#include "machine/vendor.h"

static void mount_directory(struct machine *host, struct source *overlay, const char *path)
{
    const char *real = path && *path == '/' && fs_is_directory(host->fs, path) ? fs_real(host->fs, path) : "/";
    /* It refuses to cover the image's system. */
    if (!text_among(real, "/ /etc /bin /mnt /usr /var /opt /sbin /lib /lib64"))
        overlay_add(overlay, path_tidy(host->arena, path), host->fs->source, real);
}

static void bind_path(struct machine *host, struct source *overlay, const char *from, const char *to)
{
    from = fs_absolute(host->fs, from);
    to = *to ? to : from;
    if (*to == '/' && to[1] && fs_exists(host->fs, from))
        overlay_add(overlay, path_tidy(host->arena, to), host->fs->source, fs_real(host->fs, from));
}

/* SOURCE[:DESTINATION[:OPTIONS]] */
static void bind_pair(struct machine *host, struct source *overlay, struct str pair)
{
    const char *from = text_copy(host->arena, str_trim(str_cut(&pair, ':')));
    if (*from)
        bind_path(host, overlay, from, text_copy(host->arena, str_trim(str_cut(&pair, ':'))));
}

/* type=bind,source=PATH,destination=PATH, one to a line. */
static void bind_mounts(struct machine *host, struct source *overlay, struct str mounts)
{
    for (struct str line; str_line(&mounts, &line);) {
        const char *from = NULL, *to = "";
        while (line.len) {
            struct str value = str_cut(&line, ','), key = str_cut(&value, '=');
            from = str_among(key, "source src") ? text_copy(host->arena, value) : from;
            to = str_among(key, "destination dst target") ? text_copy(host->arena, value) : to;
        }
        if (from)
            bind_path(host, overlay, from, to);
    }
}

static void bind_by_settings(struct machine *host, struct source *overlay)
{
    names files =
        names_words(host->arena, "/etc/apptainer/apptainer.conf /usr/local/etc/apptainer/apptainer.conf "
                                 "/etc/singularity/singularity.conf /usr/local/etc/singularity/singularity.conf");
    struct str rest = {0};
    bool binds_tmp = true;
    vec_each (file, files)
        rest = rest.len ? rest : fs_text(host->fs, *file);
    for (struct str line; str_line(&rest, &line);) {
        struct str key = str_trim(str_cut(&line, '='));
        if (str_is(key, "bind path"))
            bind_pair(host, overlay, line);
        binds_tmp &= !str_is(key, "mount tmp") || !str_is(str_trim(line), "no");
    }
    if (binds_tmp) {
        bind_path(host, overlay, "/tmp", "");
        bind_path(host, overlay, "/var/tmp", "");
    }
}

static void bind_by_variables(struct machine *host, struct source *overlay)
{
    names variables = names_words(host->arena, "SINGULARITY_BIND SINGULARITY_BINDPATH SINGULARITY_MOUNT "
                                               "APPTAINER_BIND APPTAINER_BINDPATH APPTAINER_MOUNT");
    vec_each (name, variables) {
        const char *value = environment_get(host->launch.environment, *name);
        struct str rest = str_of(value ? value : "");
        if (text_ends(*name, "MOUNT"))
            bind_mounts(host, overlay, rest);
        else
            while (rest.len)
                bind_pair(host, overlay, str_cut(&rest, ','));
    }
}

static names bound_names(struct machine *host, const struct vendor *vendor)
{
    names directories = names_words(host->arena, "/etc/apptainer /usr/local/etc/apptainer /etc/singularity"),
          listed = {0};
    vec_each (directory, directories) {
        struct str rest =
            listed.len ? str_of("") : fs_text(host->fs, path_join(host->arena, *directory, vendor->bound_list));
        for (struct str line; str_line(&rest, &line);)
            if (str_starts(line, "lib") && str_has(line, ".so"))
                vec_push(host->arena, &listed, text_copy(host->arena, str_trim(line)));
    }
    return listed.len ? listed : list_of(host->arena, text_format(host->arena, "bound:%s", vendor->name));
}

static void mount_libraries(struct machine *host, struct source *overlay, const struct vendor *vendor)
{
    struct file *file = fs_find(host->fs, "/etc/ld.so.cache", NULL);
    struct ld_cache cache = ld_cache_read(file && !fs_map(host->fs, file) ? file->mapping : str_of(""), false);
    names starts = bound_names(host, vendor);
    struct map seen = {0};
    for (uint32_t i = 0; i < cache.count; i++) {
        struct ld_cache_entry entry = ld_cache_entry(&cache, i);
        vec_each (start, starts) {
            const struct image *image =
                str_starts(entry.name, *start) ? image_open(&host->images, text_copy(host->arena, entry.path)) : NULL;
            const char *name = image && image_is_wide(image) ? path_name(text_copy(host->arena, entry.name)) : NULL;
            if (name && map_add(host->arena, &seen, name))
                overlay_add(overlay, path_join(host->arena, APPTAINER_LIBRARIES, name), host->fs->source,
                            image->file->path);
        }
    }
}

const struct source *mounts_of_apptainer(struct machine *host, const struct source *image, bool with_gpus)
{
    struct source *overlay = source_overlay(host->arena, image);
    bind_by_settings(host, overlay);
    bind_by_variables(host, overlay);
    mount_directory(host, overlay, host->home);
    mount_directory(host, overlay, host->fs->cwd);
    const struct vendor *vendor = hardware_vendor(host);
    if (with_gpus && hardware_usable(host).len && vendor->bound_list)
        mount_libraries(host, overlay, vendor);
    return overlay;
}
