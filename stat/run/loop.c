/* loop.c - one run: wait for whatever happens next, and read the counters when a round is due. */
#include "stat/run/internal.h"
#include "util/clock.h"
#include "util/text.h"

#define NEVER UINT64_MAX

enum polled_slot { POLL_SIGNALS, POLL_LAUNCHER, POLL_CONTROL, POLL_TARGET, POLL_SOURCES };

struct run {
    struct runner *runner;
    const struct stat_options *options;
    struct workload *workload;
    bool measured;

    /* On the monotonic clock. */
    uint64_t now;       /* when the last wait ended */
    uint64_t origin;    /* when counting began, or will after -D */
    uint64_t next_tick; /* of the hook */
    uint64_t last_read; /* 0 before the first */

    bool delayed;       /* the delay of -D is still running */
    bool stopping;      /* the run is to end as soon as the command has */
    uint64_t ticks;     /* interval deadlines that have passed */
    uint32_t intervals; /* that were handed on */
};

static uint64_t to_ns(int32_t milliseconds)
{
    return (uint64_t)milliseconds * NS_PER_MS;
}

static uint64_t time_in_run(const struct run *run)
{
    return run->now > run->origin && !run->delayed ? run->now - run->origin : 0;
}

static bool shows_intervals(const struct run *run)
{
    const int32_t limit = run->options->interval_count;
    return run->options->interval_ms && run->measured && !run->delayed &&
           (!limit || run->intervals < (uint32_t)limit);
}

/* Deadlines are absolute, so lateness does not add up. */
static uint64_t interval_deadline(const struct run *run)
{
    if (!shows_intervals(run))
        return NEVER;
    return run->origin + (run->ticks + 1) * to_ns(run->options->interval_ms);
}

static uint64_t timeout_deadline(const struct run *run)
{
    if (!run->options->timeout_ms || run->stopping || run->delayed)
        return NEVER;
    return run->origin + to_ns(run->options->timeout_ms);
}

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t next_deadline(const struct run *run)
{
    uint64_t deadline =
        earlier(run->next_tick, earlier(interval_deadline(run), timeout_deadline(run)));
    if (run->delayed)
        deadline = earlier(deadline, run->origin);
    if (run->workload->kill_at_ns)
        deadline = earlier(deadline, run->workload->kill_at_ns);
    if (watch_needs_polling(&run->runner->watch))
        deadline = earlier(deadline, run->now + to_ns(WATCH_POLL_MS));
    return deadline;
}

/* Only the launcher knows when the exec began, and whether it worked. */
static int settle_launch(struct run *run, struct error *err)
{
    struct runner *runner = run->runner;
    TRY(workload_settle(run->workload, err));
    if (config_starts_at_exec(runner->config) && !run->last_read)
        run->origin = run->workload->start_ns;
    if (runner->has_started || !run->measured)
        return 0;
    runner->has_started = true;
    return runner->hooks.started ? runner->hooks.started(runner->hooks.context, err) : 0;
}

/* The counters see the processes that still run, so the accounting must too. */
static struct usage usage_so_far(const struct run *run)
{
    const struct runner *runner = run->runner;
    struct usage usage = run->workload->usage;
    if (runner->config->target.kind == TARGET_COMMAND)
        children_add_living_usage(&runner->children, runner->launcher.pid, &usage);
    return usage;
}

static void describe_end(const struct run *run, struct round *round)
{
    round->has_exit = run->runner->user_commands > 0;
    round->exit = run->workload->exit;
    round->has_usage = run->runner->config->target.kind == TARGET_COMMAND;
    round->usage = usage_so_far(run);
    /* A run that was cut short would spoil the mean of the finished ones. */
    round->ends_run = !run->runner->outcome.interrupt || !run->runner->outcome.runs;
}

static int hand_on_round(struct run *run, bool is_last, struct error *err)
{
    struct runner *runner = run->runner;
    struct round *round = &runner->round;
    TRY(settle_launch(run, err));
    round_reset(round);
    round->kind = run->options->interval_ms ? ROUND_INTERVAL : ROUND_RUN;
    round->command = run->workload->command;
    round->time_ns = time_in_run(run);
    round->elapsed_ns = run->last_read ? run->now - run->last_read : round->time_ns;
    round->hidden =
        run->options->interval_count && run->intervals >= (uint32_t)run->options->interval_count;
    if (is_last)
        describe_end(run, round);
    else if (runner->sources.needs_usage_so_far)
        round->usage = usage_so_far(run);
    if (!run->measured || (round->kind == ROUND_RUN && !round->ends_run))
        return 0;
    sources_time_round(&runner->sources, round, run->now);
    TRY(sources_read(&runner->sources, round, err));
    /* A long series of intervals should not have to end for this to be known. */
    if (is_last || (run->intervals & (run->intervals + 1)) == 0)
        outsiders_note(&runner->outsiders, is_last, &runner->config->notes);
    run->last_read = run->now;
    run->intervals++;
    runner->outcome.runs += round->ends_run;
    runner->outcome.failed_runs += round->ends_run && round->exit.status;
    return runner->hooks.round(runner->hooks.context, round, err);
}

static int end_interval(struct run *run, struct error *err)
{
    /* Without a command, the last interval of --interval-count is the end of the run. */
    if (!run->runner->user_commands &&
        run->intervals + 1 == (uint32_t)run->options->interval_count) {
        run->stopping = true;
        return 0;
    }
    return hand_on_round(run, false, err);
}

static int pass_interval_deadline(struct run *run, struct error *err)
{
    const uint64_t ticks = time_in_run(run) / to_ns(run->options->interval_ms);
    if (ticks > run->ticks + 1)
        note_add(&run->runner->config->notes, NOTE_INFO, 0,
                 "cstat missed deadlines of -I, so some intervals are longer than asked; "
                 "their counts and rates cover their real length");
    run->ticks = ticks;
    return end_interval(run, err);
}

static void stop(struct run *run)
{
    run->stopping = true;
    workload_terminate(run->workload);
}

static void set_next_tick(struct run *run)
{
    const struct run_hooks *hooks = &run->runner->hooks;
    run->next_tick = hooks->tick ? run->now + to_ns(hooks->tick_ms) : NEVER;
}

static int pass_deadlines(struct run *run, struct error *err)
{
    if (run->now >= run->next_tick) {
        run->runner->hooks.tick(run->runner->hooks.context);
        set_next_tick(run);
    }
    workload_kill_if_due(run->workload, run->now);
    if (run->delayed && run->now >= run->origin) {
        run->delayed = false;
        TRY(runner_switch_all(run->runner, true, err));
        run->origin = run->now = clock_now_ns();
        sources_start_clock(&run->runner->sources, run->origin);
    }
    if (run->now >= timeout_deadline(run)) {
        stop(run);
        run->workload->exit.timed_out = run->workload->was_ended || !run->workload->is_alive;
    }
    const bool is_due = shows_intervals(run) && run->now >= interval_deadline(run);
    /* A timeout that ends the run here leaves this interval to be the last one. */
    const bool is_last = run->stopping && !run->workload->is_alive;
    return is_due && !is_last ? pass_interval_deadline(run, err) : 0;
}

static int cut_interval(struct run *run, struct error *err)
{
    run->now = clock_now_ns();
    return shows_intervals(run) && !run->runner->is_switch_quiet ? end_interval(run, err) : 0;
}

/* As in perf, a switch ends an interval. */
static int take_control_commands(struct run *run, struct error *err)
{
    AUTO(string_list_free) string_list lines = {0};
    control_receive(&run->runner->control, &lines);
    VEC_EACH (line, &lines) {
        control_pace(run->runner, *line);
        if (text_equal(*line, "enable"))
            TRY(cut_interval(run, err));
        TRY(control_execute(run->runner, *line, err));
        if (text_equal(*line, "disable"))
            TRY(cut_interval(run, err));
    }
    run->runner->is_switch_quiet = false;
    run->now = clock_now_ns();
    return 0;
}

static void choose_descriptors(struct run *run)
{
    struct runner *runner = run->runner;
    /* Waking up for the exec would disturb a short run, so its result is normally read at the end.
     */
    const bool awaits_exec =
        run->workload->is_launching && (!runner->has_started || runner->control.input >= 0);
    VEC_RESIZE(&runner->polled, POLL_SOURCES + runner->sources.open.length);
    struct pollfd *polled = runner->polled.items;
    polled[POLL_SIGNALS].fd = runner->signal_fd;
    polled[POLL_LAUNCHER].fd = awaits_exec ? runner->launcher.socket : -1;
    polled[POLL_CONTROL].fd = awaits_exec ? -1 : runner->control.input;
    polled[POLL_TARGET].fd = runner->watch.fd;
    for (size_t i = 0; i < runner->sources.open.length; i++)
        polled[POLL_SOURCES + i].fd = runner->sources.open.items[i].poll_fd;
    VEC_EACH (entry, &runner->polled)
        *entry = (struct pollfd){.fd = entry->fd, .events = POLLIN};
}

static int wait_for_news(struct run *run, struct error *err)
{
    const uint64_t deadline = next_deadline(run), now = clock_now_ns();
    const uint64_t wait = deadline > now ? deadline - now : 0;
    const struct timespec timeout = {.tv_sec = (time_t)(wait / NS_PER_SECOND),
                                     .tv_nsec = (long)(wait % NS_PER_SECOND)};
    choose_descriptors(run);
    watchdog_set_timeout(timeout_deadline(run));
    const int ready = watchdog_poll(run->runner->polled.items, run->runner->polled.length,
                                    deadline == NEVER ? NULL : &timeout);
    run->now = clock_now_ns();
    return ready < 0 && errno != EINTR ? error_system(err, errno, "cannot wait for the run") : 0;
}

static int take_news(struct run *run, struct error *err)
{
    struct runner *runner = run->runner;
    const struct pollfd *polled = runner->polled.items;
    if (polled[POLL_LAUNCHER].revents)
        TRY(settle_launch(run, err));
    if (polled[POLL_SIGNALS].revents)
        TRY(workload_take_signals(run->workload, err));
    if (runner->sources.waiter)
        run->now = clock_now_ns();
    if (polled[POLL_CONTROL].revents)
        TRY(take_control_commands(run, err));
    for (size_t i = 0; i < runner->sources.open.length; i++) {
        struct source *source = &runner->sources.open.items[i];
        if (polled[POLL_SOURCES + i].revents)
            TRY(source->ops->on_readable(source, err));
    }
    if (polled[POLL_TARGET].revents || watch_needs_polling(&runner->watch))
        runner->target_ended = watch_all_ended(&runner->watch);
    if (runner->target_ended || sources_want_to_stop(&runner->sources))
        stop(run);
    return 0;
}

static bool is_over(const struct run *run)
{
    const struct runner *runner = run->runner;
    if (run->workload->is_alive)
        return false;
    if (run->stopping || run->workload->exit.timed_out || runner->outcome.interrupt)
        return true;
    return runner->user_commands &&
           !(run->options->wait_descendants && children_orphans_remain(&runner->children));
}

static int begin(struct run *run, struct error *err)
{
    struct runner *runner = run->runner;
    const int32_t delay_ms = run->options->delay_ms;
    TRY(workload_prepare(run->workload, err));
    watchdog_start(run->workload);
    if (delay_ms)
        runner->hooks.say(runner->hooks.context, "Events disabled");
    else if (!config_starts_at_exec(runner->config))
        TRY(sources_enable(&runner->sources, NO_INDEX, true, err));
    run->delayed = delay_ms > 0;
    run->now = clock_now_ns();
    run->origin = run->now + (run->delayed ? to_ns(delay_ms) : 0);
    sources_start_clock(&runner->sources, run->origin);
    set_next_tick(run);
    return runner->user_commands ? workload_start(run->workload, err) : settle_launch(run, err);
}

static void note_what_was_missed(const struct run *run)
{
    struct runner *runner = run->runner;
    note_list *notes = &runner->config->notes;
    if (run->delayed)
        note_add(notes, NOTE_WARNING, 0, "the run ended before the delay of -D did");
    if (runner->target_ended && run->workload->was_ended)
        note_add(notes, NOTE_INFO, time_in_run(run),
                 "the target exited, so the command that timed the run was ended");
    /* Those that got a signal together with the command are most likely on their way out. */
    if (runner->config->target.kind == TARGET_COMMAND &&
        (!runner->outcome.interrupt || run->options->wait_descendants) &&
        children_orphans_remain(&runner->children))
        note_alert(
            notes,
            "descendants of the command live on, and what they do from here is not counted%s",
            run->stopping || run->options->wait_descendants
                ? ""
                : "; --wait-descendants waits for them");
}

static int run_to_end(struct run *run, struct error *err)
{
    TRY(begin(run, err));
    while (!is_over(run)) {
        TRY(wait_for_news(run, err));
        TRY(take_news(run, err));
        if (!is_over(run))
            TRY(pass_deadlines(run, err));
    }
    run->stopping |= run->workload->exit.timed_out;
    TRY(settle_launch(run, err));
    endings_note_run(run->workload, run->measured ? RUN_MEASURED : RUN_WARMUP);
    if (run->measured)
        note_what_was_missed(run);
    return hand_on_round(run, true, err);
}

int loop_run(struct workload *workload, enum run_purpose purpose, struct error *err)
{
    struct runner *runner = workload->runner;
    struct run run = {
        .runner = runner,
        .options = &runner->config->options,
        .workload = workload,
        .measured = purpose == RUN_MEASURED,
    };
    const int result = run_to_end(&run, err);
    watchdog_stop();
    if (result < 0) {
        struct error ignored;
        workload_terminate(workload);
        workload_wait(workload, &ignored);
    }
    sources_detach(&runner->sources);
    return result;
}
