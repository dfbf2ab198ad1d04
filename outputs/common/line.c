#include "outputs/common/line.h"

#include <string.h>

void line_begin_round(struct cstat_output *output, const struct cstat_round *round)
{
    struct line *line = output->state;
    line->round = round;
}

void line_take_counter(struct cstat_output *output, const struct cstat_counter *counter)
{
    struct line *line = output->state;
    if (line->is_open) {
        if (counter->cpu_count > line->counter.cpu_count)
            line->counter.cpu_count = counter->cpu_count;
        return;
    }
    line->is_open = true;
    line->place = *counter->place;
    line->counter = *counter;
    line->counter.place = &line->place;
    if (!counter->cgroup)
        return;
    line->cgroup.length = 0;
    buffer_append_text(&line->cgroup, counter->cgroup);
    line->counter.cgroup = buffer_text(&line->cgroup);
}

void line_take_metric_cell(struct cstat_output *output, const struct cstat_metric *metric)
{
    struct line *line = output->state;
    if (metric->column >= line->metrics.length)
        VEC_RESIZE(&line->metrics, line->round->metric_columns);
    line->metrics.items[metric->column] = *metric;
    line->metrics_known += metric->known;
}

void line_end(struct line *line)
{
    line->is_open = false;
    line->metrics_known = 0;
    line->metrics.length = 0;
}

int line_close(struct cstat_output *output)
{
    struct line *line = output->state;

    buffer_free(&line->cgroup);
    buffer_free(&line->table_shape);
    VEC_FREE(&line->metrics);
    return 0;
}
