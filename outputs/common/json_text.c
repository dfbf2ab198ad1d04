#include "outputs/common/json_text.h"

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

static void add_key(struct json_object *object, const char *key)
{
    fputs_unlocked(object->has_members ? ", " : "{", object->stream);
    object->has_members = true;
    json_print_string(object->stream, key);
    fputs_unlocked(" : ", object->stream);
}

void json_add_string(struct json_object *object, const char *key, const char *text)
{
    add_key(object, key);
    json_print_string(object->stream, text);
}

void json_add_number(struct json_object *object, const char *key, const char *number)
{
    add_key(object, key);
    fputs_unlocked(number, object->stream);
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

void json_end_object(struct json_object *object)
{
    fputs_unlocked(object->has_members ? "}\n" : "{}\n", object->stream);
    object->has_members = false;
}

void json_add_prefix(struct json_object *object, const struct cstat_output *output,
                     const struct cstat_round *round, const struct cstat_place *place,
                     uint32_t cpu_count)
{
    const char *key = value_place_format(place->kind)->key;
    if (round->kind == CSTAT_ROUND_INTERVAL) {
        char time[NUMBER_MAX];
        number_format_seconds(time, round->time_ns);
        json_add_number(object, "interval", time);
    }
    if (key)
        json_add_string(object, key,
                        place->label + (place->kind == CSTAT_AGGR_CPU ? strlen("CPU") : 0));
    if (value_place_format(output->report->aggregation)->has_cpu_count)
        json_add_count(object, "aggregate-number", cpu_count);
}
