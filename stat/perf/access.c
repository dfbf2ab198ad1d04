#include "stat/perf/access.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "stat/perf/fit.h"
#include "util/file.h"
#include "util/proc.h"
#include "util/text.h"

int perf_try_access(enum perf_access access)
{
    if (access == ACCESS_HARDWARE)
        return perf_try_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
    const bool of_cpus = access == ACCESS_CPUS;
    struct perf_event_attr attr = {
        .size = PERF_ATTR_SIZE_VER0,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .disabled = 1,
        .exclude_kernel = access != ACCESS_KERNEL,
        .exclude_hv = 1,
    };
    AUTO_CLOSE int fd = (int)syscall(SYS_perf_event_open, &attr, of_cpus ? -1 : 0,
                                     of_cpus ? sched_getcpu() : -1, -1, PERF_FLAG_FD_CLOEXEC);
    return fd < 0 ? errno : 0;
}

int perf_try_event(uint32_t type, uint64_t config)
{
    return perf_try_encoding(&(struct event_encoding){.type = type, .config = {config}});
}

/* ENOSYS is how some seccomp filters and sandboxes say no. */
bool perf_is_denial(int code)
{
    return code == EACCES || code == EPERM || code == ENOSYS;
}

/* The kernel itself answers a null attribute with EFAULT, or with EACCES at paranoid level 3. */
bool perf_is_filtered(int code)
{
    AUTO_FREE char *mode = proc_status_field(PROC_SELF, "Seccomp:");
    return perf_is_denial(code) && code != EACCES && text_equal(mode, "2") &&
           syscall(SYS_perf_event_open, NULL, 0, -1, -1, 0) < 0 && errno == code;
}

int perf_paranoid_level(void)
{
    return (int)file_read_number(PARANOID_UNKNOWN, "/proc/sys/kernel/perf_event_paranoid");
}

/* Debian's kernels have a further level, which yields to nothing less than CAP_SYS_ADMIN. */
static const char *least_capability(int level)
{
    return level > PARANOID_FOR_OWN_TASKS && perf_try_access(ACCESS_USER_SPACE) ? "CAP_SYS_ADMIN"
                                                                                : "CAP_PERFMON";
}

char *perf_explain_denial(int code, int paranoid_needed)
{
    if (perf_is_filtered(code))
        return xstrdup("a seccomp filter blocks it, as in a container; allow perf_event_open in "
                       "the profile (docker run --cap-add PERFMON)");
    if (code == ENOSYS)
        return xstrdup("this kernel or sandbox lacks perf_event_open");
    const int level = perf_paranoid_level();
    if (level == PARANOID_UNKNOWN)
        return xasprintf("%s, and /proc does not show kernel.perf_event_paranoid; set that to %d, "
                         "or grant CAP_PERFMON",
                         strerror(code), paranoid_needed);
    if (level <= paranoid_needed)
        return xasprintf("%s, though kernel.perf_event_paranoid is %d; it needs CAP_PERFMON, or a "
                         "security module forbids it",
                         strerror(code), level);
    return xasprintf("kernel.perf_event_paranoid is %d; set it to %d, or grant %s", level,
                     paranoid_needed, least_capability(level));
}

/* The launcher was forked before this, so commands keep the caller's limit. */
void perf_raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) < 0 || limit.rlim_cur == limit.rlim_max)
        return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}
