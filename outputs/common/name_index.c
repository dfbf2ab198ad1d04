#include "outputs/common/name_index.h"

#include <search.h>
#include <string.h>

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const struct name_entry *)a)->name, ((const struct name_entry *)b)->name);
}

/* NO_INDEX if it is not there. */
static uint32_t name_index_find(const struct name_index *index, const char *name)
{
    struct name_entry **found =
        tfind(&(struct name_entry){.name = name}, &index->tree, compare_entries);
    return found ? (*found)->number : NO_INDEX;
}

uint32_t name_index_add(struct name_index *index, const char *name)
{
    const uint32_t known = name_index_find(index, name);
    if (known != NO_INDEX)
        return known;
    struct name_entry *entry = xcalloc(1, sizeof(*entry) + strlen(name) + 1);
    entry->name = memcpy(entry + 1, name, strlen(name) + 1);
    entry->number = name_index_count(index);
    *VEC_PUSH(&index->entries) = entry;
    if (!tsearch(entry, &index->tree, compare_entries))
        out_of_memory();
    return entry->number;
}

void name_index_free(struct name_index *index)
{
    tdestroy(index->tree, free);
    index->tree = NULL;
    VEC_FREE(&index->entries);
}
