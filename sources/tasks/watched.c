#include "sources/tasks/watched.h"

#include <fcntl.h>
#include <search.h>
#include <stdio.h>
#include <sys/param.h>

#include "util/clock.h"
#include "util/file.h"
#include "util/proc.h"

/* The fields of /proc/PID/stat, numbered as in proc(5). */
enum {
    STAT_STATE = 3,
    STAT_MINOR_FAULTS = 10,
    STAT_MAJOR_FAULTS = 12,
    STAT_USER = 14,
    STAT_SYSTEM,
    STAT_START = 22,
    STAT_IO_DELAY = 42,
    STAT_FIELDS
};

/* Enough for a status file with the CPU and node masks of the largest machines. */
#define PROC_TEXT_SIZE 16384

/* Each birth and exit reads several files, so this allocates nothing. */
static bool read_file(const struct watched *watched, const char *name, char *text)
{
    snprintf(text, PROC_TEXT_SIZE, "/proc/%d/task/%d/%s", watched->tid, watched->tid, name);
    AUTO_CLOSE int fd = open(text, O_RDONLY | O_CLOEXEC);
    const ssize_t length = fd < 0 ? -1 : read(fd, text, PROC_TEXT_SIZE - 1);
    text[MAX(length, 0)] = '\0';
    return length > 0;
}

static uint64_t field(const char *text, const char *key)
{
    const char *at = strstr(text, key);
    return at ? strtoull(at + strlen(key), NULL, 10) : 0;
}

static bool read_schedstat(const struct watched *watched, uint64_t *run_ns, uint64_t *wait_ns)
{
    char text[PROC_TEXT_SIZE], *at = text;
    if (!read_file(watched, "schedstat", text))
        return false;
    *run_ns = strtoull(at, &at, 10);
    *wait_ns = strtoull(at, &at, 10);
    return true;
}

static bool read_stat(const struct watched *watched, uint64_t fields[STAT_FIELDS], char *comm)
{
    char text[PROC_TEXT_SIZE];
    char *at = read_file(watched, "stat", text) ? strrchr(text, ')') : NULL;
    const char *name = strchr(text, '(');
    if (!at || !name || strlen(at) < strlen(") S"))
        return false;
    snprintf(comm, TASK_NAME_SIZE, "%.*s", (int)(at - name - 1), name + 1);
    fields[STAT_STATE] = (uint64_t)at[2];
    at += strlen(") S");
    for (size_t i = STAT_STATE + 1; i < STAT_FIELDS; i++)
        fields[i] = strtoull(at, &at, 10);
    return true;
}

/* Blocked time is what is left of a life. The kernel books a wait for a CPU only when it is over,
 * and leaves out what a hypervisor took. So what is left is a wait if the thread never slept. */
static void split_life(struct watched *watched, uint64_t now, uint64_t wait_ns, bool has_slept)
{
    uint64_t *figures = watched->report.figures;
    const uint64_t life = now - watched->report.start_ns;
    figures[FIGURE_WAIT_CPU] = MAX(figures[FIGURE_WAIT_CPU], wait_ns);
    const uint64_t known = figures[FIGURE_RUN] + figures[FIGURE_WAIT_CPU] + figures[FIGURE_BLOCKED];
    figures[has_slept ? FIGURE_BLOCKED : FIGURE_WAIT_CPU] += life > known ? life - known : 0;
    watched->report.until_ns = now;
}

/* A parent waits for its vfork in the state that otherwise means I/O. */
static bool awaits_vfork(const struct watched *watched)
{
    char function[PROC_TEXT_SIZE];
    return read_file(watched, "wchan", function) &&
           (strstr(function, "clone") || strstr(function, "fork"));
}

static void take_state(const struct watch_list *list, struct watched *watched, const uint64_t *stat)
{
    struct task_report *report = &watched->report;
    const char state = (char)stat[STAT_STATE];
    watched->was_runnable = state == 'R' || state == 't';
    if (!watched->was_runnable)
        report->was_uninterruptible = state == 'D' && !awaits_vfork(watched);
    report->figures[FIGURE_USER] = proc_ticks_to_ns(stat[STAT_USER]);
    report->figures[FIGURE_SYSTEM] = proc_ticks_to_ns(stat[STAT_SYSTEM]);
    report->figures[FIGURE_MINOR_FAULTS] = stat[STAT_MINOR_FAULTS];
    report->figures[FIGURE_MAJOR_FAULTS] = stat[STAT_MAJOR_FAULTS];
    report->figures[FIGURE_FAULTS] = stat[STAT_MINOR_FAULTS] + stat[STAT_MAJOR_FAULTS];
    if (list->sees_io)
        report->figures[FIGURE_WAIT_IO] =
            MIN(proc_ticks_to_ns(stat[STAT_IO_DELAY]), report->figures[FIGURE_BLOCKED]);
}

static void read_process_name(struct watched *watched)
{
    struct task_report *report = &watched->report;
    const bool leads = watched->tid == (pid_t)report->pid;
    AUTO_FREE char *name = leads ? NULL : file_read_text("/proc/%u/comm", report->pid);
    if (leads || name)
        snprintf(report->process_comm, TASK_NAME_SIZE, "%s", name ? name : report->comm);
}

static void read_storage_bytes(const struct tasks *tasks, struct watched *watched)
{
    char text[PROC_TEXT_SIZE];
    if (!columns_counter_of(tasks, FIGURE_READ_BYTES) &&
        !columns_counter_of(tasks, FIGURE_WRITE_BYTES))
        return;
    if (read_file(watched, "io", text)) {
        watched->report.figures[FIGURE_READ_BYTES] = field(text, "\nread_bytes:");
        watched->report.figures[FIGURE_WRITE_BYTES] = field(text, "\nwrite_bytes:");
    } else if (errno == EACCES && !watched->is_untraced) {
        note_add(&tasks->config->notes, NOTE_LOST, 0,
                 "the bytes that %s read and wrote are hidden from this user",
                 watched->report.process_comm);
    }
}

/* Returns false if the thread is gone, or a zombie whose figures are now final. */
static bool read_proc(const struct watch_list *list, const struct tasks *tasks,
                      struct watched *watched)
{
    uint64_t *figures = watched->report.figures;
    uint64_t stat[STAT_FIELDS], wait_ns = 0;
    char status[PROC_TEXT_SIZE], comm[TASK_NAME_SIZE];
    if (!read_stat(watched, stat, comm) ||
        (watched->start_ticks && watched->start_ticks != stat[STAT_START]) ||
        !read_file(watched, "status", status) ||
        !read_schedstat(watched, &figures[FIGURE_RUN], &wait_ns))
        return false;
    const uint64_t voluntary = field(status, "\nvoluntary_ctxt_switches:");
    const uint64_t sleeps = MAX(figures[FIGURE_SLEEPS], voluntary - MIN(voluntary, watched->stops));
    split_life(watched, clock_now_ns(), wait_ns,
               sleeps > figures[FIGURE_SLEEPS] || !watched->was_runnable);
    figures[FIGURE_SLEEPS] = sleeps;
    figures[FIGURE_SWITCHES] = sleeps + field(status, "\nnonvoluntary_ctxt_switches:");
    figures[FIGURE_MAX_RSS] = field(status, "\nVmHWM:") * 1024;
    memcpy(watched->report.comm, comm, sizeof(comm));
    take_state(list, watched, stat);
    read_process_name(watched);
    if (stat[STAT_STATE] == 'Z' || stat[STAT_STATE] == 'X')
        return false;
    read_storage_bytes(tasks, watched);
    return true;
}

static void read_events(struct watch_list *list, const struct tasks *tasks, struct watched *watched)
{
    struct error err;
    if (!watched->events.handles.length)
        return;
    round_reset(&list->scratch);
    if (perf_read_lent(tasks->perf, &watched->events, &list->scratch, &err) < 0)
        note_add(&tasks->config->notes, NOTE_LOST, 0, "%s", err.what);
    VEC_EACH (reading, &list->scratch.readings) {
        const uint32_t index = columns_count_of(tasks, reading->counter);
        if (index == NO_INDEX)
            continue;
        watched->counts[index].value += reading->value;
        watched->counts[index].enabled_ns += reading->enabled_ns;
        watched->counts[index].running_ns += reading->running_ns;
    }
}

static void open_events(struct tasks *tasks, struct watched *watched, enum perf_site_use use)
{
    const struct perf_site site = {.pid = watched->tid, .cpu = ANY_CPU, .use = use};
    struct error err;
    for (size_t i = 0; tasks->counts && i < tasks->perf->groups.length; i++) {
        const struct perf_group *group = &tasks->perf->groups.items[i];
        if (columns_need_group(tasks, group) &&
            perf_lend_group(tasks->perf, group, site, &watched->events, &err) < 0 &&
            err.code != ESRCH)
            note_add(&tasks->config->notes, NOTE_LOST, 0, "%s leaves out some threads: %s",
                     perf_member(tasks->perf, group, 0)->name, strerror(err.code));
    }
}

static int compare_tids(const void *a, const void *b)
{
    return *(const pid_t *)a - *(const pid_t *)b;
}

struct watched *watched_find(const struct watch_list *list, pid_t tid)
{
    struct watched **found = tfind(&tid, &list->by_tid, compare_tids);
    return found ? *found : NULL;
}

/* That of any other thread of the process. The leader may have ended before them. */
static uint64_t process_serial(const struct watch_list *list, const struct task_report *report)
{
    const struct watched *leader = watched_find(list, (pid_t)report->pid);
    for (size_t i = 0; !leader && report->tid != report->pid && i < list->all.length; i++)
        if (list->all.items[i]->report.pid == report->pid)
            leader = list->all.items[i];
    return leader ? leader->report.process : report->serial;
}

struct watched *watched_add(struct watch_list *list, struct tasks *tasks, pid_t tid, pid_t pid,
                            bool since_birth)
{
    struct watched *watched =
        xcalloc(1, sizeof(*watched) + tasks->counts * sizeof(struct task_count));
    struct task_report *report = &watched->report;
    uint64_t stat[STAT_FIELDS] = {0}, run_ns = 0, wait_ns = 0;
    watched->tid = tid;
    *report = (struct task_report){++list->serials, .tid = (uint32_t)tid, .pid = (uint32_t)pid};
    if (!read_schedstat(watched, &run_ns, &wait_ns) ||
        (since_birth && !read_stat(watched, stat, report->comm))) {
        free(watched);
        return NULL;
    }
    const uint64_t age =
        since_birth ? clock_read_ns(CLOCK_BOOTTIME) - proc_ticks_to_ns(stat[STAT_START]) : 0;
    report->until_ns = clock_now_ns();
    report->start_ns = report->until_ns - MAX(age, run_ns + wait_ns);
    report->process = process_serial(list, report);
    watched->start_ticks = stat[STAT_START];
    watched->was_runnable = !since_birth;
    watched->position = list->all.length;
    *VEC_PUSH(&list->all) = watched;
    xtsearch(watched, &list->by_tid, compare_tids);
    open_events(tasks, watched, SITE_ALONE);
    return watched;
}

void watched_change_id(struct watch_list *list, struct watched *watched, pid_t tid)
{
    tdelete(watched, &list->by_tid, compare_tids);
    watched->tid = tid;
    xtsearch(watched, &list->by_tid, compare_tids);
}

void watched_count_heirs(struct watch_list *list, struct tasks *tasks, struct watched *watched)
{
    uint64_t stat[STAT_FIELDS] = {0};
    read_proc(list, tasks, watched);
    read_stat(watched, stat, watched->report.comm);
    watched->start_ticks = stat[STAT_START];
    watched->is_untraced = true;
    read_events(list, tasks, watched);
    perf_close_handles(&watched->events);
    open_events(tasks, watched, SITE_WITH_HEIRS);
}

static void forget(struct watch_list *list, struct watched *watched)
{
    struct watched *last = list->all.items[--list->all.length];
    list->all.items[watched->position] = last;
    last->position = watched->position;
    tdelete(watched, &list->by_tid, compare_tids);
    perf_close_handles(&watched->events);
    free(watched);
}

static void finish(struct watch_list *list, struct tasks *tasks, struct watched *watched)
{
    read_events(list, tasks, watched);
    watched->report.state = TASK_ENDED;
    /* One that was never read has no name. */
    if (!watched->report.process_comm[0])
        watched->report.tid = 0;
    rows_take(tasks, &watched->report, watched->counts);
    forget(list, watched);
}

bool watched_end(struct watch_list *list, struct tasks *tasks, struct watched *watched)
{
    const bool was_there = read_proc(list, tasks, watched);
    finish(list, tasks, watched);
    return was_there;
}

void watch_list_report(struct watch_list *list, struct tasks *tasks, bool only_untraced)
{
    for (size_t i = 0; i < list->all.length; i++) {
        struct watched *watched = list->all.items[i];
        if (only_untraced && !watched->is_untraced)
            continue;
        if (!read_proc(list, tasks, watched) && watched->is_untraced) {
            finish(list, tasks, watched);
            i--;
            continue;
        }
        if (tasks->occasion != FOR_PROFILE)
            read_events(list, tasks, watched);
        rows_take(tasks, &watched->report, watched->counts);
    }
}

int watch_list_open(struct watch_list *list, struct tasks *tasks, struct error *err)
{
    struct counter *io = columns_counter_of(tasks, FIGURE_WAIT_IO);
    if (!file_exists("/proc/self/task/%d/schedstat", getpid())) {
        error_format(err, ENOENT, false,
                     "cannot follow threads without /proc/PID/schedstat of this PID namespace");
        return error_hint(err, "mount /proc; with that, root uses BPF and needs no schedstat");
    }
    list->sees_io = file_read_number(0, "/proc/sys/kernel/task_delayacct") > 0;
    if (io && !list->sees_io)
        counter_set_status(io, COUNT_NOT_SUPPORTED,
                           "the wait for I/O is hidden in wait.blocked; seeing it needs root, or "
                           "sysctl kernel.task_delayacct=1");
    if (columns_counter_of(tasks, FIGURE_USER) || columns_counter_of(tasks, FIGURE_SYSTEM) ||
        (io && list->sees_io))
        note_add(&tasks->config->notes, NOTE_INFO, 0,
                 "/proc cuts each thread's user, system and I/O time to whole ticks of 10 ms");
    return 0;
}

void watch_list_clear(struct watch_list *list)
{
    while (list->all.length)
        forget(list, list->all.items[0]);
    VEC_FREE(&list->all);
    round_free(&list->scratch);
    list->scratch = (struct round){0};
}
