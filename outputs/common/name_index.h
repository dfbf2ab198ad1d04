/* name_index.h - number strings in the order of their first appearance. All zeros is empty. */
#pragma once

#include "util/alloc.h"

struct name_entry {
    const char *name;
    uint32_t number;
};

struct name_index {
    void *tree;
    VEC(struct name_entry *) entries;
};

/* The number of `name`, which is the count of names so far if it is new. */
uint32_t name_index_add(struct name_index *index, const char *name);
void name_index_free(struct name_index *index);

static inline uint32_t name_index_count(const struct name_index *index)
{
    return (uint32_t)index->entries.length;
}

static inline const char *name_index_name(const struct name_index *index, uint32_t number)
{
    return index->entries.items[number]->name;
}
