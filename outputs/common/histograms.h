/* histograms.h - sum the tables of --histogram over intervals, for the writers of whole documents.
 * All zeros is an empty set. */
#pragma once

#include <cstat/output.h>

#include "util/key_index.h"

struct histogram_bin {
    uint64_t from_ns, to_ns, calls;
};

struct histogram {
    const char *name;
    uint64_t total_ns;
    bool is_distorted;
    VEC(struct histogram_bin) bins; /* ascending */
};

struct histograms {
    struct key_index names;
    VEC(struct histogram) all;
};

/* Gives a row of a table the name of its histogram, for the caller to free. */
typedef char *histogram_namer(const struct cstat_table *table, const char *counter);

/* Does nothing with other tables than "percentiles" and "histogram". Returns whether it was one. */
bool histograms_add(struct histograms *histograms, const struct cstat_table *table,
                    histogram_namer *namer);
/* It may be used again afterwards. */
void histograms_free(struct histograms *histograms);

/* As a family of OpenMetrics. The names must be lists of labels. */
void histograms_print_exposition(const struct histograms *histograms, FILE *stream);
