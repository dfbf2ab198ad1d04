#include "sources/syscalls/requests.h"

#include "sources/ptrace/tracer.h"
#include "util/text.h"

struct counter *requests_add_counter(struct perf_stat_config *config, const char *name,
                                     bool is_time)
{
    struct counter *counter = counter_add(&config->counters, name, &syscall_source);
    counter->sparse = true;
    if (is_time)
        counter_set_timed(counter, percentile_named(strrchr(name, '.') + 1));
    return counter;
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
static void add_child(struct syscalls *syscalls, uint32_t anchor, const char *name, bool is_time)
{
    counter_list *counters = &syscalls->config->counters;
    const bool is_shown = has_row(counters, name, counters->items[anchor].cgroup);
    struct counter *counter = requests_add_counter(syscalls->config, name, is_time);
    counter->anchor = anchor;
    counter->cgroup = xstrdup_or_null(counters->items[anchor].cgroup);
    counter->in_summary = counters->items[anchor].in_summary;
    counter->hide_zero = true;
    counter->hidden = is_shown;
    if (counters->items[anchor].status == COUNT_DISTORTED)
        counter_set_status(counter, COUNT_DISTORTED, "%s", counters->items[anchor].reason);
    else if (is_time && syscalls->collector->distorts)
        distortion_mark(syscalls->config, counter);
}

static uint32_t counter_for(struct syscalls *syscalls, struct request *request, const char *label,
                            const char *suffix)
{
    if (!selector_is_pattern(&request->selector))
        return request->counter;
    if (!request->selector.syscall_is_glob)
        label = request->selector.name.syscall;
    AUTO_FREE char *name = xasprintf(SYSCALL_PREFIX "%s%s%s", label, *suffix ? "." : "", suffix);
    const uint32_t child = key_index_add_name(&request->child_names, name);
    if (child == request->children.length) {
        *VEC_PUSH(&request->children) = (uint32_t)syscalls->config->counters.length;
        add_child(syscalls, request->counter, name,
                  request->selector.permille ||
                      text_equal(suffix, syscall_aspect_suffix(ASPECT_TIME)));
    }
    return request->children.items[child];
}

static void post_percentile(struct syscalls *syscalls, struct request *request,
                            const struct sample *sample, const char *label)
{
    if (sample->durations.count)
        pending_add(&syscalls->pending,
                    counter_for(syscalls, request, label, request->selector.name.suffix), sample,
                    sample->durations.sum, &sample->durations);
}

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
            pending_add(&syscalls->pending,
                        counter_for(syscalls, request, label, syscall_aspect_suffix(aspect)),
                        sample, values[aspect], is_timed ? &sample->durations : NULL);
    }
    if (sample->error && selector_takes_errno(&request->selector, sample->error))
        pending_add(&syscalls->pending,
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
            (request->selector.permille ? post_percentile : post_to_request)(syscalls, request,
                                                                             sample, label);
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

int requests_collect(struct syscalls *syscalls, const struct round *round, struct error *err)
{
    AUTO(sample_list_free) sample_list samples = {0};
    TRY(syscalls->collector->drain(syscalls->collector_state, round, &samples, err));
    if (samples.length)
        qsort(samples.items, samples.length, sizeof(struct sample), compare_samples);
    VEC_EACH (sample, &samples)
        post(syscalls, sample);
    return 0;
}

int requests_read(struct syscalls *syscalls, struct syscall_wants *wants, struct error *err)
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
        selector_add_wants(&request->selector, syscalls->config->options.histogram, wants);
    }
    return 0;
}

void requests_free(struct syscalls *syscalls)
{
    VEC_EACH (request, &syscalls->requests) {
        key_index_free(&request->child_names);
        VEC_FREE(&request->children);
    }
    VEC_FREE(&syscalls->requests);
}
