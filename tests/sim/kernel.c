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

/* The function that this library hides. */
#define REAL(function)                                                                             \
    __extension__({                                                                                \
        static __typeof__(&(function)) real;                                                       \
        real ? real : (real = (__typeof__(real))dlsym(RTLD_NEXT, #function));                      \
    })

enum { CPU_PATTERN = 8, MOST_PMUS = 64, MOST_EVENTS = 1024, MOST_FDS = 65536, MOST_MEMBERS = 64 };
enum { SLOTS = 0x400, FIRST_PSEUDO = 0x8000, LAST_PSEUDO = 0x8700 };
enum pmu_kind { PMU_OTHER, PMU_UNCORE, PMU_CORE, PMU_INTEL_CORE };

/* machine.py writes these three, so all their members have one width. */
struct pmu {
    uint64_t type, kind, counters;
    uint64_t cpus; /* a bit for each CPU of the pattern, which larger machines repeat */
};

struct event {
    uint64_t type, config, config1;
    uint64_t task_permille, cpu_permille;
    uint64_t task, cpu[CPU_PATTERN];
};

static struct {
    uint64_t enabled_ns, elapsed_ns, user_ns, system_ns;
    struct pmu pmus[MOST_PMUS];
    struct event events[MOST_EVENTS];
} machine;

static struct counter {
    bool is_open, takes_counter;
    int next_member; /* a descriptor, or 0 */
    const struct pmu *core;
    uint64_t config, read_format, count, permille, reads;
} counters[MOST_FDS];

/* Under SIM_FIXED_TIMES the clock makes one jump, when cstat first waits for its command. */
static bool has_waited;

static void load_machine(void)
{
    char path[PATH_MAX];
    if (machine.enabled_ns)
        return;
    snprintf(path, sizeof(path), "%s/counts", getenv("SIM_MACHINE"));
    FILE *file = fopen(path, "re");
    if (!file || !fread(&machine, 1, sizeof(machine), file)) {
        perror(path);
        abort();
    }
    fclose(file);
}

static const struct pmu *find_pmu(const struct perf_event_attr *attr)
{
    const bool is_generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
    const uint64_t type = is_generic ? attr->config >> 32 : attr->type;
    for (const struct pmu *pmu = machine.pmus; pmu->type; pmu++)
        if (type ? pmu->type == type : pmu->kind >= PMU_CORE)
            return pmu;
    return NULL;
}

static bool find_event(const struct perf_event_attr *attr, struct event *found)
{
    for (const struct event *event = machine.events; event->cpu_permille; event++) {
        *found = *event;
        if (event->type == attr->type && event->config == attr->config &&
            event->config1 == attr->config1)
            return true;
    }
    *found = (struct event){.task_permille = 1000, .cpu_permille = 1000};
    found->task = 1000000 + attr->config % 9973 * 1000;
    for (int cpu = 0; cpu < CPU_PATTERN; cpu++)
        found->cpu[cpu] = found->task;
    return getenv("SIM_ANY_EVENT");
}

static bool is_pseudo_event(const struct counter *counter)
{
    return counter->core && counter->core->kind == PMU_INTEL_CORE &&
           counter->config >= FIRST_PSEUDO && counter->config <= LAST_PSEUDO &&
           !(counter->config & 0xff);
}

static bool has_fixed_counter(const struct perf_event_attr *attr)
{
    const uint64_t config = attr->type ? attr->config : (uint32_t)attr->config;
    if (attr->type == PERF_TYPE_HARDWARE)
        return config == PERF_COUNT_HW_CPU_CYCLES || config == PERF_COUNT_HW_INSTRUCTIONS ||
               config == PERF_COUNT_HW_REF_CPU_CYCLES;
    return config == 0x3c || config == 0xc0 || config == 0x300 || config == SLOTS;
}

static bool fits_group(const struct counter *counter, int leader)
{
    uint64_t taken = counter->takes_counter, members = 1;
    if (is_pseudo_event(counter) && (leader < 0 || counters[leader].config != SLOTS))
        return false;
    for (int fd = leader; fd > 0; fd = counters[fd].next_member, members++) {
        const struct counter *member = &counters[fd];
        if (counter->core && member->core && member->core != counter->core)
            return false;
        if (is_pseudo_event(counter) && member->config == counter->config)
            return false;
        taken += member->takes_counter;
    }
    return members <= MOST_MEMBERS && (!counter->core || taken <= counter->core->counters);
}

static uint64_t visible_part(const struct perf_event_attr *attr, uint64_t count)
{
    return (attr->exclude_kernel ? 0 : count / 8) + (attr->exclude_user ? 0 : count - count / 8);
}

/* Returns a descriptor or a negative errno. */
static int open_counter(const struct perf_event_attr *attr, int cpu, int leader)
{
    struct event event;
    load_machine();
    const struct pmu *pmu = find_pmu(attr);
    if (!pmu || !find_event(attr, &event) || (cpu >= 0 && !(pmu->cpus >> cpu % CPU_PATTERN & 1)))
        return -ENOENT;
    struct counter counter = {
        .is_open = true,
        .core = pmu->kind >= PMU_CORE ? pmu : NULL,
        .config = attr->config,
        .read_format = attr->read_format,
        .count = visible_part(attr, cpu < 0 ? event.task : event.cpu[cpu % CPU_PATTERN]),
        .permille = cpu < 0 ? event.task_permille : event.cpu_permille,
    };
    counter.takes_counter = counter.core && !is_pseudo_event(&counter) &&
                            !(pmu->kind == PMU_INTEL_CORE && has_fixed_counter(attr));
    if ((pmu->kind == PMU_UNCORE && cpu < 0) || !fits_group(&counter, leader))
        return -EINVAL;
    const int fd = eventfd(0, EFD_CLOEXEC);
    if (fd < 0 || fd >= MOST_FDS)
        return -EMFILE;
    counters[fd] = counter;
    while (leader > 0 && counters[leader].next_member)
        leader = counters[leader].next_member;
    if (leader > 0)
        counters[leader].next_member = fd;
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
    const int result = open_counter(first, (int)words[2], (int)words[3]);
    if (result < 0)
        errno = -result;
    return result < 0 ? -1 : result;
}

static bool is_counter(int fd)
{
    return fd >= 0 && fd < MOST_FDS && counters[fd].is_open;
}

static ssize_t read_counter(int fd, void *buffer, size_t size)
{
    struct counter *leader = &counters[fd];
    const bool as_group = leader->read_format & PERF_FORMAT_GROUP;
    const uint64_t reads = ++leader->reads;
    uint64_t words[3 + 2 * MOST_MEMBERS];
    size_t length = 1;
    words[0] = as_group ? 0 : leader->count * reads;
    if (leader->read_format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        words[length++] = machine.enabled_ns * reads;
    if (leader->read_format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        words[length++] = machine.enabled_ns / 1000 * leader->permille * reads;
    for (; fd; fd = as_group ? counters[fd].next_member : 0) {
        words[0] += as_group;
        if (as_group)
            words[length++] = counters[fd].count * reads;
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
        counters[fd].is_open = false;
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
    if (ended > 0 && usage && getenv("SIM_FIXED_TIMES")) {
        load_machine();
        usage->ru_utime = to_timeval(machine.user_ns);
        usage->ru_stime = to_timeval(machine.system_ns);
    }
    return ended;
}

int ppoll(struct pollfd *fds, nfds_t nfds, const struct timespec *timeout, const sigset_t *ss)
{
    load_machine();
    has_waited = true;
    return REAL(ppoll)(fds, nfds, timeout, ss);
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    if (clock_id != CLOCK_MONOTONIC || !getenv("SIM_FIXED_TIMES"))
        return REAL(clock_gettime)(clock_id, tp);
    const struct timeval now = to_timeval(has_waited ? machine.elapsed_ns : 0);
    *tp = (struct timespec){.tv_sec = 1 + now.tv_sec, .tv_nsec = now.tv_usec * 1000};
    return 0;
}
