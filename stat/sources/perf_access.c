#include "stat/sources/perf_access.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/syscall.h>

#include "util/base.h"

int perf_try_access(enum perf_access access)
{
    const bool is_hardware = access == ACCESS_HARDWARE, of_cpus = access == ACCESS_CPUS;
    struct perf_event_attr attr = {
        .size = PERF_ATTR_SIZE_VER0,
        .type = is_hardware ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
        .config = is_hardware ? PERF_COUNT_HW_CPU_CYCLES : PERF_COUNT_SW_CPU_CLOCK,
        .disabled = 1,
        .exclude_kernel = access != ACCESS_KERNEL,
        .exclude_hv = 1,
    };
    AUTO_CLOSE int fd = (int)syscall(SYS_perf_event_open, &attr, of_cpus ? -1 : 0,
                                     of_cpus ? sched_getcpu() : -1, -1, PERF_FLAG_FD_CLOEXEC);
    return fd < 0 ? errno : 0;
}
