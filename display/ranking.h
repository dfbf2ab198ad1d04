/* ranking.h - the order of a round's rows where they stand for scopes: the largest first, cut at
 * --top, with the sums of the rest and of all. */
#pragma once

#include "display/display.h"
#include "display/layout.h"

/* The places of a ranking's `sums`. */
enum { SUM_OF_ALL, SUM_OF_OTHERS };

struct ranking {
    VEC(uint32_t) order; /* the places that get rows */
    struct tally sums;
    uint32_t total_count, other_count; /* of the places in each sum */
    uint32_t column;                   /* that it is sorted by, or NO_INDEX */
    bool column_is_metric;
};

/* Whether the options ask for ranked rows. perf's modes keep perf's order otherwise. */
bool ranking_applies(const struct stat_options *options);

/* `most` is the number of places that get rows of their own. */
struct ranking ranking_of(const struct shown_round *shown, const struct layout *layout,
                          uint32_t most);
void ranking_free(struct ranking *ranking);

/* Whether --top has left the place without rows. The ranking may be NULL. */
bool ranking_has_cut(const struct ranking *ranking, uint32_t place);

/* Fail if --sort names nothing that will be shown. The sources must be open. */
int ranking_check_key(const struct perf_stat_config *config, struct error *err);
