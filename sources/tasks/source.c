/* source.c - choose a collector, and ask it for reports when they are due. */
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/timerfd.h>

#include "sources/sources.h"
#include "sources/tasks/internal.h"
#include "util/clock.h"

/* Looking at the threads may take this share of one CPU; with very many, the looks grow rarer. */
#define LOOK_COST_FACTOR 12

static int open_collector(struct tasks *tasks, const struct task_collector *collector,
                          struct error *err)
{
    if (tasks->collector)
        tasks->collector->close(tasks);
    free(tasks->collector_state);
    tasks->collector = collector;
    tasks->collector_state = xcalloc(1, collector->state_size);
    return collector->open(tasks, err);
}

/* A running process is never put under ptrace: that would interrupt its syscalls. */
static int choose_collector(struct tasks *tasks, struct error *err)
{
    struct perf_stat_config *config = tasks->config;
    const int result = open_collector(tasks, &task_bpf_collector, err);
    const bool is_command = config->target.kind == TARGET_COMMAND;
    if (result == 0 && tasks->perf)
        perf_close_handles(&tasks->perf->open);
    if (result == 0 || config->options.may_keep_sums || (!is_command && !config->target.ids.length))
        return result;
    const struct task_collector *fallback =
        is_command ? &task_ptrace_collector : &task_scan_collector;
    if (err->code != EPERM || geteuid() == 0)
        note_add(&config->notes, NOTE_INFO, 0, "%s; %s was used", err->what, fallback->name);
    *err = (struct error){0};
    return open_collector(tasks, fallback, err);
}

static bool other_source_names_threads(const struct perf_stat_config *config)
{
    VEC_EACH (counter, &config->counters)
        if (counter->source == &syscall_source || counter->source == &call_source)
            return config_names_threads(config);
    return false;
}

static void tasks_close(struct source *source)
{
    struct tasks *tasks = source->state;
    if (!tasks)
        return;
    if (tasks->collector)
        tasks->collector->close(tasks);
    close_fd(&tasks->timer);
    close_fd(&source->poll_fd);
    rows_free(&tasks->rows);
    VEC_FREE(&tasks->columns);
    free(tasks->collector_state);
    free(tasks);
    source->state = NULL;
}

/* Give the counters back to the sources that have them as sums over each thread's descendants. */
static void keep_sums(const struct tasks *tasks)
{
    struct perf_stat_config *config = tasks->config;
    VEC_EACH (column, &tasks->columns)
        config->counters.items[column->counter].source = column->former_source;
    if (config->lent_events)
        note_add(&config->notes, NOTE_INFO, 0, "%s", INHERITED_COUNTS_NOTE);
    config->lent_events = NULL;
    config->options.counts_by_task = config->scopes.has_processes = false;
}

/* Each collector sees another part of a thread's birth and exit. */
static void set_conditions(const struct tasks *tasks)
{
    struct perf_stat_config *config = tasks->config;
    VEC_EACH (column, &tasks->columns)
        condition_set(&config->conditions, "what followed the threads for", tasks->collector->name,
                      config->counters.items[column->counter].name, true);
}

static int tasks_open(struct source *source, struct error *err)
{
    struct perf_stat_config *config = source->config;
    const struct task_settings *settings = source->settings;
    struct tasks chosen = {.config = config, .perf = config->lent_events, .timer = -1};
    columns_choose(&chosen);
    if (!chosen.columns.length && !config->options.counts_by_task)
        return 0;
    struct tasks *tasks = source->state = xcalloc(1, sizeof(*tasks));
    *tasks = chosen;
    tasks->source = source;
    tasks->profile = settings->profile;
    tasks->names_threads =
        config->options.rows_by == SCOPE_THREAD ||
        (config->options.rows_by == SCOPE_PROCESS && other_source_names_threads(config));
    config->scopes.has_processes = tasks->names_threads;
    source->poll_fd = epoll_create1(EPOLL_CLOEXEC);
    tasks->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (epoll_ctl(source->poll_fd, EPOLL_CTL_ADD, tasks->timer,
                  &(struct epoll_event){.events = EPOLLIN}) < 0)
        return error_system(err, errno, "cannot make a timer to follow threads");
    const int result = choose_collector(tasks, err);
    if (result == 0)
        set_conditions(tasks);
    if (result == 0 || !config->options.may_keep_sums)
        return result;
    keep_sums(tasks);
    tasks_close(source);
    *err = (struct error){0};
    return 0;
}

static void set_timer(const struct tasks *tasks, uint64_t last_cost_ns)
{
    const uint64_t period_ms = tasks->profile ? PROFILE_STEP_MS : tasks->collector->look_every_ms;
    const uint64_t ns = period_ms ? MAX(period_ms * NS_PER_MS, last_cost_ns * LOOK_COST_FACTOR) : 0;
    const struct itimerspec once = {.it_value = {.tv_sec = (time_t)(ns / NS_PER_SECOND),
                                                 .tv_nsec = (long)(ns % NS_PER_SECOND)}};
    timerfd_settime(tasks->timer, 0, &once, NULL);
}

static int report_all(struct tasks *tasks, enum occasion occasion, const struct round *round,
                      struct error *err)
{
    const uint64_t now = clock_now_ns(), cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    tasks->occasion = occasion;
    const int result = tasks->collector->report_all(tasks, round, err);
    tasks->occasion = FOR_PROFILE;
    if (tasks->profile)
        profile_end_step(tasks->profile, now, tasks->is_on);
    set_timer(tasks, clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns);
    return result;
}

static void switch_columns(struct tasks *tasks, uint32_t counter, bool on)
{
    const struct counter *counters = tasks->config->counters.items;
    const uint32_t group = counter == NO_INDEX ? 0 : counters[counter].group;
    tasks->is_on = on;
    VEC_EACH (column, &tasks->columns) {
        if (counter == NO_INDEX || counter == column->counter ||
            (group && counters[column->counter].group == group))
            column->is_on = on;
        tasks->is_on |= column->is_on;
    }
}

static int tasks_attach(struct source *source, pid_t pid, struct error *err)
{
    struct tasks *tasks = source->state;
    if (!tasks)
        return 0;
    if (source->config->target.kind == TARGET_COMMAND)
        rows_free(&tasks->rows);
    memset(tasks->rows.attributed, 0, sizeof(tasks->rows.attributed));
    switch_columns(tasks, NO_INDEX, config_starts_at_exec(source->config));
    if (tasks->profile)
        profile_begin_run(tasks->profile, clock_now_ns(),
                          source->config->target.kind == TARGET_COMMAND);
    set_timer(tasks, 0);
    return tasks->collector->begin_run(tasks, pid, err);
}

static void tasks_detach(struct source *source)
{
    struct tasks *tasks = source->state;
    if (tasks)
        tasks->collector->end_run(tasks);
}

/* Collectors always count. What they report while a counter is off is left out of it. */
static int tasks_enable(struct source *source, uint32_t counter, bool on, struct error *err)
{
    struct tasks *tasks = source->state;
    if (!tasks)
        return 0;
    TRY(report_all(tasks, FOR_SWITCH, NULL, err));
    switch_columns(tasks, counter, on);
    return 0;
}

static int tasks_read(struct source *source, struct round *round, struct error *err)
{
    struct tasks *tasks = source->state;
    if (!tasks)
        return 0;
    const size_t first = round->readings.length;
    TRY(report_all(tasks, FOR_ROUND, round, err));
    if (round->has_usage && config_covers_command(source->config))
        rows_make_up_peak(tasks, round->usage.max_rss_bytes);
    if (round->ends_run && tasks->profile)
        profile_end_run(tasks->profile);
    rows_flush(tasks, round);
    if (tasks->perf)
        perf_mark_silent_events(tasks->perf, round, first);
    return 0;
}

static int tasks_on_readable(struct source *source, struct error *err)
{
    struct tasks *tasks = source->state;
    uint64_t expirations = 0;
    if (read(tasks->timer, &expirations, sizeof(expirations)) > 0)
        return report_all(tasks, FOR_PROFILE, NULL, err);
    if (tasks->collector->drain)
        tasks->collector->drain(tasks);
    return 0;
}

const struct source_ops task_source = {
    .name = "tasks",
    .needs_no_counter = true,
    .claim = columns_claim,
    .list = columns_list,
    .listed_as = LISTED_TOOL,
    .open = tasks_open,
    .close = tasks_close,
    .attach = tasks_attach,
    .detach = tasks_detach,
    .enable = tasks_enable,
    .read = tasks_read,
    .on_readable = tasks_on_readable,
};
