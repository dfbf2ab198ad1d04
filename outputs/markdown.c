/* markdown.c - GitHub's tables, for a comment on a pull request. */
#include <ctype.h>
#include <sys/param.h>

#include "outputs/common/listing.h"
#include "outputs/common/prose.h"
#include "outputs/common/scan_columns.h"
#include "outputs/common/tables.h"
#include "outputs/writers.h"
#include "util/text.h"

struct markdown {
    struct listing_state counters;
    struct buffer table_shape;
    enum { AFTER_TEXT, IN_INTERVALS, IN_TABLE, IN_NOTES } position;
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

static void print_headings(FILE *stream, const struct listing *listing)
{
    fputc('\n', stream);
    VEC_EACH (column, &listing->columns) {
        fputs("| ", stream);
        print_text(stream, column->title, true);
        fputc(' ', stream);
    }
    fputs("|\n", stream);
    VEC_EACH (column, &listing->columns)
        fputs(column->kind == COLUMN_NUMBER ? "| --: " : "| :-- ", stream);
    fputs("|\n", stream);
}

static void print_rows(FILE *stream, const struct listing *listing)
{
    for (size_t i = 0; i < listing->cells.length; i++) {
        const struct listed_cell *cell = &listing->cells.items[i];
        const size_t column = i % listing->columns.length;
        const bool is_name = listing->columns.items[column].kind == COLUMN_NAME;
        fputs_unlocked(cell->is_strong ? "| **" : "| ", stream);
        (is_name ? print_code : print_text)(stream, cell->text, true);
        fputs_unlocked(cell->is_strong ? "** " : " ", stream);
        if (column + 1 == listing->columns.length)
            fputs_unlocked("|\n", stream);
    }
}

static int markdown_open(struct cstat_output *output)
{
    fputs(output->appends ? "\n### cstat: " : "### cstat: ", output->stream);
    print_code(output->stream, output->report->title, false);
    fputc('\n', output->stream);
    return 0;
}

static int markdown_close(struct cstat_output *output)
{
    struct markdown *markdown = output->state;
    listing_free(&markdown->counters.listing);
    buffer_free(&markdown->table_shape);
    return 0;
}

/* Intervals go on in one table. */
static void print_counters(struct cstat_output *output)
{
    struct markdown *markdown = output->state;
    struct listing *listing = &markdown->counters.listing;
    if (listing->cells.length) {
        const bool is_interval = markdown->counters.round->kind == CSTAT_ROUND_INTERVAL;
        if (!is_interval || markdown->position != IN_INTERVALS)
            print_headings(output->stream, listing);
        print_rows(output->stream, listing);
        markdown->position = is_interval ? IN_INTERVALS : AFTER_TEXT;
    }
    listing_free(listing);
}

static void markdown_end_round(struct cstat_output *output, const struct cstat_round *round)
{
    struct markdown *markdown = output->state;
    struct fact facts[MOST_FACTS];
    print_counters(output);
    markdown->counters.round = NULL;
    if (round->kind == CSTAT_ROUND_INTERVAL && !(round->has_exit && round->exit_status))
        return;
    for (size_t i = 0, count = prose_list_facts(round, facts); i < count; i++)
        fprintf(output->stream, "%s%s **%s**", i ? " · " : "\n", facts[i].label, facts[i].text);
    fputc('\n', output->stream);
    markdown->position = AFTER_TEXT;
}

static void markdown_print_table(struct cstat_output *output, const struct cstat_table *table)
{
    struct markdown *markdown = output->state;
    /* A comparison's single runs are too many for a comment; those of --table were asked for. */
    if (!table->row_count || scan_is_detail(table) ||
        (table_lists_runs(table) && !markdown->counters.round))
        return;
    print_counters(output);
    AUTO(listing_free) struct listing listing = {0};
    listing_add_table(&listing, table, table->row_count, output->report, markdown->counters.round);
    if (table_changes_shape(table, table->title, &markdown->table_shape) ||
        markdown->position != IN_TABLE) {
        fputs("\n#### ", output->stream);
        print_text(output->stream, table->title, false);
        fputc('\n', output->stream);
        print_headings(output->stream, &listing);
    }
    print_rows(output->stream, &listing);
    markdown->position = IN_TABLE;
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
    .begin_round = listing_begin_round,
    .end_round = markdown_end_round,
    .print_counter = listing_take_counter,
    .print_metric = listing_take_metric,
    .print_table = markdown_print_table,
    .print_note = markdown_print_note,
};
