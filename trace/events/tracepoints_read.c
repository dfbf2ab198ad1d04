/* tracepoints_read.c - turn the kernel's perf records into the queue's. */
#include <string.h>
#include <sys/param.h>

#include "trace/events/tracepoints.h"
#include "util/clock.h"

/* The layouts that TRACEPOINT_SAMPLE_TYPE gives. */
struct sample {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t time_ns, period;
    uint32_t size;
    uint16_t id; /* the raw data starts here */
};

struct comm_record {
    struct perf_event_header header;
    uint32_t pid, tid;
    char comm[];
};

struct task_record {
    struct perf_event_header header;
    uint32_t pid, parent_pid, tid, parent_tid;
};

struct mmap_record {
    struct perf_event_header header;
    uint32_t pid, tid;
};

struct lost_record {
    struct perf_event_header header;
    uint64_t id, count;
};

/* All but a sample end with it. */
static uint64_t time_of(const struct perf_event_header *record)
{
    return ((const uint64_t *)((const char *)record + record->size))[-1];
}

static void note_exec(void *context, const struct perf_event_header *record)
{
    struct tracepoints *tracepoints = context;
    if (record->type == PERF_RECORD_COMM && !tracepoints->exec_ns)
        tracepoints->exec_ns = time_of(record);
}

static bool is_own(struct tracepoints *tracepoints, const struct sample *sample)
{
    const pid_t pid = (pid_t)sample->pid;
    if (!pid)
        return false;
    if (pid != tracepoints->held_pid)
        return pid == tracepoints->own_pid || pid == tracepoints->config->target.launcher;
    if (!tracepoints->exec_ns)
        ring_drain(&tracepoints->exec_watch, note_exec, tracepoints);
    return !tracepoints->exec_ns || sample->time_ns < tracepoints->exec_ns;
}

static void take_sample(struct tracepoints *tracepoints, const struct sample *sample)
{
    if (sample->size < sizeof(sample->id) || is_own(tracepoints, sample))
        return;
    const struct record record = {
        .kind = RECORD_TRACEPOINT,
        .time_ns = sample->time_ns,
        .tid = (pid_t)sample->tid > 0 ? sample->tid : 0, /* -1 once it has been reaped */
        .number = (int32_t)tracepoints->index_by_id.items[sample->id],
    };
    queue_add_parts(tracepoints->queue, record, (const char *)sample + offsetof(struct sample, id),
                    sample->size);
}

static void take_comm(struct tracepoints *tracepoints, const struct comm_record *comm)
{
    const bool is_exec =
        tracepoints->follows_tasks && comm->header.misc & PERF_RECORD_MISC_COMM_EXEC;
    struct record record = {.kind = is_exec ? RECORD_LOADING : RECORD_NAME,
                            .time_ns = time_of(&comm->header),
                            .tid = comm->tid};
    memcpy(record.comm, comm->comm, strnlen(comm->comm, sizeof(record.comm) - 1));
    queue_add_parts(tracepoints->queue, record, NULL, 0);
}

static void take_task(struct tracepoints *tracepoints, const struct task_record *task)
{
    const struct record record = {.kind = task->header.type == PERF_RECORD_FORK ? RECORD_FORK
                                                                                : RECORD_UNWATCHED,
                                  .time_ns = time_of(&task->header),
                                  .tid = task->tid,
                                  .result = task->parent_tid};
    queue_add_parts(tracepoints->queue, record, NULL, 0);
}

static void take_mapping(struct tracepoints *tracepoints, const struct mmap_record *mapping)
{
    const struct record record = {
        .kind = RECORD_MAPPED, .time_ns = time_of(&mapping->header), .tid = mapping->tid};
    queue_add_parts(tracepoints->queue, record, NULL, 0);
}

static uint64_t untold_losses(const struct tracepoints *tracepoints)
{
    uint64_t total = 0;
    VEC_EACH (fd, &tracepoints->sampling_fds) {
        struct {
            uint64_t value, lost;
        } counts;
        if (read(*fd, &counts, sizeof(counts)) == sizeof(counts))
            total += counts.lost;
    }
    return total > tracepoints->lost ? total - tracepoints->lost : 0;
}

/* The ring's number includes the records about tasks, which would never have been lines. */
static void take_loss(struct tracepoints *tracepoints, const struct lost_record *lost)
{
    const uint64_t most = tracepoints->counts_losses ? untold_losses(tracepoints) : UINT64_MAX;
    const uint64_t count = MIN(lost->count, most);
    tracepoints->lost += count;
    queue_add_loss(tracepoints->queue, time_of(&lost->header), count);
}

static void take(void *context, const struct perf_event_header *record)
{
    if (record->type == PERF_RECORD_SAMPLE)
        take_sample(context, (const struct sample *)record);
    else if (record->type == PERF_RECORD_COMM)
        take_comm(context, (const struct comm_record *)record);
    else if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT)
        take_task(context, (const struct task_record *)record);
    else if (record->type == PERF_RECORD_MMAP)
        take_mapping(context, (const struct mmap_record *)record);
    else if (record->type == PERF_RECORD_LOST)
        take_loss(context, (const struct lost_record *)record);
}

void tracepoints_drain(struct tracepoints *tracepoints, struct queue *queue)
{
    tracepoints->queue = queue;
    VEC_EACH (ring, &tracepoints->rings)
        if (ring->header)
            ring_drain(ring, take, tracepoints);
}

void tracepoints_add_last_losses(struct tracepoints *tracepoints, struct queue *queue)
{
    if (tracepoints->counts_losses)
        queue_add_loss(queue, clock_now_ns(), untold_losses(tracepoints));
}
