/* ptrace_collector.c - follow a command without privilege. ptrace stops each thread at its birth,
 * at an exec and at its exit, which is when /proc is read; its syscalls run freely. */
#include "sources/ptrace/tracer.h"
#include "sources/tasks/remainder.h"
#include "sources/tasks/watched.h"
#include "util/clock.h"

struct ptrace_state {
    struct watch_list list;
    struct remainder remainder;
};

static struct ptrace_state *state_of(const struct tasks *tasks)
{
    return tasks->collector_state;
}

static void let_go(struct tasks *tasks, struct watched *watched, const char *reason)
{
    struct watch_list *list = &state_of(tasks)->list;
    watch_list_report(list, tasks, true);
    watched_count_heirs(list, tasks, watched);
    tasks->rows.lacks_threads = true;
    if (tasks->profile)
        tasks->profile->lacks_threads = true;
    note_add(&tasks->config->notes, NOTE_LOST, 0,
             "cstat did not follow %s, which %s: its waits are missing, its descendants have no "
             "rows, and their time and most of its own are unattributed; root needs no ptrace",
             watched->report.comm, reason);
}

static void on_life(void *context, const struct traced_life *life)
{
    struct tasks *tasks = context;
    struct watch_list *list = &state_of(tasks)->list;
    struct watched *watched = watched_find(list, life->tid);
    struct watched *heir =
        life->former_tid != life->tid ? watched_find(list, life->former_tid) : NULL;
    if (watched && (heir || watched->is_untraced) && life->event != LIFE_DEATH) {
        watched_end(list, tasks, watched);
        watched = NULL;
    }
    if (heir)
        watched_change_id(list, watched = heir, life->tid);
    if (!watched && life->event != LIFE_DEATH)
        watched = watched_add(list, tasks, life->tid, life->pid, false);
    if (!watched)
        return;
    watched->stops += life->event != LIFE_DEATH;
    if (life->event == LIFE_LET_GO) {
        let_go(tasks, watched, life->reason);
    } else if (life->event != LIFE_STOP) {
        const bool was_traced = !watched->is_untraced;
        if (!watched_end(list, tasks, watched) && was_traced)
            note_add(&tasks->config->notes, NOTE_LOST, 0,
                     "some threads were killed before cstat could read their last figures");
    }
}

static int ptrace_open(struct tasks *tasks, struct error *err)
{
    TRY(watch_list_open(&state_of(tasks)->list, tasks, err));
    note_add(&tasks->config->notes, NOTE_INFO, 0,
             "without BPF, ptrace stops each thread briefly at its birth, exec and exit");
    VEC_EACH (counter, &tasks->config->counters)
        if (count_has_value(counter->status) && distortion_counts_stops(counter))
            note_alert(&tasks->config->notes, "%s also counts the stops that ptrace causes",
                       counter->name);
    return tracer_observe(tasks->config,
                          &(struct tracer_observer){.context = tasks, .on_life = on_life}, err);
}

static void ptrace_end_run(struct tasks *tasks)
{
    watch_list_clear(&state_of(tasks)->list);
    remainder_end_run(&state_of(tasks)->remainder);
}

static void ptrace_close(struct tasks *tasks)
{
    ptrace_end_run(tasks);
    tracer_free(tasks->config);
}

static int ptrace_begin_run(struct tasks *tasks, pid_t pid, struct error *err)
{
    return remainder_begin_run(&state_of(tasks)->remainder, tasks, pid, err);
}

/* A thread is last read before it frees its memory. The command's accounting has that work too. */
static void make_up_totals(struct tasks *tasks, const struct usage *usage)
{
    rows_make_up(tasks, FIGURE_RUN, usage->user_ns + usage->system_ns);
    rows_make_up(tasks, FIGURE_USER, usage->user_ns);
    rows_make_up(tasks, FIGURE_SYSTEM, usage->system_ns);
    rows_make_up(tasks, FIGURE_MINOR_FAULTS, usage->minor_faults);
    rows_make_up(tasks, FIGURE_MAJOR_FAULTS, usage->major_faults);
    rows_make_up(tasks, FIGURE_FAULTS, usage->minor_faults + usage->major_faults);
    rows_make_up(tasks, FIGURE_READ_BYTES, usage->read_bytes);
    rows_make_up(tasks, FIGURE_WRITE_BYTES, usage->write_bytes);
}

/* The accounting is known only at the end, when the earlier intervals have been shown. */
static void warn_of_late_time(const struct tasks *tasks, const struct round *round)
{
    const uint64_t known_ns = tasks->rows.attributed[FIGURE_RUN] + round->elapsed_ns / 50;
    if (round->time_ns > round->elapsed_ns &&
        round->usage.user_ns + round->usage.system_ns > known_ns + NS_PER_MS)
        note_alert(&tasks->config->notes,
                   "the last interval also has the CPU time that processes of earlier ones took to "
                   "exit, which cstat learns only at the end without BPF");
}

static int ptrace_report_all(struct tasks *tasks, const struct round *round, struct error *err)
{
    struct ptrace_state *state = state_of(tasks);
    TRY(round ? remainder_read(&state->remainder, tasks, err) : 0);
    watch_list_report(&state->list, tasks, false);
    if (round)
        remainder_make_up(&state->remainder, tasks);
    if (!round || !round->has_usage || !config_covers_command(tasks->config))
        return 0;
    if (round->kind == ROUND_INTERVAL)
        warn_of_late_time(tasks, round);
    make_up_totals(tasks, &round->usage);
    return 0;
}

const struct task_collector task_ptrace_collector = {
    .name = "ptrace",
    .state_size = sizeof(struct ptrace_state),
    .open = ptrace_open,
    .close = ptrace_close,
    .begin_run = ptrace_begin_run,
    .end_run = ptrace_end_run,
    .report_all = ptrace_report_all,
};
