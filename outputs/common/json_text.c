#include "outputs/common/json_text.h"

#include "outputs/common/tables.h"
#include "outputs/common/values.h"
#include "util/text.h"

/* Returns the number of bytes that it took from `text`. */
static size_t print_unusual(FILE *stream, const char *text)
{
    uint32_t code_point = 0;
    const size_t length = text_decode_utf8(text, &code_point);
    if (!length)
        fputs_unlocked("\\ufffd", stream);
    else if (text_is_control(code_point))
        fprintf(stream, "\\u%04x", code_point);
    else if (length == 1)
        fprintf(stream, "\\%c", *text);
    else
        fwrite_unlocked(text, 1, length, stream);
    return length ? length : 1;
}

void json_print_string(FILE *stream, const char *text)
{
    putc_unlocked('"', stream);
    while (*text) {
        if (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
            putc_unlocked(*text++, stream);
        else
            text += print_unusual(stream, text);
    }
    putc_unlocked('"', stream);
}

void json_add_key(struct json_object *object, const char *key)
{
    putc_unlocked(object->has_members ? ',' : '{', object->stream);
    if (object->has_members && !object->is_compact)
        putc_unlocked(' ', object->stream);
    object->has_members = true;
    json_print_string(object->stream, key);
    fputs_unlocked(object->is_compact ? ":" : " : ", object->stream);
}

void json_add_string(struct json_object *object, const char *key, const char *text)
{
    json_add_key(object, key);
    if (text)
        json_print_string(object->stream, text);
    else
        fputs_unlocked("null", object->stream);
}

void json_add_number(struct json_object *object, const char *key, const char *number)
{
    json_add_key(object, key);
    fputs_unlocked(number ? number : "null", object->stream);
}

void json_add_count(struct json_object *object, const char *key, uint64_t count)
{
    char number[NUMBER_MAX];
    number_format_count(number, count);
    json_add_number(object, key, number);
}

void json_add_fixed(struct json_object *object, const char *key, double value, int decimals)
{
    char number[NUMBER_MAX];
    number_format_fixed(number, value, decimals);
    json_add_number(object, key, number);
}

void json_add_real(struct json_object *object, const char *key, double value)
{
    char number[NUMBER_MAX];
    json_add_number(object, key, value_precise_real(number, value));
}

void json_add_flag(struct json_object *object, const char *key, bool flag)
{
    json_add_number(object, key, flag ? "true" : "false");
}

void json_add_cells(struct json_object *object, const struct cstat_table *table, uint32_t row)
{
    for (uint32_t i = 0; i < table->column_count; i++) {
        const struct cstat_column *column = table->columns[i];
        char number[NUMBER_MAX];
        const char *text = value_precise_cell(number, column, table_cell(table, row, i));
        if (column->type == CSTAT_TEXT)
            json_add_string(object, column->id, text);
        else
            json_add_number(object, column->id, text);
    }
}

struct json_object json_add_inner(struct json_object *object, const char *key)
{
    json_add_key(object, key);
    return (struct json_object){.stream = object->stream, .is_compact = object->is_compact};
}

void json_end_inner(struct json_object *object)
{
    fputs_unlocked(object->has_members ? "}" : "{}", object->stream);
    object->has_members = false;
}

void json_end_object(struct json_object *object)
{
    json_end_inner(object);
    putc_unlocked('\n', object->stream);
}

void json_add_prefix(struct json_object *object, const struct cstat_output *output,
                     const struct cstat_round *round, const struct cstat_place *place,
                     uint32_t cpu_count)
{
    const char *key = value_place_format(output->report, place->kind).key;
    if (round->kind == CSTAT_ROUND_INTERVAL) {
        char time[NUMBER_MAX];
        number_format_seconds(time, round->time_ns);
        json_add_number(object, "interval", time);
    }
    if (key)
        json_add_string(object, key,
                        place->label + (place->kind == CSTAT_AGGR_CPU ? strlen("CPU") : 0));
    if (value_place_format(output->report, output->report->aggregation).has_cpu_count)
        json_add_count(object, "aggregate-number", cpu_count);
}
