/* processes.c - one run over time: the split of its elapsed time, the CPUs that were busy, and a
 * bar for each process. */
#include <math.h>
#include <sys/param.h>

#include "outputs/common/tables.h"
#include "outputs/html/sections.h"
#include "util/text.h"

/* These charts are as wide as the page, and share their axis of time. */
#define WIDTH 1100
#define LEFT PLOT_LEFT
#define RIGHT 1080.0
#define MOST_BARS 5000
#define LANES_HEIGHT 520.0
#define TALLEST_LANE 16.0
#define LETTER_WIDTH 6.0

/* The colours of running, waiting for a CPU, I/O and sleep. */
static const size_t part_colours[] = {2, 1, 4, 5};
static const char *const part_names[] = {"running", "waiting for a CPU", "waiting for I/O",
                                         "asleep"};

static void print_seconds(FILE *stream, double seconds)
{
    char number[NUMBER_MAX];
    const struct number_scale scale = number_scale_for(seconds, "s");
    fprintf(stream, "%s %s", prose_scaled(number, seconds, scale), scale.unit);
}

static void print_split(FILE *stream, const struct cstat_table *table)
{
    enum { PART, TIME, SHARE };
    fputs("<div class=card><div class=bar>", stream);
    for (uint32_t row = 0; row < table->row_count; row++) {
        const double share = table_number(table, row, SHARE);
        fprintf(stream, "<i class=c%zu style=\"width:%.2f%%\">", part_colours[row], share);
        fprintf(stream, share >= 4 ? "%.0f%%</i>" : "</i>", share);
    }
    fputs("</div><p>", stream);
    for (uint32_t row = 0; row < table->row_count; row++) {
        const struct number_scale scale = number_scale_for(table_number(table, row, TIME), "s");
        char number[NUMBER_MAX];
        AUTO_FREE char *key =
            xasprintf("%s %s %s", table_text(table, row, PART),
                      prose_scaled(number, table_number(table, row, TIME), scale), scale.unit);
        html_print_key(stream, part_colours[row], key);
    }
    fputs("</p></div>\n", stream);
}

static void begin_chart(FILE *stream, const char *name, const char *remark, double height)
{
    fprintf(stream,
            "<figure class=whole><figcaption><b>%s</b> %s</figcaption>"
            "<svg role=img viewBox=\"0 0 %d %.0f\" aria-label=\"%s\">",
            name, remark, WIDTH, height + AXIS_HEIGHT, name);
}

static double x_of(double seconds, double length)
{
    return LEFT + fmin(seconds / length, 1) * (RIGHT - LEFT);
}

static void print_time_axis(FILE *stream, double length, double bottom)
{
    const struct axis axis = axis_make(0, length / 2, "s", LEFT, RIGHT);
    for (int i = 0; i * axis.step * axis.scale.divisor <= length; i++) {
        const double x = x_of(i * axis.step * axis.scale.divisor, length);
        fprintf(
            stream,
            "<path class=tick d=\"M%.1f %.1fv4\"/><text class=middle x=%.1f y=%.1f>%g %s</text>", x,
            bottom, x, bottom + 16, i * axis.step, axis.scale.unit);
    }
}

static double stacked(const struct cstat_table *table, uint32_t row, uint32_t parts)
{
    double sum = 0;
    for (uint32_t part = 1; part <= parts; part++)
        sum += table_number(table, row, part);
    return sum;
}

/* Three areas on top of each other; the tallest is drawn first. Returns the length of the run. */
static double print_cpus(FILE *stream, const struct cstat_table *table)
{
    enum { UNTIL, PARTS = 3 };
    const double length = table_number(table, table->row_count - 1, UNTIL);
    double most = 1;
    for (uint32_t row = 0; row < table->row_count; row++)
        most = fmax(most, stacked(table, row, PARTS));
    const struct axis axis = axis_make(0, most, "", PLOT_BOTTOM, PLOT_TOP);
    begin_chart(stream, "CPUs busy", "and above them, the threads that waited", PLOT_BOTTOM);
    for (int i = 0; i * axis.step <= axis.high + axis.step / 2; i++)
        fprintf(stream, "<path class=rule d=\"M%g %.1fH%g\"/><text class=end x=%g y=%.1f>%g</text>",
                LEFT, axis_position(&axis, i * axis.step), RIGHT, LEFT - 6,
                axis_position(&axis, i * axis.step) + 3.5, i * axis.step);
    for (uint32_t parts = PARTS; parts > 0; parts--) {
        fprintf(stream, "<path class=\"fill c%zu\" d=\"M%g %g", part_colours[parts - 1], LEFT,
                PLOT_BOTTOM);
        for (uint32_t row = 0; row < table->row_count; row++)
            fprintf(stream, "V%.1fH%.1f", axis_position(&axis, stacked(table, row, parts)),
                    x_of(table_number(table, row, UNTIL), length));
        fprintf(stream, "V%gz\"/>", PLOT_BOTTOM);
    }
    print_time_axis(stream, length, PLOT_BOTTOM);
    fputs("</svg>", stream);
    for (size_t part = 0; part < PARTS; part++)
        html_print_key(stream, part_colours[part], part_names[part]);
    fputs("</figure>\n", stream);
    return length;
}

enum { COMM, PID, START, END, FIRST_PART };

struct bar {
    uint32_t row, lane, program;
    double start, end;
};

struct program {
    uint32_t number;
    double running;
};

struct gantt {
    const struct cstat_table *table;
    VEC(struct bar) bars;
    struct key_index names;
    VEC(struct program) programs; /* the busiest first */
    uint32_t lanes;
};

static int by_length(const void *first, const void *second)
{
    const struct bar *a = first, *b = second;
    return (a->end - a->start < b->end - b->start) - (a->end - a->start > b->end - b->start);
}

static int by_birth(const void *first, const void *second)
{
    const struct bar *a = first, *b = second;
    return (a->row > b->row) - (a->row < b->row);
}

static int by_running(const void *first, const void *second)
{
    const struct program *a = first, *b = second;
    return (a->running < b->running) - (a->running > b->running);
}

static void choose_bars(struct gantt *gantt)
{
    const struct cstat_table *table = gantt->table;
    for (uint32_t row = 0; row < table->row_count; row++) {
        const uint32_t number = key_index_add_name(&gantt->names, table_text(table, row, COMM));
        VEC_RESIZE(&gantt->programs, key_index_count(&gantt->names));
        gantt->programs.items[number].number = number;
        gantt->programs.items[number].running += table_number(table, row, FIRST_PART);
        *VEC_PUSH(&gantt->bars) = (struct bar){row, 0, number, table_number(table, row, START),
                                               table_number(table, row, END)};
    }
    if (!gantt->bars.length || !gantt->programs.length)
        return;
    qsort(gantt->programs.items, gantt->programs.length, sizeof(struct program), by_running);
    qsort(gantt->bars.items, gantt->bars.length, sizeof(struct bar), by_length);
    gantt->bars.length = MIN(gantt->bars.length, MOST_BARS);
    qsort(gantt->bars.items, gantt->bars.length, sizeof(struct bar), by_birth);
}

/* Each process takes the topmost lane that is free, so parents lie above their children. */
static void choose_lanes(struct gantt *gantt)
{
    AUTO_FREE double *free_from = xcalloc(gantt->bars.length + 1, sizeof(*free_from));
    VEC_EACH (bar, &gantt->bars) {
        while (free_from[bar->lane] > bar->start)
            bar->lane++;
        free_from[bar->lane] = bar->end;
        gantt->lanes = MAX(gantt->lanes, bar->lane + 1);
    }
}

static size_t colour_of(const struct gantt *gantt, uint32_t program)
{
    size_t colour = 0;
    while (colour < COLOURS - 1 && gantt->programs.items[colour].number != program)
        colour++;
    return colour;
}

/* A pale bar is the process's life, and the solid part of its height the share that it ran. */
static void print_bar(FILE *stream, const struct gantt *gantt, const struct bar *bar, double length,
                      double lane_height)
{
    const struct cstat_table *table = gantt->table;
    const char *name = table_text(table, bar->row, COMM);
    const double x = x_of(bar->start, length), width = fmax(x_of(bar->end, length) - x - 0.3, 0.4);
    const double y = PLOT_TOP + bar->lane * lane_height, height = lane_height * 0.88;
    const double solid =
        height * fmin(table_number(table, bar->row, FIRST_PART) / (bar->end - bar->start), 1);
    fprintf(stream, "<g class=c%zu>", colour_of(gantt, bar->program));
    html_print_element(stream, "<title>", name, "");
    fprintf(stream, "-%.0f: ", table_number(table, bar->row, PID));
    print_seconds(stream, bar->end - bar->start);
    for (uint32_t part = 0; part < ARRAY_SIZE(part_names); part++) {
        fprintf(stream, "\n%s ", part_names[part]);
        print_seconds(stream, table_number(table, bar->row, FIRST_PART + part));
    }
    fprintf(stream,
            "</title><path class=life d=\"M%.1f %.1fh%.1fv%.1fh-%.1fz\"/>"
            "<path class=ran d=\"M%.1f %.1fh%.1fv-%.1fh-%.1fz\"/>",
            x, y, width, height, width, x, y + height, width, solid, width);
    if (lane_height >= TALLEST_LANE && width > LETTER_WIDTH * (double)(text_width(name) + 1)) {
        fprintf(stream, "<text class=%s x=%.1f y=%.1f>", solid > height * 0.6 ? "on" : "ink", x + 3,
                y + 10.5);
        html_print_element(stream, "", name, "</text>");
    }
    fputs("</g>\n", stream);
}

static void print_processes(FILE *stream, const struct cstat_table *table, double length)
{
    struct gantt gantt = {table};
    choose_bars(&gantt);
    choose_lanes(&gantt);
    const double lane_height = fmax(fmin(TALLEST_LANE, LANES_HEIGHT / gantt.lanes), 1);
    const double bottom = PLOT_TOP + gantt.lanes * lane_height;
    AUTO_FREE char *remark =
        xasprintf("%u in all; the solid part of a bar is the share of its life that it ran",
                  table->row_count);
    begin_chart(stream, "Processes", remark, bottom);
    VEC_EACH (bar, &gantt.bars)
        print_bar(stream, &gantt, bar, length, lane_height);
    print_time_axis(stream, length, bottom);
    fputs("</svg>", stream);
    for (size_t i = 0; i < MIN(gantt.programs.length, COLOURS); i++)
        html_print_key(stream, i,
                       i == COLOURS - 1 && gantt.programs.length > COLOURS
                           ? "the others"
                           : key_index_name(&gantt.names, gantt.programs.items[i].number));
    fputs("</figure>\n", stream);
    if (gantt.bars.length < table->row_count)
        fprintf(stream, "<p class=limit>Only the %zu longest of %u processes are drawn.</p>\n",
                gantt.bars.length, table->row_count);
    VEC_FREE(&gantt.bars);
    VEC_FREE(&gantt.programs);
    key_index_free(&gantt.names);
}

static void print_verdict(FILE *stream, const struct cstat_table *table)
{
    enum { CAUSE, SENTENCE, COMMAND };
    html_print_element(stream, "<div class=card><p><b>", table_text(table, 0, SENTENCE),
                       "</b></p>");
    html_print_element(stream, "<p>Look deeper: <span class=name>", table_text(table, 0, COMMAND),
                       "</span></p></div>\n");
}

bool html_take_timeline(struct run_timeline *timeline, const struct cstat_table *table)
{
    FILE *stream = spool_stream(&timeline->charts);
    if (text_equal(table->id, "timeline_split"))
        print_split(stream, table);
    else if (text_equal(table->id, "timeline_cpus"))
        timeline->seconds = print_cpus(stream, table);
    else if (text_equal(table->id, "timeline_processes"))
        print_processes(stream, table, timeline->seconds);
    else if (text_equal(table->id, "explain"))
        print_verdict(stream, table);
    else
        return text_equal(table->id, "explain_split") || text_equal(table->id, "explain_cpus");
    return true;
}

void html_print_run_timeline(FILE *stream, struct run_timeline *timeline,
                             const struct cstat_report *report)
{
    const char *charts = buffer_text(spool_content(&timeline->charts));
    if (*charts)
        fprintf(stream, "<section id=time><h2>Where the time went%s</h2>\n%s</section>\n",
                report->repeat == 1 ? "" : "<small>in the last run</small>", charts);
}
