/* unwaited.c - notice that resource accounting has lost some of the command's descendants.
 * A child's usage reaches its parent only through a wait, so it vanishes where the parent ignores
 * SIGCHLD. An inherited counter sees such a child all the same. */
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "stat/perf/perf.h"
#include "stat/perf/source.h"
#include "util/buffer.h"
#include "util/clock.h"

/* A counter also runs while a hypervisor or an interrupt has the CPU, which accounting may not. */
#define LEAST_GAP_NS (50 * NS_PER_MS)

static bool shows_accounting(const struct perf_stat_config *config)
{
    VEC_EACH (counter, &config->counters)
        if (counter->is_accounted && count_has_value(counter->status))
            return true;
    return false;
}

void perf_check_unwaited(struct perf_stat_config *config, const struct round *round,
                         uint64_t seen_ns)
{
    const uint64_t accounted = round->usage.user_ns + round->usage.system_ns;
    if (!config_covers_command(config) || seen_ns <= accounted + accounted / 4 + LEAST_GAP_NS)
        return;
    AUTO_BUFFER struct buffer names = {0};
    VEC_EACH (counter, &config->counters)
        if (counter->is_accounted && count_has_value(counter->status))
            buffer_printf(&names, "%s, ", counter->name);
    note_add(&config->notes, names.length ? NOTE_LOST : NOTE_WARNING, round->time_ns,
             "%suser and sys time and peak memory lack some of the command's work: the kernel does "
             "not account for children that no one waits for, as when SIGCHLD is ignored",
             buffer_text(&names));
}

/* A source without counters, which keeps a clock of its own where perf_source has none to compare.
 * Its state is that clock's descriptor. */
static int witness_open(struct source *source, struct error *err)
{
    const struct perf_stat_config *config = source->config;
    if (!config_covers_command(config) || !shows_accounting(config))
        return 0;
    VEC_EACH (counter, &config->counters)
        if (counter->source == &perf_source && count_has_value(counter->status))
            return 0;
    int *fd = source->state = xcalloc(1, sizeof(*fd));
    *fd = -1;
    return 0;
}

static void witness_detach(struct source *source)
{
    if (source->state)
        close_fd(source->state);
}

static void witness_close(struct source *source)
{
    witness_detach(source);
    free(source->state);
}

/* Where it is refused, there is nothing to compare with. */
static int witness_attach(struct source *source, pid_t pid, struct error *err)
{
    struct perf_event_attr attr = {
        .size = PERF_ATTR_SIZE_VER0,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .disabled = 1,
        .inherit = 1,
        .enable_on_exec = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    if (source->state)
        *(int *)source->state =
            (int)syscall(SYS_perf_event_open, &attr, pid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    return 0;
}

static int witness_read(struct source *source, struct round *round, struct error *err)
{
    const int *fd = source->state;
    uint64_t seen_ns = 0;
    if (fd && round->has_usage && read(*fd, &seen_ns, sizeof(seen_ns)) == sizeof(seen_ns))
        perf_check_unwaited(source->config, round, seen_ns);
    return 0;
}

const struct source_ops witness_source = {
    .name = "witness",
    .needs_no_counter = true,
    .open = witness_open,
    .close = witness_close,
    .attach = witness_attach,
    .detach = witness_detach,
    .read = witness_read,
};
