#include "stat/config.h"

#include <fcntl.h>
#include <mntent.h>
#include <regex.h>
#include <stdio.h>
#include <sys/stat.h>

#include "util/file.h"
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

/* Append every cgroup, parents before their children. The root is "/". */
static void list_all(const char *mount, string_list *all)
{
    string_list_add(all, "/");
    for (size_t next = 0; next < all->length; next++) {
        AUTO(string_list_free) string_list entries = {0};
        const char *parent = all->items[next];
        file_list_directory(&entries, "%s/%s", mount, parent);
        VEC_EACH (entry, &entries) {
            AUTO_FREE char *name = next ? xasprintf("%s/%s", parent, *entry) : xstrdup(*entry);
            AUTO_FREE char *path = xasprintf("%s/%s", mount, name);
            struct stat status;
            if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
                string_list_add(all, name);
        }
    }
}

static int add_matches(const char *pattern, const string_list *all, string_list *names,
                       struct error *err)
{
    regex_t regex;
    if (regcomp(&regex, pattern, REG_NOSUB) != 0)
        return error_set(err, EINVAL, "'%s' is not a regular expression", pattern);
    bool matched = false;
    VEC_EACH (name, all) {
        if (regexec(&regex, *name, 0, NULL, 0) != 0)
            continue;
        matched = true;
        if (!string_list_has(names, *name))
            string_list_add(names, *name);
    }
    regfree(&regex);
    return matched ? 0 : error_set(err, ENOENT, "no cgroup matches '%s'", pattern);
}

static int find_cgroups(const char *patterns, string_list *names, struct error *err)
{
    AUTO(string_list_free) string_list items = {0};
    AUTO(string_list_free) string_list all = {0};
    AUTO_FREE char *mount = NULL;
    const bool are_patterns = strpbrk(patterns, "{}[]()*+?^$|");
    text_split(patterns, ',', &items);
    TRY(find_mount(&mount, err));
    if (are_patterns)
        list_all(mount, &all);
    VEC_EACH (item, &items) {
        TRY(are_patterns ? add_matches(*item, &all, names, err) : check_exists(*item, err));
        if (!are_patterns && !string_list_has(names, *item))
            string_list_add(names, *item);
    }
    return 0;
}

int cgroup_expand(struct perf_stat_config *config, const char *patterns, struct error *err)
{
    AUTO(string_list_free) string_list names = {0};
    TRY(find_cgroups(patterns, &names, err));
    AUTO(counter_list_free) counter_list originals = config->counters;
    const uint32_t groups = counter_new_group(&originals);
    config->counters = (counter_list){0};
    for (uint32_t i = 0; i < names.length; i++) {
        VEC_EACH (original, &originals) {
            struct counter *copy = counter_add_copy(&config->counters, original);
            set_cgroup(copy, names.items[i]);
            if (copy->group)
                copy->group += i * groups;
        }
    }
    return 0;
}
