#include "display/table.h"

#include <math.h>

void table_add_columns(struct table *table, const struct cstat_column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *VEC_PUSH(&table->columns) = &columns[i];
}

void table_add_text(struct table *table, const char *text)
{
    char *copy = *VEC_PUSH(&table->texts) = xstrdup(text ? text : "");
    *VEC_PUSH(&table->cells) = (struct cstat_cell){.known = text != NULL, .as.text = copy};
}

void table_add_count(struct table *table, uint64_t count)
{
    *VEC_PUSH(&table->cells) = (struct cstat_cell){.known = true, .as.count = count};
}

void table_add_real(struct table *table, double real)
{
    *VEC_PUSH(&table->cells) = (struct cstat_cell){.known = isfinite(real), .as.real = real};
}

void table_add_flag(struct table *table, bool flag)
{
    *VEC_PUSH(&table->cells) = (struct cstat_cell){.known = true, .as.flag = flag};
}

void table_add_unknown(struct table *table)
{
    *VEC_PUSH(&table->cells) = (struct cstat_cell){0};
}

struct cstat_table table_view(const struct table *table, const char *id, const char *title)
{
    const size_t columns = table->columns.length;
    return (struct cstat_table){
        .size = sizeof(struct cstat_table),
        .id = id,
        .title = title,
        .column_count = (uint32_t)columns,
        .row_count = columns ? (uint32_t)(table->cells.length / columns) : 0,
        .columns = table->columns.items,
        .cells = table->cells.items,
    };
}

void table_free(struct table *table)
{
    VEC_FREE(&table->columns);
    VEC_FREE(&table->cells);
    string_list_free(&table->texts);
}
