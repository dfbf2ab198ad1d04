#include "outputs/text/page.h"

#include "util/text.h"

#define INTERVALS_PER_HEADING 26
#define TIME_WIDTH 16
#define COMM_WIDTH 16
#define TID_WIDTH 7
#define CPU_COUNT_WIDTH 4

int page_open(struct cstat_output *output)
{
    struct page *page = output->state;
    page->plain = page->numbers = number_style_of_locale(output->group_digits);
    page->plain.grouping[0] = '\0';
    value_print_file_heading(output);
    return 0;
}

int page_close(struct cstat_output *output)
{
    struct page *page = output->state;
    string_list_free(&page->explained);
    if (page->owes_blank_line)
        putc_unlocked('\n', output->stream);
    if (page->ending.length)
        fprintf(output->stream, "%s\n", buffer_text(&page->ending));
    buffer_free(&page->ending);
    return line_close(output);
}

void page_print_note(struct cstat_output *output, const struct cstat_note *note)
{
    struct page *page = output->state;
    if (output->imitates_perf && note->kind != CSTAT_NOTE_LOST)
        return;
    /* Among intervals a note is a comment, like the headings. */
    const bool among_intervals = page->intervals > 0;
    fprintf(output->stream, "%s %s: ", among_intervals ? "#" : "", value_note_lead(note->kind));
    page_print_left(output->stream, note->text, 0);
    putc_unlocked('\n', output->stream);
    page->owes_blank_line |= !among_intervals;
}

void page_print_spaces(FILE *stream, int count)
{
    static const char spaces[] = "                                ";
    for (const int most = sizeof(spaces) - 1; count > 0; count -= most)
        fwrite_unlocked(spaces, 1, (size_t)(count < most ? count : most), stream);
}

static void print_padded(FILE *stream, const char *text, int width, bool to_right)
{
    AUTO_FREE char *escaped = text_is_printable(text) ? NULL : text_printable(text);
    const char *shown = escaped ? escaped : text;
    const int padding = width - (int)text_width(shown);
    page_print_spaces(stream, to_right ? padding : 0);
    fputs_unlocked(shown, stream);
    page_print_spaces(stream, to_right ? 0 : padding);
}

void page_print_right(FILE *stream, const char *text, int width)
{
    print_padded(stream, text, width, true);
}

void page_print_left(FILE *stream, const char *text, int width)
{
    print_padded(stream, text, width, false);
}

void page_wrap(struct buffer *out, const char *raw, size_t width)
{
    AUTO_FREE char *text = text_printable(raw);
    for (const char *line = text; *line; line += strspn(line, " ")) {
        size_t length = width > 2 && strlen(line) > width - 2 ? width - 2 : strlen(line);
        while (length && line[length] && line[length] != ' ')
            length--;
        length = length ? length : strcspn(line, " ");
        buffer_printf(out, " %.*s\n", (int)length, line);
        line += length;
    }
}

void page_print_fixed(const struct cstat_output *output, double value, uint32_t decimals, int width)
{
    const struct page *page = output->state;
    char number[NUMBER_MAX];
    number_format_fixed(number, value, (int)decimals);
    number_restyle(number, &page->plain);
    page_print_right(output->stream, number, width);
}

const char *page_rating_colour(enum cstat_rating rating)
{
    static const char *const colours[] = {[CSTAT_GOOD] = "\033[32m",
                                          [CSTAT_LESS_GOOD] = "\033[33m",
                                          [CSTAT_NEARLY_BAD] = "\033[35m",
                                          [CSTAT_BAD] = "\033[31m"};
    return colours[rating];
}

void page_print_rated(const struct cstat_output *output, const struct cstat_metric *metric,
                      double value, int width)
{
    const char *colour = output->use_colour ? page_rating_colour(metric->rating) : NULL;
    if (colour)
        fputs_unlocked(colour, output->stream);
    page_print_fixed(output, value, metric->decimals, width);
    if (colour)
        fputs_unlocked("\033[m", output->stream);
}

void page_print_spread(const struct cstat_output *output, double spread)
{
    if (spread == 0)
        return;
    fputs_unlocked("  ( +-", output->stream);
    page_print_fixed(output, spread, 2, 6);
    fputs_unlocked("% )", output->stream);
}

bool page_begin_round(struct cstat_output *output, const struct cstat_round *round)
{
    struct page *page = output->state;
    line_begin_round(output, round);
    if (round->kind == CSTAT_ROUND_INTERVAL) {
        if (output->clear_intervals)
            fputs_unlocked("\033[H\033[2J", output->stream);
        return page->intervals++ % INTERVALS_PER_HEADING == 0 || output->clear_intervals;
    }
    page->intervals = 0;
    fputs_unlocked("\n Performance counter stats for ", output->stream);
    page_print_left(output->stream, output->report->title, 0);
    if (round->kind == CSTAT_ROUND_TOTAL && output->report->repeat != 1)
        fprintf(output->stream, " (%u run%s)", round->run, round->run == 1 ? "" : "s");
    fputs_unlocked(":\n\n", output->stream);
    return false;
}

void page_print_prefix_heading(const struct cstat_output *output)
{
    const struct page *page = output->state;
    const enum cstat_aggregation aggregation = output->report->aggregation;
    const struct place_format format = value_place_format(output->report, aggregation);
    const bool named = page->line.round->kind == CSTAT_ROUND_INTERVAL;
    if (named)
        fprintf(output->stream, "#%*s ", TIME_WIDTH - 1, "time");
    if (aggregation == CSTAT_AGGR_THREAD)
        fprintf(output->stream, "%*s%-*s ", COMM_WIDTH, named ? "comm" : "", TID_WIDTH + 1,
                named ? "-pid" : "");
    else if (format.key)
        fprintf(output->stream, "%-*s ", format.width,
                named ? (aggregation == CSTAT_AGGR_CPU ? "CPU" : format.key) : "");
    if (format.has_cpu_count)
        fprintf(output->stream, "%*s ", CPU_COUNT_WIDTH, named ? "cpus" : "");
}

void page_print_prefix(const struct cstat_output *output)
{
    const struct line *line = output->state;
    const struct cstat_place *place = &line->place;
    FILE *stream = output->stream;
    char number[NUMBER_MAX];
    if (line->round->kind == CSTAT_ROUND_INTERVAL) {
        number_format_seconds(number, line->round->time_ns);
        page_print_right(stream, number, TIME_WIDTH);
        putc_unlocked(' ', stream);
    }
    if (place->comm && text_starts_with(place->label, place->comm)) {
        page_print_right(stream, place->comm, COMM_WIDTH);
        page_print_left(stream, place->label + strlen(place->comm), TID_WIDTH + 1);
        putc_unlocked(' ', stream);
    } else if (place->kind != CSTAT_AGGR_GLOBAL) {
        page_print_left(stream, place->label,
                        value_place_format(output->report, place->kind).width);
        putc_unlocked(' ', stream);
    }
    if (value_place_format(output->report, output->report->aggregation).has_cpu_count) {
        number_format_count(number, line->counter.cpu_count);
        page_print_right(stream, number, CPU_COUNT_WIDTH);
        putc_unlocked(' ', stream);
    }
}
