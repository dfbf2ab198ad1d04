/* line.h - remember what a line is about, since a callback's pointers do not outlast it. */
#pragma once

#include <cstat/output.h>

#include "util/buffer.h"

struct line {
    const struct cstat_round *round;
    bool is_open;
    struct cstat_counter counter; /* the line's first; its place and cgroup stay valid */
    struct cstat_place place;
    struct buffer cgroup;
    uint32_t metrics_known;
    VEC(struct cstat_metric) metrics; /* by column; only the numbers stay valid */
    struct buffer table_shape;        /* of the last table: see table_changes_shape() */
};

/* Callbacks for a writer whose state starts with a struct line. Those that end in _cell suit
 * CSTAT_ORDER_BY_PLACE: they gather the metrics for new_line() to print. */
void line_begin_round(struct cstat_output *output, const struct cstat_round *round);
void line_take_counter(struct cstat_output *output, const struct cstat_counter *counter);
void line_take_metric_cell(struct cstat_output *output, const struct cstat_metric *metric);
int line_close(struct cstat_output *output);

/* Forget the line, once it is printed. */
void line_end(struct line *line);

/* The gathered metric of a column, or NULL if it has no value. */
static inline const struct cstat_metric *line_metric(const struct line *line, uint32_t column)
{
    const bool known = column < line->metrics.length && line->metrics.items[column].known;
    return known ? &line->metrics.items[column] : NULL;
}
