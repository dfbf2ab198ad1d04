/* doctor_table.c - the findings of `cstat doctor`: a line each, with its fix below. */
#include "outputs/text/page.h"
#include "util/text.h"

#define STATE_WIDTH 9
#define CHECK_WIDTH 17
#define INDENT 2

enum { TOPIC, CHECK, STATE, FINDING, FIX };

void page_print_findings(struct cstat_output *output, const struct cstat_table *table)
{
    FILE *stream = output->stream;
    const char *topic = NULL;
    for (size_t row = 0; row < table->row_count; row++) {
        const struct cstat_cell *cells = &table->cells[row * table->column_count];
        if (!text_equal(topic, cells[TOPIC].as.text))
            fprintf(stream, "%s%s:\n", topic ? "\n" : "", cells[TOPIC].as.text);
        topic = cells[TOPIC].as.text;
        page_print_spaces(stream, INDENT);
        page_print_left(stream, cells[STATE].as.text, STATE_WIDTH);
        page_print_left(stream, cells[CHECK].as.text, CHECK_WIDTH);
        page_print_left(stream, cells[FINDING].as.text, 0);
        if (cells[FIX].known) {
            fprintf(stream, "\n%*sfix: ", INDENT + STATE_WIDTH + CHECK_WIDTH, "");
            page_print_left(stream, cells[FIX].as.text, 0);
        }
        fputc('\n', stream);
    }
}
