/* remainder.c - a thread's own counters run from its first stop to its last, and so miss the
 * command's exec and most of each exit. An inherited counter sees all, and the difference is
 * unattributed. */
#include "sources/tasks/remainder.h"

int remainder_begin_run(struct remainder *remainder, struct tasks *tasks, pid_t command,
                        struct error *err)
{
    const struct perf_site site = {.pid = command, .cpu = ANY_CPU};
    if (!tasks->counts || !config_covers_command(tasks->config))
        return 0;
    VEC_RESIZE(&remainder->totals, tasks->counts);
    VEC_RESIZE(&tasks->rows.counted, tasks->counts);
    VEC_EACH (group, &tasks->perf->groups)
        if (columns_need_group(tasks, group) && perf_group_is_software(tasks->perf, group))
            TRY(perf_lend_group(tasks->perf, group, site, &remainder->handles, err));
    return 0;
}

int remainder_read(struct remainder *remainder, const struct tasks *tasks, struct error *err)
{
    AUTO(round_free) struct round round = {0};
    if (remainder->handles.handles.length)
        TRY(perf_read_lent(tasks->perf, &remainder->handles, &round, err));
    VEC_EACH (reading, &round.readings) {
        const uint32_t count = columns_count_of(tasks, reading->counter);
        if (count != NO_INDEX)
            remainder->totals.items[count] += reading->value;
    }
    return 0;
}

void remainder_make_up(const struct remainder *remainder, struct tasks *tasks)
{
    for (uint32_t i = 0; i < remainder->totals.length; i++)
        rows_make_up_count(tasks, i, remainder->totals.items[i]);
}

void remainder_end_run(struct remainder *remainder)
{
    perf_close_handles(&remainder->handles);
    VEC_FREE(&remainder->totals);
}
