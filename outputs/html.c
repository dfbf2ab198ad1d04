/* html.c - a report in one page, without scripts or anything to fetch. It gathers all rounds, and
 * prints at the end; html/ draws the sections. */
#include <sys/param.h>

#include "outputs/common/scan_columns.h"
#include "outputs/common/tables.h"
#include "outputs/html/sections.h"
#include "outputs/writers.h"
#include "util/spool.h"
#include "util/text.h"

/* Tables of one shape that follow each other. */
struct kept_table {
    char *title;
    struct listing listing;
    size_t rows, rows_kept;
    enum { AT_THE_TOP, AFTER_THE_SCAN, AFTER_THE_CHARTS } position;
};

struct html {
    struct listing_state totals;
    struct dataset datasets[CSTAT_ROUND_RUN + 1]; /* by kind of round */
    const struct cstat_round *round;              /* NULL between rounds */
    struct fact facts[MOST_FACTS];
    size_t fact_count;
    bool tells_of_failure; /* the facts do, and only a total may take their place */
    VEC(struct kept_table) tables;
    struct buffer table_shape;
    size_t table_cells;
    struct syscall_sums syscalls;
    struct histograms histograms;
    struct spool notes, scan, compared_runs;
    struct spool job_charts;
    struct run_timeline timeline;
    struct spool trees;
    size_t tree_count;
};

static bool is_total(const struct html *html)
{
    return html->round->kind == CSTAT_ROUND_TOTAL;
}

static void html_begin_round(struct cstat_output *output, const struct cstat_round *round)
{
    struct html *html = output->state;
    html->round = round;
    dataset_begin_round(&html->datasets[round->kind], round);
    if (!is_total(html))
        return;
    listing_begin_round(output, round);
    syscall_sums_free(&html->syscalls);
    histograms_free(&html->histograms);
    html->table_shape.length = html->table_cells = 0;
}

static void html_print_counter(struct cstat_output *output, const struct cstat_counter *counter)
{
    struct html *html = output->state;
    dataset_take_counter(&html->datasets[html->round->kind], counter);
    if (is_total(html))
        listing_take_counter(output, counter);
}

static void html_print_metric(struct cstat_output *output, const struct cstat_metric *metric)
{
    struct html *html = output->state;
    dataset_take_metric(&html->datasets[html->round->kind], metric);
    if (is_total(html))
        listing_take_metric(output, metric);
}

static void html_end_round(struct cstat_output *output, const struct cstat_round *round)
{
    struct html *html = output->state;

    if (is_total(html) || !html->tells_of_failure)
        html->fact_count = prose_list_facts(round, html->facts);
    html->tells_of_failure |= round->has_exit && round->exit_status;
    html->round = NULL;
}

static void keep_table(struct html *html, const struct cstat_report *report,
                       const struct cstat_table *table)
{
    const bool is_of_interval = html->round && html->round->kind == CSTAT_ROUND_INTERVAL;
    AUTO_FREE char *title =
        is_of_interval ? xasprintf("The %s of each interval", table->id) : xstrdup(table->title);
    if (table_changes_shape(table, title, &html->table_shape)) {
        const bool leads = text_equal(table->id, "compare_summary") ||
                           text_equal(table->id, "compare_gates") ||
                           (text_equal(table->id, "compare_sides") && !scan_is_detail(table));
        *VEC_PUSH(&html->tables) = (struct kept_table){
            .title = xstrdup(title), .position = leads ? AT_THE_TOP : AFTER_THE_CHARTS};
        if (text_equal(table->id, "compare_scan"))
            html->tables.items[html->tables.length - 1].position = AFTER_THE_SCAN;
    }
    struct kept_table *kept = &html->tables.items[html->tables.length - 1];
    /* The details of a large scan leave room for its verdicts, which come after them. */
    const size_t cells = (MOST_CELLS - html->table_cells) / (scan_is_detail(table) ? 2 : 1);
    const size_t room = cells / MAX(table->column_count, 1);
    const uint32_t rows = (uint32_t)MIN(table->row_count, room);
    listing_add_table(&kept->listing, table, rows, report, html->round);
    html->table_cells += (size_t)rows * table->column_count;
    kept->rows += table->row_count;
    kept->rows_kept += rows;
}

/* The bars sum the syscalls of all intervals and runs, unless a total follows. */
static void html_print_table(struct cstat_output *output, const struct cstat_table *table)
{
    struct html *html = output->state;
    const bool is_of_run = html->round && html->round->kind == CSTAT_ROUND_RUN;
    if (is_of_run || !table->row_count)
        return;
    histograms_add(&html->histograms, table, html_name_histogram);
    if (text_equal(table->id, "histogram"))
        return;
    if (text_equal(table->id, "job_values"))
        return html_print_job_chart(spool_stream(&html->job_charts), table);
    if (html_take_timeline(&html->timeline, table))
        return;
    if (text_equal(table->id, "syscalls"))
        syscall_sums_add(&html->syscalls, table);
    if (text_equal(table->id, "compare_scan"))
        html_print_scan(spool_stream(&html->scan), table);
    if (text_equal(table->id, "compare_runs"))
        html_print_compared_runs(spool_stream(&html->compared_runs), table);
    const bool is_drawn = text_equal(table->id, "topdown_tree") &&
                          (!html->round || is_total(html)) && html->tree_count++ < MOST_CHARTS;
    if (is_drawn)
        html_print_tree(spool_stream(&html->trees), table);
    else if (!table_lists_runs(table))
        keep_table(html, output->report, table);
}

static void html_print_note(struct cstat_output *output, const struct cstat_note *note)
{
    FILE *stream = spool_stream(&((struct html *)output->state)->notes);
    fprintf(stream, "<p class=%s><b>%s:</b> ", value_note_kind_name(note->kind),
            value_note_lead(note->kind));
    html_print_element(stream, "", note->text, "</p>\n");
}

static void print_head(FILE *stream, const struct cstat_report *report)
{
    fputs("<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
          "<meta name=viewport content=\"width=device-width,initial-scale=1\">\n"
          "<meta http-equiv=Content-Security-Policy content=\"default-src 'none';style-src "
          "'unsafe-inline'\">\n",
          stream);
    html_print_element(stream, "<title>cstat: ", report->title, "</title>\n");
    fprintf(stream, "<style>\n%s</style></head><body>\n", html_style);
}

static void print_header(FILE *stream, const struct cstat_report *report, const struct html *html)
{
    const struct cstat_machine *machine = report->machine;
    char time[NUMBER_MAX];
    const char *const details[] = {
        report->command && !strstr(report->title, report->command) ? report->command : "",
        report->started_at_ns ? value_start_time(time, report) : "",
        machine->hostname,
        machine->cpu_model,
        machine->architecture,
        machine->kernel};
    html_print_element(stream, "<header><h1><span>cstat</span> ", report->title, "</h1>\n<p>");
    for (size_t i = 0; i < ARRAY_SIZE(details); i++)
        html_print_element(stream, "", details[i], *details[i] ? " · " : "");
    html_print_element(stream, "cstat ", report->cstat_version, "</p></header>\n<dl>");
    for (size_t i = 0; i < html->fact_count; i++)
        fprintf(stream, "<div><dt>%s<dd>%s</div>", html->facts[i].label, html->facts[i].text);
    if (report->interval_ms)
        fprintf(stream, "<div><dt>intervals<dd>%zu × %u ms</div>",
                html->datasets[CSTAT_ROUND_INTERVAL].rounds.length, report->interval_ms);
    fputs("</dl>\n", stream);
}

/* A long table starts closed: a browser then has no need to lay it out. */
static void print_listing(FILE *stream, const char *title, const struct listing *listing)
{
    enum { MOST_OPEN_CELLS = 2000 };
    const bool is_open = listing->cells.length <= MOST_OPEN_CELLS;
    if (!listing->cells.length)
        return;
    html_print_element(stream, is_open ? "<section><h2>" : "<details><summary>", title,
                       is_open ? "</h2>\n" : "</summary>\n");
    html_print_listing(stream, listing);
    fputs(is_open ? "</section>\n" : "</details>\n", stream);
}

static void print_tables(FILE *stream, const struct html *html, unsigned position)
{
    VEC_EACH (table, &html->tables) {
        if (table->position != position)
            continue;
        print_listing(stream, table->title, &table->listing);
        html_print_limit(stream, table->rows_kept, table->rows, "rows of a table");
    }
}

static void print_page(FILE *stream, const struct cstat_report *report, struct html *html)
{
    const struct dataset *intervals = &html->datasets[CSTAT_ROUND_INTERVAL];
    const struct dataset *total = &html->datasets[CSTAT_ROUND_TOTAL],
                         *runs = &html->datasets[CSTAT_ROUND_RUN];
    const struct dataset *whole = total->rounds.length ? total : intervals;
    const char *kind = value_place_format(report, report->aggregation).key;
    print_head(stream, report);
    print_header(stream, report, html);
    fputs(buffer_text(spool_content(&html->notes)), stream);
    print_tables(stream, html, AT_THE_TOP);
    fputs(buffer_text(spool_content(&html->scan)), stream);
    print_tables(stream, html, AFTER_THE_SCAN);
    html_print_job_section(stream, buffer_text(spool_content(&html->job_charts)));
    html_print_run_timeline(stream, &html->timeline, report);
    html_print_topdown(stream, whole, intervals);
    fputs(buffer_text(spool_content(&html->trees)), stream);
    html_print_timeline(stream, intervals);
    html_print_places(stream, whole, kind ? kind : "cgroup");
    html_print_runs(stream, runs);
    fputs(buffer_text(spool_content(&html->compared_runs)), stream);
    html_print_syscalls(stream, &html->syscalls);
    html_print_histograms(stream, &html->histograms);
    print_listing(stream, report->repeat == 1 ? "Totals" : "Means of the runs",
                  &html->totals.listing);
    print_tables(stream, html, AFTER_THE_CHARTS);
    html_print_rounds(stream, runs, report, false);
    html_print_rounds(stream, intervals, report, true);
    fputs("</body></html>\n", stream);
}

static int html_close(struct cstat_output *output)
{
    struct html *html = output->state;
    print_page(output->stream, output->report, html);
    listing_free(&html->totals.listing);
    for (size_t kind = 0; kind < ARRAY_SIZE(html->datasets); kind++)
        dataset_free(&html->datasets[kind]);
    VEC_EACH (table, &html->tables) {
        free(table->title);
        listing_free(&table->listing);
    }
    VEC_FREE(&html->tables);
    buffer_free(&html->table_shape);
    syscall_sums_free(&html->syscalls);
    histograms_free(&html->histograms);
    spool_free(&html->notes);
    spool_free(&html->scan);
    spool_free(&html->job_charts);
    spool_free(&html->timeline.charts);
    spool_free(&html->compared_runs);
    spool_free(&html->trees);
    return 0;
}

const struct cstat_writer html_writer = {
    CSTAT_WRITER_HEADER,
    .name = "html",
    .help = "a report with charts, in one self-contained page",
    .flags = CSTAT_PLOTS_JOBS | CSTAT_WANTS_TIMELINE | CSTAT_WANTS_RUNS | CSTAT_WANTS_MACHINE |
             CSTAT_WANTS_SYSCALL_TABLE | CSTAT_SUMS_INTERVALS,
    .state_size = sizeof(struct html),
    .close = html_close,
    .begin_round = html_begin_round,
    .end_round = html_end_round,
    .print_counter = html_print_counter,
    .print_metric = html_print_metric,
    .print_table = html_print_table,
    .print_note = html_print_note,
};
