#include "trace/syscalls/source.h"

#include <search.h>

#include "trace/ledger.h"
#include "trace/ptrace/distortion.h"
#include "trace/syscalls/collector.h"
#include "trace/syscalls/selector.h"
#include "util/text.h"

/* A counter that the user named, or the summary. */
struct request {
    uint32_t counter;
    struct selector selector;
    void *children; /* of a pattern: a tree of struct child */
};

struct child {
    const char *name; /* its counter's */
    uint32_t counter;
};

struct syscalls {
    const struct syscall_settings *settings;
    struct perf_stat_config *config;
    VEC(struct request) requests;
    struct ledger ledger;
    const struct collector_ops *collector;
    void *collector_state;
};

/* Counters */

static struct counter *add_counter(struct perf_stat_config *config, const char *name, bool is_time)
{
    struct counter *counter = counter_add(&config->counters, name, &syscall_source);
    counter->sparse = true;
    if (is_time)
        counter_set_unit(counter, "ns");
    return counter;
}

static int syscalls_claim(struct perf_stat_config *config, const char *name, struct error *err)
{
    struct selector selector;
    if (!text_starts_with(name, SYSCALL_PREFIX))
        return 0;
    TRY(selector_parse(name, &selector, err));
    add_counter(config, name, selector.name.aspect == ASPECT_TIME)->hidden =
        selector_is_pattern(&selector);
    return 1;
}

static void syscalls_list_names(string_list *names)
{
    string_list_add(names, SYSCALL_PREFIX "all");
    for (size_t i = 0; syscall_name_at(i); i++)
        if (syscall_number(ABI_NATIVE, syscall_name_at(i)) >= 0)
            *VEC_PUSH(names) = xasprintf(SYSCALL_PREFIX "%s", syscall_name_at(i));
}

static void add_summary_of(struct perf_stat_config *config, const char *cgroup)
{
    VEC_EACH (counter, &config->counters)
        if (counter->in_summary && text_equal(counter->cgroup, cgroup))
            return;
    struct counter *pattern = add_counter(config, SYSCALL_PREFIX "*", false);
    pattern->hidden = pattern->in_summary = true;
    pattern->cgroup = xstrdup_or_null(cgroup);
}

void syscall_add_summary(struct perf_stat_config *config)
{
    const size_t count = config->counters.length;
    for (size_t i = 0; i < count; i++)
        add_summary_of(config, config->counters.items[i].cgroup);
    if (!count)
        add_summary_of(config, NULL);
}

static bool has_row(const counter_list *counters, const char *name, const char *cgroup)
{
    VEC_EACH (counter, counters)
        if (!counter->hidden && text_equal(counter->name, name) &&
            text_equal(counter->cgroup, cgroup))
            return true;
    return false;
}

/* A counter that two patterns match, or that was also named, gets one row. */
static struct counter *add_child(struct syscalls *syscalls, uint32_t anchor, const char *name,
                                 bool is_time)
{
    counter_list *counters = &syscalls->config->counters;
    const bool is_shown = has_row(counters, name, counters->items[anchor].cgroup);
    struct counter *counter = add_counter(syscalls->config, name, is_time);
    counter->anchor = anchor;
    counter->cgroup = xstrdup_or_null(counters->items[anchor].cgroup);
    counter->in_summary = counters->items[anchor].in_summary;
    counter->hide_zero = true;
    counter->hidden = is_shown;
    if (is_time && syscalls->collector->distorts)
        distortion_mark(counter);
    return counter;
}

static int compare_children(const void *a, const void *b)
{
    return strcmp(((const struct child *)a)->name, ((const struct child *)b)->name);
}

static uint32_t counter_for(struct syscalls *syscalls, struct request *request, const char *label,
                            const char *suffix)
{
    if (!selector_is_pattern(&request->selector))
        return request->counter;
    if (!request->selector.syscall_is_glob)
        label = request->selector.name.syscall;
    AUTO_FREE char *name = xasprintf(SYSCALL_PREFIX "%s%s%s", label, *suffix ? "." : "", suffix);
    struct child **found =
        tfind(&(struct child){.name = name}, &request->children, compare_children);
    if (found)
        return (*found)->counter;
    const bool is_time = text_equal(suffix, syscall_aspect_suffix(ASPECT_TIME));
    struct child *child = xcalloc(1, sizeof(*child));
    child->counter = (uint32_t)syscalls->config->counters.length;
    child->name = add_child(syscalls, request->counter, name, is_time)->name;
    if (!tsearch(child, &request->children, compare_children))
        out_of_memory();
    return child->counter;
}

/* From samples to readings */

static void post_to_request(struct syscalls *syscalls, struct request *request,
                            const struct sample *sample, const char *label)
{
    char spare[SYSCALL_NAME_SIZE];
    const bool can_end = !syscall_never_returns(sample->abi, sample->number);
    const uint64_t values[ASPECT_OTHER] = {
        [ASPECT_CALLS] = sample->error ? 0 : sample->count,
        [ASPECT_ERRORS] = sample->error ? sample->count : 0,
        [ASPECT_TIME] = sample->total_ns,
        [ASPECT_IN_PROGRESS] = can_end ? sample->in_progress : 0,
    };
    for (enum syscall_aspect aspect = ASPECT_CALLS; aspect < ASPECT_OTHER; aspect++) {
        const bool is_timed = aspect == ASPECT_TIME && sample->durations.count;
        if (request->selector.aspects & 1 << aspect && (values[aspect] || is_timed))
            ledger_post(&syscalls->ledger,
                        counter_for(syscalls, request, label, syscall_aspect_suffix(aspect)),
                        sample, values[aspect], is_timed ? &sample->durations : NULL);
    }
    if (sample->error && selector_takes_errno(&request->selector, sample->error))
        ledger_post(&syscalls->ledger,
                    counter_for(syscalls, request, label, errno_label(sample->error, spare)),
                    sample, sample->count, NULL);
}

static void post(struct syscalls *syscalls, const struct sample *sample)
{
    char spare[SYSCALL_NAME_SIZE];
    const char *label = syscall_label(sample->abi, sample->number, spare);
    const struct syscall_settings *settings = syscalls->settings;
    const bool is_filtered_out =
        settings->filter && !settings->filter(settings->filter_context, label);
    VEC_EACH (request, &syscalls->requests) {
        const struct counter *counter = &syscalls->config->counters.items[request->counter];
        const char *cgroup = counter->cgroup;
        if (counter->in_summary && is_filtered_out)
            continue;
        if (selector_takes_syscall(&request->selector, sample->abi, sample->number, label) &&
            (!cgroup ||
             syscalls->collector->is_in_cgroup(syscalls->collector_state, sample, cgroup)))
            post_to_request(syscalls, request, sample, label);
    }
}

/* The order in which a pattern's new counters get their rows. */
static int compare_samples(const void *first, const void *second)
{
    const struct sample *a = first, *b = second;
    char spare[2][SYSCALL_NAME_SIZE];
    const int order = strcmp(syscall_label(a->abi, a->number, spare[0]),
                             syscall_label(b->abi, b->number, spare[1]));
    return order ? order : (int)a->error - (int)b->error;
}

static int collect(struct syscalls *syscalls, const struct round *round, struct error *err)
{
    AUTO(sample_list_free) sample_list samples = {0};
    TRY(syscalls->collector->drain(syscalls->collector_state, round, &samples, err));
    if (samples.length)
        qsort(samples.items, samples.length, sizeof(struct sample), compare_samples);
    VEC_EACH (sample, &samples)
        post(syscalls, sample);
    return 0;
}

/* The source */

static int read_requests(struct syscalls *syscalls, struct syscall_wants *wants, struct error *err)
{
    const counter_list *counters = &syscalls->config->counters;
    for (uint32_t i = 0; i < counters->length; i++) {
        if (counters->items[i].source != &syscall_source)
            continue;
        struct request *request = VEC_PUSH(&syscalls->requests);
        request->counter = i;
        TRY(selector_parse(counters->items[i].name, &request->selector, err));
        if (counters->items[i].in_summary)
            selector_widen_to_summary(&request->selector, syscalls->settings->errno_summary);
        selector_add_wants(&request->selector, wants);
    }
    return 0;
}

static void close_collector(struct syscalls *syscalls)
{
    if (syscalls->collector)
        syscalls->collector->close(syscalls->collector_state);
    free(syscalls->collector_state);
}

static int open_collector(struct source *source, const struct collector_ops *collector,
                          const struct syscall_wants *wants, struct error *err)
{
    struct syscalls *syscalls = source->state;
    close_collector(syscalls);
    syscalls->collector = collector;
    syscalls->collector_state = xcalloc(1, collector->state_size);
    return collector->open(syscalls->collector_state, source, wants, err);
}

static int syscalls_open(struct source *source, struct error *err)
{
    struct syscalls *syscalls = source->state = xcalloc(1, sizeof(*syscalls));
    struct syscall_wants wants = {0};
    struct error unused;
    *syscalls = (struct syscalls){
        .settings = source->settings, .config = source->config, .ledger = ledger_open(source)};
    TRY(read_requests(syscalls, &wants, err));
    const enum syscall_collector choice = syscalls->settings->collector;
    if (choice == COLLECTOR_PTRACE)
        return open_collector(source, &ptrace_collector, &wants, err);
    const int result = open_collector(source, &bpf_collector, &wants, err);
    if (result == 0 || choice == COLLECTOR_BPF ||
        open_collector(source, &ptrace_collector, &wants, &unused) < 0)
        return result;
    if (result != -EPERM || geteuid() == 0)
        note_add(&source->config->notes, NOTE_INFO, 0, "%s; ptrace was used", err->what);
    *err = (struct error){0};
    return 0;
}

static void syscalls_close(struct source *source)
{
    struct syscalls *syscalls = source->state;
    close_collector(syscalls);
    VEC_EACH (request, &syscalls->requests)
        tdestroy(request->children, free);
    VEC_FREE(&syscalls->requests);
    ledger_free(&syscalls->ledger);
    free(syscalls);
}

static int syscalls_attach(struct source *source, pid_t pid, struct error *err)
{
    struct syscalls *syscalls = source->state;
    ledger_begin_run(&syscalls->ledger);
    return syscalls->collector->begin_run(syscalls->collector_state, pid, err);
}

static void syscalls_detach(struct source *source)
{
    struct syscalls *syscalls = source->state;
    if (syscalls->collector->end_run)
        syscalls->collector->end_run(syscalls->collector_state);
}

static int syscalls_enable(struct source *source, uint32_t counter, bool on, struct error *err)
{
    struct syscalls *syscalls = source->state;
    TRY(collect(syscalls, NULL, err));
    syscalls->collector->enable(syscalls->collector_state,
                                ledger_switch(&syscalls->ledger, counter, on));
    return 0;
}

static int syscalls_read(struct source *source, struct round *round, struct error *err)
{
    struct syscalls *syscalls = source->state;
    TRY(collect(syscalls, round, err));
    ledger_flush(&syscalls->ledger, round);
    return 0;
}

const struct source_ops syscall_source = {
    .name = "syscalls",
    .claim = syscalls_claim,
    .list_names = syscalls_list_names,
    .open = syscalls_open,
    .close = syscalls_close,
    .attach = syscalls_attach,
    .detach = syscalls_detach,
    .enable = syscalls_enable,
    .read = syscalls_read,
};
