#include "synth/totals.h"

#include <search.h>
#include <string.h>

struct total_entry {
    struct total_key key; /* first, for compare_keys() */
    size_t index;
};

static int compare_keys(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct total_key));
}

static size_t search(struct totals *totals, struct total_key key)
{
    struct total_entry **found = tfind(&key, &totals->by_key, compare_keys);
    if (found)
        return (*found)->index;
    struct total_entry *entry = xcalloc(1, sizeof(*entry));
    *entry = (struct total_entry){.key = key, .index = totals->all.length};
    if (!tsearch(entry, &totals->by_key, compare_keys))
        out_of_memory();
    VEC_PUSH(&totals->all)->key = key;
    return entry->index;
}

struct total *totals_find(struct totals *totals, struct total_key key)
{
    size_t index = totals->expected;
    if (index >= totals->all.length || compare_keys(&totals->all.items[index].key, &key) != 0)
        index = search(totals, key);
    totals->expected = index + 1;
    return &totals->all.items[index];
}

void totals_free(struct totals *totals)
{
    VEC_FREE(&totals->all);
    tdestroy(totals->by_key, free);
}
