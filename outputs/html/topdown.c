/* topdown.c - where the pipeline's slots went, as stacked bars by place and over time. */
#include <math.h>
#include <sys/param.h>

#include "outputs/html/sections.h"
#include "util/text.h"

#define TIME_BINS 148
#define MOST_TIME_CHARTS 6
#define LEAST_LABELLED 4 /* percent */

static const struct {
    char name[16], title[16];
    uint32_t colour;
} parts[] = {
    {"retiring", "retiring", 2},
    {"bad_speculation", "bad speculation", 4},
    {"frontend_bound", "frontend bound", 3},
    {"backend_bound", "backend bound", 0},
    {"smt_contention", "SMT contention", 5},
};
#define PARTS ARRAY_SIZE(parts)

uint32_t html_topdown_colour(const char *name)
{
    for (size_t part = 0; part < PARTS; part++)
        if (strstr(name, parts[part].name))
            return parts[part].colour;
    return strstr(name, "frontend") ? html_topdown_colour("frontend_bound") : 0;
}

/* The parts of one kind of core, binned. */
struct stack {
    const char *qualifier;
    struct bin *bins[PARTS]; /* NULL for a part that this CPU lacks */
};

/* What follows the part's name in the series', such as " [cpu_atom/slots/]"; NULL for another. */
static const char *qualifier_of(const struct series *series, size_t part)
{
    const char *name = series->name + (text_starts_with(series->name, "tma_") ? strlen("tma_") : 0);
    if (!series->is_metric || !series->has_values || !text_equal(series->unit, "%") ||
        !text_starts_with(name, parts[part].name))
        return NULL;
    name += strlen(parts[part].name);
    return *name == '\0' || *name == ' ' ? name : NULL;
}

/* A hybrid machine has each part once for each kind of core, in the same order. */
static const struct series *find_part(const struct dataset *dataset, size_t part, size_t number)
{
    VEC_EACH (series, &dataset->series)
        if (qualifier_of(series, part) && number-- == 0)
            return series;
    return NULL;
}

static bool stack_load(struct stack *stack, const struct dataset *dataset, size_t number,
                       uint32_t places, uint32_t count)
{
    size_t found = 0;
    for (size_t part = 0; part < PARTS; part++) {
        const struct series *series = find_part(dataset, part, number);
        stack->bins[part] = series ? dataset_bin(dataset, series, places, count) : NULL;
        if (series && !found++)
            stack->qualifier = qualifier_of(series, part);
    }
    return found > 1;
}

static void stack_free(struct stack *stack)
{
    for (size_t part = 0; part < PARTS; part++)
        free(stack->bins[part]);
}

static double share_of(const struct stack *stack, size_t part, size_t bin)
{
    return stack->bins[part] ? stack->bins[part][bin].mean : NAN;
}

/* The room that a share takes, in percent, after others have taken `used`. */
static double extent(double share, double used)
{
    return share > 0 ? MIN(share, MAX(100 - used, 0)) : 0;
}

static void print_bar(FILE *stream, const struct stack *stack, uint32_t place, const char *label)
{
    bool has_values = false, is_implausible = false;
    for (size_t part = 0; part < PARTS; part++) {
        has_values |= !isnan(share_of(stack, part, place));
        is_implausible |= share_of(stack, part, place) < 0 || share_of(stack, part, place) > 100;
    }
    if (!has_values)
        return;
    html_print_element(stream, "<span class=name>", label, "");
    html_print_element(stream, "", stack->qualifier, "</span><div class=bar>");
    for (size_t part = 0; part < PARTS; part++) {
        const double share = share_of(stack, part, place);
        if (!(share > 0))
            continue;
        fprintf(stream, "<i class=c%u style=\"width:%.1f%%\" title=\"%s %.1f%%\">",
                parts[part].colour, extent(share, 0), parts[part].title, share);
        if (share >= LEAST_LABELLED)
            fprintf(stream, "%.1f%%", share);
        fputs("</i>", stream);
    }
    fprintf(stream, "</div><em>%s</em>\n", is_implausible ? "implausible" : "");
}

static void print_time_chart(FILE *stream, const struct dataset *intervals,
                             const struct stack *stack, uint32_t place, uint32_t count)
{
    const struct axis time = html_time_axis(intervals);
    const struct axis shares = {0, 100, 25, {1, "%"}, PLOT_BOTTOM, PLOT_TOP};
    AUTO_FREE char *name =
        xasprintf("topdown %s%s", key_index_name(&intervals->places, place), stack->qualifier);
    double used[TIME_BINS] = {0};
    html_begin_chart(stream, name, "%", "", PLOT_BOTTOM + AXIS_HEIGHT);
    axis_print_vertical(stream, &shares);
    for (size_t part = 0; part < PARTS; part++) {
        fprintf(stream, "<path class=\"fill c%u\" d=\"", parts[part].colour);
        for (uint32_t i = 0; i < count; i++) {
            const double bottom = used[i], left = html_bin_edge(intervals, &time, i, count);
            used[i] += extent(share_of(stack, part, (size_t)place * count + i), bottom);
            if (used[i] > bottom)
                fprintf(stream, "M%.1f %.1fH%.1fV%.1fH%.1f", left, axis_position(&shares, bottom),
                        html_bin_edge(intervals, &time, i + 1, count),
                        axis_position(&shares, used[i]), left);
        }
        fputs("\"/>", stream);
    }
    axis_print_horizontal(stream, &time, PLOT_BOTTOM, " s");
    html_end_chart(stream);
}

static void print_time_charts(FILE *stream, const struct dataset *intervals)
{
    const uint32_t places = key_index_count(&intervals->places);
    const uint32_t count = (uint32_t)MIN(intervals->rounds.length, TIME_BINS);
    if (count < 2 || places > MOST_TIME_CHARTS)
        return;
    fputs("<div class=charts>\n", stream);
    for (size_t number = 0;; number++) {
        AUTO(stack_free) struct stack stack = {0};
        if (!stack_load(&stack, intervals, number, places, count))
            break;
        for (uint32_t place = 0; place < places; place++)
            print_time_chart(stream, intervals, &stack, place, count);
    }
    fputs("</div>", stream);
}

static void print_heading(FILE *stream, const struct dataset *whole)
{
    fprintf(stream,
            "<section id=topdown><h2>Topdown<small>%s of the pipeline's slots</small></h2>\n<p>",
            whole->rounds.length > 1 ? "the intervals' mean shares" : "shares");
    for (size_t part = 0; part < PARTS; part++)
        if (find_part(whole, part, 0))
            html_print_key(stream, parts[part].colour, parts[part].title);
    fputs("</p><div class=\"card bars\">\n", stream);
}

void html_print_topdown(FILE *stream, const struct dataset *whole, const struct dataset *intervals)
{
    const uint32_t places = MIN(key_index_count(&whole->places), MOST_PLACES);
    size_t number = 0;
    for (;; number++) {
        AUTO(stack_free) struct stack stack = {0};
        if (!stack_load(&stack, whole, number, places, 1))
            break;
        if (number == 0)
            print_heading(stream, whole);
        for (uint32_t place = 0; place < places; place++)
            print_bar(stream, &stack, place, key_index_name(&whole->places, place));
    }
    if (!number)
        return;
    fputs("</div>", stream);
    print_time_charts(stream, intervals);
    fputs("</section>\n", stream);
}
