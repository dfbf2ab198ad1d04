/* kernel.c - a preloaded library that answers perf_event_open from the machine in $SIM_MACHINE.
 * Each read of a counter adds the machine's whole count, so every run and interval gets the same.
 *
 *     SIM_FIXED_TIMES=1  the one run takes the machine's elapsed, user and system time
 *     SIM_ANY_EVENT=1    an event that the machine has no count for opens, and gets a made-up one
 */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <sched.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tests/sim/model.h"

/* The function that this library hides. */
#define REAL(function)                                                                             \
    __extension__({                                                                                \
        static __typeof__(&(function)) real;                                                       \
        real ? real : (real = (__typeof__(real))dlsym(RTLD_NEXT, #function));                      \
    })

struct counter sim_counters[MOST_FDS];
int sim_highest_fd;

/* Under SIM_FIXED_TIMES the clock makes one jump, when cstat first waits for its command. */
static bool has_waited;

/* Returns a descriptor or a negative errno. */
static int open_counter(const struct perf_event_attr *attr, int pid, int cpu, int leader)
{
    struct counter counter = {.is_open = true, .leads = leader < 0, .pid = pid, .cpu = cpu};
    sim_load();
    const int refusal = sim_admit(attr, leader, &counter);
    if (refusal)
        return refusal;
    const int fd = eventfd(0, EFD_CLOEXEC);
    if (fd < 0 || fd >= MOST_FDS)
        return -EMFILE;
    sim_counters[fd] = counter;
    sim_highest_fd = fd > sim_highest_fd ? fd : sim_highest_fd;
    while (leader > 0 && sim_counters[leader].next_member)
        leader = sim_counters[leader].next_member;
    if (leader > 0)
        sim_counters[leader].next_member = fd;
    return fd;
}

long syscall(long sysno, ...)
{
    long words[6];
    va_list args;
    va_start(args, sysno);
    void *first = va_arg(args, void *);
    for (int i = 1; i < 6; i++)
        words[i] = va_arg(args, long);
    va_end(args);
    if (sysno != SYS_perf_event_open)
        return REAL(syscall)(sysno, first, words[1], words[2], words[3], words[4], words[5]);
    const int result = open_counter(first, (int)words[1], (int)words[2], (int)words[3]);
    if (result < 0)
        errno = -result;
    return result < 0 ? -1 : result;
}

static bool is_counter(int fd)
{
    return fd >= 0 && fd < MOST_FDS && sim_counters[fd].is_open;
}

static uint64_t part_of(uint64_t whole, uint64_t permille)
{
    return whole / 1000 * permille + whole % 1000 * permille / 1000;
}

static ssize_t read_counter(int fd, void *buffer, size_t size)
{
    struct counter *leader = &sim_counters[fd];
    const bool as_group = leader->read_format & PERF_FORMAT_GROUP;
    const uint64_t reads = ++leader->reads;
    const uint64_t turns = leader->leads ? sim_turns_permille(fd) : 1000;
    uint64_t words[3 + 2 * MOST_MEMBERS];
    size_t length = 1;
    words[0] = as_group ? 0 : part_of(leader->count, turns) * reads;
    if (leader->read_format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        words[length++] = sim_machine.enabled_ns * reads;
    if (leader->read_format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        words[length++] = part_of(part_of(sim_machine.enabled_ns, leader->permille), turns) * reads;
    for (; fd; fd = as_group ? sim_counters[fd].next_member : 0) {
        words[0] += as_group;
        if (as_group)
            words[length++] = part_of(sim_counters[fd].count, turns) * reads;
        if (leader->read_format & PERF_FORMAT_ID)
            words[length++] = (uint64_t)fd;
    }
    if (size < length * sizeof(uint64_t)) {
        errno = ENOSPC;
        return -1;
    }
    memcpy(buffer, words, length * sizeof(uint64_t));
    return (ssize_t)(length * sizeof(uint64_t));
}

ssize_t read(int fd, void *buf, size_t nbytes)
{
    return is_counter(fd) ? read_counter(fd, buf, nbytes) : REAL(read)(fd, buf, nbytes);
}

int ioctl(int fd, unsigned long request, ...)
{
    va_list args;
    va_start(args, request);
    void *argument = va_arg(args, void *);
    va_end(args);
    if (!is_counter(fd))
        return REAL(ioctl)(fd, request, argument);
    if (request == PERF_EVENT_IOC_ID)
        *(uint64_t *)argument = (uint64_t)fd;
    return 0;
}

int close(int fd)
{
    if (is_counter(fd))
        sim_counters[fd].is_open = false;
    return REAL(close)(fd);
}

/* The machine has its own sysctls; and its own list of CPUs, for which perf ignores SYSFS_PATH. */
static const char *redirect(const char *path, char own[PATH_MAX])
{
    static const char sysctls[] = "/proc/sys/kernel/";
    if (strncmp(path, sysctls, strlen(sysctls)) != 0 &&
        strcmp(path, "/sys/devices/system/cpu/online") != 0)
        return path;
    snprintf(own, PATH_MAX, "%s%s", getenv("SIM_MACHINE"), path);
    return access(own, F_OK) == 0 ? own : path;
}

int open(const char *file, int oflag, ...)
{
    char own[PATH_MAX];
    va_list args;
    va_start(args, oflag);
    const mode_t mode = va_arg(args, mode_t);
    va_end(args);
    return REAL(open)(redirect(file, own), oflag, mode);
}

FILE *fopen64(const char *filename, const char *modes)
{
    char own[PATH_MAX];
    return REAL(fopen64)(redirect(filename, own), modes);
}

/* perf moves to each CPU to read its counters. Here that costs it nothing. */
int sched_setaffinity(pid_t pid, size_t cpusetsize, const cpu_set_t *cpuset)
{
    return 0;
}

static struct timeval to_timeval(uint64_t ns)
{
    return (struct timeval){.tv_sec = ns / 1000000000, .tv_usec = ns % 1000000000 / 1000};
}

pid_t wait4(pid_t pid, int *stat_loc, int options, struct rusage *usage)
{
    const pid_t ended = REAL(wait4)(pid, stat_loc, options, usage);
    /* Resource accounting must agree with the time for which the counters claim to have run. */
    if (ended > 0 && usage && (sim_highest_fd || getenv("SIM_FIXED_TIMES"))) {
        sim_load();
        usage->ru_utime = to_timeval(sim_machine.user_ns);
        usage->ru_stime = to_timeval(sim_machine.system_ns);
    }
    return ended;
}

int ppoll(struct pollfd *fds, nfds_t nfds, const struct timespec *timeout, const sigset_t *ss)
{
    sim_load();
    has_waited = true;
    return REAL(ppoll)(fds, nfds, timeout, ss);
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    if (clock_id != CLOCK_MONOTONIC || !getenv("SIM_FIXED_TIMES"))
        return REAL(clock_gettime)(clock_id, tp);
    const struct timeval now = to_timeval(has_waited ? sim_machine.elapsed_ns : 0);
    *tp = (struct timespec){.tv_sec = 1 + now.tv_sec, .tv_nsec = now.tv_usec * 1000};
    return 0;
}
