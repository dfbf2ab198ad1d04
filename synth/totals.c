#include "synth/totals.h"

struct total *totals_find(struct totals *totals, struct total_key key)
{
    size_t index = totals->expected;
    if (index >= totals->all.length ||
        memcmp(&totals->all.items[index].key, &key, sizeof(key)) != 0)
        index = key_index_add(&totals->keys, &key, sizeof(key));
    if (index == totals->all.length)
        VEC_PUSH(&totals->all)->key = key;
    totals->expected = index + 1;
    return &totals->all.items[index];
}

void totals_free(struct totals *totals)
{
    VEC_FREE(&totals->all);
    key_index_free(&totals->keys);
}
