/* plan.h - what each marked thread opens and reads, for the kernel's counters that were asked for.
 */
#pragma once

#include "sources/regions/layout.h"
#include "stat/config.h"

/* Where a counter is among the words that a mark reads. */
struct region_word {
    uint32_t counter, value;
    uint32_t times; /* of the enabled time, which the running time follows; or NO_INDEX */
};
typedef VEC(struct region_word) region_word_list;

/* Give the kernel's counters their statuses, and describe those that can be had in `head`. */
int region_plan(struct perf_stat_config *config, marks_memory *head, region_word_list *words,
                struct error *err);
