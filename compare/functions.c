#include "compare/functions.h"

#include <math.h>
#include <sys/param.h>

#include "sources/simulation/simulation.h"
#include "util/text.h"

static struct function_count *find_count(struct function_counts *counts, const char *counter,
                                         const char *scope_name)
{
    AUTO_FREE char *key = xasprintf("%s %s", counter, scope_name);
    const uint32_t number = key_index_add_name(&counts->keys, key);
    if (number == counts->all.length) {
        const size_t length = simulation_function_length(scope_name);
        const char *object = scope_name + length + strspn(scope_name + length, " [");
        *VEC_PUSH(&counts->all) = (struct function_count){
            .counter = xstrdup(counter),
            .name = xstrndup(scope_name, length),
            .object = xstrndup(object, strlen(object) - text_ends_with(object, "]")),
            .least = counts->runs ? 0 : INFINITY,
        };
    }
    return &counts->all.items[number];
}

/* Of two counters with one name, the first stands for both. */
static bool is_first_of_name(const counter_list *counters, uint32_t index)
{
    for (uint32_t i = 0; i < index; i++)
        if (text_equal(counters->items[i].name, counters->items[index].name))
            return false;
    return true;
}

void function_counts_add_run(struct function_counts *counts, const struct perf_stat_config *config,
                             const struct round *round)
{
    bool has_function = false;
    VEC_EACH (reading, &round->readings) {
        const uint32_t scope = scope_ancestor(&config->scopes, reading->scope, SCOPE_FUNCTION);
        if (scope == NO_INDEX || !is_first_of_name(&config->counters, reading->counter))
            continue;
        has_function = true;
        find_count(counts, config->counters.items[reading->counter].name,
                   config->scopes.all.items[scope].name)
            ->in_run += (double)reading->value;
    }
    if (!has_function)
        return;
    counts->runs++;
    VEC_EACH (count, &counts->all) {
        count->sum += count->in_run;
        count->least = MIN(count->least, count->in_run);
        count->most = MAX(count->most, count->in_run);
        count->in_run = 0;
    }
}

void function_counts_free(struct function_counts *counts)
{
    VEC_EACH (count, &counts->all) {
        free(count->counter);
        free(count->name);
        free(count->object);
    }
    VEC_FREE(&counts->all);
    key_index_free(&counts->keys);
}

static void list_objects(const struct function_counts *counts, struct key_index *objects)
{
    VEC_EACH (count, &counts->all)
        key_index_add_name(objects, count->object);
}

/* Two builds of a program have two names, such as old and new. So the objects that only one side
 * has are matched as one. */
static struct function_change *find_change(function_change_list *changes, struct key_index *keys,
                                           const struct function_count *count,
                                           const struct key_index *other_objects)
{
    const bool is_shared =
        key_index_find(other_objects, count->object, strlen(count->object) + 1) != NO_INDEX;
    AUTO_FREE char *key = xasprintf("%s/%s", is_shared ? count->object : "", count->name);
    const uint32_t number = key_index_add_name(keys, key);
    VEC_RESIZE(changes, key_index_count(keys));
    struct function_change *change = &changes->items[number];
    change->name = count->name;
    change->object = count->object;
    return change;
}

static int by_movement(const void *a, const void *b)
{
    const struct function_change *first = a, *second = b;
    const double moved = fabs(first->after - first->before);
    const double other = fabs(second->after - second->before);
    return moved != other ? (moved < other) - (moved > other) : strcmp(first->name, second->name);
}

void function_counts_compare(const struct function_counts *before,
                             const struct function_counts *after, const char *counter,
                             function_change_list *changes)
{
    AUTO(key_index_free) struct key_index keys = {0}, old_objects = {0}, new_objects = {0};
    list_objects(before, &old_objects);
    list_objects(after, &new_objects);
    VEC_EACH (count, &before->all)
        if (text_equal(count->counter, counter))
            find_change(changes, &keys, count, &new_objects)->before += count->sum / before->runs;
    VEC_EACH (count, &after->all)
        if (text_equal(count->counter, counter))
            find_change(changes, &keys, count, &old_objects)->after += count->sum / after->runs;
    if (changes->length)
        qsort(changes->items, changes->length, sizeof(*changes->items), by_movement);
}
