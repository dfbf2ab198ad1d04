/* metric_only.c - metrics for people: a column for each, and a line for each place. */
#include <sys/param.h>

#include "outputs/text/page.h"
#include "outputs/writers.h"
#include "util/text.h"

#define COLUMN_WIDTH 20
#define CGROUP_WIDTH 16

struct metric_text {
    struct page page;
    VEC(int) widths;
    bool saw_scaled, saw_implausible, saw_distorted;
    double least_running; /* in percent; 0 if no counter took turns */
};

static void print_cgroup(const struct cstat_output *output, const char *cgroup)
{
    if (!output->report->has_cgroups)
        return;
    page_print_left(output->stream, cgroup ? cgroup : "", CGROUP_WIDTH);
    putc_unlocked(' ', output->stream);
}

static void begin_round(struct cstat_output *output, const struct cstat_round *round)
{
    struct metric_text *text = output->state;
    const bool is_due = page_begin_round(output, round) || round->kind != CSTAT_ROUND_INTERVAL;
    if (!is_due && text->widths.length == round->metric_columns)
        return;
    VEC_RESIZE(&text->widths, round->metric_columns);
    page_print_prefix_heading(output);
    print_cgroup(output, "cgroup");
    for (uint32_t column = 0; column < round->metric_columns; column++) {
        const char *title = round->metrics[column]->title;
        text->widths.items[column] = MAX(COLUMN_WIDTH, (int)text_width(title) + 1);
        page_print_right(output->stream, title, text->widths.items[column]);
        putc_unlocked(' ', output->stream);
    }
    putc_unlocked('\n', output->stream);
}

static void print_line(struct cstat_output *output)
{
    struct metric_text *text = output->state;
    struct line *line = &text->page.line;
    page_print_prefix(output);
    print_cgroup(output, line->counter.cgroup);
    for (uint32_t column = 0; column < line->round->metric_columns; column++) {
        const struct cstat_metric *metric = line_metric(line, column);
        if (metric)
            page_print_rated(output, metric, metric->value, text->widths.items[column]);
        else
            page_print_spaces(output->stream, text->widths.items[column]);
        putc_unlocked(!metric               ? ' '
                      : metric->implausible ? '?'
                      : metric->distorted   ? '*'
                                            : ' ',
                      output->stream);
        text->saw_distorted |= metric && metric->distorted;
        text->saw_implausible |= metric && metric->implausible;
    }
    putc_unlocked('\n', output->stream);
    line_end(line);
}

static void take_counter(struct cstat_output *output, const struct cstat_counter *counter)
{
    struct metric_text *text = output->state;
    line_take_counter(output, counter);
    if (value_is_known(counter) && counter->percent_running < 100 &&
        (text->least_running == 0 || counter->percent_running < text->least_running))
        text->least_running = counter->percent_running;
    text->saw_scaled |= counter->percent_running < 100 && counter->count != counter->raw_count;
}

static void print_caveat(struct cstat_output *output, const char *text)
{
    const struct cstat_note note = {.size = sizeof(note), .kind = CSTAT_NOTE_INFO, .text = text};
    page_print_note(output, &note);
}

static void print_caveats(struct cstat_output *output)
{
    struct metric_text *text = output->state;
    AUTO_FREE char *estimates =
        xasprintf("%ssome counters ran for only %d%% of the time",
                  text->saw_scaled ? "these are estimates: " : "", (int)text->least_running);
    if (text->least_running > 0)
        print_caveat(output, estimates);
    if (text->saw_implausible)
        print_caveat(output, "a share marked ? is implausible: it lies outside 0-100%");
    if (text->saw_distorted)
        print_caveat(output, "a value marked * is made of a distorted count");
    text->least_running = 0;
    text->saw_implausible = text->saw_scaled = text->saw_distorted = false;
}

/* Losses are told as they happen. The other notes end the report, topdown's bottleneck last. */
static void print_note(struct cstat_output *output, const struct cstat_note *note)
{
    if (note->kind != CSTAT_NOTE_LOST)
        print_caveats(output);
    page_print_note(output, note);
}

static int close_text(struct cstat_output *output)
{
    struct metric_text *text = output->state;
    print_caveats(output);
    VEC_FREE(&text->widths);
    return page_close(output);
}

const struct cstat_writer metric_only_writer = {
    CSTAT_WRITER_HEADER,
    .name = "metric-only",
    .help = "metrics as columns, for people (--metric-only)",
    .order = CSTAT_ORDER_BY_PLACE,
    .flags = CSTAT_METRICS_ONLY | CSTAT_WANTS_SYSCALL_TABLE,
    .state_size = sizeof(struct metric_text),
    .open = page_open,
    .close = close_text,
    .begin_round = begin_round,
    .end_round = page_end_round,
    .print_counter = take_counter,
    .print_metric = line_take_metric_cell,
    .new_line = print_line,
    .print_table = page_print_table,
    .print_note = print_note,
};
