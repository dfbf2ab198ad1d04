/* text.c - the lines of `cstat trace`, in the form of perf trace's, and its summary. */
#include <inttypes.h>
#include <sys/param.h>

#include "outputs/text/page.h"
#include "outputs/trace/writers.h"
#include "util/buffer.h"
#include "util/clock.h"
#include "util/text.h"

#define TIME_WIDTH 10
#define DURATION_WIDTH 6
#define DECIMALS 3
#define LONGEST_NUMBER 32

struct trace_page {
    struct page page;
    bool has_summary_title;
};

/* Collects small pieces, since a call into stdio for each would take most of the time. */
struct pen {
    FILE *stream;
    size_t length;
    char bytes[512];
};

static void flush(struct pen *pen)
{
    fwrite_unlocked(pen->bytes, 1, pen->length, pen->stream);
    pen->length = 0;
}

static inline void put_char(struct pen *pen, char character)
{
    if (pen->length == sizeof(pen->bytes))
        flush(pen);
    pen->bytes[pen->length++] = character;
}

static inline void put_bytes(struct pen *pen, const char *bytes, size_t length)
{
    if (length > sizeof(pen->bytes) - pen->length)
        flush(pen);
    memcpy(pen->bytes + pen->length, bytes, length);
    pen->length += length;
}

#define PUT(pen, literal) put_bytes(pen, literal, sizeof(literal) - 1)

/* Returns the number of bytes that it took from `text`. */
static size_t put_unusual(struct pen *pen, const char *text, char closing)
{
    static const char raw[] = "\n\t\r\\\"", escaped[] = "ntr\\\"";
    uint32_t code_point = 0;
    const size_t length = text_decode_utf8(text, &code_point);
    const char *known = strchr(raw, *text);
    char escape[LONGEST_NUMBER];
    if (known)
        put_bytes(pen, (const char[]){'\\', escaped[known - raw]}, 2);
    else if (length && !text_is_control(code_point) && *text != closing) {
        put_bytes(pen, text, length);
        return length;
    } else
        put_bytes(pen, escape, (size_t)sprintf(escape, "\\x%02x", (unsigned char)*text));
    return 1;
}

/* Copies as far as the text is plain and there is room, and returns the rest. */
static inline const char *put_plain(struct pen *pen, const char *text, char closing)
{
    char *to = pen->bytes + pen->length;
    const char *const end = pen->bytes + sizeof(pen->bytes);
    for (char c; (c = *text) >= ' ' && c <= '~' && c != '\\' && c != closing && to < end; text++)
        *to++ = c;
    pen->length = (size_t)(to - pen->bytes);
    return text;
}

/* `closing` is what will follow the text to end it, or 0. */
static inline void put_text(struct pen *pen, const char *text, char closing)
{
    while (*(text = put_plain(pen, text, closing))) {
        if (pen->length == sizeof(pen->bytes))
            flush(pen);
        else
            text += put_unusual(pen, text, closing);
    }
}

static void put_between(struct pen *pen, char opening, const char *text, char closing)
{
    put_char(pen, opening);
    put_text(pen, text, closing);
    put_char(pen, closing);
}

static void put_count(struct pen *pen, uint64_t count)
{
    char number[NUMBER_MAX];
    put_bytes(pen, number, number_format_count(number, count));
}

static void put_integer(struct pen *pen, int64_t integer)
{
    if (integer < 0)
        put_char(pen, '-');
    put_count(pen, integer < 0 ? -(uint64_t)integer : (uint64_t)integer);
}

static void put_milliseconds(struct pen *pen, uint64_t ns, int width)
{
    char number[LONGEST_NUMBER], *const end = number + sizeof(number), *at = end;
    uint64_t us = (ns + NS_PER_US / 2) / NS_PER_US;
    memset(number, ' ', sizeof(number));
    for (int digit = 0; digit < DECIMALS; digit++, us /= 10)
        *--at = (char)('0' + us % 10);
    *--at = '.';
    do
        *--at = (char)('0' + us % 10);
    while (us /= 10);
    at = MIN(at, end - width);
    put_bytes(pen, at, (size_t)(end - at));
}

static void put_comm(struct pen *pen, const char *comm)
{
    PUT(pen, " (");
    put_text(pen, comm, 0);
    put_char(pen, ')');
}

static void put_item(struct pen *pen, const struct cstat_table *table, uint32_t index)
{
    if (table->cells[index].known)
        put_between(pen, '"', table->cells[index].as.text, '"');
    else
        PUT(pen, "...");
    if (!event_has_item_at(table, index + 1))
        put_char(pen, ']');
}

static void put_argument(struct pen *pen, const struct cstat_table *table, uint32_t index)
{
    const struct cstat_column *column = table->columns[index];
    const struct cstat_cell *cell = &table->cells[index];
    if (index > EVENT_ARGUMENTS)
        PUT(pen, ", ");
    if (*column->unit == *UNIT_ITEM && event_has_item_at(table, index - 1)) {
        put_item(pen, table, index);
        return;
    }
    put_text(pen, column->id, 0);
    PUT(pen, ": ");
    if (*column->unit == *UNIT_ITEM) {
        put_char(pen, '[');
        put_item(pen, table, index);
    } else if (column->type == CSTAT_INTEGER)
        put_integer(pen, cell->as.integer);
    else if (column->type == CSTAT_COUNT)
        put_count(pen, cell->as.count);
    else if (*column->unit == *UNIT_STRING)
        put_between(pen, '"', cell->as.text, '"');
    else
        put_text(pen, cell->as.text, 0);
}

static void put_arguments(struct pen *pen, const struct cstat_table *table)
{
    put_text(pen, table->cells[EVENT_NAME].as.text, 0);
    put_char(pen, '(');
    for (uint32_t i = EVENT_ARGUMENTS; i < table->column_count; i++) {
        const char unit = *table->columns[i]->unit;
        const struct cstat_cell *cell = &table->cells[i];
        if (unit == *UNIT_PATH)
            put_between(pen, '<', cell->as.text, '>');
        else if (unit == *UNIT_COMM)
            put_comm(pen, cell->as.text);
        else if (unit == *UNIT_VERBATIM)
            put_text(pen, cell->as.text, 0);
        else
            put_argument(pen, table, i);
    }
    put_char(pen, ')');
}

static void put_result(struct pen *pen, const struct cstat_table *table)
{
    const struct cstat_cell *cells = table->cells, *result = &cells[EVENT_RESULT];
    const char unit = *table->columns[EVENT_RESULT]->unit;
    char number[LONGEST_NUMBER];
    PUT(pen, " = ");
    if (!result->known)
        put_char(pen, '?');
    else if (cells[EVENT_ERROR].known)
        PUT(pen, "-1");
    else if (unit)
        put_bytes(pen, number,
                  (size_t)sprintf(number, unit == *UNIT_HEX ? "%#" PRIx64 : "%#" PRIo64,
                                  result->as.count));
    else
        put_integer(pen, result->as.integer);
    if (cells[EVENT_RESULT_COMM].known)
        put_comm(pen, cells[EVENT_RESULT_COMM].as.text);
    if (cells[EVENT_ERROR].known) {
        put_char(pen, ' ');
        put_text(pen, cells[EVENT_ERROR].as.text, 0);
        put_comm(pen, cells[EVENT_MESSAGE].as.text);
    }
}

static void put_thread(struct pen *pen, const struct cstat_cell *cells)
{
    put_text(pen, cells[EVENT_COMM].known ? cells[EVENT_COMM].as.text : "?", 0);
    if (!cells[EVENT_COMM].known || *cells[EVENT_COMM].as.text)
        put_char(pen, '/');
    put_count(pen, cells[EVENT_TID].as.count);
    put_char(pen, ' ');
}

static void put_call(struct pen *pen, const struct cstat_table *table, enum event_form form)
{
    const struct cstat_cell *duration = &table->cells[EVENT_DURATION];
    if (duration->known) {
        put_char(pen, '(');
        put_milliseconds(pen, duration->as.count, DURATION_WIDTH);
        PUT(pen, " ms): ");
    } else
        PUT(pen, "(         ): ");
    put_thread(pen, table->cells);
    if (form == FORM_RESUMED_CALL)
        PUT(pen, " ... [continued]: ");
    put_arguments(pen, table);
    if (form == FORM_RESUMED_CALL)
        put_char(pen, ')');
    if (form == FORM_BEGUN_CALL)
        PUT(pen, " ...");
    else
        put_result(pen, table);
}

static void print_event(FILE *stream, const struct cstat_table *table)
{
    const struct cstat_cell *cells = table->cells;
    const enum event_form form = (enum event_form)cells[EVENT_FORM].as.count;
    struct pen pen;
    pen.stream = stream;
    pen.length = 0;
    if (cells[EVENT_TIME].known)
        put_milliseconds(&pen, cells[EVENT_TIME].as.count, TIME_WIDTH);
    else
        PUT(&pen, "         ?");
    put_char(&pen, ' ');
    if (form == FORM_TRACEPOINT)
        put_thread(&pen, cells);
    if (form == FORM_LOST) {
        PUT(&pen, "LOST ");
        put_count(&pen, cells[EVENT_LOST].as.count);
        PUT(&pen, " events!");
    } else if (form == FORM_TRACEPOINT || form == FORM_COMMAND_TRACEPOINT)
        put_arguments(&pen, table);
    else
        put_call(&pen, table, form);
    put_char(&pen, '\n');
    flush(&pen);
}

static void text_print_table(struct cstat_output *output, const struct cstat_table *table)
{
    struct trace_page *state = output->state;
    if (text_equal(table->id, EVENT_TABLE_ID)) {
        print_event(output->stream, table);
        return;
    }
    if (!state->has_summary_title)
        fputs("\n Summary of events:\n", output->stream);
    state->has_summary_title = true;
    page_print_table(output, table);
}

/* As page_open(), but a file gets no heading: every line is an event. */
static int text_open(struct cstat_output *output)
{
    struct page *page = output->state;
    page->plain = page->numbers = number_style_of_locale(false);
    return 0;
}

struct cstat_writer trace_text_writer(void)
{
    return (struct cstat_writer){
        CSTAT_WRITER_HEADER,
        .name = "trace",
        .flags = CSTAT_WANTS_SYSCALL_TABLE,
        .state_size = sizeof(struct trace_page),
        .open = text_open,
        .begin_round = line_begin_round,
        .print_table = text_print_table,
        .print_note = page_print_note,
    };
}
