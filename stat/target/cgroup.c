#include "stat/config.h"

#include <fcntl.h>
#include <mntent.h>
#include <regex.h>
#include <stdio.h>
#include <sys/stat.h>

#include "util/text.h"

/* A version 1 hierarchy with the perf_event controller takes it away from version 2. */
static int find_mount(char **mount, struct error *err)
{
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    if (!mounts)
        return error_system(err, errno, "cannot read /proc/self/mounts");
    for (const struct mntent *entry = getmntent(mounts); entry; entry = getmntent(mounts)) {
        const bool is_v1 = text_equal(entry->mnt_type, "cgroup") && hasmntopt(entry, "perf_event");
        if (is_v1 || (!*mount && text_equal(entry->mnt_type, "cgroup2"))) {
            free(*mount);
            *mount = xstrdup(entry->mnt_dir);
        }
        if (is_v1)
            break;
    }
    endmntent(mounts);
    if (!*mount)
        return error_set(err, ENOENT, "neither cgroup2 nor the perf_event cgroup is mounted");
    return 0;
}

int cgroup_open(const char *name, struct error *err)
{
    AUTO_FREE char *mount = NULL;
    TRY(find_mount(&mount, err));
    AUTO_FREE char *path = xasprintf("%s/%s", mount, name);
    const int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return error_system(err, errno, "cannot open the cgroup '%s' under %s", name, mount);
    return fd;
}

static int check_exists(const char *name, struct error *err)
{
    AUTO_CLOSE int fd = cgroup_open(name, err);
    return fd < 0 ? fd : 0;
}

static void set_cgroup(struct counter *counter, const char *name)
{
    free(counter->cgroup);
    counter->cgroup = *name ? xstrdup(name) : NULL;
}

int cgroup_assign(struct perf_stat_config *config, const char *names, size_t *assigned,
                  struct error *err)
{
    counter_list *counters = &config->counters;
    AUTO(string_list_free) string_list list = {0};
    text_split(names, ',', &list);
    if (!counters->length)
        return error_set(err, EINVAL, "-G must follow the -e that it is for");
    VEC_EACH (name, &list) {
        if (**name)
            TRY(check_exists(*name, err));
        if (**name && *assigned >= counters->length)
            return error_set(err, EINVAL, "no event is left for the cgroup '%s'", *name);
        if (*assigned < counters->length)
            set_cgroup(&counters->items[*assigned], *name);
        ++*assigned;
    }
    for (size_t i = 1; *assigned == 1 && i < counters->length; i++)
        set_cgroup(&counters->items[i], names);
    return 0;
}

static void set_add(struct cgroup_set *set, const char *name, uint64_t inode)
{
    if (key_index_add_name(&set->names, name) == set->inodes.length)
        *VEC_PUSH(&set->inodes) = inode;
}

void cgroup_set_free(struct cgroup_set *set)
{
    key_index_free(&set->names);
    VEC_FREE(&set->inodes);
}

/* Returns whether it is there. */
static int add_named(struct cgroup_set *set, const char *mount, const char *name, struct error *err)
{
    AUTO_FREE char *path = xasprintf("%s/%s", mount, name);
    struct stat status;
    if (stat(path, &status) < 0)
        return errno == ENOENT || errno == ENODEV
                   ? false
                   : error_system(err, errno, "cannot open the cgroup '%s' under %s", name, mount);
    set_add(set, name, status.st_ino);
    return true;
}

static int is_directory(const struct dirent *entry)
{
    return entry->d_type == DT_DIR && !text_equal(entry->d_name, ".") &&
           !text_equal(entry->d_name, "..");
}

/* Every cgroup, parents before their children. The root is "/". */
static int list_all(const char *mount, struct cgroup_set *all, struct error *err)
{
    TRY(add_named(all, mount, "/", err));
    for (uint32_t next = 0; next < all->inodes.length; next++) {
        const char *parent = key_index_name(&all->names, next);
        AUTO_FREE char *path = xasprintf("%s/%s", mount, parent);
        AUTO_FREE struct dirent **entries = NULL;
        const int count = scandir(path, &entries, is_directory, versionsort);
        if (count < 0 && errno != ENOENT && errno != ENODEV && errno != EACCES)
            return error_system(err, errno, "cannot list the cgroups in %s", path);
        for (int i = 0; i < count; i++) {
            AUTO_FREE struct dirent *entry = entries[i];
            AUTO_FREE char *name =
                next ? xasprintf("%s/%s", parent, entry->d_name) : xstrdup(entry->d_name);
            set_add(all, name, entry->d_ino);
        }
    }
    return 0;
}

/* Returns whether any matched. */
static int add_matches(const char *pattern, const struct cgroup_set *all, struct cgroup_set *found,
                       struct error *err)
{
    regex_t regex;
    if (regcomp(&regex, pattern, REG_NOSUB) != 0)
        return error_set(err, EINVAL, "'%s' is not a regular expression", pattern);
    bool matched = false;
    for (uint32_t i = 0; i < all->inodes.length; i++) {
        if (regexec(&regex, key_index_name(&all->names, i), 0, NULL, 0) != 0)
            continue;
        matched = true;
        set_add(found, key_index_name(&all->names, i), all->inodes.items[i]);
    }
    regfree(&regex);
    return matched;
}

static bool are_patterns(const char *text)
{
    return strpbrk(text, "{}[]()*+?^$|");
}

/* `unmatched` gets the patterns that match nothing. */
static int find(const char *patterns, struct cgroup_set *found, string_list *unmatched,
                struct error *err)
{
    AUTO(string_list_free) string_list items = {0};
    AUTO(cgroup_set_free) struct cgroup_set all = {0};
    AUTO_FREE char *mount = NULL;
    text_split(patterns, ',', &items);
    TRY(find_mount(&mount, err));
    if (are_patterns(patterns))
        TRY(list_all(mount, &all, err));
    VEC_EACH (item, &items) {
        const int matched = are_patterns(patterns) ? add_matches(*item, &all, found, err)
                                                   : add_named(found, mount, *item, err);
        TRY(matched);
        if (!matched)
            string_list_add(unmatched, *item);
    }
    return 0;
}

int cgroup_find(const char *patterns, struct cgroup_set *found, struct error *err)
{
    AUTO(string_list_free) string_list unmatched = {0};
    return find(patterns, found, &unmatched, err);
}

/* A node may have no pod or job yet, so a pattern that is followed need not match at first. */
static int find_first(struct perf_stat_config *config, const char *patterns,
                      struct cgroup_set *found, struct error *err)
{
    AUTO(string_list_free) string_list unmatched = {0};
    TRY(find(patterns, found, &unmatched, err));
    VEC_EACH (item, &unmatched) {
        if (!are_patterns(patterns))
            TRY(check_exists(*item, err));
        else if (!config->followed_cgroups)
            return error_set(err, ENOENT, "no cgroup matches '%s'", *item);
        else
            note_add(&config->notes, NOTE_WARNING, 0, "no cgroup matched '%s' at the start", *item);
    }
    return 0;
}

int cgroup_expand(struct perf_stat_config *config, const char *patterns, struct error *err)
{
    AUTO(cgroup_set_free) struct cgroup_set found = {0};
    TRY(find_first(config, patterns, &found, err));
    AUTO(counter_list_free) counter_list originals = config->counters;
    const uint32_t groups = counter_new_group(&originals);
    config->counters = (counter_list){0};
    /* The counters are then tried on the root, to be the model for those to come. */
    const bool is_model = !found.inodes.length;
    if (is_model)
        set_add(&found, "/", 0);
    for (uint32_t i = 0; i < found.inodes.length; i++) {
        VEC_EACH (original, &originals) {
            struct counter *copy = counter_add_copy(&config->counters, original);
            set_cgroup(copy, key_index_name(&found.names, i));
            copy->comes_and_goes = config->followed_cgroups != NULL;
            copy->is_dormant = is_model;
            if (copy->group)
                copy->group += i * groups;
        }
    }
    return 0;
}
