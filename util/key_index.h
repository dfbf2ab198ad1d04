/* key_index.h - number keys in the order of their first appearance. All zeros is empty.
 * Keys are compared as bytes, so a struct must have no padding. */
#pragma once

#include <string.h>

#include "util/alloc.h"

struct key_entry {
    const void *key;
    size_t size;
    uint32_t number;
};

struct key_index {
    void *tree;
    VEC(struct key_entry *) entries;
};

/* NO_INDEX if it is not there. */
uint32_t key_index_find(const struct key_index *index, const void *key, size_t size);
/* The number of the key, which is the count of keys so far if it is new. */
uint32_t key_index_add(struct key_index *index, const void *key, size_t size);
/* It may be used again afterwards. */
void key_index_free(struct key_index *index);

static inline uint32_t key_index_count(const struct key_index *index)
{
    return (uint32_t)index->entries.length;
}

/* For keys that are strings. */
static inline uint32_t key_index_add_name(struct key_index *index, const char *name)
{
    return key_index_add(index, name, strlen(name) + 1);
}

static inline const char *key_index_name(const struct key_index *index, uint32_t number)
{
    return index->entries.items[number]->key;
}
