/* markdown.c - GitHub's tables, for a comment on a pull request. */
#include <ctype.h>
#include <sys/param.h>

#include "outputs/common/line.h"
#include "outputs/common/prose.h"
#include "outputs/common/tables.h"
#include "outputs/writers.h"
#include "util/text.h"

#define LEFT ":--"
#define RIGHT "--:"

struct markdown {
    struct line line;
    struct buffer metrics; /* of the line */
    struct buffer rule;    /* what goes under the headings printed so far */
    enum { AFTER_TEXT, IN_COUNTERS, IN_TABLE, IN_NOTES } position;
};

static size_t longest_run_of_backticks(const char *text)
{
    size_t longest = 0;
    for (size_t run = 0; *text; text++) {
        run = *text == '`' ? run + 1 : 0;
        longest = MAX(longest, run);
    }
    return longest;
}

static void print_backticks(FILE *stream, size_t count)
{
    while (count--)
        putc_unlocked('`', stream);
}

/* Nothing in a code span is markup, a link, an emoji or a mention. Only a table sees its pipes. */
static void print_code(FILE *stream, const char *name, bool in_table)
{
    AUTO_FREE char *text = text_printable(name);
    const size_t fence = longest_run_of_backticks(text) + 1;
    const char *padding = fence > 1 || text[0] == ' ' ? " " : "";
    if (!text[strspn(text, " ")])
        return;
    print_backticks(stream, fence);
    fputs_unlocked(padding, stream);
    for (const char *next = text; *next; next++) {
        if (*next == '|' && in_table)
            putc_unlocked('\\', stream);
        putc_unlocked(*next, stream);
    }
    fputs_unlocked(padding, stream);
    print_backticks(stream, fence);
}

static bool needs_backslash(const char *text, const char *at)
{
    const bool in_word =
        at > text && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
    return *at == '_' ? !in_word : strchr("\\`*[]<>|~&$", *at) != NULL;
}

/* No backslash keeps GitHub from notifying @name, or from linking #1 and addresses. */
static void print_text(FILE *stream, const char *raw, bool in_table)
{
    if (strpbrk(raw, "@#") || strstr(raw, "://") || strcasestr(raw, "www.")) {
        print_code(stream, raw, in_table);
        return;
    }
    AUTO_FREE char *text = text_printable(raw);
    for (const char *next = text; *next; next++) {
        if (needs_backslash(text, next))
            putc_unlocked('\\', stream);
        putc_unlocked(*next, stream);
    }
}

static void print_cell(FILE *stream, const char *text)
{
    fputs_unlocked("| ", stream);
    print_text(stream, text, true);
    putc_unlocked(' ', stream);
}

static void print_name_cell(FILE *stream, const char *name)
{
    fputs_unlocked("| ", stream);
    print_code(stream, name ? name : "", true);
    putc_unlocked(' ', stream);
}

static void print_heading(struct cstat_output *output, const char *title, const char *alignment)
{
    struct markdown *markdown = output->state;
    print_cell(output->stream, title);
    buffer_printf(&markdown->rule, "| %s ", alignment);
}

static void end_headings(struct cstat_output *output)
{
    struct markdown *markdown = output->state;
    fprintf(output->stream, "|\n%s|\n", buffer_text(&markdown->rule));
    markdown->rule.length = 0;
}

static int markdown_open(struct cstat_output *output)
{
    const struct cstat_report *report = output->report;
    fputs(output->appends ? "\n### cstat: " : "### cstat: ", output->stream);
    print_code(output->stream, report->title, false);
    fputc('\n', output->stream);
    return 0;
}

static int markdown_close(struct cstat_output *output)
{
    struct markdown *markdown = output->state;
    buffer_free(&markdown->metrics);
    buffer_free(&markdown->rule);
    return line_close(output);
}

static void print_counter_headings(struct cstat_output *output, const struct cstat_round *round)
{
    const struct place_format *format = value_place_format(output->report->aggregation);
    fputc('\n', output->stream);
    if (round->kind == CSTAT_ROUND_INTERVAL)
        print_heading(output, "time (s)", RIGHT);
    if (format->key)
        print_heading(output, format->key, LEFT);
    if (format->has_cpu_count)
        print_heading(output, "cpus", RIGHT);
    if (output->report->has_cgroups)
        print_heading(output, "cgroup", LEFT);
    print_heading(output, "counter", LEFT);
    print_heading(output, value_has_spread(round) ? "mean" : "value", RIGHT);
    print_heading(output, "unit", LEFT);
    if (value_has_spread(round))
        print_heading(output, "± (%)", RIGHT);
    print_heading(output, "metrics and remarks", LEFT);
    end_headings(output);
}

static void markdown_begin_round(struct cstat_output *output, const struct cstat_round *round)
{
    struct markdown *markdown = output->state;
    line_begin_round(output, round);
    if (round->kind != CSTAT_ROUND_INTERVAL)
        markdown->position = AFTER_TEXT;
}

static void print_subject(const struct cstat_output *output, const struct cstat_round *round,
                          const struct cstat_counter *counter)
{
    const struct place_format *format = value_place_format(output->report->aggregation);
    char number[NUMBER_MAX];
    if (round->kind == CSTAT_ROUND_INTERVAL)
        print_cell(output->stream, prose_fixed(number, (double)round->time_ns / 1e9, 3));
    if (format->key)
        print_name_cell(output->stream, counter->place->label);
    if (format->has_cpu_count)
        print_cell(output->stream, prose_fixed(number, counter->cpu_count, 0));
    if (output->report->has_cgroups)
        print_name_cell(output->stream, counter->cgroup);
    print_name_cell(output->stream, counter->name);
}

static void markdown_print_counter(struct cstat_output *output, const struct cstat_counter *counter)
{
    struct markdown *markdown = output->state;
    const struct cstat_round *round = markdown->line.round;
    char text[NUMBER_MAX];
    if (markdown->position != IN_COUNTERS)
        print_counter_headings(output, round);
    markdown->position = IN_COUNTERS;
    print_subject(output, round, counter);
    print_cell(output->stream, prose_counter(text, counter));
    print_cell(output->stream, counter->unit);
    if (value_has_spread(round))
        print_cell(output->stream,
                   value_is_known(counter) ? prose_fixed(text, counter->spread, 2) : "");
    buffer_append_text(&markdown->metrics, value_caveat(text, counter));
}

static void markdown_print_metric(struct cstat_output *output, const struct cstat_metric *metric)
{
    prose_add_metric(&((struct markdown *)output->state)->metrics, metric);
}

static void markdown_new_line(struct cstat_output *output)
{
    struct markdown *markdown = output->state;
    print_cell(output->stream, buffer_text(&markdown->metrics));
    fputs_unlocked("|\n", output->stream);
    markdown->metrics.length = 0;
}

static void markdown_end_round(struct cstat_output *output, const struct cstat_round *round)
{
    struct markdown *markdown = output->state;
    struct fact facts[MOST_FACTS];
    markdown->line.round = NULL;
    if (round->kind == CSTAT_ROUND_INTERVAL)
        return;
    for (size_t i = 0, count = prose_list_facts(round, facts); i < count; i++)
        fprintf(output->stream, "%s%s **%s**", i ? " · " : "\n", facts[i].label, facts[i].text);
    fputc('\n', output->stream);
    markdown->position = AFTER_TEXT;
}

static void print_table_headings(struct cstat_output *output, const struct cstat_table *table)
{
    fputs("\n#### ", output->stream);
    print_text(output->stream, table->title, false);
    fputs("\n\n", output->stream);
    if (table->place)
        print_heading(output, "place", LEFT);
    for (uint32_t i = 0; i < table->column_count; i++) {
        const struct cstat_column *column = table->columns[i];
        AUTO_FREE char *title = value_title_with_unit(column->title, column->unit);
        print_heading(output, title, table_column_is_number(column) ? RIGHT : LEFT);
    }
    end_headings(output);
}

static void print_table_row(FILE *stream, const struct cstat_table *table, uint32_t row)
{
    char number[NUMBER_MAX];
    if (table->place)
        print_name_cell(stream, table->place->label);
    for (uint32_t i = 0; i < table->column_count; i++)
        print_cell(stream, prose_cell(number, table->columns[i], table_cell(table, row, i)));
    fputs_unlocked("|\n", stream);
}

static void markdown_print_table(struct cstat_output *output, const struct cstat_table *table)
{
    struct markdown *markdown = output->state;
    /* A comparison's single runs are too many for a comment; those of --table were asked for. */
    if (!table->row_count || (table_lists_runs(table) && !markdown->line.round))
        return;
    if (table_changes_shape(table, &markdown->line.table_shape) || markdown->position != IN_TABLE)
        print_table_headings(output, table);
    markdown->position = IN_TABLE;
    for (uint32_t row = 0; row < table->row_count; row++)
        print_table_row(output->stream, table, row);
}

static void markdown_print_note(struct cstat_output *output, const struct cstat_note *note)
{
    struct markdown *markdown = output->state;
    fprintf(output->stream, "%s- **%s:** ", markdown->position == IN_NOTES ? "" : "\n",
            value_note_lead(note->kind));
    print_text(output->stream, note->text, false);
    fputc('\n', output->stream);
    markdown->position = IN_NOTES;
}

const struct cstat_writer markdown_writer = {
    CSTAT_WRITER_HEADER,
    .name = "markdown",
    .help = "tables for a comment on a pull request",
    .flags = CSTAT_WANTS_SYSCALL_TABLE,
    .state_size = sizeof(struct markdown),
    .open = markdown_open,
    .close = markdown_close,
    .begin_round = markdown_begin_round,
    .end_round = markdown_end_round,
    .print_counter = markdown_print_counter,
    .print_metric = markdown_print_metric,
    .new_line = markdown_new_line,
    .print_table = markdown_print_table,
    .print_note = markdown_print_note,
};
