#include "outputs/common/csv_row.h"

#include "outputs/common/values.h"
#include "util/text.h"

struct csv_row csv_row_for(const struct cstat_output *output)
{
    return (struct csv_row){.stream = output->stream,
                            .separator = output->separator ? output->separator : ","};
}

/* Those who split at spaces expect perf's "<not counted>" and "CPUs utilized" as they are. */
static bool holds_separator(const char *text, const char *separator)
{
    if (separator[0] && !separator[1])
        return separator[0] != ' ' && strchr(text, separator[0]);
    return separator[0] && strstr(text, separator);
}

static void add_printable(struct csv_row *row, const char *text)
{
    if (row->has_fields)
        fputs_unlocked(row->separator, row->stream);
    row->has_fields = true;
    if (!holds_separator(text, row->separator) && !strchr(text, '"') &&
        !(row->also_quoted && strpbrk(text, row->also_quoted))) {
        fputs_unlocked(text, row->stream);
        return;
    }
    putc_unlocked('"', row->stream);
    for (; *text; text++) {
        if (*text == '"')
            putc_unlocked('"', row->stream);
        putc_unlocked(*text, row->stream);
    }
    putc_unlocked('"', row->stream);
}

void csv_add_text(struct csv_row *row, const char *text)
{
    AUTO_FREE char *escaped = text_is_printable(text) ? NULL : text_printable(text);
    add_printable(row, escaped ? escaped : text);
}

void csv_add_count(struct csv_row *row, uint64_t count)
{
    char number[NUMBER_MAX];
    number_format_count(number, count);
    add_printable(row, number);
}

void csv_add_fixed(struct csv_row *row, double value, uint32_t decimals)
{
    char number[NUMBER_MAX];
    number_format_fixed(number, value, (int)decimals);
    add_printable(row, number);
}

void csv_end_row(struct csv_row *row)
{
    putc_unlocked('\n', row->stream);
    row->has_fields = false;
}

void csv_add_prefix(struct csv_row *row, const struct cstat_output *output,
                    const struct cstat_round *round, const char *label, uint32_t cpu_count)
{
    const struct place_format format =
        value_place_format(output->report, output->report->aggregation);
    if (round->kind == CSTAT_ROUND_INTERVAL) {
        char time[NUMBER_MAX];
        number_format_seconds(time, round->time_ns);
        add_printable(row, time);
    } else if ((output->report->has_summary || output->report->interval_ms) &&
               output->label_summary) {
        add_printable(row, "summary");
    }
    if (format.key)
        csv_add_text(row, label);
    if (format.has_cpu_count)
        csv_add_count(row, cpu_count);
}
