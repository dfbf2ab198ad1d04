
#include <inttypes.h>
#include <sys/timerfd.h>

#include "sources/ptrace/tracer.h"
#include "trace/events/bpf_calls.h"
#include "trace/events/lines.h"
#include "trace/events/ptrace_calls.h"
#include "trace/events/tracepoints.h"
#include "util/clock.h"

/* The rings are emptied on a timer: a wakeup for each event would cost more than the event. */
#define TICK_NS (10 * NS_PER_MS)
/* A record waits this long for earlier ones that another CPU is still writing. */
#define SETTLING_NS (2 * NS_PER_MS)
#define RECORDS_PER_WRITE 2048
/* While cstat is behind, it keeps this much itself before it leaves the rings to fill. */
#define MOST_BACKLOG_BYTES (64U << 20)

struct trace {
    struct calls *calls; /* NULL if only tracepoints are traced */
    struct bpf_calls bpf;
    struct ptrace_calls ptrace;
    struct tracepoints tracepoints;
    struct queue queue;
    struct lines *lines;
    pid_t command;
};

static int open_ptrace(struct source *source, struct error *err)
{
    struct trace *trace = source->state;
    const struct trace_settings *settings = source->settings;
    return ptrace_calls_open(&trace->ptrace, source->config, trace->calls, &trace->queue,
                             settings->collector == COLLECTOR_SECCOMP, err);
}

/* If neither collector can be had, BPF's error is the one with a remedy. */
static int open_calls(struct source *source, struct error *err)
{
    const struct trace_settings *settings = source->settings;
    struct trace *trace = source->state;
    struct error unused;
    trace->calls = calls_new(&settings->selection, settings->filter);
    if (settings->collector == COLLECTOR_PTRACE || settings->collector == COLLECTOR_SECCOMP)
        return open_ptrace(source, err);
    const int result = bpf_calls_open(&trace->bpf, source->config, &trace->calls->orders,
                                      settings->ring_pages, err);
    if (result == 0 || settings->collector == COLLECTOR_BPF || open_ptrace(source, &unused) < 0)
        return result;
    bpf_calls_close(&trace->bpf);
    distortion_note_fallback(source->config, err);
    return 0;
}

static int trace_open(struct source *source, struct error *err)
{
    const struct trace_settings *settings = source->settings;
    const struct itimerspec ticks = {.it_interval.tv_nsec = TICK_NS, .it_value.tv_nsec = TICK_NS};
    struct trace *trace = source->state = xcalloc(1, sizeof(*trace));
    if (settings->prints_events && selection_has_any_call(&settings->selection))
        TRY(open_calls(source, err));
    trace->lines = lines_new(settings, trace->calls, &trace->queue, &source->config->notes);
    if (!settings->prints_events)
        return 0;
    source->needs_held_child = true;
    source->poll_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (source->poll_fd < 0 || timerfd_settime(source->poll_fd, 0, &ticks, NULL) < 0)
        return error_system(err, errno, "cannot make a timer");
    return 0;
}

static void trace_close(struct source *source)
{
    struct trace *trace = source->state;
    close_fd(&source->poll_fd);
    tracepoints_close(&trace->tracepoints);
    bpf_calls_close(&trace->bpf);
    ptrace_calls_close(&trace->ptrace);
    tracer_free(source->config);
    lines_free(trace->lines);
    queue_free(&trace->queue);
    calls_free(trace->calls);
    free(trace);
}

static int trace_attach(struct source *source, pid_t pid, struct error *err)
{
    const struct trace_settings *settings = source->settings;
    struct trace *trace = source->state;
    trace->command = source->config->target.kind == TARGET_COMMAND ? pid : 0;
    lines_begin(trace->lines, 0, trace->command);
    if (settings->prints_events && settings->selection.tracepoints.length)
        TRY(tracepoints_open(&trace->tracepoints, settings, source->config, pid, err));
    return trace->bpf.ring ? follow_begin_run(&trace->bpf.follow, pid, err) : 0;
}

static void switch_collectors(struct trace *trace, bool on)
{
    if (trace->bpf.ring)
        follow_enable(&trace->bpf.follow, on);
    tracepoints_enable(&trace->tracepoints, on);
}

static int trace_enable(struct source *source, uint32_t counter, bool on, struct error *err)
{
    struct trace *trace = source->state;
    if (on)
        lines_begin(trace->lines, clock_now_ns(), trace->command);
    switch_collectors(trace, on);
    return 0;
}

static void drain(struct trace *trace)
{
    if (trace->bpf.ring)
        bpf_calls_drain(&trace->bpf, &trace->queue);
    tracepoints_drain(&trace->tracepoints, &trace->queue);
}

static int print_until(struct source *source, uint64_t until_ns, struct error *err)
{
    const struct trace_sink *sink = &((const struct trace_settings *)source->settings)->sink;
    struct trace *trace = source->state;
    for (bool more = true; more;) {
        more = lines_print(trace->lines, until_ns, RECORDS_PER_WRITE);
        TRY(sink->flush(sink->context, err));
        if (more && trace->queue.records.length < MOST_BACKLOG_BYTES)
            drain(trace);
    }
    return 0;
}

static int trace_on_readable(struct source *source, struct error *err)
{
    struct trace *trace = source->state;
    uint64_t ticks = 0;
    if (read(source->poll_fd, &ticks, sizeof(ticks)) < 0)
        return 0;
    const uint64_t settled_ns = clock_now_ns() - SETTLING_NS;
    drain(trace);
    TRY(print_until(source, settled_ns, err));
    if (lines_are_enough(trace->lines) && !source->wants_to_stop)
        switch_collectors(trace, false);
    source->wants_to_stop = lines_are_enough(trace->lines);
    return 0;
}

static int trace_read(struct source *source, struct round *round, struct error *err)
{
    struct trace *trace = source->state;
    switch_collectors(trace, false);
    drain(trace);
    tracepoints_add_last_losses(&trace->tracepoints, &trace->queue);
    TRY(print_until(source, UINT64_MAX, err));
    lines_finish(trace->lines);
    if (lines_lost(trace->lines))
        note_add(&source->config->notes, NOTE_LOST, round->time_ns,
                 "%" PRIu64 " events in all came faster than they could be written; "
                 "-m makes the buffers larger",
                 lines_lost(trace->lines));
    if (trace->bpf.ring)
        follow_note_losses(&trace->bpf.follow, round->time_ns);
    return 0;
}

const struct source_ops trace_source = {
    .name = "trace",
    .needs_no_counter = true,
    .open = trace_open,
    .close = trace_close,
    .attach = trace_attach,
    .enable = trace_enable,
    .read = trace_read,
    .on_readable = trace_on_readable,
};
