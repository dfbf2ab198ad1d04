/* json.c - an object for each event of `cstat trace`. Its summary is the counters of `cstat -j`. */
#include <inttypes.h>

#include "outputs/common/json_text.h"
#include "outputs/trace/writers.h"
#include "outputs/writers.h"
#include "util/number.h"
#include "util/text.h"

static void add_cell(struct json_object *object, const char *key, enum cstat_type type,
                     const struct cstat_cell *cell)
{
    char number[NUMBER_MAX + 1];
    if (type == CSTAT_TEXT)
        json_add_string(object, key, cell->as.text);
    else if (type == CSTAT_COUNT || cell->as.integer >= 0)
        json_add_count(object, key, cell->as.count);
    else {
        number[0] = '-';
        number_format_count(number + 1, -cell->as.count);
        json_add_number(object, key, number);
    }
}

static void add_item(struct json_object *arguments, const struct cstat_table *table, uint32_t index)
{
    const struct cstat_cell *cell = &table->cells[index];
    if (!event_has_item_at(table, index - 1)) {
        json_add_key(arguments, table->columns[index]->id);
        putc_unlocked('[', arguments->stream);
    }
    if (cell->known)
        json_print_string(arguments->stream, cell->as.text);
    else
        fputs_unlocked("null", arguments->stream);
    fputs_unlocked(event_has_item_at(table, index + 1) ? ", " : "]", arguments->stream);
}

static void add_arguments(struct json_object *event, const struct cstat_table *table)
{
    struct json_object arguments = json_add_inner(event, "args");
    for (uint32_t i = EVENT_ARGUMENTS; i < table->column_count; i++) {
        const struct cstat_column *column = table->columns[i];
        const bool is_remark = *column->unit == *UNIT_PATH || *column->unit == *UNIT_COMM;
        AUTO_FREE char *key = is_remark ? xasprintf("%s_%s", column->id, column->unit) : NULL;
        if (event_has_item_at(table, i))
            add_item(&arguments, table, i);
        else
            add_cell(&arguments, key ? key : column->id, column->type, &table->cells[i]);
    }
    json_end_inner(&arguments);
}

static void json_print_table(struct cstat_output *output, const struct cstat_table *table)
{
    struct json_object event = {.stream = output->stream};
    if (!text_equal(table->id, EVENT_TABLE_ID))
        return;
    for (uint32_t i = 0; i < EVENT_FORM; i++)
        if (table->cells[i].known)
            add_cell(&event, table->columns[i]->id, table->columns[i]->type, &table->cells[i]);
    if (table->cells[EVENT_FORM].as.count != FORM_LOST)
        add_arguments(&event, table);
    json_end_object(&event);
}

struct cstat_writer trace_json_writer(void)
{
    struct cstat_writer writer = json_writer;
    writer.print_table = json_print_table;
    return writer;
}
