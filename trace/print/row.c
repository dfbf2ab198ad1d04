#include "trace/print/row.h"

#include <string.h>

static const struct {
    char id[12];
    enum cstat_type type;
} fixed_columns[EVENT_ARGUMENTS] = {
    [EVENT_TYPE] = {"type", CSTAT_TEXT},
    [EVENT_TIME] = {"time_ns", CSTAT_COUNT},
    [EVENT_DURATION] = {"duration_ns", CSTAT_COUNT},
    [EVENT_COMM] = {"comm", CSTAT_TEXT},
    [EVENT_TID] = {"tid", CSTAT_COUNT},
    [EVENT_NAME] = {"name", CSTAT_TEXT},
    [EVENT_RESULT] = {"result", CSTAT_INTEGER},
    [EVENT_RESULT_COMM] = {"result_comm", CSTAT_TEXT},
    [EVENT_ERROR] = {"error", CSTAT_TEXT},
    [EVENT_MESSAGE] = {"message", CSTAT_TEXT},
    [EVENT_LOST] = {"count", CSTAT_COUNT},
    [EVENT_FORM] = {"form", CSTAT_COUNT},
};

static struct cstat_cell *add_column(struct row *row, const char *id, const char *unit,
                                     enum cstat_type type)
{
    row->length -= row->length == ROW_MOST_COLUMNS;
    const uint32_t index = row->length++;
    row->columns[index] = (struct cstat_column){
        .size = sizeof(struct cstat_column), .type = type, .id = id, .title = id, .unit = unit};
    row->column_list[index] = &row->columns[index];
    row->cells[index].known = true;
    return &row->cells[index];
}

static const char *type_of(enum event_form form)
{
    if (form == FORM_LOST)
        return "lost";
    return form == FORM_TRACEPOINT || form == FORM_COMMAND_TRACEPOINT ? "tracepoint" : "syscall";
}

void row_begin(struct row *row, enum event_form form)
{
    while (row->length < EVENT_ARGUMENTS)
        add_column(row, fixed_columns[row->length].id, "", fixed_columns[row->length].type);
    row->length = EVENT_ARGUMENTS;
    row->texts.length = 0;
    memset(row->cells, 0, EVENT_ARGUMENTS * sizeof(row->cells[0]));
    row_set_text(row, EVENT_TYPE, type_of(form));
    row_set_count(row, EVENT_FORM, form);
}

void row_set_result(struct row *row, int64_t result, const char *unit)
{
    row->columns[EVENT_RESULT].unit = unit;
    row->cells[EVENT_RESULT] = (struct cstat_cell){.known = true, .as.integer = result};
}

void row_add_integer(struct row *row, const char *name, int64_t integer)
{
    add_column(row, name, "", CSTAT_INTEGER)->as.integer = integer;
}

void row_add_count(struct row *row, const char *name, uint64_t count)
{
    add_column(row, name, "", CSTAT_COUNT)->as.count = count;
}

void row_add_unknown(struct row *row, const char *name, const char *unit)
{
    *add_column(row, name, unit, CSTAT_TEXT) = (struct cstat_cell){.known = false};
}

struct buffer *row_add_text(struct row *row, const char *name, const char *unit)
{
    buffer_append(&row->texts, "", 1); /* ends the text before */
    add_column(row, name, unit, CSTAT_TEXT)->as.count = row->texts.length;
    return &row->texts;
}

struct cstat_table row_finish(struct row *row)
{
    const char *texts = buffer_text(&row->texts);
    for (uint32_t i = EVENT_ARGUMENTS; i < row->length; i++)
        if (row->columns[i].type == CSTAT_TEXT)
            row->cells[i].as.text = texts + row->cells[i].as.count;
    return (struct cstat_table){
        .size = sizeof(struct cstat_table),
        .id = EVENT_TABLE_ID,
        .title = "Event",
        .column_count = row->length,
        .row_count = 1,
        .columns = row->column_list,
        .cells = row->cells,
    };
}

void row_free(struct row *row)
{
    buffer_free(&row->texts);
}
