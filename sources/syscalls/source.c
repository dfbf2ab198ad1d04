/* source.c - the syscall counters, from whichever collector can be had. */

#include "sources/ptrace/tracer.h"
#include "sources/syscalls/requests.h"
#include "util/text.h"

static int syscalls_claim(struct perf_stat_config *config, const char *name, struct error *err)
{
    struct selector selector;
    if (!text_starts_with(name, SYSCALL_PREFIX))
        return 0;
    TRY(selector_parse(name, &selector, err));
    struct counter *counter =
        requests_add_counter(config, name, selector.aspects == 1 << ASPECT_TIME);
    counter->has_distribution |= (selector.aspects & 1 << ASPECT_TIME) != 0;
    counter->hidden = counter->is_pattern = selector_is_pattern(&selector);
    return 1;
}

static struct listed *list_syscall(struct inventory *inventory, const char *syscall)
{
    AUTO_FREE char *name = xasprintf(SYSCALL_PREFIX "%s", syscall);
    struct listed *item = inventory_add(inventory, LISTED_SOFTWARE, name);
    item->topic = syscall_source.name;
    item->is_own = true;
    return item;
}

static void syscalls_list(struct inventory *inventory)
{
    list_syscall(inventory, "all")->description =
        "All system calls. Any syscall's name may be followed by .errors, .time, .p99 or an errno, "
        "such "
        "as .ENOENT";
    for (size_t i = 0; syscall_name_at(i); i++)
        if (syscall_number(ABI_NATIVE, syscall_name_at(i)) >= 0)
            list_syscall(inventory, syscall_name_at(i));
}

static void add_summary_of(struct perf_stat_config *config, const char *cgroup)
{
    VEC_EACH (counter, &config->counters)
        if (counter->in_summary && text_equal(counter->cgroup, cgroup))
            return;
    struct counter *pattern = requests_add_counter(config, SYSCALL_PREFIX "*", false);
    pattern->hidden = pattern->is_pattern = pattern->in_summary = true;
    pattern->cgroup = xstrdup_or_null(cgroup);
}

void syscall_add_summary(struct perf_stat_config *config)
{
    const size_t count = config->counters.length;
    for (size_t i = 0; i < count; i++)
        add_summary_of(config, config->counters.items[i].cgroup);
    if (!count)
        add_summary_of(config, config->target.cgroup);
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
        .settings = source->settings, .config = source->config, .pending = pending_open(source)};
    TRY(requests_read(syscalls, &wants, err));
    const enum syscall_collector choice = syscalls->settings->collector;
    if (choice == COLLECTOR_PTRACE || choice == COLLECTOR_SECCOMP)
        return open_collector(source, &ptrace_collector, &wants, err);
    const int result = open_collector(source, &bpf_collector, &wants, err);
    if (result == 0 || choice == COLLECTOR_BPF ||
        open_collector(source, &ptrace_collector, &wants, &unused) < 0)
        return result;
    distortion_note_fallback(source->config, err);
    return 0;
}

static void syscalls_close(struct source *source)
{
    struct syscalls *syscalls = source->state;
    close_collector(syscalls);
    requests_free(syscalls);
    pending_free(&syscalls->pending);
    free(syscalls);
}

static int syscalls_attach(struct source *source, pid_t pid, struct error *err)
{
    struct syscalls *syscalls = source->state;
    pending_begin_run(&syscalls->pending);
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
    TRY(requests_collect(syscalls, NULL, err));
    syscalls->collector->enable(syscalls->collector_state,
                                pending_switch(&syscalls->pending, counter, on));
    return 0;
}

static int syscalls_read(struct source *source, struct round *round, struct error *err)
{
    struct syscalls *syscalls = source->state;
    TRY(requests_collect(syscalls, round, err));
    pending_flush(&syscalls->pending, round);
    return 0;
}

const struct source_ops syscall_source = {
    .name = "syscalls",
    .claim = syscalls_claim,
    .list = syscalls_list,
    .listed_as = LISTED_SOFTWARE,
    .open = syscalls_open,
    .close = syscalls_close,
    .attach = syscalls_attach,
    .detach = syscalls_detach,
    .enable = syscalls_enable,
    .read = syscalls_read,
};
