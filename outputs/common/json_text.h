/* json_text.h - write JSON strings, and objects with perf's spacing. */
#pragma once

#include <cstat/output.h>

/* With its quotes. Control characters are escaped, and invalid UTF-8 becomes U+FFFD. */
void json_print_string(FILE *stream, const char *text);

struct json_object {
    FILE *stream;
    bool has_members;
};

void json_add_string(struct json_object *object, const char *key, const char *text);
/* `number` is written as it is. */
void json_add_number(struct json_object *object, const char *key, const char *number);
void json_add_count(struct json_object *object, const char *key, uint64_t count);
void json_add_fixed(struct json_object *object, const char *key, double value, int decimals);
/* End the object and its line. */
void json_end_object(struct json_object *object);

/* The members that start perf's objects: the interval, the place and its number of CPUs. */
void json_add_prefix(struct json_object *object, const struct cstat_output *output,
                     const struct cstat_round *round, const struct cstat_place *place,
                     uint32_t cpu_count);
