/* scan.c - the table "compare_scan" as curves over a numeric parameter, or else as bars. */
#include <math.h>
#include <sys/param.h>

#include "outputs/common/scan_columns.h"
#include "outputs/common/tables.h"
#include "outputs/html/sections.h"
#include "util/key_index.h"
#include "util/text.h"

#define MOST_MARKED_POINTS 64 /* on a curve; more would hide its line */
#define LOGARITHMIC_TICKS 5
#define CHART_BOTTOM 150.0

struct point_ref {
    uint32_t row, curve;
    double x;
};

/* A curve is the points that differ only in the parameter of the horizontal axis. */
struct curves {
    const struct cstat_table *table;
    uint32_t x_column;
    VEC(struct point_ref) points; /* by curve, then by x */
    string_list labels;
    double least_x, most_x;
    bool is_logarithmic;
    struct axis x_axis;
};

/* The columns that one chart draws, for the curves from `first_curve` on. */
struct plot {
    const char *name, *unit;
    uint32_t value, low, high;
    uint32_t first_curve;
};

/* The first numeric parameter that has several values, or NO_INDEX. */
static uint32_t choose_x_column(const struct cstat_table *table)
{
    for (uint32_t i = 0; i < table->column_count; i++)
        for (uint32_t row = 1; scan_is_parameter(table->columns[i]) && row < table->row_count;
             row++)
            if (fabs(table_number(table, row, i) - table_number(table, row - 1, i)) > 0)
                return i;
    return NO_INDEX;
}

static char *label_curve(const struct curves *curves, uint32_t row, bool shows_pattern)
{
    const struct cstat_table *table = curves->table;
    struct buffer label = {0};
    char number[NUMBER_MAX];
    buffer_append_text(&label, shows_pattern ? table_text_of(table, row, "pattern") : "");
    for (uint32_t i = 0; i < table->column_count; i++)
        if (scan_is_parameter(table->columns[i]) && i != curves->x_column)
            buffer_printf(&label, "%s%s = %s", label.length ? ", " : "", table->columns[i]->title,
                          scan_parameter_text(number, table, row, i));
    return buffer_release(&label);
}

static int order_points(const void *first, const void *second)
{
    const struct point_ref *a = first, *b = second;
    if (a->curve != b->curve)
        return a->curve < b->curve ? -1 : 1;
    return (a->x > b->x) - (a->x < b->x);
}

/* Values such as 1, 2, 4 ... 1024 would crowd at the left of a linear axis. */
static void gather_curves(struct curves *curves)
{
    const struct cstat_table *table = curves->table;
    const bool shows_pattern = scan_has_several_patterns(table);
    AUTO(key_index_free) struct key_index labels = {0};
    double sum = 0;
    for (uint32_t row = 0; row < table->row_count; row++) {
        const double x = table_number(table, row, curves->x_column);
        if (isnan(x))
            continue;
        AUTO_FREE char *label = label_curve(curves, row, shows_pattern);
        const uint32_t curve = key_index_add_name(&labels, label);
        if (curve == curves->labels.length)
            string_list_add(&curves->labels, label);
        *VEC_PUSH(&curves->points) = (struct point_ref){row, curve, x};
        curves->least_x = fmin(curves->least_x, x);
        curves->most_x = fmax(curves->most_x, x);
        sum += x;
    }
    if (!curves->points.length)
        return;
    qsort(curves->points.items, curves->points.length, sizeof(struct point_ref), order_points);
    curves->is_logarithmic = curves->least_x > 0 && curves->most_x >= 30 * curves->least_x &&
                             sum / (double)curves->points.length < 0.4 * curves->most_x;
    curves->x_axis = axis_make(curves->least_x, curves->most_x, "", PLOT_LEFT, PLOT_RIGHT);
}

static double x_position(const struct curves *curves, double x)
{
    if (!curves->is_logarithmic)
        return axis_position(&curves->x_axis, x);
    const double share = log(x / curves->least_x) / log(curves->most_x / curves->least_x);
    return PLOT_LEFT + share * (PLOT_RIGHT - PLOT_LEFT);
}

/* A logarithmic axis has its ticks at values that were run. */
static void print_x_axis(FILE *stream, const struct curves *curves)
{
    double next = 0;
    VEC_EACH (point, &curves->points) {
        const double x = x_position(curves, point->x);
        if (!curves->is_logarithmic || point->curve || x < next)
            continue;
        fprintf(stream, "<path class=tick d=\"M%.1f %gv4\"/><text class=%s x=%.1f y=%g>%g</text>",
                x, PLOT_BOTTOM, x > PLOT_RIGHT - 8 ? "end" : "middle",
                x > PLOT_RIGHT - 8 ? x + 6 : x, PLOT_BOTTOM + 16, point->x);
        next = x + (PLOT_RIGHT - PLOT_LEFT) / (LOGARITHMIC_TICKS + 1);
    }
    if (!curves->is_logarithmic)
        axis_print_horizontal(stream, &curves->x_axis, PLOT_BOTTOM, "");
    fprintf(stream, "<text class=middle x=%g y=%g>", (PLOT_LEFT + PLOT_RIGHT) / 2,
            CHART_BOTTOM + 8);
    html_print_element(stream, "", curves->table->columns[curves->x_column]->title,
                       curves->is_logarithmic ? " (logarithmic)</text>" : "</text>");
}

/* It starts at 0. An interval may stretch it by half, and is cut off beyond that. */
static struct axis make_y_axis(const struct curves *curves, const struct plot *plot)
{
    double least = 0, most = 0, highest = 0;
    VEC_EACH (point, &curves->points) {
        least = fmin(least, table_number(curves->table, point->row, plot->value));
        most = fmax(most, table_number(curves->table, point->row, plot->value));
        highest = fmax(highest, table_number(curves->table, point->row, plot->high));
    }
    return axis_make(least, fmax(most, fmin(highest, 1.5 * most)), plot->unit, PLOT_BOTTOM,
                     PLOT_TOP);
}

static double y_position(const struct axis *axis, double value)
{
    return fmin(fmax(axis_position(axis, value), PLOT_TOP), PLOT_BOTTOM);
}

/* An end that lies outside the chart gets no crossbar. */
static void print_interval(FILE *stream, double x, double low, double high, const struct axis *axis,
                           bool is_marked)
{
    const double ends[] = {low, isnan(high) ? INFINITY : high};
    fprintf(stream, "<path class=%s d=\"M%.1f %.1fV%.1f", is_marked ? "whisker" : "range", x,
            y_position(axis, ends[0]), y_position(axis, ends[1]));
    for (size_t i = 0; is_marked && i < ARRAY_SIZE(ends); i++)
        if (y_position(axis, ends[i]) == axis_position(axis, ends[i]))
            fprintf(stream, "M%.1f %.1fh4", x - 2, y_position(axis, ends[i]));
    fputs("\"/>", stream);
}

/* A point's standing is about the goal, so the charts of other counters do not show it. */
static void print_point(FILE *stream, const struct curves *curves, const struct plot *plot,
                        const struct point_ref *point, const struct axis *axis)
{
    const struct cstat_table *table = curves->table;
    const char *standing =
        plot->low == NO_INDEX ? "" : table_text_of(table, point->row, "standing");
    const double value = table_number(table, point->row, plot->value);
    const double low = table_number(table, point->row, plot->low);
    const double x = x_position(curves, point->x);
    const bool is_marked = curves->points.length <= MOST_MARKED_POINTS * curves->labels.length;
    const bool is_best = text_equal(standing, "best"), is_tied = text_equal(standing, "tied");
    char number[NUMBER_MAX];
    if (!isnan(low))
        print_interval(stream, x, low, table_number(table, point->row, plot->high), axis,
                       is_marked);
    if (!is_marked && !is_best)
        return;
    fprintf(stream, "<circle class=%s cx=%.1f cy=%.1f r=%g><title>",
            is_best || is_tied ? standing : "point", x, y_position(axis, value),
            is_best ? 4.5 : 2.2);
    html_print_element(stream, "", table_text_of(table, point->row, "name"), ": ");
    fprintf(stream, "%s ", prose_scaled(number, value, axis->scale));
    html_print_element(stream, "", axis->scale.unit, "</title></circle>");
}

static void print_curve(FILE *stream, const struct curves *curves, const struct plot *plot,
                        uint32_t curve, const struct axis *axis)
{
    char move = 'M';
    fprintf(stream, "<g class=c%u><path class=line d=\"", curve % COLOURS);
    VEC_EACH (point, &curves->points) {
        const double value = table_number(curves->table, point->row, plot->value);
        if (point->curve == curve && !isnan(value))
            fprintf(stream, "%c%.1f %.1f", move, x_position(curves, point->x),
                    y_position(axis, value));
        move = point->curve == curve && !isnan(value) ? 'L' : 'M';
    }
    fputs("\"/>", stream);
    VEC_EACH (point, &curves->points)
        if (point->curve == curve && !isnan(table_number(curves->table, point->row, plot->value)))
            print_point(stream, curves, plot, point, axis);
    fputs("</g>", stream);
}

static void print_plot(FILE *stream, const struct curves *curves, struct plot plot)
{
    const struct axis axis = make_y_axis(curves, &plot);
    const bool is_distorted =
        plot.low != NO_INDEX && table_number_of(curves->table, 0, "distorted") == 1;
    html_begin_chart(stream, plot.name, axis.scale.unit, is_distorted ? "distorted" : "",
                     CHART_BOTTOM + 12);
    axis_print_vertical(stream, &axis);
    print_x_axis(stream, curves);
    for (uint32_t curve = plot.first_curve;
         curve < MIN(plot.first_curve + COLOURS, curves->labels.length); curve++)
        print_curve(stream, curves, &plot, curve, &axis);
    html_end_chart(stream);
}

static struct plot plot_with_interval(const struct cstat_table *table, const char *id)
{
    AUTO_FREE char *low = xasprintf("%s_low", id), *high = xasprintf("%s_high", id);
    return (struct plot){.value = table_find_column(table, id),
                         .low = table_find_column(table, low),
                         .high = table_find_column(table, high)};
}

/* As many curves as there are colours share a group of charts. Returns the number of charts. */
static size_t print_group(FILE *stream, const struct curves *curves, uint32_t first)
{
    const struct cstat_table *table = curves->table;
    struct plot mean = plot_with_interval(table, "mean");
    struct plot speedup = plot_with_interval(table, "speedup");
    size_t charts = 2;
    mean.name = table_text_of(table, 0, "counter");
    mean.unit = table_text_of(table, 0, "unit");
    speedup.name = "speed-up against the first point";
    speedup.unit = "";
    mean.first_curve = speedup.first_curve = first;
    fputs("<p>", stream);
    for (size_t i = first; i < MIN(first + COLOURS, curves->labels.length); i++)
        if (*curves->labels.items[i])
            html_print_key(stream, i, curves->labels.items[i]);
    fputs("</p><div class=\"charts wide\">\n", stream);
    print_plot(stream, curves, mean);
    print_plot(stream, curves, speedup);
    fputs("</div><div class=charts>\n", stream);
    for (uint32_t i = 0; i < table->column_count; i++)
        if (scan_is_counter(table->columns[i]) && charts++ < MOST_CHARTS)
            print_plot(stream, curves,
                       (struct plot){table->columns[i]->title, table->columns[i]->unit, i, NO_INDEX,
                                     NO_INDEX, first});
    fputs("</div>", stream);
    html_print_limit(stream, MOST_CHARTS, charts, "charts");
    return charts;
}

static void print_curves(FILE *stream, const struct cstat_table *table, uint32_t x_column)
{
    struct curves curves = {table, x_column, .least_x = INFINITY, .most_x = -INFINITY};
    uint32_t shown = 0;
    gather_curves(&curves);
    fputs("<section id=scan><h2>Curves<small>means with their 95% intervals; a ring marks the best "
          "point, and a hollow dot one that cannot be told from it</small></h2>\n",
          stream);
    for (size_t charts = 0; shown < curves.labels.length && charts < MOST_CHARTS; shown += COLOURS)
        charts += print_group(stream, &curves, shown);
    html_print_limit(stream, shown, curves.labels.length, "curves");
    fputs("</section>\n", stream);
    VEC_FREE(&curves.points);
    string_list_free(&curves.labels);
}

static void print_bars(FILE *stream, const struct cstat_table *table)
{
    const uint32_t column = table_find_column(table, "mean");
    const double largest = scan_largest(table, column);
    const struct number_scale scale = number_scale_for(largest, table_text_of(table, 0, "unit"));
    char number[NUMBER_MAX];
    html_print_element(stream, "<section id=scan><h2>", table_text_of(table, 0, "counter"),
                       "<small>means; green for the best point and those that cannot be told from "
                       "it</small></h2>\n<div class=\"card bars\">");
    for (uint32_t row = 0; row < MIN(table->row_count, MOST_PLACES); row++) {
        const double mean = table_number(table, row, column);
        html_print_element(stream, "<span class=name>", table_text_of(table, row, "name"),
                           "</span>");
        fprintf(stream, "<span class=bar><i class=c%d style=\"width:%.1f%%\"></i></span><small>%s ",
                text_equal(table_text_of(table, row, "standing"), "worse") ? 5 : 2,
                mean > 0 ? 100 * mean / largest : 0, prose_scaled(number, mean, scale));
        html_print_element(stream, "", isnan(mean) ? "not run" : scale.unit, "</small>\n");
    }
    fputs("</div>", stream);
    html_print_limit(stream, MOST_PLACES, table->row_count, "bars");
    fputs("</section>\n", stream);
}

void html_print_scan(FILE *stream, const struct cstat_table *table)
{
    const uint32_t x_column = choose_x_column(table);
    if (x_column == NO_INDEX)
        print_bars(stream, table);
    else
        print_curves(stream, table, x_column);
}
