/* ptrace_collector.c - sum the tracer's calls into the same samples as BPF gives. */
#include <string.h>
#include <sys/param.h>

#include "sources/lives.h"
#include "sources/pending.h"
#include "sources/ptrace/tracer.h"
#include "sources/syscalls/collector.h"
#include "sources/syscalls/settings.h"
#include "util/clock.h"
#include "util/key_index.h"

struct sum_key {
    pid_t tid; /* 0 unless threads are told apart, as is the serial number */
    uint32_t serial;
    int32_t number;
    uint32_t abi, error;
};

struct sum {
    struct sum_key key;
    struct sample sample;
    char comm[COMM_SIZE];
    uint64_t updated; /* a thread goes by the name in its latest sum */
};

struct sums {
    struct perf_stat_config *config;
    bool by_thread, has_buckets, enabled;
    struct lives lives;
    struct key_index keys;
    VEC(struct sum) all;
    uint32_t last; /* the sum that was used last */
    uint64_t updates;
    uint64_t drained_ns, draining_ns; /* when the last drain was, and this one */
};

/* The result lasts until the next call. */
static struct sample *sample_of(struct sums *sums, const struct traced_call *call, int32_t number,
                                uint32_t error)
{
    const struct sum_key key = {sums->by_thread ? call->tid : 0, sums->by_thread ? call->serial : 0,
                                number, call->abi, error};
    /* A call's exit mostly follows its entry. */
    const bool is_last = sums->last < sums->all.length &&
                         memcmp(&sums->all.items[sums->last].key, &key, sizeof(key)) == 0;
    const uint32_t index = sums->last =
        is_last ? sums->last : key_index_add(&sums->keys, &key, sizeof(key));
    if (index == sums->all.length)
        *VEC_PUSH(&sums->all) = (struct sum){key,
                                             {.cpu = ANY_CPU,
                                              .scope = NO_INDEX,
                                              .abi = call->abi,
                                              .number = number,
                                              .error = error}};
    struct sum *sum = &sums->all.items[index];
    memcpy(sum->comm, call->comm, COMM_SIZE);
    sum->updated = ++sums->updates;
    return &sum->sample;
}

static void count_entry(void *state, const struct traced_call *call)
{
    sample_of(state, call, call->number, 0)->count++;
}

/* The part of a call up to `end_ns` that lies after the last drain. One precedes each switch. */
static uint64_t time_spent(const struct sums *sums, const struct traced_call *call, uint64_t end_ns)
{
    const uint64_t start_ns = MAX(call->entry_ns, sums->drained_ns);
    const bool counts = sums->enabled && !syscall_never_returns(call->abi, call->number);
    return counts && end_ns > start_ns ? end_ns - start_ns : 0;
}

static void time_pending(void *state, const struct traced_call *call)
{
    struct sums *sums = state;
    const uint64_t ns = time_spent(sums, call, sums->draining_ns);
    if (ns)
        sample_of(sums, call, call->number, 0)->total_ns += ns;
}

static void count_exit(void *state, const struct traced_call *call)
{
    struct sample *sample = sample_of(state, call, call->number, 0);
    sample->count += !call->was_entered;
    sample->total_ns += time_spent(state, call, call->exit_ns);
    if (call->entry_ns && !syscall_never_returns(call->abi, call->number))
        distribution_add(&sample->durations, call->exit_ns - call->entry_ns,
                         ((struct sums *)state)->has_buckets);
    if (call->resumed_error)
        sample_of(state, call, call->interrupted, call->resumed_error)->count++;
    else if (syscall_result_errno(call->result) && !syscall_is_sigreturn(call->abi, call->number))
        sample_of(state, call, call->number, syscall_result_errno(call->result))->count++;
}

static void count_pending(void *state, const struct traced_call *call)
{
    const struct sums *sums = state;
    if (!call->was_entered && !(sums->enabled && sums->config->target.ids.length))
        return;
    struct sample *sample = sample_of(state, call, call->number, 0);
    sample->count += !call->was_entered;
    sample->in_progress++;
}

static void forget_all(struct sums *sums)
{
    VEC_EACH (sum, &sums->all)
        distribution_free(&sum->sample.durations);
    key_index_free(&sums->keys);
    sums->all.length = 0;
}

static int ptrace_open(void *state, struct source *source, const struct syscall_wants *wants,
                       struct error *err)
{
    struct sums *sums = state;
    sums->config = source->config;
    sums->by_thread = config_names_threads(source->config);
    sums->has_buckets = syscall_wants_any(wants, WANT_BUCKETS);
    const struct syscall_settings *settings = source->settings;
    const struct tracer_observer observer = {
        .context = sums,
        .on_entry = count_entry,
        .on_exit = count_exit,
        .chosen = settings->collector == COLLECTOR_SECCOMP ? wants : NULL,
        .needs_names = sums->by_thread,
    };
    return tracer_observe(source->config, &observer, err);
}

static void ptrace_close(void *state)
{
    struct sums *sums = state;
    forget_all(sums);
    VEC_FREE(&sums->all);
    lives_free(&sums->lives);
    tracer_free(sums->config);
}

static int ptrace_begin_run(void *state, pid_t pid, struct error *err)
{
    struct sums *sums = state;
    sums->enabled = config_starts_at_exec(sums->config);
    lives_free(&sums->lives);
    forget_all(sums);
    return 0;
}

static void ptrace_enable(void *state, bool on)
{
    struct sums *sums = state;
    sums->enabled = on;
    tracer_enable(sums->config, on);
}

static int compare_by_thread_then_latest(const void *first, const void *second)
{
    const struct sum *a = first, *b = second;
    if (a->key.tid != b->key.tid)
        return a->key.tid - b->key.tid;
    if (a->key.serial != b->key.serial)
        return a->key.serial < b->key.serial ? -1 : 1;
    return (a->updated < b->updated) - (a->updated > b->updated);
}

static int ptrace_drain(void *state, const struct round *round, sample_list *samples,
                        struct error *err)
{
    struct sums *sums = state;
    sums->draining_ns = clock_now_ns();
    tracer_each_pending(sums->config, time_pending, sums);
    sums->drained_ns = sums->draining_ns;
    if (round && round->ends_run)
        tracer_each_pending(sums->config, count_pending, sums);
    if (sums->all.length)
        qsort(sums->all.items, sums->all.length, sizeof(struct sum), compare_by_thread_then_latest);
    VEC_EACH (sum, &sums->all) {
        if (sums->by_thread)
            sum->sample.scope =
                lives_scope(&sums->lives, sums->config, sum->key.tid, sum->key.serial, sum->comm);
        *VEC_PUSH(samples) = sum->sample;
        sum->sample.durations = (struct distribution){0};
    }
    forget_all(sums);
    return 0;
}

const struct collector_ops ptrace_collector = {
    .state_size = sizeof(struct sums),
    .distorts = true,
    .open = ptrace_open,
    .close = ptrace_close,
    .begin_run = ptrace_begin_run,
    .enable = ptrace_enable,
    .drain = ptrace_drain,
};
