/* json_text.h - write JSON strings, and objects with perf's spacing. */
#pragma once

#include <cstat/output.h>

/* With its quotes. Control characters are escaped, and invalid UTF-8 becomes U+FFFD. */
void json_print_string(FILE *stream, const char *text);

struct json_object {
    FILE *stream;
    bool is_compact; /* without perf's spaces */
    bool has_members;
};

/* Start a member, for the caller to print its value. */
void json_add_key(struct json_object *object, const char *key);
/* A NULL text or number is null. */
void json_add_string(struct json_object *object, const char *key, const char *text);
/* `number` is written as it is. */
void json_add_number(struct json_object *object, const char *key, const char *number);
void json_add_count(struct json_object *object, const char *key, uint64_t count);
void json_add_fixed(struct json_object *object, const char *key, double value, int decimals);
void json_add_real(struct json_object *object, const char *key, double value);
void json_add_flag(struct json_object *object, const char *key, bool flag);
/* A member for each cell of a table's row, named by its column's id. */
void json_add_cells(struct json_object *object, const struct cstat_table *table, uint32_t row);

/* Start a member that is an object, which json_end_inner() ends. */
struct json_object json_add_inner(struct json_object *object, const char *key);
void json_end_inner(struct json_object *object);
/* End the object and its line. */
void json_end_object(struct json_object *object);

/* The members that start perf's objects: the interval, the place and its number of CPUs. */
void json_add_prefix(struct json_object *object, const struct cstat_output *output,
                     const struct cstat_round *round, const struct cstat_place *place,
                     uint32_t cpu_count);
