/* bpf_collector.c - samples from count.bpf.c. */
#include <sys/param.h>

#include "sources/bpf/cells.h"
#include "sources/pending.h"
#include "sources/syscalls/collector.h"

static const unsigned char plain_image[] __attribute__((aligned(8))) = {
#include "sources/syscalls/count_plain.bpf.inc"
};

static const unsigned char full_image[] __attribute__((aligned(8))) = {
#include "sources/syscalls/count.bpf.inc"
};

struct bpf_state {
    struct cells cells;   /* first, as most operations need nothing else */
    bool must_carry_over; /* when this run is first enabled */
    bool wants_time;
};

static bool is_attached_to_tasks(const struct cells *cells)
{
    return cells->follow.config->target.ids.length > 0;
}

static bool is_plain(const struct perf_stat_config *config)
{
    VEC_EACH (counter, &config->counters)
        if (counter->cgroup)
            return false;
    return config->target.kind != TARGET_THREADS && !config_names_threads(config);
}

static int bpf_open(void *state, struct source *source, const struct syscall_wants *wants,
                    struct error *err)
{
    struct bpf_state *bpf = state;
    struct cells *cells = &bpf->cells;
    const bool plain = is_plain(source->config);
    TRY(cells_open(cells, source, plain ? plain_image : full_image,
                   plain ? sizeof(plain_image) : sizeof(full_image), "counting syscalls", err));
    loader_set_constants(&cells->loader, ".rodata.wants", wants, sizeof(*wants));
    if (!is_attached_to_tasks(cells))
        loader_leave_out(&cells->loader, "count_blocked");
    if (syscall_wants_any(wants, WANT_BUCKETS))
        cells_want_buckets(cells);
    bpf->wants_time = syscall_wants_any(wants, WANT_TIME);
    if (!bpf->wants_time)
        loader_leave_out(&cells->loader, "time_blocked");
    return cells_start(cells, err);
}

static void bpf_close(void *state)
{
    cells_close(state);
}

/* Each run of -r is like a new attach, in which a call that began earlier counts once more. */
static void carry_over_pending_calls(struct cells *cells)
{
    for (size_t i = 0; i < cells->drained.length; i++) {
        const union cell_key key = cells->items[i].key;
        if (!key.error && key.kind != CELL_NAME &&
            !syscall_never_returns((enum syscall_abi)key.kind, key.number))
            cells_recount_unended(cells, i);
    }
}

static int bpf_begin_run(void *state, pid_t pid, struct error *err)
{
    struct bpf_state *bpf = state;
    bpf->must_carry_over = is_attached_to_tasks(&bpf->cells);
    return cells_begin_run(&bpf->cells, pid, err);
}

static void bpf_end_run(void *state)
{
    follow_end_run(&((struct cells *)state)->follow);
}

static void bpf_enable(void *state, bool on)
{
    struct bpf_state *bpf = state;
    if (on && bpf->must_carry_over)
        carry_over_pending_calls(&bpf->cells);
    bpf->must_carry_over &= !on;
    follow_enable(&bpf->cells.follow, on);
}

/* A walk over all tasks is spared where a command has ended with every call of its own. */
static bool may_have_blocked_calls(const struct cells *cells, bool at_end)
{
    const struct perf_stat_config *config = cells->follow.config;
    if (!at_end || !config_covers_command(config))
        return true;
    for (size_t i = 0; i < MIN(cells->control->used, cells->settings.capacity); i++) {
        const struct bpf_cell *cell = &cells->items[i];
        if (!cell->key.error && cell->sums.count != cell->sums.timed + cell->sums.untimed &&
            !syscall_never_returns((enum syscall_abi)cell->key.kind, cell->key.number))
            return true;
    }
    return false;
}

static int bpf_drain(void *state, const struct round *round, sample_list *samples,
                     struct error *err)
{
    struct bpf_state *bpf = state;
    struct cells *cells = &bpf->cells;
    const bool at_end = round && round->ends_run;
    if (bpf->wants_time && may_have_blocked_calls(cells, at_end))
        TRY(loader_iterate(&cells->loader, "time_blocked", err));
    if (at_end && is_attached_to_tasks(cells))
        TRY(loader_iterate(&cells->loader, "count_blocked", err));
    cells_drain(cells, at_end, samples);
    if (round)
        cells_note_losses(cells, round);
    return 0;
}

static bool bpf_is_in_cgroup(const void *state, const struct sample *sample, const char *cgroup)
{
    return follow_cgroup_is_in(&((const struct cells *)state)->follow, sample->cgroup, cgroup);
}

const struct collector_ops bpf_collector = {
    .state_size = sizeof(struct bpf_state),
    .open = bpf_open,
    .close = bpf_close,
    .begin_run = bpf_begin_run,
    .end_run = bpf_end_run,
    .enable = bpf_enable,
    .drain = bpf_drain,
    .is_in_cgroup = bpf_is_in_cgroup,
};
