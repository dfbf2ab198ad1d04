/* bpf_collector.c - reports from account.bpf.c. */
#include <inttypes.h>
#include <sys/epoll.h>

#include "sources/bpf/follow.h"
#include "sources/syscalls/names.h"
#include "sources/tasks/internal.h"
#include "util/clock.h"
#include "util/proc.h"

#define PURPOSE "following threads"
/* Room for some 40,000 threads that end before cstat gets a CPU. */
#define RING_BYTES (16U << 20)

static const unsigned char image[] __attribute__((aligned(8))) = {
#include "sources/tasks/account.bpf.inc"
};

struct bpf_state {
    struct loader loader;
    struct follow follow;
    struct account_control *control;
    struct ring_buffer *ring;
    struct perf_handles events;
    struct buffer living;
    bool reads_times;
};

/* As the kernel does, split the exact time on a CPU in the ratio of the samples. */
static void complete(struct task_report *report)
{
    uint64_t *figures = report->figures;
    const uint64_t sampled = figures[FIGURE_USER] + figures[FIGURE_SYSTEM];
    figures[FIGURE_SYSTEM] =
        sampled ? (uint64_t)((uint128_t)figures[FIGURE_RUN] * figures[FIGURE_SYSTEM] / sampled) : 0;
    figures[FIGURE_USER] = figures[FIGURE_RUN] - figures[FIGURE_SYSTEM];
    figures[FIGURE_FAULTS] = figures[FIGURE_MINOR_FAULTS] + figures[FIGURE_MAJOR_FAULTS];
    report->comm[TASK_NAME_SIZE - 1] = report->process_comm[TASK_NAME_SIZE - 1] = '\0';
}

static int take_ended(void *context, void *record, size_t size)
{
    struct tasks *tasks = context;
    struct task_report report = *(const struct task_report *)record;
    complete(&report);
    if (report.peak_is_inherited && columns_counter_of(tasks, FIGURE_MAX_RSS))
        note_add(&tasks->config->notes, NOTE_INFO, 0,
                 "on this kernel, the max_rss of a program is at least what its process had before "
                 "the exec, as from its parent");
    rows_take(tasks, &report, (const void *)((const struct task_report *)record + 1));
    return 0;
}

/* On whole CPUs, an event that is no part of a core or of the scheduler would cost every task. */
static int check_events(const struct tasks *tasks, struct error *err)
{
    const struct target *target = &tasks->config->target;
    if (tasks->counts > TASK_BPF_COUNTS)
        return error_set(err, E2BIG, "BPF follows threads with at most %d events", TASK_BPF_COUNTS);
    VEC_EACH (column, &tasks->columns) {
        const struct counter *counter = &tasks->config->counters.items[column->counter];
        if (column->kind == COLUMN_EVENT &&
            (target->kind == TARGET_COMMAND || target->ids.length) &&
            !perf_suits_whole_cpus(counter))
            return error_set(err, ENOTSUP, "BPF would have to count %s on whole CPUs",
                             counter->name);
    }
    return 0;
}

static int store_events(struct tasks *tasks, struct error *err)
{
    struct bpf_state *bpf = tasks->collector_state;
    const int map = loader_map_fd(&bpf->loader, "events");
    VEC_EACH (handle, &bpf->events.handles) {
        const struct perf_group *group = &tasks->perf->groups.items[handle->group];
        for (size_t i = 0; i < group->members.length; i++) {
            const uint32_t count = columns_count_of(tasks, group->members.items[i]);
            const uint32_t key = (uint32_t)handle->site.cpu * tasks->counts + count;
            const int fd = bpf->events.slots.items[handle->first_slot + i].fd;
            if (count != NO_INDEX && bpf->loader.api.bpf_map_update_elem(map, &key, &fd, BPF_ANY))
                return error_system(err, errno, "BPF cannot read %s",
                                    perf_member(tasks->perf, group, i)->name);
        }
    }
    return 0;
}

static int open_events(struct tasks *tasks, struct error *err)
{
    struct bpf_state *bpf = tasks->collector_state;
    if (!tasks->counts)
        return 0;
    VEC_EACH (cpu, &tasks->config->machine.online)
        VEC_EACH (group, &tasks->perf->groups)
            if (columns_need_group(tasks, group))
                TRY(perf_lend_group(tasks->perf, group,
                                    (struct perf_site){.pid = -1, .cpu = *cpu, .use = SITE_ALONE},
                                    &bpf->events, err));
    return store_events(tasks, err);
}

static void configure(struct tasks *tasks)
{
    static const char *const sync_calls[] = {"fsync", "fdatasync",       "sync",        "syncfs",
                                             "msync", "sync_file_range", "io_getevents"};
    struct bpf_state *bpf = tasks->collector_state;
    const cpu_list *cpus = &tasks->config->machine.online;
    struct account_settings settings = {tasks->counts, (uint32_t)getpagesize(), RING_BYTES / 16,
                                        bpf->reads_times};
    memset(settings.sync_calls, -1, sizeof(settings.sync_calls));
    for (size_t i = 0; i < ARRAY_SIZE(sync_calls); i++)
        settings.sync_calls[i] = BLOCKER_OF(ABI_NATIVE, syscall_number(ABI_NATIVE, sync_calls[i]));
    loader_set_constants(&bpf->loader, ".rodata.account", &settings, sizeof(settings));
    loader_set_entries(&bpf->loader, "ended", RING_BYTES);
    loader_set_entries(&bpf->loader, "events",
                       (uint32_t)(cpus->items[cpus->length - 1] + 1) * tasks->counts);
}

/* A thread that has not left its CPU since the last round has yet to get its counts. */
static void flush_counters(const struct tasks *tasks)
{
    const struct bpf_state *bpf = tasks->collector_state;
    const struct libbpf *api = &bpf->loader.api;
    const int program = api->bpf_program__fd(loader_program(&bpf->loader, "account_flush"));
    VEC_EACH (cpu, &tasks->config->machine.online)
        api->bpf_prog_test_run_opts(
            program, &(struct bpf_test_run_opts){.sz = sizeof(struct bpf_test_run_opts),
                                                 .flags = BPF_F_TEST_RUN_ON_CPU,
                                                 .cpu = (uint32_t)*cpu});
}

static int load(struct tasks *tasks, bool reads_times, struct error *err)
{
    struct bpf_state *bpf = tasks->collector_state;
    struct perf_stat_config *config = tasks->config;
    struct loader *loader = &bpf->loader;
    follow_free(&bpf->follow);
    loader_close(loader);
    *bpf = (struct bpf_state){.reads_times = reads_times};
    TRY(loader_open(loader, image, sizeof(image), PURPOSE, config->options.verbosity > 1, err));
    TRY(follow_configure(&bpf->follow, loader, config, NULL, err));
    configure(tasks);
    return loader_load(loader, err);
}

static int bpf_open(struct tasks *tasks, struct error *err)
{
    struct bpf_state *bpf = tasks->collector_state;
    struct perf_stat_config *config = tasks->config;
    struct loader *loader = &bpf->loader;
    TRY(check_events(tasks, err));
    TRY(machine_load_cpus(&config->machine, err));
    /* Some releases of Linux 6.12 refuse bpf_perf_event_read_value(). */
    const int loaded = load(tasks, true, err);
    TRY(loaded == -EINVAL && tasks->counts ? load(tasks, false, err) : loaded);
    *err = (struct error){0};
    TRY(loader_share(loader, ".data.account", (void **)&bpf->control, err));
    TRY(open_events(tasks, err));
    const int ring = loader_map_fd(loader, "ended");
    bpf->ring = loader->api.ring_buffer__new(ring, take_ended, tasks, NULL);
    if (!bpf->ring || epoll_ctl(tasks->source->poll_fd, EPOLL_CTL_ADD, ring,
                                &(struct epoll_event){.events = EPOLLIN | EPOLLET}) < 0)
        return error_system(err, errno, PURPOSE " needs a BPF ring, which cannot be mapped");
    TRY(follow_start(&bpf->follow, err));
    struct bpf_link *optional =
        loader->api.bpf_program__attach(loader_program(loader, "account_arrival"));
    if (optional)
        *VEC_PUSH(&loader->links) = optional;
    /* Here each kind of core has its own enabled time, so scaling is right. */
    VEC_EACH (column, &tasks->columns)
        config->counters.items[column->counter].unscaled = false;
    tasks->lacks_event_times = !bpf->reads_times;
    if (tasks->profile)
        tasks->profile->sees_blockers = true;
    if (config->target.kind == TARGET_CPUS && config->options.rows_by)
        note_add(&config->notes, NOTE_INFO, 0,
                 "the rows leave out idle CPUs, threads that did not run, and cstat itself");
    if (config->target.kind == TARGET_COMMAND)
        return 0;
    TRY(loader_iterate(loader, "account_living", err));
    flush_counters(tasks);
    return 0;
}

static void bpf_close(struct tasks *tasks)
{
    struct bpf_state *bpf = tasks->collector_state;
    if (bpf->ring)
        bpf->loader.api.ring_buffer__free(bpf->ring);
    follow_free(&bpf->follow);
    loader_close(&bpf->loader);
    perf_close_handles(&bpf->events);
    buffer_free(&bpf->living);
}

static void bpf_drain(struct tasks *tasks)
{
    const struct bpf_state *bpf = tasks->collector_state;
    bpf->loader.api.ring_buffer__consume(bpf->ring);
}

static int bpf_begin_run(struct tasks *tasks, pid_t pid, struct error *err)
{
    struct bpf_state *bpf = tasks->collector_state;
    if (tasks->config->target.kind == TARGET_COMMAND)
        bpf->control->exiting = 0;
    bpf->control->unseen_turns = 0;
    return follow_begin_run(&bpf->follow, pid, err);
}

/* What ends after the last round is of no run. */
static void bpf_end_run(struct tasks *tasks)
{
    struct bpf_state *bpf = tasks->collector_state;
    struct profile *profile = tasks->profile;
    follow_end_run(&bpf->follow);
    tasks->is_on = false;
    tasks->profile = NULL;
    bpf_drain(tasks);
    tasks->profile = profile;
}

/* A thread is reported at its last switch, which may come after its parent has reaped it. */
static void await_last_switches(const struct tasks *tasks)
{
    const struct bpf_state *bpf = tasks->collector_state;
    const bool is_command = tasks->config->target.kind == TARGET_COMMAND;
    const uint64_t deadline = clock_now_ns() + (is_command ? NS_PER_SECOND : 20 * NS_PER_MS);
    while (__atomic_load_n(&bpf->control->exiting, __ATOMIC_ACQUIRE) > 0 &&
           clock_now_ns() < deadline)
        usleep(100);
}

static void note_losses(const struct tasks *tasks, const struct round *round)
{
    const struct bpf_state *bpf = tasks->collector_state;
    note_list *notes = &tasks->config->notes;
    const uint64_t lost = __atomic_exchange_n(&bpf->control->lost_reports, 0, __ATOMIC_RELAXED);
    if (lost)
        note_add(notes, NOTE_LOST, round->time_ns,
                 "%" PRIu64 " threads ended faster than cstat could read of them, and are missing",
                 lost);
    if (bpf->control->unseen_turns)
        note_add(notes, NOTE_LOST, 0,
                 "the kernel did not show some context switches: the events lack those turns on a "
                 "CPU, and the waits before them count as CPU time");
    if (bpf->control->unread && !tasks->perf->is_hybrid)
        note_add(notes, NOTE_LOST, 0,
                 "the events lack what threads did on a CPU that came online during the run");
    follow_note_losses(&bpf->follow, round->time_ns);
}

/* Without each thread's own times, a counter that took turns is scaled as on the CPUs as a whole.
 */
static int measure_turns(struct tasks *tasks, struct error *err)
{
    struct bpf_state *bpf = tasks->collector_state;
    AUTO(round_free) struct round of_cpus = {0};
    TRY(perf_read_lent(tasks->perf, &bpf->events, &of_cpus, err));
    VEC_EACH (column, &tasks->columns) {
        double enabled = 0, running = 0;
        VEC_EACH (reading, &of_cpus.readings) {
            enabled += reading->counter == column->counter ? (double)reading->enabled_ns : 0;
            running += reading->counter == column->counter ? (double)reading->running_ns : 0;
        }
        column->share_missed =
            column->kind == COLUMN_EVENT && running < enabled ? 1 - running / enabled : 0;
    }
    return 0;
}

static int bpf_report_all(struct tasks *tasks, const struct round *round, struct error *err)
{
    struct bpf_state *bpf = tasks->collector_state;
    const size_t size = sizeof(struct task_report) + tasks->counts * sizeof(struct task_count);
    const bool wants_peak = round && columns_counter_of(tasks, FIGURE_MAX_RSS);
    if (round && round->ends_run)
        await_last_switches(tasks);
    if (tasks->counts && tasks->occasion != FOR_PROFILE)
        flush_counters(tasks);
    /* Those that have ended come first, as a later thread may have the same id. */
    bpf_drain(tasks);
    const uint64_t now = clock_now_ns();
    TRY(loader_iterate_into(&bpf->loader, "account_living", &bpf->living, err));
    for (size_t at = 0; at + size <= bpf->living.length; at += size) {
        struct task_report *report = (void *)(bpf->living.data + at);
        if (report->state == TASK_ENDED)
            continue;
        task_report_settle(report, now);
        if (wants_peak && !report->is_exiting && report->tid) {
            AUTO_FREE char *peak = proc_status_field((pid_t)report->tid, "VmHWM:");
            report->figures[FIGURE_MAX_RSS] = peak ? strtoull(peak, NULL, 10) * 1024 : 0;
        }
        complete(report);
        rows_take(tasks, report, (const void *)(report + 1));
    }
    bpf_drain(tasks);
    if (round)
        note_losses(tasks, round);
    return round && !bpf->reads_times ? measure_turns(tasks, err) : 0;
}

const struct task_collector task_bpf_collector = {
    .name = "BPF",
    .state_size = sizeof(struct bpf_state),
    .open = bpf_open,
    .close = bpf_close,
    .begin_run = bpf_begin_run,
    .end_run = bpf_end_run,
    .drain = bpf_drain,
    .report_all = bpf_report_all,
};
