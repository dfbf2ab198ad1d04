#include "util/key_index.h"

#include <search.h>

static int compare_entries(const void *first, const void *second)
{
    const struct key_entry *a = first, *b = second;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return memcmp(a->key, b->key, a->size);
}

uint32_t key_index_find(const struct key_index *index, const void *key, size_t size)
{
    struct key_entry **found = tfind(&(struct key_entry){key, size}, &index->tree, compare_entries);
    return found ? (*found)->number : NO_INDEX;
}

uint32_t key_index_add(struct key_index *index, const void *key, size_t size)
{
    const uint32_t known = key_index_find(index, key, size);
    if (known != NO_INDEX)
        return known;
    struct key_entry *entry = xcalloc(1, sizeof(*entry) + size);
    *entry = (struct key_entry){memcpy(entry + 1, key, size), size, key_index_count(index)};
    *VEC_PUSH(&index->entries) = entry;
    xtsearch(entry, &index->tree, compare_entries);
    return entry->number;
}

void key_index_free(struct key_index *index)
{
    tdestroy(index->tree, free);
    index->tree = NULL;
    VEC_FREE(&index->entries);
}
