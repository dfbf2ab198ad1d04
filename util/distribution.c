#include "util/distribution.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "util/buffer.h"

const struct percentile percentiles[PERCENTILES] = {
    {"p50", 500}, {"p90", 900}, {"p99", 990}, {"p999", 999}};

uint32_t percentile_named(const char *name)
{
    for (size_t i = 0; i < PERCENTILES; i++)
        if (strcmp(percentiles[i].name, name) == 0)
            return percentiles[i].permille;
    return 0;
}

void distribution_add_to_bucket(struct distribution *distribution, uint32_t index, uint64_t count)
{
    if (!count)
        return;
    size_t at = distribution->buckets.length;
    while (at && distribution->buckets.items[at - 1].index > index)
        at--;
    if (at && distribution->buckets.items[at - 1].index == index) {
        distribution->buckets.items[at - 1].count += count;
        return;
    }
    const size_t later = distribution->buckets.length - at;
    VEC_RESIZE(&distribution->buckets, distribution->buckets.length + 1);
    struct bucket *place = &distribution->buckets.items[at];
    memmove(place + 1, place, later * sizeof(*place));
    *place = (struct bucket){index, count};
}

void distribution_add(struct distribution *distribution, uint64_t ns, bool with_bucket)
{
    distribution_merge(distribution, &(struct distribution){1, ns, ns, (uint128_t)ns * ns, ns});
    distribution_add_to_bucket(distribution, bucket_of(ns), with_bucket);
}

static void merge_buckets(struct distribution *into, const struct distribution *from)
{
    struct distribution merged = {0};
    const size_t lengths[] = {into->buckets.length, from->buckets.length};
    for (size_t a = 0, b = 0; a < lengths[0] || b < lengths[1];) {
        const bool takes_own =
            b == lengths[1] ||
            (a < lengths[0] && into->buckets.items[a].index < from->buckets.items[b].index);
        const struct bucket next = takes_own ? into->buckets.items[a++] : from->buckets.items[b++];
        distribution_add_to_bucket(&merged, next.index, next.count);
    }
    VEC_FREE(&into->buckets);
    into->buckets = merged.buckets;
}

void distribution_merge(struct distribution *into, const struct distribution *from)
{
    if (!from->count)
        return;
    if (!into->count || from->minimum < into->minimum)
        into->minimum = from->minimum;
    if (from->maximum > into->maximum)
        into->maximum = from->maximum;
    into->count += from->count;
    into->sum += from->sum;
    into->sum_of_squares += from->sum_of_squares;
    into->has_bare_part |= from->has_bare_part || !from->buckets.length;
    if (from->buckets.length)
        merge_buckets(into, from);
}

void distribution_free(struct distribution *distribution)
{
    VEC_FREE(&distribution->buckets);
}

struct running_stats distribution_stats(const struct distribution *distribution)
{
    const uint64_t sum = distribution->sum;
    if (!distribution->count)
        return (struct running_stats){0};
    /* Subtract in integers: the two terms are close and too large for a double. */
    const uint128_t square_of_sum = (uint128_t)sum * sum / distribution->count;
    const uint128_t squares = distribution->sum_of_squares;
    return (struct running_stats){
        .count = distribution->count,
        .mean = (double)sum / (double)distribution->count,
        .squares = squares > square_of_sum ? (double)(squares - square_of_sum) : 0,
    };
}

static uint128_t count_in_buckets(const struct distribution *distribution)
{
    uint128_t total = 0;
    VEC_EACH (bucket, &distribution->buckets)
        total += bucket->count;
    return total;
}

/* A call that ends during a read may have its bucket in the next or the previous interval. So
 * neither a shortfall nor a bare part alone shows that buckets were not kept. */
bool distribution_has_buckets(const struct distribution *distribution)
{
    return distribution->buckets.length &&
           (!distribution->has_bare_part || count_in_buckets(distribution) >= distribution->count);
}

uint64_t distribution_percentile(const struct distribution *distribution, uint32_t permille)
{
    const uint128_t total = count_in_buckets(distribution);
    uint128_t seen = 0;
    const uint128_t rank = (total * permille + 999) / 1000;
    if (rank == total)
        return distribution->maximum;
    const struct bucket *bucket = distribution->buckets.items;
    while ((seen += bucket->count) < rank)
        bucket++;
    const uint64_t middle = (bucket_start(bucket->index) + bucket_start(bucket->index + 1)) / 2;
    return MIN(MAX(middle, distribution->minimum), distribution->maximum);
}

char *distribution_format_buckets(const struct distribution *distribution)
{
    struct buffer text = {0};
    VEC_EACH (bucket, &distribution->buckets)
        buffer_printf(&text, "%s%" PRIu32 ":%" PRIu64, text.length ? " " : "", bucket->index,
                      bucket->count);
    return text.length ? buffer_release(&text) : NULL;
}

bool distribution_parse_buckets(struct distribution *distribution, const char *text)
{
    for (uint64_t least = 0; text && *text;) {
        char *end = NULL;
        const uint64_t index = strtoull(text, &end, 10);
        if (index < least || index >= BUCKETS || *end != ':' || !isdigit((unsigned char)end[1]))
            return false;
        distribution_add_to_bucket(distribution, (uint32_t)index, strtoull(end + 1, &end, 10));
        least = index + 1;
        text = end;
    }
    return true;
}
