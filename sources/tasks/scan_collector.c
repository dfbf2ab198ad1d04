/* scan_collector.c - follow running tasks without privilege, by looking in /proc for new ones.
 * What happens between a thread's last look and its end is missed. An inherited clock on the
 * threads of the first look tells how much CPU time that was. */
#include <sys/syscall.h>

#include "sources/tasks/watched.h"
#include "util/clock.h"
#include "util/proc.h"

#define LOOK_EVERY_MS 100

struct scan {
    struct watch_list list; /* first, so that it is the collector's state too */
    pid_list excluded;      /* descendants that were there at the start, without --children */
    VEC(int) clocks;
    uint64_t clocked_ns; /* their sum at the last switch or round */
    uint64_t counted_ns; /* how much of that has passed while counting was on */
    bool has_looked;
};

static void open_clock(struct scan *scan, pid_t tid, bool inherit)
{
    struct perf_event_attr clock = {
        .size = PERF_ATTR_SIZE_VER0,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .inherit = inherit,
        .exclude_kernel = true, /* which a clock ignores, and an ordinary user must ask for */
        .exclude_hv = true,
    };
    const int fd =
        (int)syscall(SYS_perf_event_open, &clock, tid, ANY_CPU, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd >= 0)
        *VEC_PUSH(&scan->clocks) = fd;
}

static void list_threads(const struct tasks *tasks, pid_list *tids)
{
    const struct scan *scan = tasks->collector_state;
    const struct target *target = &tasks->config->target;
    if (!scan->has_looked || target->kind == TARGET_THREADS) {
        target_list_threads(target, tids);
        return;
    }
    struct target family = {.kind = TARGET_PROCESSES};
    target_list_family(target, &scan->excluded, &family.ids);
    target_list_threads(&family, tids);
    pid_list_free(&family.ids);
}

static void look_for_threads(struct tasks *tasks)
{
    struct scan *scan = tasks->collector_state;
    const bool inherit = tasks->config->options.inherit;
    AUTO(pid_list_free) pid_list tids = {0};
    if (!scan->has_looked || inherit)
        list_threads(tasks, &tids);
    VEC_EACH (tid, &tids) {
        if (watched_find(&scan->list, *tid) || proc_has_ended(*tid))
            continue;
        struct watched *watched =
            watched_add(&scan->list, tasks, *tid, proc_process_of(*tid), true);
        if (!watched)
            continue;
        watched->is_untraced = true;
        if (!scan->has_looked)
            open_clock(scan, *tid, inherit);
        else if (tasks->counts)
            note_add(&tasks->config->notes, NOTE_LOST, 0,
                     "perf events count a new thread only once cstat has found it in /proc");
    }
    scan->has_looked = true;
}

static int scan_open(struct tasks *tasks, struct error *err)
{
    struct scan *scan = tasks->collector_state;
    const struct target *target = &tasks->config->target;
    TRY(watch_list_open(&scan->list, tasks, err));
    perf_raise_descriptor_limit();
    if (!target->with_children && target->kind == TARGET_PROCESSES)
        target_list_family(target, &(pid_list){0}, &scan->excluded);
    look_for_threads(tasks);
    note_add(&tasks->config->notes, NOTE_INFO, 0,
             "without BPF, cstat looks for threads in /proc every %d ms or more, so it can miss "
             "brief ones",
             tasks->profile ? PROFILE_STEP_MS : LOOK_EVERY_MS);
    return 0;
}

static void scan_close(struct tasks *tasks)
{
    struct scan *scan = tasks->collector_state;
    watch_list_clear(&scan->list);
    pid_list_free(&scan->excluded);
    VEC_EACH (fd, &scan->clocks)
        close_fd(fd);
    VEC_FREE(&scan->clocks);
}

static int scan_begin_run(struct tasks *tasks, pid_t pid, struct error *err)
{
    ((struct scan *)tasks->collector_state)->counted_ns = 0;
    return 0;
}

static void scan_end_run(struct tasks *tasks)
{
}

static void read_clocks(struct tasks *tasks)
{
    struct scan *scan = tasks->collector_state;
    uint64_t sum = 0;
    VEC_EACH (fd, &scan->clocks) {
        uint64_t ns = 0;
        sum += read(*fd, &ns, sizeof(ns)) > 0 ? ns : 0;
    }
    scan->counted_ns += tasks->is_on && sum > scan->clocked_ns ? sum - scan->clocked_ns : 0;
    scan->clocked_ns = sum;
}

/* The two clocks differ a little anyway: /proc lags a running thread by up to a tick. */
static void make_up_cpu_time(struct tasks *tasks)
{
    const struct scan *scan = tasks->collector_state;
    const uint64_t attributed = tasks->rows.attributed[FIGURE_RUN];
    if (scan->counted_ns <= attributed + attributed / 50 + 20 * NS_PER_MS)
        return;
    rows_make_up(tasks, FIGURE_RUN, scan->counted_ns);
    note_add(&tasks->config->notes, NOTE_LOST, 0,
             "some CPU time was used by threads that cstat did not find in time; it is "
             "unattributed, and their waits and other counts are missing");
}

static int scan_report_all(struct tasks *tasks, const struct round *round, struct error *err)
{
    struct scan *scan = tasks->collector_state;
    if (tasks->occasion != FOR_PROFILE)
        read_clocks(tasks);
    look_for_threads(tasks);
    const size_t known = scan->list.all.length;
    watch_list_report(&scan->list, tasks, false);
    if (scan->list.all.length < known && tasks->is_on)
        note_add(&tasks->config->notes, NOTE_LOST, 0,
                 "threads ended between two looks at /proc, so their last moments are missing");
    if (round)
        make_up_cpu_time(tasks);
    return 0;
}

const struct task_collector task_scan_collector = {
    .name = "/proc",
    .state_size = sizeof(struct scan),
    .look_every_ms = LOOK_EVERY_MS,
    .open = scan_open,
    .close = scan_close,
    .begin_run = scan_begin_run,
    .end_run = scan_end_run,
    .report_all = scan_report_all,
};
