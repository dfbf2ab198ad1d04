/* histogram.c - a bar for each bin of a distribution, on a logarithmic axis of time. */
#include <math.h>
#include <sys/param.h>

#include "outputs/common/tables.h"
#include "outputs/html/sections.h"

#define TICKS 4
#define LOWEST_BAR 1.5

char *html_name_histogram(const struct cstat_table *table, const char *counter)
{
    AUTO_FREE char *place = table_name_place(table);
    return xasprintf("%s%s%s%s%s", counter, table->place ? " in " : "", place,
                     table->cgroup ? ", cgroup " : "", table->cgroup ? table->cgroup : "");
}

static double position_of(const struct histogram *histogram, uint64_t ns)
{
    const double low = (double)MAX(histogram->bins.items[0].from_ns, 1);
    const double high = (double)histogram->bins.items[histogram->bins.length - 1].to_ns;
    return PLOT_LEFT + log((double)MAX(ns, 1) / low) / log(high / low) * (PLOT_RIGHT - PLOT_LEFT);
}

static void print_time(FILE *stream, uint64_t ns)
{
    const struct number_scale scale = number_scale_for((double)ns, "ns");
    fprintf(stream, "%.3g %s", (double)ns / scale.divisor, scale.unit);
}

static void print_bar(FILE *stream, const struct histogram *histogram,
                      const struct histogram_bin *bin, const struct axis *calls)
{
    char number[NUMBER_MAX];
    const double left = position_of(histogram, bin->from_ns);
    const double top = MIN(axis_position(calls, (double)bin->calls), PLOT_BOTTOM - LOWEST_BAR);
    fprintf(stream, "<path class=\"fill c0\" d=\"M%.1f %.1fV%.1fH%.1fV%.1fz\"><title>", left,
            PLOT_BOTTOM, top, MAX(position_of(histogram, bin->to_ns) - 1, left + 1), PLOT_BOTTOM);
    print_time(stream, bin->from_ns);
    fputs(" to ", stream);
    print_time(stream, bin->to_ns);
    fprintf(stream, ": %s</title></path>", prose_fixed(number, (double)bin->calls, 0));
}

static void print_chart(FILE *stream, const struct histogram *histogram)
{
    const size_t count = histogram->bins.length;
    uint64_t most = TICKS;
    VEC_EACH (bin, &histogram->bins)
        most = MAX(most, bin->calls);
    const struct axis calls = axis_make(0, (double)most, "", PLOT_BOTTOM, PLOT_TOP);
    html_begin_chart(stream, histogram->name, "calls", histogram->is_distorted ? "distorted" : "",
                     PLOT_BOTTOM + AXIS_HEIGHT);
    axis_print_vertical(stream, &calls);
    VEC_EACH (bin, &histogram->bins)
        if (bin->calls)
            print_bar(stream, histogram, bin, &calls);
    for (size_t i = 0; i <= count; i += count / TICKS + 1) {
        const uint64_t ns =
            i < count ? histogram->bins.items[i].from_ns : histogram->bins.items[i - 1].to_ns;
        const double x = position_of(histogram, ns);
        fprintf(stream, "<path class=tick d=\"M%.1f %.1fv4\"/><text class=%s x=%.1f y=%.1f>", x,
                PLOT_BOTTOM, i < count ? "middle" : "end", x, PLOT_BOTTOM + 16);
        print_time(stream, ns);
        fputs("</text>", stream);
    }
    html_end_chart(stream);
}

void html_print_histograms(FILE *stream, const struct histograms *histograms)
{
    const size_t shown = MIN(histograms->all.length, MOST_CHARTS);
    if (!shown)
        return;
    fputs("<section id=histograms><h2>Histograms<small>the time of each call, on a logarithmic "
          "scale</small></h2>\n<div class=charts>\n",
          stream);
    for (size_t i = 0; i < shown; i++)
        if (histograms->all.items[i].bins.length)
            print_chart(stream, &histograms->all.items[i]);
    fputs("</div>", stream);
    html_print_limit(stream, shown, histograms->all.length, "histograms");
    fputs("</section>\n", stream);
}
