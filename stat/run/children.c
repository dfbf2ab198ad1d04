#include "stat/run/children.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include "stat/usage.h"
#include "util/clock.h"

#define BLOCK_BYTES 512

/* Without __WALL this overlooks the launcher. */
static bool has_children(void)
{
    siginfo_t info;
    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

void children_begin_run(struct children *children)
{
    children->earlier.length = 0;
    children->earlier_unlisted = has_children() && !proc_list_own_children(&children->earlier);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void children_stop_adopting(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 0);
}

bool children_is_orphan(const struct children *children, pid_t pid)
{
    VEC_EACH (earlier, &children->earlier)
        if (*earlier == pid)
            return false;
    return !children->earlier_unlisted;
}

bool children_orphans_remain(const struct children *children)
{
    if (children->earlier_unlisted || !has_children())
        return false;
    AUTO(pid_list_free) pid_list now = {0};
    if (!children->earlier.length || !proc_list_own_children(&now))
        return true;
    VEC_EACH (pid, &now)
        if (children_is_orphan(children, *pid))
            return true;
    return false;
}

static uint64_t to_ns(struct timeval time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_usec * NS_PER_US;
}

void children_add_usage(struct usage *total, const struct rusage *usage)
{
    const struct usage part = {
        .user_ns = to_ns(usage->ru_utime),
        .system_ns = to_ns(usage->ru_stime),
        .max_rss_bytes = (uint64_t)usage->ru_maxrss * 1024,
        .minor_faults = (uint64_t)usage->ru_minflt,
        .major_faults = (uint64_t)usage->ru_majflt,
        .context_switches = (uint64_t)(usage->ru_nvcsw + usage->ru_nivcsw),
        .read_bytes = (uint64_t)usage->ru_inblock * BLOCK_BYTES,
        .write_bytes = (uint64_t)usage->ru_oublock * BLOCK_BYTES,
    };
    usage_add(total, &part);
}

void children_add_living_usage(const struct children *children, pid_t launcher, struct usage *total)
{
    AUTO(pid_list_free) pid_list all = {0};
    AUTO(pid_list_free) pid_list family = {0};
    if (has_children())
        proc_list_own_children(&all);
    VEC_EACH (pid, &all)
        if (*pid != launcher && children_is_orphan(children, *pid))
            *VEC_PUSH(&family) = *pid;
    proc_add_family_usage(total, &family);
}
