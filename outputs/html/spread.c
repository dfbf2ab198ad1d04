/* spread.c - the single runs as dots, over a box from the first to the third quartile. */
#include <math.h>
#include <sys/param.h>

#include "outputs/common/tables.h"
#include "outputs/html/sections.h"
#include "util/clock.h"
#include "util/statistics.h"
#include "util/text.h"

#define LANE_HEIGHT 34.0
#define LANE_LEFT 24.0
#define MOST_DOTS 500
#define MOST_LANES 26

struct lane {
    const char *label;
    VEC(double) values;
};
typedef VEC(struct lane) lane_list;

static void lanes_free(lane_list *lanes)
{
    VEC_EACH (lane, lanes)
        VEC_FREE(&lane->values);
    VEC_FREE(lanes);
}

static double quantile(const struct lane *lane, double share)
{
    return values_quantile(lane->values.items, lane->values.length, share);
}

/* Of many runs, evenly spaced ranks stand for all, the least and the largest among them. */
static void print_lane(FILE *stream, const struct lane *lane, size_t number,
                       const struct axis *axis)
{
    const double top = PLOT_TOP / 2 + (double)number * LANE_HEIGHT, inner = LANE_HEIGHT - 8;
    const double left = axis_position(axis, quantile(lane, 0.25));
    const size_t count = lane->values.length, dots = MIN(count, MOST_DOTS);
    char median[NUMBER_MAX];
    fprintf(stream, "<g class=c%zu><title>median %s</title><text x=4 y=%.1f>", number % COLOURS,
            prose_scaled(median, quantile(lane, 0.5), axis->scale), top + inner / 2 + 3.5);
    html_print_text(stream, lane->label);
    fprintf(stream, "</text><path class=box d=\"M%.1f %.1fH%.1fv%gH%.1f\"/><path class=dots d=\"",
            left, top, axis_position(axis, quantile(lane, 0.75)), inner, left);
    for (size_t i = 0; i < dots; i++) {
        const double scatter =
            (double)((i * 21 + 17) % 34) / 33; /* Fibonacci steps spread evenly */
        const double value = lane->values.items[i ? i * (count - 1) / (dots - 1) : 0];
        fprintf(stream, "M%.1f %.1fh0", axis_position(axis, value),
                top + 3 + scatter * (inner - 6));
    }
    fprintf(stream, "\"/><path class=median d=\"M%.1f %.1fv%g\"/></g>",
            axis_position(axis, quantile(lane, 0.5)), top, inner);
}

static void print_chart(FILE *stream, const char *name, const char *unit, const char *remark,
                        const lane_list *lanes)
{
    double least = INFINITY, most = -INFINITY;
    VEC_EACH (lane, lanes) {
        if (!lane->values.length)
            continue;
        values_sort(lane->values.items, lane->values.length);
        least = MIN(least, quantile(lane, 0));
        most = MAX(most, quantile(lane, 1));
    }
    if (least > most)
        return;
    const struct axis axis = axis_make(least, most, unit, LANE_LEFT, PLOT_RIGHT);
    const double bottom = (double)lanes->length * LANE_HEIGHT;
    html_begin_chart(stream, name, axis.scale.unit, remark, bottom + AXIS_HEIGHT);
    fprintf(stream, "<path class=rule d=\"M%g %gH%g\"/>", LANE_LEFT, bottom, PLOT_RIGHT);
    axis_print_horizontal(stream, &axis, bottom, "");
    for (size_t i = 0; i < lanes->length; i++)
        if (lanes->items[i].values.length)
            print_lane(stream, &lanes->items[i], i, &axis);
    html_end_chart(stream);
}

static void begin_section(FILE *stream)
{
    fputs("<section id=spread><h2>Spread of the runs<small>a dot for each run, a box around the "
          "middle half, "
          "a line at the median</small></h2>\n<div class=charts>\n",
          stream);
}

static void end_section(FILE *stream, size_t charts)
{
    fputs("</div>", stream);
    html_print_limit(stream, MOST_CHARTS, charts, "charts");
    fputs("</section>\n", stream);
}

/* A run's value is that of all places together, which only a counter has. */
static void print_series(FILE *stream, const struct dataset *runs, const struct series *series)
{
    AUTO(lanes_free) lane_list lanes = {0};
    struct lane *lane = VEC_PUSH(&lanes);
    const struct point *next = series->points.items, *end = next + series->points.length;
    lane->label = "";
    for (uint32_t round = 0; round < runs->rounds.length; round++) {
        double value = 0;
        bool is_known = series_adds_up(series) && !runs->rounds.items[round].has_gaps &&
                        (next == end || next->round != round);
        for (; next < end && next->round == round; next++) {
            is_known |= !isnan(next->value);
            if (!isnan(next->value))
                value = series->is_maximum ? MAX(value, next->value) : value + next->value;
        }
        if (is_known && isfinite(value))
            *VEC_PUSH(&lane->values) = value;
    }
    print_chart(stream, series->name, series->unit, html_series_remark(series), &lanes);
}

void html_print_runs(FILE *stream, const struct dataset *runs)
{
    if (runs->rounds.length < 2)
        return;
    AUTO(lanes_free) lane_list elapsed = {0};
    struct lane *lane = VEC_PUSH(&elapsed);
    const struct series *chosen[MOST_CHARTS];
    const size_t charts = dataset_choose_series(runs, chosen, MOST_CHARTS);
    lane->label = "";
    VEC_EACH (round, &runs->rounds)
        *VEC_PUSH(&lane->values) = round->elapsed * NS_PER_SECOND;
    begin_section(stream);
    print_chart(stream, "elapsed", "ns", "", &elapsed);
    for (size_t i = 0; i < MIN(charts, MOST_CHARTS); i++)
        if (!chosen[i]->is_metric || key_index_count(&runs->places) == 1)
            print_series(stream, runs, chosen[i]);
    end_section(stream, charts);
}

/* Gather the sides of the counter that starts at `row`. Returns the row after it. */
static uint32_t gather_sides(const struct cstat_table *table, uint32_t row, lane_list *lanes)
{
    const uint32_t counter = table_find_column(table, "counter"),
                   side = table_find_column(table, "side");
    const uint32_t value = table_find_column(table, "value");
    const char *name = table_text(table, row, counter);
    struct lane *lane = NULL;
    for (; row < table->row_count && text_equal(table_text(table, row, counter), name); row++) {
        if (!lane || !text_equal(lane->label, table_text(table, row, side))) {
            lane = VEC_PUSH(lanes);
            lane->label = table_text(table, row, side);
        }
        if (isfinite(table_number(table, row, value)))
            *VEC_PUSH(&lane->values) = table_number(table, row, value);
    }
    return row;
}

void html_print_compared_runs(FILE *stream, const struct cstat_table *table)
{
    size_t charts = 0, sides = 0;
    begin_section(stream);
    for (uint32_t row = 0; row < table->row_count;) {
        AUTO(lanes_free) lane_list lanes = {0};
        const char *name = table_text_of(table, row, "counter");
        const char *unit = table_text_of(table, row, "unit");
        row = gather_sides(table, row, &lanes);
        sides = MAX(sides, lanes.length);
        if (charts++ < MOST_CHARTS)
            print_chart(stream, name, unit, "",
                        &(lane_list){lanes.items, MIN(lanes.length, MOST_LANES)});
    }
    end_section(stream, charts);
    html_print_limit(stream, MOST_LANES, sides, "sides");
}
