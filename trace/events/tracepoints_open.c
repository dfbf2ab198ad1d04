/* tracepoints_open.c - open each tracepoint on each CPU, for each task of the target. */
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "stat/config.h"
#include "stat/perf/perf.h"
#include "trace/events/tracepoints.h"
#include "util/clock.h"

#define ALL_RINGS_BYTES (16U << 20)
#define LEAST_RING_BYTES (512U << 10)
#define PARANOID_FOR_RAW_DATA (-1)

struct site {
    pid_t pid; /* or a cgroup's descriptor, or -1 */
    unsigned long flags;
    struct ring *ring;
};

/* The period is in the sample so that a tracepoint with a weight fires once, not that often. */
static struct perf_event_attr common_attr(const struct tracepoints *tracepoints)
{
    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .sample_period = 1,
        .sample_type = TRACEPOINT_SAMPLE_TYPE,
        .read_format = tracepoints->counts_losses ? PERF_FORMAT_LOST : 0,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
}

static int open_event(struct tracepoints *tracepoints, struct perf_event_attr *attr,
                      struct site site)
{
    const int fd = (int)syscall(SYS_perf_event_open, attr, site.pid, site.ring->cpu, -1,
                                site.flags | PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return -errno;
    return *VEC_PUSH(&tracepoints->fds) = fd;
}

static int open_in_target(struct tracepoints *tracepoints, struct perf_event_attr *attr,
                          struct site site)
{
    const struct perf_stat_config *config = tracepoints->config;
    /* What becomes of a task must be known even during the delay of -D. */
    const bool is_about_tasks = attr->task && tracepoints->follows_tasks;
    attr->enable_on_exec =
        is_about_tasks ? config->target.kind == TARGET_COMMAND : config_starts_at_exec(config);
    attr->disabled = attr->enable_on_exec || !is_about_tasks;
    attr->inherit = config->options.inherit && site.pid > 0 && !site.flags;
    return open_event(tracepoints, attr, site);
}

static uint32_t ring_pages(const struct tracepoints *tracepoints)
{
    size_t bytes = LEAST_RING_BYTES;
    while (2 * bytes * (tracepoints->rings.length + 2) <= ALL_RINGS_BYTES)
        bytes *= 2;
    const uint32_t asked = tracepoints->settings->ring_pages;
    return asked ? asked : (uint32_t)(bytes / (size_t)getpagesize());
}

static int connect_to_ring(struct tracepoints *tracepoints, int fd, struct ring *ring,
                           struct error *err)
{
    int result = 0;
    if (!ring->header)
        result = ring_map(ring, fd, ring_pages(tracepoints));
    else if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0)
        result = -errno;
    return result < 0 ? error_system(err, -result, "cannot get a ring buffer for CPU %d", ring->cpu)
                      : 0;
}

static int refuse(const char *what, int code, struct error *err)
{
    if (code == EMFILE) {
        error_format(err, code, true, "cannot trace %s", what);
        return error_hint(err, "each tracepoint takes a descriptor for each thread and CPU: "
                               "trace fewer, or raise ulimit -Hn");
    }
    if (!perf_is_denial(code) || geteuid() == 0)
        return error_system(err, code, "the kernel refuses to trace %s", what);
    AUTO_FREE char *cause = perf_explain_denial(code, PARANOID_FOR_RAW_DATA);
    error_format(err, code, false, "cannot trace %s: %s", what, cause);
    return error_hint(err, "syscalls can be traced without privilege");
}

/* An event of its own reports the births and new names of tasks, and the mappings that
 * detached.h needs. It also asks for the kernel's side, so a lack of privilege shows here. */
static int open_names(struct tracepoints *tracepoints, struct site site, struct error *err)
{
    struct perf_event_attr attr = common_attr(tracepoints);
    attr.type = PERF_TYPE_SOFTWARE;
    attr.config = PERF_COUNT_SW_DUMMY;
    attr.comm = attr.task = 1;
    attr.mmap = tracepoints->follows_tasks;
    int fd = open_in_target(tracepoints, &attr, site);
    if (fd == -EINVAL && !tracepoints->fds.length) {
        attr.read_format = tracepoints->counts_losses = false;
        fd = open_in_target(tracepoints, &attr, site);
    }
    return fd < 0 ? refuse("tracepoints", -fd, err)
                  : connect_to_ring(tracepoints, fd, site.ring, err);
}

static int open_tracepoint(struct tracepoints *tracepoints,
                           const struct selected_tracepoint *selected, struct site site,
                           struct error *err)
{
    const char *name = selected->printer.name;
    struct perf_event_attr attr = common_attr(tracepoints);
    attr.type = PERF_TYPE_TRACEPOINT;
    attr.config = (uint64_t)selected->printer.event->id;
    const int fd = open_in_target(tracepoints, &attr, site);
    if ((fd == -EPERM || fd == -EINVAL) && selected->is_from_glob && geteuid() == 0) {
        note_add(&tracepoints->config->notes, NOTE_WARNING, 0, "the kernel refuses to trace %s",
                 name);
        return 0;
    }
    if (fd < 0)
        return refuse(name, -fd, err);
    *VEC_PUSH(&tracepoints->sampling_fds) = fd;
    if (selected->filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, selected->filter) < 0)
        return error_system(err, errno, "the kernel refuses the filter '%s' for %s",
                            selected->filter, name);
    return connect_to_ring(tracepoints, fd, site.ring, err);
}

static int open_on_each_cpu(struct tracepoints *tracepoints, struct site site, struct error *err)
{
    VEC_EACH (ring, &tracepoints->rings) {
        site.ring = ring;
        TRY(open_names(tracepoints, site, err));
        VEC_EACH (selected, &tracepoints->settings->selection.tracepoints)
            TRY(open_tracepoint(tracepoints, selected, site, err));
    }
    return 0;
}

static int open_on_threads(struct tracepoints *tracepoints, struct error *err)
{
    AUTO(pid_list_free) pid_list tids = {0};
    AUTO(pid_list_free) pid_list later = {0};
    target_list_threads(&tracepoints->config->target, &tids);
    VEC_EACH (tid, &tids) {
        const int result = open_on_each_cpu(tracepoints, (struct site){.pid = *tid}, err);
        TRY(result == -ESRCH ? 0 : result);
    }
    target_list_threads(&tracepoints->config->target, &later);
    VEC_EACH (tid, &later)
        if (!pid_list_has(&tids, *tid))
            note_add(
                &tracepoints->config->notes, NOTE_LOST, 0,
                "threads were born while cstat attached, and their tracepoints may be missing");
    return 0;
}

static int watch_for_exec(struct tracepoints *tracepoints, pid_t pid, struct error *err)
{
    struct perf_event_attr attr = common_attr(tracepoints);
    attr.type = PERF_TYPE_SOFTWARE;
    attr.config = PERF_COUNT_SW_DUMMY;
    attr.comm = 1;
    tracepoints->held_pid = pid;
    tracepoints->exec_watch.cpu = ANY_CPU;
    const int fd = (int)syscall(SYS_perf_event_open, &attr, pid, ANY_CPU, -1, PERF_FLAG_FD_CLOEXEC);
    const int result = fd < 0 ? -errno : ring_map(&tracepoints->exec_watch, fd, 1);
    if (fd >= 0)
        close(fd); /* the mapping keeps it */
    return result < 0 ? refuse("the command", -result, err) : 0;
}

static int open_on_cpus(struct tracepoints *tracepoints, pid_t pid, struct error *err)
{
    const char *cgroup = tracepoints->settings->cgroup;
    AUTO_CLOSE int fd = cgroup ? cgroup_open(cgroup, err) : -1;
    TRY(cgroup ? fd : 0);
    TRY(open_on_each_cpu(
        tracepoints, (struct site){.pid = fd, .flags = cgroup ? PERF_FLAG_PID_CGROUP : 0}, err));
    return pid ? watch_for_exec(tracepoints, pid, err) : 0;
}

static void index_tracepoints(struct tracepoints *tracepoints)
{
    const struct selection *selection = &tracepoints->settings->selection;
    VEC_RESIZE(&tracepoints->index_by_id, UINT16_MAX + 1);
    for (uint32_t i = 0; i < selection->tracepoints.length; i++)
        tracepoints->index_by_id
            .items[(uint16_t)selection->tracepoints.items[i].printer.event->id] = i;
}

int tracepoints_open(struct tracepoints *tracepoints, const struct trace_settings *settings,
                     struct perf_stat_config *config, pid_t pid, struct error *err)
{
    const struct target *target = &config->target;
    *tracepoints = (struct tracepoints){
        .settings = settings, .config = config, .counts_losses = true, .own_pid = getpid()};
    tracepoints->follows_tasks = target->kind == TARGET_COMMAND || target->ids.length;
    TRY(machine_load_cpus(&config->machine, err));
    VEC_EACH (cpu, target->kind == TARGET_CPUS ? &target->cpus : &config->machine.online)
        VEC_PUSH(&tracepoints->rings)->cpu = *cpu;
    index_tracepoints(tracepoints);
    perf_raise_descriptor_limit();
    if (target->kind == TARGET_COMMAND)
        return open_on_each_cpu(tracepoints, (struct site){.pid = pid}, err);
    return target->ids.length ? open_on_threads(tracepoints, err)
                              : open_on_cpus(tracepoints, pid, err);
}

void tracepoints_enable(const struct tracepoints *tracepoints, bool on)
{
    VEC_EACH (fd, &tracepoints->fds)
        ioctl(*fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

void tracepoints_close(struct tracepoints *tracepoints)
{
    VEC_EACH (ring, &tracepoints->rings)
        ring_unmap(ring);
    ring_unmap(&tracepoints->exec_watch);
    VEC_EACH (fd, &tracepoints->fds)
        close(*fd);
    VEC_FREE(&tracepoints->rings);
    VEC_FREE(&tracepoints->fds);
    VEC_FREE(&tracepoints->sampling_fds);
    VEC_FREE(&tracepoints->index_by_id);
}
