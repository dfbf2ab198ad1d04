#include "outputs/common/tables.h"

#include <math.h>

#include "outputs/common/csv_row.h"
#include "outputs/common/json_text.h"
#include "outputs/common/line.h"
#include "outputs/common/values.h"
#include "util/text.h"

double table_number(const struct cstat_table *table, uint32_t row, uint32_t column)
{
    if (column == NO_INDEX || !table_cell(table, row, column)->known)
        return NAN;
    const struct cstat_cell *cell = table_cell(table, row, column);
    switch (table->columns[column]->type) {
    case CSTAT_COUNT:
        return (double)cell->as.count;
    case CSTAT_INTEGER:
        return (double)cell->as.integer;
    case CSTAT_REAL:
        return cell->as.real;
    case CSTAT_FLAG:
        return cell->as.flag;
    default:
        return NAN;
    }
}

const char *table_text(const struct cstat_table *table, uint32_t row, uint32_t column)
{
    const bool is_text = column != NO_INDEX && table->columns[column]->type == CSTAT_TEXT;
    const struct cstat_cell *cell = is_text ? table_cell(table, row, column) : NULL;
    return cell && cell->known ? cell->as.text : "";
}

uint32_t table_find_column(const struct cstat_table *table, const char *id)
{
    for (uint32_t i = 0; i < table->column_count; i++)
        if (text_equal(table->columns[i]->id, id))
            return i;
    return NO_INDEX;
}

double table_number_of(const struct cstat_table *table, uint32_t row, const char *id)
{
    return table_number(table, row, table_find_column(table, id));
}

const char *table_text_of(const struct cstat_table *table, uint32_t row, const char *id)
{
    return table_text(table, row, table_find_column(table, id));
}

char *table_name_place(const struct cstat_table *table)
{
    const struct cstat_place *place = table->place;
    for (uint32_t i = 0; place && i < place->label_count; i++) {
        const struct cstat_label *label = place->labels[i];
        AUTO_FREE char *number = xasprintf("%lld", (long long)label->number);
        if (!label->text && strcmp(number, place->label) == 0)
            return xasprintf("%s %s", label->key, number);
    }
    return xstrdup(place ? place->label : "");
}

bool table_lists_runs(const struct cstat_table *table)
{
    return text_equal(table->id, "runs") || text_equal(table->id, "compare_runs") ||
           text_equal(table->id, "compare_usage");
}

static void append_with_nul(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text) + 1);
}

bool table_changes_shape(const struct cstat_table *table, const char *title, struct buffer *shape)
{
    const size_t old_length = shape->length;
    append_with_nul(shape, table->id);
    append_with_nul(shape, title);
    append_with_nul(shape, table->place ? "place" : "");
    append_with_nul(shape, table->cgroup ? "cgroup" : "");
    for (uint32_t i = 0; i < table->column_count; i++) {
        append_with_nul(shape, table->columns[i]->id);
        append_with_nul(shape, table->columns[i]->unit);
    }
    const char *fresh = shape->data + old_length;
    shape->length -= old_length;
    const bool differs = shape->length != old_length || memcmp(shape->data, fresh, old_length) != 0;
    memmove(shape->data, fresh, shape->length);
    return differs;
}

static void print_csv_header(struct csv_row *row, const struct cstat_table *table)
{
    csv_add_text(row, "table");
    if (table->place)
        csv_add_text(row, "place");
    if (table->cgroup)
        csv_add_text(row, "cgroup");
    for (uint32_t i = 0; i < table->column_count; i++)
        csv_add_text(row, table->columns[i]->id);
    csv_end_row(row);
}

void table_print_csv(struct cstat_output *output, const struct cstat_table *table)
{
    struct line *line = output->state;
    struct csv_row row = csv_row_for(output);
    if (table_lists_runs(table) || !table->row_count)
        return;
    if (table_changes_shape(table, "", &line->table_shape))
        print_csv_header(&row, table);
    for (uint32_t r = 0; r < table->row_count; r++) {
        csv_add_text(&row, table->id);
        if (table->place)
            csv_add_text(&row, table->place->label);
        if (table->cgroup)
            csv_add_text(&row, table->cgroup);
        for (uint32_t i = 0; i < table->column_count; i++) {
            char number[NUMBER_MAX];
            const char *text =
                value_precise_cell(number, table->columns[i], table_cell(table, r, i));
            csv_add_text(&row, text ? text : "");
        }
        csv_end_row(&row);
    }
}

void table_print_json(struct cstat_output *output, const struct cstat_table *table)
{
    struct json_object object = {.stream = output->stream};
    for (uint32_t row = 0; row < table->row_count && !table_lists_runs(table); row++) {
        json_add_string(&object, "table", table->id);
        if (table->place)
            json_add_string(&object, "place", table->place->label);
        if (table->cgroup)
            json_add_string(&object, "cgroup", table->cgroup);
        json_add_cells(&object, table, row);
        json_end_object(&object);
    }
}
