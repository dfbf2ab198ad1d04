#include "trace/syscalls/source.h"

#include "trace/ptrace/distortion.h"
#include "trace/syscalls/requests.h"
#include "util/text.h"

static int syscalls_claim(struct perf_stat_config *config, const char *name, struct error *err)
{
    struct selector selector;
    if (!text_starts_with(name, SYSCALL_PREFIX))
        return 0;
    TRY(selector_parse(name, &selector, err));
    requests_add_counter(config, name, selector.name.aspect == ASPECT_TIME)->hidden =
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
    struct counter *pattern = requests_add_counter(config, SYSCALL_PREFIX "*", false);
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
    TRY(requests_read(syscalls, &wants, err));
    const enum syscall_collector choice = syscalls->settings->collector;
    if (choice == COLLECTOR_PTRACE)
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
    TRY(requests_collect(syscalls, NULL, err));
    syscalls->collector->enable(syscalls->collector_state,
                                ledger_switch(&syscalls->ledger, counter, on));
    return 0;
}

static int syscalls_read(struct source *source, struct round *round, struct error *err)
{
    struct syscalls *syscalls = source->state;
    TRY(requests_collect(syscalls, round, err));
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
