#include "outputs/common/scan_columns.h"

#include <math.h>

#include "outputs/common/tables.h"
#include "outputs/common/values.h"
#include "util/text.h"

bool scan_is_parameter(const struct cstat_column *column)
{
    return text_starts_with(column->id, "parameter_");
}

bool scan_is_counter(const struct cstat_column *column)
{
    return text_starts_with(column->id, "counter_") || text_starts_with(column->id, "distorted_");
}

bool scan_is_detail(const struct cstat_table *table)
{
    return (text_equal(table->id, "compare") || text_equal(table->id, "compare_sides")) &&
           scan_is_parameter(table->columns[table->column_count - 1]);
}

const char *scan_parameter_text(char *out, const struct cstat_table *table, uint32_t row,
                                uint32_t column)
{
    const struct cstat_column *kind = table->columns[column];
    const struct cstat_cell *cell = table_cell(table, row, column);
    if (!cell->known || kind->type != CSTAT_REAL || kind->decimals)
        return value_format_cell(out, kind, cell);
    snprintf(out, NUMBER_MAX, "%.15g", cell->as.real);
    return out;
}

bool scan_has_several_patterns(const struct cstat_table *table)
{
    const uint32_t pattern = table_find_column(table, "pattern");
    return table->row_count > 1 &&
           !text_equal(table_text(table, 0, pattern), table_text(table, 1, pattern));
}

double scan_largest(const struct cstat_table *table, uint32_t column)
{
    double largest = 0;
    for (uint32_t row = 0; row < table->row_count; row++)
        largest = fmax(largest, fabs(table_number(table, row, column)));
    return largest;
}
