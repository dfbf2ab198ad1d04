/* timeline.c - series over time: lines for a few places, a heat map for many. */
#include <math.h>
#include <sys/param.h>

#include "outputs/html/sections.h"

#define LINE_BINS 296
#define HEAT_BINS 74
#define MOST_ROW_LABELS 10

struct chart {
    FILE *stream;
    const struct dataset *dataset;
    const struct series *series;
    struct axis time;
    uint32_t places, count; /* of the bins */
    const struct bin *bins;
    double least, most;
};

struct axis html_time_axis(const struct dataset *intervals)
{
    const double end = intervals->rounds.items[intervals->rounds.length - 1].end;
    struct axis axis = axis_make(0, end, "", PLOT_LEFT, PLOT_RIGHT);
    axis.high = end > 0 ? end : axis.high;
    return axis;
}

double html_bin_edge(const struct dataset *intervals, const struct axis *time, uint32_t bin,
                     uint32_t count)
{
    const uint32_t round = dataset_bin_start(intervals, bin, count);
    return axis_position(time, round ? intervals->rounds.items[round - 1].end : 0);
}

static double edge(const struct chart *chart, uint32_t bin)
{
    return html_bin_edge(chart->dataset, &chart->time, bin, chart->count);
}

/* Where a bin holds several intervals, their range lies behind its mean, so no spike is lost. */
static void print_ranges(const struct chart *chart, const struct axis *values, uint32_t place)
{
    const struct bin *bins = &chart->bins[(size_t)place * chart->count];
    fprintf(chart->stream, "<path class=\"range c%u\" d=\"", place);
    for (uint32_t i = 0; i < chart->count; i++)
        if (bins[i].most > bins[i].least)
            fprintf(chart->stream, "M%.1f %.1fV%.1f", edge(chart, i + 1),
                    axis_position(values, bins[i].least), axis_position(values, bins[i].most));
    fputs("\"/>", chart->stream);
}

/* The line breaks where there is no value. A step of 0 keeps a lone point visible. */
static void print_line(const struct chart *chart, const struct axis *values, uint32_t place)
{
    const struct bin *bins = &chart->bins[(size_t)place * chart->count];
    fprintf(chart->stream, "<path class=\"%s c%u\" d=\"", chart->count > 1 ? "line" : "dots",
            place);
    for (uint32_t i = 0; i < chart->count; i++)
        if (bins[i].known)
            fprintf(chart->stream, i && bins[i - 1].known ? "L%.1f %.1f" : "M%.1f %.1fh0",
                    edge(chart, i + 1), axis_position(values, bins[i].mean));
    fputs("\"/>", chart->stream);
}

static void print_lines(const struct chart *chart)
{
    const struct axis values =
        axis_make(chart->least, chart->most, chart->series->unit, PLOT_BOTTOM, PLOT_TOP);
    html_begin_chart(chart->stream, chart->series->name, values.scale.unit,
                     html_series_remark(chart->series), PLOT_BOTTOM + AXIS_HEIGHT);
    axis_print_vertical(chart->stream, &values);
    for (uint32_t place = 0; place < chart->places; place++) {
        if (chart->count < chart->dataset->rounds.length)
            print_ranges(chart, &values, place);
        print_line(chart, &values, place);
    }
}

static int shade_of(const struct chart *chart, const struct bin *bin)
{
    return bin->known ? html_shade(bin->mean, chart->least, chart->most) : -1;
}

/* One path for each shade, in which neighbours of that shade are one rectangle. */
static void print_shade(const struct chart *chart, int shade, double height)
{
    fprintf(chart->stream, "<path class=h%d d=\"", shade);
    for (uint32_t place = 0; place < chart->places; place++) {
        const struct bin *bins = &chart->bins[(size_t)place * chart->count];
        for (uint32_t start = 0, end = 0; start < chart->count; start = ++end) {
            while (end < chart->count && shade_of(chart, &bins[end]) == shade)
                end++;
            if (end > start)
                fprintf(chart->stream, "M%.0f %.4gH%.0fv%.4gH%.0f", edge(chart, start),
                        PLOT_TOP + place * height, edge(chart, end), height, edge(chart, start));
        }
    }
    fputs("\"/>", chart->stream);
}

static void print_heat(const struct chart *chart)
{
    const double height = (PLOT_BOTTOM - PLOT_TOP) / chart->places;
    const struct number_scale scale = number_scale_for(chart->most, chart->series->unit);
    char most[NUMBER_MAX];
    AUTO_FREE char *legend =
        xasprintf("up to %s %s", prose_scaled(most, chart->most, scale), scale.unit);
    html_begin_chart(chart->stream, chart->series->name, legend, html_series_remark(chart->series),
                     PLOT_BOTTOM + AXIS_HEIGHT);
    for (int shade = 0; shade < SHADES; shade++)
        print_shade(chart, shade, height);
    for (uint32_t place = 0; place < chart->places;
         place += howmany(chart->places, MOST_ROW_LABELS)) {
        const char *label = key_index_name(&chart->dataset->places, place);
        fprintf(chart->stream, "<text class=end x=%g y=%.1f>", PLOT_LEFT - 4,
                PLOT_TOP + (place + 0.5) * height + 3.5);
        html_print_element(chart->stream, "<title>", label, "</title>");
        html_print_element(chart->stream, "", label, "</text>");
    }
}

static void print_chart(struct chart chart)
{
    const bool as_lines = chart.places <= COLOURS;
    chart.count = (uint32_t)MIN(chart.dataset->rounds.length, as_lines ? LINE_BINS : HEAT_BINS);
    AUTO_FREE struct bin *bins =
        dataset_bin(chart.dataset, chart.series, chart.places, chart.count);
    chart.bins = bins;
    for (const struct bin *bin = bins; bin < bins + (size_t)chart.places * chart.count; bin++) {
        if (!bin->known)
            continue;
        chart.least = MIN(chart.least, as_lines ? bin->least : bin->mean);
        chart.most = MAX(chart.most, as_lines ? bin->most : bin->mean);
    }
    (as_lines ? print_lines : print_heat)(&chart);
    axis_print_horizontal(chart.stream, &chart.time, PLOT_BOTTOM, " s");
    html_end_chart(chart.stream);
}

void html_print_timeline(FILE *stream, const struct dataset *intervals)
{
    const uint32_t places = key_index_count(&intervals->places);
    if (!places)
        return;
    struct chart chart = {stream, intervals, .time = html_time_axis(intervals),
                          .places = MIN(places, MOST_PLACES)};
    const struct series *chosen[MOST_CHARTS];
    const size_t charts = dataset_choose_series(intervals, chosen, MOST_CHARTS);
    fprintf(stream, "<section id=timeline><h2>Over time<small>in each interval%s</small></h2>\n",
            places > COLOURS ? "; stronger is larger" : "");
    for (uint32_t place = 0; places > 1 && places <= COLOURS && place < places; place++)
        html_print_key(stream, place, key_index_name(&intervals->places, place));
    fputs("<div class=charts>\n", stream);
    for (size_t i = 0; i < MIN(charts, MOST_CHARTS); i++) {
        chart.series = chosen[i];
        print_chart(chart);
    }
    fputs("</div>", stream);
    html_print_limit(stream, MOST_CHARTS, charts, "charts");
    html_print_limit(stream, MOST_PLACES, places, "places");
    fputs("</section>\n", stream);
}
