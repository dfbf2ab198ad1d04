#include "pmu-events/tracefs.h"

#include <fnmatch.h>
#include <linux/mount.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/syscall.h>

#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

#define ID_SIZE_LIMIT 64

void tracepoint_list_free(tracepoint_list *list)
{
    VEC_EACH (tracepoint, list) {
        free(tracepoint->name);
        free(tracepoint->directory);
    }
    VEC_FREE(list);
}

/* A mount that lies in no directory, so no other process sees it. It lasts as long as cstat does.
 * Returns its descriptor, or -1 without the privilege. */
static int mount_privately(void)
{
    static int mount_fd = -1;
    AUTO_CLOSE int context =
        mount_fd < 0 ? (int)syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC) : -1;
    if (context >= 0 && syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0)
        mount_fd = (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
    return mount_fd;
}

static void list_candidates(string_list *directories)
{
    const char *forced = text_from_environment("TRACEFS_PATH", NULL);
    if (forced) {
        string_list_add(directories, forced);
        return;
    }
    *VEC_PUSH(directories) = xasprintf("%s/kernel/tracing", sysfs_root());
    FILE *mounts = text_equal(sysfs_root(), "/sys") ? setmntent("/proc/self/mounts", "re") : NULL;
    if (!mounts)
        return;
    for (const struct mntent *mount = getmntent(mounts); mount; mount = getmntent(mounts)) {
        if (text_equal(mount->mnt_type, "tracefs"))
            string_list_add(directories, mount->mnt_dir);
        else if (text_equal(mount->mnt_type, "debugfs"))
            *VEC_PUSH(directories) = xasprintf("%s/tracing", mount->mnt_dir);
    }
    endmntent(mounts);
}

static int refuse_closed(const char *path, struct error *err)
{
    error_format(err, EACCES, false, "tracepoints need permission to read %s", path);
    return error_hint(err, "run as root, or open tracefs to a group: sudo mount -o "
                           "remount,mode=750,gid=GID /sys/kernel/tracing");
}

int tracefs_find(char **directory, struct error *err)
{
    AUTO(string_list_free) string_list candidates = {0};
    const char *closed = NULL;
    list_candidates(&candidates);
    VEC_EACH (candidate, &candidates) {
        AUTO_FREE char *events = xasprintf("%s/events", *candidate);
        AUTO_CLOSEDIR DIR *opened = opendir(events);
        if (opened) {
            *directory = xstrdup(*candidate);
            return 0;
        }
        if (!closed && (errno == EACCES || errno == EPERM))
            closed = *candidate;
    }
    const bool is_redirected =
        text_from_environment("TRACEFS_PATH", NULL) || !text_equal(sysfs_root(), "/sys");
    const int mount_fd = closed || is_redirected ? -1 : mount_privately();
    if (mount_fd >= 0 && file_exists("/proc/self/fd/%d/events", mount_fd)) {
        *directory = xasprintf("/proc/self/fd/%d", mount_fd);
        return 0;
    }
    if (closed)
        return refuse_closed(closed, err);
    error_format(err, ENODEV, false, "tracepoints need tracefs, which is not mounted");
    return error_hint(err, "mount it: sudo mount -t tracefs tracefs /sys/kernel/tracing");
}

/* A name without a glob needs no listing, which is slow in tracefs. */
static void list_matching(const char *directory, const char *pattern, string_list *matches)
{
    AUTO(string_list_free) string_list names = {0};
    if (strpbrk(pattern, "*?["))
        file_list_directory(&names, "%s", directory);
    else if (*pattern && !strpbrk(pattern, "/."))
        string_list_add(&names, pattern);
    VEC_EACH (name, &names)
        if (fnmatch(pattern, *name, 0) == 0)
            string_list_add(matches, *name);
}

static void match_in_system(const char *events, const char *system, const char *pattern,
                            tracepoint_list *matches)
{
    AUTO_FREE char *directory = xasprintf("%s/%s", events, system);
    AUTO(string_list_free) string_list names = {0};
    list_matching(directory, pattern, &names);
    /* Beside the tracepoints lie control files, and ftrace's own events, which have no id. */
    VEC_EACH (name, &names)
        if (file_exists("%s/%s/id", directory, *name) || errno == EACCES)
            *VEC_PUSH(matches) = (struct tracepoint){xasprintf("%s:%s", system, *name),
                                                     xasprintf("%s/%s", directory, *name)};
}

static void match_all(const char *root, const char *pattern, tracepoint_list *matches)
{
    const char *colon = strchrnul(pattern, ':');
    AUTO_FREE char *events = xasprintf("%s/events", root);
    AUTO_FREE char *system_pattern = xstrndup(pattern, (size_t)(colon - pattern));
    AUTO(string_list_free) string_list systems = {0};
    list_matching(events, system_pattern, &systems);
    VEC_EACH (system, &systems)
        match_in_system(events, *system, *colon ? colon + 1 : "*", matches);
}

static int refuse_unknown(const char *root, const char *pattern, struct error *err)
{
    AUTO(tracepoint_list_free) tracepoint_list all = {0};
    struct suggestion suggestion = {.typed = pattern};
    match_all(root, "*:*", &all);
    VEC_EACH (tracepoint, &all)
        suggestion_offer(&suggestion, tracepoint->name);
    error_format(err, ENOENT, false, "%s '%s'",
                 strpbrk(pattern, "*?[") ? "no tracepoint matches" : "unknown tracepoint", pattern);
    return *suggestion.best ? error_hint(err, "did you mean '%s'?", suggestion.best)
                            : error_hint(err, "cstat list tracepoint shows them all");
}

int tracepoints_match(const char *pattern, tracepoint_list *matches, struct error *err)
{
    AUTO_FREE char *root = NULL;
    const size_t before = matches->length;
    TRY(tracefs_find(&root, err));
    match_all(root, pattern, matches);
    return matches->length > before ? 0 : refuse_unknown(root, pattern, err);
}

int tracepoint_read_id(const struct tracepoint *tracepoint, uint64_t *id, struct error *err)
{
    AUTO_FREE char *path = xasprintf("%s/id", tracepoint->directory);
    AUTO_BUFFER struct buffer content = {0};
    const int result = file_read_all(path, ID_SIZE_LIMIT, &content);
    if (result == -EACCES || result == -EPERM)
        return refuse_closed(path, err);
    if (result < 0)
        return error_system(err, -result, "cannot read %s", path);
    AUTO_FREE char *text = buffer_release(&content);
    return number_parse_u64(text_trim(text), 10, id)
               ? 0
               : error_set(err, EINVAL, "%s holds no number", path);
}
