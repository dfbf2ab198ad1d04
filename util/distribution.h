/* distribution.h - a summary of durations that can be added across CPUs, threads, rounds and ranks.
 * All zeros is an empty one. It owns its buckets, so a plain copy only borrows them. */
#pragma once

#include "util/alloc.h"
#include "util/buckets.h"
#include "util/statistics.h"

struct bucket {
    uint32_t index; /* on the scale of buckets.h */
    uint64_t count;
};

struct distribution {
    uint64_t count, minimum, maximum;
    uint128_t sum_of_squares;
    uint64_t sum;
    VEC(struct bucket) buckets; /* ascending, without empty ones; none unless they were asked for */
    bool has_bare_part;         /* something without buckets was merged into it */
};

void distribution_add(struct distribution *distribution, uint64_t ns, bool with_bucket);
/* Change the buckets alone. It is quickest in ascending order. */
void distribution_add_to_bucket(struct distribution *distribution, uint32_t index, uint64_t count);
/* Merging into an empty one makes a copy. */
void distribution_merge(struct distribution *into, const struct distribution *from);
void distribution_free(struct distribution *distribution);

struct running_stats distribution_stats(const struct distribution *distribution);

/* Whether it has buckets, and no part that was kept without them. */
bool distribution_has_buckets(const struct distribution *distribution);

/* The least value that `permille` thousandths of all do not exceed. It needs buckets. */
uint64_t distribution_percentile(const struct distribution *distribution, uint32_t permille);

/* The buckets as "INDEX:COUNT INDEX:COUNT", for the caller to free; NULL if there are none. */
char *distribution_format_buckets(const struct distribution *distribution);
/* Returns false if the text is malformed. Free the distribution either way. */
bool distribution_parse_buckets(struct distribution *distribution, const char *text);

/* The percentiles that a counter's name may end in. */
struct percentile {
    char name[8]; /* "p99" */
    uint32_t permille;
};
enum { PERCENTILES = 4 };
extern const struct percentile percentiles[PERCENTILES];

/* 990 for "p99"; 0 if it is none of them. */
uint32_t percentile_named(const char *name);
