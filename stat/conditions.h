/* conditions.h - facts on how a measurement was made, which its counts depend on.
 * A recording keeps them, and a comparison reports those in which its sides differ. */
#pragma once

#include "util/alloc.h"

/* A condition that is absent is in its default state, so only the others need to be added. */
struct condition {
    char *key;     /* completes "A and B differ in ...": "the CPUs of --pin" */
    char *value;   /* "0-3" */
    char *counter; /* the only one that it bears on, or NULL for all */
    bool is_fatal; /* sides that differ in it count different things, so no gate may judge them */
};

typedef VEC(struct condition) condition_list;

/* Copies the strings. A condition with the same key and counter is replaced. */
void condition_set(condition_list *conditions, const char *key, const char *value,
                   const char *counter, bool is_fatal);
/* NULL if there is none with that key and counter. */
const struct condition *condition_find(const condition_list *conditions, const char *key,
                                       const char *counter);
void condition_list_free(condition_list *conditions);
